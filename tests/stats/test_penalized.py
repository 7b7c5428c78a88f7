"""Paths against scikit-learn, and against the conditions that define a solution."""

import numpy as np
import pytest
from sklearn.linear_model import ElasticNet, Ridge

from interp.stats import active_set
from interp.stats.families import family_named
from interp.stats.folds import random_folds
from interp.stats.links import link_named
from interp.stats.penalized import Paths, Training

LINKS = {"gaussian": "identity", "bernoulli": "logit", "poisson": "log"}


class Held(np.ndarray):
    def at(self, places):
        return np.asarray(self[:, places])


def training(family, n, p, *, always=0, folds=None, dummies=False):
    rng = np.random.default_rng(n + p)
    x = rng.standard_normal((p, n)) + rng.standard_normal(n)
    if dummies:  # a whole factor, a twin, and a sum: collinear in three ways
        x[-4:] = rng.integers(4, size=n) == np.arange(4)[:, None]
        x[2], x[3] = -x[0], x[0] + x[1]
    eta = 0.6 * x[0] - 0.4 * x[1] + x[-1] / 2
    y = {"gaussian": eta + rng.standard_normal(n), "bernoulli": rng.logistic(size=n) < eta}.get(family)
    y = rng.poisson(np.exp(eta)) if y is None else y
    z = np.vstack([np.ones(n), (x - x.mean(1, keepdims=True)) / x.std(1, keepdims=True)])
    distribution = family_named(family, link_named(LINKS[family], 1.0))
    assigned = None if folds is None else random_folds(np.argsort(rng.random(n)), folds)
    return Training(
        z.view(Held),
        y.astype(float),
        np.full(n, 1 / n),
        0.0,
        distribution,
        np.arange(p + 1) > always,
        assigned,
    )


@pytest.mark.parametrize("pivots", [8, 0])
@pytest.mark.parametrize("alpha", [1, 0.4, 0])
@pytest.mark.parametrize(("n", "p"), [(120, 12), (30, 90)])
@pytest.mark.parametrize("family", LINKS)
def test_every_step_is_optimal(family, n, p, alpha, pivots, monkeypatch):
    monkeypatch.setattr(active_set, "_PIVOTS", pivots)
    data = training(family, n, p, always=1 if alpha < 1 else 0, dummies=True)
    paths = Paths(data)
    grid = paths.largest_penalty * np.geomspace(1, 0.01, 12)
    for penalty, step in zip(grid, paths.follow(grid, alpha), strict=True):
        pull = data.z @ (data.y - data.family.link.mean(step.b @ data.z)) / n
        pull -= penalty * (1 - alpha) * step.b * data.penalized
        bound, chosen = penalty * alpha * data.penalized, step.b != 0
        assert pull[chosen] == pytest.approx((bound * np.sign(step.b))[chosen], abs=1e-7)
        assert (abs(pull) <= bound + 1e-7).all()
        assert alpha < 1 or not step.b[3], "the later of two twins is never chosen"


@pytest.mark.parametrize("alpha", [1, 0.5, 0])
@pytest.mark.parametrize(("n", "p"), [(83, 6), (25, 70)])
def test_folds_are_standardised_and_fitted_on_their_own(n, p, alpha):
    data = training("gaussian", n, p, folds=4)
    *_, step = Paths(data).follow([0.5, 0.3, 0.1], alpha)
    x = data.z[1:].T
    for fold, deviance in enumerate(step.held_out):
        used = data.folds != fold
        scaled = x / x[used].std(axis=0)
        model = (
            ElasticNet(0.1, l1_ratio=alpha, tol=1e-12, max_iter=10**5) if alpha else Ridge(0.1 * used.sum())
        )
        errors = data.y[~used] - model.fit(scaled[used], data.y[used]).predict(scaled[~used])
        assert deviance == pytest.approx(np.mean(errors**2), rel=1e-7)


def test_threads_leave_the_numbers_unchanged(monkeypatch):
    data = training("bernoulli", 90, 8, folds=5)
    alone = [step.held_out for step in Paths(data).follow([0.1, 0.03], 1)]
    monkeypatch.setattr("interp.stats.penalized._THREADED_FLOPS", -1)
    assert np.array_equal(alone, [step.held_out for step in Paths(data).follow([0.1, 0.03], 1)])
