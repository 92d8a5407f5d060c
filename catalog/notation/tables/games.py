"""Tables whose rows are games: a column of move lists, or a column for each move."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import dropwhile
from typing import Any

from catalog.notation.boards.shape import sides_in, square_of
from catalog.notation.moves import WrittenMove, move_reader, without_decimal_zeros
from catalog.notation.printing import BY_COLUMN
from catalog.notation.tables.columns import ROWS_THAT_MAY_BE_TITLES, BoardColumns
from catalog.notation.tables.formats.records import Records, Row
from catalog.notation.tables.headers import Top
from catalog.notation.tables.sniffing import Guess
from catalog.notation.titles import GAME_TITLES, plain_title
from catalog.rules.game import game_of
from catalog.rules.spec import parse_spec
from catalog.rules.variant import Rules

_ONE_MOVE_TITLE = re.compile(r"(?:move|ply|turn|action)_?([0-9]{1,3})(?:_[xo])?(?:_row_col)?")
_PAIR = re.compile(r"([0-9]{1,2})[-, ]+([0-9]{1,2})")
_PAIR_IN_BRACKETS = re.compile(r"[(\[][0-9]{1,2}, ?[0-9]{1,2}[)\]]")
_GAP_BETWEEN_MOVES = re.compile(r"(?<=[0-9])([,;\t ])(?=[a-z]?[0-9])")
_NOT_PLAYED = ("", "?", "-", "---", "na", "n/a", "nan", "none", "null", "-1")
_LIKELIEST_COLUMNS = 10


def games_in(rows: Sequence[Row], where: BoardColumns) -> list[Any]:
    """Each row's moves, as text or as a list."""
    games = where.boards_in(rows)
    if len(where.at) == 1:
        return ["" if game is None else game for game in games]
    return [_moves_played(game) for game in games]


def _moves_played(cells: Sequence[Any]) -> list[Any]:
    moves = [move for move in cells if str(move).strip().lower() not in _NOT_PLAYED]
    if len(moves) == len(cells):
        moves = _without_padding_zeros(moves)
    # No game starts by moving a piece, so two numbers in its first cell are a row and a column.
    if moves and _PAIR.fullmatch(str(moves[0])):
        return [_PAIR.sub(r"(\1,\2)", str(move)) for move in moves]
    return moves


def _without_padding_zeros(moves: list[Any]) -> list[Any]:
    """One last 0 may be a move, unless the game also has the last cell as counted from 1."""
    numbers = [without_decimal_zeros(str(move).strip()) for move in moves]
    played = len(list(dropwhile("0".__eq__, reversed(numbers))))
    has_last_cell = square_of(len(moves)) is not None and str(len(moves)) in numbers
    is_padded = played < len(moves) - 1 or has_last_cell
    return moves[:played] if is_padded and "0" not in numbers[:played] else moves


def is_titled_as_moves(guess: Guess) -> bool:
    """Columns move1, move2 … of which only some rows pass for a board."""
    titles = [plain_title(guess.titles[at]) for at in guess.where.at if at < len(guess.titles)]
    are_moves = bool(titles) and all(map(_ONE_MOVE_TITLE.fullmatch, titles))
    return are_moves and guess.merit.likely_boards < len(guess.body)


def find_games(ways: Sequence[Records], rules: Rules, chosen: Sequence[Guess]) -> Guess | None:
    """Where the games are, if anywhere: in the `chosen` columns, by their title, or by reading."""
    if chosen:
        guesses = [Guess(guess.records, guess.where, guess.top) for guess in chosen]
    else:
        guesses = [guess for records in ways for guess in _places(records)]
    lengths = [_lengths(guess, rules) for guess in guesses]
    likely = {
        # Lines that are games can also read as one long game, with as many moves.
        at: (_is_titled(guess), sum(found), len(found))
        for at, (guess, found) in enumerate(zip(guesses, lengths, strict=True))
        if _are_games(found, guess)
    }
    return guesses[max(likely, key=likely.__getitem__)] if likely else None


