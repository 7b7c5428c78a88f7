"""estat ovtest and linktest: is the mean the function of the regressors that the model says?"""

from interp.commands.linear.residuals import LinearFit
from interp.commands.linear.scratch import scratch_variables
from interp.data.variable import Variable
from interp.errors import StataError
from interp.language.shape import Weight
from interp.output.table import Cell, Table
from interp.runtime.arguments import Arguments
from interp.runtime.command import command
from interp.runtime.session import Session
from interp.stats.arrays import row_mask
from interp.stats.specification import reset

_REFITTED_BY = {"anova": "regress", "cnsreg": "regress", "logistic": "logit"}


@command("estat ovtest, ovtest", "[, Rhs]")
def ovtest(session: Session, args: Arguments) -> None:
    fit = LinearFit(args)
    if not fit.model.has_constant:
        raise StataError(301, "ovtest is not appropriate after regress, noconstant")
    x = fit.values(fit.regressors)
    test = reset(fit.residuals, x, x if args["rhs"] else [fit.fitted], fit.sample.block_weights)
    if not test.df:
        powers = "explanatory variables" if args["rhs"] else "fitted values"
        raise StataError(
            499,
            f"powers of {powers} collinear with explanatory variables\n"
            "(typically because all explanatory variables are indicator variables)\ntest not possible",
        )
    table = Table("{26} ={10}")
    table.row(f"F({test.df}, {test.df_r})", Cell(test.statistic, "%9.2f"))
    table.row("Prob > F", Cell(test.p, "%9.4f"), layout="{26} ={12}")
    subject = "independent variables" if args["rhs"] else f"fitted values of {fit.estimates.macro('depvar')}"
    session.emit("", f"Ramsey RESET test using powers of the {subject}")
    session.emit("       Ho:  model has no omitted variables", table)
    assert test.df_r is not None
    session.r = {"p": test.p, "F": test.statistic, "df": test.df, "df_r": test.df_r}


@command("linktest", "[if] [in] [, *]")
def linktest(session: Session, args: Arguments) -> None:
    fit, data = session.estimates.last, session.data
    if sum(not name.startswith("/") for name in fit.equations) != 1 or not fit.macro("depvar"):
        raise StataError(131, "not possible after multiple-equation estimation")
    chosen = args.clauses.condition or args.clauses.range
    used = row_mask(args.rows, data.nobs) if chosen else data.marked(fit.sample)
    index = fit.indexes(data, data.rows)[0]
    index[~used] = float("nan")
    hat = Variable.of("_hat", index, session.settings.type)
    weight = Weight(fit.macro("wtype"), fit.macro("wexp").removeprefix("=")) if fit.macro("wtype") else None
    refit = args.clauses._replace(body=f"{fit.macro('depvar')} _hat _hatsq", weight=weight)
    scratch = [hat, Variable.of("_hatsq", hat.numbers() ** 2, hat.type)]
    with session.estimates.holding(), scratch_variables(session, scratch):
        session.execute(f"{_REFITTED_BY.get(fit.macro('cmd'), fit.macro('cmd'))} {refit}")
        test = session.estimates.last
    position = test.position("_hatsq")
    t = test.b[position] / test.standard_errors[position]
    session.r = {"t": t, "df": test.scalar("df_r"), "rank": test.scalar("rank")}
