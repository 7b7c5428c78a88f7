"""Ordinary and weighted least squares."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from interp.data.dataset import Dataset
from interp.errors import StataError, insufficient_observations, invalid_option, no_observations
from interp.estimation.collinearity import factor_columns, omission_notes, regress_keeps, with_omitted
from interp.estimation.columns import CONSTANT, Column, parse_column
from interp.estimation.components import component, not_in_model, residual_values
from interp.estimation.design import Regressors
from interp.estimation.dummies import many_levelled
from interp.estimation.estimates import Estimates, Model, Prediction, Request, Result
from interp.estimation.limits import LIMITED_STATISTICS, limited_prediction
from interp.estimation.sample import Sample
from interp.estimation.variance import Meat, Vce, score_products
from interp.language.words import match_keyword
from interp.stats.arrays import Floats, Mask, Rows, count_rows, rows_within
from interp.stats.blockwise import Reader, holding, whole
from interp.stats.distributions import critical_value
from interp.stats.influence import Influence
from interp.stats.least_squares import Factor, Solution, is_inexact, refine, solve
from interp.stats.wald import wald_statistic

# Each variance is the MSE times a number, plus or minus the leverage.
_ERRORS = {
    "stdp": (0, 1, "S.E. of the prediction"),
    "stdf": (1, 1, "S.E. of the forecast"),
    "stdr": (1, -1, "S.E. of the residual"),
}
_INFLUENCE_LABELS = {
    "rstandard": "Standardized residuals",
    "rstudent": "Studentized residuals",
    "cooksd": "Cook's D",
    "dfits": "DFITS",
    "covratio": "Covratio",
    "welsch": "Welsch distance",
}


@dataclass(frozen=True, eq=False)
class LinearModel(Model):
    """Holds the fit in centred, orthonormal coordinates, where leverages and sandwiches lose no digits."""

    regressors: tuple[Column, ...]  # those that were not omitted, then _cons if there is one
    means: Floats  # subtracted from them; zero for _cons
    whitener: Floats  # T, with z = T'(x - means) orthonormal under the weights
    root: Floats  # L, with LL' the inverse of X'WX

    statistics = (
        "XB Residuals SCore RSTAndard RSTUdent Leverage Hat Cooksd STDP STDF STDR DFIts DFBeta(string)"
        " COVratio Welsch Pr(string) E(string) YStar(string) PARTial(string) INTerval(string)"
    )
    modifiers = "LEVEL(cilevel)"

    @property
    def has_constant(self) -> bool:
        return CONSTANT in self.regressors

    def whiten(self, x: Floats) -> Floats:
        return self.whitener.T @ (x - self.means[:, None])

    def whitened(self, fit: Estimates, data: Dataset, rows: Rows) -> Reader:
        """The orthonormal regressors, with the residuals under them."""
        b = fit.b[[not column.status for column in fit.columns]]
        regressors = Regressors(data, [*self.regressors, parse_column(fit.macro("depvar"))])

        def at(places: Rows) -> Floats:
            block = regressors.matrix(rows_within(rows, places))
            block[-1] -= b @ block[:-1]
            block[:-1] = self.whiten(block[:-1])
            return block

        return holding(count_rows(rows), len(b) + 1, at)

    def leverages(self, data: Dataset, rows: Rows) -> Floats:
        return Regressors(data, self.regressors).map_blocks(lambda x: (self.whiten(x) ** 2).sum(axis=0), rows)

    def residuals(self, fit: Estimates, data: Dataset, rows: Rows) -> Floats:
        return whole(residual_values(fit, data, rows))

    def influence(self, fit: Estimates, data: Dataset, rows: Rows) -> Influence:
        """For an unweighted or frequency-weighted fit."""
        nobs, rank = fit.scalar("N"), len(self.regressors)
        return Influence(
            self.residuals(fit, data, rows), self.leverages(data, rows), fit.scalar("rmse"), nobs, rank
        )

    def pulls(self, data: Dataset, rows: Rows, column: Column) -> Floats:
        """What a unit of each row's outcome adds to one coefficient, in standard errors at an MSE of 1."""
        direction = self.root[self.regressors.index(column)]
        direction = direction / np.linalg.norm(direction)
        return Regressors(data, self.regressors).map_blocks(lambda x: direction @ self.whiten(x), rows)

    def predictions(self, fit: Estimates, data: Dataset, rows: Rows, request: Request) -> list[Prediction]:
        if request.statistic != "interval":
            return super().predictions(fit, data, rows, request)
        kind, level = match_keyword(request.argument, ["Mean", "Forecast"]), request.options["level"]
        if kind is None:
            raise invalid_option("interval", "it takes mean or forecast")
        errors = self.predict(fit, data, rows, "stdp" if kind == "mean" else "stdf", "").values
        centre, margin = fit.indexes(data, rows)[0], critical_value(level, fit.df) * errors
        return [
            Prediction(centre + sign * margin, f"{side} {level:g}% limit of the {kind}")
            for sign, side in ((-1, "Lower"), (1, "Upper"))
        ]

    def predict(self, fit: Estimates, data: Dataset, rows: Rows, statistic: str, argument: str) -> Prediction:
        if statistic == "xb" or (statistic == "stdp" and fit.macro("vce") != "ols"):
            return super().predict(fit, data, rows, statistic, argument)
        if statistic in ("residuals", "score"):
            return Prediction(self.residuals(fit, data, rows), "Residuals")
        if statistic == "partial":
            partial = self.residuals(fit, data, rows) + component(fit, data, rows, argument)
            return Prediction(partial, f"Partial residuals for {argument}")
        if statistic in LIMITED_STATISTICS:
            return limited_prediction(fit, data, rows, statistic, argument, fit.scalar("rmse"))
        if fit.macro("vce") != "ols":
            raise StataError(198, f"option {statistic} not allowed after robust estimation", statistic)
        if statistic in ("leverage", "hat"):
            return Prediction(self.leverages(data, rows), "Leverage")
        if statistic in _ERRORS:
            own, sign, label = _ERRORS[statistic]
            return Prediction(fit.scalar("rmse") * np.sqrt(own + sign * self.leverages(data, rows)), label)
        return self._influence_statistic(fit, data, rows, statistic, argument)

    def _influence_statistic(
        self, fit: Estimates, data: Dataset, rows: Rows, statistic: str, argument: str
    ) -> Prediction:
        if fit.macro("wtype") not in ("", "fweight"):
            raise StataError(398, f"option {statistic} not possible with weighted regression", statistic)
        influence = self.influence(fit, data, rows)
        if statistic == "dfbeta":
            column = fit.columns[fit.position(argument)]
            if column.status:
                raise not_in_model(argument)
            values, label = influence.dfbeta(self.pulls(data, rows, column)), f"Dfbeta {column.name}"
        else:
            values, label = getattr(influence, statistic), _INFLUENCE_LABELS[statistic]
        if statistic in ("dfbeta", "dfits", "covratio", "welsch"):  # these ask what if a row were left out
            values = np.where(data.marked(fit.sample)[rows], values, np.nan)
        return Prediction(values, label)


