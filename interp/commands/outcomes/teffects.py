"""teffects"""

import numpy as np

from interp.commands.estimator import Setup, estimator, set_up
from interp.commands.inference.restrictions import parenthesised
from interp.commands.new_variable import plural, spread
from interp.commands.outcomes.teffects_report import METHODS, Method, report_effects
from interp.data.variable import Variable
from interp.data.varlist import Term, expand_terms
from interp.errors import StataError, invalid_option, invalid_syntax, not_implemented, option_not_allowed
from interp.estimation.collinearity import omission_notes
from interp.estimation.columns import Column, Factor
from interp.estimation.design import build_columns, column_values
from interp.estimation.estimates import Estimates, Result
from interp.estimation.likelihood import Equation
from interp.estimation.margins import WithoutPredictions
from interp.estimation.treatment import VARIANCE_NEIGHBOURS, Propensity, Study
from interp.estimation.variance import score_products
from interp.language.shape import split_at
from interp.runtime.arguments import Arguments
from interp.runtime.session import Session
from interp.stats.arrays import Floats, Rows, row_numbers
from interp.stats.blockwise import total
from interp.stats.matching import Matching, whitened
from interp.stats.newton import Limits


@estimator(
    "teffects",
    "anything [if] [in] [fweight iweight pweight]",
    report_effects,
    options="ATE ATET POMeans NNeighbor(integer) GENerate(name) Metric(string) PSTOLerance(real 1e-5)"
    " ITERate(integer 300) noLOg",
    lacks="AEQuations BIASadj CALiper CONtrol DTOLerance Ematch NLS OSample TLEvel WNLS",
)
def teffects(session: Session, args: Arguments) -> Estimates:
    name, _, text = args.main.partition(" ")
    method, statistic = _checked_method(args, name), args.one_of("ate", "atet", "pomeans") or "ate"
    study, setup, results, notes = _study(args, method, text)
    b, variance, more = _matched(args, study, setup) if method.is_matching else _smooth(name, study, setup)
    control, treated = (int(str(results[name])) for name in ("control", "treated"))
    means = [Column((Factor(str(results["tvar"]), level=level),), "POmeans") for level in (control, treated)]
    effect = Column((Factor(f"r{treated}vs{control}.{results['tvar']}"),), statistic.upper())
    if method.is_matching:
        columns = [effect]
    elif statistic == "pomeans":
        columns = means
    else:
        columns, contrast = [effect, means[0]._replace(equation="POmean")], np.array([[-1.0, 1], [1, 0]])
        b, variance = contrast @ b, contrast @ variance @ contrast.T
    results |= more | {"subcmd": name, "stat": statistic, "title": "Treatment-effects estimation"}
    mark = session.data.mark(setup.sample.rows)
    return Estimates(b, variance, tuple(columns), results, mark, WithoutPredictions(), notes)


def _checked_method(args: Arguments, name: str) -> Method:
    if name == "overlap":
        raise not_implemented("teffects overlap", name)
    if name not in METHODS:
        raise StataError(198, f"{name} is not a valid estimator", name, f"use one of {', '.join(METHODS)}")
    method, vce = METHODS[name], args["vce"] or ""
    for option in ("pomeans",) if method.is_matching else ("nneighbor", "generate"):
        if args[option]:
            raise option_not_allowed(option)
    if args["metric"] and name != "nnmatch":
        raise option_not_allowed("metric")
    if not "mahalanobis".startswith(args["metric"] or ""):
        raise not_implemented(f"metric({args['metric']})", "metric")
    if args.weight or (name == "aipw" and args["atet"]):
        raise not_implemented(f"teffects {name} with {'weights' if args.weight else 'atet'}")
    if method.is_matching and (vce == "iid" or "nn(" in vce):
        raise not_implemented(f"vce({vce})", "vce")
    return method


def _read_model(
    args: Arguments, text: str, *, has_covariates: bool, kinds: list[str]
) -> tuple[list[Term], str]:
    """`y x1 x2, kind`. The first of `kinds` is assumed."""
    varlist, *options = split_at(text, "COMMA", 1)
    terms, kind = list(expand_terms(args.session.data, varlist)), "".join(options).strip() or kinds[0]
    if not terms or (len(terms) > 1 and not has_covariates):
        raise StataError(198, f"the model ({text}) takes one variable for this estimator")
    if len(terms[0]) > 1:
        raise StataError(198, f"the model ({text}) must begin with a variable")
    if kind not in kinds:
        raise not_implemented(f"the model ({text})", kind)
    return terms, kind


