"""What the commands that combine datasets share."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from interp.data.dataset import Dataset, map_variables, taken
from interp.data.files.dta_reader import read_dta
from interp.data.storage import common_type
from interp.data.strings import Strings
from interp.data.variable import Variable
from interp.errors import StataError
from interp.runtime.session import Session
from interp.stats.arrays import Array, Ints
from interp.stats.grouping import grid_slots, run_sizes, sort_order, sorted_runs


def read_using(session: Session, name: str) -> Dataset:
    return read_dta(session.files.find(name, ".dta"))


def retyped(variable: Variable, type_: str) -> Variable:
    """The same values in a type that is at least as wide."""
    if variable.type == type_:
        return variable
    if not variable.is_string:
        return variable.with_values(variable.coded(), type_)
    return variable.but(type=type_, format=variable.format_as(type_))


def blank(like: Variable, count: int) -> Variable:
    """`count` missing values."""
    return like.but(stored=Variable.blank(like.name, like.type, count).stored)


def stacked(parts: Sequence[Variable]) -> Variable:
    """End to end, in a type that holds them all, with the first one's name, format and labels."""
    type_ = parts[0].type
    for part in parts:
        if part.is_string != parts[0].is_string:
            message = f"{part.name} is {part.type}, but {parts[0].name} is {parts[0].type}"
            raise StataError(109, "type mismatch", part.name, message)
        type_ = common_type(type_, part.type)
    parts = [retyped(part, type_) for part in parts]
    if parts[0].is_string:
        return parts[0].but(stored=Strings.concatenate([part.strings for part in parts]))
    return parts[0].but(stored=np.concatenate([part.array for part in parts]))


class Side(NamedTuple):
    """One of two datasets that are matched on keys."""

    order: Ints  # its rows in key order
    sizes: Ints  # how many of them have each key that either side has

    @property
    def is_unique(self) -> bool:
        return bool(self.sizes.max(initial=0) <= 1)

    def only_rows(self) -> Ints:
        """For a side that is unique, the row with each key; -1 if there is none."""
        if len(self.order) == len(self.sizes):
            return self.order
        rows = np.full(len(self.sizes), -1)
        rows[self.sizes > 0] = self.order
        return rows

    def rows(self, counts: Ints, ranks: Ints) -> Ints:
        """For each key, `counts` of its rows by their ranks from 0. A rank too high gives the last, or -1."""
        ends = np.cumsum(self.sizes)
        places = np.minimum(
            np.repeat(ends - self.sizes, counts) + ranks,
            np.repeat(np.where(self.sizes > 0, ends - 1, -1), counts),
        )
        return np.asarray(np.append(self.order, -1).take(places))


class Pairs(NamedTuple):
    """For each row of a result, its row on either side, or -1."""

    master: Ints
    using: Ints


def matched_sides(master: Sequence[Variable], using: Sequence[Variable]) -> tuple[Side, Side]:
    """One sort of both sides' keys together brings equal keys side by side."""
    for ours, theirs in zip(master, using, strict=True):
        if ours.is_string != theirs.is_string:
            message = f"key variable {ours.name} is {ours.type} in master but {theirs.type} in using data"
            raise StataError(106, message, ours.name, "use destring or tostring on one of them")
    keys = [stacked(pair).sort_key() for pair in zip(master, using, strict=True)]
    if grid := grid_slots(keys):  # whole numbers in a narrow range are matched by counting
        slots = np.split(grid[0], [len(master[0])])
        counts = [np.bincount(each, minlength=grid[1]) for each in slots]
        if not (present := (counts[0] + counts[1]) > 0).all():
            counts = [each.compress(present) for each in counts]
        return Side(sort_order(slots[:1]), counts[0]), Side(sort_order(slots[1:]), counts[1])
    order, flags = sorted_runs(keys)
    is_ours, sizes = order < len(master[0]), run_sizes(flags)
    our_sizes = np.diff(np.cumsum(is_ours).compress(np.roll(flags, -1)), prepend=0)
    sizes -= our_sizes
    return Side(order.compress(is_ours), our_sizes), Side(order.compress(~is_ours) - len(master[0]), sizes)


def picked_from(variables: Iterable[Variable], rows: Ints) -> dict[str, Variable]:
    """`pick` of each, by name. Variables whose rows all stay in place are shared."""
    variables = list(variables)
    if variables and rows.min(initial=0) < 0:
        variables = map_variables(lambda variable: variable.pick(rows), variables, len(rows))
    elif variables and not (len(rows) == len(variables[0]) and (rows[1:] > rows[:-1]).all()):
        variables = taken(variables, rows)
    return {variable.name: variable for variable in variables}


