"""Many fits of one generalised linear model at once, each under its own row weights."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from interp.stats.arrays import Array, Floats, blocks
from interp.stats.blockwise import BLOCK_CELLS, add_up
from interp.stats.families import Family

_MOST_STEPS = 25


class Block(NamedTuple):
    z: Floats  # a row for each regressor
    y: Floats
    offset: Floats | float
    trials: Floats | float


def refit_many(family: Family, block_at: Callable[[slice], Block], counts: Array, start: Floats) -> Floats:
    """Coefficients on z for each row of `counts`; NaN where there is no maximum.

    Every fit starts near its answer, at `start`, so plain Newton steps suffice.
    """
    width = len(start)
    first, second = np.triu_indices(width)
    thetas = np.tile(start, (len(counts), 1))
    waiting = np.arange(len(counts))

    def sums(is_begun: bool, part: slice) -> tuple[Floats, Floats]:
        z, y, offset, trials = block_at(part)
        eta, weights = (thetas[waiting] if is_begun else start) @ z + offset, counts[waiting, part] * trials
        scores, curvatures = (each * weights for each in family.derivatives(y, eta))
        return scores @ z.T, curvatures @ (z[first] * z[second]).T

    parts = blocks(counts.shape[1], BLOCK_CELLS // max(len(first), len(counts)) + 64)
    for step in range(_MOST_STEPS):
        gradients, packed = add_up(parts, partial(sums, step > 0))
        information = np.empty((len(waiting), width, width))
        information[:, first, second] = information[:, second, first] = packed
        sizes = np.linalg.eigvalsh(np.nan_to_num(information, posinf=0, neginf=0))
        failed = ~(sizes[:, 0] > 1e-10 * sizes[:, -1])
        information[failed] = np.eye(width)
        moves = np.linalg.solve(information, gradients[:, :, None])[:, :, 0]
        moves[failed] = np.nan
        thetas[waiting] += moves
        # The error after a Newton step is about the square of that step.
        waiting = waiting[np.abs(moves).max(axis=1) > 1e-5 * np.abs(start).max()]
        if not len(waiting):
            break
    thetas[waiting] = np.nan
    return thetas
