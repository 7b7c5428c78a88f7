"""Finds one weighted order statistic, holding only the rows that are near it (Floyd and Rivest, 1975)."""

from collections.abc import Callable

import numpy as np

from interp.stats.arrays import Floats, Ints, Rows
from interp.stats.blockwise import is_worth_holding, parts_of
from interp.stats.threads import map_threads

_SAMPLE_ROWS = 1 << 14

# The keys and the costs at some places. A row of no cost takes no part.
Candidates = Callable[[Rows], tuple[Floats, Floats]]


def spread_places(count: int) -> Ints:
    """A sample, which is always the same and follows no period in the data."""
    return np.sort(np.random.default_rng(0).integers(count, size=_SAMPLE_ROWS))


def weighted_select(count: int, candidates: Candidates, budget: float, width: int = 8) -> int | None:
    """The place at which the costs, in order of key, reach `budget`. None if they never do."""
    if is_worth_holding(count):
        keys, costs = candidates(slice(0, count))
        places = np.flatnonzero(costs > 0)
        return _select(keys[places], costs[places], places, budget)
    keys, costs = candidates(spread_places(count))
    order = np.flatnonzero(costs > 0)
    order = order[np.argsort(keys[order])]
    guess = int(np.searchsorted(np.cumsum(costs[order]), budget * _SAMPLE_ROWS / count))
    cuts, margin = np.concatenate([[-np.inf], keys[order], [np.inf]]), int(4 * guess**0.5) + 8
    while True:
        low, high = cuts[np.clip([guess - margin, guess + margin], 0, len(cuts) - 1)]
        below, keys, costs, places = _between(count, width, candidates, low, high)
        is_past = below >= budget and low > -np.inf
        found = None if is_past else _select(keys, costs, places, budget - below)
        if found is not None or (high == np.inf and not is_past):
            return found
        margin *= 4


def _between(
    count: int, width: int, candidates: Candidates, low: float, high: float
) -> tuple[float, Floats, Floats, Ints]:
    """The cost of all below a range, and the keys, costs and places within it."""

    def of_block(part: slice) -> tuple[float, Floats, Floats, Ints]:
        keys, costs = candidates(part)
        inside = np.flatnonzero((keys >= low) & (keys <= high) & (costs > 0))
        return float(costs @ (keys < low)), keys[inside], costs[inside], inside + part.start

    below, keys, costs, places = zip(*map_threads(of_block, parts_of(count, width)), strict=True)
    return sum(below), np.concatenate(keys), np.concatenate(costs), np.concatenate(places)


def _select(keys: Floats, costs: Floats, places: Ints, budget: float) -> int | None:
    """Sorts only as many as it needs."""
    count = int(2 * max(budget, 0) / costs.mean()) + 32 if len(keys) else 0
    while True:
        nearest = np.argpartition(keys, count)[:count] if count < len(keys) else np.arange(len(keys))
        nearest = nearest[np.argsort(keys[nearest])]
        position = int(np.searchsorted(np.cumsum(costs[nearest]), budget))
        if position < len(nearest) or count >= len(keys):
            return int(places[nearest[position]]) if position < len(nearest) else None
        count *= 4
