"""corrgram, ac, pac and wntestq"""

from functools import cached_property

import numpy as np

from interp.commands.new_variable import add_generated, plural
from interp.commands.timeseries.series import follow_flags, one_series, with_gaps
from interp.data.matrix import Matrix
from interp.errors import StataError, insufficient_observations
from interp.estimation.estimates import Result
from interp.output.figure import NEUTRAL, Axis, Caption, Figure, Legend, Plot
from interp.output.table import Table
from interp.runtime.arguments import Arguments
from interp.runtime.command import command
from interp.runtime.session import Session
from interp.stats.arrays import Floats, rows_within
from interp.stats.autocorrelation import (
    autocorrelations,
    bartlett_errors,
    ljung_box,
    regression_partials,
    yule_walker_partials,
)
from interp.stats.blockwise import computed
from interp.stats.distributions import chi2_tail, critical_value

_SERIES = "varname(numeric ts) [if] [in]"
_PLOT_OPTIONS = "LAGs(integer) GENerate(newvarname) Level(cilevel)"
_BAR_WIDTH = 8  # for a correlation of one


class _Correlogram:
    def __init__(self, args: Arguments) -> None:
        data, sample = args.session.data, one_series(args)
        self.variable, self.nobs = args.variables[0], sample.size
        self.lags = min(self.nobs // 2 - 2, 40) if args["lags"] is None else args["lags"]
        if args["lags"] is None and self.lags < 1:
            raise insufficient_observations()
        if not 0 < self.lags < self.nobs:
            raise StataError(498, f"lags() must be between 1 and {self.nobs - 1}", "lags")
        self.orders = np.arange(1.0, self.lags + 1)
        if gaps := np.count_nonzero(~follow_flags(data, sample.rows)) - 1:
            args.session.emit(f"(note: time series has {plural(gaps, 'gap')})")
        values = computed(self.nobs, lambda places: self.variable.numbers(rows_within(sample.rows, places)))
        self._series = with_gaps(data, sample.rows, values, self.lags)

    @cached_property
    def correlations(self) -> Floats:
        return autocorrelations(self._series, self.lags)

    def partials(self, yule_walker: bool) -> Floats:
        if yule_walker:
            return yule_walker_partials(self.correlations)
        return regression_partials(self._series, self.lags)


def _bars(correlation: float) -> tuple[str, str]:
    """To the left and to the right of the axis."""
    bar = "-" * int(min(abs(np.nan_to_num(correlation)), 1) * _BAR_WIDTH)
    return (bar, "") if correlation < 0 else ("", bar)


@command("corrgram", f"{_SERIES} [, Lags(integer) noPLOT YW]")
def corrgram(session: Session, args: Arguments) -> None:
    series = _Correlogram(args)
    ac, pac = series.correlations, series.partials(args["yw"])
    q = ljung_box(ac, series.nobs)
    table = Table("{<6}{9%7.4f}{9%7.4f}{9%7.0g}{8%6.4f}" + "  {8}|{<8}" * 2 * (not args["noplot"]))
    titles = " LAG       AC       PAC      Q     Prob>Q"
    if not args["noplot"]:
        table.heading(*["-1       0       1"] * 2, layout="{60}{19}")
        titles += "  [Autocorrelation]  [Partial Autocor]"
    table.heading(titles, layout="{}")
    table.rule("-")
    for figures in zip(series.orders, ac, pac, q, chi2_tail(series.orders, q), strict=True):
        table.row(*figures, *(() if args["noplot"] else (*_bars(figures[1]), *_bars(figures[2]))))
    session.emit("", table)
    columns = {"ac": ac, "pac": pac, "q": q}
    results: dict[str, Result] = {"lags": series.lags}
    for name, values in columns.items():
        results |= {f"{name}{lag}": value for lag, value in enumerate(values.tolist(), 1)}
        results[name.upper()] = Matrix.of(values[:, None])
    session.r = results


@command("wntestq", f"{_SERIES} [, Lags(integer)]")
def wntestq(session: Session, args: Arguments) -> None:
    series = _Correlogram(args)
    q = float(ljung_box(series.correlations, series.nobs)[-1])
    p = float(chi2_tail(series.lags, q))
    table = Table(" {<26}={11%10.4f}")
    table.rule()
    table.row("Portmanteau (Q) statistic", q)
    table.row(f"Prob > chi2({series.lags})", p)
    session.emit("", "Portmanteau test for white noise", table)
    session.r = {"stat": q, "df": series.lags, "p": p}


@command("ac", f"{_SERIES} [, {_PLOT_OPTIONS} FFT *]")
def ac(session: Session, args: Arguments) -> None:
    series = _Correlogram(args)
    errors = bartlett_errors(series.correlations, series.nobs)
    note = f"Bartlett's formula for MA(q) {args['level']:g}% confidence bands"
    _draw(args, series, series.correlations, errors, "Autocorrelations", note)


@command("pac", f"{_SERIES} [, {_PLOT_OPTIONS} YW *]", lacks="SRV SRVOPts")
def pac(session: Session, args: Arguments) -> None:
    series = _Correlogram(args)
    errors = np.full(series.lags, series.nobs**-0.5)
    note = f"{args['level']:g}% Confidence bands [se = 1/sqrt(n)]"
    _draw(args, series, series.partials(args["yw"]), errors, "Partial autocorrelations", note)


def _draw(
    args: Arguments, series: _Correlogram, values: Floats, errors: Floats, kind: str, note: str
) -> None:
    from interp.commands.graphs.showing import show

    title, margin = f"{kind} of {series.variable.name}", critical_value(args["level"], None) * errors
    if args["generate"]:
        with args.session.quietly():
            add_generated(args.session, args["generate"], None, values, slice(0, series.lags), title)
    plots = (
        Plot("rarea", series.orders, -margin, margin, kind="band", pen=NEUTRAL),
        Plot("dropline", series.orders, values, label=title, kind=args.command),
    )
    figure = Figure(
        args.command, plots, Axis.titled("Lag"), Axis.titled(title), note=Caption(note), legend=Legend(False)
    )
    show(args.session, figure, args.other_options, {"": [1], "CIOPts": [0]})
