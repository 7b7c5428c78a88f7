"""Models of an outcome with several categories, ordered or not."""

import copy
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from interp.data.dataset import Dataset
from interp.data.formats import general
from interp.data.missing import parse_number
from interp.errors import StataError
from interp.estimation.columns import Column
from interp.estimation.estimates import Estimates, Model, Prediction, Request
from interp.estimation.likelihood import Equation, Likelihood
from interp.estimation.sample import Sample
from interp.language.words import unquote
from interp.stats.arrays import Floats, Ints, Mask, Rows
from interp.stats.links import Link, link_named


@dataclass(frozen=True, eq=False)
class CategoryModel(Model):
    values: tuple[float, ...]
    names: tuple[str, ...]  # each one's label, or its value

    statistics = "Pr XB STDP"
    modifiers = "Outcome(string asis)"
    lacks = "SCores STDDP"
    default_statistic = "pr"
    default_note = "predicted probability"

    def probability(self, indexes: Floats, category: int) -> Floats:
        raise NotImplementedError

    def event(self, category: int) -> str:
        return general(self.values[category])

    def category(self, request: Request) -> int:
        """That of outcome(), which takes a value, a label or #2; the first if there is none."""
        text = unquote((request.options.get("outcome") or request.options.get("equation") or "#1").strip())
        if text[:1] == "#" and text[1:].isdecimal() and 0 < int(text[1:]) <= len(self.values):
            return int(text[1:]) - 1
        if (number := parse_number(text)) in self.values:
            return self.values.index(number)
        if text in self.names:
            return self.names.index(text)
        raise StataError(303, f"outcome {text} not found", text, f"use one of: {', '.join(self.names)}")

    def response_to(self, fit: Estimates, request: Request) -> Callable[[Floats], Floats] | None:
        if request.statistic != "pr":
            return self.response(fit, request.statistic)
        category = self.category(request)
        return lambda indexes: self.probability(indexes, category)

    def predictions(self, fit: Estimates, data: Dataset, rows: Rows, request: Request) -> list[Prediction]:
        if request.statistic != "pr":
            return super().predictions(fit, data, rows, request)
        is_one = request.count == 1 or request.options.get("outcome") or request.options.get("equation")
        indexes = fit.indexes(data, rows)
        return [
            Prediction(self.probability(indexes, each), f"Pr({fit.macro('depvar')}=={self.event(each)})")
            for each in ([self.category(request)] if is_one else range(len(self.values)))
        ]

    def assumption(self, request: Request, is_named: bool) -> str:
        what = "probability" if request.count == 1 else "probabilities"
        return "" if is_named else f"(option pr assumed; predicted {what})"

    def default_margins(self, fit: Estimates) -> list[str]:
        return [f"pr outcome({general(value, 18)})" for value in self.values]


def _area(link: Link, lower: Floats, upper: Floats) -> Floats:
    """Between two points of a symmetric distribution, taken in the nearer tail."""
    sign = np.where(lower > 0, -1.0, 1.0)
    area: Floats = sign * (link.mean(sign * upper) - link.mean(sign * lower))
    return area


@dataclass(frozen=True, eq=False)
class OrderedModel(CategoryModel):
    link: str
    offset_name: str = ""

    def offset(self, data: Dataset, rows: Rows) -> Floats | float:
        return data[self.offset_name].numbers(rows) if self.offset_name else 0.0

    def probability(self, indexes: Floats, category: int) -> Floats:
        index, *cuts = indexes
        bounds = [-np.inf, *cuts, np.inf]
        return _area(link_named(self.link), bounds[category] - index, bounds[category + 1] - index)

    def predict(self, fit: Estimates, data: Dataset, rows: Rows, statistic: str, argument: str) -> Prediction:
        values, label = super().predict(fit, data, rows, statistic, argument)
        return Prediction(values, f"{label} (cutpoints excluded)" if statistic == "xb" else label)


class Slopes(Equation):
    """An index whose constant is absorbed by something else: centred, but with no _cons."""

    def __init__(self, data: Dataset, columns: Sequence[Column], sample: Sample, name: str) -> None:
        super().__init__(data, columns, sample, name)
        self.shift = -self.root[-1, :-1]  # what centring takes from the index, for each parameter
        self.width, self.root, self.columns = self.width - 1, self.root[:-1, :-1], self.columns[:-1]


class _BetweenCuts(NamedTuple):
    """The indexes are the cutpoints below and above each row's category, less its xb."""

    link: Link
    is_bounded: Mask  # for each row, whether there is a cutpoint below and above

    def log_likelihoods(self, indexes: Floats, part: Rows) -> Floats:
        return np.log(self._probabilities(indexes, part))

    def derivatives(self, indexes: Floats, part: Rows) -> tuple[Floats, Floats]:
        scale = self.is_bounded[:, part] * [[-1.0], [1.0]] / self._probabilities(indexes, part)
        density, slope = self.link.slopes(indexes, self.link.mean(indexes))
        first = scale * density
        second = first[:, None] * first
        second[[0, 1], [0, 1]] -= scale * slope
        return first, second

    def _probabilities(self, indexes: Floats, part: Rows) -> Floats:
        return _area(self.link, *np.where(self.is_bounded[:, part], indexes, [[-np.inf], [np.inf]]))


