"""estat hettest, imtest and szroeter, and whitetst"""

import textwrap

import numpy as np

from interp.commands.inference.wald_report import mtest_method
from interp.commands.linear.residuals import LinearFit
from interp.data.formats import abbreviate
from interp.data.matrix import Matrix
from interp.errors import StataError
from interp.estimation.columns import Column
from interp.estimation.components import live_columns
from interp.estimation.design import build_columns
from interp.estimation.estimates import Result
from interp.output.table import Cell, Table
from interp.runtime.arguments import Arguments
from interp.runtime.command import command
from interp.runtime.session import Session
from interp.stats.blockwise import whole
from interp.stats.multiple_tests import adjusted_p
from interp.stats.specification import Test, breusch_pagan, information_matrix, szroeter, white

_VARIABLES = "[varlist(numeric fv ts default=none)]"


@command("estat hettest, hettest", f"{_VARIABLES} [, Rhs NOrmal IId FStat Mtest Mtest2(string)]")
def hettest(session: Session, args: Arguments) -> None:
    fit = LinearFit(args)
    fit.refuse_robust()
    form, columns = args.one_of("normal", "iid", "fstat") or "normal", _chosen_columns(fit, args)
    z = fit.values(columns) if columns else [fit.fitted]
    test = breusch_pagan(fit.residuals, z, fit.sample.block_weights, form)
    results = _results(test)
    session.emit(
        "", "Breusch-Pagan / Cook-Weisberg test for heteroskedasticity ", "         Ho: Constant variance"
    )
    if (method := mtest_method(args)) and columns:
        each = [breusch_pagan(fit.residuals, [row], fit.sample.block_weights, form) for row in z]
        table, matrix = _table_of_tests(columns, each, method, test)
        results |= {"mtest": matrix, "mtmethod": method}
        session.emit("", table)
    else:
        names = " ".join(each.name for each in columns) or f"fitted values of {fit.estimates.macro('depvar')}"
        lead = "         Variables: "
        lines = textwrap.wrap(
            names, session.settings.linesize, initial_indent=lead, subsequent_indent=" " * 20
        )
        session.emit(*lines, "", _statistic_lines(test))
    session.r = results


@command("estat imtest, imtest", "[, Preserve WHite]")
def imtest(session: Session, args: Arguments) -> None:
    fit = LinearFit(args)
    fit.refuse_weights()
    parts = information_matrix(fit.residuals, fit.values(fit.regressors))
    if args["white"]:
        session.emit(
            "",
            "White's test for Ho: homoskedasticity",
            "         against Ha: unrestricted heteroskedasticity",
            "",
            _statistic_lines(parts["Heteroskedasticity"], width=10),
        )
    table = Table("{20} |{11%9.2f}{7}{10%6.4f} ")
    table.rule("-")
    table.heading("Source", "chi2", "df", "p", layout="{20} |{11}{7}{7}")
    results: dict[str, Result] = {}
    for name, test in parts.items():
        if name in ("Heteroskedasticity", "Total"):
            table.rule()
        table.row(name, test.statistic, test.df, test.p)
        results |= {f"chi2_{name[0].lower()}": test.statistic, f"df_{name[0].lower()}": test.df}
    table.rule("-")
    session.emit("", "Cameron & Trivedi's decomposition of IM-test", "", table)
    session.r = results


@command("whitetst", "[, Fitted]", lacks="noSample")
def whitetst(session: Session, args: Arguments) -> None:
    fit = LinearFit(args)
    fit.refuse_weights()
    test = white(fit.residuals, [fit.fitted] if args["fitted"] else fit.values(fit.regressors))
    table = Table("White's {} test statistic : {9%9.0g}  Chi-sq({2})  P-value = {6%6.0g}")
    table.row("special" if args["fitted"] else "general", test.statistic, test.df, test.p)
    session.emit("", table)
    session.r = {"N": fit.sample.nobs, "white": test.statistic, "df": test.df, "p": test.p}


@command("estat szroeter, szroeter", f"{_VARIABLES} [, Rhs Mtest Mtest2(string)]")
def szroeter_test(session: Session, args: Arguments) -> None:
    fit = LinearFit(args)
    fit.refuse_robust()
    fit.refuse_weights()
    columns = _chosen_columns(fit, args)
    if not columns:
        raise StataError(198, "a varlist or the option rhs is required")
    tests = [szroeter(whole(fit.residuals), whole(z)) for z in fit.values(columns)]
    subject = columns[0].name if len(columns) == 1 else "variable"
    session.emit("", "Szroeter's test for homoskedasticity", "")
    session.emit("    Ho: variance constant", f"    Ha: variance monotonic in {subject}", "")
    if len(tests) == 1:
        session.emit(_statistic_lines(tests[0]))
        session.r = _results(tests[0])
    else:
        method = mtest_method(args) or "noadjust"
        table, matrix = _table_of_tests(columns, tests, method)
        session.emit(table)
        session.r = {"mtest": matrix, "mtmethod": method}


def _chosen_columns(fit: LinearFit, args: Arguments) -> list[Column]:
    named = live_columns(build_columns(fit.data, args.terms, fit.sample.rows))
    return list(dict.fromkeys([*named, *(fit.regressors if args["rhs"] else ())]))


def _results(test: Test) -> dict[str, Result]:
    if test.df_r is None:
        return {"chi2": test.statistic, "df": test.df, "p": test.p}
    return {"F": test.statistic, "df_m": test.df, "df_r": test.df_r, "p": test.p}


def _statistic_lines(test: Test, width: int = 9) -> Table:
    table = Table(f"         {{<13}}={{{width}}}")
    name, df = ("chi2", f"{test.df}") if test.df_r is None else ("F", f"{test.df} , {test.df_r:.0f}")
    table.row(f"{name}({df})", Cell(test.statistic, "%9.2f"))
    table.row(f"Prob > {name}", Cell(test.p, "%9.4f"))
    return table


def _table_of_tests(
    columns: list[Column], tests: list[Test], method: str, joint: Test | None = None
) -> tuple[Table, Matrix]:
    raw = np.array([test.p for test in tests])
    adjusted, name = adjusted_p(raw, method), "chi2" if tests[0].df_r is None else "F"
    table = Table("{12} |{10%9.2f}{5}{9%6.4f} ")
    table.rule("-")
    table.heading("Variable", name, "df", "p", layout="{12} |{10}{5}{7}")
    table.rule()
    for column, test, p in zip(columns, tests, adjusted, strict=True):
        table.row(abbreviate(column.name, 12), test.statistic, test.df, p, layout=table.layout + "#")
    if joint is not None:
        table.rule()
        table.row("simultaneous", joint.statistic, joint.df, joint.p)
    table.rule("-")
    adjustment = "unadjusted" if method == "noadjust" else f"{method.capitalize()}-adjusted"
    table.row(f"# {adjustment} p-values", layout="{39}")
    cells = np.column_stack([[test[:2] for test in tests], raw, adjusted])
    count = 3 if method == "noadjust" else 4
    headings = [name, "df", "p", method][:count]
    return table, Matrix.of(cells[:, :count], [column.name for column in columns], headings)
