"""Cumulative sums and extremes that start again in each group."""

import numpy as np

from interp.stats.arrays import Floats, Ints, blocks
from interp.stats.threads import map_threads

_LONG_RUN = 256  # from this average length, a numpy call for each run costs nothing
_FEW_RUNS = 16
_BLOCK_ROWS = 1 << 16


def running(join: np.ufunc, terms: Floats, starts: Ints) -> Floats:
    """Accumulated within each run of rows and in order, so that no run's rounding reaches the next."""
    sizes = np.diff(starts, append=len(terms))
    if sizes.min() == sizes.max():
        return join.accumulate(terms.reshape(len(starts), -1), axis=1).ravel()
    totals = np.array(terms)

    def accumulate(runs: slice) -> None:
        rows, lasts = starts[runs], starts[runs] + sizes[runs] - 1
        while len(rows) > _FEW_RUNS and len(terms) < _LONG_RUN * len(starts):  # a row of each run at a time
            going = np.flatnonzero(rows < lasts)
            rows, lasts = rows.take(going), lasts.take(going)
            before = totals.take(rows)
            rows += 1
            totals[rows] = join(before, totals.take(rows))
        for row, last in zip(rows.tolist(), lasts.tolist(), strict=True):
            join.accumulate(totals[row : last + 1], out=totals[row : last + 1])

    map_threads(accumulate, blocks(len(starts), max(_BLOCK_ROWS * len(starts) // len(terms), 1024)))
    return totals
