"""One game between a person and a player."""

import secrets
from dataclasses import replace

from catalog.analysis.answers import Review
from catalog.analysis.grading.review import review
from catalog.analysis.odds.simulate import MAX_PLIES, generator
from catalog.analysis.players.player import draw_tokens, pick
from catalog.analysis.players.roster import PlayerSpec, Roster
from catalog.notation.moves import read_moves
from catalog.notation.printing import cell_numbers, print_boards
from catalog.query.answers import Lookup
from catalog.query.lookup import look_up
from catalog.query.state import GameState
from catalog.rules.game import Moves
from catalog.rules.positions import TOKENS, UNDECIDED, WINNERS, Array
from catalog.support.errors import InputError, UnreachableError, one_of


class Match:
    """A game in progress. The user plays `side` with `move`, and the opponent with `reply`.

    Chance is fixed by `seed` and the move number, so undoing a move does not draw again.
    """

    def __init__(self, roster: Roster, opponent: PlayerSpec, side: str, seed: int | None) -> None:
        self._roster, self._game = roster, roster.game
        cell_numbers(self._game.rules, roster.numbering)
        self.side = one_of("side", side, WINNERS[:2])
        self.seed = secrets.randbelow(1_000_000) if seed is None else seed
        self._opponent = roster.player(opponent)
        self._luck = generator(self.seed).random((MAX_PLIES + 1, 2, 1))
        self._state = GameState(self._game, (self._game.start,), numbering=roster.numbering)

    @property
    def board(self) -> str:
        return print_boards(self._game.rules, self._state.position)[0]

    @property
    def moves(self) -> tuple[str, ...]:
        return tuple(map(self._state.name, self._state.played))

    @property
    def turn(self) -> str:
        return WINNERS[self._state.position.turn[0]]

    @property
    def token(self) -> str | None:
        """The token that the mover must play; None if they may pick it."""
        tokens = set(self._game.token[self._legal().action].tolist())
        return TOKENS[tokens.pop()] if len(tokens) == 1 else None

    @property
    def result(self) -> str | None:
        """The winner, or None while the game goes on. It is a draw at 200 plies."""
        result = self._game.results(self._state.position)[0]
        if result != UNDECIDED:
            return WINNERS[result]
        return "draw" if len(self._state.played) >= MAX_PLIES else None

    def move(self, move: object) -> None:
        """Play the user's move, in any notation."""
        self._expect(self.side)
        written, _ = read_moves(move, self._game.rules, self._roster.numbering)
        if len(written) != 1:
            raise InputError("Give one move.")
        drawn = self._drawn()
        if drawn is not None and written[0].token == 1 - drawn:
            raise UnreachableError(
                f"You drew {TOKENS[drawn]}, so you cannot play {written[0].text}."
            )
        meant = written[0] if drawn is None else replace(written[0], token=drawn)
        self._state = self._state.after(self._state.action_of(meant))

    def reply(self) -> str | None:
        """Play the opponent's move, and return its reason if it has one to give."""
        self._expect(WINNERS[self.side == "first"])
        position, moves = self._state.position, self._legal()
        weights = self._opponent.weights(position, moves)
        self._opponent.raise_if_failed()
        action = int(moves.action[pick(moves.parent, weights, self._chance(1))[0]])
        self._state = self._state.after(action)
        return self._opponent.explain(position, action)

    def undo(self) -> None:
        """Take back the user's last move, and any reply to it."""
        history, played = self._state.history, self._state.played
        own = range(WINNERS.index(self.side), len(played), 2)
        if not own:
            raise InputError("There is no move of yours to undo.")
        self._state = replace(self._state, history=history[: own[-1] + 1], played=played[: own[-1]])

    def hint(self) -> Lookup:
        return look_up(self._roster.tablebases.solved(self._game.rules), self._state, self._drawn())

    def review(self) -> Review:
        return review(self._roster.tablebases.solved(self._game.rules), self._state)

    def _expect(self, side: str) -> None:
        if self.result or self.turn != side:
            raise UnreachableError(
                "The game is over." if self.result else f"It is {self.turn}'s turn."
            )

    def _chance(self, use: int) -> Array:
        luck: Array = self._luck[len(self._state.played), use]
        return luck

    def _drawn(self) -> int | None:
        if not self._game.rules.chance or self.result:
            return None
        return int(draw_tokens(self._game, self._state.position, self._chance(0))[0])

    def _legal(self) -> Moves:
        moves, drawn = self._game.moves(self._state.position), self._drawn()
        return moves if drawn is None else moves[self._game.token[moves.action] == drawn]
