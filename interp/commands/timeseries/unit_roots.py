"""dfuller and pperron"""

from collections.abc import Mapping, Sequence

from interp.commands.timeseries.series import one_series, periods_of, with_gaps
from interp.data.dataset import Dataset
from interp.data.derived import Derived
from interp.data.timeseries import canonical_operators
from interp.errors import StataError, insufficient_observations, invalid_option
from interp.estimation.coefficient_table import coefficient_table
from interp.estimation.columns import Column, Factor
from interp.estimation.components import residual_values
from interp.estimation.design import Regressors
from interp.estimation.linear import fit_linear
from interp.estimation.style import Style
from interp.estimation.variance import Vce
from interp.output.table import Row, Table
from interp.runtime.arguments import Arguments
from interp.runtime.command import command
from interp.runtime.session import Session
from interp.stats.arrays import rows_within
from interp.stats.distributions import special, t_tail
from interp.stats.unit_root import critical_values, mackinnon_p, phillips_perron

_SYNTAX = "varname(numeric ts) [if] [in] [, noCONstant TRend REGress Lags(integer) {}]"
_TABULATED = "---------- Interpolated Dickey-Fuller ---------"
_TREND = "_trend"


class _Regression:
    """Of the series under one operator, on itself under others and on the deterministic terms."""

    def __init__(self, args: Arguments, outcome: str, regressors: Sequence[str]) -> None:
        self.args, self.data, known = args, args.session.data.copy(), one_series(args)
        self.case = "trend" if args["trend"] else "none" if args["noconstant"] else "constant"
        part = args.terms[0][0]
        left, *right = (
            Column((Factor(part.name, canonical_operators(each + part.operators)),))
            for each in (outcome, *regressors)
        )
        if args["trend"]:
            _add_trend(self.data, periods_of(self.data, rows_within(known.rows, slice(0, 1)))[0])
            right.append(Column((Factor(_TREND),)))
        self.sample = known.complete(Regressors(self.data, [left, *right]).variables.values())
        if self.sample.size <= len(right) + (self.case != "none"):
            raise insufficient_observations()
        self.fit = fit_linear(self.data, left, right, self.sample, Vce("ols"), constant=self.case != "none")
        self.slope, self.error = float(self.fit.b[0]), float(self.fit.standard_errors[0])
        if not self.error > 0:
            raise StataError(498, f"{args.command} is not possible: the series is deterministic", part.name)

    def report(self, header: Table, source: str, tests: Mapping[str, Sequence[float]], last: str) -> None:
        table = Table(" {<8}{15%9.3f}{18%9.3f}{18%9.3f}{18%9.3f}")
        table.heading(source, layout="{78}")
        table.heading("Test", "1% Critical", "5% Critical", "10% Critical", layout="{22}{20}{18}{18}")
        table.heading("Statistic", "Value", "Value", "Value", layout="{24}{16}{18}{18}")
        table.rule()
        for name, figures in tests.items():
            table.row(name, *figures)
        if last:
            table.rule()
        self.args.session.emit("", header, "", table, *[last] * bool(last))
        if self.args["regress"]:
            self.args.session.emit("", self._coefficients())

    def _coefficients(self) -> Table:
        table = coefficient_table(self.fit, self.data, Style(self.args.session.settings.level))
        heading = table.rows[1]
        assert isinstance(heading, Row)
        table.rows[1] = heading._replace(
            layout=heading.layout.replace("{", "{<", 1)
        )  # only here, at the left
        return table

    def p_value(self, t: float) -> tuple[dict[str, float], str]:
        """As a result and as a line. There is none without a constant."""
        if self.case == "none":
            return {}, ""
        p = mackinnon_p(t, self.case)
        return {"p": p}, f"MacKinnon approximate p-value for Z(t) = {p:.4f}"


def _add_trend(data: Dataset, origin: float) -> None:
    if _TREND in data:
        data.drop([_TREND])
    data.add(Derived.of_numbers(_TREND, data.nobs, lambda rows: periods_of(data, rows) - origin))


def _checked_lags(args: Arguments) -> int | None:
    lags: int | None = args["lags"]
    if lags is not None and lags < 0:
        raise invalid_option("lags", "it may not be negative")
    if lags is not None and lags >= args.session.data.nobs:
        raise insufficient_observations()
    return lags


def _header(title: str, counts: Mapping[str, float]) -> Table:
    table = Table("{<51}{<16}={10}")
    for number, (name, count) in enumerate(counts.items()):
        table.row("" if number else title, name, count)
    return table


@command("dfuller", _SYNTAX.format("DRift"))
def dfuller(session: Session, args: Arguments) -> None:
    args.one_of("noconstant", "trend", "drift")
    lags = _checked_lags(args) or 0
    model = _Regression(args, "D", ["L", *(f"L{lag + 1}D" for lag in range(lags))])
    t, nobs = model.slope / model.error, model.sample.size
    if args["drift"]:
        source, p = "----------- Z(t) has t-distribution -----------", {"p": t_tail(model.fit.df, -t)}
        critical = special().stdtrit(model.fit.df, [0.01, 0.05, 0.1]).tolist()
        last = f"p-value for Z(t) = {p['p']:.4f}"
    else:
        source, critical, (p, last) = _TABULATED, critical_values("t", model.case, nobs), model.p_value(t)
    header = _header(f"{'Augmented ' * (lags > 0)}Dickey-Fuller test for unit root", {"Number of obs": nobs})
    model.report(header, source, {"Z(t)": [t, *critical]}, last)
    limits = dict(zip(("cv_1", "cv_5", "cv_10"), critical, strict=True))
    session.r = {"N": nobs, "lags": lags, "Zt": t, **p, **limits}


@command("pperron", _SYNTAX.format(""))
def pperron(session: Session, args: Arguments) -> None:
    args.one_of("noconstant", "trend")
    lags, model = _checked_lags(args), _Regression(args, "", ["L"])
    data, fit, rows, nobs = model.data, model.fit, model.sample.rows, model.sample.size
    lags = int(4 * (nobs / 100) ** (2 / 9)) if lags is None else lags
    residuals = with_gaps(data, rows, residual_values(fit, data, rows), lags)
    z_rho, z_t = phillips_perron(model.slope, model.error, residuals, fit.scalar("df_r"), lags)
    tests = {
        f"Z({name})": [value, *critical_values(name, model.case, nobs)]
        for name, value in (("rho", z_rho), ("t", z_t))
    }
    p, last = model.p_value(z_t)
    header = _header("Phillips-Perron test for unit root", {"Number of obs": nobs, "Newey-West lags": lags})
    model.report(header, _TABULATED, tests, last)
    session.r = {"N": nobs, "lags": lags, "Zt": z_t, "Zrho": z_rho, **p, **({"pval": p["p"]} if p else {})}
