"""lasso and elasticnet"""

from collections.abc import Sequence

import numpy as np

from interp.commands.prediction.lasso_report import report, search_log
from interp.commands.prediction.splitting import draw_folds, unit_codes
from interp.commands.resampling.seed import seed_stream
from interp.data.dataset import Dataset
from interp.data.varlist import Term, expand_terms
from interp.errors import StataError, invalid_option, no_estimates, no_observations, not_implemented
from interp.estimation.collinearity import omission_notes, omit_collinear
from interp.estimation.columns import Column
from interp.estimation.design import build_columns, variables_of
from interp.estimation.estimates import Estimates, Result
from interp.estimation.glm import Specification
from interp.estimation.lasso import MODELS, PenalizedModel, at_choice, plain_name, training_of, unpenalized
from interp.estimation.sample import Sample
from interp.language.shape import split_at, split_bound
from interp.runtime.arguments import Arguments
from interp.runtime.binder import bind_options, bind_syntax
from interp.runtime.command import command
from interp.runtime.session import Session
from interp.stats.active_set import NoConvergence
from interp.stats.arrays import Floats
from interp.stats.blockwise import Values, variance_of, whole
from interp.stats.penalized import Paths, Training
from interp.stats.penalty_search import Rules, Trace, choose, penalty_grid, trace_path

# The solver is exact, so it meets any tolerance() or dtolerance().
_OPTIONS = (
    "SELection(string) OFFset(varname numeric) Exposure(varname numeric) CLuster(varname) rseed(string)"
    " grid(string) stop(real 1e-5) CVTOLerance(real 1e-3) BICTOLerance(real 1e-2) TOLerance(real 1e-7)"
    " DTOLerance(real 1e-7) LOg noLOg"
)
_FORMS = {
    name: f"anything [if] [in] [fweight iweight] [, {_OPTIONS} {more}]"
    for name, more in {"lasso": "", "elasticnet": "ALPHAs(numlist >=0 <=1)"}.items()
}
_LACKS = "noCONStant penaltywt CROSSgrid"
_METHOD_OPTIONS = {
    "cv": "Folds(integer 10) ALLlambdas serule stopok strict gridminok",
    "bic": "ALLlambdas stopok strict gridminok",
    "none": "",
}


def lasso(session: Session, args: Arguments) -> None:
    if not args.text:
        if session.estimates.last.macro("cmd") != args.command:
            raise no_estimates()
    else:
        bind_syntax(args, args.text, _FORMS[args.command], _LACKS)
        try:
            session.estimates.active = _fit(session, args)
        except NoConvergence:
            hint = "a variable that is always included may predict the outcome perfectly"
            raise StataError(430, "convergence not achieved", hint=hint) from None
    fit = session.estimates.last
    if not session.quiet:
        report(session, fit)
    if args.text and not fit.columns and fit.macro("selection") != "none":
        hint = "add gridminok inside selection(), extend grid(), or choose a lambda with lassoselect"
        raise StataError(430, "no minimum found; no lambda selected", hint=hint)


# `control` keeps e(sample) when no lambda is selected, which is an error that leaves a path to choose from.
for _name, _form in _FORMS.items():
    command(_name, by="repeat", control=True, lacks=_LACKS, forms=(_form,))(lasso)


