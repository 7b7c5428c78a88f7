"""Cox's partial likelihood, its residuals and baseline (Therneau and Grambsch, 2000)."""

from collections.abc import Callable
from functools import partial

import numpy as np

from interp.stats.arrays import Floats, Ints
from interp.stats.blockwise import Reader, add_up, assembled, part_of, parts_of
from interp.stats.grouping import add_by_group, ranks_within
from interp.stats.newton import Point
from interp.stats.risk_sets import RiskSets, Spells

_BASELINE_STEPS = 100


class PartialLikelihood:
    """`x` has a row for each regressor, best centred.

    Breslow's likelihood has a term for each failure time. Efron's has one for each failure, from whose
    risk set a growing share of the tied failures has gone.
    """

    def __init__(self, spells: Spells, x: Reader, offset: Floats | float, *, efron: bool) -> None:
        self.spells, self._x, self._offset, self.sets = spells, x, offset, RiskSets(spells)
        self._every = slice(0, len(spells.exit))
        self.width = len(x(slice(0, 1)))
        self._parts = parts_of(len(spells.exit), self.width + 4)
        sums = np.zeros((2, self.sets.size + 1))
        for part in self._parts:
            failed = spells.failed[part]
            add_by_group(sums, self.sets.last[part], np.array([failed * spells.weights[part], failed]))
        self.deaths, tied = sums[0, :-1].copy(), sums[1, :-1].astype(np.intp)
        self.has_ties = bool((tied > 1).any() or ((self.deaths > 1).any() and not (self.deaths % 1).any()))
        self._is_efron = efron and self.has_ties
        self._slots: Ints | slice = slice(None)
        self._counts, self._gone = self.deaths, np.zeros(0)
        if self._is_efron:
            self._slots = np.repeat(np.arange(self.sets.size), tied)
            self._counts = np.broadcast_to(1.0, len(self._slots))
            self._gone = ranks_within(tied) / tied[self._slots]

    def reported(self, theta: Floats) -> Floats:
        return theta

    def at(self, theta: Floats) -> Point:
        value, totals, means = self._pools(theta, self.width)
        exposure = self._exposure(self._counts / totals)

        def of_block(part: slice) -> tuple[Floats, Floats]:
            x, weights = self._x(part), self.spells.weights[part]
            expected = weights * np.exp(self._index(theta, x, part)) * exposure(part)
            return x @ (weights * self.spells.failed[part] - expected), (x * expected) @ x.T

        def along(direction: Floats) -> Callable[[float], float]:
            # Stata halves this likelihood's steps, but never lengthens them.
            return lambda length: self._pools(theta + length * direction, 0)[0] if length <= 1 else -np.inf

        gradient, information = add_up(self._parts, of_block)
        means *= np.sqrt(self._counts)
        return Point(value, gradient, information - means @ means.T, along)

    def expected(self, theta: Floats) -> Floats:
        """Each record's expected number of failures: its Cox-Snell residual."""
        return self._hazards(theta) * self._exposure(self._counts / self._pools(theta, 0)[1])(self._every)

    def schoenfeld(self, theta: Floats) -> Floats:
        """A row for each regressor; NaN for censored records."""
        centres = self._centres(self._pools(theta, self.width)[2]).take(self.sets.last, axis=1)
        return np.where(self.spells.failed, self._x(self._every) - centres, np.nan)

    def scores(self, theta: Floats) -> Callable[[slice], Floats]:
        """The efficient score residuals of a block, unweighted."""
        _, totals, means = self._pools(theta, self.width)
        exposure, centres = self._exposure(self._counts / totals), self._centres(means)
        pulls = [self._exposure(each * self._counts / totals) for each in means]

        def of_block(part: slice) -> Floats:
            x = self._x(part)
            own = (x - centres.take(self.sets.last[part], axis=1)) * self.spells.failed[part]
            shared = np.reshape([each(part) for each in pulls], x.shape) - x * exposure(part)
            scores: Floats = own + np.exp(self._index(theta, x, part)) * shared
            return scores

        return of_block

    def baseline_hazard(self, theta: Floats) -> Floats:
        """Breslow's increments of the cumulative hazard at an index of zero, by slot."""
        return self.deaths / self.sets.at_risk(self.spells.weights * self._hazards(theta))

    def baseline_log_survival(self, theta: Floats) -> Floats:
        """Kalbfleisch and Prentice's log chance of outliving each slot at an index of zero."""
        hazards, failed = self._hazards(theta), self.spells.failed
        totals = self.sets.at_risk(self.spells.weights * hazards)
        slots, dying, risks = self.sets.last[failed], hazards[failed], (self.spells.weights * hazards)[failed]
        all_fail = np.bincount(slots, risks) >= totals * (1 - 1e-12)
        # The equation is convex and Breslow's value lies below its root, so Newton's steps only rise.
        steps = self.deaths / totals
        for _ in range(_BASELINE_STEPS):
            chances = -np.expm1(-steps[slots] * dying)
            slopes = np.bincount(slots, risks * dying * (1 - chances) / chances**2)
            change = np.where(all_fail, 0, (np.bincount(slots, risks / chances) - totals) / slopes)
            steps = steps + change
            if (abs(change) <= 1e-12 * steps).all():
                break
        return np.where(all_fail, -np.inf, -steps)

    def _index(self, theta: Floats, x: Floats, part: slice) -> Floats:
        return theta @ x + part_of(self._offset, part)

    def _hazards(self, theta: Floats) -> Floats:
        return assembled(self._every.stop, lambda part: np.exp(self._index(theta, self._x(part), part)))

    def _pools(self, theta: Floats, width: int) -> tuple[float, Floats, Floats]:
        """The log likelihood, each term's denominator, and the means in it of so many regressors."""
        changes, value = np.zeros((width + 1, self.sets.size + 1)), 0.0
        dying = np.zeros(changes.shape if self._is_efron else 0)
        for part in self._parts:
            x, weights, failed = self._x(part), self.spells.weights[part], self.spells.failed[part]
            risks = weights * np.exp(index := self._index(theta, x, part))
            value += float((weights * failed) @ index)
            self.sets.add_changes(changes, block := np.vstack([risks, x[:width] * risks]), part)
            if self._is_efron:
                add_by_group(dying, self.sets.last[part], block * failed)
        for row in changes:
            row[:-1] = self.sets.from_changes(row)
        sums = changes[:, :-1][:, self._slots]
        for row, of_dying in zip(sums, dying, strict=False):
            row -= self._gone * of_dying[self._slots]
        sums[1:] /= sums[0]
        value -= float(self._counts @ np.log(sums[0]))
        return value if np.isfinite(value) else -np.inf, sums[0], sums[1:]

    def _centres(self, means: Floats) -> Floats:
        """What the regressors of a slot's failures are compared with, and a spare slot."""
        centres = np.zeros((self.width, self.sets.size + 1))
        for row, each in zip(centres, means, strict=True):
            row[:-1] = self._by_slot(each * self._counts) / self.deaths
        return centres

    def _by_slot(self, terms: Floats) -> Floats:
        return terms if isinstance(self._slots, slice) else np.bincount(self._slots, terms).astype(float)

    def _exposure(self, terms: Floats) -> Callable[[slice], Floats]:
        """For each record of a block, the sum of the terms in whose risk sets it is, by its share in each."""
        totals = np.append(self.sets.cumulative(self._by_slot(terms)), 0)
        if not self._is_efron:
            return partial(self.sets.rises, totals)
        lost = np.append(self._by_slot(terms * self._gone), 0)
        return lambda part: (
            self.sets.rises(totals, part) - self.spells.failed[part] * lost[self.sets.last[part]]
        )


def split_at_failures(spells: Spells, sets: RiskSets) -> tuple[Spells, Ints, Ints]:
    """A record for each member of each risk set, with each one's source and slot. Each slot is a stratum."""
    counts = sets.while_at_risk(np.ones(sets.size)).astype(np.intp)
    sources = np.repeat(np.arange(len(counts)), counts)
    back = counts.cumsum()[sources] - 1 - np.arange(len(sources))
    slots = sets.last[sources] - back
    failed = spells.failed[sources] & (back == 0)
    return (
        Spells(np.zeros(len(slots)), sets.times[slots], failed, spells.weights[sources], slots),
        sources,
        slots,
    )


def trend_tests(residuals: Floats, times: Floats, variance: Floats) -> tuple[Floats, Floats, float]:
    """Grambsch and Therneau's (1994) tests on Schoenfeld residuals: correlations, chi-squareds, joint one."""
    centred, count = times - times.mean(), len(times)
    scaled, slopes, spread = count * variance @ residuals, residuals @ centred, centred @ centred
    rho = scaled @ centred / np.sqrt(count * spread * scaled.var(axis=1))
    each = (scaled @ centred) ** 2 / (count * spread * np.diagonal(variance))
    return rho, each, float(slopes @ variance @ slopes * count / spread)
