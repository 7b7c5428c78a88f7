"""Heckman's two estimators for an outcome that is seen only in selected rows."""

from collections.abc import Sequence

import numpy as np

from interp.data.dataset import Dataset
from interp.errors import StataError, insufficient_observations
from interp.estimation.censored import SelectionDensity, SelectionModel, mills_ratio, weighted_count
from interp.estimation.collinearity import omission_notes
from interp.estimation.columns import Column, Factor
from interp.estimation.estimates import Estimates, Result
from interp.estimation.glm import GeneralizedDensity, Specification
from interp.estimation.likelihood import Equation, Likelihood, likelihood_estimates
from interp.estimation.sample import Sample
from interp.estimation.variance import Vce
from interp.stats.arrays import Floats, Mask, Rows
from interp.stats.blockwise import Values, computed
from interp.stats.distributions import chi2_tail, normal_quantile
from interp.stats.least_squares import factorize, independent_columns, solve
from interp.stats.newton import Limits, Maximum
from interp.stats.wald import symmetric_inverse, wald_statistic

_LARGEST_START = 0.85  # of rho; nearer to 1 the likelihood is far from concave


class SelectedEquation(Equation):
    """An index that only the selected rows identify. In the others its regressors may be missing."""

    def __init__(
        self,
        data: Dataset,
        columns: Sequence[Column],
        sample: Sample,
        selected: Mask,
        name: str,
        *,
        constant: bool,
    ) -> None:
        super().__init__(data, columns, sample.where(selected), name, constant=constant)
        self.rows, self._selected = sample.rows, selected

    def basis_at(self, places: Rows) -> Floats:
        return np.where(self._selected[places], super().basis_at(places), 0)


