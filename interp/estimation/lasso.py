"""Fits lassos and elastic nets, and holds their paths."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from interp.data.dataset import Dataset
from interp.data.matrix import Matrix
from interp.errors import StataError
from interp.estimation.columns import CONSTANT, Column
from interp.estimation.estimates import Estimates, Model, Prediction, Request, Result
from interp.estimation.glm import Specification
from interp.estimation.sample import Sample
from interp.estimation.standardized import Standardized
from interp.stats.active_set import NoConvergence
from interp.stats.arrays import Floats, Ints, Rows
from interp.stats.blockwise import Values
from interp.stats.families import Binomial
from interp.stats.least_squares import factorize, independent_columns
from interp.stats.penalized import Paths, Source, Training
from interp.stats.penalty_search import Choice, Trace

# Each model's family and link, and the statistic that `predict` assumes.
MODELS = {
    "linear": ("gaussian", "identity", "xb"),
    "logit": ("bernoulli", "logit", "pr"),
    "probit": ("bernoulli", "probit", "pr"),
    "poisson": ("poisson", "log", "n"),
}
_CRITERIA = {
    "minimum": "min.",
    "serule": "SE rule",
    "stop": "stopping rule",
    "grid": "grid min.",
    "user": "user",
}


@dataclass(frozen=True, eq=False)
class Design:
    """The columns that a path is over, and how they were standardised."""

    columns: tuple[Column, ...]  # those always included come first
    always: int
    means: Floats
    scales: Floats

    def unstandardized(self, b: Floats) -> Floats:
        """Both have the constant first."""
        slopes = b[..., 1:] / self.scales
        return np.concatenate([b[..., :1] - (slopes @ self.means)[..., None], slopes], axis=-1)


@dataclass(frozen=True, eq=False)
class PenalizedModel(Model):
    kind: str  # a key of MODELS
    spec: Specification
    design: Design
    traces: tuple[Trace, ...]
    null_deviance: float  # the mean, with only a constant
    method: str
    choice: Choice | None = None  # by the method
    selected: Choice | None = None  # that, unless `lassoselect` overruled it
    postselection: Floats | None = None  # in the order of the fit's columns

    modifiers = "PENalized POSTselection"

    @property
    def statistics(self) -> str:  # type: ignore[override]
        return {"linear": "XB", "poisson": "N IR XB"}.get(self.kind, "Pr XB")

    @property
    def default_statistic(self) -> str:  # type: ignore[override]
        return MODELS[self.kind][2]

    def assumption(self, request: Request, is_named: bool) -> str:
        kind = "postselection" if request.options.get("postselection") else "penalized"
        assumed = [request.statistic] * (not is_named) + [kind] * (not request.options.get(kind))
        options = f"option{'s' * (len(assumed) > 1)} {' '.join(assumed)}"
        return f"({options} assumed; {self._meaning(request.statistic)} with {kind} coefficients)" * bool(
            assumed
        )

    def id_of(self, choice: Choice) -> int:
        """Penalties are numbered from 1, straight through the alphas."""
        return sum(len(trace.penalties) for trace in self.traces[: choice.trace]) + choice.step + 1

    def offset(self, data: Dataset, rows: Rows) -> Floats | float:
        offset = self.spec.offset_at(data, rows)
        return 0.0 if offset is None else offset

    def response(self, fit: Estimates, statistic: str) -> Callable[[Floats], Floats] | None:
        """None, since a prediction also depends on which coefficients are asked for."""
        return None

    def coefficients(self, fit: Estimates, kind: str) -> Floats:
        """One of COEFFICIENTS, in the order of the fit's columns."""
        if self.selected is None:
            raise StataError(198, "no lambda is selected", hint="choose one with lassoselect")
        if kind == "standardized":
            b = self.traces[self.selected.trace].b[self.selected.step]
            return np.append(b[1:][b[1:] != 0], 0 if self.kind == "linear" else b[0])
        if kind == "penalized":
            return fit.b
        if self.postselection is None:
            hint = "the selected variables fit the outcome perfectly"
            raise StataError(430, "postselection coefficients could not be estimated", hint=hint)
        return self.postselection

    def predictions(self, fit: Estimates, data: Dataset, rows: Rows, request: Request) -> list[Prediction]:
        if request.options.get("penalized") and request.options.get("postselection"):
            raise StataError(198, "options penalized and postselection may not be combined", "postselection")
        kind = "postselection" if request.options.get("postselection") else "penalized"
        fit = fit.but(
            b=self.coefficients(fit, kind), uses_offset=fit.uses_offset and request.statistic != "ir"
        )
        eta = fit.indexes(data, rows)[0]
        meaning = self._meaning(request.statistic)
        values = eta if request.statistic == "xb" else self.spec.distribution.link.mean(eta)
        return [Prediction(values, f"{meaning[0].upper()}{meaning[1:]}, {kind}")]

    def _meaning(self, statistic: str) -> str:
        return {
            "xb": "linear prediction",
            "pr": f"Pr({self.spec.outcome})",
            "n": "predicted number of events",
            "ir": "predicted incidence rate",
        }[statistic]


