"""Least squares with absorbed effects, as `xtreg, fe`, `areg` and `reghdfe` share it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from interp.data.dataset import Dataset
from interp.data.variable import Variable
from interp.errors import StataError, insufficient_observations
from interp.estimation.collinearity import omission_notes
from interp.estimation.columns import CONSTANT, Column
from interp.estimation.components import outcome_values
from interp.estimation.design import Regressors
from interp.estimation.estimates import Estimates, Model, Prediction, Result
from interp.estimation.linear import fit_statistics, small_sample_factor
from interp.estimation.sample import Sample
from interp.estimation.span import Regression, Span, distinct_columns, joint_chi2, padded, ratio
from interp.estimation.variance import Vce
from interp.stats.absorption import Absorption, Effect, NoConvergence, Precision, absorb
from interp.stats.arrays import Floats, Rows, rows_where, rows_within
from interp.stats.grouping import narrow_codes
from interp.stats.least_squares import factorize_columns, triangle_of
from interp.stats.wald import nonsingular_rows

_PRECISION = Precision()


class Within(NamedTuple):
    """Columns less their effects. Their overall means stay, so that _cons is the average effect."""

    span: Span
    effects: Sequence[Effect]
    absorption: Absorption

    @classmethod
    def of(
        cls,
        data: Dataset,
        columns: Sequence[Column],
        sample: Sample,
        effects: Sequence[Effect],
        precision: Precision = _PRECISION,
    ) -> "Within":
        if sample.nobs < 2:
            raise insufficient_observations()
        columns = distinct_columns(columns)
        regressors = Regressors(data, columns)
        singly = [Regressors(data, [column]) for column in columns]

        def column_at(index: int, part: slice) -> Floats:
            values: Floats = singly[index].matrix(rows_within(sample.rows, part))[0]
            return values

        try:
            absorption = absorb(column_at, len(columns), effects, sample.block_weights, precision)
        except NoConvergence:
            raise StataError(430, "convergence not achieved", hint="try a larger iterate()") from None

        def fill(part: slice, out: Floats) -> None:
            regressors.fill(rows_within(sample.rows, part), out)
            for effect, coefficients in zip(effects, absorption.coefficients, strict=True):
                out -= effect.spread(coefficients, part)

        return cls(Span.filled(columns, fill, sample).flattened(absorption.squares), effects, absorption)

    def effects_on(self, loadings: Floats) -> list[Floats]:
        """Each effect's coefficients for one combination of the columns, such as a residual."""
        return [loadings[1:, 0] @ each for each in self.absorption.coefficients]

    def total_squares(self, column: Column) -> float:
        return float(self.absorption.squares[self.span.columns.index(column) - 1])

    def pooled(self) -> Floats:
        """A root of the columns' cross products before one effect was absorbed: within, and then between."""
        sizes, found = self.effects[0].sums(self.span.sample.block_weights), self.absorption.coefficients[0]
        between = factorize_columns(found, sizes, centre=False).triangle
        return np.vstack([self.span.root, np.pad(between, ((0, 0), (1, 0)))])


class AbsorbedFit(NamedTuple):
    within: Within
    outcome: Column
    columns: list[Column]  # with _cons
    regression: Regression

    @classmethod
    def of(cls, within: Within, outcome: Column, columns: Sequence[Column]) -> "AbsorbedFit":
        span = within.span
        marked = [*span.omitting(columns), CONSTANT]
        return cls(within, outcome, marked, span.regress(span.of(outcome), span.of(*marked)))

    @property
    def rank(self) -> int:
        return len(self.regression.b)

    @property
    def within_squares(self) -> float:
        return self.within.span.centred_squares(self.within.span.of(self.outcome))

    def statistics(self, total: float, absorbed: int) -> dict[str, Result]:
        """Those of a regression with this total sum of squares, and that many more coefficients."""
        nobs, rss = self.within.span.sample.nobs, self.regression.rss
        results = fit_statistics(nobs, self.rank + absorbed, True, max(total - rss, 0), rss)
        null = fit_statistics(nobs, 1, True, 0, self.within_squares)["ll"]  # with the effects alone
        return results | {"df_m": self.rank - 1, "rank": self.rank, "ll_0": null}

    def variance(self, vce: Vce, absorbed: int) -> tuple[Floats, dict[str, Result]]:
        """`absorbed` is the degrees of freedom that the effects cost, beyond _cons."""
        return small_sample_variance(self.within.span, self.regression, vce, self.rank + absorbed)

    def effects_test(self) -> float:
        """F, that the groups of the one effect have the same intercept."""
        span, groups = self.within.span, self.within.effects[0].groups
        pooled = span._replace(root=triangle_of(self.within.pooled()))
        restricted = pooled.regress(span.of(self.outcome), span.of(*self.columns)).rss
        mse = ratio(self.regression.rss, span.sample.nobs - self.rank - groups + 1)
        return ratio(restricted - self.regression.rss, (groups - 1) * mse)

    def estimates(
        self, data: Dataset, variance: Floats, results: dict[str, Result], model: Model
    ) -> Estimates:
        slopes = self.rank - 1
        chi2 = joint_chi2(self.regression.b[:slopes], variance[:slopes, :slopes])
        results = results | {"F": chi2 / slopes if slopes else 0.0, "depvar": self.outcome.name}
        return linear_estimates(
            data, self.within.span, self.columns, self.regression.b, variance, results, model
        )


