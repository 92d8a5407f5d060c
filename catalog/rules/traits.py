"""What a game is like. Code outside `rules` asks this, and never which option was given."""

from dataclasses import dataclass

from catalog.rules.variant import Rules


@dataclass(frozen=True)
class Traits:
    has_chance: bool
    """A draw decides which token the mover places."""
    own_tokens: bool
    """First places only X, and second only O."""
    mover_picks_token: bool
    tokens_interchangeable: bool
    """A board and its X↔O twin have the same value."""
    either_token_begins: bool
    """A game that O began is the same game with the tokens swapped."""
    marks_stay: bool
    """Each move adds one mark, which never moves or goes."""
    marks_fall: bool
    any_empty_cell: bool
    """A new mark may go on any empty cell."""
    can_loop: bool
    board_fixes_position: bool
    """The board and the turn are all that there is to know."""


def traits_of(rules: Rules) -> Traits:
    return Traits(
        has_chance=rules.chance,
        own_tokens=rules.owned,
        mover_picks_token=rules.tokens == "free",
        tokens_interchangeable=rules.swap_sound,
        either_token_begins=rules.owned and rules.goal != "breaker",
        marks_stay=not rules.pieces,
        marks_fall=rules.gravity,
        any_empty_cell=not rules.gravity,
        can_loop=bool(rules.pieces),
        board_fixes_position=True,
    )