def training_of(
    data: Dataset, spec: Specification, columns: Sequence[Column], always: int, rows: Rows, weights: Values
) -> tuple[Training, Design]:
    """Standardises the columns, and leaves out those that are constant. `weights` sum to 1."""
    whole = Standardized.of(data, columns, rows, weights)
    z = whole.only(np.flatnonzero(whole.scales) + 1)
    design = Design(z.columns, int(np.count_nonzero(whole.scales[:always])), z.means, z.scales)
    offset = spec.offset_at(data, rows)
    training = Training(
        z,
        spec.outcomes(data, rows),
        weights,
        0.0 if offset is None else offset,
        spec.distribution,
        np.arange(len(z.columns) + 1) > design.always,
    )
    return training, design


def unpenalized(training: Training, chosen: Ints) -> tuple[Floats, float]:
    """The ordinary fit on the constant and some rows of z, and its mean deviance. Raises NoConvergence."""
    if len(chosen) >= len(training.y):
        raise NoConvergence
    if len(chosen):
        fill = partial(_fill_from, training.z.only(chosen))
        triangle = factorize(fill, len(training.y), len(chosen), training.weights).triangle
        chosen = chosen[independent_columns(triangle, in_order=True)]
    rows, b, z = np.append(0, chosen), np.zeros(training.z.shape[0]), training.z.only(chosen)
    step = Paths(training._replace(z=z, penalized=np.zeros(len(rows), bool), folds=None)).null
    if isinstance(training.family, Binomial) and step.deviance < 1e-6:  # the classes are separated
        raise NoConvergence
    b[rows] = step.b
    return b, step.deviance


def _fill_from(z: Source, part: slice, out: Floats) -> None:
    out[:] = z.at(part)[1:]


def null_deviance(data: Dataset, spec: Specification, sample: Sample) -> float:
    """The mean deviance with only a constant; 0 if the outcome does not vary."""
    training, _ = training_of(data, spec, [], 0, sample.rows, sample.shares)
    return unpenalized(training, np.zeros(0, np.intp))[1] if training.y.min() < training.y.max() else 0.0


def chosen_columns(model: PenalizedModel, choice: Choice) -> list[Column]:
    b = model.traces[choice.trace].b[choice.step]
    return [model.design.columns[index] for index in np.flatnonzero(b[1:]).tolist()]


def at_choice(fit: Estimates, choice: Choice, training: Training, design: Design) -> Estimates:
    """The estimates at one penalty. `training` and `design` must have the columns that it selects."""
    model = fit.model
    assert isinstance(model, PenalizedModel)
    trace, step, columns = model.traces[choice.trace], choice.step, chosen_columns(model, choice)
    b = model.design.unstandardized(trace.b[step])[np.append(np.flatnonzero(trace.b[step, 1:]) + 1, 0)]
    positions = {column: index for index, column in enumerate(design.columns, 1)}
    chosen = np.array([positions[column] for column in columns], np.intp)
    try:
        refitted = design.unstandardized(unpenalized(training, chosen)[0])[np.append(chosen, 0)]
    except NoConvergence:
        refitted = None
    model = replace(model, selected=choice, postselection=refitted)
    names = [plain_name(column) for column in columns]
    criterion = _CRITERIA[choice.reason]
    results: dict[str, Result] = {
        "ID_sel": model.id_of(choice),
        "lambda_sel": trace.penalties[step],
        "alpha_sel": trace.alpha,
        "k_nonzero_sel": len(columns),
        "sel_criterion": f"{model.method.upper()} {criterion}" if choice.reason == "minimum" else criterion,
        "allvars_sel": " ".join(names),
        "othervars_sel": " ".join(names[model.design.always :]),
        "post_sel_vars": " ".join([model.spec.outcome, *names]),
    }
    no_variance = np.broadcast_to(np.nan, (len(b), len(b)))
    fit = fit.but(b=b, V=no_variance, columns=(*columns, CONSTANT), model=model)
    labels = [column.name for column in fit.columns]
    results["b_standardized"] = Matrix.of(model.coefficients(fit, "standardized"), ["y1"], labels)
    results["b_postselection"] = Matrix.of(b * np.nan if refitted is None else refitted, ["y1"], labels)
    return fit.with_results(**results)


def plain_name(column: Column) -> str:
    return column.name.replace("bn.", ".")
