"""A variable whose numbers follow from others, and are worked out only for the rows that are read."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

from interp.data.storage import NUMERIC_TYPES, narrow, widen
from interp.data.variable import EVERY_ROW, Variable
from interp.stats.arrays import Array, Floats, Mask, Rows, count_rows, rows_within
from interp.stats.blockwise import Reader, assembled, is_worth_holding
from interp.stats.scans import blanked


class Derived(Variable):
    """Whatever asks for its stored array makes it an ordinary variable."""

    _count: int
    _cells_at: Callable[[Rows], Array]

    @classmethod
    def like(
        cls,
        model: Variable,
        count: int,
        cells_at: Callable[[Rows], Array],
        *,
        has_missing: bool | None = None,
    ) -> Variable:
        """With the name, type and labels of a numeric `model`. A short one is worked out now."""
        if is_worth_holding(count):
            return model.with_cells(cells_at(slice(0, count)))
        derived = object.__new__(cls)
        described = {
            name: getattr(model, name) for name in ("name", "type", "format", "label", "value_label")
        }
        vars(derived).update(described, _count=count, _cells_at=cells_at)
        return derived if has_missing is None else derived.knowing(has_missing)

    @classmethod
    def of_numbers(cls, name: str, count: int, at: Reader, *, has_missing: bool | None = None) -> Variable:
        """Doubles, from numbers with NaN for missing."""
        model = Variable.blank(name, "double", 0)
        return cls.like(model, count, lambda rows: narrow(at(rows), "double"), has_missing=has_missing)

    def __len__(self) -> int:
        return self._count

    @cached_property
    def stored(self) -> Array:
        return assembled(self._count, self._cells_at, NUMERIC_TYPES[self.type].dtype)

    def __reduce__(self) -> tuple[Any, ...]:
        return Variable, (self.name, self.type, self.stored, self.format, self.label, self.value_label)

    def but(self, **changes: Any) -> Variable:
        return Variable(*self.__reduce__()[1]).but(**changes)

    def cells_at(self, rows: Rows) -> Array:
        if "stored" in vars(self):
            return super().cells_at(rows)
        chosen = self._among_all(rows)
        if is_worth_holding(count := count_rows(chosen)):
            return self._cells_at(chosen)
        dtype = NUMERIC_TYPES[self.type].dtype
        return assembled(count, lambda part: self._cells_at(rows_within(chosen, part)), dtype)

    @cached_property
    def has_missing(self) -> bool:
        return bool(self.missing().any())

    def missing(self, rows: Rows = EVERY_ROW) -> Mask:
        chosen, code = self._among_all(rows), NUMERIC_TYPES[self.type].missing
        return assembled(
            count_rows(chosen), lambda part: self.cells_at(rows_within(chosen, part)) >= code, bool
        )

    def numbers(self, rows: Rows = EVERY_ROW) -> Floats:
        cells = self.cells_at(rows)
        missing = cells >= NUMERIC_TYPES[self.type].missing
        return blanked(cells, missing) if missing.any() else cells.astype(float, copy=False)

    def coded(self, rows: Rows = EVERY_ROW) -> Floats:
        return widen(self.cells_at(rows), self.type)

    def _among_all(self, rows: Rows) -> Rows:
        return slice(*rows.indices(self._count)[:2]) if isinstance(rows, slice) else rows
