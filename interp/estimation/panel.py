"""The within, between and random-effects transforms, all from one set of panel means."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from interp.data.dataset import Dataset
from interp.data.variable import Variable
from interp.errors import StataError, insufficient_observations
from interp.estimation.absorbed import GroupModel, Within, effect_of
from interp.estimation.columns import Column
from interp.estimation.estimates import Estimates, Prediction, Result
from interp.estimation.sample import Sample
from interp.estimation.span import Regression, Span, ratio
from interp.stats.absorption import Effect
from interp.stats.arrays import Floats, Rows, count_rows
from interp.stats.blockwise import assembled
from interp.stats.least_squares import factorize_read, triangle_of


class Components(NamedTuple):
    """The variances of the panel effect and of the error."""

    u: float
    e: float

    @property
    def results(self) -> dict[str, Result]:
        roots = {"sigma_u": self.u, "sigma_e": self.e, "sigma": self.u + self.e}
        return {**{name: math.sqrt(value) for name, value in roots.items()}, "rho": ratio(self.u, sum(self))}

    def theta(self, sizes: Floats) -> Floats:
        """The share of a panel's mean that GLS subtracts."""
        return 1 - np.sqrt(self.e / (sizes * self.u + self.e))


class Panels(NamedTuple):
    variable: Variable
    within: Within
    sizes: Floats  # observations in each panel

    @classmethod
    def of(cls, data: Dataset, columns: Sequence[Column], sample: Sample, variable: Variable) -> "Panels":
        """The outcome is the last of the columns."""
        effect = effect_of([variable], sample.rows)
        within = Within.of(data, columns, sample, [effect])
        sizes = effect.sums(sample.raw_weights if sample.weight_kind == "fweight" else None)
        return cls(variable, within, sizes)

    @property
    def effect(self) -> Effect:
        return self.within.effects[0]

    def means(self, panels: Rows) -> Floats:
        """A row for each column of the span."""
        found = self.within.absorption
        means = np.ones((len(found.means) + 1, count_rows(panels)))
        np.add(found.coefficients[0][:, panels], found.means[:, None], out=means[1:])
        return means

    def mean_of(self, loadings: Floats) -> Floats:
        """Each panel's, of one combination of the columns."""
        return assembled(len(self.sizes), lambda part: loadings[:, 0] @ self.means(part))

    def root(self, weights: Floats | None, *, centre: bool = False) -> Floats:
        """Of the cross products of the panels' means."""
        width = len(self.within.span.columns)
        return factorize_read(self.means, len(self.sizes), width, weights, centre=centre).triangle

    def between(self, *, by_size: bool = False) -> Span:
        """A row for each panel, weighted `by_size` or equally."""
        sample = Sample(slice(0, len(self.sizes)), *((self.sizes, "aweight") if by_size else ()))

        def fill(part: slice, out: Floats) -> None:
            out[:] = self.means(part)[1:]

        span = Span.filled(self.within.span.columns[1:], fill, sample)
        return span.flattened(self.within.absorption.squares / self.sizes.mean())

    def quasi_demeaned(self, theta: Floats) -> Span:
        """Each row less `theta` times its panel's mean."""
        span, overall = self.within.span, np.append(1, self.within.absorption.means)
        root = triangle_of(np.vstack([self.root(self.sizes * (1 - theta) ** 2), span.root[1:]]))
        is_constant = self.within.absorption.squares == 0
        root[1:, 1:] *= ~is_constant

        def block_at(part: slice) -> Floats:
            codes = self.effect.codes[part].astype(np.intp)
            return np.asarray(span.block_at(part) + self.means(codes) * (1 - theta[codes]) - overall[:, None])

        return span._replace(root=root, block_at=block_at)

    def results(self, outcome: Floats, residual: Floats) -> dict[str, Result]:
        """The panels' sizes, and the three squared correlations of the outcome with its prediction."""
        pair, span = np.hstack([outcome, outcome - residual]), self.within.span
        overall, between = self.within.pooled()[1:] @ pair, self.root(None, centre=True) @ pair
        scales = np.sum(overall**2, axis=0)
        deviations = {"r2_w": span.root[1:] @ pair, "r2_b": between, "r2_o": overall}
        return {
            name: _correlation(values, scales) ** 2 for name, values in deviations.items()
        } | self.counts()

    def counts(self) -> dict[str, Result]:
        return {"N": self.within.span.sample.nobs} | panel_counts(self.variable, self.sizes)

    def fixed_effects(self, outcome: Floats, residual: Floats, mse: float) -> dict[str, Result]:
        """The spread of the estimated effects, and their correlation with the prediction."""
        effects, pair = (
            self.within.effects_on(residual)[0],
            self.within.pooled()[1:] @ np.hstack([residual, outcome - residual]),
        )
        pair[: len(residual) - 1, 0] = 0  # what is left of the residual is the effects
        spread = float(np.var(effects, ddof=1)) if len(effects) > 1 else math.nan
        return Components(spread, mse).results | {"corr": _correlation(pair, np.zeros(2))}


