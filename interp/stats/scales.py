"""Principal components, sampling adequacy and Cronbach's alpha."""

from typing import NamedTuple

import numpy as np

from interp.stats.arrays import Floats, Mask, Rows
from interp.stats.blockwise import Reader, total
from interp.stats.correlation import correlations


def principal_axes(matrix: Floats) -> tuple[Floats, Floats]:
    """Eigenvalues from the largest down, and their vectors as columns, each with a positive sum."""
    values, vectors = np.linalg.eigh(matrix)
    values, vectors = values[::-1], vectors[:, ::-1]
    sums = vectors.sum(axis=0)
    deciding = np.where(
        abs(sums) > 1e-10, sums, vectors[(abs(vectors) > 1e-10).argmax(axis=0), range(len(values))]
    )
    return np.where(abs(values) > 1e-14 * abs(values).max(), values, 0), vectors * np.sign(deciding)


def multiple_correlations(rho: Floats) -> Floats:
    """The R-squared of each variable on the others."""
    squared: Floats = 1 - 1 / np.diagonal(np.linalg.inv(rho))
    return squared


def sampling_adequacy(rho: Floats) -> tuple[Floats, float]:
    """The Kaiser-Meyer-Olkin measure of each variable, and overall."""
    plain, partial = (
        (each**2).sum(axis=0) - 1 for each in (rho, correlations(np.linalg.inv(rho).astype(float)))
    )
    return plain / (plain + partial), float(plain.sum() / (plain + partial).sum())


class Pairwise(NamedTuple):
    """Moments of each pair of items, from the cases that have both."""

    counts: Floats
    covariances: Floats
    correlations: Floats

    @classmethod
    def of(cls, items: Reader, count: int, width: int) -> "Pairwise":
        """`items` has a row for each, with NaN for missing."""
        means = item_means(items, count, width)

        def moments(part: slice) -> Floats:
            x = items(part) - means[:, None]
            known = np.isfinite(x)
            x, flags = np.where(known, x, 0), known.astype(float)
            return np.array([flags @ flags.T, x @ flags.T, x @ x.T, x**2 @ flags.T])

        counts, sums, products, squares = total(count, moments, 2 * width)
        products, squares = products - sums * sums.T / counts, squares - sums**2 / counts
        return cls(counts, products / (counts - 1), products / np.sqrt(squares * squares.T))


def item_means(items: Reader, count: int, width: int) -> Floats:
    sums = total(count, lambda part: (np.nansum(x := items(part), 1), np.isfinite(x).sum(1)), width)
    return np.asarray(np.divide(*sums))


def item_signs(items: Reader, count: int, pairs: Pairwise) -> Floats:
    """The signs of the loadings on the first principal factor of the complete cases, if they have one."""

    def complete(places: Rows) -> Floats:
        return np.where(np.isnan(x := items(places)).any(axis=0), np.nan, x)

    has_gaps = (pairs.counts < count).any()
    rho = (Pairwise.of(complete, count, len(pairs.counts)) if has_gaps else pairs).correlations.copy()
    if np.isfinite(rho).all() and np.linalg.matrix_rank(rho) == len(rho):
        rho -= np.diag(1 - multiple_correlations(rho))
    else:
        rho = np.nan_to_num(pairs.correlations)
    return np.where(principal_axes(rho)[1][:, 0] < 0, -1.0, 1.0)


def reliability(moments: Floats, counts: Floats, chosen: Mask) -> tuple[float, float]:
    """The chosen items' average covariance or correlation, weighted by cases, and their alpha."""
    cells, k = np.ix_(chosen, chosen), int(chosen.sum())
    weights = np.where(np.isfinite(moments), counts, 0)[cells]
    weighted = weights * np.nan_to_num(moments[cells])
    variance = weighted.trace() / weights.trace()
    average = (weighted.sum() - weighted.trace()) / (weights.sum() - weights.trace())
    alpha = k * average / (variance + (k - 1) * average)
    return average, alpha if alpha >= 0 else np.nan
