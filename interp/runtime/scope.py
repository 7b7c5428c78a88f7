"""Where an expression is evaluated, and the values that it yields."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from interp.data.missing import MISSING
from interp.data.strings import Strings
from interp.data.variable import Variable
from interp.runtime.groups import ByGroups
from interp.stats.arrays import Floats, Rows, count_rows, row_numbers

if TYPE_CHECKING:
    from interp.runtime.session import Session

# A value is a float or a str when it is the same on every row, and otherwise an array or Strings.
Compiled = Callable[["Scope"], Any]


class Scope:
    """`rows` is one row, whose values are plain floats and strs, or several, whose values are columns."""

    __slots__ = ("by", "memo", "numbers", "out", "rows", "session")

    def __init__(
        self,
        session: Session,
        rows: Rows | int = 0,
        numbers: Sequence[float] = (),
        by: ByGroups | None = None,
        memo: dict[Any, Any] | None = None,
    ) -> None:
        self.session = session
        self.rows = rows
        self.numbers = numbers  # those lifted out of the text
        self.by = by
        self.out: Floats | None = None  # where a `storable` expression may build its result
        self.memo = {} if memo is None else memo  # lasts for one evaluation, across all its rows

    def at(self, rows: Rows | int) -> Scope:
        return Scope(self.session, rows, self.numbers, self.by, self.memo)

    @property
    def size(self) -> int | None:
        """The number of rows; None for a single row."""
        return None if isinstance(self.rows, int) else count_rows(self.rows)

    def group_bounds(self) -> tuple[Any, Any]:
        """The first row and the size of each row's by-group, or of the dataset."""
        if self.by is None:
            return 0, self.session.data.nobs
        codes = self.by.codes[self.rows]
        return self.by.starts[codes], self.by.sizes[codes]

    def row_number(self) -> Any:
        """_n"""
        rows = self.rows if isinstance(self.rows, int) else row_numbers(self.rows)
        return plain(rows - self.group_bounds()[0] + 1)

    def read(self, variable: Variable) -> Any:
        """A variable's values, with missing codes."""
        return variable.at(self.rows) if isinstance(self.rows, int) else variable.values(self.rows)

    def read_at(self, variable: Variable, subscript: Any) -> Any:
        """variable[subscript], where a missing subscript is NaN."""
        start, size = self.group_bounds()
        inside = (subscript >= 1) & (subscript < size + 1)
        if not isinstance(inside, np.ndarray):
            return variable.at(start + int(subscript) - 1 if inside else -1)
        rows = np.where(inside, subscript + (start - 1), 0).astype(np.intp)
        if not variable.is_string:
            return np.where(inside, variable.coded(rows), MISSING)
        padded = Strings.concatenate([variable.strings[rows], Strings.repeat("", 1)])
        return padded[np.where(inside, np.arange(len(rows)), -1)]

    def read_near(self, variable: Variable, shift: Any) -> Any:
        """variable[_n + shift]"""
        rows, count = self.rows, len(variable)
        if (
            not (isinstance(rows, slice) and type(shift) is float and shift.is_integer())
            or variable.is_string
        ):
            return self.read_at(variable, self.row_number() + shift)
        shift = int(shift)
        own = slice(max(rows.start, -shift), min(rows.stop, count - shift))
        values = np.empty(rows.stop - rows.start)
        if own.start >= own.stop:
            return np.full_like(values, MISSING)
        read, first, last = (
            slice(own.start + shift, own.stop + shift),
            own.start - rows.start,
            own.stop - rows.start,
        )
        values[:first] = values[last:] = MISSING
        values[first:last] = variable.coded(read)
        if self.by is not None:
            values[first + np.flatnonzero(self.by.codes[own] != self.by.codes[read])] = MISSING
        return values


def plain(value: Any) -> Any:
    """numpy's scalars as Python floats, and its arrays of flags or integers as doubles."""
    if isinstance(value, np.ndarray) and value.ndim:
        return value.astype(np.float64, copy=False)
    return float(value) if isinstance(value, int | np.generic | np.ndarray) else value


def is_string(value: Any) -> bool:
    return isinstance(value, (str, Strings))
