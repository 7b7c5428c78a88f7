"""One column of the dataset."""

import operator
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self, TypeAlias

import numpy as np

from interp.data.missing import MISSING
from interp.data.storage import (
    INTEGER_TYPES,
    NUMERIC_TYPES,
    common_type,
    default_format,
    narrow,
    narrow_and_check,
    smallest_type,
    string_type,
    string_width,
    widen,
)
from interp.data.strings import Strings
from interp.errors import StataError, type_mismatch
from interp.stats.arrays import Array, Floats, Ints, Mask, Rows
from interp.stats.scans import blanked, extreme, select

Column: TypeAlias = Floats | Strings
EVERY_ROW = slice(None)


@dataclass(frozen=True, eq=False)
class Variable:
    """Immutable, arrays included: a change makes a new variable, so copies of a dataset share columns."""

    name: str
    type: str  # byte, int, long, float, double, str# or strL
    stored: Array | Strings  # in the storage type, with that type's missing codes
    format: str
    label: str = ""
    value_label: str = ""

    @classmethod
    def of(cls, name: str, values: Array | Strings, type_: str | None = None, label: str = "") -> "Variable":
        """A variable from strings, or from numbers in which NaN and codes both mean missing.

        Numbers default to float. Strings get a type that holds them, or are cut to the given one.
        """
        if type_ is not None and isinstance(values, Strings) == (type_ in NUMERIC_TYPES):
            raise type_mismatch()
        if not isinstance(values, Strings):
            type_ = type_ or "float"
            return cls.of_stored(name, type_, *narrow_and_check(np.asarray(values, float), type_), label)
        if type_ in (None, "str"):
            type_ = string_type(values.width)
        assert type_ is not None
        if values.width > (width := string_width(type_)):
            values = values.map(lambda text: text.encode()[:width].decode(errors="ignore"))
        return cls(name, type_, values, default_format(type_), label)

    @classmethod
    def of_stored(
        cls, name: str, type_: str, stored: Array, has_missing: bool, label: str = ""
    ) -> "Variable":
        """From numbers that are in their storage type already."""
        return cls(name, type_, stored, NUMERIC_TYPES[type_].format, label).knowing(has_missing)

    @classmethod
    def of_narrow(cls, name: str, type_: str, values: Array) -> "Variable":
        """From floats or doubles of that type, with NaN for missing. They are changed in place."""
        if has_missing := bool(np.isnan(values.max(initial=0))):
            np.fmin(values, NUMERIC_TYPES[type_].missing, out=values)
        return cls.of_stored(name, type_, values, has_missing)

    @classmethod
    def blank(cls, name: str, type_: str, count: int) -> "Variable":
        """All missing."""
        if type_ not in NUMERIC_TYPES:
            return cls.of(name, Strings.repeat("", count), type_)
        spec = NUMERIC_TYPES[type_]
        return cls(name, type_, np.full(count, spec.missing, spec.dtype), spec.format)

    def __len__(self) -> int:
        return len(self.stored)

    def knowing(self, has_missing: bool) -> Self:
        """Spares the property its pass."""
        vars(self)["has_missing"] = has_missing
        return self

    def but(self, **changes: Any) -> "Variable":
        changed = object.__new__(Variable)
        vars(changed).update(vars(self), **changes)
        if "stored" in changes:
            vars(changed).pop("has_missing", None)
        return changed

    def with_values(self, values: Array | Strings, type_: str | None = None) -> "Variable":
        """The same variable holding other values, in its own type unless another is given."""
        fresh = Variable.of(self.name, values, type_ or self.type)
        return fresh.but(format=self.format_as(fresh.type), label=self.label, value_label=self.value_label)

    def format_as(self, type_: str) -> str:
        """The format once the type has changed: a default one follows the type, aligned left or not."""
        left = "%-" if self.is_string and self.format.startswith("%-") else "%"
        is_default = self.format.replace(left, "%") == default_format(self.type)
        return default_format(type_).replace("%", left) if is_default else self.format

    def put(self, rows: Rows, values: Column, *, promote: bool = True) -> "Variable":
        """With `values` at `rows`, in a wider type if they need one. Floats are never widened."""
        if isinstance(values, Strings) != self.is_string:
            raise type_mismatch()
        type_ = self.type
        if promote and isinstance(values, Strings):
            type_ = common_type(type_, string_type(values.width))
        elif promote and isinstance(values, np.ndarray) and type_ in INTEGER_TYPES:
            type_ = common_type(type_, smallest_type(values))
        if len(values) == len(self):
            return self.with_values(values, type_)
        whole = self if type_ == self.type else self.with_values(self.values(), type_)
        if isinstance(values, Strings):
            return whole.but(stored=whole.strings.put(rows, Variable.of(self.name, values, type_).strings))
        stored = whole.array.copy()
        stored[rows] = narrow(values, type_)
        return whole.but(stored=stored)

    def differences(self, changed: "Variable", rows: Rows = EVERY_ROW) -> Mask:
        """Where another version of this variable holds another value."""
        if self.is_string:
            return self.strings[rows].compare(operator.ne, changed.strings[rows])
        if self.type == changed.type:
            return np.asarray(select(self.array, rows) != select(changed.array, rows))
        return np.asarray(self.coded(rows) != changed.coded(rows))

    @property
    def is_string(self) -> bool:
        return self.type not in NUMERIC_TYPES

    @property
    def title(self) -> str:
        return self.label or self.name

    @property
    def array(self) -> Array:
        """The stored numbers; an error for a string variable."""
        if isinstance(self.stored, Strings):
            raise StataError(109, "type mismatch", self.name, f"{self.name} is a string variable")
        return self.stored

    @property
    def strings(self) -> Strings:
        if not isinstance(self.stored, Strings):
            raise StataError(109, "type mismatch", self.name, f"{self.name} is a numeric variable")
        return self.stored

    @cached_property
    def has_missing(self) -> bool:
        if isinstance(self.stored, Strings):
            return bool(self.missing().any())
        return len(self) > 0 and bool(extreme(np.maximum, self.stored) >= NUMERIC_TYPES[self.type].missing)

    def missing(self, rows: Rows = EVERY_ROW) -> Mask:
        if isinstance(self.stored, Strings):
            return self.stored[rows].equals("")
        return select(self.stored, rows) >= NUMERIC_TYPES[self.type].missing

    def numbers(self, rows: Rows = EVERY_ROW) -> Floats:
        """Doubles for arithmetic, with NaN for missing. Read only: this may be the stored array."""
        stored = select(self.array, rows)
        if self._may_be_missing(stored) and (missing := stored >= NUMERIC_TYPES[self.type].missing).any():
            return blanked(stored, missing)
        return stored.astype(np.float64, copy=False)

    def coded(self, rows: Rows = EVERY_ROW) -> Floats:
        """Doubles for comparing and copying, with the 27 missing codes. Read only."""
        stored = select(self.array, rows)
        return widen(stored, self.type) if self._may_be_missing(stored) else stored.astype(float, copy=False)

    def _may_be_missing(self, part: Array) -> bool:
        """A small part is checked on its own, while it is in cache, unless the whole has been checked."""
        return (8 * len(part) < len(self.stored) and "has_missing" not in vars(self)) or self.has_missing

    def values(self, rows: Rows = EVERY_ROW) -> Column:
        return self.stored[rows] if isinstance(self.stored, Strings) else self.coded(rows)

    def at(self, row: int) -> float | str:
        """One value; missing where there is no such row."""
        inside = 0 <= row < len(self)
        if isinstance(self.stored, Strings):
            return self.stored.at(row) if inside else ""
        if not inside:
            return MISSING
        value = float(self.stored[row])
        return (
            value if value < NUMERIC_TYPES[self.type].missing else float(self.coded(slice(row, row + 1))[0])
        )

    def sort_key(self, rows: Rows = EVERY_ROW) -> Array:
        """Numbers that order and group as the values do."""
        return (
            select(self.stored.ranks(), rows)
            if isinstance(self.stored, Strings)
            else select(self.stored, rows)
        )

    def take(self, rows: Rows | Mask) -> "Variable":
        return self.rearranged(lambda cells: select(cells, rows))

    def pick(self, rows: Ints) -> "Variable":
        """As `take`, but missing where a row is -1."""
        if isinstance(self.stored, Strings) or not len(self):
            return (self.padded(1) if rows.min(initial=0) < 0 else self).take(rows)
        cells = self.stored.take(rows, mode="wrap")
        cells[np.flatnonzero(rows < 0)] = NUMERIC_TYPES[self.type].missing
        return self.with_cells(cells)

    def rearranged(self, move: Callable[[Array], Array]) -> "Variable":
        """With its cells moved, dropped or repeated by a function that does not look at them."""
        return self.with_cells(move(self.cells))

    @property
    def cells(self) -> Array:
        """A number for each row, which stands for its value wherever it is moved."""
        return self.stored.cells if isinstance(self.stored, Strings) else self.stored

    def cells_at(self, rows: Rows) -> Array:
        return select(self.cells, rows)

    def with_cells(self, cells: Array) -> "Variable":
        return self.but(stored=self.stored.with_cells(cells) if isinstance(self.stored, Strings) else cells)

    def padded(self, count: int) -> "Variable":
        """With `count` missing values added at the end."""
        if isinstance(self.stored, Strings):
            return self.but(stored=Strings.concatenate([self.stored, Strings.repeat("", count)]))
        return self.but(stored=np.concatenate([self.stored, self.blank("", self.type, count).array]))
