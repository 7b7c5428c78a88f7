"""Sandwich estimators of variance, from any model's scores."""

import operator
from collections.abc import Callable
from functools import reduce
from typing import NamedTuple

import numpy as np

from interp.data.variable import Variable
from interp.estimation.estimates import Result
from interp.estimation.sample import Sample
from interp.stats.arrays import Floats, blocks
from interp.stats.blockwise import Values, block_size
from interp.stats.grouping import add_by_group, codes_by_block
from interp.stats.threads import map_threads

_RUNS = 8  # fixed, so that sums do not depend on the number of cores
_ROWS_OF_NO_CONCERN = 1 << 23


class Vce(NamedTuple):
    """The variance estimator that was asked for."""

    kind: str  # as in e(vce): ols, oim, robust, cluster, hc3 ...
    cluster: Variable | None = None


class Meat(NamedTuple):
    matrix: Floats
    clusters: int | None

    def results(self, vce: Vce) -> dict[str, Result]:
        if vce.cluster is None or self.clusters is None:
            return {"vcetype": "Robust" if vce.kind == "robust" else f"Robust {vce.kind.upper()}"}
        return {"vcetype": "Robust", "N_clust": self.clusters, "clustvar": vce.cluster.name}


def score_products(
    scores: Callable[[slice], Floats],
    width: int,
    sample: Sample,
    weights: Values | None,
    cluster: Variable | None,
) -> Meat:
    """The sum of outer products of weighted scores, with no small-sample factor.

    `scores` gives a fresh array of unweighted scores, a row for each parameter, for a block of the sample.
    """
    codes, count = (None, None) if cluster is None else codes_by_block(cluster.sort_key(), sample.rows)
    # A frequency weight stands for that many independent rows, so it enters once rather than squared.
    is_repeated = sample.weight_kind == "fweight" and codes is None
    size = block_size(max(width, 8)) * (1 if codes is None else 2)
    parts = blocks(sample.size, size)

    def accumulate(run: slice) -> Floats:
        total = np.zeros((width, count or width))
        for part in parts[run]:
            block = scores(part)
            if weights is not None:
                block *= np.sqrt(weights[part]) if is_repeated else weights[part]
            if codes is None:
                total += block @ block.T
            else:
                add_by_group(total, codes(part), block)
        return total

    # Each run holds every cluster's sums, which together are to take at most two bytes a row of long data.
    runs = max(min(max(sample.size, _ROWS_OF_NO_CONCERN) // (8 * width * (count or 1)) * 2, _RUNS), 1)
    total = reduce(operator.iadd, map_threads(accumulate, blocks(len(parts), -(-len(parts) // runs)), 2))
    return Meat(total if codes is None else total @ total.T, count)
