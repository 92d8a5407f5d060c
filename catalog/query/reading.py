"""From boards to positions: who began, who is to move, and whether any game gets there."""

from dataclasses import dataclass

import numpy as np

from catalog.notation.boards import Written
from catalog.notation.printing import print_boards
from catalog.rules.game import Game
from catalog.rules.positions import SECOND, TOKENS, WINNERS, Array, O, Positions, X, marks_in
from catalog.rules.reach import Fault, faults, needs_history
from catalog.rules.variant import Rules
from catalog.solve.values import Values
from catalog.store.table import StoredTable
from catalog.support.errors import InputError, UnreachableError, one_of

UNSAID = -1


@dataclass(frozen=True)
class Reading:
    """Boards read as positions. Where O `began`, the tokens in `positions` are swapped.

    A board with a `fault` is unreachable, and its position is the reading that came nearest.
    """

    positions: Positions
    began: Array
    fault: Array
    values: Values


def token_options(rules: Rules, first: str | None, turn: str | None) -> tuple[int, int]:
    """The tokens that --first and --turn name."""
    return _token_option(rules, "first", first), _token_option(rules, "turn", turn)


def _token_option(rules: Rules, name: str, value: str | None) -> int:
    if value is None:
        return UNSAID
    token = "xo".index(one_of(f"--{name}", value, ("x", "o")))
    if not rules.owned:
        hint = " Use --token for the token drawn." if rules.chance else ""
        raise InputError(f"--{name} needs own tokens, and in {rules.name} they are nobody's.{hint}")
    if name == "first" and token == O and rules.goal == "breaker":
        raise InputError("O never begins with goal=breaker. Leave out --first o.")
    return token


def hints_of(rules: Rules, written: Written, first: int, turn: int) -> tuple[int, int]:
    """Who began and who is to move, from the options and the board's own text together."""
    if written.first and not rules.owned:
        raise InputError(f"In {rules.name} tokens are nobody's. Leave out the : and what follows.")
    hints = []
    for name, given, said in (("first", first, written.first), ("turn", turn, written.turn)):
        token = TOKENS.index(said) if said else given
        if given not in (UNSAID, token):
            raise InputError(f"The board's text and --{name} disagree. Leave out --{name}.")
        hints.append(token)
    return hints[0], hints[1]


def read_positions(
    game: Game,
    solved: StoredTable | None,
    x: Array,
    o: Array,
    first: Array | int = UNSAID,
    turn: Array | int = UNSAID,
) -> Reading:
    """Take the first reading of each board that the hints allow and that is reachable.

    X began if that is possible, and once pieces move it is X's turn if that is possible. Without
    `solved`, the rules alone judge, and there are no values.
    """
    rules, count = game.rules, len(x)
    first, turn = np.full(count, first), np.full(count, turn)
    parity = marks_in(x | o) & 1
    began, mover = np.zeros(count, np.int64), parity.copy()
    fault = np.full(count, Fault.COUNTS, np.int8)
    judged = np.zeros(count, bool)
    values = Values.missing(game, count)
    beginners = (X, O) if rules.owned and rules.goal != "breaker" else (X,)
    for beginner in beginners:
        for to_move in (X, O) if rules.pieces else (None,):
            at = np.flatnonzero((fault != Fault.NONE) & (first != 1 - beginner))
            if not len(at):
                continue
            player = parity[at] if to_move is None else np.full(len(at), to_move ^ beginner)
            positions = Positions(x[at], o[at], player).swapped(beginner == O)
            found = faults(game, positions)
            wrong_turn = turn[at] == 1 ^ player ^ beginner
            found[wrong_turn & ((found == Fault.NONE) | (found > Fault.TURN))] = Fault.TURN
            if solved:
                sound = np.flatnonzero(found == Fault.NONE)
                values[at[sound]] = probed = solved.probe(positions[sound])
                found[sound[~probed.found]] = Fault.NO_HISTORY
            nearer = (found == Fault.NONE) | (found > fault[at]) | ~judged[at]
            judged[at], at = True, at[nearer]
            began[at], mover[at], fault[at] = beginner, player[nearer], found[nearer]
    fault[~judged] = Fault.TURN
    if solved and not needs_history(rules) and Fault.NO_HISTORY in fault:
        raise solved.lost("a position is missing")
    return Reading(Positions(x, o, mover).swapped(began == O), began, fault, values)


