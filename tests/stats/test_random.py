import pickle

import numpy as np
import pytest
from scipy import stats

from interp.stats.generators import Kiss, read_state
from interp.stats.random import Stream
from interp.stats.resampling import Urn
from interp.stats.variates import WholeUpTo, normal, uniform


def test_published_draws():
    assert Stream(123).uniforms(3).tolist() == [0.31320017867847072, 0.55597911939485856, 0.93828510817776889]
    assert (Stream(123).draw(WholeUpTo(5), 8) + 1).tolist() == [3, 5, 6, 2, 2, 3, 4, 3]
    normals = [0.49076766015195739, -1.4050819978320972, -0.20405061420033568, 2.109726449907233]
    assert Stream(123).normals(4) == pytest.approx(normals, abs=1e-15)
    assert Stream(old=True).uniforms(3) == pytest.approx([0.1369841, 0.6432207, 0.5578017], abs=5e-8)


def test_kiss_equals_its_recurrence():
    x, y, z, w = state = (1234, 521288629, 362436069, 2262615)
    expected = []
    for _ in range(9000):
        x = (69069 * x + 1234567) % 2**32
        y ^= (y << 13) % 2**32
        y ^= y >> 17
        y ^= (y << 5) % 2**32
        z, w = 65184 * (z % 65536) + z // 65536, 63663 * (w % 65536) + w // 65536
        expected.append((x + y + z + 65536 * w) % 2**32)
    assert (Kiss(state).random_raw(9000) >> np.uint64(32)).tolist() == expected


def test_normals_are_normal_into_the_tail():
    draws = Stream(7).normals(1_000_000)
    assert stats.kstest(draws, "norm").pvalue > 0.01
    assert (
        stats.binomtest(int((abs(draws) > 3.875).sum()), len(draws), 2 * stats.norm.sf(3.875)).pvalue > 0.01
    )


def test_columns_equal_draws_taken_one_at_a_time():
    methods, single = (normal, uniform, WholeUpTo(4), normal), Stream(5)
    expected = [[single.draw(method, 1)[0] for method in methods] for _ in range(1500)]
    stream = Stream(5)
    assert np.hstack([stream.draw_rows(methods, count) for count in (1, 0, 99, 1400)]).T.tolist() == expected
    assert stream.position == single.position


@pytest.mark.parametrize("old", [False, True])
def test_a_state_or_a_fork_goes_on_from_the_last_word_used(old):
    stream = Stream(9, old=old)
    for count in (1, 700, 30_000):
        stream.normals(count)
        twins = Stream(read_state(stream.state)), pickle.loads(pickle.dumps(stream.fork()))
        expected = stream.uniforms(count * 3).tolist()
        assert [twin.uniforms(count * 3).tolist() for twin in twins] == [expected] * 2


@pytest.mark.parametrize("clustered", [False, True])
@pytest.mark.parametrize("wanted", [None, [2, 5]])
def test_urn_is_fair_within_strata_and_batches_agree(clustered, wanted):
    urn = Urn(np.array([4, 7]), wanted and np.array(wanted), clustered)
    counts, stream = urn.counts(Stream(1), 2000), Stream(1)
    assert counts[:20].tolist() == [np.bincount(urn.sample(stream), minlength=11).tolist() for _ in range(20)]
    for stratum, size in zip((counts[:, :4], counts[:, 4:]), wanted or [4, 7], strict=True):
        assert (stratum.sum(axis=1) == size).all()
        assert stratum.mean(axis=0) == pytest.approx(size / stratum.shape[1], abs=0.08)


@pytest.mark.parametrize("old", [False, True])
def test_single_draws_and_replays_keep_step_with_columns(old):
    methods, columns, single, replayed = (normal, uniform), *(Stream(9, old=old) for _ in range(3))
    expected = columns.draw_rows(methods, 12_000).T.tolist()
    with single.recording() as calls:
        assert [[single.draw_one(method) for method in methods] for _ in range(12_000)] == expected
    replayed.replay(calls[:2], 12_000)
    assert single.state == columns.state == replayed.state
