"""bsample and sample"""

import numpy as np

from interp.commands.new_variable import plural
from interp.commands.resampling.population import Population, codes_of
from interp.data.missing import MISSING, parse_number
from interp.errors import StataError
from interp.runtime.arguments import Arguments
from interp.runtime.command import command
from interp.runtime.session import Session
from interp.stats.arrays import count_rows, row_mask, row_numbers
from interp.stats.grouping import ranks_within, sort_order


@command(
    "bsample",
    "[anything(equalok)] [if] [in] [, STRata(varlist) CLuster(varlist) IDcluster(name)"
    " Weight(varname numeric)]",
)
def bsample(session: Session, args: Arguments) -> None:
    args.one_of("idcluster", "weight")
    data = session.data.copy()
    if count_rows(args.rows) < data.nobs:
        data.take_rows(args.rows)
    population = Population(data, args["strata"], args["cluster"], args["idcluster"])
    population.choose_size(session, args.main)
    if args["weight"]:
        counts = np.zeros(session.data.nobs)
        counts[args.rows] = population.row_counts(population.urn.counts(session.stream, 1))[0]
        session.data.update(session.data[args["weight"]].put(session.data.rows, counts, promote=True))
    else:
        session.data = population.sample(population.urn.sample(session.stream))
        session.data.rearrange(lambda cells: cells, session.data.nobs)  # so as to let go of the old data


@command("sample", "anything [if] [in] [, Count BY(varlist)]", by="groups")
def sample(session: Session, args: Arguments) -> None:
    data, size = session.data, parse_number(args.main)
    if size is None or not 0 <= size <= (MISSING if args["count"] else 100) or (args["count"] and size % 1):
        expected = "a whole number of observations" if args["count"] else "a percentage from 0 to 100"
        raise StataError(198, f"'{args.main}' found where {expected} expected", args.main)
    rows, before = row_numbers(args.rows), data.nobs
    groups = codes_of(data, [*(args.by.names if args.by else ()), *(args["by"] or ())])[0][rows]
    # Stata orders by two columns of floats.
    first, second = session.stream.uniforms(2 * len(rows)).astype(np.float32).reshape(2, -1)
    sizes = np.bincount(groups)
    wanted = np.full(len(sizes), size) if args["count"] else np.floor(sizes * size / 100 + 0.5)
    if len(sizes) == 1 and (last := int(wanted[0])) < len(rows):  # the rest need no sorting
        near = np.flatnonzero(first <= np.partition(first, last)[last])
        chosen = rows[near[sort_order([first[near], second[near]])[:last]]]
    else:
        chosen = rows[sort_order([groups, first, second])[ranks_within(sizes) < np.repeat(wanted, sizes)]]
    data.take_rows(np.concatenate([np.flatnonzero(~row_mask(rows, before)), chosen]), in_order=False)
    session.emit(f"({plural(before - data.nobs, 'observation')} deleted)")
