"""What a fitted generalised linear model predicts, and its residuals."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from interp.data.dataset import Dataset
from interp.errors import StataError, not_implemented
from interp.estimation.columns import Column, find_columns, parse_column
from interp.estimation.design import Regressors
from interp.estimation.estimates import Estimates, Model, Prediction, Request
from interp.estimation.glm import Specification
from interp.estimation.likelihood import Equation
from interp.estimation.sample import Sample
from interp.stats.arrays import Array, Floats, Rows, count_rows, rows_where
from interp.stats.batched_glm import Block, refit_many
from interp.stats.blockwise import part_of
from interp.stats.distributions import normal_quantile
from interp.stats.least_squares import factorize_columns

_LABELS = {
    "pearson": "Pearson residual",
    "deviance": "deviance residual",
    "response": "response residual",
    "working": "working residual",
    "likelihood": "likelihood residual",
    "score": "score",
    "hat": "hat diagonal",
    "cooksd": "Cook's distance",
}


class Residuals:
    """Row-by-row diagnostics, each computed when first asked for."""

    def __init__(
        self, fit: Estimates, spec: Specification, data: Dataset, rows: Rows, scale: float = 1
    ) -> None:
        self.fit, self.spec, self.data, self.rows, self.scale = fit, spec, data, rows, scale
        self.family = spec.distribution
        self.y, self.trials = spec.outcome_at(data, rows), spec.trials_at(data, rows)
        self.eta = fit.indexes(data, rows)[0]
        self.mu = self.family.link.mean(self.eta)
        self.columns = [
            fit.columns[index]
            for index in next(iter(fit.equations.values()))
            if not fit.columns[index].status
        ]

    @cached_property
    def response(self) -> Floats:
        return self.trials * (self.y - self.mu)

    @cached_property
    def pearson(self) -> Floats:
        return self.response / np.sqrt(self.trials * self.family.variance(self.eta, self.mu)[0])

    @cached_property
    def deviance(self) -> Floats:
        squares = np.maximum(self.trials * self.family.deviances(self.y, self.eta), 0)
        signed: Floats = np.sign(self.response) * np.sqrt(squares)
        return signed

    @cached_property
    def working(self) -> Floats:
        return (self.y - self.mu) / self.family.link.slopes(self.eta, self.mu)[0]

    @cached_property
    def score(self) -> Floats:
        return self.trials * self.family.derivatives(self.y, self.eta)[0] / self.scale

    @cached_property
    def weights(self) -> Floats:
        """Those of reweighted least squares."""
        return self.trials * self.family.derivatives(self.y, self.eta, expected=True)[1]

    @cached_property
    def frequencies(self) -> Floats:
        """How many observations each row stands for."""
        kind, name = self.fit.macro("wtype"), self.fit.macro("wexp").removeprefix("=").strip()
        if kind and (kind != "fweight" or name not in self.data):
            raise not_implemented("this statistic after weights other than a variable of frequencies")
        return self.data[name].numbers(self.rows) if kind else np.ones(len(self.y))

    @cached_property
    def hat(self) -> Floats:
        used = Residuals(self.fit, self.spec, self.data, sample_rows(self.fit, self.data))
        regressors, weights = Regressors(self.data, self.columns), used.weights * used.frequencies
        triangle = factorize_columns(regressors.matrix(used.rows), weights, centre=False).triangle
        whitener = np.linalg.inv(triangle).T
        return self.weights * regressors.map_blocks(lambda x: ((whitener @ x) ** 2).sum(axis=0), self.rows)

    @cached_property
    def likelihood(self) -> Floats:
        squares = self.hat * self.pearson**2 / (1 - self.hat) + self.deviance**2
        signed: Floats = np.sign(self.response) * np.sqrt(squares)
        return signed

    @cached_property
    def cooksd(self) -> Floats:
        return self.pearson**2 * self.hat / (self.scale * len(self.columns) * (1 - self.hat) ** 2)

    def partial(self, name: str) -> Floats:
        """The working residual plus one regressor's part of the index."""
        found = find_columns(self.fit.columns, parse_column(name))
        if not found:
            raise StataError(398, f"{name} is not in the model", name)
        part = Regressors(self.data, [self.fit.columns[found[0]]]).times(self.fit.b[found[:1]], self.rows)
        return self.working + part

    def quantile(self, uniforms: Floats) -> Floats:
        """Dunn and Smyth's randomised quantile residuals, which are standard normal under the model."""
        below, through = self.family.cdf(self.y, self.mu, self.trials, self.scale)
        return np.asarray(normal_quantile(np.clip(below + uniforms * (through - below), 1e-300, 1 - 1e-16)))


