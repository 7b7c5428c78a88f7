"""ologit, oprobit and mlogit"""

from typing import NamedTuple

import numpy as np

from interp.commands.estimator import estimator, set_up, style_of
from interp.commands.maximization import (
    MAXIMIZE_LACKS,
    MAXIMIZE_OPTIONS,
    iteration_log,
    likelihood_header,
    limits_of,
)
from interp.commands.outcomes.shared import OFFSET, SYNTAX, set_up_with_offset, titled
from interp.data.formats import general
from interp.data.matrix import Matrix
from interp.data.missing import parse_number
from interp.errors import StataError
from interp.estimation.categories import (
    MultinomialDensity,
    MultinomialModel,
    OrderedLikelihood,
    OrderedModel,
    Slopes,
    renamed,
    with_base_equation,
)
from interp.estimation.coefficient_table import coefficient_table
from interp.estimation.estimates import Estimates
from interp.estimation.likelihood import Equation, Likelihood, likelihood_estimates
from interp.estimation.linear import no_regressors
from interp.estimation.sample import Sample
from interp.runtime.arguments import Arguments
from interp.runtime.functions.text import strtoname
from interp.runtime.session import Session
from interp.stats.absorption import Effect
from interp.stats.arrays import Floats, Ints, rows_within
from interp.stats.grouping import distinct_rows
from interp.stats.links import link_named

_MOST_ORDERED, _MOST_UNORDERED = 1000, 50
_CERTAIN = 1.5e-8  # a row predicted this closely counts as completely determined


class _Categories(NamedTuple):
    values: tuple[float, ...]
    names: tuple[str, ...]
    codes: Ints
    counts: Floats

    @classmethod
    def of(cls, args: Arguments, sample: Sample, most: int) -> "_Categories":
        variable = args.variables[0]
        codes, examples = distinct_rows([variable.cells_at(sample.rows)], narrow=True)
        count = len(examples)
        if count < 2:
            raise StataError(148, "too few categories", variable.name, f"{variable.name} does not vary")
        if count > most:
            raise StataError(149, "too many categories", variable.name, f"the limit is {most:,}")
        values = variable.numbers(rows_within(sample.rows, examples)).tolist()
        labels = args.session.data.labels_of(variable)
        plain = tuple(general(value).replace(".", "_") for value in values)
        names = tuple(
            strtoname(labels.get(value, ""), 0) or name for value, name in zip(values, plain, strict=True)
        )
        counts = Effect(codes, count).sums(sample.block_weights)
        return cls(
            tuple(values), names if len(set(names)) == count else plain, codes.astype(np.int16), counts
        )


def _with_determined(fit: Estimates, likelihood: Likelihood, theta: Floats) -> Estimates:
    logs = (
        likelihood.density.log_likelihoods(likelihood.indexes(theta, part), part) for part in likelihood.parts
    )
    return fit.with_results(N_cd=sum(int(np.count_nonzero(each > -_CERTAIN)) for each in logs))


def _report(session: Session, fit: Estimates, args: Arguments) -> None:
    if not args["noheader"]:
        session.emit("", likelihood_header(fit), "")
    if args["notable"]:
        return
    session.emit(coefficient_table(fit, session.data, style_of(args)))
    if args["eform"] == "Odds Ratio":
        session.emit("Note: Estimates are transformed only in the first equation.")
    elif args["eform"] and fit.columns[-1].is_constant:
        session.emit("Note: _cons estimates baseline relative risk for each outcome.")
    if count := fit.scalar("N_cd"):
        determined = f"{count:.0f} observation{'s' * (count != 1)} completely determined."
        session.emit(f"Note: {determined}  Standard errors questionable.")


