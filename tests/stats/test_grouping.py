import numpy as np
import pandas as pd
import pytest

from interp.stats.gather import gathered
from interp.stats.group_statistics import GroupStatistics
from interp.stats.grouping import (
    first_of_each,
    first_rows,
    group_codes,
    in_order,
    last_rows,
    sort_order,
    sorted_runs,
)


def random_key(rng, size):
    awkward = [-0.0, 0.0, 1.0, 1 + 2**-52, -1e308, 2.0**1023, 5e-324, -5e-324]
    makers = [
        lambda: rng.normal(size=size),
        lambda: rng.normal(size=size).round(1).astype("f4"),
        lambda: rng.choice(awkward, size),
        lambda: rng.integers(-127, 128, size).astype("i1"),
        lambda: rng.choice([-2147483647, 0, 1, 2147483621], size).astype("i4"),
        lambda: rng.integers(-3, 3, size).astype(float),
        lambda: rng.random(size) < 0.5,
        lambda: np.ones(size),
        lambda: rng.integers(-50, 50, size) * 1000003.0,
        lambda: 1 + rng.integers(0, 4, size) * 2.0**-52 + rng.integers(0, 2, size) * 1e300,
    ]
    return makers[rng.integers(len(makers))]()


@pytest.mark.parametrize("seed", range(40))
def test_sorting_and_grouping_match_numpy(seed):
    rng = np.random.default_rng(seed)
    size = rng.choice([1, 50, 1024, 1025, 5000]) if seed else 70_000
    keys = [random_key(rng, size) for _ in range(rng.integers(1, 5))]
    assert (sort_order(keys) == np.lexsort(keys[::-1])).all()
    levels, first, inverse = np.unique(np.column_stack(keys) + 0.0, True, True, axis=0)
    codes, count = group_codes(keys)
    assert count == len(levels)
    assert (codes == inverse.ravel()).all()
    assert (first_rows(codes, count) == first).all()
    assert (first_of_each(keys) == first).all()
    order, flags = sorted_runs(keys)
    assert (order[flags] == first).all()
    assert in_order([key[order] for key in keys])


def test_a_group_without_rows_has_no_first_or_last():
    codes = np.array([2, 0, 2])
    assert first_rows(codes, 3).tolist() == [1, -1, 0]
    assert last_rows(codes, 3).tolist() == [1, -1, 2]


@pytest.mark.parametrize("name", ["count", "sum", "mean", "sd", "skewness", "kurtosis", "p10", "iqr", "max"])
def test_frequency_weights_equal_repeated_rows(name):
    rng = np.random.default_rng(1)
    values, codes, counts = rng.normal(size=300), rng.integers(0, 70, 300), rng.integers(1, 4, 300)
    values[::7] = np.nan
    weighted = GroupStatistics(values, codes, 72, counts.astype(float))
    repeated = GroupStatistics(values.repeat(counts), codes.repeat(counts), 72)
    np.testing.assert_allclose(weighted.of(name), repeated.of(name), atol=1e-9)


def test_percentiles_match_numpy():
    rng = np.random.default_rng(2)
    values, codes = pd.Series(rng.normal(size=2000)), rng.integers(0, 100, 2000)
    for percent in (1, 25, 50, 90):
        expected = values.groupby(codes).agg(np.percentile, percent, method="averaged_inverted_cdf")
        np.testing.assert_allclose(GroupStatistics(values.values, codes, 100).percentile(percent), expected)


def test_a_constant_group_has_no_spread():
    statistics = GroupStatistics(np.full(3, 0.1), np.zeros(3, int), 1)
    assert statistics.sd[0] == 0
    assert np.isnan(statistics.skewness[0])


def test_columns_long_enough_for_threads():
    rng = np.random.default_rng(3)
    values, key = rng.normal(size=2_200_000), rng.integers(5, 2000, 2_200_000) * 2
    assert (np.diff(values[sort_order([values])]) > 0).all()
    statistics = GroupStatistics(values, *group_codes([key]))
    np.testing.assert_allclose(statistics.sd, pd.Series(values).groupby(key).std())


def test_ties_across_thousands_of_keys():
    table = np.random.default_rng(4).normal(size=(2500, 600))
    order, flags = sorted_runs(list(np.tile(table, 2)))
    assert flags.tolist() == [True, False] * 600
    assert (order[::2] == table[0].argsort()).all()


def test_order_is_checked_across_blocks():
    key = np.arange(70_000)
    assert in_order([key // 10, key % 10])
    key[[65_535, 65_536]] = 65_536, 65_535
    assert not in_order([key // 10, key % 10])


@pytest.mark.parametrize("apart", [0, 1e7])
def test_variances_of_large_groups_keep_their_digits(apart):
    rng = np.random.default_rng(5)
    codes = np.append(rng.integers(0, 50, 300_000), 50)
    values = 1e6 + rng.normal(size=len(codes)) + apart * codes
    expected = [values[codes == code].var(ddof=1) for code in range(50)]
    np.testing.assert_allclose(GroupStatistics(values, codes, 52).variance, [*expected, np.nan, np.nan], 1e-9)


def test_results_do_not_depend_on_the_number_of_threads(monkeypatch):
    rng = np.random.default_rng(6)
    values, codes = rng.normal(size=900_000), rng.integers(0, 500, 900_000)
    results = []
    for cores in (1, 3):
        monkeypatch.setattr("interp.stats.threads.core_count", lambda cores=cores: cores)
        statistics = GroupStatistics(values, codes, 500)
        results.append([statistics.mean.tolist(), statistics.sd.tolist()])
    assert results[0] == results[1]


@pytest.mark.parametrize("kinds", ["f8", "i1 i1", "f8 f8 f8 i4", "f4 i1 f8 i2 f4 f8 f8 i1 i4 f8 f8"])
def test_columns_are_gathered_as_by_indexing(kinds):
    draw = np.random.default_rng(3)
    columns = [draw.integers(-99, 99, 40_000).astype(kind) for kind in kinds.split()]
    rows = draw.integers(-1, 40_000, 50_000)
    for found, column in zip(gathered(columns, rows), columns, strict=True):
        assert found.dtype == column.dtype
        assert np.array_equal(found, column[rows])