def _fit(session: Session, args: Arguments) -> Estimates:
    data = session.data
    kind, outcome, always, others = _read_model(data, args.main)
    rules, fold_count = _read_rules(session, args)
    spec = _specify(args, kind, outcome)
    extras = [data[name] for name in (spec.outcome, spec.offset, args["cluster"]) if name]
    sample = args.sample([*extras, *variables_of(data, [*always, *others])])
    if not sample.size:
        raise no_observations()
    _check_outcome(data, spec, sample)
    fixed = omit_collinear(data, build_columns(data, always, sample.rows), sample, constant=True)
    session.emit(*omission_notes(fixed))
    live = [column for column in fixed if not column.status]
    columns = [*live, *_candidates(data, others, sample, fixed)]
    weights = row_weights(data, sample, args["cluster"])
    training, design = training_of(data, spec, columns, len(live), sample.rows, weights)
    if len(design.columns) == design.always:
        raise StataError(
            102, "there are no variables to select from", hint="each is constant or always included"
        )
    seed_stream(session, args["rseed"])
    results = _describe(args, sample, design.columns, design.always)
    if rules.method == "cv":
        results |= {"n_fold": fold_count, "rngstate": session.stream.state}
        training = training._replace(folds=draw_folds(session, sample.rows, fold_count, args["cluster"]))
    traces, grid = _search(args, training, rules, sample.nobs)
    if not session.quiet and not args["nolog"]:
        session.emit(*search_log(traces, rules, len(grid), fold_count))
    choice, null = choose(traces, rules), unpenalized(training, np.zeros(0, np.intp))[1]
    model = PenalizedModel(kind, spec, design, traces, null, rules.method, choice)
    results |= {"model": kind, "depvar": spec.outcome, "selection": rules.method}
    results |= {"lambda_gmax": grid[0], "lambda_gmin": grid[-1], "lambda_last": traces[-1].penalties[-1]}
    fit = Estimates(np.zeros(0), np.zeros((0, 0)), (), results, data.mark(sample.rows), model)
    return fit if choice is None else at_choice(fit, choice, training, design)


def row_weights(data: Dataset, sample: Sample, cluster: str | None) -> Values:
    """They sum to 1. As in Stata, a cluster counts the same whatever its size."""
    if sample.raw_weights is not None and sample.raw_weights.min() < 0:
        raise StataError(402, "negative weights encountered")
    if not cluster:
        return sample.shares
    codes, _ = unit_codes(data, [cluster], sample.rows)
    return sample._replace(raw_weights=whole(sample.shares) / np.bincount(codes)[codes]).shares


def _read_model(data: Dataset, text: str) -> tuple[str, str, list[Term], list[Term]]:
    """`model depvar [(always)] others`"""
    kind, *words = split_bound(text)
    if kind == "cox":
        raise not_implemented("the model cox", kind)
    if kind not in MODELS:
        raise StataError(198, f"{kind} is not a model", kind, f"start with one of: {', '.join(MODELS)}")
    if len(words) < 2:
        raise StataError(102, "too few variables specified")
    outcome, *words = words
    has_always = words[0][0] == "(" and words[0][-1] == ")" and ")#(" not in words[0]
    lists = (words[0][1:-1] if has_always else "", " ".join(words[has_always:]))
    always, others = (
        expand_terms(data, each, factors=True, series=True) if each.strip() else [] for each in lists
    )
    outcome = data[outcome].name
    names = [part.name for term in (*always, *others) for part in term]
    for name in (outcome, *names):
        if data[name].is_string:
            raise StataError(109, f"{name} is a string variable", name, "see encode and destring")
    if any(part.key == outcome for term in (*always, *others) for part in term):
        raise StataError(198, f"{outcome} may not be both the outcome and a covariate", outcome)
    return kind, outcome, always, others


def _read_rules(session: Session, args: Arguments) -> tuple[Rules, int]:
    """And the number of folds."""
    method, *rest = split_at(args["selection"] or "cv", "COMMA", 1)
    if method in ("adaptive", "adapt", "plugin", "plug"):
        raise not_implemented(f"selection({method})", method)
    if method not in _METHOD_OPTIONS:
        raise invalid_option("selection", "it takes cv, bic or none")
    chosen = bind_options(session, "".join(rest), _METHOD_OPTIONS[method], "POSTSELection")
    if method == "cv" and args.weight and args.weight.kind == "fweight":
        raise StataError(101, "fweights are not allowed with selection(cv)", "[")
    points, *rest = split_at(args["grid"] or "", "COMMA", 1) or [""]
    grid = bind_options(session, "".join(rest), "ratio(numlist max=1 >0 <1) min(numlist max=1 >0)")
    grid.one_of("ratio", "min")
    if points and not (points.isdecimal() and 2 <= int(points) <= 10_000):
        raise invalid_option("grid", "it takes a number of lambdas from 2 to 10,000")
    for name in ("stop", "cvtolerance", "bictolerance"):
        if not 0 <= args[name] < 1:
            raise invalid_option(name, "it takes a number from 0 up to 1")
    rules = Rules(
        method,
        int(points or 100),
        grid["ratio"] and grid["ratio"][0],
        grid["min"] and grid["min"][0],
        args["stop"],
        args["bictolerance" if method == "bic" else "cvtolerance"],
        bool(chosen.options.get("alllambdas")),
        bool(chosen.options.get("serule")),
        (method != "none" and chosen.one_of("stopok", "strict", "gridminok")) or "stopok",
    )
    return rules, chosen.options.get("folds", 0)


