"""From boards to positions: who began, who is to move, and whether any game gets there.

A board as written may leave open who began and who is to move. A *reading* is one choice of the
two. Inside the library X is always the first player's token, so a game that O began is swapped.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from catalog.notation.boards import Written
from catalog.notation.printing import print_boards, print_positions
from catalog.rules.ages import queues_of
from catalog.rules.game import Game, game_of
from catalog.rules.positions import (
    FIRST,
    NO_CELL,
    SECOND,
    TOKENS,
    Array,
    Bitboards,
    Mask,
    O,
    Positions,
    X,
    bits_at,
    marks_in,
)
from catalog.rules.reach import Fault, faults
from catalog.rules.reach.history import find_histories
from catalog.rules.reach.reasons import why_unreachable
from catalog.rules.variant import Rules
from catalog.solve.oracle import Table
from catalog.solve.values import Values
from catalog.support.errors import CatalogError, InputError, UnreachableError, one_of

UNSAID = -1
NOT_CHECKED = "Whether any order of moves leads to this board was not checked: it is too hard."

Ages = Sequence[tuple[int, ...] | None]
"""For each board, the cells of its marks, oldest first; None where they were not written."""


@dataclass(frozen=True)
class Reading:
    """Boards read as positions. Where O `began`, the tokens in `positions` are swapped.

    A board with a `fault` is unreachable, and its position is the reading that came nearest.
    One that is `unchecked` has no fault that could be found. `values` come only from a table.
    """

    positions: Positions
    began: Array
    fault: Array
    values: Values
    unchecked: Mask


def token_options(rules: Rules, first: str | None, turn: str | None) -> tuple[int, int]:
    """The tokens that --first and --turn name."""
    return _token_option(rules, "first", first), _token_option(rules, "turn", turn)


def _token_option(rules: Rules, name: str, value: str | None) -> int:
    if value is None:
        return UNSAID
    token, traits = "xo".index(one_of(f"--{name}", value, ("x", "o"))), game_of(rules).traits
    if not traits.own_tokens:
        hint = " Use --token for the token drawn." if traits.has_chance else ""
        raise InputError(f"--{name} needs own tokens, and in {rules.name} they are nobody's.{hint}")
    if name == "first" and token == O and not traits.either_token_begins:
        raise InputError(f"O never begins in {rules.name}. Leave out --first o.")
    return token


def hints_of(rules: Rules, written: Written, first: int, turn: int) -> tuple[int, int]:
    """Who began and who is to move, from the options and the board's own text together."""
    if written.first and not game_of(rules).traits.own_tokens:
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
    table: Table | None,
    x: Bitboards,
    o: Bitboards,
    first: Array | int = UNSAID,
    turn: Array | int = UNSAID,
    ages: Ages | None = None,
) -> Reading:
    """Take the first reading of each board that the hints allow and that is reachable.

    X began if that is possible, and once play can loop it is X's turn if that is possible.
    """
    count = len(x)
    boards = Positions(x, o, marks_in(x | o) & 1)
    queue, age_faults = _queues(game, boards, ages)
    boards = Positions(x, o, boards.turn, queue)
    first, turn = np.broadcast_to(first, count), np.broadcast_to(turn, count)
    nearest = Reading(
        positions=boards[np.arange(count)],
        began=np.zeros(count, np.int64),
        fault=np.where(age_faults, age_faults, Fault.TURN).astype(np.int8),
        values=Values.missing(game, count),
        unchecked=np.zeros(count, bool),
    )
    judged = np.zeros(count, bool)
    for beginner, token_to_move in _readings(game):
        at = np.flatnonzero((nearest.fault > Fault.AGES_OF_OTHER_CELLS) & (first != 1 - beginner))
        if not len(at):
            continue
        positions = _as_read(boards[at], beginner, token_to_move)
        wrong_turn = turn[at] == (1 - (positions.turn ^ beginner))
        fault, values, unchecked = _judge(game, table, positions, wrong_turn)
        nearer = (fault == Fault.NONE) | (fault > nearest.fault[at]) | ~judged[at]
        judged[at] = True
        if not nearer.all():
            at, positions, values = at[nearer], positions[nearer], values[nearer]
        nearest.positions[at], nearest.values[at], nearest.began[at] = positions, values, beginner
        nearest.fault[at], nearest.unchecked[at] = fault[nearer], unchecked[nearer]
    return nearest


def _readings(game: Game) -> Iterator[tuple[int, int | None]]:
    """The token that began and the token to move, likeliest first. None leaves it to the count."""
    for beginner in (X, O) if game.traits.either_token_begins else (X,):
        for token_to_move in (X, O) if game.traits.can_loop else (None,):
            yield beginner, token_to_move


def _as_read(boards: Positions, beginner: int, token_to_move: int | None) -> Positions:
    turn, queue = boards.turn, boards.queue
    if token_to_move is not None:
        turn = np.full(len(boards), token_to_move ^ beginner)
    if queue is not None:
        # Where no ages were written, each player has one mark at most, and the mover's is older.
        unwritten = (queue[:, -1] == NO_CELL).nonzero()[0]
        older, newer = (boards.x, boards.o) if token_to_move == X else (boards.o, boards.x)
        queue[unwritten, -2:] = _only_cells(np.column_stack((older, newer))[unwritten])
    return Positions(boards.x, boards.o, turn, queue).swapped(beginner == O)


