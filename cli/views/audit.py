"""An audit's report."""

from collections.abc import Sequence
from typing import Any

from catalog.analysis.answers import Audit, Finding, SideAudit
from catalog.support.progress import say_count

from ..output import say
from .drawing import marked
from .odds import show_matchups

_LISTED = 5


def show_audit(audit: Audit) -> None:
    for side in audit.sides:
        _show_side(audit, side)
        say()
    if audit.certified:
        losing = "it loses only to luck or the rules" if audit.can_lose else "it never loses"
        say(f"Certified: {audit.player} makes no mistakes, and {losing}.", "bold green")
        if repeats := min(side.repeats for side in audit.sides):
            say(f"Every answer held when asked {repeats} more times. Rarer lapses would go unseen.")
    elif any(side.failure_count for side in audit.sides):
        say(f"Not certified: {audit.player} does not always give a usable answer.", "bold red")
    else:
        losing = "it can lose" if audit.can_lose else "it never loses from the empty board"
        say(f"Not certified: {audit.player} makes mistakes; {losing}.", "bold red")


def _show_side(audit: Audit, side: SideAudit) -> None:
    size = say_count(side.positions, "position")
    say(
        f"{audit.player} as {side.side} in {audit.variant}, {size}",
        "bold",
    )
    if side.losing_line:
        say(marked(f"Can lose. The shortest game that beats it: {' '.join(side.losing_line)}"))
    elif not side.failure_count:
        say("Never loses.")
    if side.accuracy is not None:
        say(f"Accuracy: {side.accuracy:.2%} on the {side.decisions:,} choices that matter.")
    _show_findings("Mistakes", side.mistake_count, side.mistakes)
    _show_findings("Slow wins", side.slow_win_count, side.slow_wins[:2])
    if side.failure_count:
        say(f"Failures: {side.failure_count:,}")
    for failure in side.failures[:_LISTED]:
        say(f"  {failure.position}  {failure.message}")
    if side.odds:
        show_matchups(side.odds)


def _show_findings(title: str, count: int, findings: Sequence[Finding]) -> None:
    shown = findings[:_LISTED]
    say(
        f"{title}: {count:,}"
        + f" (the first {len(shown)}; -f json has more)" * (count > len(shown))
    )
    for finding in shown:
        after = f"after {' '.join(finding.line)}; " if finding.line else ""
        say(marked(f"  {finding.position}  {finding.move} {finding.reason}"))
        say(marked(f"    {after}better: {' '.join(finding.better)}"))


def audit_rows(audit: Audit) -> tuple[list[str], list[list[Any]]]:
    """The findings and failures as CSV columns and rows."""
    rows: list[list[Any]] = []
    for side in audit.sides:
        for kind, findings in (("mistake", side.mistakes), ("slow win", side.slow_wins)):
            for f in findings:
                line = None if f.line is None else " ".join(f.line)
                rows.append(
                    [side.side, kind, f.position, f.move, " ".join(f.better), f.reason, line]
                )
        rows += [
            [side.side, f.kind, f.position, None, None, f.message, None] for f in side.failures
        ]
    return ["side", "kind", "position", "move", "better", "reason", "line"], rows
