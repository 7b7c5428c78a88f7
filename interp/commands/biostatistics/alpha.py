"""alpha"""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from interp.commands.new_variable import spread
from interp.data.formats import abbreviate
from interp.data.matrix import Matrix
from interp.data.variable import Variable
from interp.errors import StataError, no_observations
from interp.estimation.estimates import Result
from interp.output.matrix_tables import matrix_list_tables
from interp.output.table import Cell, Table
from interp.runtime.arguments import Arguments
from interp.runtime.command import command
from interp.runtime.session import Session
from interp.stats.arrays import Floats, Rows, count_rows, rows_within
from interp.stats.blockwise import Reader, assembled, holding
from interp.stats.scales import Pairwise, item_means, item_signs, reliability


class Scale(NamedTuple):
    names: list[str]
    signs: Floats
    items: Reader  # reversed and standardised as they enter the scale
    cases: int
    counts: Floats
    moments: Floats
    measure: str  # covariance or correlation


def _answers(items: Floats) -> tuple[Floats, Floats]:
    """Each case's total, and its number of items."""
    return np.nansum(items, axis=0), (~np.isnan(items)).sum(axis=0)


@command(
    "alpha",
    "varlist(numeric min=2) [if] [in] [, Asis Casewise Detail Generate(name) Item Label Min(integer 1)"
    " Reverse(varlist) Std]",
    by="repeat",
)
def alpha(session: Session, args: Arguments) -> None:
    if args["generate"] and args.by is not None:
        raise StataError(190, "option generate() may not be combined with by", "generate")
    scale, rows = _scale(args)
    count, title = len(scale.names), f"mean({'' if args['std'] else 'un'}standardized items)"
    average, coefficient = reliability(scale.moments, scale.counts, np.ones(count, bool))
    results: dict[str, Result] = {"alpha": coefficient, "k": count, "rho" if args["std"] else "cov": average}
    if args["generate"]:
        means = assembled(scale.cases, lambda part: np.divide(*_answers(scale.items(part))))
        scores = spread(means, rows, session.data.nobs)
        session.data.add(Variable.of(args["generate"], scores, session.settings.type, title))
    shown = Cell(average, "%9.4f" if args["std"] else "%9.0g")
    session.emit("", f"Test scale = {title}")
    if args["item"] and count > 2:
        figures = _item_figures(scale)
        names = ("ItemTestCorr", "ItemRestCorr", f"MeanInterItem{'Corr' if args['std'] else 'Cov'}", "Alpha")
        results |= {name: Matrix.of(row, (), scale.names) for name, row in zip(names, figures.T, strict=True)}
        session.emit("", _item_table(args, scale, figures, shown, coefficient))
    else:
        if reversed_ := [name for name, sign in zip(scale.names, scale.signs, strict=True) if sign < 0]:
            session.emit(f"Reversed item{'s: ' if len(reversed_) > 1 else ':'} {' '.join(reversed_)}")
        table = Table("{<32}{11}")
        table.row(f"Average interitem {scale.measure}:", shown)
        table.row("Number of items in the scale:", count)
        table.row("Scale reliability coefficient:", Cell(coefficient, "%9.4f"))
        session.emit("", table)
    if args["detail"]:
        _detail(session, scale)
    session.r = results


def _scale(args: Arguments) -> tuple[Scale, Rows]:
    sample, variables = args.sample(), args.variables
    least = len(variables) if args["casewise"] else args["min"]
    if not 1 <= least <= len(variables):
        raise StataError(198, f"min() must be between 1 and {len(variables)}", "min")
    every = _reader(variables, sample.rows)
    sample = sample.where(assembled(sample.size, lambda part: _answers(every(part))[1] >= least, bool))
    if not (cases := sample.size):
        raise no_observations()
    varying = [each for each in variables if _varies(each, sample.rows)]
    if constants := [each.name for each in variables if each not in varying]:
        args.session.emit(f"{' '.join(constants)} constant in analysis sample, dropped from analysis")
    names, items = [each.name for each in varying], _reader(varying, sample.rows)
    if len(names) < 2:
        raise StataError(102, "too few variables specified")
    pairs = Pairwise.of(items, cases, len(names))
    if args.one_of("asis", "reverse"):
        signs = np.where(np.isin(names, args["reverse"] or []), -1.0, 1.0)
    else:
        signs = item_signs(items, cases, pairs)
    centres, scales, measure, moments = np.zeros(len(names)), signs, "covariance", pairs.covariances
    if args["std"]:
        centres, scales = item_means(items, cases, len(names)), signs / np.sqrt(pairs.covariances.diagonal())
        measure, moments = "correlation", pairs.correlations

    def entered(places: Rows) -> Floats:
        return np.multiply(items(places) - centres[:, None], scales[:, None])

    return Scale(
        names, signs, entered, cases, pairs.counts, moments * np.outer(signs, signs), measure
    ), sample.rows


