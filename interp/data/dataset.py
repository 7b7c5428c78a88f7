"""The data in memory."""

import weakref
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import takewhile

import numpy as np

from interp.data.derived import Derived
from interp.data.formats import format_value
from interp.data.variable import Variable
from interp.errors import StataError, already_defined, invalid_name, variable_not_found
from interp.language.words import is_variable_name
from interp.stats.arrays import Array, Ints, Rows, row_mask
from interp.stats.blockwise import is_worth_holding
from interp.stats.gather import gathered, is_scattered
from interp.stats.grouping import in_order, on_rows, sort_order
from interp.stats.threads import map_threads

MAX_VARIABLES = 120_000
MAX_ROWS = 2**31 - 1
_MOST_CHARACTERISTIC_BYTES = 67_783  # that a .dta file may hold
_ROWS_WORTH_THREADS = 200_000
_NAMING_CHARACTERISTICS = ("tis", "iis", "_TStvar", "_TSpanel")  # tsset follows a rename


def check_room(rows: float) -> None:
    if rows > MAX_ROWS:
        raise StataError(901, "no room to add more observations", hint=f"the limit is {MAX_ROWS:,}")


def map_variables(
    change: Callable[[Variable], Variable], variables: Iterable[Variable], rows: int
) -> list[Variable]:
    """`change` of each variable, on threads if the results have many `rows`."""
    return map_threads(change, list(variables), 2 if rows > _ROWS_WORTH_THREADS else MAX_VARIABLES + 1)


def taken(variables: Iterable[Variable], rows: Ints) -> list[Variable]:
    """`take` of each."""
    variables = list(variables)
    if not (variables and is_scattered(rows, len(variables[0]))):
        return map_variables(lambda variable: variable.take(rows), variables, len(rows))
    return list(map(Variable.with_cells, variables, gathered([each.cells for each in variables], rows)))


class Mark:
    """The handle of a hidden flag on rows, such as e(sample). The flags last as long as their handle."""


