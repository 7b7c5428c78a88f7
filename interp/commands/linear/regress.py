"""regress"""

import numpy as np

from interp.commands.estimation_sample import estimation_sample
from interp.commands.estimator import Setup, estimator, set_up, style_of
from interp.data.dataset import Dataset
from interp.data.formats import format_value
from interp.errors import StataError, option_not_allowed
from interp.estimation.coefficient_table import coefficient_table
from interp.estimation.collinearity import factor_columns
from interp.estimation.columns import parse_column
from interp.estimation.estimates import Estimates, Result
from interp.estimation.header import Statistic, header_table, model_test, sample_statistics
from interp.estimation.linear import LinearModel, fit_linear, fit_statistics
from interp.estimation.sample import Sample
from interp.estimation.variance import Vce
from interp.output.table import Cell, Table
from interp.runtime.arguments import Arguments
from interp.runtime.session import Session
from interp.stats.arrays import Floats
from interp.stats.least_squares import sums_of_squares

_LARGEST_F = 99999.0  # that the header shows


def _report(session: Session, fit: Estimates, args: Arguments) -> None:
    style = style_of(args)
    if args["beta"]:
        style = style._replace(betas=_standardized(session, fit))
    if not args["noheader"]:
        session.emit("", fit_header(fit), "")
    if not args["notable"]:
        session.emit(coefficient_table(fit, session.data, style))


@estimator(
    "regress",
    "varlist(fv ts) [if] [in] [aweight fweight iweight pweight]",
    _report,
    options="noConstant Hascons TSSCONS DEPname(name) MSE1 hc2 hc3",
    report_options="Beta EForm(string)",
    lacks="PLUS",
    replays=("anova",),
    eform=lambda args: args["eform"] or "",
)
def regress(session: Session, args: Arguments) -> Estimates:
    if kind := args.one_of("hc2", "hc3"):
        args.one_of(kind, "vce")
        args.options = {**args.options, "vce": kind}
    setup = set_up(args, "ols hc0 hc1 hc2 hc3 hc4")
    if setup.sample.weight_kind == "iweight" and setup.vce.kind != "ols":  # they no longer count as rows
        setup = setup._replace(sample=setup.sample._replace(weight_kind="aweight"))
    if args["beta"] and setup.vce.cluster is not None:
        raise _beta_with_clusters()
    if args["hascons"]:
        fit = _with_implied_constant(session.data, setup)
    else:
        fit = fit_linear(session.data, *setup, constant=not args["noconstant"])
        if args["tsscons"] and args["noconstant"]:
            fit = _about_the_mean(session.data, fit, setup)
    if args["mse1"]:
        fit = _with_unit_mse(fit)
    macros: dict[str, Result] = {  # in Stata's order
        "cmdline": f"regress {args.text}",
        "title": "Linear regression",
        "marginsok": "XB default",
        "vce": setup.vce.kind,
        "depvar": args["depname"] or setup.outcome.name,
        "cmd": "regress",
        "properties": "b V",
        "predict": "regres_p",
        "model": "ols",
        "estat_cmd": "regress_estat",
    }
    return fit.but(
        results={**macros, **fit.results, **macros}, notes=(*weight_notes(setup.sample), *fit.notes)
    )


def refuse_vce(args: Arguments) -> None:
    """For the commands that have one variance only, bootstrap and jackknife aside."""
    if option := args.one_of("vce") or args.one_of("robust") or args.one_of("cluster"):
        raise option_not_allowed(option if option == "robust" else f"{option}()")


def padded_model_test(fit: Estimates, first: int, second: int) -> list[Statistic]:
    """`model_test`, with the degrees of freedom of F in fields of these widths."""
    (name, value), p = model_test(fit)
    if "chi2" not in fit.results:
        name = f"F({fit.scalar('df_m'):{first}.0f},{fit.scalar('df_r'):{second}.0f})"
    return [(name, value), p]


def weight_notes(sample: Sample) -> tuple[str, ...]:
    if sample.weight_kind not in ("aweight", "pweight"):
        return ()
    return (f"(sum of wgt is {format_value(sample.weight_sum, '%18.0gc').strip()})",)


