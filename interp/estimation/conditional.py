"""The logit that is conditional on each group's number of positive outcomes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from interp.data.dataset import Dataset
from interp.estimation.categories import Slopes
from interp.estimation.collinearity import mark_omitted
from interp.estimation.columns import Column
from interp.estimation.design import Regressors
from interp.estimation.estimates import Estimates, Model, Prediction
from interp.estimation.group_likelihood import Block, GroupLikelihood
from interp.estimation.sample import Sample
from interp.stats.absorption import Effect
from interp.stats.arrays import Floats, Ints, Mask, Rows
from interp.stats.blockwise import add_up
from interp.stats.conditional_logit import Choices
from interp.stats.grouping import first_rows, group_codes
from interp.stats.least_squares import factorize_read
from interp.stats.links import Logit
from interp.stats.newton import Point


@dataclass(frozen=True, eq=False)
class ConditionalModel(Model):
    group: str
    offset_name: str = ""

    statistics = "PC1 PU0 XB STDP"
    lacks = "DBeta DX2 GDBeta GDX2 Hat Residuals RStandard SCore"
    default_statistic = "pc1"
    default_note = "probability of success given one success within group"

    def offset(self, data: Dataset, rows: Rows) -> Floats | float:
        return data[self.offset_name].numbers(rows) if self.offset_name else 0.0

    def response(self, fit: Estimates, statistic: str) -> Callable[[Floats], Floats] | None:
        return (
            (lambda each: Logit().mean(each[0])) if statistic == "pu0" else super().response(fit, statistic)
        )

    def predict(self, fit: Estimates, data: Dataset, rows: Rows, statistic: str, argument: str) -> Prediction:
        if statistic != "pc1":
            values, label = super().predict(fit, data, rows, statistic, argument)
            return Prediction(
                values, f"Pr({fit.macro('depvar')}|fixed effect is 0)" if statistic == "pu0" else label
            )
        index = np.where(data[self.group].missing(rows), np.nan, fit.indexes(data, rows)[0])
        codes, count = group_codes([data[self.group].sort_key(rows)])
        largest = np.full(count, -np.inf)
        np.fmax.at(largest, codes, index)
        odds = np.exp(index - largest[codes])
        shares = odds / np.bincount(codes, np.nan_to_num(odds), count)[codes]
        return Prediction(shares, f"Pr({fit.macro('depvar')}|single outcome w/i {self.group})")

    def default_margins(self, fit: Estimates) -> list[str]:
        return ["pu0"]


def omit_within(
    data: Dataset, columns: Sequence[Column], sample: Sample, groups: Effect
) -> tuple[list[Column], list[Column]]:
    """The columns with those marked that add nothing within groups, and those that never vary in one."""
    live = [column for column in columns if not column.status]
    if not live:
        return list(columns), []
    at, firsts = Regressors(data, live).reader(sample.rows), first_rows(groups.codes, groups.groups)

    def deviations(places: Rows) -> Floats:
        return np.subtract(at(places), at(firsts.take(groups.codes[places])))

    triangle = factorize_read(deviations, sample.size, len(live), None, centre=False).triangle
    fixed = [column for column, values in zip(live, triangle.T, strict=True) if not values.any()]
    return mark_omitted(columns, triangle)[0], fixed


class ConditionalLikelihood(GroupLikelihood):
    """It has no density of rows."""

    def __init__(
        self, slopes: Slopes, positive: Mask, groups: Effect, sample: Sample, offset: Floats | None
    ) -> None:
        super().__init__([slopes], None, sample, offset, groups, 2 * slopes.width + 4)  # type: ignore[arg-type]
        self._positive = positive

    def value(self, theta: Floats) -> float:
        def of_block(groups: slice) -> float:
            index, _, chosen, weights, batches = self._choices(theta, block := self.block(groups))
            logs = block.sums(index * chosen)
            for members, batch in batches:
                logs[members] -= batch.log_sums(index)
            return float(logs @ weights)

        return add_up(self.group_parts, of_block)

    def at(self, theta: Floats) -> Point:
        self.latest = theta
        sums = add_up(self.group_parts, lambda groups: self._derivatives(theta, self.block(groups))[:3])
        return Point(*sums, lambda direction: lambda length: self.value(theta + length * direction))

    def group_scores(self, theta: Floats, block: Block) -> Floats:
        return self._derivatives(theta, block)[3]

    def _derivatives(self, theta: Floats, block: Block) -> tuple[float, Floats, Floats, Floats]:
        """The log likelihood, gradient and information, and each group's unweighted scores."""
        index, x, chosen, weights, batches = self._choices(theta, block)
        logs, scores, information = (
            block.sums(index * chosen),
            block.sums(x * chosen),
            np.zeros((self.width,) * 2),
        )
        for members, batch in batches:
            log_sums, means, variance = batch.moments(index, x, weights[members])
            logs[members] -= log_sums
            scores[:, members] -= means
            information += variance
        return float(logs @ weights), scores @ weights, information, scores

    def _choices(
        self, theta: Floats, block: Block
    ) -> tuple[Floats, Floats, Mask, Floats, list[tuple[Ints, Choices]]]:
        """The rows' indexes and regressors, which are chosen, the groups' weights, and their batches."""
        positive, sizes, starts = self._positive[block.places], block.sizes, block.starts
        positives = np.add.reduceat(positive, starts, dtype=np.intp)
        # Choosing the positives is choosing the negatives with the signs changed; take the fewer.
        signs = np.where(2 * positives > sizes, -1.0, 1.0).repeat(sizes)
        x, chosen = block.x * signs, positive == (signs > 0)
        weights = np.ones(len(sizes)) if self.weights is None else self.weights[block.places][starts]
        batches = Choices.batches(starts, sizes, np.minimum(positives, sizes - positives), self.width)
        return theta @ x + block.offset * signs, x, chosen, weights, batches