def needs_a_larger_board(guess: Guess, rules: Rules) -> bool:
    """Whether a quarter of the games, and more than a slip or two, run off this board."""
    fitting, on_largest = (len(_lengths(guess, own)) for own in (rules, parse_spec("8x8")))
    return on_largest - fitting > max(2, on_largest // 4)


def _is_titled(guess: Guess) -> bool:
    """A list or an array has only the title that we gave it."""
    return bool(guess.titles) and guess.records.titles != ["input"]


def _places(records: Records) -> Iterator[Guess]:
    headers = [records.titles] if records.titles else records.sample[:ROWS_THAT_MAY_BE_TITLES]
    for at, row in enumerate(headers):
        top = Top(None, 0) if records.titles else Top(at, at + 1)
        titles = [plain_title(title) for title in row]
        under = [lower for lower in records.sample[top.first_row :] if any(lower)]
        places = [
            _with_overflow(titles.index(title), titles, under)
            for title in GAME_TITLES
            if title in titles
        ]
        numbered = {int(m[1]): c for c, m in enumerate(map(_ONE_MOVE_TITLE.fullmatch, titles)) if m}
        if len(numbered) > 1:
            places.append(tuple(numbered[number] for number in sorted(numbered)))
        if records.titles == ["input"]:
            places.append((0,))
        yield from (Guess(records, BoardColumns(place), top) for place in places)
        if places:
            return
    if not records.titles:
        width = min(max(map(len, records.sample), default=0), _LIKELIEST_COLUMNS)
        yield from (Guess(records, BoardColumns((at,)), Top(None, 0)) for at in range(width))


def _with_overflow(column: int, titles: list[str], rows: list[Row]) -> tuple[int, ...]:
    """The last column, if it was not quoted, runs on into one more for each move."""
    widest = max(map(len, rows), default=0)
    are_single = all(len(str(row[column]).split()) <= 1 for row in rows if column < len(row))
    are_ragged = len(set(map(len, rows))) > 1
    if column == len(titles) - 1 < widest - 1 and are_single and are_ragged:
        return tuple(range(column, widest))
    return (column,)


def _lengths(guess: Guess, rules: Rules) -> list[int]:
    """The length of each game in the sample that some numbering reads whole."""
    numberings = ["one", "zero", *(BY_COLUMN if game_of(rules).traits.marks_fall else ())]
    rows = [row for row in guess.body if len(row) > min(guess.where.at) and any(row)]
    rows = [row + [""] * (max(guess.where.at) + 1 - len(row)) for row in rows]
    lengths = []
    for game in games_in(rows, guess.where):
        readings = (move_reader(rules, numbering).read(game) for numbering in numberings)
        whole = [moves for moves, error in readings if not error]
        lengths += [len(m) for m in whole if _is_titled(guess) or _is_likely(game, m, rules)][:1]
    return lengths


def _is_likely(game: Any, moves: list[WrittenMove], rules: Rules) -> bool:
    """With no title to go by: a word such as "age" reads as columns, and any number as cells."""
    cells = [move.cell for move in moves if not move.drops]
    takes_a_cell_twice = len(set(cells)) < len(cells) and game_of(rules).traits.marks_stay
    # `7,5 1 9` is an id and a game, unless its commas make coordinates.
    gaps = set(_GAP_BETWEEN_MOVES.findall(game.lower())) if isinstance(game, str) else set()
    has_more_fields = len(gaps) > 1 and " " in gaps and not all(move.is_a_pair for move in moves)
    return bool(re.search("[0-9]", str(game))) and not takes_a_cell_twice and not has_more_fields


def _are_games(lengths: list[int], guess: Guess) -> bool:
    rows = sum(map(any, guess.body))
    if _is_titled(guess):
        is_sure = plain_title(guess.titles[guess.where.at[0]]) == "moves"
        return sum(lengths) > len(lengths) or (is_sure and any(lengths))
    # A column of ids or scores reads as games of one move.
    return 4 * len(lengths) >= 3 * rows and sum(lengths) >= 2 * len(lengths) > 0


def count_from_zero(batches: Iterable[list[Any]], rules: Rules) -> bool:
    """Whether the games use 0 more often than the last number from 1. Either may be a slip."""
    highest, numbers, pairs = max(move_reader(rules).numbers), Counter[str](), 0
    for games in batches:
        text = without_decimal_zeros("\n".join(map(str, games)))
        pairs += len(_PAIR_IN_BRACKETS.findall(text))
        # Where no move needs two digits, they may be run together.
        numbers.update(text if highest <= 9 else re.findall("[0-9]{1,3}", text))
    is_in_pairs = 3 * pairs > sum(count for text, count in numbers.items() if text.isdigit())
    last = max(sides_in(rules)) if is_in_pairs else highest
    return numbers["0"] > numbers[str(last)]
