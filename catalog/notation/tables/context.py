"""Columns beside the board that say more about a position: its turn, beginner, token or variant.

A column whose title suggests one of these is used if its values make sense. Either way a note says
so, as the answer may depend on it.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from catalog.notation.boards.marks import USUAL_MARKS, Coding, symbol_of
from catalog.notation.tables.columns import ROWS_THAT_MAY_BE_TITLES
from catalog.notation.tables.formats.records import SAMPLE_ROWS, Records, Row
from catalog.notation.tables.many import UNSAID, ManyBoards
from catalog.notation.titles import (
    ABOUT_THE_RESULT,
    FIRST_TITLES,
    RULE_TITLES,
    SURE_TURN_TITLES,
    SURE_VARIANT_TITLES,
    TURN_TITLES,
    VARIANT_TITLES,
    WHETHER_X_TITLES,
    plain_title,
    variant_named,
)
from catalog.rules.positions import TOKENS, Array, O, X
from catalog.rules.traits import Traits
from catalog.rules.variant import Rules
from catalog.support.errors import InputError, quoted

Words = Mapping[str, int]
"""How a column writes the two tokens."""

_NOT_A_TOKEN = -2
_DRAWN_TITLES = ("token", "drawn", "token_drawn", "drawn_token")
_TELLING_TITLES = {*TURN_TITLES, *FIRST_TITLES, *_DRAWN_TITLES, *RULE_TITLES, "variant"}
_WORDS_OF_A_TURN, _WORDS_OF_RULES = {"player", "turn", "mover"}, {"variant", "rules", "ruleset"}
_PLAYER_NUMBERS = {"-1", "0", "1", "2", "true", "false"}
_WHETHER_X = {"true": X, "false": O, "1": X, "0": O}
_LETTERS = {symbol: TOKENS.index(mark) for symbol, mark in USUAL_MARKS.items() if mark in TOKENS}
_LETTERS |= {f"player{gap}{mark.lower()}": at for at, mark in enumerate(TOKENS) for gap in " _"}
_PLAYERS = {"first": X, "second": O}
_NUMBERS = ({"1": X, "-1": O}, {"1": X, "2": O})
_IF_BORNE_OUT = (
    *({"0": X, "1": O}, {"1": X, "0": O}, {"-1": X, "1": O}, {"2": X, "1": O}),
    *({"true": X, "false": O}, {"false": X, "true": O}),
    *({"player_1": X, "player_2": O}, {"player_0": X, "player_1": O}, {"p1": X, "p2": O}),
)
"""Words that might as well mean the reverse, and so need boards that bear them out."""


@dataclass(frozen=True)
class TokenColumn:
    at: int
    title: str
    words: Words

    def tokens_in(self, rows: Sequence[Row], errors: dict[int, InputError]) -> Array:
        """Each row's token, or UNSAID for a blank. Any other word is added to `errors`."""
        cells = [str(row[self.at]) for row in rows]
        known = {"": UNSAID, **self.words}
        token_of = {cell: known.get(symbol_of(cell), _NOT_A_TOKEN) for cell in set(cells)}
        tokens = np.fromiter(map(token_of.__getitem__, cells), np.int8, len(cells))
        for row in np.flatnonzero(tokens == _NOT_A_TOKEN).tolist():
            message = f"{quoted(cells[row])} in the column {quoted(self.title)} names no player."
            errors.setdefault(row, InputError(message))
        return np.maximum(tokens, UNSAID)


