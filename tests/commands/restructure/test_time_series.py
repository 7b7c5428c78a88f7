import numpy as np
import pandas as pd
import pytest


@pytest.mark.parametrize("delta", [1, 5])
@pytest.mark.parametrize("periods", [1, 2, 7, -1, -3, -9])
def test_lags_follow_time_within_panels(stata, delta, periods):
    random = np.random.default_rng(abs(periods))
    frame = pd.MultiIndex.from_product([range(5), range(0, 20 * delta, delta)], names=["id", "t"]).to_frame(
        index=False
    )
    frame = frame.assign(x=random.normal(size=100)).sample(70, random_state=1)
    stata.load(frame)
    stata(f"xtset id t, delta({delta})\ngen double y = {'L' if periods > 0 else 'F'}{abs(periods)}.x")
    earlier = frame.assign(t=frame["t"] + periods * delta)
    np.testing.assert_equal(
        stata.column("y"),
        frame.merge(earlier, "left", ["id", "t"]).sort_values(["id", "t"])["x_y"].to_numpy(),
    )


def test_differences(stata):
    stata("set obs 5\ngen t = _n\ngen x = t^2\ntsset t\ngen d = D2.x\ngen s = S2.x")
    np.testing.assert_equal([stata.column("d")[2:], stata.column("s")[2:]], [[2, 2, 2], [8, 12, 16]])
    assert stata.error("gen down = -t\nsort down\ngen l = L.x").code == 5


def test_report_and_filling(stata):
    stata.load(pd.DataFrame({"id": [2, 1, 1, 2], "m": [650, 649, 651, 651]}))
    assert stata("tsset id m, monthly").split("\n") == [
        "       panel variable:  id (weakly balanced)",
        "        time variable:  m, 2014m2 to 2014m4, but with a gap",
        "                delta:  1 month",
    ]
    stata("tsfill")
    assert stata.column("m").tolist() == [649, 650, 651, 650, 651]
    assert "(strongly balanced)" in stata("tsfill, full\ntsappend, add(2)\nsave p\nuse p\nxtset")
    assert (stata.value("r(tmaxs)"), stata.session.data.nobs) == ("2014m6", 10)
    assert stata("xtset id") == "       panel variable:  id (balanced)"


def test_errors(auto):
    lines = (
        "tsset",
        "xtset",
        "tsset mpg",
        "xtset foreign mpg",
        "tsset headroom",
        "xtset make",
        "gen l = L.mpg",
    )
    assert [auto.error(line).code for line in lines] == [111, 459, 451, 451, 451, 109, 111]


def test_lags_of_a_long_panel_with_gaps(stata):
    rng = np.random.default_rng(1)
    table = pd.DataFrame({"id": np.arange(99_000) // 30, "t": np.arange(99_000) % 30}).sample(
        70_000, random_state=1
    )
    table = table.sort_values(["id", "t"]).assign(x=rng.normal(size=70_000))
    stata.load(table)
    stata("xtset id t")
    for name, operator, periods in (("a", "L3", 3), ("b", "F2", -2), ("c", "L20", 20)):
        stata(f"generate double {name} = {operator}.x")
        expected = table[["id", "t"]].merge(table.assign(t=table.t + periods), "left").x
        np.testing.assert_array_equal(stata.column(name), expected)


def test_tsappend_needs_a_unit_for_its_last_date(stata):
    stata("set obs 3\ngenerate t = _n\ntsset t")
    assert stata.error("tsappend, last(5)").message == "option tsfmt() required"


def test_tsfill_keeps_rows_that_are_off_the_grid_or_have_no_time(stata):
    stata(
        "input id t x\n1 0 1\n1 3 2\n1 6 3\n1 . 4\n2 . 5\n3 10 6\n3 14 7\nend\nxtset id t, delta(2)\ntsfill"
    )
    nan = np.nan
    np.testing.assert_array_equal(stata.column("id"), [1] * 6 + [2] + [3] * 3)
    np.testing.assert_array_equal(stata.column("t"), [0, 2, 3, 4, 6, nan, nan, 10, 12, 14])
    np.testing.assert_array_equal(stata.column("x"), [1, nan, 2, nan, 3, 4, 5, 6, nan, 7])
