"""lowess and lpoly"""

import numpy as np

from interp.commands.linear.curve import Curve, show_curve, show_curves
from interp.commands.new_variable import add_generated
from interp.data.formats import general
from interp.data.missing import MISSING, parse_number
from interp.errors import StataError, invalid_option, no_observations, not_implemented
from interp.language.words import match_keyword
from interp.runtime.arguments import Arguments
from interp.runtime.command import command
from interp.runtime.session import Session
from interp.stats.arrays import Floats, Ints, Rows, rows_where, rows_within
from interp.stats.distributions import critical_value
from interp.stats.grouping import sort_order
from interp.stats.kernels import KERNEL_SPELLINGS, KERNELS
from interp.stats.local_polynomial import LocalPolynomial
from interp.stats.lowess import lowess

_PAIR = "varlist(numeric ts min=2 max=2) [if] [in]"


def lowess_smooth(args: Arguments, x: Floats, y: Floats) -> Floats:
    """For ascending x, under the options of lowess."""
    if not 0 < args["bwidth"] < MISSING:
        raise invalid_option("bwidth", "it takes a positive number")
    smooth = lowess(x, y, args["bwidth"], line=not args["mean"], tricube=not args["noweight"])
    if args["adjust"]:
        smooth *= y.mean() / smooth.mean()
    if args["logit"]:
        share = np.where(smooth < 0.0001, 1 / len(x), np.where(smooth > 0.9999, 1 - 1 / len(x), smooth))
        smooth = np.log(share / (1 - share))
    return smooth


@command("lowess", f"{_PAIR} [, Mean noWeight BWidth(real .8) Logit Adjust noGraph GENerate(newvarname) *]")
def lowess_command(session: Session, args: Arguments) -> None:
    (outcome, regressor), sample = args.variables, args.sample(args.variables)
    if not sample.size:
        raise no_observations()
    if args["generate"] and any(option.name == "by" for option in args.other_options):
        raise not_implemented("lowess with both by() and generate()", "by")
    rows = rows_within(sample.rows, sort_order([regressor.cells_at(sample.rows)]))
    title = "Running mean smoother" if args["mean"] else "Lowess smoother"

    def curve_at(chosen: Ints) -> Curve:
        x, y = regressor.numbers(chosen), outcome.numbers(chosen)
        curve = Curve(x, lowess_smooth(args, x, y), regressor.title, outcome.title, title)
        return curve._replace(
            note=f"bandwidth = {general(args['bwidth'])}", points=None if args["logit"] else (x, y)
        )

    whole = curve_at(rows)
    if args["generate"]:
        smooth = np.full(session.data.nobs, np.nan)
        smooth[rows] = whole.y
        _generate(
            args, args["generate"], smooth, session.data.rows, f"lowess {outcome.name} {regressor.name}"
        )
    show_curves(args, lambda mask: whole if mask is None else curve_at(rows[mask[rows]]), sample.rows)


def kernel_named(args: Arguments) -> str:
    kernel = match_keyword(args["kernel"] or "epanechnikov", KERNEL_SPELLINGS)
    if kernel is None:
        raise invalid_option("kernel", f"it takes one of: {', '.join(KERNELS)}")
    return kernel