def _with_implied_constant(data: Dataset, setup: Setup) -> Estimates:
    """hascons: the coefficients of the fit without _cons, and the statistics of the same fit with it."""
    with_constant, without = (fit_linear(data, *setup, constant=constant) for constant in (True, False))
    ranks = [sum(not column.status for column in fit.columns) for fit in (with_constant, without)]
    if ranks[0] > ranks[1]:
        return with_constant.but(notes=("(note: hascons false)", *with_constant.notes))
    return without.but(results=with_constant.results)


def _about_the_mean(data: Dataset, fit: Estimates, setup: Setup) -> Estimates:
    """tsscons: the total sum of squares as if there were a constant."""
    total = fit_linear(data, setup.outcome, [], setup.sample, Vce("ols")).scalar("rss")
    rss = fit.scalar("rss")
    results = fit_statistics(fit.scalar("N"), int(fit.scalar("rank")), True, total - rss, rss)
    of_the_test = () if setup.vce.kind == "ols" else ("F", "df_m", "df_r")
    return fit.with_results(**{name: value for name, value in results.items() if name not in of_the_test})


def _with_unit_mse(fit: Estimates) -> Estimates:
    """mse1: V is the inverse of X'X, and there are N degrees of freedom."""
    if fit.macro("vce") != "ols":
        raise StataError(198, "option mse1 is not allowed with robust standard errors", "mse1")
    assert isinstance(fit.model, LinearModel)
    live, variance = [not column.status for column in fit.columns], np.zeros(fit.V.shape)
    variance[np.ix_(live, live)] = fit.model.root @ fit.model.root.T
    f = fit.scalar("mss") / (fit.scalar("df_m") or np.inf)
    return fit.but(V=variance).with_results(rmse=1.0, df_r=fit.scalar("N"), F=f)


def _beta_with_clusters() -> StataError:
    return StataError(184, "options vce(cluster clustvar) and beta may not be combined", "beta")


def _standardized(session: Session, fit: Estimates) -> Floats:
    if fit.macro("clustvar"):
        raise _beta_with_clusters()
    columns = [*fit.columns, parse_column(fit.macro("depvar"))]
    factor = factor_columns(session.data, columns, estimation_sample(session, fit), centre=True)
    spreads = np.sqrt(sums_of_squares(factor.triangle))
    return np.where(spreads[:-1] > 0, fit.b * spreads[:-1] / spreads[-1], np.nan)


def fit_header(fit: Estimates) -> Table:
    return _analysis_of_variance(fit) if fit.macro("vce") == "ols" else _summary(fit)


def _summary(fit: Estimates) -> Table:
    resampled = "N_reps" in fit.results
    statistics = [*sample_statistics(fit), *model_test(fit), ("R-squared", Cell(fit.scalar("r2"), "%9.4f"))]
    if resampled:
        statistics.append(("Adj R-squared", Cell(fit.scalar("r2_a"), "%9.4f")))
    statistics.append(("Root MSE", Cell(fit.scalar("rmse"), "%9.4f" if resampled else "%7.0g")))
    return header_table([fit.macro("title")], statistics)


def _analysis_of_variance(fit: Estimates) -> Table:
    mss, rss, df_m, df_r = map(fit.scalar, ("mss", "rss", "df_m", "df_r"))
    (test, f), (_, p) = model_test(fit)
    right = "   {<16}={10}"
    rule = "-------------+" + "-" * 34 + right
    table = Table("{12} |{12%11.0g}{10%9.0fc}{12%11.0g}" + right)

    def source(name: str, squares: float, df: float) -> tuple[str, float, float, float | str]:
        return name, squares, df, squares / df if df else "."

    nobs = Cell(fit.scalar("N"), "%9.0fc")
    table.heading("Source", "SS", "df", "MS", "Number of obs", nobs, layout="{12} |{9}{13}{9}   " + right)
    if fit.scalar("F") > _LARGEST_F:
        table.row(test, Cell(_LARGEST_F, "%9.2f"), layout=rule.replace("=", ">"))
    else:
        table.row(test, f, layout=rule)
    table.row(*source("Model", mss, df_m), "Prob > F", p)
    table.row(*source("Residual", rss, df_r), "R-squared", Cell(fit.scalar("r2"), "%9.4f"))
    table.row("Adj R-squared", Cell(fit.scalar("r2_a"), "%9.4f"), layout=rule)
    table.row(*source("Total", mss + rss, df_m + df_r), "Root MSE", Cell(fit.scalar("rmse"), "%7.0g"))
    return table