def panel_counts(variable: Variable, sizes: Floats) -> dict[str, Result]:
    return {
        "N_g": len(sizes),
        "g_min": sizes.min(),
        "g_avg": sizes.mean(),
        "g_max": sizes.max(),
        "Tbar": 1 / np.mean(1 / sizes),
        "Tcon": int(sizes.min() == sizes.max()),
        "ivar": variable.name,
    }


def _correlation(deviations: Floats, scales: Floats) -> float:
    """Of two columns; missing if either is mere rounding beside its sum of squares in `scales`."""
    products = deviations.T @ deviations
    if (np.diagonal(products) <= 1e-20 * scales).any():
        return math.nan
    return float(products[0, 1] / math.sqrt(products[0, 0] * products[1, 1]))


def error_variance(panels: Panels, within_rss: float, rank: int) -> float:
    """From the within regression, whose `rank` counts _cons."""
    variance = ratio(within_rss, panels.sizes.sum() - len(panels.sizes) - rank + 1)
    if math.isnan(variance):
        raise insufficient_observations()
    if variance <= 1e-20 * panels.within.absorption.squares[-1] / panels.sizes.sum():
        raise StataError(459, "the outcome has no error within panels", hint="use the option be")
    return variance


def swamy_arora(panels: Panels, between: Regression, error: float) -> Components:
    total = between.rss / _between_df(panels, between)
    return Components(max(total - error * float(np.mean(1 / panels.sizes)), 0), error)


def baltagi_chang(
    panels: Panels, between: Regression, x: Floats, error: float, *, adjusted: bool = True
) -> Components:
    """For small, unbalanced panels. As in Stata, the between regression on `x` is unweighted."""
    sizes, basis = panels.sizes, panels.between(by_size=True).orthonormal(x)
    rss = sizes @ panels.mean_of(between.residual) ** 2
    if not adjusted:  # for degrees of freedom
        return Components(max(float((rss - len(sizes) * error) / sizes.sum()), 0), error)
    leverage = np.sum((panels.root(sizes**2) @ basis) ** 2) / sizes.mean()
    effect = (rss - _between_df(panels, between) * error) / (sizes.sum() - leverage)
    return Components(max(float(effect), 0), error)


def _between_df(panels: Panels, between: Regression) -> int:
    if len(panels.sizes) <= len(between.b):
        raise insufficient_observations()
    return len(panels.sizes) - len(between.b)


def breusch_pagan(panels: Panels, outcome: Floats, x: Floats) -> float:
    """The LM test of no panel effects, in Baltagi and Li's form for unbalanced panels."""
    pooled, sizes = panels.within.span._replace(root=panels.within.pooled()).regress(outcome, x), panels.sizes
    excess = np.sum((sizes * panels.mean_of(pooled.residual)) ** 2) / pooled.rss - 1
    return float(sizes.sum() ** 2 / 2 * excess**2 / (sizes @ sizes - sizes.sum()))


@dataclass(frozen=True, eq=False)
class PanelModel(GroupModel):
    statistics = "XB STDP UE XBU U E"

    def predict(self, fit: Estimates, data: Dataset, rows: Rows, statistic: str, argument: str) -> Prediction:
        if statistic in ("xb", "stdp"):
            return super().predict(fit, data, rows, statistic, argument)
        u, e = f"u[{self.group}]", f"e[{self.group},t]"
        parts = {"u": ("effect", u), "e": ("error", e), "xbu": ("fitted", f"Xb + {u}")}
        part, label = parts.get(statistic, ("combined", f"{u} + {e}"))
        return Prediction(self.part(fit, data, rows, part), label)


def predicted_effects(panels: Panels, residual: Floats, components: Components) -> PanelModel:
    """With the best linear predictions of random effects."""
    reliability = 1 - (1 - components.theta(panels.sizes)) ** 2
    return PanelModel(panels.variable.name, reliability * panels.mean_of(residual))
