import numpy as np
import pytest

from interp.stats.order_statistics import weighted_select


@pytest.mark.parametrize("is_long", [False, True])
@pytest.mark.parametrize("seed", range(6))
def test_it_finds_what_sorting_does(as_if_long, is_long, seed):
    if is_long:
        as_if_long()
    rng = np.random.default_rng(seed)
    keys = rng.normal(size=3000).round([9, 1][seed % 2])
    costs = rng.pareto(0.7, 3000) * (rng.random(3000) < 0.8)  # a sample says little about these
    order = np.argsort(keys)
    for share in (1e-9, 0.01, 0.5, 0.999):
        budget = share * costs.sum()
        place = weighted_select(3000, lambda places: (keys[places], costs[places]), budget)
        assert keys[place] == keys[order[np.searchsorted(np.cumsum(costs[order]), budget)]]
    assert weighted_select(3000, lambda places: (keys[places], costs[places]), 2 * costs.sum()) is None
