"""clogit"""

from dataclasses import replace

import numpy as np

from interp.commands.estimator import Resampling, estimator, style_of
from interp.commands.maximization import (
    MAXIMIZE_LACKS,
    MAXIMIZE_OPTIONS,
    iteration_log,
    likelihood_header,
    limits_of,
)
from interp.commands.new_variable import plural
from interp.commands.outcomes.shared import OFFSET, SYNTAX, set_up_with_offset, titled
from interp.data.variable import Variable
from interp.errors import StataError, not_implemented
from interp.estimation.absorbed import effect_of
from interp.estimation.categories import Slopes
from interp.estimation.coefficient_table import coefficient_table
from interp.estimation.collinearity import omission_notes
from interp.estimation.conditional import ConditionalLikelihood, ConditionalModel, omit_within
from interp.estimation.design import build_columns
from interp.estimation.estimates import Estimates
from interp.estimation.likelihood import likelihood_estimates
from interp.estimation.sample import Sample
from interp.estimation.variance import Vce
from interp.language.shape import Option, parse_options
from interp.language.words import match_keyword
from interp.runtime.arguments import Arguments
from interp.runtime.session import Session
from interp.stats.absorption import is_constant_within
from interp.stats.grouping import first_rows

_COPY = "__group_copy"  # numbers the groups of a bootstrap sample


def _report(session: Session, fit: Estimates, args: Arguments) -> None:
    if not args["noheader"]:
        session.emit("", fit.macro("title"), "", likelihood_header(fit.with_results(title="")), "")
    if not args["notable"]:
        session.emit(coefficient_table(fit, session.data, style_of(args)))


def _group(args: Arguments) -> Variable:
    option = args.one_of("group", "strata")
    if option is None:
        raise StataError(198, "option group() required")
    return args.session.data[args[option]]


def _resample_groups(resampling: Resampling, args: Arguments) -> None:
    """Whole groups are drawn, and each copy of one is a group of its own."""
    session, group, clauses = args.session, _group(args).name, resampling.clauses
    if any(match_keyword(each.name, ["CLuster", "IDcluster"]) for each in parse_options(resampling.options)):
        raise not_implemented(f"cluster() inside vce({resampling.prefix})", "cluster")
    options = f"{resampling.options} cluster({group})"
    if resampling.prefix == "jackknife":
        return resampling._replace(options=options).run(args)
    others = [each for each in clauses.options if not match_keyword(each.name, ["GRoup", "STRata"])]
    session.data.add(session.data[group].but(name=_COPY))
    clauses = clauses._replace(options=(*others, Option("group", _COPY)))
    Resampling(resampling.prefix, f"{options} idcluster({_COPY})", clauses).run(args)
    session.data.drop([_COPY])
    fit = session.estimates.last
    assert isinstance(fit.model, ConditionalModel)
    session.estimates.active = fit.but(model=replace(fit.model, group=group)).with_results(group=group)
    return None


@estimator(
    "clogit",
    SYNTAX,
    _report,
    options=f"GRoup(varname) STRata(varname) {OFFSET} {MAXIMIZE_OPTIONS}",
    report_options="or",
    lacks=f"NONEST {MAXIMIZE_LACKS}",
    eform=lambda args: "Odds Ratio" * args["or"],
    resample=_resample_groups,
)
def clogit(session: Session, args: Arguments) -> Estimates:
    return fit_conditional(args, _group(args))


def fit_conditional(args: Arguments, group: Variable) -> Estimates:
    data = args.session.data
    (outcome, _, everyone, vce), offset = set_up_with_offset(args, (group,))
    sample, notes, dropped = _informative(args.variables[0], group, everyone, vce)
    offset = None if offset is None else data[args["offset"]].numbers(sample.rows)
    groups = effect_of([group], sample.rows)
    columns, fixed = omit_within(data, build_columns(data, args.terms[1:], sample.rows), sample, groups)
    notes += omission_notes([each for each in columns if each._replace(status="") not in fixed])
    notes += [f"note: {each.name} omitted because of no within-group variance." for each in fixed]
    slopes = Slopes(data, columns, sample, outcome.name)
    if not slopes.width:
        raise StataError(459, "no regressor varies within groups")
    likelihood = ConditionalLikelihood(
        slopes, args.variables[0].cells_at(sample.rows) != 0, groups, sample, offset
    )
    maximum = likelihood.maximum(np.zeros(slopes.width), limits_of(args))
    clustered = Vce("cluster", group) if vce.kind == "robust" else vce
    fit = likelihood_estimates(data, likelihood, maximum, clustered, null=maximum.log[0][0]).but(
        model=ConditionalModel(group.name, args["offset"] or ""),
        notes=(*notes, *iteration_log(args, maximum, vce)),
    )
    fit = fit.with_results(group=group.name, N_drop=everyone.nobs - sample.nobs, N_group_drop=dropped)
    return titled(fit, args, "Conditional (fixed-effects) logistic regression")


def _informative(
    outcome: Variable, group: Variable, sample: Sample, vce: Vce
) -> tuple[Sample, list[str], float]:
    """The groups that have both outcomes, what to say of them, and how many others there were."""
    groups = effect_of([group], sample.rows)
    if sample.raw_weights is not None and not is_constant_within(groups, sample.raw_weights):
        raise StataError(407, "weights must be the same for all observations in a group")
    if vce.cluster is not None and not is_constant_within(groups, vce.cluster.sort_key(sample.rows)):
        raise StataError(498, "groups are not nested within clusters", vce.cluster.name)
    if sample.weight_kind == "fweight" and vce.kind != "oim":
        raise not_implemented("a robust variance of clogit with frequency weights")
    positives = groups.sums(outcome.cells_at(sample.rows) != 0)
    is_mixed = (positives > 0) & (positives < groups.sums(None))
    if not is_mixed.any():
        raise StataError(2000, "outcome does not vary in any group", outcome.name)
    kept, notes = sample.where(is_mixed[groups.codes]), []
    if positives.max() > 1:
        notes.append("note: multiple positive outcomes within groups encountered.")
    copies = sample.raw_weights if sample.weight_kind == "fweight" else None
    dropped = float(
        (~is_mixed).sum() if copies is None else copies[first_rows(groups.codes, groups.groups)] @ ~is_mixed
    )
    if dropped:
        lost = f"{plural(dropped, 'group')} ({sample.nobs - kept.nobs:,.0f} obs)"
        notes += [f"note: {lost} dropped because of all positive or", "      all negative outcomes."]
    return kept, notes, dropped
