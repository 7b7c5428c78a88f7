"""Finds the row that is some time away, among rows in order of panel and time."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from interp.stats.arrays import Array, Floats, Ints, Rows, row_numbers
from interp.stats.blockwise import parts_of
from interp.stats.scans import blanked, select
from interp.stats.threads import map_threads


class Periods(NamedTuple):
    times: Callable[[Rows], Floats]  # NaN where unknown
    panels: Array | None
    count: int  # type: ignore[assignment]

    def shortest_step(self) -> float:
        """Between neighbours in a panel."""

        def of_block(part: slice) -> float:
            following = slice(part.start + 1, part.stop + 1)
            return float(np.fmin.reduce(self._distances(part, following), initial=np.inf))

        return min(map_threads(of_block, parts_of(self.count - 1)), default=np.inf)

    def sources(self, shift: float, farthest: int, rows: Rows) -> Ints:
        """For each of `rows`, that of its panel at `shift` earlier and within `farthest` rows, or -1."""
        numbers, way = row_numbers(rows), -1 if shift > 0 else 1
        sources = numbers + way * farthest
        if isinstance(rows, slice) and 0 <= (start := rows.start + way * farthest) <= self.count - len(
            numbers
        ):
            there: Rows = slice(start, start + len(numbers))
        else:
            there = sources = sources.clip(0, self.count - 1)
        # Where no period is absent, the farthest row is the one.
        others = np.flatnonzero(self._distances(rows, there) != abs(shift))
        sources[others] = self._nearer(shift, farthest, numbers.take(others)) if farthest > 1 else -1
        return sources

    def _nearer(self, shift: float, farthest: int, rows: Ints) -> Ints:
        """By bisection."""
        found, way = rows, -1 if shift > 0 else 1
        for power in reversed(range((farthest - 1).bit_length())):
            further = (found + way * (1 << power)).clip(0, self.count - 1)
            found = found + (further - found) * (self._distances(rows, further) <= abs(shift))
        return np.asarray((found + 1) * (self._distances(rows, found) == abs(shift)) - 1)

    def _distances(self, here: Rows, there: Rows) -> Floats:
        """In time; NaN between panels."""
        distances = np.abs(self.times(here) - self.times(there))
        if self.panels is None:
            return distances
        return blanked(distances, select(self.panels, here) != select(self.panels, there))