@estimator("oprobit", SYNTAX, _report, options=f"{OFFSET} {MAXIMIZE_OPTIONS}", lacks=MAXIMIZE_LACKS)
@estimator(
    "ologit",
    SYNTAX,
    _report,
    options=f"{OFFSET} {MAXIMIZE_OPTIONS}",
    report_options="or",
    lacks=MAXIMIZE_LACKS,
    eform=lambda args: "Odds Ratio" * args["or"],
)
def ordered(session: Session, args: Arguments) -> Estimates:
    data, link = session.data, args.command.removeprefix("o")
    (outcome, columns, sample, vce), offset = set_up_with_offset(args)
    values, names, codes, counts = _Categories.of(args, sample, _MOST_ORDERED)
    slopes = Slopes(data, columns, sample, outcome.name)
    likelihood = OrderedLikelihood(data, slopes, codes, link, sample, offset)
    cuts = link_named(link).link(np.cumsum(counts)[:-1] / counts.sum())
    if offset is not None:
        bare = OrderedLikelihood(data, Slopes(data, [], sample, ""), codes, link, sample, offset)
        cuts = bare.maximum(cuts + offset.mean(), limits_of(args)).theta
    maximum = likelihood.maximum(np.append(np.zeros(slopes.width), cuts), limits_of(args))
    fit = likelihood_estimates(data, likelihood, maximum, vce, null=maximum.log[0][0])
    fit = _with_determined(fit, likelihood, maximum.theta).but(
        model=OrderedModel(values, names, link, args["offset"] or ""),
        notes=(*fit.notes, *iteration_log(args, maximum, vce)),
    )
    fit = fit.with_results(k_cat=len(values), k_aux=len(cuts), k_eq=len(values), cat=Matrix.of(values))
    return titled(fit, args, f"Ordered {'logistic' if link == 'logit' else link} regression")


def _base_category(args: Arguments, categories: _Categories) -> int:
    text = args["baseoutcome"] or args["basecategory"]
    if text is None:
        return int(np.argmax(categories.counts))
    if (number := parse_number(text)) in categories.values:
        return categories.values.index(number)
    if text not in categories.names:
        message = f"baseoutcome({text}) is not an outcome of {args.names[0]}"
        raise StataError(198, message, text, f"use one of: {' '.join(map(general, categories.values))}")
    return categories.names.index(text)


@estimator(
    "mlogit",
    SYNTAX,
    _report,
    options=f"Baseoutcome(string) BASECategory(string) noCONStant {MAXIMIZE_OPTIONS}",
    report_options="RRr",
    lacks=MAXIMIZE_LACKS,
    eform=lambda args: "RRR" * args["rrr"],
)
def mlogit(session: Session, args: Arguments) -> Estimates:
    data, constant, (_, columns, sample, vce) = session.data, not args["noconstant"], set_up(args, "oim")
    values, names, codes, counts = categories = _Categories.of(args, sample, _MOST_UNORDERED)
    base = _base_category(args, categories)
    shared = Equation(data, columns, sample, "", constant=constant)
    if not shared.width:
        raise no_regressors()
    equations = [renamed(shared, name) for name in (*names[:base], *names[base + 1 :])]
    likelihood = Likelihood(
        equations, MultinomialDensity(np.where(codes == base, -1, codes - (codes > base))), sample
    )
    start = np.zeros((len(equations), shared.width))
    start[:, -1] = constant * np.log(np.delete(counts, base) / counts[base])
    maximum = likelihood.maximum(start.ravel(), limits_of(args))
    fit = likelihood_estimates(data, likelihood, maximum, vce, null=maximum.log[0][0] if constant else None)
    fit = with_base_equation(_with_determined(fit, likelihood, maximum.theta), names[base], base).but(
        model=MultinomialModel(values, names),
        notes=(*dict.fromkeys(fit.notes), *iteration_log(args, maximum, vce)),
    )
    fit = fit.with_results(k=len(fit.b), k_out=len(values), k_eq=len(values), out=Matrix.of(values))
    fit = fit.with_results(baseout=values[base], ibaseout=base + 1, k_eq_base=base + 1)
    fit = fit.with_results(baselab=names[base], eqnames=" ".join(names))
    return titled(fit, args, "Multinomial logistic regression")