@dataclass
class Context:
    """The columns of one table. `titles` has a blank for each that is not to be considered."""

    titles: list[str]
    sample: list[Row]
    turn: TokenColumn | None = None
    first: TokenColumn | None = None
    token: TokenColumn | None = None
    variant_at: int | None = None
    notes: list[str] = field(default_factory=list)

    def find_variant(self, given: Rules | None) -> None:
        for at in self._columns(VARIANT_TITLES):
            named = [variant_named(cell) for cell in self._values(at)]
            is_sure = plain_title(self.titles[at]) in SURE_VARIANT_TITLES
            if not named:
                continue
            if not all(named) and not (is_sure and any(named)):
                if is_sure or any(named):
                    self._unused(at, "it names no variant; -v does")
            elif given is None and self.variant_at is None:
                self.variant_at = at
                self._used(at, "the variant", "-v")
            elif set(named) != {given}:
                self._unused(at, "-v names the variant" if given else "another names the variant")

    def find_first(self) -> None:
        for at in self._columns(FIRST_TITLES):
            if self.first is None and self._is_written_in(at, _LETTERS):
                self.first = TokenColumn(at, self.titles[at], _LETTERS)
                self._used(at, "the token that began", "--first")
            elif self._values(at):
                self._unused(at, "--first says which token began")

    def find_token(self) -> None:
        for at in self._columns(_DRAWN_TITLES):
            if self.token is None and self._is_written_in(at, _LETTERS):
                self.token = TokenColumn(at, self.titles[at], _LETTERS)
                self._used(at, "the token drawn", "--token")
            elif self._values(at):
                self._unused(at, "--token says which token was drawn")

    def find_turn(self, boards: ManyBoards, coding: Coding | None, traits: Traits) -> None:
        xs, os = ((boards.marks == ord(token)).sum(axis=1) for token in TOKENS)
        for at in self._columns(TURN_TITLES):
            if not self._values(at) or self._repeats_the_ply(at, xs + os, traits):
                continue
            words = self._turn_words(at, xs, os, coding)
            if words and self.turn is None:
                self.turn = TokenColumn(at, self.titles[at], words)
                self._used(at, "who is to move", "--turn")
            else:
                self._unused(at, "it does not say who is to move; --turn does")

    def note_the_rest(self) -> None:
        """Name the other columns that might bear on the answer."""
        known = {*TURN_TITLES, *FIRST_TITLES, *_DRAWN_TITLES}
        for at, title in enumerate(map(plain_title, self.titles)):
            values = {symbol_of(value) for value in self._values(at)}
            if not title or not values or title in known:
                continue
            words = set(title.split("_"))
            names_a_player = values <= _LETTERS.keys() or (
                values <= _PLAYER_NUMBERS and words & _WORDS_OF_A_TURN
            )
            if title in RULE_TITLES or (words & _WORDS_OF_RULES and title not in VARIANT_TITLES):
                self._unused(at, "-v gives the rules")
            elif names_a_player and not ABOUT_THE_RESULT.search(title):
                self._unused(at, "to say who is to move, title it turn")

    def note_turn_beside_games(self) -> None:
        for at in self._columns(SURE_TURN_TITLES):
            if self._values(at):
                self._unused(at, "the moves say who is to move, and --first who began")

    def notes_on_latecomers(self, rows: Sequence[Row], keys: Iterable[str]) -> list[str]:
        """For what might bear on the answer, and is first said below the sample.

        `keys` are those that some of the rows have beyond the table's titles.
        """
        late = [key for key in keys if plain_title(key) in _TELLING_TITLES]
        for at in self._columns(_TELLING_TITLES):
            if not self._values(at) and any(symbol_of(str(row[at])) for row in rows):
                late.append(self.titles[at])
        return [
            f"The column {quoted(title)} was not used: the first {SAMPLE_ROWS} rows leave it "
            "blank. Move a row that has it to the top."
            for title in sorted(late)
        ]

    def _repeats_the_ply(self, at: int, marks: Array, traits: Traits) -> bool:
        """Where marks stay, their number already says whether first or second is to move."""
        if not traits.marks_stay or not self._is_written_in(at, _PLAYERS):
            return False
        players = TokenColumn(at, "", _PLAYERS).tokens_in(self.sample, {})
        return bool(((players == marks % 2) | (players == UNSAID) | (marks == 0)).all())

    def _turn_words(self, at: int, xs: Array, os: Array, coding: Coding | None) -> Words | None:
        """The words of a column that says who is to move; None if this is no such column."""
        own = {s: TOKENS.index(m) for s, m in coding.marks.items() if m in TOKENS} if coding else {}
        is_sure = plain_title(self.titles[at]) in SURE_TURN_TITLES
        if plain_title(self.titles[at]) in WHETHER_X_TITLES:
            return _WHETHER_X if self._is_written_in(at, _WHETHER_X) else None
        # Boards turned to the mover's view bear out the reverse of what the column means.
        may_be_turned = "-1" in own and (os > xs).any() and not (xs > os).any()
        doubtful_words = () if may_be_turned else _IF_BORNE_OUT
        for words in (_LETTERS, own, _PLAYERS, *_NUMBERS, *doubtful_words):
            is_reversed = "-1" in words and own.get("-1", words["-1"]) != words["-1"]
            if is_reversed or not self._is_written_in(at, words):
                continue
            if words is _LETTERS and is_sure:
                return words
            said = TokenColumn(at, "", words).tokens_in(self.sample, {})
            # On a board with unequal counts, whoever is behind must be to move.
            telling = (abs(xs - os) == 1) & (said != UNSAID)
            if telling.any():
                if (said == np.where(xs > os, O, X))[telling].mean() >= 0.9:
                    return words
            elif not any(words is doubtful for doubtful in _IF_BORNE_OUT):
                return None if self._counts_moves(at, xs + os) else words
        return None

    def _counts_moves(self, at: int, marks: Array) -> bool:
        """Whether a column titled `turn` may hold the number of the move, or of the round."""
        symbols = [symbol_of(str(row[at])) for row in self.sample]
        counters = (marks, marks + 1, marks // 2, marks // 2 + 1)
        is_counter = any(symbols == [*map(str, counter.tolist())] for counter in counters)
        return is_counter and plain_title(self.titles[at]) == "turn"

    def _columns(self, wanted: Iterable[str]) -> list[int]:
        plain = [plain_title(title) for title in self.titles]
        return [at for title in wanted for at, own in enumerate(plain) if own == title]

    def _values(self, at: int) -> list[str]:
        return [str(row[at]) for row in self.sample if symbol_of(str(row[at]))]

    def _is_written_in(self, at: int, words: Words) -> bool:
        """Whether nearly all of a column is in these words: a slip spoils only its own row."""
        known = [symbol_of(value) in words for value in self._values(at)]
        share = 0.5 if words is _LETTERS else 0.95
        return bool(known) and sum(known) >= share * len(known)

    def _used(self, at: int, meaning: str, option: str) -> None:
        title = quoted(self.titles[at])
        self.notes.append(f"The column {title} was read as {meaning}, unless {option} says.")

    def _unused(self, at: int, reason: str) -> None:
        self.notes.append(f"The column {quoted(self.titles[at])} was not used: {reason}.")


def variant_in_sample(ways: Sequence[Records]) -> Rules | None:
    """The first variant that a column names, which tells what size of board to look for."""
    for records in ways:
        rows: list[Any] = [records.titles, *records.sample] if records.titles else records.sample
        for above, row in enumerate(rows[:ROWS_THAT_MAY_BE_TITLES]):
            for at, title in enumerate(row):
                if plain_title(title) in VARIANT_TITLES:
                    cells = (str(lower[at]) for lower in rows[above + 1 :] if at < len(lower))
                    if named := next(filter(None, map(variant_named, cells)), None):
                        return named
    return None
