"""Quantile regression by the exchange algorithm of Armstrong, Frome and Kung (1979).

In long data, a step can change the sign of only the residuals that are near zero. So steps are taken among
those rows, with the others summed once, for as long as the coefficients stay within reach of where they were.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from interp.stats.arrays import Floats, Ints, Rows, row_numbers, rows_within
from interp.stats.blockwise import Reader, Values, computed, is_worth_holding, parts_of, total
from interp.stats.distributions import normal_density, normal_quantile
from interp.stats.grouping import sort_order
from interp.stats.least_squares import factorize_read
from interp.stats.order_statistics import spread_places, weighted_select
from interp.stats.threads import map_threads

_ZERO = 1e-11  # of the outcome's spread
_NEAR_SHARE = 0.025
_SHAKE_BITS = 16


class QuantileProblem(NamedTuple):
    at: Reader  # the regressors, with the constant and of full rank, and then the outcome
    rank: int
    weights: Values
    q: float

    @property
    def outcomes(self) -> Values:
        return computed(len(self.weights), lambda places: self.at(places)[-1])

    def residuals(self, b: Floats, places: Rows) -> Floats:
        block = self.at(places)
        residuals: Floats = block[-1] - b @ block[:-1]
        return residuals

    def loss(self, b: Floats) -> float:
        def of_block(part: slice) -> float:
            return check_loss(self.residuals(b, part), self.q, self.weights[part])

        return total(len(self.weights), of_block, self.rank + 4)

    def triangle(self, weights: Values) -> Floats:
        return factorize_read(self.at, len(weights), self.rank + 1, weights, centre=False).triangle


class QuantileFit(NamedTuple):
    b: Floats
    basis: Ints  # the observations that the fit passes through
    start_log: list[float]  # the objective after each weighted least-squares step
    log: list[float]  # and at each vertex


def check_loss(residuals: Floats, q: float, weights: Floats) -> float:
    return float((weights * residuals) @ (q - (residuals < 0)))


def fit_quantile(problem: QuantileProblem, start_steps: int = 1) -> QuantileFit:
    """Stata's start and pivots, so that the same solution is found where there are several."""
    (_, _, weights, q), y = problem, problem.outcomes
    triangle, mean, start_log = problem.triangle(weights), y.mean(), []
    floor = _ZERO * (total(len(y), lambda part: np.abs(y[part] - mean).sum()) / len(y) or 1)

    def pulls_at(places: Rows) -> Floats:
        residuals = problem.residuals(b, places)
        pulls: Floats = weights[places] * abs(q - (residuals < 0)) / np.maximum(abs(residuals), floor)
        return pulls

    b = _least_squares(triangle)
    for _ in range(start_steps):
        b = _least_squares(problem.triangle(computed(len(y), pulls_at)))
        start_log.append(problem.loss(b))
    vertex, near, log = _Vertex(problem, _first_basis(problem, b), floor), None, []
    least_gain = 1e-8 * weights.mean()
    while True:
        near = near or _Near.about(vertex, triangle[:-1, :-1])
        residuals = vertex.residuals(near.block, near.places)
        log.append(
            near.far_loss - (vertex.b - near.b) @ near.far_pull + check_loss(residuals, q, near.weights)
        )
        pulls = vertex.inverse @ (near.far_pull + near.block[:-1] @ vertex.signs(residuals, near.weights))
        gains = abs(pulls) - weights[vertex.basis] * np.where(pulls > 0, 1 - q, q)
        # Leave the vertex along its steepest edge, and go as far as helps.
        if gains[leaving := int(np.argmax(gains))] < least_gain:
            return QuantileFit(vertex.b, vertex.basis, start_log, [*log[:-1], problem.loss(vertex.b)])
        edge = _Edge(vertex, leaving, np.sign(pulls[leaving]), gains[leaving] * (1 - 1e-12))
        moved = edge.end_among(near, residuals)
        vertex, near = (moved, near) if moved and near.reaches(moved.b) else (edge.end(), None)


def bandwidth(method: str, nobs: float, q: float, level: float) -> float:
    """Half the range of quantiles over which the sparsity is measured."""
    z, critical = normal_quantile(q), normal_quantile(0.5 + level / 200)
    if method == "chamberlain":
        return float(critical * np.sqrt(q * (1 - q) / nobs))
    if method == "bofinger":
        return float((4.5 * normal_density(z) ** 4 / (2 * z**2 + 1) ** 2 / nobs) ** 0.2)
    return float((1.5 * (critical * normal_density(z)) ** 2 / (2 * z**2 + 1) / nobs) ** (1 / 3))


class _Vertex:
    """The fit that passes through some observations."""

    def __init__(self, problem: QuantileProblem, basis: Ints, floor: float) -> None:
        self.problem, self.basis, self.floor, block = problem, basis, floor, problem.at(basis)
        self.inverse = np.linalg.inv(block[:-1]).astype(float)
        self.b = block[-1] @ self.inverse
        self._shaken = _shake(basis) @ self.inverse

    def residuals(self, block: Floats, places: Rows) -> Floats:
        """Ties make vertices at which exchanges could circle for ever. An infinitesimal shake breaks them."""
        residuals: Floats = block[-1] - self.b @ block[:-1]
        tied = np.flatnonzero(abs(residuals) < self.floor + 1e-13 * abs(block[-1]))
        rows = rows_within(places, tied)
        residuals[tied] = 1e-9 * self.floor * (_shake(rows) - self._shaken @ block[:-1, tied])
        numbers = row_numbers(places)
        found = np.searchsorted(numbers, self.basis).clip(max=len(numbers) - 1)
        residuals[found[numbers[found] == self.basis]] = 0
        return residuals

    def signs(self, residuals: Floats, weights: Floats) -> Floats:
        """Each row's slope of the loss; 0 in the basis."""
        signs: Floats = weights * (self.problem.q - (residuals < 0)) * (residuals != 0)
        return signs


