"""Maximum likelihood for models whose rows are independent and depend on the parameters by linear indexes.

A model supplies a Density. Maximising, variances and the iteration log are shared.
"""

import threading
from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol

import numpy as np

from interp.data.dataset import Dataset
from interp.data.formats import general
from interp.errors import StataError, not_implemented
from interp.estimation.collinearity import factor_columns, mark_omitted, omission_notes
from interp.estimation.columns import CONSTANT, Column
from interp.estimation.design import Regressors
from interp.estimation.estimates import Estimates, Result
from interp.estimation.sample import Sample
from interp.estimation.variance import Vce, score_products
from interp.stats.arrays import Array, Floats, Rows, blocks, count_rows, rows_within
from interp.stats.blockwise import Sums, Values, add_up, block_size, is_worth_holding
from interp.stats.distributions import chi2_tail
from interp.stats.least_squares import restrict
from interp.stats.newton import Limits, Maximum, NoAscent, Point, inverse_information, maximize
from interp.stats.threads import map_threads
from interp.stats.wald import wald_statistic


class Density(Protocol):
    """`indexes` has a row for each equation, and a column for each sample row in `part`."""

    def log_likelihoods(self, indexes: Floats, part: Rows) -> Floats: ...

    def derivatives(self, indexes: Floats, part: Rows) -> tuple[Floats, Floats]:
        """In the indexes: the first (equation, row), and minus the second (equation, equation, row)."""
        ...


class Equation:
    """One index, with collinear columns omitted.

    Its parameters are those of centred, orthonormal regressors. Newton's steps are the same in any basis, and
    in this one the Hessian is as well conditioned as the model allows.
    """

    def __init__(
        self, data: Dataset, columns: Sequence[Column], sample: Sample, name: str, *, constant: bool = True
    ) -> None:
        if sample.raw_weights is not None and sample.raw_weights.min(initial=0) < 0:
            raise not_implemented("a likelihood with negative importance weights")
        self.rows = sample.rows
        live = [column for column in columns if not column.status]
        marked, self.means, inverse_root = list(columns), np.zeros(0), np.zeros((0, 0))
        if live:
            factor = factor_columns(data, live, sample, centre=constant)
            marked, keep = mark_omitted(columns, factor.triangle)
            triangle = restrict(factor.triangle, keep) if keep.any() else inverse_root
            self.means, inverse_root = factor.means[keep], np.linalg.inv(triangle) * factor.total_weight**0.5
        self.regressors = Regressors(data, [column for column in marked if not column.status])
        self.width = len(self.means) + constant
        self.block_width = self.width  # how many rows a block's arrays have
        self.whitener = inverse_root.T.astype(float)
        self.root = np.eye(self.width)  # b = root @ theta
        self.root[: len(self.means), : len(self.means)] = inverse_root
        if constant:
            self.root[-1, :-1] = -self.means @ inverse_root
        self.columns = [column._replace(equation=name) for column in marked + [CONSTANT] * constant]
        self._keeps_all = is_worth_holding(sample.size, self.width)  # or it is computed on each pass
        self._kept: dict[tuple[int, int], Floats] = {}
        self._latest = threading.local()  # or else each thread keeps the block that it is working on

    @classmethod
    def free(cls, data: Dataset, sample: Sample, name: str) -> "Equation":
        """A parameter such as /lnalpha."""
        equation = cls(data, [], sample, "/")
        equation.columns = [Column((CONSTANT.factors[0]._replace(name=name),), "/")]
        return equation

    def parameters(self, b: Floats) -> Floats:
        """Those that give the coefficients `b`."""
        return np.linalg.solve(self.root, b).astype(float)

    def basis(self, part: slice) -> Floats:
        """The orthonormal regressors of a block, a row for each. Read only."""
        key = part.start, part.stop
        kept: dict[tuple[int, int], Floats] = (
            self._kept if self._keeps_all else vars(self._latest).setdefault("kept", {})
        )
        if key in kept:
            return kept[key]
        if not self._keeps_all:
            kept.clear()
        kept[key] = self.basis_at(part)
        return kept[key]

    def basis_at(self, places: Rows) -> Floats:
        """The same for any places in the sample, computed afresh."""
        x = self.regressors.matrix(rows_within(self.rows, places))
        x -= self.means[:, None]
        z = np.empty((self.width, x.shape[1]))
        np.matmul(self.whitener, x, out=z[: len(x)])
        z[len(x) :] = 1
        return z

    def index(self, theta: Floats, part: slice) -> Floats:
        if not theta[: len(self.means)].any():  # the regressors need not be read
            return np.full(count_rows(part), theta.sum())
        return theta @ self.basis(part)

    def times(self, values: Floats, part: slice) -> Floats:
        """The sums of each row of `values` times each regressor."""
        return values @ self.basis(part).T

    def products(self, weights: Floats, part: slice) -> Floats:
        """The regressors' weighted cross products."""
        return self.times(self.basis(part) * weights, part)


