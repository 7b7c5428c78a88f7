"""Fits generalised linear models. logit, probit and poisson are cases of this."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from interp.data.dataset import Dataset
from interp.errors import StataError
from interp.estimation.columns import Column, parse_column
from interp.estimation.design import column_values
from interp.estimation.factor_equation import equation_for
from interp.estimation.likelihood import Likelihood
from interp.estimation.sample import Sample
from interp.stats.arrays import Floats, Rows, count_rows
from interp.stats.blockwise import Computed, Values, assembled, computed, part_of, variance_of, whole
from interp.stats.families import Family, family_named
from interp.stats.links import link_named
from interp.stats.newton import Limits, Maximum
from interp.stats.wald import symmetric_inverse


@dataclass(frozen=True)
class Specification:
    """A model, apart from its regressors."""

    outcome: str
    family: str  # a name of `stats.families`; bernoulli takes any nonzero outcome as a success
    link: str
    k: float = 1.0  # of the negative binomial
    power: float = 1.0  # of the power links
    trials: str | float = 1.0  # a variable or a number
    offset: str = ""
    is_exposure: bool = False  # whether the offset is that variable's logarithm

    @cached_property
    def distribution(self) -> Family:
        link = link_named(self.link, self.k if self.link == "nbinomial" else self.power)
        return family_named(self.family, link, self.k)

    def trials_at(self, data: Dataset, rows: Rows) -> Floats | float:
        trials = self.trial_values(data, rows)
        return whole(trials) if isinstance(trials, Computed) else trials

    def trial_values(self, data: Dataset, rows: Rows) -> Values | float:
        return (
            column_values(data, parse_column(self.trials), rows)
            if isinstance(self.trials, str)
            else self.trials
        )

    def outcome_at(self, data: Dataset, rows: Rows) -> Floats:
        """For the binomial, the proportion of successes."""
        return whole(self.outcomes(data, rows))

    def outcomes(self, data: Dataset, rows: Rows) -> Values:
        """The same, to be read by blocks."""
        y, trials = column_values(data, parse_column(self.outcome), rows), self.trial_values(data, rows)
        if self.family == "bernoulli":
            return computed(len(y), lambda places: np.abs(np.sign(y[places])))
        return y if self.trials == 1 else computed(len(y), lambda places: y[places] / part_of(trials, places))

    def offset_at(self, data: Dataset, rows: Rows) -> Floats | None:
        return None if (offsets := self.offsets(data, rows)) is None else whole(offsets)

    def offsets(self, data: Dataset, rows: Rows) -> Values | None:
        if not self.offset:
            return None
        values = column_values(data, parse_column(self.offset), rows)
        return computed(len(values), lambda places: np.log(values[places])) if self.is_exposure else values


class GeneralizedDensity(NamedTuple):
    family: Family
    y: Values
    factor: Values | None  # each row's trials over the dispersion, unless that is 1
    expected: bool  # Fisher scoring

    def log_likelihoods(self, indexes: Floats, part: Rows) -> Floats:
        values = self.family.kernel(self.y[part], indexes[0])
        return values if self.factor is None else values * self.factor[part]

    def derivatives(self, indexes: Floats, part: Rows) -> tuple[Floats, Floats]:
        first, second = self.family.derivatives(self.y[part], indexes[0], expected=self.expected)
        if self.factor is not None:
            first, second = first * self.factor[part], second * self.factor[part]
        return first[None], second[None, None]


class Problem:
    """A specification on a sample: the likelihood to maximise, and where to start."""

    def __init__(
        self,
        data: Dataset,
        spec: Specification,
        columns: Sequence[Column],
        sample: Sample,
        *,
        constant: bool,
        expected: bool = False,
    ) -> None:
        self.family, self.constant = spec.distribution, constant
        self.y, self.trials = spec.outcomes(data, sample.rows), spec.trial_values(data, sample.rows)
        if spec.family == "bernoulli" and isinstance(y := self.y, Computed):  # a byte a row spares every pass
            flags = assembled(len(y), y.__getitem__, bool)
            self.y = Computed(len(y), lambda places: flags[places].astype(float))
        self.equation = equation_for(
            data, columns, sample, parse_column(spec.outcome).term, constant=constant
        )
        # Stata's stopping rule is absolute, so a likelihood in the outcome's units is first made unit-free.
        self.dispersion = 1.0
        if spec.family in ("gaussian", "igaussian"):
            self.dispersion = (
                float(variance_of(self.y) / (self.y.mean() ** 3 if spec.family == "igaussian" else 1)) or 1.0
            )
        factor = None
        if self.dispersion != 1 or spec.trials != 1:
            factor = computed(
                sample.size,
                lambda places: np.full(count_rows(places), self.trials_in(places)) / self.dispersion,
            )
        density = GeneralizedDensity(self.family, self.y, factor, expected)
        self.likelihood = Likelihood([self.equation], density, sample, spec.offsets(data, sample.rows))
        self.likelihood.constant = self.likelihood.total(
            lambda part: self.family.constant(self.y[part], self.trials_in(part))
        )

    def trials_in(self, part: Rows) -> Floats | float:
        return part_of(self.trials, part)

    def null_start(self) -> Floats:
        """No slopes. This is the constant-only maximum, if there is no offset or the model is Poisson."""
        theta, offset = np.zeros(self.equation.width), self.likelihood.offset
        if self.constant:

            def exposures(part: slice) -> Floats:
                return np.ones(count_rows(part)) if offset is None else np.exp(offset[part])

            events = self.likelihood.total(lambda part: self.y[part] * self.trials_in(part))
            mean = events / self.likelihood.total(lambda part: exposures(part) * self.trials_in(part))
            theta[-1] = np.nan_to_num(self.family.link.link(np.array([mean]))[0], posinf=0, neginf=0)
        return theta

    def scoring_start(self) -> Floats:
        """One reweighted least-squares step from means near the outcomes."""
        link, overall = self.family.link.link, float(self.y.mean())
        return self._scoring_step(
            lambda part: link(self.family.starting_mean(self.y[part], self.trials_in(part), overall))
        )

    def poisson_start(self) -> Floats:
        """Two steps from the mean count; between them, the constant makes the fitted total right."""
        likelihood, total = self.likelihood, self.likelihood.total(lambda part: self.y[part])
        flat = np.log(total / likelihood.size)
        theta = self._scoring_step(lambda part: np.full(count_rows(part), flat))
        if self.constant:
            theta[-1] += np.log(total / likelihood.total(lambda part: np.exp(self.index(theta, part))))
        return self._scoring_step(lambda part: self.index(theta, part))

    def index(self, theta: Floats, part: slice) -> Floats:
        index: Floats = self.likelihood.indexes(theta, part)[0]
        return index

    def _scoring_step(self, index_of: Callable[[slice], Floats]) -> Floats:
        offset = self.likelihood.offset

        def sums(part: slice) -> tuple[Floats, Floats]:
            eta, trials = index_of(part), self.trials_in(part)
            scores, weights = (
                each * trials for each in self.family.derivatives(self.y[part], eta, expected=True)
            )
            targets = scores + weights * (eta if offset is None else eta - offset[part])
            return self.likelihood.sums(targets[None], weights[None, None], part)

        gradient, information = self.likelihood.add_up(sums)
        if not np.isfinite(information).all():
            return np.full(len(gradient), np.nan)
        return symmetric_inverse(information) @ gradient

    def maximum(self, start: Floats, limits: Limits) -> Maximum:
        """From no slopes, if `start` is infeasible or leads nowhere."""
        try:
            return self.likelihood.maximum(start, limits)
        except StataError:
            return self.likelihood.maximum(self.null_start(), limits)

    def discrepancies(self, theta: Floats) -> tuple[float, float]:
        """The deviance and Pearson's chi-squared."""

        def sums(part: slice) -> tuple[float, float]:
            y, eta, weights = self.y[part], self.index(theta, part), self.likelihood.weights
            mu, sizes = (
                self.family.link.mean(eta),
                self.trials_in(part) * (1 if weights is None else weights[part]),
            )
            squares = np.where(y == mu, 0, (y - mu) ** 2 / self.family.variance(eta, mu)[0])
            return float(np.sum(sizes * self.family.deviances(y, eta))), float(np.sum(sizes * squares))

        return self.likelihood.add_up(sums)
