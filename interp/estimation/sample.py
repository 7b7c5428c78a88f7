"""The rows and weights that a command works on."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from interp.data.variable import Variable
from interp.errors import StataError
from interp.stats.arrays import Floats, Mask, Rows, count_rows, rows_where
from interp.stats.blockwise import Values, computed, whole
from interp.stats.scans import has_fraction


class Sample(NamedTuple):
    rows: Rows
    raw_weights: Floats | None = None  # as the user gave them, one for each of `rows`
    weight_kind: str = ""

    @classmethod
    def weighted(cls, rows: Rows, weights: Floats, kind: str) -> "Sample":
        """Rows whose weight is zero or NaN are left out."""
        if kind != "iweight" and (weights < 0).any():
            raise StataError(402, "negative weights encountered")
        sample = cls(rows, weights, kind).where((weights != 0) & ~np.isnan(weights))
        assert sample.raw_weights is not None
        if kind == "fweight" and has_fraction(sample.raw_weights):
            raise StataError(401, "may not use noninteger frequency weights")
        return sample

    @property
    def size(self) -> int:
        """The number of rows."""
        return count_rows(self.rows)

    @property
    def weight_sum(self) -> float:
        return float(self.size if self.raw_weights is None else self.raw_weights.sum())

    @property
    def nobs(self) -> float:
        """Stata's N: frequency and importance weights count as rows."""
        return self.weight_sum if self.weight_kind in ("fweight", "iweight") else float(self.size)

    @property
    def weights(self) -> Floats | None:
        """Weights that sum to `nobs`."""
        return None if (weights := self.block_weights) is None else whole(weights)

    @property
    def block_weights(self) -> Values | None:
        """The same, to be read by blocks."""
        raw = self.raw_weights
        if raw is None or self.weight_kind in ("fweight", "iweight"):
            return raw
        scale = self.size / (self.weight_sum or 1)
        return computed(self.size, lambda places: raw[places] * scale)

    @property
    def shares(self) -> Values:
        """Weights that sum to 1."""
        raw, weight_sum = self.raw_weights, self.weight_sum
        if raw is None:
            return computed(self.size, lambda places: np.full(count_rows(places), 1 / weight_sum))
        return computed(self.size, lambda places: raw[places] / weight_sum)

    def where(self, keep: Mask) -> "Sample":
        if keep.all():
            return self
        weights = None if self.raw_weights is None else self.raw_weights.compress(keep)
        return self._replace(rows=rows_where(self.rows, keep), raw_weights=weights)

    def complete(self, variables: Iterable[Variable]) -> "Sample":
        """Without the rows at which any of `variables` is missing."""
        gaps = [variable for variable in variables if variable.has_missing]
        if not gaps:
            return self
        missing = np.zeros(self.size, bool)
        for variable in gaps:
            missing |= variable.missing(self.rows)
        return self.where(~missing)
