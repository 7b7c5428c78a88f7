"""varsoc"""

from collections.abc import Sequence

import numpy as np

from interp.commands.timeseries.series import follow_flags, one_series
from interp.data.formats import format_value
from interp.data.matrix import Matrix
from interp.data.timeseries import canonical_operators, timeline_of
from interp.data.varlist import Term
from interp.errors import StataError, insufficient_observations, invalid_option
from interp.estimation.columns import CONSTANT, Column, Factor
from interp.estimation.design import Regressors
from interp.estimation.sample import Sample
from interp.estimation.span import Span
from interp.output.table import Table
from interp.runtime.arguments import Arguments
from interp.runtime.command import command
from interp.runtime.session import Session
from interp.stats.arrays import Floats, rows_within
from interp.stats.distributions import chi2_tail
from interp.stats.least_squares import independent_columns, triangle_of

_NAMES = ["lag", "LL", "LR", "df", "p", "FPE", "AIC", "HQIC", "SBIC"]


@command(
    "varsoc",
    "varlist(numeric ts) [if] [in] [, Maxlag(integer 4) EXog(varlist numeric ts) noCONStant Level(cilevel)]",
    by="repeat",
    lacks="CONSTraints LUTstats SEParator ESTimates",
)
def varsoc(session: Session, args: Arguments) -> None:
    data, most, exogenous = session.data, args["maxlag"], _lagged(args["exog"] or [], 0)
    if not 0 < most < data.nobs:
        raise invalid_option("maxlag", "it must be positive, and less than the number of observations")
    outcomes, *lags = (_lagged(args.terms, lag) for lag in range(most + 1))
    exogenous += [CONSTANT] * (not args["noconstant"])
    columns = [*exogenous, *(column for each in lags for column in each), *outcomes]
    sample = one_series(args).complete(Regressors(data, columns).variables.values())
    if sample.size < len(columns):
        raise insufficient_observations()
    span = Span.plain(data, columns, sample)
    triangle = triangle_of(span.root @ span.of(*columns))
    if not independent_columns(triangle, in_order=True).all():
        raise StataError(498, "the series and their lags are collinear")
    figures = _criteria(triangle[:, -len(outcomes) :], len(exogenous), most, sample.size)
    session.r = {"N": sample.size, "mlag": most, "stats": Matrix.of(figures, (), _NAMES)}
    lists = Table("{13}:  {}")
    lists.row("Endogenous", " ".join(column.name for column in outcomes))
    lists.row("Exogenous", "  ".join(column.name for column in exogenous))
    session.emit(
        "", "   Selection-order criteria", _period(session, sample), _table(figures, args["level"]), lists
    )


def _lagged(terms: Sequence[Term], lag: int) -> list[Column]:
    return [
        Column((Factor(part.name, canonical_operators("L" * lag + part.operators)),)) for (part,) in terms
    ]


def _criteria(outcomes: Floats, exogenous: int, most: int, nobs: int) -> Floats:
    """A row of `_NAMES` for each order. The last rows of `outcomes` are what the first regressors leave."""
    count, lags = outcomes.shape[1], np.arange(most + 1)
    widths = exogenous + count * lags
    spreads = np.array([np.linalg.slogdet(outcomes[each:].T @ outcomes[each:] / nobs)[1] for each in widths])
    ll = -nobs / 2 * (spreads + count * (1 + np.log(2 * np.pi)))
    lr, df = 2 * np.diff(ll, prepend=np.nan), np.where(lags, count**2, np.nan)
    fpe = np.exp(spreads) * ((nobs + widths) / (nobs - widths)) ** count
    penalties = 2, 2 * np.log(np.log(nobs)), np.log(nobs)
    criteria = ((penalty * count * widths - 2 * ll) / nobs for penalty in penalties)
    return np.column_stack([lags, ll, lr, df, chi2_tail(df, lr), fpe, *criteria])


def _period(session: Session, sample: Sample) -> Table:
    time = session.data[timeline_of(session.data).time]
    ends = time.numbers(rows_within(sample.rows, np.array([0, sample.size - 1])))
    first, last = (format_value(each, time.format).strip() for each in ends)
    gaps = int(np.sum(~follow_flags(session.data, sample.rows))) - 1
    table = Table("   Sample:  {<36}Number of obs      ={10}")
    table.row(f"{first} - {last}" + ("", ", but with a gap", ", but with gaps")[min(gaps, 2)], sample.size)
    return table


def _table(figures: Floats, level: float) -> Table:
    """Stars mark the highest order that the LR test needs, and the least of each criterion."""
    table = Table("  |{3} |{9%8.0g}{8%7.0g}{1}{4}{7%5.3f}{9%7.0g}{1}" + "{9%8.0g}{1}" * 3 + " |")
    needed = np.flatnonzero(figures[:, 4] < 1 - level / 100).max(initial=-1)
    table.draw("  +" + "-" * 75 + "+")
    table.heading(layout="  |lag |    LL      LR      df    p      FPE       AIC      HQIC      SBIC    |")
    table.draw("  |----+" + "-" * 70 + "|")
    for lag, (_, ll, lr, df, p, *criteria) in enumerate(figures.tolist()):
        test = [lr, "*" * int(lag == needed), df, p] if lag else [""] * 4
        stars = ["*" * int(lag == best) for best in figures[:, 5:].argmin(axis=0)]
        table.row(lag, ll, *test, *(cell for pair in zip(criteria, stars, strict=True) for cell in pair))
    table.draw("  +" + "-" * 75 + "+")
    return table
