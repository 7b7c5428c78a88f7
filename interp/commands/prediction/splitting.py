"""splitsample, and the folds of cross-validation."""

from collections.abc import Sequence

import numpy as np

from interp.commands.new_variable import spread
from interp.commands.resampling.seed import seed_stream
from interp.data.dataset import Dataset
from interp.data.variable import Variable
from interp.errors import StataError, invalid_option, no_observations
from interp.language.shape import split_at
from interp.output.table import Cell, Table
from interp.runtime.arguments import Arguments
from interp.runtime.binder import bind_options
from interp.runtime.command import command
from interp.runtime.session import Session
from interp.stats.arrays import Floats, Ints, Rows, count_rows, row_numbers
from interp.stats.folds import random_folds, random_order, random_split
from interp.stats.grouping import first_rows, group_codes


def unit_codes(data: Dataset, names: Sequence[str], rows: Rows) -> tuple[Ints, int]:
    """Numbers the groups that some variables make of `rows`, and counts them."""
    return group_codes([data[name].sort_key(rows) for name in names])


def draw_folds(
    session: Session, rows: Rows, count: int, cluster: str | None, strata: Sequence[str] = ()
) -> Ints:
    """Each row's fold, from 0."""
    units, groups = _units(session.data, rows, cluster, strata) if cluster or strata else (slice(None), None)
    size = count_rows(rows) if groups is None else len(groups)
    if not 2 <= count <= size:
        noun = "clusters" if cluster else "observations"
        raise invalid_option("folds", f"it takes a number from 2 to that of {noun}, {size:,}")
    return random_folds(random_order(session.stream, size, groups), count, dealt=bool(strata))[units]


def _units(data: Dataset, rows: Rows, cluster: str | None, strata: Sequence[str]) -> tuple[Ints, Ints]:
    """Each row's unit (its cluster, or itself), and each unit's stratum."""
    size = count_rows(rows)
    units, count = unit_codes(data, [cluster], rows) if cluster else (np.arange(size), size)
    groups = np.zeros(count, np.intp)
    if strata:
        codes, _ = unit_codes(data, strata, rows)
        groups[units] = codes
        if (groups[units] != codes).any():
            raise StataError(459, f"{' '.join(strata)} must be constant within {cluster}", strata[0])
    return units, groups


@command(
    "splitsample",
    "[varlist(default=none)] [if] [in], GENerate(string) [NSPLIT(numlist integer max=1 >1)"
    " SPLIT(numlist min=2 >0) RROUND VALUES(numlist integer ascending >=0) CLuster(varname) BALance(varlist)"
    " STROK RSEED(string) SHOW PERCENT]",
)
def splitsample(session: Session, args: Arguments) -> None:
    data, balance = session.data, args["balance"] or []
    name, *rest = split_at(args["generate"], "COMMA", 1)
    is_replaced = bind_options(session, "".join(rest), "replace")["replace"] and name in data
    if not is_replaced:
        data.check_new_name(name)
    if args["percent"] and not args["show"]:
        raise StataError(198, "option percent requires option show", "percent")
    checked = [each for each in args.variables if args["strok"] or not each.is_string]
    rows = args.sample([*checked, *(data[each] for each in (args["cluster"], *balance) if each)]).rows
    if not count_rows(rows):
        raise no_observations()
    units, groups = _units(data, rows, args["cluster"], balance)
    shares, values = _read_parts(args, len(groups))
    seed_stream(session, args["rseed"])
    session.r = {"N": len(units), "n_samples": len(shares), "rngstate": session.stream.state}
    uniforms = session.stream.uniforms(2 * len(groups)).reshape(2, -1)
    rounding = session.stream.uniforms(int(groups.max()) + 1) if args["rround"] else 0.5
    parts = random_split(uniforms, shares, groups, rounding)
    if args["show"]:
        examples = row_numbers(rows)[first_rows(groups[units], int(groups.max()) + 1)]
        session.emit("", _sizes(args, name, values, parts, groups, examples))
    type_ = "byte" if values[-1] <= 100 else "long"
    variable = Variable.of(name, spread(values[parts[units]], rows, data.nobs), type_)
    (data.update if is_replaced else data.add)(variable)
    if args["cluster"]:
        session.r = {**session.r, "N_clust": len(groups), "clustvar": args["cluster"]}
    if balance:
        session.r = {**session.r, "balancevars": " ".join(balance)}


def _read_parts(args: Arguments, units: int) -> tuple[Floats, Floats]:
    """Their relative sizes, and the values that stand for them."""
    args.one_of("nsplit", "split")
    count = len(args["split"]) if args["split"] else int((args["nsplit"] or [2])[0])
    if count > units:
        raise StataError(2001, f"insufficient observations for {count:,} samples")
    values = np.array(args["values"] or range(1, count + 1), float)
    if len(values) != count:
        raise invalid_option("values", f"it takes one value for each of the {count} samples")
    return np.array(args["split"] or [1] * count, float), values


def _sizes(args: Arguments, name: str, values: Floats, parts: Ints, groups: Ints, examples: Ints) -> Table:
    """Units by balance group and part. `examples` has a row of each group."""
    data, balance = args.session.data, [args.session.data[each] for each in args["balance"] or []]
    counts = np.bincount(groups * len(values) + parts, minlength=len(examples) * len(values))
    counts = counts.reshape(len(examples), -1)
    labels = [" ".join(data.shown(each, each.at(row)) for each in balance) for row in examples.tolist()]
    lines = [*zip(labels, counts, strict=True)] * bool(balance) + [("Total", counts.sum(axis=0))]
    heading = " ".join(each.name for each in balance)
    table = Table(f"{{{max(12, len(heading), *map(len, labels))}}} |{'{11}' * len(values)} |{{11}}")
    table.heading("", name, layout=table.layout.partition("|")[0] + f"|{{^{11 * len(values)}}} |")
    table.heading(heading, *values, "Total")
    for index, (label, line) in enumerate(lines):
        if index in (0, len(lines) - 1):
            table.rule()
        scale, format_ = (100 / line.sum(), "%9.2f") if args["percent"] else (1, "%10.0fc")
        table.row(label, *(Cell(count * scale, format_) for count in (*line, line.sum())))
    return table
