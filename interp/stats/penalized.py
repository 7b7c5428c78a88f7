"""Elastic-net paths of a whole sample and of its cross-validation samples, fitted side by side.

Fit 0 uses every row, and fit k leaves out fold k. All share one standardised matrix `z`, which has a row for
each column of the model. A fit's own standardisation only rescales its penalties.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple, Protocol

import numpy as np

from interp.stats.active_set import SLACK, Gram, NoConvergence, Penalty, Root, minimize
from interp.stats.arrays import Floats, Ints, Mask, Rows, blocks
from interp.stats.blockwise import block_size
from interp.stats.families import Family, Gaussian
from interp.stats.threads import map_threads

_MOST_PRODUCTS = 40_000_000  # cells of cross products, over all folds
_THREADED_FLOPS = 20_000_000  # of one fit at one penalty
_NEWTON_STEPS = 60
_BARRED = 1e30  # a loading that keeps a column out
_TOLERANCE = 1e-8


class Source(Protocol):
    """The matrix `z`, which need not be in memory. Its first row is the constant."""

    @property
    def shape(self) -> tuple[int, int]: ...

    def only(self, chosen: Ints) -> "Source":
        """The first row, and these."""
        ...

    def at(self, places: Rows) -> Floats:
        """For some observations."""
        ...


class Training(NamedTuple):
    z: Source
    y: Floats
    weights: Floats  # they sum to 1
    offset: Floats | float
    family: Family
    penalized: Mask
    folds: Ints | None = None  # each observation's, from 0

    @property
    def fold_count(self) -> int:
        return 0 if self.folds is None else int(self.folds.max()) + 1


class Step(NamedTuple):
    b: Floats  # of the whole sample
    deviance: float  # its mean
    held_out: Floats  # each fold's mean deviance, under the fit that left it out


class _State(NamedTuple):
    """A row for each fit."""

    b: Floats
    pulls: Floats  # minus the gradient of half the mean deviance
    deviances: Floats  # on the whole sample for fit 0, and on its held-out fold for any other


class _Products:
    """A linear model with few columns, which needs only each fold's cross products."""

    def __init__(self, training: Training) -> None:
        z, y, weights, offset, _, _, folds = training
        outcome, width = y - offset, z.shape[0]
        self.centre = float(outcome @ weights)

        def products(group: Ints) -> Floats:
            total = np.zeros((width + 1,) * 2)
            for rows in (group[part] for part in blocks(len(group), block_size(width))):
                block = np.vstack([z.at(rows), outcome[rows] - self.centre])
                block *= np.sqrt(weights[rows])
                total += block @ block.T
            return total

        groups = [np.flatnonzero(folds == fold) for fold in range(training.fold_count)]
        parts = np.array(
            map_threads(products, groups or [np.arange(len(y))], least=_least(len(y) * width**2))
        )
        whole = parts.sum(axis=0, keepdims=True)
        self.judged = np.concatenate([whole, parts[: len(groups)] / parts[: len(groups), :1, :1]])
        fitted = np.concatenate([whole, whole - parts[: len(groups)]])
        fitted /= fitted[:, :1, :1].copy()
        self.grams, self.targets = fitted[:, :-1, :-1].copy(), fitted[:, :-1, -1]
        self.targets = self.targets + self.centre * self.grams[:, 0]
        self.variances = np.einsum("kjj->kj", self.grams) - self.grams[:, 0] ** 2
        probes = _probes(width)
        self.covariances = probes @ self.grams - (self.grams[:, 0] @ probes.T)[..., None] * self.grams[:, :1]

    def fit(self, penalty: Penalty, start: Floats, guess: Floats) -> _State:
        def one(k: int) -> Floats:
            return minimize(Gram(self.grams[k]), self.targets[k], penalty.at(k), start[k], guess[k])

        b = np.array(map_threads(one, range(len(start)), least=_least(int(np.count_nonzero(start[0])) ** 3)))
        residual = np.column_stack([b[:, 0] - self.centre, b[:, 1:], -np.ones(len(b))])
        squares = (residual[:, None] @ self.judged @ residual[:, :, None]).ravel()
        return _State(b, self.targets - (self.grams @ b[:, :, None])[..., 0], np.maximum(squares, 0))


