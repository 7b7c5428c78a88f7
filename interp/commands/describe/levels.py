"""The distinct values of a variable, as the rows or columns of a table."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from interp.commands.describe.names import clipped
from interp.data.dataset import Dataset
from interp.data.storage import string_width
from interp.data.variable import Variable
from interp.stats.arrays import Floats, Ints, Rows, rows_within
from interp.stats.grouping import distinct_rows


class Levels(NamedTuple):
    variable: Variable  # with one row for each level, in order
    codes: Ints  # each row's level

    @classmethod
    def of(cls, variable: Variable, rows: Rows) -> "Levels":
        codes, examples = distinct_rows([variable.sort_key(rows)])
        return cls(variable.take(rows_within(rows, examples)), codes)

    @property
    def size(self) -> int:
        return len(self.variable)

    @property
    def values(self) -> Sequence[float | str]:
        values: Sequence[float | str] = self.variable.values().tolist()
        return values

    def shown_in(self, order: Ints) -> "Levels":
        """Rearranged for the headings of a table, and no longer tied to rows."""
        return Levels(self.variable.take(order), self.codes[:0])

    def counts(self, weights: Floats | None = None) -> Floats:
        return np.bincount(self.codes, weights, self.size).astype(float)

    def widest(self, data: Dataset, *, labelled: bool = True) -> int:
        """The room that Stata leaves for a level's name: enough for any string of the type, or any label."""
        if self.variable.is_string:
            return string_width(self.variable.type)
        return max(map(len, data.labels_of(self.variable).values()), default=0) * labelled

    def texts(self, data: Dataset, width: int | None = None, *, labelled: bool = True) -> list[str]:
        texts = [data.shown(self.variable, value, labelled=labelled) for value in self.values]
        if width is not None and self.variable.is_string:
            return [clipped(text, width) for text in texts]
        return [text[:width] for text in texts]