def _only_cells(bitboards: Bitboards) -> Array:
    """The one cell of each bitboard, or NO_CELL for an empty one."""
    return marks_in(bitboards - 1)


def _queues(game: Game, boards: Positions, ages: Ages | None) -> tuple[Array | None, Array]:
    """The boards' queues of ages, if the game has ages, and what is wrong with those written."""
    fault = np.full(len(boards), Fault.NONE, np.int8)
    written = np.zeros(len(boards), bool)
    if ages is not None:
        written = np.array([order is not None for order in ages], bool)
    if game.traits.board_fixes_position:
        fault[written] = Fault.AGES_UNWANTED
        return None, fault
    orders = [order or () for order in ages] if ages is not None else [()] * len(boards)
    queue = queues_of(orders, game.last_ply)
    has_several_orders = (marks_in(boards.x) > 1) | (marks_in(boards.o) > 1)
    fault[~written & has_several_orders] = Fault.AGES_MISSING
    fits = boards.ply <= game.last_ply
    differs = bits_at(queue).sum(axis=1) != (boards.x | boards.o)
    fault[written & fits & differs] = Fault.AGES_OF_OTHER_CELLS
    return queue, fault


def _judge(
    game: Game, table: Table | None, positions: Positions, wrong_turn: Mask
) -> tuple[Array, Values, Mask]:
    """Each position's fault, its value if there is a table, and whether it is left unchecked."""
    fault, unchecked = np.zeros(len(positions), np.int8), np.zeros(len(positions), bool)
    # Most boards are reachable, and a table that holds one spares the rules the work.
    values = table.probe(positions) if table else Values.missing(game, len(positions))
    doubtful = np.flatnonzero(~values.found)
    if len(doubtful):
        fault[doubtful] = faults(game, positions[doubtful])
    fault[wrong_turn & ((fault == Fault.NONE) | (fault > Fault.TURN))] = Fault.TURN
    sound = doubtful[fault[doubtful] == Fault.NONE]
    if len(sound):
        reachable, undecided = find_histories(game, positions[sound])
        if not table:
            unchecked[sound], reachable = undecided, reachable | undecided
        elif reachable.any():
            # The table lacks what the rules reach. Asking for it raises the error for damage.
            table.values(positions[sound[reachable]])
        fault[sound[~reachable]] = Fault.NO_HISTORY
    return fault, values, unchecked


def assumptions(rules: Rules, began: int, mover: int, ply: int, first: int, turn: int) -> list[str]:
    """What was assumed about one reachable position, given the hints that came with it."""
    game, notes = game_of(rules), []
    if began == O and first == UNSAID:
        notes.append("Read as a game that O began, as X cannot have.")
    if game.traits.pieces_move and ply == game.last_ply and turn == UNSAID:
        notes.append(f"Read as {TOKENS[mover ^ began]} to move; --turn says otherwise.")
    return notes


def position_texts(
    game: Game, positions: Positions, began: int = X, boards: list[str] | None = None
) -> list[str]:
    """Each position as its user sees it, with who is to move and who began where that is needed."""
    seen = positions.swapped() if began == O else positions
    texts = print_positions(game.rules, seen, boards)
    if began == X and not game.traits.pieces_move:
        return texts
    at = np.flatnonzero(positions.ply % 2 == 0)
    if began == X:
        # Placing alone reaches any board without a line, with X to move.
        at = at[positions.turn[at] == SECOND]
        would_be_misread = ~game.has_line(positions.x[at])
    else:
        usual = read_positions(game, None, seen.x[at], seen.o[at], ages=_ages_of(seen[at]))
        would_be_misread = (usual.began != began) | (usual.positions.turn != positions.turn[at])
    for index in at[would_be_misread].tolist():
        mover = began if positions.turn[index] == FIRST else 1 - began
        texts[index] += f":{TOKENS[mover]}{TOKENS[began]}".lower()
    return texts


def _ages_of(positions: Positions) -> Ages | None:
    if positions.queue is None:
        return None
    return [tuple(cell for cell in row if cell != NO_CELL) for row in positions.queue.tolist()]


def unreachable(game: Game, reading: Reading, index: int = 0) -> CatalogError:
    """The error for one board of a reading, with its reason."""
    began, position = int(reading.began[index]), reading.positions[index : index + 1]
    fault, name = int(reading.fault[index]), game.rules.name
    (board,) = print_boards(game.rules, position.swapped(began == O))
    match fault:
        case Fault.AGES_UNWANTED:
            return InputError(f"Marks have no ages in {name}. Leave out the @ and what follows.")
        case Fault.AGES_MISSING | Fault.AGES_OF_OTHER_CELLS:
            return InputError(
                f"In {name} the board alone does not say which marks are oldest.\n"
                f"Give the game with --moves, or the cells of all the marks, oldest first, "
                "as in XO./.X./..O@1-2-5-9."
            )
    reason = why_unreachable(game, position, fault, began)
    return UnreachableError(f"{board} is not reachable in {name}: {reason}.")