class _Rows:
    """Any model. Each fit works on the columns that look likely, and all are then checked at once."""

    def __init__(self, training: Training) -> None:
        self.training = training
        self.z = z = training.z.at(slice(0, len(training.y)))
        held = np.array([training.folds == fold for fold in range(training.fold_count)], bool)
        held = held.reshape(-1, z.shape[1])
        self.weights, self.judged = (
            _shares(np.vstack([training.weights, each * training.weights])) for each in (~held, held)
        )
        self.variances = self.weights @ (z * z).T - (self.weights @ z.T) ** 2
        probes = _probes(z.shape[1])
        centred = self.weights[:, None] * (probes - (self.weights @ probes.T)[..., None])
        self.covariances = (centred.reshape(-1, z.shape[1]) @ z.T).reshape(len(centred), 2, -1)

    def fit(self, penalty: Penalty, start: Floats, guess: Floats) -> _State:
        z, y, family = self.z, self.training.y, self.training.family
        b, pulls, eta = start.copy(), np.empty_like(start), np.empty_like(self.weights)
        # The margin lets in columns that nearly qualify, which is cheaper than starting again for them.
        likely = (abs(guess) >= 0.93 * penalty.l1) | (start != 0)
        guess, pending = guess.copy(), np.arange(len(b))

        def one(k: int) -> None:
            index = likely[k].nonzero()[0]
            b[k, index], eta[k] = self._improve(
                z[index], self.weights[k], penalty.at(k).at(index), b[k, index], guess[k, index]
            )

        while len(pending):
            map_threads(one, pending.tolist(), least=_least(int(likely[0].sum()) ** 2 * len(y)))
            pulls[pending] = (z @ (self.weights[pending] * family.derivatives(y, eta[pending])[0]).T).T
            missed = (abs(pulls) > penalty.l1 * SLACK) & ~likely
            likely |= missed
            pending = missed.any(axis=1).nonzero()[0]
            guess[pending] = b[pending] + pulls[pending]
        deviances = np.where(self.judged > 0, family.deviances(y, eta), 0)
        return _State(b, pulls, (self.judged * deviances).sum(axis=1))

    def _improve(
        self, z: Floats, weights: Floats, penalty: Penalty, b: Floats, guess: Floats
    ) -> tuple[Floats, Floats]:
        """Proximal Newton steps, which keep their Hessian while they shrink fast. Gives b and the indexes."""
        _, y, _, offset, family, _, _ = self.training
        if isinstance(family, Gaussian):
            b = minimize(_hessian(z, weights), z @ (weights * (y - offset)), penalty, b, guess)
            return b, b @ z + offset

        def objective(b: Floats) -> tuple[float, Floats]:
            eta = b @ z + offset
            return penalty.value(b) - float(family.kernel(y, eta) @ weights), eta

        (value, eta), hessian, last = objective(b), None, np.inf
        for count in range(_NEWTON_STEPS):
            scores, curvatures = family.derivatives(y, eta)
            hessian = hessian or _hessian(z, weights * curvatures)
            target = minimize(hessian, z @ (weights * scores) + hessian.times(b), penalty, b, guess)
            step, guess = target - b, target + np.sign(target) * penalty.l1 * SLACK
            size = float(abs(step).max())
            while not (reached := objective(b + step))[0] <= value + 1e-12 * (1 + abs(value)):
                step /= 2
                if not abs(step).max() > 1e-15:
                    raise NoConvergence
            # An unpenalised column that separates some rows drifts for ever, long after the fit has settled.
            has_settled = count > 8 and value - reached[0] < 1e-12
            b, (value, eta) = b + step, reached
            if size < _TOLERANCE or has_settled:
                return b, eta
            hessian, last = (hessian if size < min(last / 10, 0.3) else None), size
        raise NoConvergence