def data_changed() -> StataError:
    return StataError(459, "the data have changed since the fit", hint="fit the model again")


def sample_rows(fit: Estimates, data: Dataset) -> Rows:
    rows = rows_where(data.rows, data.marked(fit.sample))
    if not count_rows(rows):
        raise StataError(459, "the estimation sample is no longer in memory", hint="fit the model again")
    return rows


@dataclass(frozen=True, eq=False)
class GeneralizedModel(Model):
    spec: Specification
    scale: float = 1.0  # the dispersion

    statistics = (
        "Mu XB Eta STDP Pearson Deviance Response Working Likelihood SCore Hat LEVerage Cooksd"
        " PARTial(string) RQuantile"
    )
    modifiers = "STAndardized STUdentized"
    lacks = "Anscombe ADJusted MODified"
    default_statistic = "mu"

    @property
    def default_note(self) -> str:  # type: ignore[override]
        return f"predicted mean {self.spec.outcome}"

    @property
    def mean_label(self) -> str:
        return f"Predicted mean {self.spec.outcome}"

    def offset(self, data: Dataset, rows: Rows) -> Floats | float:
        offset = self.spec.offset_at(data, rows)
        return 0.0 if offset is None else offset

    def response(self, fit: Estimates, statistic: str) -> Callable[[Floats], Floats] | None:
        if statistic != self.default_statistic:
            return super().response(fit, "xb" if statistic == "eta" else statistic)
        trials = self.spec.trials
        if isinstance(trials, str):
            raise not_implemented("this use of a model whose trials vary by row")
        return lambda indexes: trials * self.spec.distribution.link.mean(indexes[0])

    def response_variables(self) -> tuple[str, ...]:
        return (self.spec.trials,) if isinstance(self.spec.trials, str) else ()

    def response_to(self, fit: Estimates, request: Request) -> Callable[[Floats], Floats] | None:
        if self.response_variables() and request.statistic == self.default_statistic:
            return lambda indexes: indexes[1] * self.spec.distribution.link.mean(indexes[0])
        return super().response_to(fit, request)

    def residuals(self, fit: Estimates, data: Dataset, rows: Rows) -> Residuals:
        return Residuals(fit, self.spec, data, rows, self.scale)

    def predictions(self, fit: Estimates, data: Dataset, rows: Rows, request: Request) -> list[Prediction]:
        statistic = "hat" if request.statistic == "leverage" else request.statistic
        if statistic == self.default_statistic:
            means = self.spec.distribution.link.mean(fit.indexes(data, rows)[0])
            return [Prediction(self.spec.trials_at(data, rows) * means, self.mean_label)]
        if statistic not in (*_LABELS, "partial", "rquantile"):
            return super().predictions(fit, data, rows, request)
        residuals = self.residuals(fit, data, rows)
        if statistic == "partial":
            return [
                Prediction(residuals.partial(request.argument), f"partial residual of {request.argument}")
            ]
        if statistic == "rquantile":
            assert request.uniforms is not None
            return [Prediction(residuals.quantile(request.uniforms(count_rows(rows))), "quantile residual")]
        values = getattr(residuals, statistic)
        if request.options.get("standardized"):
            values = values / np.sqrt(1 - residuals.hat)
        if request.options.get("studentized"):
            values = values / np.sqrt(self.scale)
        return [Prediction(values, _LABELS[statistic])]

    def refit(self, fit: Estimates, data: Dataset, counts: Array) -> Floats:
        """b for each row of `counts` (how often each sample row is taken); NaN where the fit fails."""
        rows = sample_rows(fit, data)
        fitted = [index for index, column in enumerate(fit.columns) if not column.status]
        slopes: list[Column] = [fit.columns[index] for index in fitted if not fit.columns[index].is_constant]
        equation = Equation(data, slopes, Sample(rows), "", constant=len(slopes) < len(fitted))
        if equation.width < len(fitted):
            raise data_changed()
        y, offset, trials = (
            self.spec.outcomes(data, rows),
            self.offset(data, rows),
            self.spec.trials_at(data, rows),
        )

        def block_at(part: slice) -> Block:
            return Block(equation.basis(part), y[part], part_of(offset, part), part_of(trials, part))

        thetas = refit_many(self.spec.distribution, block_at, counts, equation.parameters(fit.b[fitted]))
        b = np.zeros((len(counts), len(fit.b)))
        b[:, fitted] = thetas @ equation.root.T
        b[np.isnan(thetas).any(axis=1)] = np.nan
        return b
