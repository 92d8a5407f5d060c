"""Other people's players, which are asked about one position at a time and may answer anything."""

from collections import defaultdict

import numpy as np

from catalog.analysis.answers import Failure
from catalog.analysis.players.bot_process import Position, Reply
from catalog.analysis.players.player import Player
from catalog.analysis.players.replies import shares_of, whole_numbers
from catalog.analysis.players.watchdog import ENDED, Ask
from catalog.notation.printing import move_names, print_boards
from catalog.rules.game import Game, Moves
from catalog.rules.positions import TOKENS, WINNERS, Array, Positions
from catalog.solve.values import choices_of
from catalog.support.errors import InputError, quoted

GAP: Reply = (False, "the table has no row for it.")

Question = tuple[Position, list[int]]
"""A position as the player sees it, and its legal actions in the player's tokens."""


class Bot(Player):
    """`steady` players, such as tables, cannot change their minds and are not asked again."""

    def __init__(
        self, name: str, game: Game, ask: Ask, numbering: str, began: int, steady: bool = False
    ) -> None:
        super().__init__(name, game)
        self._replies, self._numbering, self._began, self._steady = ask, numbering, began, steady
        self._names = move_names(game, numbering)
        self._known: dict[Position, tuple[list[int], list[int]]] | None = None
        self._gone = False

    def remember(self) -> None:
        self._known = self._known or {}

    def weights(self, positions: Positions, moves: Moves) -> Array:
        game, known = self.game, self._known
        boards = print_boards(game.rules, positions.swapped(bool(self._began)))
        choices: dict[int, list[int]] = defaultdict(list)
        for at, choice in enumerate(choices_of(game, moves).tolist()):
            choices[choice].append(at)
        actions, turns = (moves.action ^ self._began).tolist(), positions.turn.tolist()
        asked = []
        for choice, ats in choices.items():
            legal = [actions[at] for at in ats]
            token = None if game.rules.tokens == "free" else TOKENS[legal[0] & 1]
            names = tuple(self._names[action] for action in legal)
            seen = Position(boards[choice // 2], WINNERS[turns[choice // 2]], token, names)
            asked.append((seen, legal))
        if known is None:
            found = self._ask(asked)
        else:
            new = [(seen, legal) for seen, legal in asked if seen not in known]
            known.update((q, (legal, w)) for (q, legal), w in zip(new, self._ask(new), strict=True))
            found = [known[seen][1] for seen, _ in asked]
        weights = np.zeros(len(moves), np.int64)
        weights[[at for ats in choices.values() for at in ats]] = [w for ws in found for w in ws]
        return weights

    def check_steady(self) -> int:
        steady = {seen: kept for seen, kept in (self._known or {}).items() if any(kept[1])}
        # A few positions can afford many tries, which catch a coin tossed in only one of them.
        repeats = 0 if self._steady else max(2, min(20, 50_000 // max(len(steady), 1)))
        for _ in range(repeats):
            again = self._ask([(seen, legal) for seen, (legal, _) in steady.items()])
            for (seen, (_, before)), now in zip(list(steady.items()), again, strict=True):
                if now != before:
                    del steady[seen]
                if now != before and any(now):
                    said = ", then ".join(_moves_in(seen, weights) for weights in (before, now))
                    message = f"it answers differently when asked again: {said}."
                    self._fail(seen, "inconsistent", f"{message} Return a distribution instead.")
        return repeats

    def _ask(self, asked: list[Question]) -> list[list[int]]:
        found = [[0] * len(legal) for _, legal in asked]
        if self._gone or not asked:
            return found
        replies = self._replies([seen for seen, _ in asked])
        for at, ((seen, legal), reply) in enumerate(zip(asked, replies, strict=False)):
            returned, answer = reply
            if not returned:
                raised = "" if reply in (GAP, ENDED) else "it raised "
                self._fail(seen, "gap" if reply == GAP else "exception", raised + answer)
                continue
            try:
                found[at], exact = whole_numbers(
                    shares_of(answer, legal, self.game, self._numbering)
                )
                self.exact &= exact
            except InputError as error:
                shown = answer["shares"] if isinstance(answer, dict) else answer
                shown = shown[0] if isinstance(shown, list) and len(shown) == 1 else shown
                why = str(error).splitlines()[0]
                self._fail(seen, "illegal", f"it gave {quoted(shown, 60)}, which is illegal: {why}")
        self._gone = ENDED in replies[-1:]
        if len(replies) < len(asked) and not self._gone:
            self._gone = True
            self._fail(
                asked[len(replies)][0], "timeout", "it timed out. Raise --timeout if it is slow."
            )
        return found

    def _fail(self, seen: Position, kind: str, message: str) -> None:
        if self.game.rules.chance or self.game.rules.pieces:
            message = f"with {seen.token} to play, {message}"
        self.failures.append(Failure(seen.board, kind, message))


def _moves_in(seen: Position, weights: list[int]) -> str:
    return "/".join(move for move, weight in zip(seen.legal_moves, weights, strict=True) if weight)