class Heckman:
    """Fits the probit and the regression on its inverse Mills ratio, from which both estimators start."""

    def __init__(
        self, data: Dataset, equations: tuple[Equation, Equation], y: Values, selected: Mask, sample: Sample
    ) -> None:
        self.data, (self.outcome, self.selection), self.sample = data, equations, sample
        seen = computed(len(y), lambda places: np.where(selected[places], y[places], 0))
        self.density, flags = (
            SelectionDensity(seen, selected),
            computed(len(y), lambda places: selected[places] * 1.0),
        )
        bernoulli = GeneralizedDensity(
            Specification("", "bernoulli", "probit").distribution, flags, None, False
        )
        probit = self._probit_likelihood = Likelihood([self.selection], bernoulli, sample)
        start, count = np.zeros(probit.width), weighted_count(probit, selected)
        start[-1] = normal_quantile(count / probit.size) * self.selection.columns[-1].is_constant
        self.probit = probit.maximum(start, Limits())
        if np.count_nonzero(selected) <= self.outcome.width + 1:
            raise insufficient_observations()

        def fill(part: slice, out: Floats) -> None:
            out[:-1], out[-1] = self._second_step(part)[0], seen[part]

        factor = factorize(fill, len(y), self.outcome.width + 2, probit.weights, centre=False)
        keep = independent_columns(factor.triangle[:-1, :-1], in_order=True)
        if not keep.all():
            hint = "the selection equation needs a regressor that the outcome's does not span"
            raise StataError(498, "the inverse Mills ratio is collinear with the regressors", hint=hint)
        self.second = solve(factor.triangle, keep)
        deltas, covariance = probit.total(lambda part: self._second_step(part)[1]), self.second.slopes[-1]
        self.sigma = float(np.sqrt((self.second.residual_ss + covariance**2 * deltas) / count))
        self.rho = float(covariance / self.sigma)
        variance = (factor.triangle[-2:, -1] ** 2).sum() / count  # without the Mills ratio
        normal = -count * (np.log(2 * np.pi * variance) + 1) / 2
        self.independent = float(self.probit.point.value + normal)  # the log likelihood when rho is zero

    def _second_step(self, part: slice) -> tuple[Floats, Floats]:
        """Its regressors, and minus the slope of the last in the probit's index; 0 where not selected."""
        index = self.selection.index(self.probit.theta, part)
        ratio = mills_ratio(index) * self.density.selected[part]
        return np.vstack([self.outcome.basis(part), ratio]), ratio * (ratio + index)

    def first_step(self, vce: Vce) -> Estimates:
        null = self.probit.log[0][0] if self.selection.columns[-1].is_constant else None
        fit = likelihood_estimates(self.data, self._probit_likelihood, self.probit, vce, null=null)
        return fit.with_results(title="Probit regression", depvar=self.selection.columns[0].equation)

    def two_step(self) -> Estimates:
        rho, sigma, notes = self.rho, self.sigma, []
        if abs(rho) > 1:
            rho, sigma = float(np.sign(rho)), float(abs(self.second.slopes[-1]))
            notes = [f"note: two-step estimate of rho = {self.rho:.8g} is being truncated to {rho:.0f}"]

        def products(part: slice) -> tuple[Floats, Floats]:
            x, deltas = self._second_step(part)
            return (x * deltas) @ self.selection.basis(part).T, (x * (1 - rho**2 * deltas)) @ x.T

        crossed, squares = self._probit_likelihood.add_up(products)
        inverse = self.second.inverse_root @ self.second.inverse_root.T
        of_probit = symmetric_inverse(self.probit.point.information)
        # The second step's coefficients move with the probit's, by this Jacobian.
        moves = rho * sigma * inverse @ crossed
        own = sigma**2 * inverse @ squares @ inverse
        columns = [*self.outcome.columns, *self.selection.columns, Column((Factor("lambda"),), "/mills")]
        live = [index for index, column in enumerate(columns) if not column.status]
        first, second = live[: self.outcome.width], live[self.outcome.width : -1]
        to_second, to_probit = np.zeros((len(columns), len(own))), np.zeros((len(columns), len(of_probit)))
        to_second[first, :-1], to_second[-1, -1], to_probit[second] = (
            self.outcome.root,
            1,
            self.selection.root,
        )
        b = to_second @ self.second.slopes + to_probit @ self.probit.theta
        variance = (
            to_second @ (own + moves @ of_probit @ moves.T) @ to_second.T
            + to_probit @ of_probit @ to_probit.T
        )
        results: dict[str, Result] = {"N": self.sample.nobs, "rho": rho, "sigma": sigma, "rank": len(live)}
        results |= {"lambda": b[-1], "selambda": np.sqrt(variance[-1, -1]), "vce": "conventional"}
        fit = Estimates(b, variance, tuple(columns), results, self.data.mark(self.sample.rows))
        return self._tested(fit.but(model=SelectionModel(True), notes=(*omission_notes(columns), *notes)))

    def maximum_likelihood(self, vce: Vce, limits: Limits) -> tuple[Estimates, Maximum]:
        free = [Equation.free(self.data, self.sample, name) for name in ("athrho", "lnsigma")]
        # The outcome is taken in units of the two-step sigma, so that its own units cannot matter.
        y = self.density.y
        density = self.density._replace(y=computed(len(y), lambda places: y[places] / self.sigma))
        likelihood = Likelihood([self.outcome, self.selection, *free], density, self.sample)
        likelihood.root[likelihood.spans[0]] *= self.sigma
        likelihood.constant = -np.log(self.sigma) * weighted_count(likelihood, density.selected)
        athrho = np.arctanh(np.clip(self.rho, -_LARGEST_START, _LARGEST_START))
        start = np.concatenate([self.second.slopes[:-1] / self.sigma, self.probit.theta, [athrho, 0]])
        maximum = likelihood.maximum(start, limits)
        fit = likelihood_estimates(self.data, likelihood, maximum, vce).but(model=SelectionModel(False))
        fit = fit.but(b=np.append(fit.b[:-1], fit.b[-1] + np.log(self.sigma)))
        rho, sigma = np.tanh(fit.b[-2]), np.exp(fit.b[-1])
        gradient = np.array([(1 - rho**2) * sigma, rho * sigma])
        is_wald = "vcetype" in fit.results
        chi2 = (
            fit.b[-2] ** 2 / fit.V[-2, -2]
            if is_wald
            else max(2 * (maximum.point.value - self.independent), 0)
        )
        results = {"rho": rho, "sigma": sigma, "lambda": rho * sigma, "chi2_c": chi2}
        results["selambda"] = np.sqrt(gradient @ fit.V[-2:, -2:] @ gradient)
        return self._tested(fit.with_results(**results, chi2_ct="Wald" if is_wald else "LR")), maximum

    def _tested(self, fit: Estimates) -> Estimates:
        """With the Wald test of the outcome's slopes alone."""
        slopes = [i for i, each in enumerate(self.outcome.columns) if not (each.status or each.is_constant)]
        chi2, testable = wald_statistic(fit.b[slopes], fit.V[np.ix_(slopes, slopes)])
        chi2 = chi2 if testable.all() else np.nan
        return fit.with_results(df_m=len(slopes), chi2=chi2, chi2type="Wald", p=chi2_tail(len(slopes), chi2))
