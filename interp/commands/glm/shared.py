"""Steps that the commands for generalised linear models share."""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np

from interp.commands.estimation_sample import estimation_sample
from interp.commands.estimator import Setup, set_up, style_of
from interp.errors import StataError, no_observations
from interp.estimation.coefficient_table import Derived, coefficient_table
from interp.estimation.estimates import Estimates, Result
from interp.estimation.glm import Specification
from interp.estimation.glm_model import GeneralizedModel, Residuals
from interp.estimation.sample import Sample
from interp.runtime.arguments import Arguments
from interp.runtime.session import Session

Kind = TypeVar("Kind", bound=GeneralizedModel)
OFFSET_OPTIONS = "OFFset(varname numeric) Exposure(varname numeric)"


def specify(
    args: Arguments, family: str, link: str, trials: str = "", vce_kinds: str = "oim"
) -> tuple[Setup, Specification]:
    """The sample and model, given the offset options and the name of any variable of trials."""
    data, exposure = args.session.data, args.options.get("exposure")
    if exposure and args["offset"]:
        raise StataError(198, "only one of offset() or exposure() can be specified", "exposure")
    offset = exposure or args["offset"] or ""
    setup = set_up(args, vce_kinds, tuple(data[name] for name in (offset, trials) if name))
    if exposure and data[exposure].cells_at(setup.sample.rows).min() <= 0:
        raise StataError(459, "exposure() must be greater than zero", exposure)
    return setup, Specification(setup.outcome.name, family, link, offset=offset, is_exposure=bool(exposure))


def described(spec: Specification, title: str) -> dict[str, Result]:
    results: dict[str, Result] = {"depvar": spec.outcome, "title": title}
    if spec.offset:
        results["offset"] = f"ln({spec.offset})" if spec.is_exposure else spec.offset
    return results


def emit_coefficients(
    session: Session, fit: Estimates, args: Arguments, derived: Sequence[Sequence[Derived]] = ()
) -> None:
    if args["notable"]:
        return
    session.emit(coefficient_table(fit, session.data, style_of(args), derived))
    if derived and args["eform"]:
        session.emit("Note: Estimates are transformed only in the first equation.")
    baseline = {"Odds Ratio": "odds", "IRR": "incidence rate", "Risk Ratio": "risk"}.get(args["eform"])
    if baseline and len(fit.columns) > 1 and any(column.name == "_cons" for column in fit.columns):
        session.emit(f"Note: _cons estimates baseline {baseline}.")


def assessed(session: Session, args: Arguments, kind: type[Kind]) -> tuple[Kind, Sample, Residuals]:
    """The last model, on its own sample or on the rows that `if`, `in` and the option all choose."""
    fit, data = session.estimates.last, session.data
    if not isinstance(fit.model, kind):
        raise StataError(321, f"{args.command} is not valid after {fit.macro('cmd')}", args.command)
    if args.options.get("all") or args.weight or args.clauses.condition or args.clauses.range:
        sample = args.sample()
    else:
        sample = estimation_sample(session, fit)
    if sample.weight_kind not in ("", "fweight"):
        raise StataError(101, f"{args.command} is not allowed after a fit with {sample.weight_kind}s")
    rough = fit.model.residuals(fit, data, sample.rows)
    sample = sample.where(~np.isnan(rough.response))
    if not sample.size:
        raise no_observations()
    return (
        fit.model,
        sample,
        rough if sample.size == len(rough.y) else fit.model.residuals(fit, data, sample.rows),
    )


def binary_title(fit: Estimates) -> str:
    """As in "Logistic model for low"."""
    return f"{fit.macro('title').removesuffix(' regression')} model for {fit.macro('depvar')}"
