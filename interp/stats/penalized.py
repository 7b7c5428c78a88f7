"""Elastic-net paths of a whole sample and of its cross-validation samples, fitted side by side.

Fit 0 uses every row, and fit k leaves out fold k. All share one standardised matrix `z`, which has a row for
each column of the model. A fit's own standardisation only rescales its penalties.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import NamedTuple, Protocol

import numpy as np

from interp.stats.absorption import Effect
from interp.stats.active_set import SLACK, Gram, NoConvergence, Penalty, Root, minimize
from interp.stats.arrays import Array, Floats, Ints, Mask, Rows, blocks, count_rows
from interp.stats.blockwise import Values, add_up, block_size, is_worth_holding, part_of, parts_of, total
from interp.stats.families import Family, Gaussian
from interp.stats.threads import map_threads

_MOST_PRODUCTS = 40_000_000  # cells of cross products, over all folds
_THREADED_FLOPS = 20_000_000  # of one fit at one penalty
_TALL = 50  # rows to a column, beyond which a large design is not held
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
    y: Values
    weights: Values  # they sum to 1
    offset: Floats | float
    family: Family
    penalized: Mask
    folds: Array | None = None  # each observation's, from 0

    @property
    def fold_count(self) -> int:
        return 0 if self.folds is None else int(self.folds.max()) + 1

    @property
    def fold_shares(self) -> Floats:
        return np.ones(0) if self.folds is None else Effect(self.folds, self.fold_count).sums(self.weights)

    def mean(self, per_row: Callable[[slice], Floats | float]) -> float:
        return total(len(self.y), lambda part: float(np.sum(per_row(part) * self.weights[part])))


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
        width, count = z.shape[0], training.fold_count
        self.centre = training.mean(lambda part: y[part] - part_of(offset, part))

        def products(fold: int) -> Floats:
            sums = np.zeros((width + 1,) * 2)
            for part in blocks(len(y), block_size(width) * (count or 1)):
                rows = part if folds is None else np.flatnonzero(folds[part] == fold) + part.start
                block = np.vstack([z.at(rows), y[rows] - part_of(offset, rows) - self.centre])
                block *= np.sqrt(weights[rows])
                sums += block @ block.T
            return sums

        parts = np.array(map_threads(products, range(count or 1), least=_least(len(y) * width**2)))
        whole = parts.sum(axis=0, keepdims=True)
        self.judged = np.concatenate([whole, parts[:count] / parts[:count, :1, :1]])
        fitted = np.concatenate([whole, whole - parts[:count]])
        fitted /= fitted[:, :1, :1].copy()
        self.grams, self.targets = fitted[:, :-1, :-1].copy(), fitted[:, :-1, -1]
        self.targets = self.targets + self.centre * self.grams[:, 0]
        self.variances = np.einsum("kjj->kj", self.grams) - self.grams[:, 0] ** 2
        probes = _probes(slice(0, width))
        self.covariances = probes @ self.grams - (self.grams[:, 0] @ probes.T)[..., None] * self.grams[:, :1]

    def fit(self, penalty: Penalty, start: Floats, guess: Floats) -> _State:
        def one(k: int) -> Floats:
            return minimize(Gram(self.grams[k]), self.targets[k], penalty.at(k), start[k], guess[k])

        b = np.array(map_threads(one, range(len(start)), least=_least(int(np.count_nonzero(start[0])) ** 3)))
        residual = np.column_stack([b[:, 0] - self.centre, b[:, 1:], -np.ones(len(b))])
        squares = (residual[:, None] @ self.judged @ residual[:, :, None]).ravel()
        return _State(b, self.targets - (self.grams @ b[:, :, None])[..., 0], np.maximum(squares, 0))


class _Block(NamedTuple):
    y: Floats
    offset: Floats | float
    weights: Floats  # a row for each fit, which sums to 1 over all blocks
    judged: Floats  # likewise, of the rows that give its deviance


class _Rows:
    """Any model. Each fit works on the columns that look likely, and all are then checked at once.

    Long data are read afresh on each pass.
    """

    def __init__(self, training: Training) -> None:
        self.training, self._shares = training, training.fold_shares[:, None]
        (width, count), every = training.z.shape, slice(0, len(training.y))
        self._held: tuple[Floats, _Block] | None = None
        self._parts = parts_of(count, width + len(self._shares) + 1)
        if is_worth_holding(count, width) or count < _TALL * width:
            self._held, self._parts = (training.z.at(every), self._block(every)), [every]

        def moments(part: slice) -> tuple[Floats, Floats, Floats]:
            z, weights = self._z(part), self._block(part).weights
            probed = weights[:, None] * np.vstack([np.ones(count_rows(part)), _probes(part)])
            sums = (probed.reshape(-1, z.shape[1]) @ z.T).reshape(len(weights), 3, -1)
            return sums[:, :1], sums[:, 1:], weights @ (z * z).T

        means, probed, squares = add_up(self._parts, moments)
        self.variances, self.covariances = squares - means[:, 0] ** 2, probed - probed[..., :1] * means

    def _z(self, part: slice) -> Floats:
        return self._held[0] if self._held else self.training.z.at(part)

    def _block(self, part: slice, fits: slice = slice(None)) -> _Block:
        if self._held:
            block = self._held[1]
            return block._replace(weights=block.weights[fits], judged=block.judged[fits])
        _, y, weights, offset, _, _, folds = self.training
        numbers, shares = np.arange(-1, len(self._shares))[fits, None], np.vstack([[0], self._shares])[fits]
        out = numbers == (folds[part] if folds is not None else 0)
        judged = np.where(numbers < 0, 1, out / shares.clip(1e-300)) * weights[part]
        return _Block(y[part], part_of(offset, part), ~out / (1 - shares) * weights[part], judged)

    def fit(self, penalty: Penalty, start: Floats, guess: Floats) -> _State:
        b, pulls, deviances = start.copy(), np.empty_like(start), np.empty(len(start))
        # The margin lets in columns that nearly qualify, which is cheaper than starting again for them.
        likely = (abs(guess) >= 0.93 * penalty.l1) | (start != 0)
        guess, pending, family = guess.copy(), np.arange(len(b)), self.training.family

        def one(k: int) -> None:
            index = likely[k].nonzero()[0]
            b[k, index] = self._improve(k, index, penalty.at(k).at(index), b[k, index], guess[k, index])

        def check(part: slice) -> tuple[Floats, Floats]:
            z, (y, offset, weights, judged), used = self._z(part), self._block(part), b.any(axis=0)
            eta, judged = b[pending][:, used] @ z[used] + offset, judged[pending]
            losses = judged * np.where(judged > 0, family.deviances(y, eta), 0)
            return (z @ (weights[pending] * family.derivatives(y, eta)[0]).T).T, losses.sum(axis=1)

        while len(pending):
            flops = int(likely[0].sum()) ** 2 * len(self.training.y) if self._held else 0
            map_threads(one, pending.tolist(), least=_least(flops))
            pulls[pending], deviances[pending] = add_up(self._parts, check)
            missed = (abs(pulls) > penalty.l1 * SLACK) & ~likely
            likely |= missed
            pending = missed.any(axis=1).nonzero()[0]
            guess[pending] = b[pending] + pulls[pending]
        return _State(b, pulls, deviances)

    def _improve(self, k: int, index: Ints, penalty: Penalty, b: Floats, guess: Floats) -> Floats:
        """Proximal Newton steps, which keep their Hessian while they shrink fast."""
        family = self.training.family
        chosen = self._held[0][index] if self._held else self.training.z.only(index[1:])

        def read(b: Floats, part: slice) -> tuple[Floats, Floats, Floats, Floats]:
            z = chosen if isinstance(chosen, np.ndarray) else chosen.at(part)
            y, offset, weights, _ = self._block(part, slice(k, k + 1))
            return z, y, b @ z + offset, weights[0]

        def slopes(b: Floats, part: slice) -> tuple[float, Floats]:
            z, y, eta, weights = read(b, part)
            return float(family.kernel(y, eta) @ weights), z @ (weights * family.derivatives(y, eta)[0])

        def objective(b: Floats) -> tuple[float, Floats]:
            kernel, gradient = add_up(self._parts, partial(slopes, b))
            return penalty.value(b) - kernel, gradient

        def root(b: Floats, part: slice) -> Floats:
            z, y, eta, weights = read(b, part)
            return z * np.sqrt(weights * family.derivatives(y, eta)[1])

        def hessian_at(b: Floats) -> Gram | Root:
            if len(index) > 2 * len(self.training.y):
                return Root(root(b, *self._parts))
            return Gram(add_up(self._parts, lambda part: (block := root(b, part)) @ block.T))

        if isinstance(family, Gaussian):
            return minimize(hessian_at(b), objective(0 * b)[1], penalty, b, guess)
        (value, gradient), hessian, last = objective(b), None, np.inf
        for count in range(_NEWTON_STEPS):
            hessian = hessian or hessian_at(b)
            target = minimize(hessian, gradient + hessian.times(b), penalty, b, guess)
            step, guess = target - b, target + np.sign(target) * penalty.l1 * SLACK
            if (size := float(abs(step).max())) < _TOLERANCE:
                return target
            while not (reached := objective(b + step))[0] <= value + 1e-12 * (1 + abs(value)):
                step /= 2
                if not abs(step).max() > 1e-15:
                    raise NoConvergence
            # An unpenalised column that separates some rows drifts for ever, long after the fit has settled.
            has_settled = count > 8 and value - reached[0] < 1e-12
            b, (value, gradient) = b + step, reached
            if has_settled:
                return b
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
        mean = training.mean(training.y.__getitem__) / training.mean(partial(part_of, exposure))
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


def _probes(part: slice) -> Floats:
    """Two patternless directions. Columns with the same correlations with both are the same column."""
    probes: Floats = np.sin(
        np.outer([1.0, np.e], np.arange(part.start + 1.0, part.stop + 1) ** 2 % 1_000_003)
    )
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


def _least(flops: float) -> int:
    """For `map_threads`: small fits hold the interpreter's lock, and gain nothing from threads."""
    return 2 if flops > _THREADED_FLOPS else 1 << 30