def fit_linear(
    data: Dataset,
    outcome: Column,
    columns: Sequence[Column],
    sample: Sample,
    vce: Vce,
    *,
    constant: bool = True,
) -> Estimates:
    nobs = _count_observations(sample)
    live = [column for column in columns if not column.status]
    factor = factor_columns(data, [*live, outcome], sample, centre=constant)
    keep = regress_keeps(data, live, sample, factor.triangle[:-1, :-1], centre=constant)
    marked = [*with_omitted(columns, keep), *[CONSTANT] * constant]
    fitted = [index for index, column in enumerate(marked) if not column.status]
    if not fitted:
        raise no_regressors()
    solution = solve(factor.triangle, keep)
    model, slopes = _model_of(tuple([marked[index] for index in fitted]), factor, keep, solution)
    rss = solution.residual_ss
    if is_inexact(factor.triangle, keep, solution):
        slopes, rss = refine(
            _block_reader(data, model, outcome, sample), sample.size, slopes, model.root, sample.block_weights
        )
    if is_rounding(rss, solution.model_ss) or nobs == len(slopes):
        rss = 0.0

    results = fit_statistics(nobs, len(slopes), constant, solution.model_ss, rss)
    results |= {"vce": vce.kind, "depvar": outcome.name}
    if vce.kind == "ols":
        variance = model.root @ model.root.T * _ratio(rss, nobs - len(slopes))
    else:
        variance, robust_results = _sandwich(data, model, outcome, slopes, sample, vce, is_exact=not rss)
        results |= robust_results
    b, covariance = slopes, variance
    if len(fitted) < len(marked):
        b, covariance = np.zeros(len(marked)), np.zeros((len(marked),) * 2)
        b[fitted], covariance[np.ix_(fitted, fitted)] = slopes, variance
    return Estimates(
        b, covariance, tuple(marked), results, data.mark(sample.rows), model, omission_notes(marked)
    )


def is_rounding(rss: float, squares: float) -> bool:
    """Whether residuals are nothing but rounding, given the sum of squares that they were computed from."""
    return rss <= 1e-28 * squares


def no_regressors() -> StataError:
    return StataError(100, "independent variables required with noconstant option")


def _count_observations(sample: Sample) -> float:
    if not sample.size:
        raise no_observations()
    nobs = sample.nobs
    if sample.weight_kind == "iweight":
        if sample.raw_weights is not None and sample.raw_weights.min() < 0:
            raise StataError(402, "negative weights encountered")
        nobs = math.floor(nobs + 1e-6)
    if nobs < 2:
        raise insufficient_observations()
    return nobs


def _model_of(
    regressors: tuple[Column, ...], factor: Factor, keep: Mask, solution: Solution
) -> tuple[LinearModel, Floats]:
    """The model and its coefficients, with the constant that centring took out put back."""
    slopes, means, inverse_root = solution.slopes, factor.means[:-1][keep], solution.inverse_root
    if len(regressors) == len(slopes):
        return LinearModel(regressors, means, inverse_root, inverse_root), slopes
    whitener = np.zeros((len(regressors),) * 2)
    whitener[:-1, :-1], whitener[-1, -1] = inverse_root, factor.total_weight**-0.5
    root = whitener.copy()
    root[-1, :-1] = -means @ inverse_root
    centres, b = np.zeros(len(regressors)), np.empty(len(regressors))
    centres[:-1], b[:-1], b[-1] = means, slopes, factor.means[-1] - means @ slopes
    return LinearModel(regressors, centres, whitener, root), b


