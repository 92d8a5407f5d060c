"""The dataset card of a folder in the Hugging Face layout."""

import hashlib
import html
import json
from pathlib import Path

from catalog.export.columns import Batch, Column, Numbers, WordLists
from catalog.export.dataset import Dataset

MEANINGS = {
    "board": "The board, row by row; in games, the last one.",
    "position": "The board, with who is to move and who began where the board alone is unclear.",
    "canonical": "The bytewise-smallest orientation of the board.",
    "swap_canonical": "The smallest orientation of the board or of its X/O twin.",
    "turn": "Who is to move: first or second.",
    "ply": "The number of marks on the board.",
    "terminal": "Whether the game is over.",
    "winner": "first, second or draw under best play; null while chance has a say.",
    "mover_outcome": "The same for the player to move: win, draw or loss.",
    "plies": "Moves left when the winner hurries and the loser delays; in moves, with this one.",
    "score": "P(first wins) - P(second wins): always the first player's view.",
    "score_numerator": "The numerator of the exact score, in lowest terms.",
    "score_denominator": "Its denominator.",
    "odds_first": "P(first wins) under best play, equally good moves being equally likely.",
    "odds_second": "P(second wins).",
    "odds_draw": "P(draw).",
    "orbit_size": "How many distinct orientations the board has.",
    "safe_moves": "Every move that keeps the value; with chance, for each token.",
    "best_moves": "The fastest wins, else every draw, else the slowest losses.",
    "move": "The token and the cell, counted from 1; X1-2 moves a piece.",
    "cell": "The cell taken.",
    "token": "The token played.",
    "probability": "The chance of drawing that token; 1 without chance.",
    "child_board": "The board after the move.",
    "child": "The position after the move.",
    "safe": "Whether the move keeps the value.",
    "best": "Whether it is among the best moves.",
    "moves": "The moves of the game, in order.",
    "length": "Their number.",
    "class": "positive if X has a line, else negative.",
    "split": "train, validation or test. Symmetric and X/O twins always share a split.",
}


def card(dataset: Dataset, command: str, columns: Batch, files: dict[str, tuple[Path, int]]) -> str:
    """`files` gives the path and the number of rows of each split."""
    rules = dataset.solved.rules
    title = f"Tic-tac-toe {dataset.kind}: {rules.name}"
    lines = ["---", "license: mit", f"pretty_name: {json.dumps(title)}", "configs:"]
    lines += ["- config_name: default", "  data_files:"]
    for split, (path, _) in files.items():
        lines += [f"  - split: {split}", f"    path: data/{path.name}"]
    # Without declared types, the loader guesses them from each file's first rows.
    as_text = any(".csv" in path.name for path, _ in files.values())
    lines += ["dataset_info:", "  features:"]
    for name, column in columns.items():
        lines += [f"  - name: {name}", f"    {_feature(column, as_text)}"]
    lines += ["---", "", f"# {html.escape(title)}", ""]
    lines += ["Exact values, computed by tictactoe-catalog.", "", "## Rules", "", rules.sentence]
    if rules.stem:
        lines += ["", f"    {rules.to_json()}"]
    lines += ["", "## Command", "", f"    {command}", "", "## Columns", ""]
    lines += ["| Column | Meaning |", "|---|---|"]
    lines += [f"| `{name}` | {MEANINGS.get(name, 'A cell: x, o or b.')} |" for name in columns]
    lines += ["", "## Files", "", "| File | Rows | SHA-256 |", "|---|---|---|"]
    for path, rows in files.values():
        with path.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256").hexdigest()
        lines.append(f"| `data/{path.name}` | {rows} | `{digest}` |")
    return "\n".join([*lines, ""])


def _feature(column: Column, as_text: bool) -> str:
    if isinstance(column, Numbers):
        return f"dtype: {column.data.dtype.name}"
    return "sequence: string" if isinstance(column, WordLists) and not as_text else "dtype: string"
