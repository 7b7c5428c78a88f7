"""The conditional logit's sum over all the ways of choosing a group's number of positives.

The choice is unrolled row by row. A state is how many of a group's rows so far are chosen, and each step
into a state either takes the row or leaves it.
"""

import numpy as np

from interp.stats.arrays import Floats, Ints
from interp.stats.grouping import sort_order

_MOST_STATES = 1 << 19


class Choices:
    """Some groups, largest first, whose rows begin at `starts`."""

    def __init__(self, starts: Ints, sizes: Ints, chosen: Ints) -> None:
        self._finals = chosen, np.arange(len(starts))
        self._shape = int(chosen.max()) + 1, len(starts)
        # The rows of each step, in the groups that have so many.
        self._steps = [starts[: np.searchsorted(-sizes, -step)] + step for step in range(sizes[0])]

    @classmethod
    def batches(cls, starts: Ints, sizes: Ints, chosen: Ints, width: int) -> list[tuple[Ints, "Choices"]]:
        """All the groups, in batches whose states stay in cache, each with its members."""
        order = sort_order([-sizes, -chosen])
        costs = np.cumsum((np.maximum(sizes, width) * (chosen + 1))[order]) // _MOST_STATES
        parts = np.split(order, np.flatnonzero(np.diff(costs)) + 1)
        return [(part, cls(starts[part], sizes[part], chosen[part])) for part in parts]

    def log_sums(self, index: Floats, takings: list[Floats] | None = None) -> Floats:
        """For each group. `takings` collects each step's chance that a state came by taking the row."""
        logs = np.full(self._shape, -np.inf)
        logs[0] = 0
        for rows in self._steps:
            live = logs[:, : len(rows)]
            taken = live[:-1] + index[rows]
            live[1:] = np.logaddexp(live[1:], taken)
            if takings is not None:
                takings.append(np.nan_to_num(np.exp(taken - live[1:])))
        return logs[self._finals]

    def moments(self, index: Floats, x: Floats, weights: Floats) -> tuple[Floats, Floats, Floats]:
        """`log_sums`, each group's expected total of the chosen x, and the weighted sum of its variances."""
        takings: list[Floats] = []
        log_sums, visits = self.log_sums(index, takings), np.zeros(self._shape)
        visits[self._finals] = weights
        spreads = []  # by the law of total variance, each step adds its own, as often as it is visited
        for taking in reversed(takings):
            live = visits[:, : taking.shape[1]]
            moved = live[1:] * taking
            spreads.append(moved * (1 - taking))
            live[1:] -= moved
            live[:-1] += moved
        means, variance = np.zeros((len(x), *self._shape)), np.zeros((len(x), len(x)))
        for rows, taking, spread in zip(self._steps, takings, reversed(spreads), strict=True):
            live = means[:, :, : len(rows)]
            gaps = live[:, :-1] + x[:, None, rows] - live[:, 1:]
            flat = gaps.reshape(len(x), spread.size)
            variance += (flat * spread.ravel()) @ flat.T
            live[:, 1:] += taking * gaps
        return log_sums, means[:, self._finals[0], self._finals[1]], variance
