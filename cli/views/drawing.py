"""Boards and odds, drawn for a terminal. What colour says, text says too."""

from collections.abc import Mapping, Sequence
from fractions import Fraction

from rich import box
from rich.table import Table
from rich.text import Text

from catalog.notation.printing import cell_numbers
from catalog.query.answers import Odds, Tokens
from catalog.rules.variant import Rules

from ..output import console, say

OUTCOME_STYLES = {"win": "green", "draw": "yellow", "loss": "red"}
_MARK_STYLES = {"X": "bold cyan", "O": "bold magenta"}
_POINTS_PER_ROW = 7
_LINES_LISTED = 40


def marked(text: str) -> Text:
    """Text in which X and O have their colours."""
    return Text.assemble(*((c, _MARK_STYLES.get(c, "")) for c in text))


def columns_of(rules: Rules) -> int:
    """The cells in a drawn row. Points, and a single row that is too long, are wrapped."""
    if rules.sides and (rules.cells > rules.sides[-1] or rules.cells <= _POINTS_PER_ROW):
        return rules.sides[-1]
    return min(rules.cells, _POINTS_PER_ROW)


def cell_room(rules: Rules) -> int:
    """How many characters fit in a cell at the terminal's width."""
    return (console().width - 1) // columns_of(rules) - 3


def draw_board(
    rules: Rules, board: str, numbering: str = "one", labels: Mapping[int, Sequence[Text]] = {}
) -> None:
    """Draw a board with its empty cells numbered, and `labels` under the numbers."""
    marks, numbers, columns = (
        board.replace("/", ""),
        cell_numbers(rules, numbering),
        columns_of(rules),
    )
    if cell_room(rules) < 2:
        say(marked(board))
        return
    won = {cell for line in rules.winning_sets if _complete(rules, marks, line) for cell in line}
    width = max((len(label) for lines in labels.values() for label in lines), default=0)
    width = min(max(width, 3), cell_room(rules))
    cells = []
    for cell, mark in enumerate(marks):
        top = Text(str(numbers[cell]), "dim") if mark == "." else marked(mark)
        if cell in won:
            top.stylize("reverse")
        cells.append(Text("\n").join([top, *labels.get(cell, ())]))
    per_layer = rules.sides[-1] * rules.sides[-2] if rules.sides else rules.cells
    for start in range(0, rules.cells, per_layer):
        if per_layer < rules.cells:
            say(f"layer {start // per_layer + 1}", "dim")
        for first, last in _blocks(start, start + per_layer, columns):
            grid = Table(box=box.SQUARE, show_header=False, show_lines=True)
            for _ in range(min(columns, last - first)):
                grid.add_column(justify="center", width=width)
            for row in range(first, last, columns):
                grid.add_row(*cells[row : min(row + columns, last)])
            console().print(grid)
    if rules.lines:
        shown = [
            "-".join(str(numbers[c]) + marks[c].strip(".") for c in line)
            for line in rules.winning_sets
        ]
        _list("Lines", shown)
    if rules.links:
        _list("Links", [f"{numbers[a]}-{numbers[b]}" for a, b in rules.slides])


def _blocks(start: int, stop: int, columns: int) -> list[tuple[int, int]]:
    """The full rows, then any short last row: padding it would draw cells that do not exist."""
    full = stop - (stop - start) % columns
    return [(a, b) for a, b in ((start, full), (full, stop)) if a < b]


def _complete(rules: Rules, marks: str, line: Sequence[int]) -> bool:
    held = {marks[cell] for cell in line}
    return held == {"X"} or (held == {"O"} and rules.goal != "breaker")


def _list(title: str, items: list[str]) -> None:
    more = f"  and {len(items) - _LINES_LISTED} more" * (len(items) > _LINES_LISTED)
    say(marked(f"{title}: {'  '.join(items[:_LINES_LISTED])}{more}"))


def bar(length: int, shade: int = 0) -> Text:
    """A bar in the shade of first's wins (0), draws (1) or second's wins (2)."""
    shades = "█░▒" if console().encoding.startswith("utf") else "#.="
    return Text(shades[shade] * length, ("blue", "dim", "dark_orange")[shade])


def odds_bar(odds: Odds, width: int) -> Text:
    first, not_second = round(odds.first * width), round((odds.first + odds.draw) * width)
    return Text.assemble(bar(first), bar(not_second - first, 1), bar(width - not_second, 2))


def percent(share: float) -> Text:
    return Text(f"{share:.2%}", justify="right")


def odds_cells(odds: Odds, width: int = 20) -> list[Text]:
    """The cells under ODDS_COLUMNS."""
    return [*map(percent, (odds.first, odds.draw, odds.second)), odds_bar(odds, width)]


def player_name(tokens: Tokens | None, side: str) -> str:
    return getattr(tokens, side) if tokens else side.capitalize()


ODDS_COLUMNS = ("first", "draw", "second", "")


def score_text(score: Fraction) -> str:
    """The exact fraction where it is short enough to read."""
    return str(score) if len(str(score)) <= 14 else f"{float(score):.6f}"


def plies_text(plies: int | None) -> str:
    return f"{plies} {'ply' if plies == 1 else 'plies'}"


def one_of_text(words: Sequence[str]) -> str:
    return " or ".join(filter(None, (", ".join(words[:-1]), words[-1])))
