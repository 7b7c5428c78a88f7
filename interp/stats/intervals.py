"""Confidence intervals for proportions, counts, variances and centiles. Levels are in percent."""

import math
from bisect import bisect

import numpy as np

from interp.stats.arrays import Floats
from interp.stats.distributions import critical_value, special

Interval = tuple[float, float]


def tail_area(level: float) -> float:
    return (100 - level) / 200


def binomial_interval(n: float, k: float, level: float, method: str) -> Interval:
    """By the method exact, wald, wilson, agresti or jeffreys."""
    tail, z, beta = tail_area(level), critical_value(level, None), special().betaincinv
    if method in ("exact", "jeffreys"):
        shift = 0.5 if method == "jeffreys" else 0
        return (
            float(beta(k + shift, n - k + 1 - shift, tail)) if k else 0,
            float(beta(k + 1 - shift, n - k + shift, 1 - tail)) if k < n else 1,
        )
    size = n if method == "wald" else n + z * z
    centre = (k + (size - n) / 2) / size
    spread = (k * (n - k) / n + z * z / 4) / size**2 if method == "wilson" else centre * (1 - centre) / size
    return max(centre - z * math.sqrt(spread), 0), min(centre + z * math.sqrt(spread), 1)


def poisson_interval(count: float, level: float) -> Interval:
    tail, gamma = tail_area(level), special().gammaincinv
    return float(gamma(count, tail)) if count else 0, float(gamma(count + 1, 1 - tail))


def variance_interval(n: float, variance: float, level: float) -> Interval:
    low, high = (n - 1) * variance / special().chdtri(n - 1, [tail_area(level), 1 - tail_area(level)])
    return low, high


def centile_lower_limit(ordered: Floats, share: float, level: float, *, exact: bool) -> tuple[float, bool]:
    """The binomial limit, interpolated unless `exact`, and whether it is held at the first value.

    Reversed values and 1 - `share` give the upper limit.
    """
    n, tail = len(ordered), tail_area(level)
    passed = bisect(range(n), tail, key=lambda count: special().bdtr(count, n, share))
    counts = np.arange(max(passed - 1, 0), min(passed + 1, n))
    below = special().bdtr(counts, n, share)
    if below[0] > tail:
        return float(ordered[0]), True
    if exact:
        return float(ordered[counts[below.searchsorted(tail, "right") - 1]]), False
    return float(np.interp(tail, below, ordered[counts])), False
