"""Odds between players, exact or simulated."""

from collections.abc import Sequence
from itertools import groupby

from rich.text import Text

from catalog.analysis.answers import Matchup, Simulation
from catalog.analysis.odds import compare

from .drawing import ODDS_COLUMNS, bar, marked, odds_cells, percent, score_text
from .output import print_table, say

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
    print_table(
        ["move" if rows[0].move else "first v second", "score", *ODDS_COLUMNS],
        [
            [
                marked(row.move) if row.move else _pairing(row),
                _score(row),
                *odds_cells(row.odds, 16),
            ]
            for row in rows
        ],
    )
    for row in rows:
        if spread := row.draw_range:
            which = row.move or _pairing(row)
            say(f"{which}: draws range from {spread.low:.2%} to {spread.high:.2%} with the ties.")


def _pairing(row: Matchup | Simulation) -> str:
    return f"{row.first_player} v {row.second_player}"


def _score(row: Matchup) -> Text:
    lead = row.odds.first - row.odds.second
    return Text(f"{lead:.6f}" if row.score is None else score_text(row.score), justify="right")


def _signed(number: float) -> Text:
    return Text(f"{number:+.3f}", justify="right")


def show_simulation(answer: Simulation) -> None:
    say(f"{answer.variant}: {_pairing(answer)}, {answer.games:,} games, seed {answer.seed}", "bold")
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
