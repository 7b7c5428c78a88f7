"""Refits a model to many resamples at once. A resample is how often it takes each row of the sample."""

from collections.abc import Callable
from functools import partial
from typing import Protocol, runtime_checkable

import numpy as np

from interp.data.dataset import Dataset
from interp.estimation.estimates import Estimates
from interp.estimation.linear import LinearModel
from interp.stats.arrays import Array, Floats, blocks
from interp.stats.blockwise import add_up

Refit = Callable[[Array], Floats]

_CACHED_CELLS = 1 << 17
_SINGULAR = 1e-9  # the eigenvalues of the full sample are all 1


@runtime_checkable
class Refittable(Protocol):
    def refit(self, fit: Estimates, data: Dataset, counts: Array) -> Floats:
        """b for each row of `counts`, which has a column for each row of the sample; NaN where it fails."""
        ...


def batched_refit(fit: Estimates, data: Dataset) -> Refit | None:
    """A function from counts to coefficients, for models that have one. `data` holds only the sample."""
    if "wtype" in fit.results:
        return None
    if isinstance(fit.model, Refittable):
        return partial(fit.model.refit, fit, data)
    if not isinstance(fit.model, LinearModel) or fit.macro("cmd") != "regress":
        return None
    return partial(_refit_linear, fit, fit.model, data)


def _refit_linear(fit: Estimates, model: LinearModel, data: Dataset, counts: Array) -> Floats:
    """On the orthonormal regressors and the residuals, normal equations lose nothing."""
    fitted, block_at = [not column.status for column in fit.columns], model.whitened(fit, data, data.rows)
    width = len(model.regressors) + 1
    first, second = np.triu_indices(width)

    def of_block(part: slice) -> Floats:
        block, weights = block_at(part), counts[:, part].astype(float)
        if width > 2 * len(counts):  # too few resamples to repay the products of each row
            return np.array([((block * each) @ block.T)[first, second] for each in weights])
        sums: Floats = weights @ (block[first] * block[second]).T
        return sums

    size = max(_CACHED_CELLS // (width if width > 2 * len(counts) else len(first)), 64)
    products = np.empty((len(counts), width, width))
    products[:, first, second] = products[:, second, first] = add_up(blocks(data.nobs, size), of_block)
    gram, moments = products[:, :-1, :-1], products[:, :-1, -1:]
    solvable = np.linalg.eigvalsh(gram).min(axis=1, initial=1) > _SINGULAR
    result = np.where(solvable[:, None], fit.b, np.nan)
    result[np.ix_(solvable, fitted)] += (
        np.linalg.solve(gram[solvable], moments[solvable])[..., 0] @ model.root.T
    )
    return result
