"""Fixed effects, estimated from group sums rather than from indicator columns."""

import math
import operator
from collections.abc import Callable, Iterator, Sequence
from functools import reduce
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from interp.stats.arrays import Array, Floats, Ints, Mask, blocks, count_rows
from interp.stats.blockwise import Values, block_size, parts_of
from interp.stats.grouping import add_by_group
from interp.stats.threads import map_threads

_ROWS_WORTH_THREADS = 100_000
_CROSSING_RUNS = 8


class Effect(NamedTuple):
    """A coefficient for each group: an intercept, or else a slope on `values`."""

    codes: Array  # narrow
    groups: int
    values: Floats | None = None

    @property
    def parts(self) -> list[slice]:
        return parts_of(len(self.codes), 4)

    def sums(self, terms: Values | Mask | None) -> Floats:
        """Of the rows' `terms` or else of ones, times the effect's regressor."""
        sums = np.zeros(self.groups)
        for part in self.parts:
            self.add(sums, np.ones(count_rows(part)) if terms is None else terms[part], part)
        return sums

    def add(self, sums: Floats, terms: Array, part: slice) -> None:
        terms = terms if self.values is None else terms * self.values[part]
        add_by_group(sums[None], self.codes[part], terms.astype(float, copy=False)[None])

    def spread(self, coefficients: Floats, part: slice = slice(None)) -> Floats:
        """What the effect adds to some rows. The last axis of `coefficients` is the groups."""
        added = coefficients.take(self.codes[part], axis=-1, mode="clip")
        return added if self.values is None else added * self.values[part]


class Precision(NamedTuple):
    tolerance: float = 1e-8
    iterations: int = 16_000


class Absorption(NamedTuple):
    """Some columns, each regressed on the effects."""

    coefficients: list[Floats]  # for each effect, columns by groups; they fit the columns less `means`
    means: Floats
    squares: Floats  # about the means
    iterations: int


class NoConvergence(ArithmeticError):
    """The effects were still changing at the last iteration allowed."""


def absorb(
    column_at: Callable[[int, slice], Floats],
    width: int,
    effects: Sequence[Effect],
    weights: Values | None,
    precision: Precision,
) -> Absorption:
    """`column_at` gives a fresh copy of some rows of one column, so that none is held whole."""
    count = len(effects[0].codes)
    parts, sums = effects[0].parts, [np.zeros((width, each.groups)) for each in effects]
    total = count if weights is None else weights.sum()

    def moments(index: int) -> tuple[float, float]:
        origin = column_at(index, slice(0, 1))[0]  # makes a constant column exactly zero

        def deviations(mean: float) -> Iterator[tuple[slice, Floats, Floats]]:
            for part in parts:
                values = column_at(index, part)
                values -= origin
                values -= mean
                yield part, values, values if weights is None else values * weights[part]

        mean = float(math.fsum(weighted.sum() for _, _, weighted in deviations(0.0)) / total)
        squares = 0.0
        for part, values, weighted in deviations(mean):
            squares += float(weighted @ values)
            for effect, of_effect in zip(effects, sums, strict=True):
                effect.add(of_effect[index], weighted, part)
        return origin + mean, squares

    least = 2 if count > _ROWS_WORTH_THREADS else width + 1
    means, squares = np.array(map_threads(moments, range(width), least)).T
    if len(effects) == 1:
        sums[0] *= _inverse_sizes(effects[0], weights).T
        return Absorption(sums, means, squares, 1)
    found, iterations = _conjugate_gradient(
        _Sweep(effects, weights), [each.T for each in sums], squares, precision
    )
    return Absorption([each.T.copy() for each in found], means, squares, iterations)


class _Sweep:
    """Projects off each effect in turn, there and back, knowing only the group sums."""

    def __init__(self, effects: Sequence[Effect], weights: Values | None) -> None:
        ends = np.cumsum([each.groups for each in effects]).tolist()
        self.parts = [slice(end - each.groups, end) for each, end in zip(effects, ends, strict=True)]
        self._inverses = [_inverse_sizes(each, weights) for each in effects]
        self._order = [*range(len(effects)), *reversed(range(len(effects) - 1))]
        self._links: list[list[tuple[slice, Any]]] = [[] for _ in effects]
        for first, second in combinations(range(len(effects)), 2):
            crossed = _crossed(effects[first], effects[second], weights)
            self._links[second].append((self.parts[first], crossed))
            self._links[first].append((self.parts[second], crossed.T))

    def __call__(self, sums: Floats) -> tuple[Floats, Floats]:
        """The coefficients of all that is removed from columns with these sums, and the sums of that."""
        coefficients, left = np.zeros(sums.shape), sums.copy()
        for index in self._order:
            step = left[self.parts[index]] * self._inverses[index]
            coefficients[self.parts[index]] += step
            left[self.parts[index]] = 0
            for part, crossed in self._links[index]:
                left[part] -= crossed @ step
        return coefficients, sums - left