def linear_estimates(
    data: Dataset,
    span: Span,
    columns: Sequence[Column],
    b: Floats,
    variance: Floats,
    results: dict[str, Result],
    model: Model,
) -> Estimates:
    mark = data.mark(span.sample.rows)
    if "N_clust" in results:  # too few clusters, or effects nested in them, leave the variance singular
        results = results | {"rank": int(nonsingular_rows(variance, 1e-10).sum())}
    return Estimates(
        *padded(columns, b, variance), tuple(columns), results, mark, model, omission_notes(columns)
    )


def small_sample_variance(
    span: Span, regression: Regression, vce: Vce, rank: int
) -> tuple[Floats, dict[str, Result]]:
    """As `regress` would give for a model with `rank` coefficients."""
    nobs = span.sample.nobs
    results: dict[str, Result] = {"df_r": nobs - rank, "vce": vce.kind}
    if vce.kind not in ("robust", "cluster"):
        return regression.bread * ratio(regression.rss, nobs - rank), results
    meat = span.meat(regression.influence, regression.residual, vce)
    scale, robust_results = small_sample_factor(meat, vce, nobs, rank)
    return scale * meat.matrix, results | robust_results


def effect_of(variables: Sequence[Variable], rows: Rows) -> Effect:
    """An intercept for each combination of the variables."""
    return Effect(*narrow_codes([variable.sort_key(rows) for variable in variables]))


@dataclass(frozen=True, eq=False)
class GroupModel(Model):
    """A linear model with an effect for each value of one variable."""

    group: str
    effects: Floats  # in the order of its values in the estimation sample

    def part(self, fit: Estimates, data: Dataset, rows: Rows, name: str) -> Floats:
        """One of: effect, fitted (xb plus the effect), error, and combined (the effect plus the error)."""
        index = fit.indexes(data, rows)[0]
        if name == "combined":
            combined: Floats = outcome_values(fit, data, rows) - index
            return combined
        sample = rows_where(data.rows, data.marked(fit.sample))
        effect, values = effect_of([data[self.group]], sample), np.full(data.nobs, math.nan)
        if effect.groups != len(self.effects):
            raise StataError(459, "data have changed since estimation", hint="fit the model again")
        values[sample] = effect.spread(self.effects)
        if name == "effect":
            return values[rows]
        fitted: Floats = index + values[rows]
        return fitted if name == "fitted" else outcome_values(fit, data, rows) - fitted


@dataclass(frozen=True, eq=False)
class AregModel(GroupModel):
    statistics = "XB STDP DResiduals D XBD Residuals SCore"

    def predict(self, fit: Estimates, data: Dataset, rows: Rows, statistic: str, argument: str) -> Prediction:
        if statistic in ("xb", "stdp"):
            return super().predict(fit, data, rows, statistic, argument)
        part, label = {
            "d": ("effect", f"d[{self.group}]"),
            "xbd": ("fitted", f"Xb + d[{self.group}]"),
            "dresiduals": ("combined", f"d[{self.group}] + residual"),
        }.get(statistic, ("error", "Residuals"))
        return Prediction(self.part(fit, data, rows, part), label)


@dataclass(frozen=True, eq=False)
class ResidualModel(Model):
    """For `reghdfe`, whose effects follow from the residuals that it saved in e(resid)."""

    statistics = "XB STDP DResiduals D XBD Residuals SCore"

    def predict(self, fit: Estimates, data: Dataset, rows: Rows, statistic: str, argument: str) -> Prediction:
        if statistic in ("xb", "stdp"):
            return super().predict(fit, data, rows, statistic, argument)
        if not fit.macro("resid"):
            raise StataError(9, "you must add the resid option to reghdfe before running this prediction")
        residuals = data[fit.macro("resid")].numbers(rows)
        fitted, index = outcome_values(fit, data, rows) - residuals, fit.indexes(data, rows)[0]
        return {
            "d": Prediction(fitted - index, "d[fixed effects]"),
            "xbd": Prediction(fitted, "Xb + d[fixed effects]"),
            "dresiduals": Prediction(fitted - index + residuals, "d[fixed effects] + residual"),
        }.get(statistic, Prediction(residuals, "Residuals"))
