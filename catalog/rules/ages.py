"""The queue that holds the ages of vanishing marks.

It has a place for each mark that can be down at once. A new mark joins at the back and pushes out
whatever is at the front, so the front place is the mover's and the places alternate from there.
With vanish=2, and - for NO_CELL:

    - - - -      - - - X      - - X O      - X O X      X O X O      O X O X
"""

from collections.abc import Sequence

import numpy as np

from catalog.rules.positions import NO_CELL, Array


def queues_of(orders: Sequence[Sequence[int]], length: int) -> Array:
    """A queue for each list of cells, oldest first. Of too long a list it keeps the newest."""
    padding = [NO_CELL] * length
    rows = [[*padding, *order][-length:] for order in orders]
    return np.array(rows, np.int8).reshape(len(rows), length)


def advanced(queue: Array, cells: Array) -> Array:
    """The queues after a new mark on each of these cells."""
    return np.column_stack((queue[:, 1:], cells.astype(np.int8)))


def rewound(queue: Array, vanished: Array) -> Array:
    """The queues before their newest marks, given the cell of the mark that each pushed out."""
    return np.column_stack((vanished.astype(np.int8), queue[:, :-1]))


def other_player_first(queue: Array) -> Array:
    """The queues with the two players' places exchanged."""
    pairs = queue.reshape(len(queue), queue.shape[1] // 2, 2)
    return pairs[:, :, ::-1].reshape(queue.shape)


def by_cell(queue: Array, cells: int) -> Array:
    """A row for each queue: 0 for an empty cell, else its mark's place from the back, from 1."""
    ages = np.zeros((len(queue), NO_CELL + 1), np.int8)
    np.put_along_axis(ages, queue, np.arange(queue.shape[1], 0, -1), axis=1)
    return ages[:, :cells].copy()