def assumptions(rules: Rules, began: int, mover: int, ply: int, first: int, turn: int) -> list[str]:
    """What was assumed about one reachable position, given the hints that came with it."""
    notes = []
    if began == O and first == UNSAID:
        notes.append("Read as a game that O began, as X cannot have.")
    if rules.pieces and ply == 2 * rules.pieces and turn == UNSAID:
        notes.append(f"Read as {TOKENS[mover ^ began]} to move; --turn says otherwise.")
    return notes


def position_texts(
    solved: StoredTable, positions: Positions, began: int = X, boards: list[str] | None = None
) -> list[str]:
    """Each board as its user sees it, with who is to move and who began wherever that is needed."""
    game, rules = solved.game, solved.rules
    seen = positions.swapped(began == O) if began else positions
    texts = list(print_boards(rules, seen) if boards is None else boards)
    if began == X and not rules.pieces:
        return texts
    if began == X:
        # Placing alone reaches any board without a line, with X to move.
        at = np.flatnonzero((positions.turn == SECOND) & (positions.ply % 2 == 0))
        differs = ~game.has_line(positions.x[at])
    else:
        at = np.flatnonzero(positions.ply % 2 == 0)
        usual = read_positions(game, solved, seen.x[at], seen.o[at])
        differs = (usual.began != began) | (usual.positions.turn != positions.turn[at])
    for index in at[differs].tolist():
        texts[index] += ":" + "xo"[positions.turn[index] ^ began] + "xo"[began]
    return texts


def unreachable(game: Game, reading: Reading, index: int = 0) -> UnreachableError:
    """The error for one board of a reading, with its reason."""
    began, position = int(reading.began[index]), reading.positions[index : index + 1]
    seen = position.swapped(began == O)
    reason = _reason(game, int(reading.fault[index]), seen, began)
    (board,) = print_boards(game.rules, seen)
    return UnreachableError(f"{board} is not reachable in {game.rules.name}: {reason}.")


def _reason(game: Game, fault: int, seen: Positions, began: int) -> str:
    rules = game.rules
    counts = int(seen.x[0]).bit_count(), int(seen.o[0]).bit_count()
    line = "the shape" if rules.shape else "a line"
    holder = "X" if fault > Fault.BOTH_LINES and game.has_line(seen.x)[0] else "O"
    match fault:
        case Fault.SUPPLY:
            token = int(counts[O] > game.supply[O])
            mark, held = TOKENS[token], game.supply[token]
            if rules.tokens == "bag":
                return f"it has {counts[token]} {mark}, more than the {held} that the bag held"
            if rules.pieces:
                return f"it has too many {mark}: {counts[token]}, and each player has {held} pieces"
            return f"it has an {mark}, and only {TOKENS[1 - token]} is ever placed"
        case Fault.COUNTS:
            ahead = TOKENS[counts[O] > counts[X]]
            opener = f", and {TOKENS[began]} began" * (abs(counts[X] - counts[O]) == 1)
            return f"it has too many {ahead} ({counts[X]} X and {counts[O]} O{opener})"
        case Fault.FLOATING:
            return "a piece is floating above an empty cell"
        case Fault.BOTH_LINES:
            return f"both X and O have {line}, and the first would have ended the game"
        case Fault.TURN:
            if rules.pieces:
                return f"with {counts[X]} X and {counts[O]} O, it cannot be that player's turn"
            mover = TOKENS[int(seen.turn[0]) ^ began] if rules.owned else WINNERS[seen.turn[0]]
            return f"with {counts[X]} X and {counts[O]} O, it is {mover}'s turn"
        case Fault.PLAYED_ON:
            ending = "lost" if rules.goal == "misere" else "won"
            if not rules.owned:
                return f"play went on after {line} of {holder} had ended the game"
            return f"play went on after {holder} had {ending} with {line}"
        case Fault.LINES_APART:
            return f"{holder}'s lines share no cell, so the game ended before the last was made"
    return "no order of legal moves leads to it"