def _block_reader(
    data: Dataset, model: LinearModel, outcome: Column, sample: Sample
) -> Callable[[slice], Floats]:
    """Gives the regressors and then the outcome, for a block of the sample."""
    regressors = Regressors(data, [*model.regressors, outcome])
    return lambda part: regressors.matrix(rows_within(sample.rows, part))


def _ratio(numerator: float, denominator: float) -> float:
    return numerator / denominator if denominator > 0 else math.nan


def fit_statistics(nobs: float, rank: int, constant: bool, mss: float, rss: float) -> dict[str, Result]:
    df_m, df_r = rank - constant, nobs - rank
    r2 = _ratio(mss, mss + rss)

    def log_likelihood(squares: float) -> float:
        return -nobs / 2 * (math.log(2 * math.pi * squares / nobs) + 1) if squares > 0 else math.nan

    return {
        "N": nobs,
        "df_m": df_m,
        "df_r": df_r,
        "F": _ratio(mss * df_r, rss * df_m) if df_m else 0.0,
        "r2": r2,
        "rmse": math.sqrt(rss / df_r) if df_r > 0 else 0.0,
        "mss": mss,
        "rss": rss,
        "r2_a": 1 - (1 - r2) * _ratio(nobs - constant, df_r),
        "ll": log_likelihood(rss),
        "ll_0": log_likelihood(mss + rss) if constant else math.nan,
        "rank": rank,
    }


def small_sample_factor(meat: Meat, vce: Vce, nobs: float, rank: int) -> tuple[float, dict[str, Result]]:
    """What `regress` multiplies a sandwich by, and the results that go with it."""
    results, scale = meat.results(vce), 1.0
    if meat.clusters is not None:
        scale = _ratio((nobs - 1) * meat.clusters, (nobs - rank) * (meat.clusters - 1))
        results["df_r"] = meat.clusters - 1
    elif vce.kind in ("robust", "hc1"):
        scale = _ratio(nobs, nobs - rank)
    return scale, results


def _sandwich(
    data: Dataset, model: LinearModel, outcome: Column, b: Floats, sample: Sample, vce: Vce, *, is_exact: bool
) -> tuple[Floats, dict[str, Result]]:
    block_at, constant = _block_reader(data, model, outcome, sample), model.has_constant
    weights, nobs, rank = sample.block_weights, sample.nobs, len(b)

    def scores(part: slice) -> Floats:
        block = block_at(part)
        residuals, z = block[-1] - b @ block[:-1], model.whiten(block[:-1])
        if vce.kind in ("hc2", "hc3", "hc4"):
            h = np.einsum("ij,ij->j", z, z)
            if weights is not None and sample.weight_kind != "fweight":
                h *= weights[part]
            power = {"hc2": 1.0, "hc3": 2.0}.get(vce.kind) or np.minimum(4, nobs * h / rank)
            residuals = np.where(h < 1 - 1e-12, residuals / (1 - h) ** (power / 2), 0)
        z *= residuals
        return z

    key = many_levelled(model.regressors, sample.size)
    if key and vce.kind not in ("hc2", "hc3", "hc4"):
        meat = _meat_by_level(data, model, outcome, b, sample, vce, key)
    else:
        meat = score_products(scores, rank, sample, weights, vce.cluster)
    scale, results = small_sample_factor(meat, vce, nobs, rank)
    variance = (not is_exact) * scale * model.root @ meat.matrix @ model.root.T
    slopes = rank - constant
    chi2, testable = wald_statistic(b[:slopes], variance[:slopes, :slopes])
    results["F"] = chi2 / slopes if slopes else 0.0
    if not testable.all() or _rank(meat.matrix[:slopes, :slopes]) < slopes:
        results |= {"F": math.nan, "df_m": max(_rank(meat.matrix) - constant, 0)}
    return variance, results


def _meat_by_level(
    data: Dataset, model: LinearModel, outcome: Column, b: Floats, sample: Sample, vce: Vce, key: str
) -> Meat:
    from interp.estimation.factor_scores import cluster_scores, score_root

    residuals = Regressors(data, [*model.regressors, outcome]).times(np.append(-b, 1), sample.rows)
    fit = data, model.regressors, model.means, residuals, sample
    root = model.whitener.T @ (
        score_root(*fit) if vce.cluster is None else cluster_scores(*fit, vce.cluster, key)
    )
    return Meat(root @ root.T, None if vce.cluster is None else root.shape[1])


def _rank(meat: Floats) -> int:
    """Rows that are fitted exactly leave variances of pure rounding, which only show when whitened."""
    sizes = np.linalg.eigvalsh(np.nan_to_num(meat))
    return int(np.count_nonzero(sizes > 1e-14 * sizes.max(initial=0)))