def _reader(variables: Sequence[Variable], rows: Rows) -> Reader:
    return holding(
        count_rows(rows),
        len(variables),
        lambda places: np.array([each.numbers(rows_within(rows, places)) for each in variables]),
    )


def _varies(variable: Variable, rows: Rows) -> bool:
    cells, known = variable.cells_at(rows), ~variable.missing(rows)
    return bool((known & (cells != cells[known.argmax()])).any())


def _item_figures(scale: Scale) -> Floats:
    """For each item: its correlations with the test and the rest, and the average and alpha without it."""

    def with_test(index: int, places: Rows) -> Floats:
        totals, answers = _answers(items := scale.items(places))
        rest = np.where(answers > 1, (totals - items[index]) / (answers - 1), np.nan)
        return np.array([items[index], totals / answers, rest])

    rows, indexes = [], np.arange(len(scale.names))
    for index in indexes.tolist():
        rho = Pairwise.of(holding(scale.cases, 3, partial(with_test, index)), scale.cases, 3).correlations
        rows.append([*rho[0, 1:], *reliability(scale.moments, scale.counts, indexes != index)])
    return np.array(rows)


def _item_table(args: Arguments, scale: Scale, figures: Floats, average: Cell, coefficient: float) -> Table:
    if args["label"]:
        table = Table(f"{{<12}} |{{5}}{{3}}{{9%6.3f}}{{9%6.3f}}{{11{average.format}}}{{8%6.3f}}  {{<20}}")
        table.heading("Item", "Obs", "S", "it-cor", "ir-cor", f"ii-{scale.measure[:3]}", "alpha", "Label")
    else:
        table = Table(f"{{<12}} | {{<5}}{{4}}{{13%6.4f}}{{14%6.4f}}{{16{average.format}}}{{12%6.4f}}")
        table.heading("average", layout="{67}")
        table.heading("item-test", "item-rest", "interitem", layout="{38}{14}{16}")
        headings = ("Item", "Obs", "Sign", "correlation", "correlation", scale.measure, "alpha")
        table.heading(*headings, layout="{<12} |{5}{6}{14}{14}     {<11}{10}")
    table.rule()
    for name, count, sign, row in zip(
        scale.names, np.diagonal(scale.counts), scale.signs, figures, strict=True
    ):
        label = [args.session.data[name].label] * args["label"]
        table.row(abbreviate(name, 12), f"{count:4.0f}", "+" if sign > 0 else "-", *row, *label)
    table.rule()
    table.row("Test scale", None, None, None, None, average, coefficient)
    table.rule("-")
    return table


def _detail(session: Session, scale: Scale) -> None:
    is_complete = scale.counts.min() == scale.counts.max()
    cases = f"obs={scale.counts.max():.0f} in all pairs" if is_complete else "obs=pairwise, see below"
    applied = " (reverse applied)" * bool((scale.signs < 0).any())
    listings = [(f"Interitem {scale.measure}s{applied} ({cases})", scale.moments, "%9.4f")]
    listings += [("Pairwise number of observations", scale.counts, "%9.0f")] * (not is_complete)
    for title, values, format_ in listings:
        matrix = Matrix.of(values, scale.names, scale.names)
        session.emit("", title, "", *matrix_list_tables(matrix, session.settings.linesize, format_))