def _specify(args: Arguments, kind: str, outcome: str) -> Specification:
    option = args.one_of("offset", "exposure")
    if option == "exposure" and kind != "poisson":
        raise StataError(198, "option exposure() is allowed only with poisson", option)
    family, link, _ = MODELS[kind]
    return Specification(
        outcome, family, link, offset=args[option] if option else "", is_exposure=option == "exposure"
    )


def _check_outcome(data: Dataset, spec: Specification, sample: Sample) -> None:
    y = spec.outcomes(data, sample.rows)
    if y.min() == y.max():
        raise StataError(2000, "outcome does not vary", spec.outcome)
    if spec.family == "poisson" and y.min() < 0:
        raise StataError(459, f"{spec.outcome} must be greater than or equal to zero", spec.outcome)
    if spec.is_exposure and data[spec.offset].numbers(sample.rows).min() <= 0:
        raise StataError(459, "exposure() must be greater than zero", spec.offset)


def _candidates(data: Dataset, terms: list[Term], sample: Sample, fixed: list[Column]) -> list[Column]:
    """Every level of a factor is a candidate: there is no base."""
    unbased = [
        tuple(part._replace(base="none") if part.is_factor else part for part in term) for term in terms
    ]
    taken = {_without_bases(column) for column in fixed}
    columns = dict.fromkeys(each for each in build_columns(data, unbased, sample.rows) if not each.status)
    return [column for column in columns if column not in taken]


def _without_bases(column: Column) -> Column:
    return Column(tuple(factor._replace(is_base=False) for factor in column.factors))


def _search(
    args: Arguments, training: Training, rules: Rules, nobs: float
) -> tuple[tuple[Trace, ...], Floats]:
    """Each alpha's path, and the grid."""
    alphas = sorted(set(args.options.get("alphas", [1.0]) or [1.0, 0.75, 0.5]), reverse=True)
    paths = Paths(training)
    if not paths.largest_penalty > 1e-12 * variance_of(training.y) ** 0.5:
        raise StataError(498, "no variable is correlated with what is left of the outcome")
    try:
        grid = penalty_grid(paths.largest_penalty, alphas, rules, training.z.shape[0] > len(training.y))
    except ValueError as fault:
        raise invalid_option("grid", f"min() is too large: {fault}") from None
    return tuple(trace_path(paths, training, grid, alpha, rules, nobs) for alpha in alphas), grid


def _describe(args: Arguments, sample: Sample, columns: Sequence[Column], always: int) -> dict[str, Result]:
    names = [plain_name(column) for column in columns]
    results: dict[str, Result] = {
        "cmd": args.command,
        "cmdline": f"{args.command} {args.text}",
        "properties": "b",
        "N": sample.nobs,
        "k_allvars": len(names),
        "allvars": " ".join(names),
    }
    if always:
        results["alwaysvars"] = " ".join(names[:always])
    if args["cluster"]:
        clusters = unit_codes(args.session.data, [args["cluster"]], sample.rows)[1]
        results |= {"clustvar": args["cluster"], "N_clust": clusters}
    if args.weight:
        results |= {"wtype": args.weight.kind, "wexp": f"= {args.weight.expression}"}
    return results
