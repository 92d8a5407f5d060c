"""How far a share that was counted may lie from the true one."""

from math import sqrt

from catalog.analysis.answers import Interval

_Z = 1.959963984540054
"""95% of a normal distribution lies within this many standard deviations of its mean."""


def wilson_interval(count: int, total: int) -> Interval:
    """The 95% Wilson score interval of `count` in `total`."""
    centre = (count + _Z**2 / 2) / (total + _Z**2)
    margin = _Z * sqrt(count * (total - count) / total + _Z**2 / 4) / (total + _Z**2)
    # The ends are exact there, and rounding would move them.
    low = 0.0 if count == 0 else centre - margin
    high = 1.0 if count == total else centre + margin
    return Interval(low, high)
