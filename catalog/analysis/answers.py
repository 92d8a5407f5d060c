"""What the analyses return."""

from dataclasses import dataclass, field
from fractions import Fraction

from catalog.query.answers import INTERNAL, ON_REQUEST, Answer, Odds, Tokens
from catalog.rules.variant import Rules


@dataclass(frozen=True)
class Interval(Answer):
    low: float
    high: float


@dataclass(frozen=True)
class Matchup(Answer):
    """Exact odds between two players, after `move` if there is one.

    `score` is None where play can loop, or a player's probabilities had to be rounded.
    `draw_range` spans the ways of breaking ties, and is None where they all agree.
    """

    variant: str
    move: str | None = field(metadata=ON_REQUEST)
    first_player: str
    second_player: str
    odds: Odds
    score: Fraction | None
    draw_range: Interval | None


@dataclass(frozen=True)
class Comparison(Answer):
    """A variant in brief. `skill` is optimal's score against random, the mean of both sides."""

    variant: str
    advantage_optimal: float
    advantage_random: float
    draws_optimal: float
    draws_random: float
    skill: float


@dataclass(frozen=True)
class ReviewedMove(Answer):
    """A move and the value after it.

    `luck` and `skill` are what the token drawn and the cell chosen did to the mover's score.
    """

    move: str
    turn: str
    verdict: str
    reason: str
    better: tuple[str, ...]
    board: str
    position: str
    winner: str | None
    plies: int | None
    score: Fraction
    odds: Odds
    luck: Fraction
    skill: Fraction


@dataclass(frozen=True)
class Review(Answer):
    """A game move by move. `result` is None if it is unfinished."""

    variant: str
    tokens: Tokens | None
    result: str | None
    moves: tuple[ReviewedMove, ...]
    notes: tuple[str, ...]
    _rules: Rules = field(metadata=INTERNAL, repr=False, compare=False)


@dataclass(frozen=True)
class Result(Answer):
    """How often one result came up, with its 95% Wilson interval and its exact probability."""

    winner: str
    games: int
    share: float
    interval: Interval
    exact: float | None


@dataclass(frozen=True)
class Length(Answer):
    length: int
    games: int


@dataclass(frozen=True)
class Opening(Answer):
    moves: tuple[str, ...]
    games: int


@dataclass(frozen=True)
class Simulation(Answer):
    """Played games. `boards`, `classes` and `swap_classes` count the distinct positions met."""

    variant: str
    first_player: str
    second_player: str
    games: int
    seed: int
    results: tuple[Result, ...]
    lengths: tuple[Length, ...]
    boards: int
    classes: int
    swap_classes: int
    openings: tuple[Opening, ...]
    notes: tuple[str, ...]


@dataclass(frozen=True)
class Finding(Answer):
    """A mistake or a slow win. `line` is a shortest game to it, if the player gets there."""

    position: str
    move: str
    better: tuple[str, ...]
    reason: str
    line: tuple[str, ...] | None


@dataclass(frozen=True)
class Failure(Answer):
    """Where a player gave no usable move: illegal, exception, gap, timeout or inconsistent."""

    position: str
    kind: str
    message: str


@dataclass(frozen=True)
class SideAudit(Answer):
    """One side of an audit. `accuracy` covers the `decisions`: choices where some move errs.

    Each question was asked `repeats` more times. The lists hold the earliest findings only; the
    counts are complete.
    """

    side: str
    positions: int
    repeats: int
    decisions: int
    accuracy: float | None
    can_lose: bool
    losing_line: tuple[str, ...] | None
    mistake_count: int
    slow_win_count: int
    failure_count: int
    mistakes: tuple[Finding, ...]
    slow_wins: tuple[Finding, ...]
    failures: tuple[Failure, ...]
    odds: tuple[Matchup, ...]


@dataclass(frozen=True)
class Audit(Answer):
    """A player is `certified` if it makes no mistake and never fails to give a steady answer."""

    variant: str
    player: str
    everywhere: bool
    certified: bool
    can_lose: bool
    sides: tuple[SideAudit, ...]


@dataclass(frozen=True)
class Checkpoint(Answer):
    """A model part-way. Against a built variant: its mean error, and its share of safe moves."""

    games: int
    estimated_score: float
    error: float | None
    accuracy: float | None


@dataclass(frozen=True)
class Training(Answer):
    """A trained model. `estimated_score` is its own guess at the empty board, never exact."""

    variant: str
    path: str
    games: int
    seed: int
    estimated_score: float
    curve: tuple[Checkpoint, ...]
