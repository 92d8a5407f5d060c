"""The symmetry group of any structure of points, lines and links."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from catalog.rules.geometry import Cells
from catalog.rules.positions import Array
from catalog.support.errors import LimitError

MAX_SYMMETRIES = 50_000
_MAX_WORK = 60_000_000
_WORK_PER_TRY = 1000


def automorphisms(points: int, lines: Sequence[Cells], links: Sequence[Cells]) -> Array:
    """Every permutation of the points that keeps the lines and the links, the identity first.

    The group is the product of a chain of stabilisers, so its order is known, and a huge one is
    refused, after finding only one permutation for each place that a point can go.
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
    """Backtracking over the images of the points, taken in an order that closes lines early."""

    def __init__(self, points: int, lines: Sequence[Cells], links: Sequence[Cells]) -> None:
        blocks = [*lines, *links]
        self.on = np.zeros((points, len(blocks)), np.int64)
        for block, members in enumerate(blocks):
            self.on[list(members), block] = 1
        # A link gets size 0, so that it never matches a line of two points.
        self.sizes = np.array([len(line) for line in lines] + [0] * len(links), np.int64)
        shared = self.on @ self.on.T
        self.kinds = [
            (Counter(self.sizes[self.on[point] == 1].tolist()), sorted(shared[point].tolist()))
            for point in range(points)
        ]
        self.order: list[int] = []
        for _ in range(points):
            urgency = self.on @ self.on[self.order].sum(axis=0) ** 3
            urgency[self.order] = -1
            self.order.append(int(urgency.argmax()))
        self.traces = [self._trace(self.order[:depth]) for depth in range(points + 1)]
        self.work = 0

    def _trace(self, points: list[int]) -> bytes:
        """How the lines meet these points, in a form that ignores the order of the lines."""
        met = (1 << np.arange(len(points))) @ self.on[points]
        return np.sort(met << 6 | self.sizes).tobytes()

    def extend(self, images: list[int]) -> Array | None:
        """An automorphism that sends the first points of `order` to `images`, if there is one."""
        depth = len(images)
        if self.kinds[images[-1]] != self.kinds[self.order[depth - 1]]:
            return None
        self.work += _WORK_PER_TRY + len(self.sizes) * depth // 4
        if self.work > _MAX_WORK:
            raise LimitError("The structure's symmetries are too hard to find. Use fewer lines.")
        if self._trace(images) != self.traces[depth]:
            return None
        if depth == len(self.order):
            return np.array(images)[np.argsort(self.order)]
        for image in self.order:
            if image not in images and (found := self.extend([*images, image])) is not None:
                return found
        return None
