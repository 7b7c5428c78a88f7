"""duplicates and isid"""

from typing import NamedTuple

import numpy as np

from interp.commands.variables.drop import keep_rows
from interp.data.dataset import Dataset
from interp.data.storage import smallest_type
from interp.data.variable import Variable
from interp.data.varlist import expand_names
from interp.errors import StataError, no_observations
from interp.language.words import quote
from interp.output.table import Table
from interp.runtime.arguments import Arguments
from interp.runtime.command import command
from interp.runtime.session import Session
from interp.stats.arrays import Array, Ints, count_rows, row_mask, rows_within
from interp.stats.grouping import first_of_each, run_sizes, sorted_runs


class Copies(NamedTuple):
    """The rows that if and in select, with equal ones together."""

    rows: Ints
    sizes: Ints  # of each group of equal rows

    @classmethod
    def of(cls, args: Arguments) -> "Copies":
        order, flags = sorted_runs(_keys(args))
        return cls(rows_within(args.rows, order), run_sizes(flags))


def _keys(args: Arguments) -> list[Array]:
    if not args.names or not count_rows(args.rows):
        raise no_observations()
    args.session.emit("", f"Duplicates in terms of {' '.join(args.names) if args.main else 'all variables'}")
    return [variable.sort_key(args.rows) for variable in args.variables]


@command("duplicates report", "[varlist] [if] [in]", by="repeat")
def report(session: Session, args: Arguments) -> None:
    copies = Copies.of(args)
    table = Table("{9%9.0f} |{13%12.0f}{14%12.0f}")
    table.rule("-")
    table.heading("copies", "observations", "surplus")
    table.rule()
    for size, groups in zip(*np.unique(copies.sizes, return_counts=True), strict=True):
        table.row(float(size), float(size * groups), float((size - 1) * groups))
    table.rule("-")
    session.emit("", table)
    session.r = {"unique_value": float(len(copies.sizes)), "N": float(len(copies.rows))}


@command("duplicates tag", "[varlist] [if] [in] , Generate(newvarname)")
def tag(session: Session, args: Arguments) -> None:
    copies = Copies.of(args)
    counts = np.subtract(copies.sizes, 1, dtype=float)
    by_group = Variable.of(args["generate"], counts, smallest_type(counts)).but(format="%12.0g")
    groups = np.full(session.data.nobs, -1)
    groups[copies.rows] = np.arange(len(counts)).repeat(copies.sizes)
    session.data.add(by_group.pick(groups))


@command("duplicates drop", "[varlist] [if] [in] [, FORCE]")
def drop(session: Session, args: Arguments) -> None:
    if args.main and not args["force"] and set(args.names) != set(session.data.names):
        raise StataError(198, "force option required with duplicates drop varlist")
    kept = ~row_mask(args.rows, session.data.nobs)
    kept[rows_within(args.rows, first_of_each(_keys(args)))] = True
    session.emit("")
    if kept.all():
        session.emit("(0 observations are duplicates)")
    else:
        keep_rows(session, kept)
    session.r = {"N_drop": float(np.count_nonzero(~kept)), "N": float(session.data.nobs)}


@command("duplicates list, duplicates examples", "[varlist] [if] [in] [, *]")
def list_(session: Session, args: Arguments) -> None:
    copies = Copies.of(args)
    repeated = copies.sizes > 1
    if not repeated.any():
        session.emit("", "(0 observations are duplicates)")
        return
    numbers = np.cumsum(repeated)
    if args.command == "duplicates examples":
        rows = copies.rows[(np.cumsum(copies.sizes) - copies.sizes)[repeated]]
        leading = {"group:": numbers[repeated], "#": copies.sizes[repeated], "e.g. obs": rows + 1}
    else:
        rows = copies.rows[repeated.repeat(copies.sizes)]
        leading = {"group:": numbers.repeat(copies.sizes * repeated), "obs:": rows + 1}
    if numbers[-1] == 1:
        del leading["group:"]
    data = session.data
    listed = Dataset(
        [Variable.of(f"_leading{index}", values, "long") for index, values in enumerate(leading.values())]
        + [variable.take(rows) for variable in args.variables]
    )
    listed.value_labels = data.value_labels
    for index, heading in enumerate(leading):
        listed.set_characteristic(f"_leading{index}", "varname", heading)
    session.data = listed
    session.execute(f"list, noobs subvarname {' '.join(map(str, args.other_options))}")
    session.data = data


@command("isid", "anything [using] [, Sort Missok]")
def isid(session: Session, args: Arguments) -> None:
    held = session.data
    if args.using:
        if args["sort"]:
            raise StataError(198, "option sort may not be combined with using", "sort")
        with session.quietly():
            session.execute(f"use {quote(args.using)}, clear")
    data, session.data = session.data, held
    names = expand_names(data, args.main)
    subject = f"variable{'s' * (len(names) > 1)} {' '.join(names)}"
    if not args["missok"] and any(data[name].has_missing for name in names):
        raise StataError(459, f"{subject} should never be missing", hint="add the option missok to allow it")
    if len(first_of_each([data[name].sort_key() for name in names])) < data.nobs:
        message = f"{subject} {'do' if len(names) > 1 else 'does'} not uniquely identify the observations"
        raise StataError(459, message, hint=f"see duplicates list {' '.join(names)}")
    if args["sort"] and not data.is_sorted_by(names):
        data.sort(names)
        session.emit(f"(data now sorted by {' '.join(names)})")
