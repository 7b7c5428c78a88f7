"""boxcox"""

from dataclasses import dataclass, replace

import numpy as np

from interp.commands.estimator import estimator, set_up, style_of
from interp.commands.linear.regress import refuse_vce
from interp.commands.maximization import MAXIMIZE_OPTIONS, limits_of
from interp.data.dataset import Dataset
from interp.data.formats import abbreviate, format_value
from interp.errors import StataError, invalid_option
from interp.estimation.coefficient_table import coefficient_table
from interp.estimation.collinearity import omission_notes, omit_collinear
from interp.estimation.columns import CONSTANT, Column, Factor
from interp.estimation.components import live_columns, outcome_values
from interp.estimation.design import Regressors, build_columns, column_values, variables_of
from interp.estimation.estimates import Estimates, Model, Prediction, Request, Result
from interp.estimation.likelihood import Criterion
from interp.language.words import match_keyword
from interp.output.table import Cell, Table
from interp.runtime.arguments import Arguments
from interp.runtime.session import Session
from interp.stats.arrays import Floats, Rows, blocks
from interp.stats.blockwise import assembled, whole
from interp.stats.box_cox import BoxCox, box_cox, inverse_box_cox
from interp.stats.distributions import chi2_tail
from interp.stats.least_squares import regress_last
from interp.stats.newton import Maximum, NoAscent, maximize

_POWERS = {"lhsonly": ["theta"], "rhsonly": ["lambda"], "lambda": ["lambda"], "theta": ["lambda", "theta"]}
_NULLS = {"tm1": -1, "t0": 0, "t1": 1}


