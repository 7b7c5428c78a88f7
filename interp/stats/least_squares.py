"""Least squares by QR over blocks of rows, so that the design matrix is never held whole."""

from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np

from interp.stats.arrays import Array, Floats, Ints, Mask, blocks
from interp.stats.blockwise import BLOCK_CELLS, Reader, Values, block_size
from interp.stats.compensated import compensated_sum, exact_product
from interp.stats.threads import map_threads

# A column goes when less than this share of its variation is left unexplained by the others.
COLLINEARITY_TOLERANCE = 1e-9
_LEAST_EIGENVALUE = 1e-3  # of scaled cross products; its reciprocal multiplies their rounding errors

# Writes one block of rows into an array that has a row for each variable.
Fill = Callable[[slice, Floats], None]


class Factor(NamedTuple):
    """Everything that least squares needs to know about some columns."""

    triangle: Floats  # R, with R'R the weighted cross products about `means`
    means: Floats  # zeros if the columns were not centred
    total_weight: float


class Solution(NamedTuple):
    slopes: Floats
    inverse_root: Floats  # T, with TT' the inverse of the cross products
    residual_ss: float
    model_ss: float


def factorize(fill: Fill, count: int, width: int, weights: Values | None, *, centre: bool = True) -> Factor:
    """Factor `count` rows of `width` columns in one pass."""
    parts = blocks(count, block_size(width + 1))
    # Shifting by one row keeps the digits of data far from zero, and makes constant columns exactly zero.
    # A leading column of ones then does the exact centring.
    origin = np.zeros((width, 1))
    if centre and len(parts) > 1:
        fill(slice(0, 1), origin)

    def of_block(part: slice) -> Floats:
        block = np.empty((width + 1, part.stop - part.start))
        block[0] = centre
        fill(part, block[1:])
        if centre and len(parts) == 1:
            origin[:] = block[1:, :1]
        block[1:] -= origin
        if weights is not None:
            block *= np.sqrt(weights[part])
        return (triangle_of if len(parts) == 1 else _quick_triangle)(block.T if centre else block[1:].T)

    def merge(run: slice) -> Floats:
        return _stack([of_block(part) for part in parts[run]])

    whole = (
        of_block(*parts) if len(parts) == 1 else _stack(map_threads(merge, blocks(len(parts), 2), least=4))
    )
    total = float(count if weights is None else weights.sum())
    if not centre:
        return Factor(whole, origin[:, 0], total)
    return Factor(whole[1:, 1:], origin[:, 0] + whole[0, 1:] / whole[0, 0], total)


def factorize_columns(
    columns: Sequence[Values] | Floats, weights: Values | None, *, centre: bool = True
) -> Factor:
    """`factorize` for separate columns."""

    def fill(part: slice, out: Floats) -> None:
        for row, column in zip(out, columns, strict=True):
            row[:] = column[part]

    return factorize(fill, len(columns[0]), len(columns), weights, centre=centre)


def factorize_read(at: Reader, count: int, width: int, weights: Values | None, *, centre: bool) -> Factor:
    """`factorize` for a matrix that is read by blocks."""
    return factorize(lambda part, out: np.copyto(out, at(part)), count, width, weights, centre=centre)


def factorize_grouped(
    fill: Fill, codes: Array, examples: Floats, varying: Ints, weights: Values | None, *, centre: bool = True
) -> Factor:
    """`factorize` where most columns, such as a factor's dummies, are constant within groups of rows.

    `examples` has every column's value on one row of each group, and `fill` gives only the `varying` columns.
    Cross products are those within the groups, in which the others take no part, plus those of groups' means.
    """
    (width, groups), origins = examples.shape, examples[varying]

    def fill_from(centres: Floats, part: slice, out: Floats) -> None:
        fill(part, out)
        out -= origins.take(codes[part], axis=1)  # first, to keep the digits of data far from zero
        out -= centres.take(codes[part], axis=1)

    def group_sums(part: slice) -> Floats:
        block = np.ones((len(varying) + 1, part.stop - part.start))
        fill_from(np.zeros_like(origins), part, block[1:])
        if weights is not None:
            block *= weights[part]
        return np.array([np.bincount(codes[part], column, groups) for column in block])

    sums = np.sum(map_threads(group_sums, blocks(len(codes), max(1 << 15, 16 * groups))), axis=0)
    shifts, within = sums[1:] / sums[0], np.zeros((len(varying), width))
    within[:, varying] = factorize(
        partial(fill_from, shifts), len(codes), len(varying), weights, centre=False
    ).triangle
    origin = examples[:, 0] * centre
    means = examples - origin[:, None]
    means[varying] += shifts
    between = factorize_columns(means, sums[0], centre=centre)
    return Factor(_stack([between.triangle, within]), origin + between.means, between.total_weight)


def independent_columns(triangle: Floats, *, in_order: bool) -> Mask:
    """Which columns to keep. Like Stata, sweep either in order or on the largest remaining diagonal."""
    is_clear: Mask = triangle.diagonal() ** 2 > 1e-4 * sums_of_squares(triangle)
    if np.count_nonzero(is_clear) == len(is_clear):
        return is_clear
    return sweep(triangle.T @ triangle, in_order=in_order, tie=1e-10)


