"""The record that the Python half of the search and its kernels both work on. It needs no numba.

A player's *distance* is the number of plies in which they can force a win, or NEVER. A *claim* is
one player's distance in one position. The search narrows each claim's bounds until they meet.
"""

from enum import IntEnum

import numpy as np

NEVER = 1000

CLAIMS = np.dtype(
    [
        ("x", np.int64),
        ("o", np.int64),
        ("playable", np.int64),  # the cells that the mover may take
        ("closed", np.int64),  # set when no thread should spend more on the position
        ("turn", np.int16),
        ("plies_left", np.int16),
        # The rest have an entry for each player. First, what is proved of their distance:
        ("at_least", np.int16, 2),
        ("at_most", np.int16, 2),
        # Then what is wanted: whether it is within the horizon, and how short, down to `enough`.
        ("horizon", np.int16, 2),
        ("enough", np.int16, 2),
    ],
    align=True,
)
"""One position and its two claims."""


class Method(IntEnum):
    """Ways to go at a claim."""

    EVERY_MOVE = 0
    """Ask whether there is a win faster than any that is known."""
    SHORTEST_FIRST = 1
    """Ask about the fewest plies that are not ruled out, and then the next."""
    LIKELY_MOVES = 2
    """Give the attacker only threats and the likeliest moves, and then ever more."""
    BLOCKING_ALONE = 3
    """Leave out the defender's lines. That is a simpler game, but a win in it proves nothing."""


ATTEMPT = np.dtype([("method", np.int64), ("nodes", np.int64), ("is_for_distance", np.int64)])
"""A method and the nodes it may spend on a claim: one that is proved to be a win, or one not."""