class Paths:
    def __init__(self, training: Training) -> None:
        (width, count), fits = training.z.shape, training.fold_count + 1
        is_tall = count > width and fits * width**2 < _MOST_PRODUCTS
        is_linear = isinstance(training.family, Gaussian)
        self._fitter = _Products(training) if is_linear and is_tall else _Rows(training)
        # A column that is constant in a fit stays out of it, even one that is not meant to be penalised.
        is_flat = self._fitter.variances < 1e-10
        self._loadings = np.where(is_flat, _BARRED, np.sqrt(abs(self._fitter.variances)) * training.penalized)
        self._loadings[:, 0] = 0
        # The lasso cannot choose between twins, such as the levels of a binary factor. Stata takes the first.
        prints = (
            abs(self._fitter.covariances)
            / np.sqrt(np.where(is_flat, np.nan, self._fitter.variances))[:, None]
        )
        self._lasso_loadings = np.where([_repeats(*each) for each in prints], _BARRED, self._loadings)
        start = np.zeros_like(self._loadings)
        exposure = np.exp(training.offset) if training.family.canonical_power == 0 else 1.0
        mean = training.y @ training.weights / np.sum(exposure * training.weights)
        start[:, 0] = training.family.link.link(np.array([mean]))
        self._null = self._fitter.fit(self._penalty(1e200, 0.5), start, start)

    @property
    def null(self) -> Step:
        """The fit with no penalised columns."""
        return _step(self._null)

    @property
    def largest_penalty(self) -> float:
        """The least at which the lasso selects nothing."""
        return float(abs(self._null.pulls[0, self._loadings[0] > 0]).max(initial=0))

    def follow(self, penalties: Iterable[float], alpha: float) -> Iterator[Step]:
        """The fits at each of some falling penalties, computed as they are asked for."""
        state, known = self._null, list[tuple[float, Floats]]()
        for penalty in penalties:
            guess = state.b + state.pulls
            if len(known) == 2:  # between changes of sign, the lasso's path is a straight line
                (far, before), (near, latest) = known
                guess = latest + (latest - before) * min((penalty - near) / (near - far), 2)
            state = self._fitter.fit(self._penalty(penalty, alpha), state.b, guess)
            known = [*known[-1:], (penalty, state.b + state.pulls)]
            yield _step(state)

    def _penalty(self, size: float, alpha: float) -> Penalty:
        loadings = self._lasso_loadings if alpha == 1 else self._loadings
        return Penalty(size * alpha * loadings, size * (1 - alpha) * loadings**2)


def _probes(size: int) -> Floats:
    """Two patternless directions. Columns with the same correlations with both are the same column."""
    probes: Floats = np.sin(np.outer([1.0, np.e], np.arange(1.0, size + 1) ** 2 % 1_000_003))
    return probes


def _repeats(first: Floats, second: Floats) -> Mask:
    """Where both numbers are, but for rounding, those of an earlier position."""
    order = np.argsort(first)
    ordered = np.array([first[order], second[order]])
    is_new = np.append(True, ~(abs(np.diff(ordered)) < 1e-8 * ordered[:, 1:]).all(axis=0))
    repeats = np.ones(len(order), bool)
    repeats[np.minimum.reduceat(order, np.flatnonzero(is_new))] = False
    return repeats


def _step(state: _State) -> Step:
    return Step(state.b[0].copy(), float(state.deviances[0]), state.deviances[1:])


def _hessian(z: Floats, weights: Floats) -> Gram | Root:
    root = z * np.sqrt(weights)
    return Root(root) if len(z) > 2 * z.shape[1] else Gram(root @ root.T)


def _shares(weights: Floats) -> Floats:
    shares: Floats = weights / weights.sum(axis=1, keepdims=True)
    return shares


def _least(flops: float) -> int:
    """For `map_threads`: small fits hold the interpreter's lock, and gain nothing from threads."""
    return 2 if flops > _THREADED_FLOPS else 1 << 30