class Likelihood:
    """The objective of `stats.newton` for a density on some equations."""

    def __init__(
        self, equations: Sequence[Equation], density: Density, sample: Sample, offset: Values | None = None
    ) -> None:
        self.equations, self.density, self.sample, self.offset = equations, density, sample, offset
        self.weights = sample.raw_weights if sample.weight_kind == "pweight" else sample.block_weights
        self.size = float(sample.size if self.weights is None else self.weights.sum())
        self.constant = 0.0  # the part of the log likelihood that no parameter changes
        ends = np.cumsum([equation.width for equation in equations]).tolist()
        self.spans = list(map(slice, [0, *ends], ends))
        self.width = ends[-1]
        self.root = np.zeros((self.width, self.width))
        for span, equation in zip(self.spans, equations, strict=True):
            self.root[span, span] = equation.root
        self.parts = blocks(sample.size, block_size(sum(each.block_width for each in equations) + 1))

    def reported(self, theta: Floats) -> Floats:
        return self.root @ theta

    def indexes(self, theta: Floats, part: slice) -> Floats:
        indexes = np.array(
            [each.index(theta[span], part) for span, each in zip(self.spans, self.equations, strict=True)]
        )
        if self.offset is not None:
            indexes[0] += self.offset[part]
        return indexes

    def total(self, per_row: Callable[[slice], Array]) -> float:
        """The weighted sum of values that are computed a block at a time."""
        return sum(map_threads(lambda part: self._weighted(per_row(part), part), self.parts))

    def value(self, theta: Floats) -> float:
        return self.constant + self.total(
            lambda part: self.density.log_likelihoods(self.indexes(theta, part), part)
        )

    def at(self, theta: Floats) -> Point:
        def block(part: slice) -> tuple[float, Floats, Floats]:
            indexes = self.indexes(theta, part)
            value = self._weighted(self.density.log_likelihoods(indexes, part), part)
            return value, *self.sums(*self.density.derivatives(indexes, part), part)

        def along(direction: Floats) -> Callable[[float], float]:
            return lambda length: self.value(theta + length * direction)

        value, gradient, information = self.add_up(block)
        return Point(self.constant + value, gradient, information, along)

    def add_up(self, of_block: Callable[[slice], Sums]) -> Sums:
        return add_up(self.parts, of_block)

    def sums(self, first: Floats, second: Floats, part: slice) -> tuple[Floats, Floats]:
        """A block's gradient and information, from derivatives in the indexes."""
        if self.weights is not None:
            weights = self.weights[part]
            first, second = first * weights, second * weights
        gradient, information = np.empty(self.width), np.empty((self.width, self.width))
        for i, (rows, equation) in enumerate(zip(self.spans, self.equations, strict=True)):
            gradient[rows] = equation.times(first[i : i + 1], part)
            information[rows, rows] = equation.products(second[i, i], part)
            for j, columns in enumerate(self.spans[:i]):
                information[rows, columns] = self.equations[j].times(
                    equation.basis(part) * second[i, j], part
                )
                information[columns, rows] = information[rows, columns].T
        return gradient, information

    def scores(self, theta: Floats, part: slice) -> Floats:
        first, _ = self.density.derivatives(self.indexes(theta, part), part)
        return np.vstack(
            [each.basis(part) * slope for each, slope in zip(self.equations, first, strict=True)]
        )

    def maximum(self, start: Floats, limits: Limits) -> Maximum:
        try:
            return maximize(self, start, limits, unit=min(1, self.size / self.sample.size))
        except NoAscent:
            hint = "the likelihood is undefined or flat here; try rescaling, or a simpler model"
            raise StataError(430, "convergence not achieved", hint=hint) from None

    def _weighted(self, values: Floats, part: slice) -> float:
        return float(values.sum() if self.weights is None else values @ self.weights[part])