class OrderedLikelihood(Likelihood):
    """A row involves only two cutpoints, so its cost does not grow with the number of categories."""

    def __init__(
        self, data: Dataset, slopes: Slopes, codes: Ints, link: str, sample: Sample, offset: Floats | None
    ) -> None:
        count = int(codes.max())
        cuts = [Equation.free(data, sample, f"cut{number + 1}") for number in range(count)]
        density = _BetweenCuts(link_named(link), np.array([codes > 0, codes < count]))
        super().__init__([slopes, *cuts], density, sample, offset)
        self.root[slopes.width :, : slopes.width] = slopes.shift
        self._slopes, self._count, self._codes = slopes, count, codes

    def _cuts(self, part: slice) -> Ints:
        """Those below and above each row."""
        cuts: Ints = np.clip(self._codes[part] - [[1], [0]], 0, self._count - 1)
        return cuts

    def indexes(self, theta: Floats, part: slice) -> Floats:
        index = theta[self.spans[0]] @ self._slopes.basis(part)
        if self.offset is not None:
            index += self.offset[part]
        distances: Floats = theta[self._slopes.width :][self._cuts(part)] - index
        return distances

    def sums(self, first: Floats, second: Floats, part: slice) -> tuple[Floats, Floats]:
        if self.weights is not None:
            first, second = first * self.weights[part], second * self.weights[part]
        z, cuts, count = self._slopes.basis(part), self._cuts(part), self._count

        def by_cut(values: Floats) -> Floats:
            return np.bincount(cuts.ravel(), values.ravel(), count).astype(float)

        in_cuts = second.sum(axis=0)
        crossed = -np.array([by_cut(in_cuts * each) for each in z]).reshape(len(z), count)
        pairs = np.bincount((cuts[:, None] * count + cuts).ravel(), second.ravel(), count**2)
        information = np.block(
            [[(z * in_cuts.sum(axis=0)) @ z.T, crossed], [crossed.T, pairs.reshape(count, count)]]
        )
        return np.append(-z @ first.sum(axis=0), by_cut(first)), information

    def scores(self, theta: Floats, part: slice) -> Floats:
        first, _ = self.density.derivatives(self.indexes(theta, part), part)
        in_cuts = (np.arange(self._count)[:, None, None] == self._cuts(part)) * first
        return np.vstack([-self._slopes.basis(part) * first.sum(axis=0), in_cuts.sum(axis=1)])


def _log_shares(indexes: Floats) -> Floats:
    shifted = indexes - indexes.max(axis=0)
    logs: Floats = shifted - np.log(np.exp(shifted).sum(axis=0))
    return logs


@dataclass(frozen=True, eq=False)
class MultinomialModel(CategoryModel):
    """Has an equation for each category, that of the base all zeros."""

    def probability(self, indexes: Floats, category: int) -> Floats:
        shares: Floats = 1 / np.exp(indexes - indexes[category]).sum(axis=0)
        return shares

    def event(self, category: int) -> str:
        return self.names[category]

    def response_to(self, fit: Estimates, request: Request) -> Callable[[Floats], Floats] | None:
        category = self.category(request)
        return (
            (lambda each: each[category]) if request.statistic == "xb" else super().response_to(fit, request)
        )

    def predictions(self, fit: Estimates, data: Dataset, rows: Rows, request: Request) -> list[Prediction]:
        if request.statistic != "pr":
            request = request._replace(options={"equation": f"#{self.category(request) + 1}"})
        return super().predictions(fit, data, rows, request)


class MultinomialDensity(NamedTuple):
    """The indexes are the log odds of each category against the base."""

    codes: Ints  # the position of each row's equation; -1 for the base

    def log_likelihoods(self, indexes: Floats, part: Rows) -> Floats:
        return self._log_shares(indexes)[self.codes[part], np.arange(indexes.shape[1])]

    def derivatives(self, indexes: Floats, part: Rows) -> tuple[Floats, Floats]:
        shares, each = np.exp(self._log_shares(indexes)[:-1]), np.arange(len(indexes))
        second = -shares[:, None] * shares
        second[each, each] += shares
        return (each[:, None] == self.codes[part]) - shares, second

    @staticmethod
    def _log_shares(indexes: Floats) -> Floats:
        return _log_shares(np.vstack([indexes, np.zeros(indexes.shape[1])]))


def renamed(equation: Equation, name: str) -> Equation:
    """Another equation on the same regressors, which are computed once for both."""
    other = copy.copy(equation)
    other.columns = [column._replace(equation=name) for column in equation.columns]
    return other


def with_base_equation(fit: Estimates, name: str, place: int) -> Estimates:
    """With an equation of zeros before the one that is now at `place`."""
    first = [fit.columns[index] for index in next(iter(fit.equations.values()))]
    zeros = [
        each._replace(equation=name, status="base" if each.status == "base" else "omitted") for each in first
    ]
    start = place * len(zeros)
    where = [start] * len(zeros)
    return fit.but(
        b=np.insert(fit.b, where, 0),
        V=np.insert(np.insert(fit.V, where, 0, axis=0), where, 0, axis=1),
        columns=(*fit.columns[:start], *zeros, *fit.columns[start:]),
    )
