"""Linear models whose errors are correlated over time."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from interp.data.dataset import Dataset
from interp.data.derived import Derived
from interp.errors import StataError, insufficient_observations
from interp.estimation.collinearity import factor_columns
from interp.estimation.columns import Column, Factor, parse_column
from interp.estimation.components import residual_values
from interp.estimation.design import column_values
from interp.estimation.estimates import Estimates, Model, Prediction, Result
from interp.estimation.linear import LinearModel, fit_linear, fit_statistics
from interp.estimation.sample import Sample
from interp.estimation.variance import Vce
from interp.stats.arrays import Floats, Mask, Rows, count_rows, rows_where, rows_within
from interp.stats.autocorrelation import bartlett_products
from interp.stats.blockwise import Reader, Values, computed, whole
from interp.stats.least_squares import solve
from interp.stats.quasi_differences import Pairs, quasi_differenced, run_durbin_watson
from interp.stats.wald import wald_statistic


@dataclass(frozen=True, eq=False)
class SerialModel(Model):
    statistics = "XB STDP Residuals"

    def predict(self, fit: Estimates, data: Dataset, rows: Rows, statistic: str, argument: str) -> Prediction:
        if statistic != "residuals":
            return super().predict(fit, data, rows, statistic, argument)
        return Prediction(whole(residual_values(fit, data, rows)), "Residuals")


def _whitened(ols: Estimates, data: Dataset, rows: Rows) -> tuple[LinearModel, Reader]:
    assert isinstance(ols.model, LinearModel)
    return ols.model, ols.model.whitened(ols, data, rows)


def _with_variance(ols: Estimates, variance: Floats) -> Estimates:
    live, whole = [not column.status for column in ols.columns], np.zeros(ols.V.shape)
    whole[np.ix_(live, live)] = variance
    return ols.but(V=whole, model=SerialModel())


def _slopes_f(fit: Estimates) -> float:
    slopes = [not (column.status or column.is_constant) for column in fit.columns]
    chi2, testable = wald_statistic(fit.b[slopes], fit.V[np.ix_(slopes, slopes)])
    return chi2 / sum(slopes) if any(slopes) and testable.all() else np.nan


def newey_west(ols: Estimates, data: Dataset, sample: Sample, changes: Mask, lags: int) -> Estimates:
    """The fit with Newey and West's variance. Nothing correlates across `changes` of panel."""
    (model, block_at), weights = _whitened(ols, data, sample.rows), sample.block_weights

    def scores_at(part: slice) -> Floats:
        block = block_at(part)
        scores: Floats = block[:-1] * (block[-1] if weights is None else block[-1] * weights[part])
        if not changes[part].any():
            return scores
        places = np.arange(count_rows(part)) + lags * np.cumsum(changes[part])
        spaced = np.zeros((len(scores), places[-1] + 1))
        spaced[:, places] = scores
        return spaced

    meat = bartlett_products(scores_at, sample.size, len(model.regressors), lags)
    meat *= np.divide(sample.nobs, ols.scalar("df_r"))
    fit = _with_variance(ols, model.root @ meat @ model.root.T)
    kept = {name: ols.results[name] for name in ("N", "df_m", "df_r", "rank", "depvar")}
    return fit.but(results={**kept, "F": _slopes_f(fit), "lag": lags, "vcetype": "Newey-West"})


class Autoregression(NamedTuple):
    """How to estimate a regression with AR(1) errors."""

    keep_first: bool  # Prais-Winsten rather than Cochrane-Orcutt
    rho_method: str
    iterations: int
    tolerance: float


def feasible_gls(
    ols: Estimates, data: Dataset, sample: Sample, follows: Mask, vce: Vce, plan: Autoregression
) -> tuple[Estimates, list[float]]:
    """The fit to quasi-differenced data, and rho at each iteration."""
    model, block_at = _whitened(ols, data, sample.rows)
    rank = len(model.regressors)
    if np.count_nonzero(follows) <= rank:
        raise insufficient_observations()
    if not ols.scalar("rss"):
        raise StataError(498, "rho cannot be estimated: the model fits exactly")
    rhos = _iterate(Pairs.of(block_at, rank + 1, follows), plan)
    columns = [*model.regressors, parse_column(ols.macro("depvar"))]
    scratch = Dataset(nobs=sample.size)
    for number, (column, mean) in enumerate(zip(columns, [*model.means, 0], strict=True)):
        values = _shifted(column_values(data, column, sample.rows), mean)
        at = quasi_differenced(values, follows, rhos[-1], keep_first=plan.keep_first)
        scratch.add(Derived.of_numbers(f"v{number}", sample.size, at))
    used = scratch.rows if plan.keep_first else rows_where(scratch.rows, follows)
    if vce.cluster is not None:
        vce = vce._replace(cluster=vce.cluster.take(sample.rows))
    inner, total = _fit_last(scratch, used, vce, centre=model.has_constant)

    uncentre = np.eye(rank)
    uncentre[-1] -= model.means
    fit, b = _with_variance(ols, uncentre @ inner.V @ uncentre.T), np.zeros(len(ols.b))
    b[[not column.status for column in ols.columns]] = uncentre @ inner.b
    fit, rss = fit.but(b=b, sample=data.mark(rows_within(sample.rows, used))), inner.scalar("rss")
    results: dict[str, Result] = {**inner.results, "depvar": ols.macro("depvar")}
    results |= fit_statistics(count_rows(used), rank, model.has_constant, total - rss, rss)
    if vce.kind != "ols":
        results |= {"df_r": inner.scalar("df_r"), "F": _slopes_f(fit), "vcetype": "Semirobust"}
    results |= {
        "rho": rhos[-1],
        "dw_0": run_durbin_watson(residual_values(ols, data, sample.rows), follows),
        "dw": run_durbin_watson(residual_values(inner, scratch, scratch.rows), follows),
    }
    return fit.but(results=results), rhos


def _shifted(values: Values, mean: float) -> Values:
    return computed(len(values), lambda places: values[places] - mean)


def _iterate(pairs: Pairs, plan: Autoregression) -> list[float]:
    """`pairs` are of the regressors and then the residuals of least squares."""
    rhos, slopes = [0.0], np.zeros(pairs.now.shape[1] - 1)
    for _ in range(plan.iterations):
        rhos.append(pairs.rho(plan.rho_method, slopes))
        if not abs(rhos[-1]) < (1 if plan.keep_first else np.inf):
            hint = "the errors may not be stationary; try differences, or rhotype(tscorr)"
            raise StataError(430, "convergence not achieved: rho is not between -1 and 1", hint=hint)
        if abs(rhos[-1] - rhos[-2]) <= plan.tolerance:
            break
        triangle = pairs.triangle(rhos[-1], keep_first=plan.keep_first)
        if not np.diagonal(triangle)[:-1].all():
            raise _collinear_differences()
        slopes = solve(triangle, np.ones(len(slopes), bool)).slopes
    return rhos


def _fit_last(data: Dataset, rows: Rows, vce: Vce, *, centre: bool) -> tuple[Estimates, float]:
    """Regress the last variable on the others, with no constant. Also gives its sum of squares."""
    *columns, outcome = (Column((Factor(name),)) for name in data.names)
    fit = fit_linear(data, outcome, columns, Sample(rows), vce, constant=False)
    if any(column.status for column in fit.columns):
        raise _collinear_differences()
    return fit, float(factor_columns(data, [outcome], Sample(rows), centre=centre).triangle[0, 0] ** 2)


def _collinear_differences() -> StataError:
    return StataError(459, "the regressors are collinear once they are quasi-differenced")
