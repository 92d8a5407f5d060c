"""What solving an arena gives."""

from dataclasses import dataclass
from fractions import Fraction

from catalog.query.answers import Odds
from catalog.rules.positions import Mask


@dataclass(frozen=True)
class Solution:
    """The odds and exact score of each root, and which of the arena's moves get `played`.

    `ties_matter` is False only if every way of breaking ties gives the same odds.
    """

    odds: list[Odds]
    scores: list[Fraction | None]
    played: Mask
    ties_matter: bool