class _Near(NamedTuple):
    """The rows whose residuals can change sign within `radius` of `b`, and sums over the others."""

    b: Floats
    root: Floats  # of the regressors' cross products, in which distances are measured
    radius: float
    places: Ints
    block: Floats
    weights: Floats
    far_loss: float
    far_pull: Floats

    @classmethod
    def about(cls, vertex: _Vertex, root: Floats) -> "_Near":
        (at, rank, weights, _), radius = vertex.problem, np.inf
        if is_worth_holding(count := len(weights)):
            every = slice(0, count)
            return cls(vertex.b, root, radius, np.arange(count), at(every), weights[every], 0, np.zeros(rank))
        whitener = np.linalg.inv(root).T

        def distances(places: Rows) -> tuple[Floats, Floats, Floats]:
            residuals = vertex.residuals(block := at(places), places)
            z = whitener @ block[:-1]
            return block, residuals, abs(residuals) / np.sqrt(np.einsum("ij,ij->j", z, z))

        def split(part: slice) -> tuple[Ints, float, Floats]:
            block, residuals, reach = distances(part)
            is_near = (reach <= radius) | (abs(residuals) < vertex.floor)
            signs = vertex.signs(residuals, weights[part]) * ~is_near
            return np.flatnonzero(is_near) + part.start, float(signs @ residuals), block[:-1] @ signs

        sampled = distances(spread_places(count))
        apart = sampled[2][abs(sampled[1]) >= vertex.floor]
        radius = float(np.quantile(apart, _NEAR_SHARE)) if len(apart) else 0.0
        found, losses, pulls = zip(*map_threads(split, parts_of(count, 2 * rank)), strict=True)
        places = np.concatenate(found)
        return cls(vertex.b, root, radius, places, at(places), weights[places], sum(losses), np.sum(pulls, 0))

    def reaches(self, b: Floats) -> bool:
        return bool(np.linalg.norm(self.root @ (b - self.b)) < 0.99 * self.radius)


class _Edge(NamedTuple):
    """A way out of a vertex. Rows that it crosses use up its `gain`."""

    vertex: _Vertex
    leaving: int
    sign: float
    gain: float

    def end_among(self, near: _Near, residuals: Floats) -> _Vertex | None:
        def crossings(places: Rows) -> tuple[Floats, Floats]:
            return self._crossings(near.block[:, places], residuals[places], near.weights[places])

        found = weighted_select(len(residuals), crossings, self.gain)
        return None if found is None else self._with(near.places[found])

    def end(self) -> _Vertex:
        at, rank, weights, _ = self.vertex.problem

        def crossings(places: Rows) -> tuple[Floats, Floats]:
            return self._crossings(block := at(places), self.vertex.residuals(block, places), weights[places])

        if (found := weighted_select(len(weights), crossings, self.gain, rank + 4)) is None:
            raise np.linalg.LinAlgError
        return self._with(found)

    def _crossings(self, block: Floats, residuals: Floats, weights: Floats) -> tuple[Floats, Floats]:
        """How far along each row is met, and what passing it costs."""
        rates = self.sign * self.vertex.inverse[self.leaving] @ block[:-1]
        return residuals / rates, weights * abs(rates) * ((residuals * rates > 0) & (abs(rates) > 1e-10))

    def _with(self, entering: int) -> _Vertex:
        basis = self.vertex.basis.copy()
        basis[self.leaving] = entering
        return _Vertex(self.vertex.problem, basis, self.vertex.floor)


def _least_squares(triangle: Floats) -> Floats:
    return np.linalg.lstsq(triangle[:-1, :-1], triangle[:-1, -1], rcond=0)[0].astype(float)


@lru_cache(maxsize=1)
def _shakes() -> Floats:
    return np.random.default_rng(0).random(1 << _SHAKE_BITS)


def _shake(rows: Ints) -> Floats:
    """A patternless number for each row."""
    table = _shakes()
    shake: Floats = table[rows % len(table)] * (1 + table[rows >> _SHAKE_BITS] - table[0])
    return shake


def _first_basis(problem: QuantileProblem, b: Floats) -> Ints:
    """The observations nearest to a fit that are linearly independent. They are so in their block, too."""

    def among(places: Rows) -> Ints:
        order = sort_order([abs(problem.residuals(b, places))])
        return rows_within(places, _first_independent(problem.at(places)[:-1], order))

    found = map_threads(among, parts_of(len(problem.weights), problem.rank + 1))
    basis = found[0] if len(found) == 1 else among(np.sort(np.concatenate(found)))
    if len(basis) < problem.rank:
        raise np.linalg.LinAlgError
    return basis


def _first_independent(x: Floats, order: Ints) -> Ints:
    sizes, basis, span = np.abs(x).max(axis=1, keepdims=True).clip(1e-300), list[int](), np.zeros((0, len(x)))
    while len(basis) < len(x) and len(order):
        block = x[:, order[:256]] / sizes
        fresh = np.flatnonzero(np.linalg.norm(block - span.T @ (span @ block), axis=0) > 1e-9)
        if len(fresh):
            basis.append(order[fresh[0]])
            span = np.linalg.qr(x[:, basis] / sizes).Q.T.astype(float)
        order = order[fresh[0] + 1 if len(fresh) else 256 :]
    return np.array(basis, np.intp)
