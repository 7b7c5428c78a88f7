"""Stata's rule for drawing with replacement, and the summaries of bootstrap and jackknife replicates."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from interp.stats.arrays import Array, Floats, Ints, blocks, count_rows, row_numbers
from interp.stats.distributions import normal_cdf, normal_quantile
from interp.stats.generators import Words
from interp.stats.grouping import ranks_within
from interp.stats.random import Stream
from interp.stats.summary import percentiles
from interp.stats.variates import to_uniform

_CACHED_UNITS = 1 << 14


@dataclass(frozen=True, eq=False)
class Urn:
    """Units (rows or clusters) to draw from, numbered through their strata in order.

    Each unit draws a label within its stratum, and then each a tie-breaker. Of the rows that share a label,
    the one with the largest tie-breaker is taken as often as the label occurs.
    """

    sizes: Ints  # of the strata
    wanted: Ints | None = None  # from each stratum, if not as many as it has
    clustered: bool = False

    @cached_property
    def units(self) -> int:
        return int(self.sizes.sum())

    @property
    def words(self) -> int:
        """How much of the stream one sample uses."""
        return self.units * (2 if self.wanted is None else 3)

    def sample(self, stream: Stream) -> Array:
        """The units of one sample: each that is taken, and then the extra copies."""
        drawn = [(taken.astype(np.int32), times) for taken, times in self._draw(stream, 1)]
        copies = (np.repeat(taken, times - 1) for taken, times in drawn)
        sample = np.concatenate([*(taken for taken, _ in drawn), *copies])
        if self.wanted is None:
            return sample
        strata = np.repeat(np.arange(len(self.sizes)), self.sizes)
        order = np.lexsort([stream.words(self.units), strata[sample]])
        kept: Array = sample[order][ranks_within(self.sizes) < self.wanted[strata]]
        return kept

    def counts(self, stream: Stream, samples: int) -> Array:
        """How often each unit is in each of the next samples, in bytes."""
        counts = np.zeros((samples, self.units), np.uint8)
        if self.wanted is not None:
            for row in counts:
                row[:] = np.bincount(self.sample(stream), minlength=self.units)
            return counts
        for part in blocks(samples, max(_CACHED_UNITS // self.units, 1)):
            for taken, times in self._draw(stream, part.stop - part.start):
                counts[part].ravel()[taken] = times
        return counts

    def _words(self, stream: Stream, samples: int) -> Iterator[Words]:
        """A row for each sample: of labels a block of units at a time, and then likewise of tie-breakers."""
        if samples > 1:
            return iter(stream.words(2 * samples * self.units).reshape(samples, 2, -1).swapaxes(0, 1))
        return (stream.words(count_rows(part))[None] for part in 2 * blocks(self.units, _CACHED_UNITS))

    def _labels(self, part: slice, words: Words) -> Array:
        """Numbered on through the strata and the samples."""
        strata = np.searchsorted(self._ends, row_numbers(part), "right") if len(self.sizes) > 1 else slice(1)
        scaled = to_uniform(words)
        scaled *= self.sizes[strata]
        labels = scaled.astype(np.int32)
        labels += (
            np.arange(0, len(words) * self.units, self.units)[:, None]
            + self._ends[strata]
            - self.sizes[strata]
        )
        return labels.ravel()

    @cached_property
    def _ends(self) -> Ints:
        return np.cumsum(self.sizes)

    def _draw(self, stream: Stream, samples: int) -> Iterator[tuple[Ints, Array]]:
        """Blocks of the units taken and how often, with units numbered on through the samples."""
        total, words = samples * self.units, self._words(stream, samples)
        labels = [self._labels(part, next(words)) for part in blocks(self.units, _CACHED_UNITS)]
        times = np.zeros(total, np.uint8)  # a label is drawn about once
        for each in labels:
            np.add.at(times, each, np.uint8(1))
        if self.clustered:
            # Stata applies the order of the draws the other way round for clusters.
            at_position, drawn = np.zeros(total, np.uint8), times[times > 0]
            at_position[np.cumsum(drawn, dtype=np.intp) - 1] = drawn
            times = at_position[np.lexsort([np.hstack(list(words)).ravel(), np.concatenate(labels)])]
            yield np.flatnonzero(times), times[times > 0]
            return
        winners, unit_bits = np.zeros(total, np.uint64), np.uint64((1 << total.bit_length()) - 1)
        for part in blocks(total, _CACHED_UNITS):
            packed = (next(words) & ~unit_bits).ravel()
            packed |= np.arange(part.start, part.stop, dtype=np.uint64)
            np.maximum.at(winners, labels.pop(0), packed)
        for part in blocks(total, _CACHED_UNITS):
            places = np.flatnonzero(times[part] > 0)
            yield (winners[part].take(places) & unit_bits).view(np.intp), times[part].take(places)


def complete(replicates: Floats) -> Floats:
    """The replicates in which every statistic is known."""
    known: Floats = replicates[~np.isnan(replicates).any(axis=1)]
    return known


def _products(replicates: Floats, centre: Floats | None) -> Floats:
    deviations = replicates - (replicates.mean(axis=0) if centre is None else centre)
    products: Floats = deviations.T @ deviations
    return products


def bootstrap_variance(replicates: Floats, centre: Floats | None = None) -> Floats:
    """About the replicates' mean, or else the mean squared error about `centre`."""
    return _products(replicates, centre) / (len(replicates) - (centre is None))


def jackknife_variance(replicates: Floats, centre: Floats | None = None) -> Floats:
    return _products(replicates, centre) * (1 - 1 / len(replicates))


def acceleration(left_out: Floats) -> Floats:
    """The a of BCa intervals, from jackknife replicates."""
    deviations = np.nanmean(left_out, axis=0) - left_out
    skew: Floats = np.nansum(deviations**3, axis=0) / (6 * np.nansum(deviations**2, axis=0) ** 1.5)
    return skew


def median_bias(replicates: Floats, observed: Floats, *, ties: bool) -> Floats:
    """z0; NaN where the observed value lies beyond every replicate."""
    share = (replicates <= observed).mean(axis=0) - ties * (replicates == observed).mean(axis=0) / 2
    return np.where((share > 0) & (share < 1), normal_quantile(share), np.nan)


def percentile_limits(replicates: Floats, level: float, z0: Floats, a: Floats) -> Floats:
    """Rows of lower and upper BCa limits. With a = 0 they are bias-corrected, and with z0 = 0 too, plain."""
    shifted = z0 + normal_quantile(0.5 + np.array([[-level], [level]]) / 200)
    percents = 100 * normal_cdf(z0 + shifted / (1 - a * shifted))
    limits = np.full(percents.shape, np.nan)
    for index in np.flatnonzero(~np.isnan(percents).any(axis=0)):
        limits[:, index] = percentiles(np.sort(replicates[:, index]), percents[:, index])
    return limits
