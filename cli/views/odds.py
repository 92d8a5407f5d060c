"""Odds between players, exact, simulated or learned."""

from collections.abc import Sequence
from itertools import groupby

from rich.text import Text

from catalog.analysis.answers import Matchup, Simulation, Training
from catalog.analysis.odds.exact import compare
from catalog.support.progress import say_count

from ..output import print_table, say
from .drawing import ODDS_COLUMNS, bar, marked, odds_cells, percent, score_text

_HISTOGRAM_WIDTH, _HISTOGRAM_ROWS = 40, 25


def show_odds(rows: Sequence[Matchup]) -> None:
    def heading(row: Matchup) -> str:
        return f"{row.variant}: {_pairing(row)}" if row.move else row.variant

    for number, (title, group) in enumerate(groupby(rows, heading)):
        if number:
            say()
        say(title, "bold")
        show_matchups(list(group))
    if len(summaries := list(compare(rows))) > 1:
        say()
        say(
            "First-move advantage and draws, with both players optimal and with both random", "bold"
        )
        print_table(
            ["variant", "optimal", "draws", "random", "draws", "skill"],
            [
                [
                    row.variant,
                    _signed(row.advantage_optimal),
                    percent(row.draws_optimal),
                    _signed(row.advantage_random),
                    percent(row.draws_random),
                    _signed(row.skill),
                ]
                for row in summaries
            ],
        )
        say("Skill is optimal's score against random, averaged over both sides.", "dim")


def show_matchups(rows: Sequence[Matchup]) -> None:
    """The range of draws over the ways of breaking ties is shown where it matters."""
    ranged = rows[0].move and any(row.draw_range for row in rows)
    table = [
        [marked(row.move) if row.move else _pairing(row), _score(row), *odds_cells(row.odds, 16)]
        + [_spread(row)] * bool(ranged)
        for row in rows
    ]
    titles = ["move" if rows[0].move else "first v second", "score", *ODDS_COLUMNS]
    print_table(titles + ["draws, by ties"] * bool(ranged), table)
    for row in () if ranged else rows:
        if row.draw_range:
            say(f"{_pairing(row)}: draws range from {_spread(row)} with the ties.")


def _spread(row: Matchup) -> str:
    return f"{row.draw_range.low:.2%} to {row.draw_range.high:.2%}" if row.draw_range else ""


def _pairing(row: Matchup | Simulation) -> str:
    return f"{row.first_player} v {row.second_player}"


def _score(row: Matchup) -> Text:
    lead = row.odds.first - row.odds.second
    return Text(f"{lead:.6f}" if row.score is None else score_text(row.score), justify="right")


def _signed(number: float) -> Text:
    return Text(f"{number:+.3f}", justify="right")


def show_simulation(answer: Simulation) -> None:
    played = say_count(answer.games, "game")
    say(
        f"{answer.variant}: {_pairing(answer)}, {played}, seed {answer.seed}",
        "bold",
    )
    print_table(
        ["winner", "games", "share", "95% interval", "exact"],
        [
            [
                result.winner,
                result.games,
                percent(result.share),
                Text(f"{result.interval.low:.2%} to {result.interval.high:.2%}", justify="right"),
                None if result.exact is None else percent(result.exact),
            ]
            for result in answer.results
        ],
    )
    say()
    step = -(-(answer.lengths[-1].length - answer.lengths[0].length + 1) // _HISTOGRAM_ROWS)
    bins = {
        f"{start * step}-{start * step + step - 1}" if step > 1 else start: sum(
            n.games for n in group
        )
        for start, group in groupby(answer.lengths, lambda entry: entry.length // step)
    }
    most = max(bins.values())
    rows = [
        [name, games, bar(-(-_HISTOGRAM_WIDTH * games // most))] for name, games in bins.items()
    ]
    print_table(["length", "games", ""], rows)
    say()
    print_table(
        ["opening", "games"], [[marked(" ".join(o.moves)), o.games] for o in answer.openings[:5]]
    )
    say()
    say(
        f"Met {answer.boards:,} boards, {answer.classes:,} classes "
        f"and {answer.swap_classes:,} swap classes."
    )


def show_training(answer: Training) -> None:
    rows = [
        [
            point.games,
            _signed(point.estimated_score),
            None if point.error is None else Text(f"{point.error:.3f}", justify="right"),
            None if point.accuracy is None else percent(point.accuracy),
        ]
        for point in answer.curve
    ]
    print_table(["games", "estimated score", "error", "accuracy"], rows)
    say("The score is the model's estimate for the empty board, not an exact value.")
    if answer.curve[-1].error is None:
        say("Build the variant to measure error and accuracy against exact values.")
    else:
        say("Error: its mean miss of the exact score. Accuracy: moves that keep the value.")
