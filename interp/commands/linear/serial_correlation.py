"""estat dwatson, bgodfrey, durbinalt and archlm"""

from collections.abc import Callable, Sequence

import numpy as np

from interp.commands.linear.residuals import LinearFit
from interp.commands.timeseries.series import follow_flags, panel_changes
from interp.data.matrix import Matrix
from interp.data.timeseries import lagged_rows
from interp.errors import StataError, insufficient_observations
from interp.estimation.columns import Column
from interp.estimation.estimates import Result
from interp.output.table import Table
from interp.runtime.arguments import Arguments
from interp.runtime.command import command
from interp.runtime.session import Session
from interp.stats.arrays import Floats, Rows, rows_within
from interp.stats.blockwise import Values, computed, parts_of
from interp.stats.serial_correlation import Auxiliary, durbin_watson
from interp.stats.specification import Test

_LAGS = "Lags(numlist integer >0)"
_NO_CORRELATION = " " * 24 + "H0: no serial correlation"


class _Series(LinearFit):
    """A fit to one time series."""

    def __init__(self, args: Arguments) -> None:
        super().__init__(args)
        self.refuse_weights()
        if panel_changes(self.data, self.sample.rows).any():
            raise StataError(459, "sample may not include multiple panels")
        if self.sample.size < 2:
            raise insufficient_observations()
        self._padded = np.full(self.data.nobs + 1, np.nan)  # the last stands for a period that is not there
        for part in parts_of(self.sample.size):
            self._padded[rows_within(self.sample.rows, part)] = self.residuals[part]
        self.gaps = int(np.count_nonzero(~follow_flags(self.data, self.sample.rows))) - 1
        if self.gaps:
            args.session.emit("", f"Number of gaps in sample:  {self.gaps}")

    def lag(self, periods: int) -> Values:
        """Of the residuals."""
        rows, sources = self.sample.rows, lagged_rows(self.data, periods)
        return computed(self.sample.size, lambda places: self._padded[sources(rows_within(rows, places))])

    def auxiliary(
        self, columns: Sequence[Column], count: int, form: Callable[[Floats], Floats], *, constant: bool
    ) -> Auxiliary:
        """`form` changes a block of the lags, and then the residuals."""
        if count >= self.sample.size:
            raise insufficient_observations()
        x, lags = self.values(columns), [self.lag(periods) for periods in (*range(1, count + 1), 0)]

        def at(places: Rows) -> Floats:
            return np.vstack([*(each[places] for each in x), form(np.array([each[places] for each in lags]))])

        return Auxiliary.of(at, self.sample.size, len(columns), count, constant=constant)


@command("estat dwatson, dwstat", "")
def dwatson(session: Session, args: Arguments) -> None:
    fit = _Series(args)
    d, rank = durbin_watson(fit.lag(0), fit.lag(1)), len(fit.model.regressors)
    line = Table("Durbin-Watson d-statistic({3},{6}) ={10}")
    line.row(rank, fit.sample.size, d)
    session.emit("", line)
    session.r = {"N": fit.sample.size, "k": rank, "N_gaps": fit.gaps, "dw": d}


@command("estat bgodfrey, bgodfrey", f"[, {_LAGS} NOMiss0 Small]")
@command("estat durbinalt, durbina", f"[, {_LAGS} NOMiss0 Small force]", lacks="Robust")
def autocorrelation(session: Session, args: Arguments) -> None:
    fit, is_durbin = _Series(args), "durbina" in args.command
    if is_durbin and not args["force"]:
        fit.refuse_robust()
    form = np.asarray if args["nomiss0"] else np.nan_to_num

    def test(count: int) -> Test:
        auxiliary = fit.auxiliary(fit.regressors, count, form, constant=fit.model.has_constant)
        found = auxiliary.durbin_alternative() if is_durbin else auxiliary.breusch_godfrey()
        return (
            found._replace(statistic=found.statistic / count) if args["small"] else found._replace(df_r=None)
        )

    name = "Durbin's alternative" if is_durbin else "Breusch-Godfrey LM"
    _report(args, fit, test, f"{name} test for autocorrelation", _NO_CORRELATION)


@command("estat archlm, archlm", f"[, {_LAGS} force]")
def archlm(session: Session, args: Arguments) -> None:
    fit = _Series(args)
    if not args["force"]:
        fit.refuse_robust()

    def test(count: int) -> Test:
        return fit.auxiliary([], count, np.square, constant=True).breusch_godfrey()._replace(df_r=None)

    title = "LM test for autoregressive conditional heteroskedasticity (ARCH)"
    _report(args, fit, test, title, "         H0: no ARCH effects      vs.  H1: ARCH(p) disturbance", "arch")


def _report(
    args: Arguments, fit: _Series, test: Callable[[int], Test], title: str, footer: str, key: str = ""
) -> None:
    orders = [int(order) for order in args["lags"] or [1]]
    try:
        tests = [test(order) for order in orders]
    except np.linalg.LinAlgError:
        raise insufficient_observations() from None
    name = "chi2" if tests[0].df_r is None else "F"
    table = Table("{8}     |{15%10.3f}{16}{25%6.4f}     ")
    table.rule("-")
    table.heading(
        "lags(p)", f"{name:^4}", "df", f"Prob > {name}", layout="{11}  |{14}{17}                 {}"
    )
    table.rule()
    for order, each in zip(orders, tests, strict=True):
        if each.df_r is None:
            table.row(order, each.statistic, each.df, each.p)
        else:
            layout = "{8}     |{15%10.3f}           ({3},{5} ){20%6.4f}"
            table.row(order, each.statistic, each.df, each.df_r, each.p, layout=layout)
    table.rule("-")
    args.session.emit("", title, table, footer)
    rows = {key or name: [each.statistic for each in tests], "df": orders, "p": [each.p for each in tests]}
    results: dict[str, Result] = {"N": fit.sample.size, "k": len(fit.model.regressors), "N_gaps": fit.gaps}
    results["lags"] = " ".join(map(str, orders))
    args.session.r = results | {each: Matrix.of(np.array(values)) for each, values in rows.items()}