class Criterion(NamedTuple):
    """How an iteration log names the objective."""

    name: str

    @classmethod
    def of(cls, vce: Vce) -> "Criterion":
        return cls("log pseudolikelihood" if vce.kind in ("robust", "cluster") else "log likelihood")

    def lines(self, log: Sequence[tuple[float, str]], first: int = 0) -> tuple[str, ...]:
        return tuple(
            f"Iteration {number}:".ljust(15)
            + f"{self.name} = {general(value, 10):>10}"
            + (f"  ({remark})" if remark else "")
            for number, (value, remark) in enumerate(log, first)
        )


def likelihood_estimates(
    data: Dataset,
    likelihood: Likelihood,
    maximum: Maximum,
    vce: Vce,
    *,
    null: float | None = None,
    scale: float = 1,
) -> Estimates:
    """`null` is the constant-only log likelihood, for an LR test. `scale` is the dispersion."""
    sample, theta = likelihood.sample, maximum.theta
    columns = [column for equation in likelihood.equations for column in equation.columns]
    results: dict[str, Result] = {"rank": len(theta), "N": sample.nobs, "ic": len(maximum.log) - 1}
    results |= {"k": len(columns), "k_eq": len(likelihood.equations), "k_dv": 1}
    results |= {"converged": int(maximum.converged), "rc": 0 if maximum.converged else 430}
    results |= {"ll": maximum.point.value, "k_eq_model": 1, "vce": vce.kind}
    variance = inverse_information(maximum.point.information)
    if vce.kind in ("robust", "cluster"):
        meat = score_products(
            lambda part: likelihood.scores(theta, part), len(theta), sample, likelihood.weights, vce.cluster
        )
        units = meat.clusters or sample.nobs
        variance, scale = variance @ meat.matrix @ variance, units / (units - 1) if units > 1 else np.nan
        results |= meat.results(vce)
    fitted = np.array([index for index, column in enumerate(columns) if not column.status], int)
    b, covariance = np.zeros(len(columns)), np.zeros((len(columns),) * 2)
    b[fitted] = likelihood.reported(theta)
    covariance[fitted[:, None], fitted] = scale * likelihood.root @ variance @ likelihood.root.T
    value = maximum.point.value
    if null is not None:
        results["ll_0"] = null
    df, chi2, kind = _model_test(b, covariance, columns, value, None if "vcetype" in results else null)
    results |= {"df_m": df, "chi2": chi2, "p": chi2_tail(df, chi2) if df else np.nan, "chi2type": kind}
    if null is not None:
        results["r2_p"] = 1 - value / null if null else np.nan
    results["crittype"] = Criterion.of(vce).name
    return Estimates(
        b, covariance, tuple(columns), results, data.mark(sample.rows), notes=omission_notes(columns)
    )


def _model_test(
    b: Floats, variance: Floats, columns: list[Column], value: float, null: float | None
) -> tuple[int, float, str]:
    """Its degrees of freedom, chi-squared and kind."""
    slopes = [index for index, column in enumerate(columns) if not (column.status or column.is_constant)]
    if null is not None:
        return len(slopes), max(2 * (value - null), 0.0), "LR"
    chi2, testable = wald_statistic(b[slopes], variance[np.ix_(slopes, slopes)])
    return int(testable.sum()), chi2 if testable.all() else np.nan, "Wald"
