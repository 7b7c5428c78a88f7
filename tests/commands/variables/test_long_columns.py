"""Long data take other paths than short data. pandas is the oracle."""

import numpy as np
import pandas as pd
import pytest

from interp.stats import gather

ROWS = 150_000


@pytest.fixture
def frame(stata):
    draw = np.random.default_rng(8)
    frame = pd.DataFrame({"g": np.sort(draw.geometric(1e-4, ROWS)).astype("i4"), "x": draw.normal(size=ROWS)})
    frame["m"] = np.where(draw.random(ROWS) < 0.5, np.nan, draw.normal(size=ROWS))
    stata.load(frame)
    return frame


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (
            "generate double z = 2 * m + x if x > 0 in 7/l",
            lambda d: (2 * d.m + d.x).where((d.x > 0) & (d.index > 5)),
        ),
        (
            "generate double z = ln(x) + m^2 * (x > 1) - 3*x",
            lambda d: np.log(d.x.where(d.x > 0)) + d.m**2 * (d.x > 1) - 3 * d.x,
        ),
        ("generate double z = exp(2) * (x - m) + x", lambda d: np.exp(2) * (d.x - d.m) + d.x),
        (
            "generate double z = 0 * exp(1000 * x)",
            lambda d: (0 * d.x).where(d.x < np.log(np.finfo(float).max) / 1000),
        ),
        ("generate z = m * 1e38 * 1e9", lambda d: d.m * np.nan),
        ("generate byte z = 60 * x", lambda d: np.trunc(60 * d.x).where(lambda z: z.between(-127, 100))),
        ("generate double z = m[_n-2] + x[_n+1]", lambda d: d.m.shift(2) + d.x.shift(-1)),
        ("generate double z = x[_n-100000]", lambda d: d.x.shift(100_000)),
        ("bysort g: generate double z = x[_n+1]", lambda d: d.groupby("g").x.shift(-1)),
        ("bysort g: generate double z = sum(m)", lambda d: d.m.fillna(0).groupby(d.g).cumsum()),
        ("clonevar z = m\nbysort g: replace z = z[_n-1] if z == .", lambda d: d.groupby("g").m.ffill()),
        ("clonevar z = m\nreplace z = max(z, z[_n-1])", lambda d: d.m.cummax().ffill()),
        (
            "clonevar z = x\nbysort g: replace z = min(z[_n-1], x) if _n > 1",
            lambda d: d.groupby("g").x.cummin(),
        ),
    ],
)
def test_new_values(stata, frame, source, expected):
    stata(source)
    np.testing.assert_allclose(stata.column("z"), expected(frame), rtol=0, atol=1e-12)


def test_missing_values_keep_their_letters_only_when_copied(stata, frame):
    stata("replace m = .b in 100000\ngenerate copied = m\ngenerate computed = m + 0")
    assert stata.value("copied[100000] == .b & computed[100000] == .") == 1


def test_rows_stay_whole_through_a_sort(stata, frame, monkeypatch):
    monkeypatch.setattr(gather, "_ROWS_BEYOND_CACHE", 1000)
    stata("generate s = string(g)\ngenerate t = string(x)\nsort x\nassert s == string(g) & t == string(x)")
    for name, column in frame.sort_values("x").items():
        np.testing.assert_array_equal(stata.column(name), column)


def test_a_row_that_if_leaves_out_is_not_evaluated(stata, frame):
    stata('generate times = cond(_n == 1, 3e9, 2)\ngenerate z = strlen("a" * times) if times < 9')
    np.testing.assert_array_equal(stata.column("z"), [np.nan, *[2] * (ROWS - 1)])
