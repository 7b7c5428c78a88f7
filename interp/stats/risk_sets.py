"""Sums over the records that are at risk at each of a set of times, in linear time."""

from typing import NamedTuple

import numpy as np

from interp.stats.arrays import Array, Floats, Ints, Mask
from interp.stats.blockwise import total
from interp.stats.grouping import add_by_group, distinct_rows, on_rows, run_starts
from interp.stats.running import running


class Spells(NamedTuple):
    """Records, each at risk over (entry, exit]. Times and strata may be of narrow types."""

    entry: Array
    exit: Array
    failed: Mask
    weights: Floats
    strata: Array

    def take(self, chosen: Mask | Ints) -> "Spells":
        return Spells(*(field[chosen] for field in self))  # type: ignore[arg-type]

    @property
    def failures(self) -> Floats:
        return self.weights * self.failed

    @property
    def time_at_risk(self) -> float:
        return total(
            len(self.exit),
            lambda part: float(
                self.weights[part] @ np.subtract(self.exit[part], self.entry[part], dtype=float)
            ),
        )


class RiskSets:
    """A slot for each failure time of each stratum, in order; with `every_time`, for all entries and exits.

    `last` is each record's last slot at or before its exit, and `before` that at or before its entry. Both
    are `size` where there is none.
    """

    def __init__(self, spells: Spells, *, every_time: bool = False) -> None:
        count, late = len(spells.exit), spells.entry > 0
        keys = [spells.strata, spells.exit]
        if late.any():
            keys = [
                np.append(key, more[late])
                for key, more in zip(keys, [spells.strata, spells.entry], strict=True)
            ]
        codes, examples = distinct_rows(keys if spells.strata.any() else keys[1:], narrow=True)
        is_slot, strata = np.full(len(examples), every_time), keys[0][examples]
        is_slot[codes[:count][spells.failed]] = True
        self.times: Floats = keys[1][examples[is_slot]].astype(float)
        self.strata: Ints = strata[is_slot].astype(np.intp)
        self.size = len(self.times)
        latest = np.cumsum(is_slot, dtype=codes.dtype) - 1
        latest[np.append(self.strata, -1)[latest] != strata] = self.size
        codes = on_rows(latest, codes, out=codes)
        self.last: Array = codes[:count]
        self.before: Array = np.broadcast_to(self.size, count)
        self.has_late_entry = bool((codes[count:] < self.size).any())
        if self.has_late_entry:
            self.before = np.full(count, self.size, codes.dtype)
            self.before[late] = codes[count:]
        self.starts = run_starts([self.strata])
        self._reversed_starts = run_starts([self.strata[::-1]])

    def leaving(self, values: Floats) -> Floats:
        """For each slot, the sum over the records whose last slot it is."""
        return np.bincount(self.last, values, self.size + 1)[:-1].astype(float, copy=False)

    def entering(self, values: Floats) -> Floats:
        return np.bincount(self.before, values, self.size + 1)[:-1].astype(float, copy=False)

    def at_risk(self, values: Floats) -> Floats:
        """For each slot, the sum over its risk set."""
        changes = np.zeros((1, self.size + 1))
        self.add_changes(changes, values[None], slice(None))
        return self.from_changes(changes[0])

    def add_changes(self, changes: Floats, block: Floats, part: slice) -> None:
        """Add some records' part in `at_risk`. `changes` has a spare slot."""
        add_by_group(changes, self.last[part], block)
        if self.has_late_entry:
            add_by_group(changes, self.before[part], -block)

    def from_changes(self, changes: Floats) -> Floats:
        """Adding from the last time keeps small sets accurate."""
        changes = changes[:-1]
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
        return self.rises(np.append(self.cumulative(terms), 0), slice(None))

    def rises(self, totals: Floats, part: slice) -> Floats:
        """The same for some records, from `cumulative` and a spare zero."""
        at_exit: Floats = totals.take(self.last[part], axis=-1)
        return at_exit - totals.take(self.before[part], axis=-1) if self.has_late_entry else at_exit