def _study(
    args: Arguments, method: Method, text: str
) -> tuple[Study, Setup, dict[str, Result], tuple[str, ...]]:
    data, models = args.session.data, parenthesised(text)
    if len(models) != 2:
        raise invalid_syntax(hint="give two models, as in (outcome x) (treatment z)")
    outcome, _ = _read_model(args, models[0], has_covariates=method.has_covariates, kinds=["linear"])
    kinds = ["logit", "probit"] if method.has_propensity else [""]
    ((part, *_), *covariates), link = _read_model(args, models[1], has_covariates=bool(kinds[0]), kinds=kinds)
    args.terms, treatment = [*outcome, *covariates], part.variable(data)
    args.options = {**args.options, "robust": True}
    setup = set_up(args, "oim", (treatment,))
    sample = setup.sample
    levels = _levels(treatment, sample.rows)
    indicator = treatment.array == levels[1]
    equation = Equation(data, build_columns(data, outcome[1:], sample.rows), sample, "")
    results: dict[str, Result] = {"depvar": setup.outcome.name, "tvar": treatment.name, "N": sample.nobs}
    propensity = None
    if link:
        columns = build_columns(data, covariates, sample.rows)
        recoded = data.copy()
        recoded.update(Variable.of_stored(part.name, "byte", indicator.view(np.int8), False))
        propensity = Propensity.of(recoded, part.name, columns, link, sample, Limits(args["iterate"]))
        results["tmodel"] = link
        _check_overlap(args, propensity, sample.size)
    y, treated = column_values(data, setup.outcome, sample.rows), indicator[sample.rows]
    if y.min() == y.max():
        raise StataError(2000, "outcome does not vary", setup.outcome.name)
    study = Study(y, treated, args["atet"], equation, propensity)
    results |= {f"n{levels[0]}": int(np.sum(~treated)), f"n{levels[1]}": int(treated.sum())}
    results |= {"control": levels[0], "treated": levels[1]}
    return study, setup, results, omission_notes(equation.columns)


def _levels(treatment: Variable, rows: Rows) -> list[int]:
    """The control's value, which is the lower, and the treated's."""
    name = treatment.name
    if treatment.is_string:
        raise StataError(109, f"treatment variable {name} must be numeric", name)
    levels = np.unique(treatment.cells_at(rows))
    if (levels % 1).any() or levels[0] < 0:
        raise StataError(459, f"treatment variable {name} must hold nonnegative integers", name)
    if len(levels) == 1:
        raise StataError(459, f"there is only one level in treatment variable {name}", name)
    if len(levels) > 2:
        raise not_implemented("a treatment of more than two levels", name)
    return [int(level) for level in levels]


def _check_overlap(args: Arguments, propensity: Propensity, nobs: int) -> None:
    """A control that is sure to stay one does no harm to the effect on the treated."""

    def violations(part: slice) -> int:
        p = propensity.at(part)[0]
        return int(np.count_nonzero((1 - p if args["atet"] else np.minimum(p, 1 - p)) < args["pstolerance"]))

    if count := total(nobs, violations):
        message = f"treatment overlap assumption has been violated by {plural(count, 'observation')}"
        raise StataError(498, message, hint="a propensity score is within pstolerance() of 0 or 1")


def _save_matches(session: Session, stub: str, matching: Matching, rows: Rows) -> None:
    """The observation numbers of each row's matches."""
    data, numbers = session.data, np.append(row_numbers(rows) + 1, np.nan)
    matches = np.where(matching.targets[:, None], matching.matches(), -1)
    for rank, others in enumerate(matches.T[(matches >= 0).any(axis=0)], 1):
        data.add(Variable.of(f"{stub}{rank}", spread(numbers[others], rows, data.nobs), "long"))


def _smooth(name: str, study: Study, setup: Setup) -> tuple[Floats, Floats, dict[str, Result]]:
    """The two potential-outcome means."""
    means, influences = zip(
        *(study.potential_mean(each, augmented=name == "aipw") for each in (False, True)), strict=True
    )
    meat = score_products(
        lambda part: np.array([each(part) for each in influences]), 2, setup.sample, None, setup.vce.cluster
    )
    variance = meat.matrix * (np.nan if meat.clusters == 1 else 1)
    return np.array(means), variance, {"vce": setup.vce.kind, **meat.results(setup.vce)}


def _matched(args: Arguments, study: Study, setup: Setup) -> tuple[Floats, Floats, dict[str, Result]]:
    count = 1 if args["nneighbor"] is None else args["nneighbor"]
    if setup.vce.cluster is not None:
        raise StataError(198, "vcetype 'cluster' not allowed", "cluster")
    if count < 1:
        raise invalid_option("nneighbor", "it must be positive")
    if min(study.treated.sum(), (~study.treated).sum()) < max(count, VARIANCE_NEIGHBOURS + 1):
        raise StataError(459, "a level of the treatment has too few observations to match")
    model, every = study.propensity, slice(0, setup.sample.size)
    if (model.problem.equation if model else study.outcome).width == 1:
        raise StataError(102, "too few variables specified", hint="name covariates to match on")
    points = model.at(every)[0][:, None] if model else whitened(study.outcome.basis(every)[:-1])
    matching = Matching(points, study.treated, study.targets, count)
    effect, variance = study.matched_effect(matching)
    if args["generate"]:
        _save_matches(args.session, args["generate"], matching, setup.sample.rows)
    sizes = matching.across(*(arm.sizes for arm in matching.arms))[study.targets]
    results: dict[str, Result] = {"k_nneighbor": count, "k_nnmin": sizes.min(), "k_nnmax": sizes.max()}
    return np.array([effect]), np.array([[variance]]), results | {"vce": "robust", "vcetype": "AI Robust"}
