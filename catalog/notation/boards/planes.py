"""Observations as learning frameworks give them: a plane of 0s and 1s for each kind of cell.

    X O .        x  1 0 0      o  0 1 0
    . X .           0 1 0         0 0 0
    . . .           0 0 0         0 0 0

Planes may come first, in the shape (2, 3, 3), or last, in (3, 3, 2); and either may be flat.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from math import prod

import numpy as np

from catalog.notation.boards.shape import Sides, sides_in, square_of
from catalog.rules.game import game_of
from catalog.rules.positions import Array, Mask
from catalog.rules.variant import Rules
from catalog.support.errors import InputError

NOT_PLANES = "A cell is set in two planes or in none, or holds something other than 0 or 1."

_NAME_THEM = (
    "Name them in order with --planes: empty,o,x for OpenSpiel's tic-tac-toe, x,o,empty for its "
    "Connect Four, or such as mover,other,skip."
)


@dataclass(frozen=True)
class PlaneMarks:
    """Boards from planes. `x` and `o` have a row for each board and a column for each cell."""

    x: Mask
    o: Mask
    sound: Mask
    """The boards in which every cell is one thing."""
    o_moves: Mask
    """From planes by mover: the boards whose mover is behind, and so has O."""


@dataclass(frozen=True)
class PlaneFormat:
    names: tuple[str, ...]
    sides: Sides
    come_last: bool = False
    upside_down: bool = False
    notes: tuple[str, ...] = ()

    @property
    def by_mover(self) -> bool:
        return "mover" in self.names or "other" in self.names

    def fits(self, shape: tuple[int, ...]) -> bool:
        """Whether an observation of this shape can be in this format."""
        planes, cells = len(self.names), prod(self.sides)
        if self.come_last:
            shapes = ((planes * cells,), (*self.sides, planes), (cells, planes))
        else:
            shapes = ((planes * cells,), (planes, *self.sides), (planes, cells))
        return _squeezed(shape) in map(_squeezed, shapes)

    def read(self, observations: Array) -> PlaneMarks:
        planes = self.stacked(observations)
        named = {name: planes[:, at] for at, name in enumerate(self.names) if name != "skip"}
        ones = {name: plane == 1 for name, plane in named.items()}
        are_bits = np.logical_and.reduce([ones[name] | (named[name] == 0) for name in named])
        times_set = np.add.reduce([*ones.values()], dtype=np.int8)
        is_one_thing = times_set == 1 if len(named) == 3 else times_set <= 1
        sound = (are_bits & is_one_thing).all(axis=1)
        # A plane that is not named holds the cells that the others leave.
        players = ("mover", "other") if self.by_mover else ("x", "o")
        x, o = (ones.get(player, times_set == 0) for player in players)
        if not self.by_mover:
            return PlaneMarks(x, o, sound, np.zeros_like(sound))
        is_behind = x.sum(axis=1) < o.sum(axis=1)
        exchanged = (x ^ o) & is_behind[:, None]
        return PlaneMarks(x ^ exchanged, o ^ exchanged, sound, is_behind)

    def stacked(self, observations: Array) -> Array:
        """The observations in the shape (boards, planes, cells)."""
        boards, planes, cells = len(observations), len(self.names), prod(self.sides)
        if self.come_last:
            stacked = observations.reshape(boards, cells, planes).transpose(0, 2, 1)
        else:
            stacked = observations.reshape(boards, planes, cells)
        if self.upside_down:
            rows = stacked.reshape(boards, planes, *self.sides)
            return rows[:, :, ::-1].reshape(boards, planes, cells)
        return stacked


def plane_format(
    observations: Array, rules: Rules | None, names: tuple[str, ...]
) -> PlaneFormat | None:
    """How these observations, one a row, are laid out; or None if they are boards, not planes.

    `names` are those of --planes. Without them, only two planes can be told apart.
    """
    formats = _formats_that_fit(observations, rules, names)
    if not formats:
        if names:
            size = prod(observations.shape[1:])
            raise InputError(
                f"The observation has {size} numbers in the shape {observations.shape[1:]}, which "
                f"is not {len(names)} planes of {rules.name if rules else 'a square board'}.\n"
                "Name every plane with --planes, and the variant with -v."
            )
        return None
    if not names and len(formats[0].names) > 2:
        raise InputError(f"The board has {len(formats[0].names)} planes.\n{_NAME_THEM}")
    own_tokens = rules is None or game_of(rules).traits.own_tokens
    if formats[0].by_mover and not own_tokens:
        raise InputError("Here tokens are nobody's, so name the planes as x and o in --planes.")
    found = _likeliest(formats, observations, named=bool(names))
    if not names:
        found = _named_by_counts(found, observations, own_tokens)
    if rules and game_of(rules).traits.marks_fall:
        found = _right_way_up(found, observations)
    return found


def _formats_that_fit(
    observations: Array, rules: Rules | None, names: tuple[str, ...]
) -> list[PlaneFormat]:
    if not names and not _may_be_planes(observations, rules):
        return []
    shape = observations.shape[1:]
    counts = [len(names)] if names else [prod(shape) // rules.cells] if rules else [2, 3]
    formats = []
    for count in counts:
        if sides := sides_in(rules) if rules else square_of(prod(shape) // count):
            planes = names or ("x", "o", *["skip"] * (count - 2))
            formats += [PlaneFormat(planes, sides), PlaneFormat(planes, sides, come_last=True)]
    return [planes for planes in formats if planes.fits(shape)]


def _squeezed(shape: tuple[int, ...]) -> tuple[int, ...]:
    return tuple(side for side in shape if side != 1)


def _may_be_planes(observations: Array, rules: Rules | None) -> bool:
    size = prod(observations.shape[1:])
    if size < 2 * (rules.cells if rules else 9) or not len(observations):
        return False
    # A few faulty rows do not make planes into something else.
    are_bits = np.isin(observations, (0, 1)).reshape(len(observations), size).all(axis=1)
    if 2 * are_bits.sum() < len(observations):
        return False
    # 27 cells with no more than one mark are a cube.
    return bool(rules or size != 27 or observations.sum() > len(observations))


def _likeliest(formats: list[PlaneFormat], observations: Array, named: bool) -> PlaneFormat:
    """Planes first or planes last, where the shape allows both."""
    if len(formats) == 1:
        return formats[0]
    first, last = formats
    merits = _merit(first, observations), _merit(last, observations)
    if merits[0] != merits[1]:
        return first if merits[0] > merits[1] else last
    as_first, as_last = first.read(observations), last.read(observations)
    agree = np.array_equal(as_first.x, as_last.x) and np.array_equal(as_first.o, as_last.o)
    if agree or not as_first.sound.any():
        return first
    if not named:
        raise InputError(
            "The numbers may be one plane after another, or two for each cell.\n"
            "Keep the observation's shape, or add --planes x,o for one plane after another."
        )
    return replace(first, notes=("The planes could come first or last, and were read as first.",))


def _merit(planes: PlaneFormat, observations: Array) -> tuple[int, int, int]:
    """How many boards are sound, have counts that play gives, and have even planes to skip."""
    marks = planes.read(observations)
    lead = marks.x.sum(axis=1) - marks.o.sum(axis=1)
    is_likely = marks.sound & (abs(lead) <= 1)
    skipped = planes.stacked(observations)[:, [name == "skip" for name in planes.names]]
    is_even = (skipped == skipped[:, :, :1]).all(axis=(1, 2))
    return int(marks.sound.sum()), int(is_likely.sum()), int(is_even.sum())


def _named_by_counts(planes: PlaneFormat, observations: Array, own_tokens: bool) -> PlaneFormat:
    """A first plane that is sometimes behind and never ahead is the mover's, as in PettingZoo."""
    marks = planes.read(observations)
    lead = (marks.x.sum(axis=1) - marks.o.sum(axis=1))[marks.sound]
    if own_tokens and (lead < 0).any() and not (lead > 0).any():
        planes = replace(planes, names=("mover", "other"))
    note = f"The planes were read as {','.join(planes.names)}; --planes says otherwise."
    return replace(planes, notes=(*planes.notes, note))


def _right_way_up(planes: PlaneFormat, observations: Array) -> PlaneFormat:
    """Where marks fall, some frameworks put the bottom row first."""
    marks = planes.read(observations)
    taken = (marks.x | marks.o)[marks.sound].reshape(-1, *planes.sides)
    floats = (taken[:, :-1] & ~taken[:, 1:]).any()
    floats_if_turned = (taken[:, 1:] & ~taken[:, :-1]).any()
    if floats and not floats_if_turned:
        note = "The first row of each plane was read as the bottom."
        return replace(planes, upside_down=True, notes=(*planes.notes, note))
    return planes