def sweep(products: Floats, *, in_order: bool, tie: float) -> Mask:
    """The columns that survive a sweep. Of diagonals within a share `tie` of the largest, take the first."""
    original, products = np.diagonal(products), products.copy()
    keep, waiting = np.zeros(len(original), bool), np.ones(len(original), bool)
    for step in range(len(original)):
        left = np.where(waiting, np.diagonal(products), -np.inf)
        pivot = step if in_order else int(np.argmax(left >= left.max() - tie * abs(left.max())))
        waiting[pivot] = False
        if left[pivot] > COLLINEARITY_TOLERANCE * original[pivot]:
            keep[pivot] = True
            products -= np.outer(products[pivot], products[pivot]) / left[pivot]
    return keep


def running_products(x: Floats, weights: Floats | None, *, centre: bool) -> Floats:
    """Cross products of the rows of `x`, added one observation at a time, rounding errors and all."""
    weights = np.ones(x.shape[1]) if weights is None else weights
    if centre:
        x = x - (np.cumsum(x * weights, axis=1)[:, -1:] / weights.sum())
    total = np.zeros((len(x), len(x)))
    for part in blocks(len(weights), max(BLOCK_CELLS // total.size, 1)):
        terms = np.einsum("in,jn->nij", x[:, part], x[:, part], order="C") * weights[part, None, None]
        terms[0] += total
        total = np.add.reduce(terms, axis=0)
    return total


def sums_of_squares(triangle: Floats) -> Floats:
    """That of each column of a factor."""
    squares: Floats = np.vecdot(triangle.T, triangle.T)
    return squares


def solve(triangle: Floats, keep: Mask) -> Solution:
    """Regress the factor's last column on those of the others that `keep` marks."""
    if np.count_nonzero(keep) < len(keep):
        triangle = restrict(triangle, np.append(keep, True))
    inverse_root = np.linalg.inv(triangle[:-1, :-1]).astype(float, copy=False)
    projection = triangle[:-1, -1]
    return Solution(
        inverse_root @ projection, inverse_root, float(triangle[-1, -1] ** 2), float(projection @ projection)
    )


def restrict(triangle: Floats, keep: Mask | Ints) -> Floats:
    """The factor of some of the columns."""
    return triangle_of(triangle[:, keep])


def regress_last(factor: Factor) -> Solution:
    """Regress the factor's last column on the others, leaving out any that repeat earlier ones."""
    return solve(factor.triangle, independent_columns(factor.triangle[:-1, :-1], in_order=True))


def is_inexact(triangle: Floats, keep: Mask, solution: Solution) -> bool:
    """Whether nearly collinear columns may have cost some slope its eleventh digit."""
    root = solution.inverse_root
    if len(root) < 2:
        return False
    sizes, spreads = np.sqrt(sums_of_squares(triangle)[:-1][keep]), np.sqrt(sums_of_squares(root.T))
    if (sizes * spreads).max() < 100:
        return False
    # The first-order bound of Higham, Accuracy and Stability of Numerical Algorithms, section 20.1.
    from_residuals = abs(root @ root.T) @ sizes * np.sqrt(solution.residual_ss)
    errors = np.finfo(float).eps * (spreads * (sizes @ abs(solution.slopes)) + from_residuals)
    return bool((errors > 1e-11 * abs(solution.slopes)).any())


def refine(
    block_at: Callable[[slice], Floats], count: int, b: Floats, root: Floats, weights: Values | None
) -> tuple[Floats, float]:
    """Better coefficients and their residual sum of squares, from residuals summed in twice the precision.

    `block_at` gives the regressors and then the outcome; `root` is L, with LL' the inverse of X'WX.
    """

    def products(part: slice) -> Floats:
        block = block_at(part)
        residuals, lost = compensated_sum(*exact_product(block, np.append(-b, 1)[:, None]))
        block[-1] = residuals
        if weights is not None:
            residuals, slip = exact_product(residuals, weights[part])
            lost = lost * weights[part] + slip
        terms, errors = exact_product(block, residuals)
        return np.array(compensated_sum(terms.T, (errors + block * lost).T))

    for _ in range(2):
        sums = np.array(map_threads(products, blocks(count, block_size(4 * len(b)))))
        totals = compensated_sum(sums[:, 0], sums[:, 1])[0]
        step = root.T @ totals[:-1]
        b = b + root @ step
    return b, max(float(totals[-1] - step @ step), 0.0)


def triangle_of(matrix: Floats) -> Floats:
    """The square R of a QR decomposition."""
    count, width = matrix.shape
    packed = np.linalg.qr(matrix, mode="raw")[0].T[:width]  # mode "r" would build its mask anew each time
    return np.where(
        _upper(width), np.pad(packed, ((0, width - count), (0, 0))) if count < width else packed, 0
    )


@lru_cache(maxsize=8)
def _upper(width: int) -> Mask:
    return np.tri(width, dtype=bool).T


def _quick_triangle(matrix: Floats) -> Floats:
    """The same R, from Cholesky in a third of the time, where that keeps 12 digits or more."""
    products = matrix.T @ matrix
    lengths = np.sqrt(np.diagonal(products))
    in_range = 1e-100 < lengths.min() <= lengths.max() < 1e100
    if in_range and np.linalg.eigvalsh(products / np.outer(lengths, lengths))[0] > _LEAST_EIGENVALUE:
        return np.linalg.cholesky(products).T.astype(float, copy=False)
    return triangle_of(matrix)


def _stack(triangles: list[Floats]) -> Floats:
    return triangles[0] if len(triangles) == 1 else triangle_of(np.concatenate(triangles))