class Dataset:
    """Variables in order, with the labels and notes that go with them.

    Variables and the inner mappings of `value_labels` and `characteristics` are replaced, never changed in
    place. That makes `copy` cheap, and with it `preserve` and the rollback of a failed command.
    """

    def __init__(self, variables: Iterable[Variable] = (), nobs: int | None = None) -> None:
        self._variables = {variable.name: variable for variable in variables}
        self._marks: dict[weakref.ref[Mark], Array] = {}
        self.nobs = len(next(iter(self), ())) if nobs is None else nobs
        self.label = ""
        self.value_labels: dict[str, Mapping[float, str]] = {}
        self.characteristics: dict[str, Mapping[str, str]] = {}  # by variable name, or "_dta"
        self.sorted_by: tuple[str, ...] = ()
        self.filename = ""
        self.timestamp = ""
        self.changed = False
        self.abbreviates = True  # `set varabbrev`

    def copy(self) -> "Dataset":
        twin = Dataset.__new__(Dataset)
        twin.__dict__ = self.__dict__.copy()
        twin._variables, twin._marks = self._variables.copy(), self._marks.copy()
        twin.value_labels, twin.characteristics = self.value_labels.copy(), self.characteristics.copy()
        return twin

    def __iter__(self) -> Iterator[Variable]:
        return iter(self._variables.values())

    def __contains__(self, name: str) -> bool:
        return name in self._variables

    def __getitem__(self, name: str) -> Variable:
        """The variable with this name or unique abbreviation."""
        variable = self.find(name)
        if variable is None:
            raise variable_not_found(name, self._variables)
        return variable

    def find(self, name: str) -> Variable | None:
        if name in self._variables:
            return self._variables[name]
        if not self.abbreviates:
            return None
        matches = [full for full in self._variables if full.startswith(name)]
        if len(matches) > 1:
            raise StataError(111, f"{name} ambiguous abbreviation", name, f"it fits {', '.join(matches[:8])}")
        return self._variables[matches[0]] if matches else None

    @property
    def names(self) -> list[str]:
        return list(self._variables)

    @property
    def rows(self) -> slice:
        return slice(0, self.nobs)

    def check_new_name(self, name: str) -> None:
        if not is_variable_name(name):
            raise invalid_name(name)
        if name in self._variables:
            raise already_defined(name)

    def add(self, variable: Variable) -> None:
        self.check_new_name(variable.name)
        if len(self._variables) >= MAX_VARIABLES:
            raise StataError(900, f"no room to add more variables: the limit is {MAX_VARIABLES:,}")
        assert len(variable) == self.nobs
        self._variables[variable.name] = variable
        self.changed = True

    def update(self, variable: Variable) -> None:
        """Put `variable` in place of the one with its name."""
        assert len(variable) == self.nobs
        if variable.stored is not self._variables[variable.name].stored:
            self._unsort({variable.name})
        self._variables[variable.name] = variable
        self.changed = True

    def drop(self, names: Iterable[str]) -> None:
        gone = set(names)
        for name in gone:
            del self._variables[name]
            self.characteristics.pop(name, None)
        self._unsort(gone)
        self.changed = bool(self._variables)
        if not self._variables:
            self.nobs, self._marks = 0, {}

    def rename(self, new_names: Mapping[str, str]) -> None:
        """Rename all at once, so that names may be swapped."""
        renamed = Dataset(nobs=self.nobs)
        renamed._variables = {name: each for name, each in self._variables.items() if name not in new_names}
        for old, new in new_names.items():
            renamed.add(self._variables[old].but(name=new))
        order = [new_names.get(name, name) for name in self._variables]
        self._variables = {name: renamed._variables[name] for name in order}
        self.characteristics = {
            new_names.get(name, name): held for name, held in self.characteristics.items()
        }
        for key in _NAMING_CHARACTERISTICS:
            if (name := self.characteristic("_dta", key)) in new_names:
                self.set_characteristic("_dta", key, new_names[name])
        self.sorted_by = tuple(new_names.get(name, name) for name in self.sorted_by)
        self.changed = True

    def reorder(self, names: Sequence[str]) -> None:
        """Move `names` to the front."""
        self._variables = {name: self._variables[name] for name in names} | self._variables
        self.changed = True

    def take_rows(self, rows: Rows, *, in_order: bool = True) -> None:
        """Keep these rows. Row numbers that repeat or are shuffled need `in_order=False`."""
        if isinstance(rows, slice):
            rows = np.arange(rows.start, rows.stop)  # a view would keep the dropped rows in memory
        self._move(taken(self, rows), lambda cells: cells.take(rows), len(rows))
        if not in_order:
            self.sorted_by = ()

    def seen_at(self, rows: Array, *, in_order: bool = True) -> "Dataset":
        """A copy with `take_rows`. Long numeric variables are not copied, but read through these."""

        def seen(variable: Variable) -> Variable:
            if variable.is_string:
                return variable.rearranged(lambda cells: on_rows(cells, rows))
            has_missing = None if variable.has_missing else False
            return Derived.like(
                variable, len(rows), lambda part: variable.cells_at(rows[part]), has_missing=has_missing
            )

        twin = self.copy()
        if is_worth_holding(len(rows)):
            twin.take_rows(rows.astype(np.intp, copy=False))
        else:
            twin._move(list(map(seen, self)), lambda cells: on_rows(cells, rows), len(rows))
        twin.sorted_by = self.sorted_by if in_order else ()
        return twin

    def rearrange(self, move: Callable[[Array], Array], nobs: int) -> None:
        """`Variable.rearranged` of every variable. The caller sees to `sorted_by`."""
        self._move(map_variables(lambda variable: variable.rearranged(move), self, nobs), move, nobs)

    def _move(self, moved: list[Variable], move: Callable[[Array], Array], nobs: int) -> None:
        self._variables = dict(zip(self._variables, moved, strict=True))
        self._marks = {handle: move(flags) for handle, flags in self._marks.items() if handle()}
        self.nobs, self.changed = nobs, True

    def add_rows(self, count: int) -> None:
        self._variables = {name: variable.padded(count) for name, variable in self._variables.items()}
        self._marks = {handle: np.pad(flags, (0, count)) for handle, flags in self._marks.items() if handle()}
        self.nobs += count
        self.sorted_by, self.changed = (), bool(self._variables)

    def add_rows_among(self, count: int, order: Ints) -> None:
        """`add_rows` and then `take_rows`, one variable at a time."""
        moved = [variable.padded(count).take(order) for variable in self]
        self._move(moved, lambda flags: np.pad(flags, (0, count)).take(order), len(order))
        self.sorted_by = ()

    def is_sorted_by(self, names: Sequence[str]) -> bool:
        return self.sorted_by[: len(names)] == tuple(names)

    def sort(self, names: Sequence[str]) -> None:
        if not self.is_sorted_by(names):
            changed, keys = self.changed, [self[name].sort_key() for name in names]
            if not in_order(keys):
                self.take_rows(sort_order(keys))
            self.sorted_by, self.changed = tuple(names), changed

    def mark(self, rows: Rows) -> Mark:
        """Flag `rows`. The flags follow their rows through sorting and dropping."""
        mark = Mark()
        self._marks = {handle: flags for handle, flags in self._marks.items() if handle()}
        self._marks[weakref.ref(mark)] = row_mask(rows, self.nobs)
        return mark

    def number_rows(self) -> Mark:
        """Like `mark`, but `marked` gives each row's present number from 1, and 0 for rows added later."""
        mark = self.mark(self.rows)
        self._marks[weakref.ref(mark)] = np.arange(1, self.nobs + 1)
        return mark

    def marked(self, mark: Mark | None) -> Array:
        """All false for a mark that was made on other data."""
        flags = self._marks.get(weakref.ref(mark)) if mark else None
        return np.zeros(self.nobs, bool) if flags is None else flags

    def characteristic(self, owner: str, name: str) -> str:
        return self.characteristics.get(owner, {}).get(name, "")

    def set_characteristic(self, owner: str, name: str, text: str) -> None:
        """Empty text removes it."""
        if len(text.encode()) > _MOST_CHARACTERISTIC_BYTES:
            raise StataError(1004, "characteristic contents too long")
        merged = {**self.characteristics.get(owner, {}), name: text}
        self.characteristics[owner] = {key: held for key, held in merged.items() if held}

    def labels_of(self, variable: Variable) -> Mapping[float, str]:
        return self.value_labels.get(variable.value_label, {})

    def shown(self, variable: Variable, value: float | str, *, labelled: bool = True) -> str:
        """A value as tables show it: its label, or else in the variable's format, unpadded."""
        if isinstance(value, str):
            return value
        label = self.labels_of(variable).get(value) if labelled else None
        return format_value(value, variable.format).strip() if label is None else label

    def _unsort(self, names: set[str]) -> None:
        self.sorted_by = tuple(takewhile(lambda name: name not in names, self.sorted_by))
