"""The game under a position as a directed graph, in DOT or GraphML."""

import json
from collections.abc import Iterator
from typing import IO, Any

import numpy as np

from catalog.query.evaluate import evaluate, spelled
from catalog.query.reading import position_texts
from catalog.query.state import GameState
from catalog.rules.positions import WINNERS, Array, Positions, spans
from catalog.solve.layered.census import repeated_moves
from catalog.store.table import StoredTable
from catalog.support.errors import InputError, LimitError
from catalog.support.progress import Progress

GRAPH_FORMATS = ("dot", "graphml")
MAX_NODES = 2_000_000

_NODES_AT_ONCE = 20_000
_TYPES = {
    "node": {"board": "string", "turn": "string", "ply": "int", "terminal": "boolean",
             "winner": "string", "plies": "int", "score": "double"},
    "edge": {"move": "string", "best": "boolean"},
}  # fmt: skip
_COLOURS = {"first": "lightblue", "second": "orange", "draw": "gray90", None: "white"}

Element = tuple[tuple[str, ...], dict[str, Any]]
"""The ends of a node (one) or of an edge (two), and its attributes."""


class Graph:
    """With `classes`, symmetric positions are one node, and moves between two nodes one edge."""

    def __init__(
        self, solved: StoredTable, state: GameState, depth: int | None, classes: bool
    ) -> None:
        if depth is not None and depth < 0:
            raise InputError("--depth is a number of moves, from 0.")
        self._solved, self._situation, self._depth = solved, state, depth
        self._classes, game = classes, solved.game
        if depth is None and not state.position.ply[0]:
            self._check(sum(t.classes if classes else t.boards for t in solved.tallies), "")
        self._rings = [self._keys(state.position)]
        seen = self._rings[0]
        while len(self._rings[-1]) and len(self._rings) - 1 != depth:
            found = seen[:0]
            for positions in self._batches(self._rings[-1]):
                found = np.union1d(found, self._keys(game.play(positions, game.moves(positions))))
                self._check(len(found), "at least ")
            self._rings.append(np.setdiff1d(found, seen, assume_unique=True))
            seen = np.concatenate((seen, self._rings[-1]))
            self._check(len(seen), "at least ")
        self.size = len(seen)

    def write(self, stream: IO[bytes], format: str, progress: Progress) -> None:
        opening, spell, closing = (
            ("digraph game {\n  node [shape=box, style=filled, fontname=monospace];\n", _dot, "}\n")
            if format == "dot"
            else (_graphml_opening(), _graphml, "</graph>\n</graphml>\n")
        )
        stream.write(opening.encode())
        done = 0
        for distance, ring in enumerate(self._rings):
            for positions in self._batches(ring):
                elements = self._elements(positions, with_edges=distance != self._depth)
                stream.write("".join(spell(*element) for element in elements).encode())
                done += len(positions)
                progress("Exporting the graph", done / self.size)
        stream.write(closing.encode())

    def _check(self, nodes: int, bound: str) -> None:
        if nodes > MAX_NODES:
            raise LimitError(
                f"That graph has {bound}{nodes:,} nodes, and the limit is {MAX_NODES:,}.\n"
                "Cut it with --depth N or a later board, or export positions with --sample N."
            )

    def _keys(self, positions: Positions) -> Array:
        symmetry = self._solved.game.symmetry
        return symmetry.canonical(positions) if self._classes else symmetry.keys(positions)

    def _batches(self, keys: Array) -> Iterator[Positions]:
        for span in spans(len(keys), _NODES_AT_ONCE):
            yield Positions.from_keys(keys[span], self._solved.game.cells)

    def _elements(self, positions: Positions, with_edges: bool) -> Iterator[Element]:
        solved, began = self._solved, self._situation.began
        found, names = evaluate(solved, positions), position_texts(solved, positions, began)
        traits = positions.turn.tolist(), positions.ply.tolist(), spelled(solved.game, found.values)
        for name, turn, ply, value in zip(names, *traits, strict=True):
            about = (name.partition(":")[0], WINNERS[turn], ply, value.plies == 0)
            about_value = (value.winner, value.plies, float(value.score))
            yield (name,), dict(zip(_TYPES["node"], (*about, *about_value), strict=True))
        if with_edges:
            keys = self._keys(found.children)
            at = np.flatnonzero(~repeated_moves(found.moves.parent, keys))
            children = position_texts(
                solved, Positions.from_keys(keys[at], solved.game.cells), began
            )
            moves = found.moves[at]
            for parent, action, child, best in zip(
                moves.parent.tolist(),
                moves.action.tolist(),
                children,
                found.best[at].tolist(),
                strict=True,
            ):
                yield (names[parent], child), {"move": self._situation.name(action), "best": best}


def _dot(ends: tuple[str, ...], attributes: dict[str, Any]) -> str:
    if len(ends) == 1:
        label = attributes["board"].replace("/", "\n")
        style = {"label": label, "fillcolor": _COLOURS[attributes["winner"]]}
    else:
        style = {"label": attributes["move"], "style": "bold" if attributes["best"] else "dashed"}
    shown = {key: _text(value) for key, value in (style | attributes).items() if value is not None}
    listed = ", ".join(f"{key}={json.dumps(value)}" for key, value in shown.items())
    return f"  {' -> '.join(map(json.dumps, ends))} [{listed}];\n"


def _graphml_opening() -> str:
    keys = (
        f'<key id="{name}" for="{owner}" attr.name="{name}" attr.type="{kind}"/>\n'
        for owner, types in _TYPES.items()
        for name, kind in types.items()
    )
    return (
        '<?xml version="1.0" encoding="UTF-8"?>\n'
        '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n'
        f'{"".join(keys)}<graph edgedefault="directed">\n'
    )


def _graphml(ends: tuple[str, ...], attributes: dict[str, Any]) -> str:
    data = "".join(
        f'<data key="{k}">{_text(v)}</data>' for k, v in attributes.items() if v is not None
    )
    if len(ends) == 1:
        return f'<node id="{ends[0]}">{data}</node>\n'
    return f'<edge source="{ends[0]}" target="{ends[1]}">{data}</edge>\n'


def _text(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)