def reconcile(session: Session, master: Dataset, using: Dataset, *, force: bool) -> None:
    """Give the variables that two datasets share one type."""
    for theirs in [variable for variable in using if variable.name in master]:
        ours = master[theirs.name]
        if ours.is_string != theirs.is_string:
            if not force:
                message = f"variable {ours.name} is {ours.type} in master but {theirs.type} in using data"
                hint = "use destring or tostring on one, or add force to treat the using values as missing"
                raise StataError(106, message, ours.name, hint)
            session.emit(
                f"(note: variable {ours.name} was {theirs.type} in the using data,"
                f" but will be {ours.type} now)"
            )
            using.update(blank(ours, using.nobs))
            continue
        type_ = common_type(ours.type, theirs.type)
        if type_ != ours.type:
            session.emit(
                f"(note: variable {ours.name} was {ours.type}, now {type_}"
                " to accommodate using data's values)"
            )
            order = master.sorted_by
            master.update(retyped(ours, type_))
            master.sorted_by = order
        using.update(retyped(theirs, type_))


def combined(
    master: Dataset, using: Dataset, pairs: Pairs, keys: Sequence[str], *, update: bool, replace: bool
) -> tuple[list[Variable], Array]:
    """The variables of both sides at the paired rows, and the code of _merge for each pair.

    A variable on both sides keeps the master's value, unless `update` fills it in or `replace` overrules it.
    """
    results = (pairs.master >= 0).view(np.int8) + 2 * (pairs.using >= 0).view(np.int8)
    variables = picked_from(master, pairs.master)
    using_only = np.flatnonzero(results == 2)
    for theirs in (variable for variable in using if variable.name in master):
        ours, rows = variables[theirs.name], using_only
        if update and ours.name not in keys:
            offered = theirs.pick(pairs.using)
            differs, missing = ours.differences(offered) & (results >= 3), ours.missing()
            filled, conflicting = differs & missing, differs & ~missing & ~offered.missing()
            results[filled & (results == 3)] = 4
            results[conflicting] = 5
            rows = np.flatnonzero((results == 2) | filled | (conflicting & replace))
        if len(rows):
            variables[ours.name] = ours.put(rows, theirs.values(pairs.using[rows]), promote=False)
    variables |= picked_from((variable for variable in using if variable.name not in master), pairs.using)
    return list(variables.values()), results


def keep_only(data: Dataset, names: Collection[str]) -> None:
    data.drop(set(data.names).difference(names))


def adopt_labels(
    session: Session, master: Dataset, using: Dataset, *, labels: bool, notes: bool, backwards: bool = False
) -> None:
    """Bring over value labels, characteristics and notes. The master's own prevail.

    `merge` reports the labels `backwards`.
    """
    in_use = {variable.value_label for variable in using}
    for name, table in list(using.value_labels.items())[:: -1 if backwards else 1]:
        if labels and name in in_use and master.value_labels.setdefault(name, table) is not table:
            session.emit(f"(label {name} already defined)")
    for owner, theirs in using.characteristics.items():
        ours = master.characteristics.get(owner, {})
        others = {name: text for name, text in theirs.items() if owner != "_dta" and not _is_note(name)}
        texts = [text for held in (ours, theirs if notes else {}) for text in _notes(held)]
        numbered = {f"note{number}": text for number, text in enumerate(dict.fromkeys(texts), 1)}
        if len(numbered) > len(_notes(ours)):
            ours = {name: text for name, text in ours.items() if not _is_note(name)}
            ours |= {"note0": str(len(numbered)), **numbered}
        master.characteristics[owner] = {**others, **ours}


def with_variables(data: Dataset, variables: Sequence[Variable], sorted_by: Sequence[str] = ()) -> Dataset:
    """Other variables and rows, under the labels and notes of `data`."""
    result = Dataset(nobs=len(variables[0]) if variables else 0)
    for variable in variables:
        result.add(variable)
    result.label, result.filename, result.timestamp = data.label, data.filename, data.timestamp
    result.value_labels, result.sorted_by = dict(data.value_labels), tuple(sorted_by)
    result.characteristics = {
        owner: held for owner, held in data.characteristics.items() if owner == "_dta" or owner in result
    }
    return result


def _is_note(name: str) -> bool:
    return name.startswith("note") and name[4:].isdecimal()


def _notes(held: Mapping[str, str]) -> list[str]:
    names = [name for name in held if _is_note(name) and name != "note0"]
    return [held[name] for name in sorted(names, key=lambda name: int(name[4:]))]
