"""The symmetry group of any structure of points, lines and links.

An *automorphism* is a permutation of the points that sends lines to lines and links to links.
A *block* is a line or a link.
"""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from catalog.rules.geometry import Cells
from catalog.rules.positions import Array, bits_at
from catalog.support.errors import LimitError

MAX_SYMMETRIES = 50_000
_MAX_WORK = 60_000_000
_WORK_PER_TRY = 1000


def automorphisms(points: int, lines: Sequence[Cells], links: Sequence[Cells]) -> Array:
    """Every automorphism, as a row that says where each point goes; the identity first.

    The group is grown a point at a time. Those that fix the first n points are the products of
    those that fix n + 1 with one *mover* for each place where the next point can go. So the
    order is known early, and a huge group is refused before it is listed.
    """
    search = _Search(points, lines, links)
    group = np.arange(points)[None, :]
    for depth in reversed(range(points)):
        fixed = search.order[:depth]
        found = (search.extend([*fixed, image]) for image in search.order[depth + 1 :])
        movers = [permutation for permutation in found if permutation is not None]
        if len(group) * (len(movers) + 1) > MAX_SYMMETRIES:
            raise LimitError(
                f"The structure has more than {MAX_SYMMETRIES:,} symmetries, which is the limit.\n"
                "Remove points that no line tells apart, or use a smaller structure."
            )
        group = np.concatenate([group, *(mover[group] for mover in movers)])
    return group


class _Search:
    """Backtracking over the images of the points, taken in an order that closes blocks early."""

    def __init__(self, points: int, lines: Sequence[Cells], links: Sequence[Cells]) -> None:
        self._lies_on = np.zeros((points, len(lines) + len(links)), np.int64)
        for block, members in enumerate([*lines, *links]):
            self._lies_on[list(members), block] = 1
        # A link gets size 0, so that it never matches a line of two points.
        self._sizes = np.array([len(line) for line in lines] + [0] * len(links), np.int64)
        self._kinds = [self._kind(point) for point in range(points)]
        self.order = self._closing_order()
        self._traces = [self._trace(self.order[:depth]) for depth in range(points + 1)]
        self._work = 0

    def extend(self, images: list[int]) -> Array | None:
        """An automorphism that sends the first points of `order` to `images`, if there is one."""
        depth = len(images)
        if self._kinds[images[-1]] != self._kinds[self.order[depth - 1]]:
            return None
        self._work += _WORK_PER_TRY + len(self._sizes) * depth // 4
        if self._work > _MAX_WORK:
            raise LimitError("The structure's symmetries are too hard to find. Use fewer lines.")
        if self._trace(images) != self._traces[depth]:
            return None
        if depth == len(self.order):
            return np.array(images)[np.argsort(self.order)]
        for image in self.order:
            if image not in images and (found := self.extend([*images, image])) is not None:
                return found
        return None

    def _kind(self, point: int) -> tuple[Counter[int], list[int]]:
        """What no automorphism changes: its blocks' sizes, and how many it shares with others."""
        own = self._lies_on[point]
        return Counter(self._sizes[own == 1].tolist()), sorted((self._lies_on @ own).tolist())

    def _closing_order(self) -> list[int]:
        """The points, each the one whose blocks hold most of those before it."""
        order: list[int] = []
        for _ in self._lies_on:
            already_on_block = self._lies_on[order].sum(axis=0)
            urgency = self._lies_on @ (already_on_block**3)
            urgency[order] = -1
            order.append(int(urgency.argmax()))
        return order

    def _trace(self, points: list[int]) -> bytes:
        """Which of these points each block holds, and its size, whatever the blocks' order."""
        held = bits_at(np.arange(len(points))) @ self._lies_on[points]
        ordered = np.lexsort((held, self._sizes))
        return bytes(held[ordered].tobytes())
