"""The scores of a linear model that has a factor of many levels, summed without building its dummies."""

from collections.abc import Sequence

import numpy as np

from interp.data.dataset import Dataset
from interp.data.variable import Variable
from interp.estimation.collinearity import factor_columns
from interp.estimation.columns import Column
from interp.estimation.design import Regressors
from interp.estimation.dummies import Dummies
from interp.estimation.sample import Sample
from interp.stats.arrays import Floats, rows_within
from interp.stats.blockwise import parts_of
from interp.stats.grouping import add_by_group, codes_by_block


def score_root(
    data: Dataset, columns: Sequence[Column], means: Floats, residuals: Floats, sample: Sample
) -> Floats:
    """A few vectors with the same sum of outer products as all rows' scores, (x - means) * residual.

    The residuals are overwritten.
    """
    squares, weights = np.square(residuals, out=residuals), sample.block_weights
    if weights is not None:
        for part in parts_of(sample.size):
            squares[part] *= weights[part] ** (1 if sample.weight_kind == "fweight" else 2)
    squares += np.finfo(float).tiny  # a group that is fitted exactly still needs a mean
    factor = factor_columns(data, columns, Sample(sample.rows, squares, "iweight"), centre=True)
    return np.column_stack([factor.triangle.T, (factor.means - means) * factor.total_weight**0.5])


def cluster_scores(
    data: Dataset,
    columns: Sequence[Column],
    means: Floats,
    residuals: Floats,
    sample: Sample,
    cluster: Variable,
    key: str,
) -> Floats:
    """Each cluster's sum of scores. `key` names the factor."""
    clusters, count = codes_by_block(cluster.sort_key(), sample.rows)
    dummies, factor = Dummies(columns, key), Regressors(data, columns).variables[key]
    others, weights = Regressors(data, dummies.others), sample.block_weights
    by_dummy, by_other = np.zeros((dummies.count + 1, count)), np.zeros((len(dummies.others), count))
    for part in others.parts(sample.rows):
        rows, codes = rows_within(sample.rows, part), clusters(part)
        scores = residuals[part] if weights is None else residuals[part] * weights[part]
        np.add.at(by_dummy.ravel(), dummies.codes(factor.numbers(rows)) * count + codes, scores)
        add_by_group(by_other, codes, (others.matrix(rows) - means[~dummies.flags, None]) * scores)
    totals = np.empty((len(columns), count))
    totals[dummies.flags] = by_dummy[:-1] - np.outer(means[dummies.flags], by_dummy.sum(axis=0))
    totals[~dummies.flags] = by_other
    return totals