@command(
    "lpoly",
    f"{_PAIR} [aweight fweight] [, Kernel(name) BWidth(string) Degree(integer 0) GENerate(newvarlist max=2)"
    " n(integer) AT(varname numeric) noGraph noSCatter CI Level(cilevel) SE(newvarname) PWidth(real)"
    " Var(string) *]",
    lacks="BY",
)
def lpoly(session: Session, args: Arguments) -> None:
    (outcome, regressor), kernel = args.variables, kernel_named(args)
    model = _local_polynomial(args, kernel)
    rows, grid = _grid(args, model.x)
    widths = _widths(args, "bwidth", model, rows, len(grid))
    smooth, variances = np.array([model.smooth(*each) for each in zip(grid, widths, strict=True)]).T
    results: dict[str, float | str] = {"degree": model.degree, "ngrid": len(grid), "N": model.weights.sum()}
    results |= {"bwidth": widths[0], "kernel": kernel}
    band = None
    if args["ci"] or args["se"] or args.one_of("pwidth", "var"):
        if args["var"]:
            variances *= _widths(args, "var", model, rows, len(grid))
        else:
            results["pwidth"] = pilot = args["pwidth"] or 1.5 * usual_width(model, "pwidth")
            variances *= [model.error_variance(point, pilot) for point in grid]
        margin = critical_value(args["level"], None) * np.sqrt(variances)
        band = smooth - margin, smooth + margin
    *grid_name, name = args["generate"] or [""]
    if name and not grid_name and not args["at"]:
        raise invalid_option("generate", "without at(), it takes a name for the grid and one for the smooth")
    made = [
        ("".join(grid_name), grid, "lpoly smoothing grid"),
        (name, smooth, f"lpoly smooth: {outcome.title}"),
    ]
    for each, values, label in [*made, (args["se"], np.sqrt(variances), "lpoly smooth: standard error")]:
        if each:
            _generate(args, each, values, rows, label, "double")
    session.r = results
    order, note = (
        np.argsort(grid),
        f"kernel = {kernel}, degree = {model.degree}, bandwidth = {widths[0]:.3g}",
    )
    curve = Curve(grid[order], smooth[order], regressor.title, outcome.title, "Local polynomial smooth", note)
    limits = (band[0][order], band[1][order]) if band and args["ci"] else None
    show_curve(args, curve._replace(band=limits, points=None if args["noscatter"] else (model.x, model.y)))


def _generate(
    args: Arguments, name: str, values: Floats, rows: Rows, label: str, type_: str | None = None
) -> None:
    with args.session.quietly():
        add_generated(args.session, name, type_, values, rows, label)


def _local_polynomial(args: Arguments, kernel: str) -> LocalPolynomial:
    if not 0 <= args["degree"] <= 10:
        raise invalid_option("degree", "it takes 0 to 10")
    sample = args.sample(args.variables)
    if not sample.size:
        raise no_observations()
    order, weights = sort_order([args.variables[1].cells_at(sample.rows)]), sample.weights
    y, x = (variable.take(sample.rows).numbers(order) for variable in args.variables)
    return LocalPolynomial(
        x,
        y,
        np.broadcast_to(1.0, len(x)) if weights is None else weights[order],
        KERNELS[kernel],
        args["degree"],
    )


def _grid(args: Arguments, x: Floats) -> tuple[Rows, Floats]:
    """The rows that will hold the smooth, and its x at each."""
    data = args.session.data
    if args.one_of("n", "at") == "at":
        rows = rows_where(data.rows, ~data[args["at"]].missing())
        if not len(grid := data[args["at"]].numbers(rows)):
            raise no_observations()
        return rows, grid
    if args["n"] is not None and args["n"] < 1:
        raise invalid_option("n", "it takes a positive number")
    count = min(args["n"] or min(len(x), 50), data.nobs)
    return slice(0, count), np.linspace(x[0], x[-1], count)


def _widths(args: Arguments, option: str, model: LocalPolynomial, rows: Rows, count: int) -> Floats:
    """An option's number or variable, at each point of the grid."""
    number = parse_number(args[option]) if args[option] else usual_width(model, option)
    values = args.session.data[args[option]].numbers(rows) if number is None else np.full(count, number)
    if not (values > 0).all():
        raise invalid_option(option, "it must be positive")
    return values


def usual_width(model: LocalPolynomial, option: str) -> float:
    width = model.rule_of_thumb()
    if not 0 < width < np.inf:
        raise StataError(
            498, "could not calculate the rule-of-thumb bandwidth", hint=f"give one in {option}()"
        )
    return width
