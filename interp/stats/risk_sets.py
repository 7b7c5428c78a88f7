"""Sums over the records that are at risk at each of a set of times, in linear time."""

from typing import NamedTuple

import numpy as np

from interp.stats.arrays import Floats, Ints, Mask
from interp.stats.grouping import distinct_rows, run_starts
from interp.stats.running import running


class Spells(NamedTuple):
    """Records, each at risk over (entry, exit]."""

    entry: Floats
    exit: Floats
    failed: Mask
    weights: Floats
    strata: Ints

    def take(self, chosen: Mask | Ints) -> "Spells":
        return Spells(*(field[chosen] for field in self))  # type: ignore[arg-type]

    @property
    def failures(self) -> Floats:
        return self.weights * self.failed

    @property
    def time_at_risk(self) -> float:
        return float(self.weights @ (self.exit - self.entry))


class RiskSets:
    """A slot for each failure time of each stratum, in order; with `every_time`, for all entries and exits.

    `last` is each record's last slot at or before its exit, and `before` that at or before its entry. Both
    are `size` where there is none.
    """

    def __init__(self, spells: Spells, *, every_time: bool = False) -> None:
        count, late = len(spells.exit), np.flatnonzero(spells.entry > 0)
        times = np.concatenate([spells.exit, spells.entry[late]])
        strata = np.concatenate([spells.strata, spells.strata[late]])
        codes, examples = distinct_rows([strata, times] if strata.any() else [times])
        is_slot = np.full(len(examples), every_time)
        is_slot[codes[:count][spells.failed]] = True
        self.times: Floats = times[examples[is_slot]]
        self.strata: Ints = strata[examples[is_slot]]
        self.size = len(self.times)
        latest = np.cumsum(is_slot) - 1
        latest[np.append(self.strata, -1)[latest] != strata[examples]] = self.size
        self.last: Ints = latest[codes[:count]]
        self.before: Ints = np.full(count, self.size)
        self.before[late] = latest[codes[count:]]
        self.has_late_entry = bool((self.before < self.size).any())
        self.starts = run_starts([self.strata])
        self._reversed_starts = run_starts([self.strata[::-1]])

    def leaving(self, values: Floats) -> Floats:
        """For each slot, the sum over the records whose last slot it is."""
        return np.bincount(self.last, values, self.size + 1)[:-1].astype(float, copy=False)

    def entering(self, values: Floats) -> Floats:
        return np.bincount(self.before, values, self.size + 1)[:-1].astype(float, copy=False)

    def at_risk(self, values: Floats) -> Floats:
        """For each slot, the sum over its risk set. Adding from the last time keeps small sets accurate."""
        changes = self.leaving(values)
        if self.has_late_entry:
            changes -= self.entering(values)
        return running(np.add, changes[::-1], self._reversed_starts)[::-1] if self.size else changes

    def cumulative(self, terms: Floats) -> Floats:
        """The running sum over the slots of each stratum."""
        return running(np.add, terms, self.starts) if self.size else terms

    def product(self, factors: Floats) -> Floats:
        """The running product of numbers that are not negative."""
        with np.errstate(divide="ignore"):
            return np.exp(self.cumulative(np.log(np.maximum(factors, 0))))

    def at_exit(self, values: Floats, initial: float = 0) -> Floats:
        """For each record, a step function's value when it ends."""
        return np.append(values, initial)[self.last]

    def while_at_risk(self, terms: Floats) -> Floats:
        """For each record, the sum over the slots at which it is at risk."""
        totals = np.append(self.cumulative(terms), 0)
        return totals[self.last] - totals[self.before] if self.has_late_entry else totals[self.last]