@dataclass(frozen=True, eq=False)
class BoxCoxModel(Model):
    residuals: Floats  # on the transformed scale, for smearing
    weights: Floats

    statistics = "YHAT Residuals"
    modifiers = "SMEARing BTRANSform"
    default_statistic = "yhat"

    def response(self, fit: Estimates, statistic: str) -> None:
        return None

    def predictions(self, fit: Estimates, data: Dataset, rows: Rows, request: Request) -> list[Prediction]:
        powers = fit.b[[fit.position(f"{name}:_cons") for name in _POWERS[fit.macro("model")]]]
        positions = [
            index for index, column in enumerate(fit.columns) if column.equation in ("Notrans", "Trans")
        ]
        x = Regressors(data, [fit.columns[index] for index in positions]).matrix(rows)
        is_transformed = [fit.columns[index].equation == "Trans" for index in positions]
        x[is_transformed] = box_cox(x[is_transformed], powers[0])
        values = fit.b[positions] @ x
        if fit.macro("model") != "rhsonly":
            is_plain = request.options["btransform"]
            values = inverse_box_cox(values, powers[-1]) if is_plain else self._smeared(values, powers[-1])
        if request.statistic == "residuals":
            return [Prediction(outcome_values(fit, data, rows) - values, "Residuals")]
        return [Prediction(values, "Fitted values")]

    def _smeared(self, index: Floats, power: float) -> Floats:
        """Duan's (1983) mean over the residuals, of which those out of the transform's range are left out."""
        means, weights = np.empty(len(index)), np.ascontiguousarray(self.weights)
        for part in blocks(len(index), max((1 << 18) // len(self.residuals), 1)):
            outcomes = inverse_box_cox(index[part, None] + self.residuals, power)
            means[part] = np.nan_to_num(outcomes) @ weights / (~np.isnan(outcomes) @ weights)
        return means


def _report(session: Session, fit: Estimates, args: Arguments) -> None:
    header = Table("{<50}{<16}={11}")
    header.row("", "Number of obs", Cell(fit.scalar("N"), "%10.0fc"))
    header.row("", f"LR chi2({fit.scalar('df_m'):.0f})", Cell(fit.scalar("chi2"), "%10.2f"))
    likelihood = f"Log likelihood = {format_value(fit.scalar('ll'), '%10.0g')}"
    header.row(likelihood, "Prob > chi2", Cell(chi2_tail(fit.scalar("df_m"), fit.scalar("chi2")), "%10.3f"))
    names = _POWERS[fit.macro("model")]
    positions = [fit.position(f"{name}:_cons") for name in names]
    columns = tuple(Column((Factor(f"/{name}"),)) for name in names)
    powers = Estimates(
        fit.b[positions], fit.V[np.ix_(positions, positions)], columns, {"depvar": fit.macro("depvar")}
    )
    if not args["noheader"]:
        session.emit("", header)
    if not args["notable"]:
        session.emit("", coefficient_table(powers, session.data, style_of(args)))
        session.emit("", "Estimates of scale-variant parameters", _coefficients(fit), "", _tests(fit, names))


def _coefficients(fit: Estimates) -> Table:
    table = Table("{12} |{11}   ")
    table.rule("-")
    table.heading("", "Coef.")
    for equation in ("Notrans", "Trans"):
        if equation in fit.equations:
            table.rule()
            table.row(equation, layout="{<12} |")
        for index in fit.equations.get(equation, ()):
            table.row(abbreviate(fit.columns[index].name, 12), fit.b[index])
    table.rule()
    table.row("/sigma", fit.b[-1])
    table.rule("-")
    return table


def _tests(fit: Estimates, names: list[str]) -> Table:
    subject = "=".join(names[::-1])
    width = len(subject) + 5
    table = Table(f"{{<{width}}}{{16%10.0g}}{{13%9.2f}}{{16%5.3f}}  ")
    table.rule()
    table.heading(
        "Test", "Restricted", "LR statistic" * (len(names) == 1), layout=f"{{7}}{{{width + 9}}}{{17}}"
    )
    table.heading("H0:", "log likelihood", "chi2", "Prob > chi2", layout=f"{{7}}{{{width + 11}}}{{11}}{{18}}")
    table.rule()
    for key, power in _NULLS.items():
        table.row(f"{subject} = {power:2}", *(fit.scalar(f"{name}_{key}") for name in ("ll", "chi2", "p")))
    table.rule()
    return table


@estimator(
    "boxcox",
    "varlist(numeric fv ts) [if] [in] [fweight iweight]",
    _report,
    options=f"Model(name) NOTRans(varlist numeric fv ts) noCONStant {MAXIMIZE_OPTIONS}",
    lacks="LRtest FROM NOLOGLR",
)
def boxcox(session: Session, args: Arguments) -> Estimates:
    refuse_vce(args)
    form = match_keyword(args["model"] or "lhs", ["LHSonly", "RHSonly", "LAMbda", "THETA"])
    if form is None:
        raise invalid_option("model", "it takes lhsonly, rhsonly, lambda or theta")
    data, constant, untouched = session.data, not args["noconstant"], args["notrans"] or []
    outcome, listed, sample, _ = set_up(args, "oim", tuple(variables_of(data, untouched)))
    others = build_columns(data, untouched, sample.rows)
    columns = omit_collinear(data, [*listed, *others], sample, constant=constant)
    session.emit(*omission_notes(columns))
    split = 0 if form == "lhsonly" else len(listed)
    transformed, plain = live_columns(columns[:split]), live_columns(columns[split:])
    if form != "lhsonly" and not transformed:
        raise StataError(102, f"model({form}) needs a regressor to transform")
    if any(column.is_categorical for column in transformed):
        raise StataError(101, "factor variables cannot be transformed", hint="put them in notrans()")
    for column in [*transformed, *[outcome] * (form != "rhsonly")]:
        if column_values(data, column, sample.rows).min() <= 0:
            raise StataError(
                411, f"{column.name} contains observations that are not strictly positive", column.name
            )
    read, alone = (
        Regressors(data, [*each, outcome]).reader(sample.rows) for each in ([*plain, *transformed], [])
    )
    problem = BoxCox(read, sample.size, len(plain), len(transformed), sample.block_weights, form, constant)
    null = replace(
        problem, read=alone, transformed=0, plain=0, form="rhsonly" if form == "rhsonly" else "lhsonly"
    )
    ll_0 = (
        null.log_likelihood(np.ones(1)) if form == "rhsonly" else _fit(args, null, "comparison").point.value
    )
    best = _fit(args, problem, "full")
    results: dict[str, Result] = {"N": sample.nobs, "ll": best.point.value, "ll0": ll_0}
    results |= {
        "chi2": 2 * (best.point.value - ll_0),
        "df_m": len(transformed) + len(plain) + (form in ("rhsonly", "theta")),
    }
    results |= {"depvar": outcome.name, "model": form, "chi2type": "LR", **_restricted(problem, best)}
    return _estimates(problem, best, plain, transformed).but(results=results, sample=data.mark(sample.rows))


def _fit(args: Arguments, problem: BoxCox, title: str) -> Maximum:
    try:
        best = maximize(problem, np.ones(len(_POWERS[problem.form])), limits_of(args))
    except NoAscent:
        raise StataError(430, "could not calculate numerical derivatives") from None
    args.session.emit("", f"Fitting {title} model")
    if not args["nolog"]:
        args.session.emit("", *Criterion("log likelihood").lines(best.log))
    if not best.converged or np.linalg.eigvalsh(best.point.information)[0] <= 0:
        raise StataError(430, "convergence not achieved")
    return best


def _restricted(problem: BoxCox, best: Maximum) -> dict[str, Result]:
    results: dict[str, Result] = {}
    for key, power in _NULLS.items():
        ll = problem.log_likelihood(np.full(len(best.theta), float(power)))
        chi2 = 2 * (best.point.value - ll)
        results |= {f"ll_{key}": ll, f"chi2_{key}": chi2, f"p_{key}": chi2_tail(len(best.theta), chi2)}
    return results


def _estimates(problem: BoxCox, best: Maximum, plain: list[Column], transformed: list[Column]) -> Estimates:
    """Only the powers have a variance: that of the other coefficients would depend on the units of y."""
    factor, count = problem.factor(best.theta), len(plain)
    solution = regress_last(factor)
    if len(solution.slopes) < count + len(transformed):
        raise StataError(430, "the transformed regressors are collinear")
    slopes, intercept = solution.slopes, factor.means[-1] - factor.means[:-1] @ solution.slopes
    sigma = np.sqrt(solution.residual_ss / factor.total_weight)
    b = np.concatenate([slopes[:count], [intercept] * problem.constant, slopes[count:], best.theta, [sigma]])
    columns = (
        *(column._replace(equation="Notrans") for column in [*plain, *[CONSTANT] * problem.constant]),
        *(column._replace(equation="Trans") for column in transformed),
        *(CONSTANT._replace(equation=name) for name in [*_POWERS[problem.form], "sigma"]),
    )
    variance, powers = np.zeros((len(b), len(b))), slice(len(b) - 1 - len(best.theta), -1)
    variance[powers, powers] = np.linalg.inv(best.point.information)
    loadings = np.append(-slopes, 1)
    residuals = assembled(problem.nobs, lambda part: loadings @ problem.columns(best.theta, part) - intercept)
    weights = np.broadcast_to(1.0, problem.nobs) if problem.weights is None else whole(problem.weights)
    return Estimates(b, variance, columns, model=BoxCoxModel(residuals, weights))
