"""Random splits of a sample."""

import numpy as np

from interp.stats.arrays import Array, Floats, Ints, count_rows
from interp.stats.blockwise import parts_of
from interp.stats.grouping import sort_order
from interp.stats.random import Stream


def random_order(stream: Stream, count: int, strata: Array | None = None) -> Ints:
    """By stratum, and then by a uniform that each unit draws."""
    draws = np.empty(count)
    for part in parts_of(count):
        draws[part] = stream.uniforms(count_rows(part))
    return sort_order([draws] if strata is None else [strata, draws])


def random_folds(order: Ints, count: int, *, dealt: bool = False) -> Array:
    """Each unit's fold, from 0, given the units in random order. Unless `dealt`, those of Stata's `lasso`.

    Dealt like cards from strata in turn, both the folds and each stratum's share of them are even.
    """
    numbers = np.arange(count, dtype=np.int16 if count < 1 << 15 else np.intp)
    sizes, folds = (
        len(order) // count + (np.arange(count) < len(order) % count),
        np.empty(len(order), numbers.dtype),
    )
    folds[order] = np.resize(numbers, len(order)) if dealt else np.repeat(numbers, sizes)
    return folds


def random_split(uniforms: Floats, shares: Floats, groups: Ints, rounding: Floats | float = 0.5) -> Ints:
    """Each unit's part, from 0, with every group cut in proportion to `shares`.

    `uniforms` has two rows, the second to break ties. `rounding` is added before a cut is rounded down.
    """
    order, sizes = sort_order([groups, *uniforms]), np.bincount(groups)
    ends = np.floor(np.outer(sizes, np.cumsum(shares)) / shares.sum() + np.reshape(rounding, (-1, 1)) + 1e-9)
    counts = np.diff(np.minimum(ends, sizes[:, None]).astype(np.intp), prepend=0)
    parts = np.empty(len(groups), np.intp)
    parts[order] = np.repeat(np.tile(np.arange(len(shares)), len(sizes)), counts.ravel())
    return parts