def _conjugate_gradient(
    sweep: _Sweep, sums: list[Floats], squares: Floats, precision: Precision
) -> tuple[list[Floats], int]:
    """A column of the data is held as its coefficients and its group sums, whose product is its length."""

    def dot(coefficients: Floats, group_sums: Floats) -> Floats:
        products: Floats = np.einsum("ij,ij->j", coefficients, group_sums)
        return products

    gap, gap_sums = sweep(np.ascontiguousarray(np.concatenate(sums)))
    direction, direction_sums, size = gap.copy(), gap_sums.copy(), dot(gap, gap_sums)
    found, left, moving = np.zeros(gap.shape), squares.copy(), np.ones(len(squares), bool)
    for iteration in range(1, precision.iterations + 1):
        swept, swept_sums = sweep(direction_sums)
        curvature = dot(direction, swept_sums)
        moving &= (size > 1e-28 * squares) & (curvature > 0)
        length = np.where(moving, size / curvature, 0)
        found += length * direction
        left -= length * size
        # Hestenes and Stiefel's rule: stop when a step explains almost none of what is left.
        moving &= length * size > precision.tolerance**2 * np.maximum(left, 1e-8 * squares)
        if not moving.any():
            return [found[part] for part in sweep.parts], iteration
        gap -= length * swept
        gap_sums -= length * swept_sums
        before, size = size, dot(gap, gap_sums)
        momentum = np.where(moving, size / before, 0)
        direction, direction_sums = gap + momentum * direction, gap_sums + momentum * direction_sums
    raise NoConvergence


def without_singletons(effects: Sequence[Effect], counts: Floats | None) -> Mask:
    """The rows left when those alone in a group are dropped, again and again. A row stands for `counts`."""
    keep = np.ones(len(effects[0].codes), bool)
    while True:
        before = np.count_nonzero(keep)
        for effect in effects:
            alone = effect._replace(values=counts).sums(keep) == 1
            if alone.any():
                keep &= ~alone[effect.codes]
        if np.count_nonzero(keep) == before:
            return keep


def connected_sets(first: Effect, second: Effect) -> tuple[int, Ints]:
    """How many sets of groups no row links, each making one coefficient redundant; and `second`'s sets."""
    from scipy.sparse.csgraph import connected_components

    # Joining each group of `second` to one that shares a group of `first` gives the same, smaller, graph.
    partners = np.empty(first.groups, second.codes.dtype)
    partners[first.codes] = second.codes
    joined = Effect(partners[first.codes], second.groups)
    count, labels = connected_components(_crossed(joined, second._replace(values=None), None), directed=False)
    return count, labels


def is_constant_within(effect: Effect, values: Array) -> bool:
    examples = np.empty(effect.groups, values.dtype)
    examples[effect.codes] = values
    return all((examples.take(effect.codes[part]) == values[part]).all() for part in effect.parts)


def _times(first: Any, second: Any) -> Any:
    """A product in which None stands for ones."""
    return second if first is None else first if second is None else first * second


def _inverse_sizes(effect: Effect, weights: Values | None) -> Floats:
    sizes = effect._replace(values=_times(effect.values, effect.values)).sums(weights)[:, None]
    return np.where(sizes > 0, 1 / sizes, 0)


def _crossed(first: Effect, second: Effect, weights: Values | None) -> Any:
    """The sparse cross products of two effects' regressors."""
    from scipy.sparse import csr_array

    def of_block(part: slice) -> Any:
        terms = np.ones(count_rows(part))
        for factor in (weights, first.values, second.values):
            terms *= 1 if factor is None else factor[part]
        return csr_array((terms, (first.codes[part], second.codes[part])), (first.groups, second.groups))

    count = len(first.codes)
    return reduce(operator.add, map(of_block, blocks(count, max(block_size(1), count // _CROSSING_RUNS))))
