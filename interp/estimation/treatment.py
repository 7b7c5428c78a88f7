"""Effects of a binary treatment on observational data: by regression, weighting, both, or matching.

The smooth estimators give each row's *influence*, what it adds to the estimate's error, through every step.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from interp.data.dataset import Dataset
from interp.errors import StataError
from interp.estimation.columns import Column
from interp.estimation.glm import Problem, Specification
from interp.estimation.likelihood import Equation
from interp.estimation.sample import Sample
from interp.stats.arrays import Floats, Mask
from interp.stats.blockwise import Values, total, whole
from interp.stats.matching import Matching, Neighbours
from interp.stats.newton import Limits, inverse_information
from interp.stats.wald import nonsingular_rows

VARIANCE_NEIGHBOURS = 2  # among which a row's outcome is taken to vary by chance alone


class Propensity(NamedTuple):
    """A fitted model of treatment. Matrices have a row for each of its parameters."""

    problem: Problem
    theta: Floats
    variance: Floats

    @classmethod
    def of(
        cls,
        data: Dataset,
        treatment: str,
        columns: Sequence[Column],
        link: str,
        sample: Sample,
        limits: Limits,
    ) -> "Propensity":
        problem = Problem(data, Specification(treatment, "bernoulli", link), columns, sample, constant=True)
        maximum = problem.likelihood.maximum(problem.null_start(), limits)
        if not maximum.converged:
            raise StataError(430, "convergence not achieved", hint="simplify the model of treatment")
        return cls(problem, maximum.theta, inverse_information(maximum.point.information))

    def at(self, part: slice) -> tuple[Floats, Floats]:
        """The score, and its slope in the index."""
        index, link = self.problem.index(self.theta, part), self.problem.family.link
        return (p := link.mean(index)), link.slopes(index, p)[0]

    def influence(self, part: slice) -> Floats:
        return self.variance @ self.problem.likelihood.scores(self.theta, part)


class _Arm(NamedTuple):
    """A block of rows, as it counts towards the mean outcome at one level of treatment."""

    x: Floats
    y: Floats
    shares: Floats  # in the average
    fitting: Floats  # weights in the regression
    added: Floats  # and in a mean of its residuals
    log_slopes: Floats  # of the inverse probabilities, in the index of treatment


class Study(NamedTuple):
    y: Values
    treated: Mask
    on_treated: bool  # whether effects are averaged over the treated alone
    outcome: Equation
    propensity: Propensity | None

    @property
    def targets(self) -> Mask:
        return self.treated | (not self.on_treated)

    def potential_mean(
        self, level: bool, *, augmented: bool = False
    ) -> tuple[float, Callable[[slice], Floats]]:
        """The mean outcome at one level of treatment, and its influence on a block.

        The weights go into the regression, or if `augmented` into a mean of its residuals.
        """
        arm_at = partial(self._arm, level, augmented, int(np.count_nonzero(self.targets)))
        model, width = self.propensity, self.outcome.width + 8

        def moments(part: slice) -> tuple[Floats, Floats]:
            x, y, shares, fitting, added, _ = arm_at(part)
            return (x * fitting) @ x.T, x @ np.column_stack([fitting * y, shares - added])

        products, sides = total(len(self.y), moments, width)
        if not nonsingular_rows(products).all():
            hint = "a covariate of the outcome is collinear within one level of treatment"
            raise StataError(459, "the outcome model is not identified", hint=hint)
        b, direction = np.linalg.solve(products, sides).T

        def errors(arm: _Arm) -> tuple[Floats, Floats]:
            """What each residual adds directly, and through the coefficients."""
            residuals = arm.y - b @ arm.x
            return arm.added * residuals, direction @ arm.x * arm.fitting * residuals

        def sums(part: slice) -> tuple[float, Floats]:
            direct, pulls = errors(arm := arm_at(part))
            moved = (direct if augmented else pulls) * arm.log_slopes
            slopes = model.problem.equation.basis(part) @ moved if model else np.zeros(0)
            return float(arm.shares @ (b @ arm.x) + direct.sum()), slopes

        mean, slopes = total(len(self.y), sums, width)

        def influence(part: slice) -> Floats:
            direct, pulls = errors(arm := arm_at(part))
            own: Floats = arm.shares * (b @ arm.x - mean) + direct + pulls
            return own + slopes @ model.influence(part) if model else own

        return mean, influence

    def _arm(self, level: bool, augmented: bool, targets: int, part: slice) -> _Arm:
        shares, arm = (self.treated[part] | (not self.on_treated)) / targets, self.treated[part] == level
        weights, slopes = np.ones(len(arm)), np.zeros(len(arm))
        if self.propensity is not None:
            p, density = self.propensity.at(part)
            weights, slopes = (1 / p, -density / p) if level else (1 / (1 - p), density / (1 - p))
            weights, slopes = (weights * p, slopes + density / p) if self.on_treated else (weights, slopes)
        fitting, added = arm * (1.0 if augmented else weights), arm * weights * shares * augmented
        return _Arm(self.outcome.basis(part), self.y[part], shares, fitting, added, slopes)

    def matched_effect(self, matching: Matching) -> tuple[float, float]:
        """And its variance, by Abadie and Imbens's formulas."""
        y = whole(self.y) - self.y.mean()
        # As in Stata, a row counts as one of its own neighbours only when matching on the score.
        near = matching.neighbours(VARIANCE_NEIGHBOURS + (self.propensity is None))
        effects, noise = matching.effects(y), matching.within(*(arm.covariances(y, y) for arm in near))
        effect, variance = float(effects[self.targets].mean()), matching.variance(effects, noise)
        return effect, variance + self._score_adjustment(matching, near, effect)

    def _score_adjustment(self, matching: Matching, near: list[Neighbours], effect: float) -> float:
        """What matching on an estimated score, rather than the true one, adds to the variance."""
        if self.propensity is None:
            return 0.0
        y, equation, variance = whole(self.y), self.propensity.problem.equation, self.propensity.variance
        (p, density), z = self.propensity.at(slice(0, len(y))), equation.basis(slice(0, len(y)))
        covariates = equation.regressors.matrix(equation.rows)  # as they are, where z is orthonormal
        slopes = density / self.targets.sum()
        of_controls, of_treated = (arm.covariances(z, y) for arm in near)
        if not self.on_treated:
            gain = (of_treated / p + of_controls / (1 - p)) @ slopes
            return -float(gain @ variance @ gain)
        wider = matching.neighbours(VARIANCE_NEIGHBOURS + 1)
        peers = matching.within(*((arm.means(y) * arm.sizes - y) / (arm.sizes - 1) for arm in wider))
        smoothed = matching.signs * (peers - matching.across(*(arm.means(y) for arm in near)))
        gain = (z * (smoothed - effect) + of_treated + of_controls * p / (1 - p)) @ slopes
        on_covariates = Matching(covariates.T, self.treated, self.targets, matching.count).effects(y)
        drift = z * (on_covariates - effect) @ slopes  # of the effect itself, as the score's model moves
        return float(drift @ variance @ drift - gain @ variance @ gain)
