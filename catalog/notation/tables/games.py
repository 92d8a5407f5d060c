"""Tables whose rows are games: a column of move lists, or a column for each move."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from catalog.notation.moves import WrittenMove, move_reader, without_decimal_zeros
from catalog.notation.tables.columns import ROWS_THAT_MAY_BE_TITLES, BoardColumns
from catalog.notation.tables.formats.records import Records, Row
from catalog.notation.tables.headers import Top
from catalog.notation.tables.sniffing import Guess
from catalog.notation.titles import GAME_TITLES, plain_title
from catalog.rules.game import game_of
from catalog.rules.variant import Rules

_ONE_MOVE_TITLE = re.compile(r"(?:move|ply|turn|action)_?([0-9]{1,3})")
_PAIR = re.compile(r"([0-9]{1,2})[-, ]+([0-9]{1,2})")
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
    # No game starts by moving a piece, so two numbers in its first cell are a row and a column.
    if moves and _PAIR.fullmatch(str(moves[0])):
        return [_PAIR.sub(r"(\1,\2)", str(move)) for move in moves]
    return moves


def find_games(ways: Sequence[Records], rules: Rules, chosen: Sequence[Guess]) -> Guess | None:
    """Where the games are, if anywhere: in the `chosen` columns, by their title, or by reading."""
    if chosen:
        guesses = [Guess(guess.records, guess.where, guess.top) for guess in chosen]
    else:
        guesses = [guess for records in ways for guess in _places(records)]
    lengths = [_lengths(guess, rules) for guess in guesses]
    likely = {
        # Lines that are games can also read as one long game, with as many moves.
        at: (sum(found), len(found))
        for at, (guess, found) in enumerate(zip(guesses, lengths, strict=True))
        if _are_games(found, guess)
    }
    return guesses[max(likely, key=likely.__getitem__)] if likely else None


def _places(records: Records) -> Iterator[Guess]:
    headers = [records.titles] if records.titles else records.sample[:ROWS_THAT_MAY_BE_TITLES]
    for at, row in enumerate(headers):
        top = Top(None, 0) if records.titles else Top(at, at + 1)
        titles = [plain_title(title) for title in row]
        places = [(titles.index(title),) for title in GAME_TITLES if title in titles]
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


def _lengths(guess: Guess, rules: Rules) -> list[int]:
    """The length of each game in the sample that some numbering reads whole."""
    numberings = [None, "zero", "column"] if game_of(rules).traits.marks_fall else [None, "zero"]
    rows = [row for row in guess.body if len(row) > max(guess.where.at) and any(row)]
    lengths = []
    for game in games_in(rows, guess.where):
        readings = (move_reader(rules, numbering).read(game) for numbering in numberings)
        whole = [moves for moves, error in readings if not error]
        lengths += [len(m) for m in whole if guess.titles or _is_likely(game, m, rules)][:1]
    return lengths


def _is_likely(game: Any, moves: list[WrittenMove], rules: Rules) -> bool:
    """With no title to go by: a word such as "age" reads as columns, and any number as cells."""
    cells = [move.cell for move in moves if not move.drops]
    takes_a_cell_twice = len(set(cells)) < len(cells) and game_of(rules).traits.marks_stay
    return bool(re.search("[0-9]", str(game))) and not takes_a_cell_twice


def _are_games(lengths: list[int], guess: Guess) -> bool:
    rows = sum(map(any, guess.body))
    if guess.titles:
        is_sure = plain_title(guess.titles[guess.where.at[0]]) == "moves"
        return sum(lengths) > len(lengths) or (is_sure and any(lengths))
    # A column of ids or scores reads as games of one move.
    return 4 * len(lengths) >= 3 * rows and sum(lengths) >= 2 * len(lengths) > 0


def count_from_zero(batches: Iterable[list[Any]], highest: int) -> bool:
    """Whether the games use the number 0, and never `highest`, which is the last from 1."""
    numbers: set[str] = set()
    for games in batches:
        text = without_decimal_zeros("\n".join(map(str, games)))
        # Where no move needs two digits, they may be run together.
        numbers.update(text if highest <= 9 else re.findall("[0-9]{1,3}", text))
    return "0" in numbers and str(highest) not in numbers
