import datetime
import math
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from interp import Session, StataError


@pytest.fixture
def s(tmp_path):
    with Session(tmp_path) as session:
        yield session


def test_the_command_line_does_not_import_the_session():
    code = "import sys, interp.cli; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_output_and_results(s):
    assert s.run("sysuse auto") == "(1978 Automobile Data)\n"
    s.run("""
        regress mpg weight foreign
        summarize price
    """)
    assert (s.e["N"], s.e["cmd"]) == (74, "regress")
    assert s.r.scalar("mean") == pytest.approx(6165.257)
    assert s.e["b"].loc["y1", "weight"] == pytest.approx(-0.0065879, abs=1e-7)
    assert list(s.e.matrix("V").columns) == ["weight", "foreign", "_cons"]
    assert "mean" in dict(s.r) and "nope" not in s.r
    with pytest.raises(TypeError, match="is a macro"):
        s.e.scalar("cmd")


def test_scalars_and_matrices_are_copies_with_nan_for_missing(s):
    s.run("scalar a = .b\nmatrix A = (1, .)")
    first = s.matrix("A")
    first.iloc[0, 0] = 5
    assert math.isnan(s.scalar("a"))
    np.testing.assert_array_equal(s.matrix("A"), [[1, np.nan]])


def test_an_error_has_its_code_and_the_session_goes_on(s):
    with pytest.raises(StataError) as caught:
        s.run("sysuse auto\nlocal a 7\nsummarize pirce\nclear")
    assert caught.value.code == 111
    assert "did you mean price?" in caught.value.__notes__[0]
    assert s.output == "(1978 Automobile Data)\n"
    assert s.run("display _N + `a'\nexit\nclear") == "81\n"


def test_sessions_are_independent(s, tmp_path):
    (tmp_path / "inner").mkdir()
    other = Session(tmp_path)
    s.run("set seed 1\nglobal g 1\ncd inner\nsysuse auto\nprogram p\nend")
    other.run("set seed 1")
    assert s.run("display runiform()") == other.run("display runiform()")
    assert other.run('display _N "$g"') == "0\n"
    assert other.run("pwd").strip() == str(tmp_path)
    with pytest.raises(StataError, match="unrecognized"):
        other.run("p")


def test_closing_deletes_temporary_files(s):
    path = Path(s.run("quietly sysuse auto\ntempfile t\nquietly save `t'\ndisplay \"`t'\"").strip())
    assert path.exists()
    s.close()
    assert not path.exists()
    with pytest.raises(ValueError, match="closed"):
        s.run("count")


def test_graphs(s):
    s.run("sysuse auto\nscatter price mpg")
    assert [b"<svg" in graph for graph in s.graphs("svg")] == [True]


def test_to_pandas_agrees_with_pandas_reader(s, tmp_path):
    s.run(
        "sysuse auto\ngenerate day = td(28feb2020) + rep78\nformat day %td\ngenerate month = _n\nformat month %tm\nsave a"
    )
    frame = s.to_pandas()
    pd.testing.assert_frame_equal(
        frame,
        pd.read_stata(tmp_path / "a.dta").astype(dict.fromkeys(["day", "month"], "M8[ms]")),
        check_dtype=False,
    )
    assert frame.attrs["variable_labels"]["mpg"] == "Mileage (mpg)"
    assert s.to_pandas(labels=False, dates=False).loc[73, ["foreign", "month"]].tolist() == [1, 74]


@pytest.mark.parametrize("converts", [True, False])
def test_a_round_trip_through_a_reordered_frame_loses_nothing(s, converts):
    s.run("""
        sysuse auto
        replace rep78 = .c in 2
        replace headroom = .z in 3
        generate byte grade = mod(_n, 3) * 10 if _n > 1
        label define grade 10 "ten" 20 "twenty" .a "refused"
        label values grade grade
        generate double when = tc(31dec1959 23:59:59.5) + _n * 123 if _n > 1
        generate int quarter = _n - 9
        generate int week = _n
        format when %tc
        format quarter %tq
        format week %tw
    """)
    listing = "list, nolabel\ndescribe *\nlabel list grade origin"
    before = s.run(listing)
    s.load(s.to_pandas(labels=converts, dates=converts).sample(frac=1, random_state=1).sort_index())
    assert s.run(listing) == before


def test_loading_each_kind_of_column(s):
    frame = pd.DataFrame(
        {
            "whole": pd.array([1, None, 40_000], "Int64"),
            "real": [0.1, np.inf, np.nan],
            "flag": [True, False, True],
            "text": ["é", None, "b"],
            "size": pd.Categorical(["big", None, "small"], ["small", "big"]),
            "day": [datetime.date(1960, 1, 2), None, datetime.date(2020, 2, 29)],
            "moment": pd.to_datetime(["1960-01-01 00:00:01", None, "2000-01-01 00:00:00"]).tz_localize("UTC"),
            "month": pd.PeriodIndex(["1960-03", None, "1959-12"], freq="M"),
            "GDP (%)": [None, None, None],
        },
        index=pd.Index([7, 8, 9], name="id"),
    )
    s.load(frame)
    frame.loc[7, "real"] = 5
    s.run("""
        assert id == 7 & whole == 1 & real == .1 & flag & text == "é" & size == "big":size & size == 2 in 1
        assert day == 1 & moment == 1000 & month == 2 in 1
        assert whole == . & real == . & text == "" & size == . & day == . & moment == . & month == . in 2
        assert whole == 40000 & day == td(29feb2020) & month == -1 & missing(GDP) in 3
    """)
    attrs = s.to_pandas().attrs
    assert [attrs["formats"][name] for name in ("day", "moment", "month")] == ["%td", "%tc", "%tm"]
    assert attrs["variable_labels"] == {"GDP": "GDP (%)"}


def test_a_column_that_has_outgrown_its_type_or_format_is_not_cut(s):
    s.run("sysuse auto\ngenerate month = _n\nformat month %tm")
    frame = s.to_pandas()
    frame["mpg"] = frame["mpg"] * 10_000.5
    frame["month"] += pd.Timedelta(days=3)
    s.load(frame)
    assert s.run("display mpg[1], month[1]") == "220011 34\n"


@pytest.mark.parametrize("column", [[1, "a"], [2**60, 1], [1j, 2j], pd.to_timedelta([1, 2])])
def test_a_column_that_stata_cannot_hold_is_refused(s, column):
    s.run("sysuse auto")
    with pytest.raises(StataError, match="column x"):
        s.load(pd.DataFrame({"x": column}))
    assert len(s.to_pandas()) == 74


def test_empty_data(s):
    s.load(s.to_pandas())
    assert s.to_pandas().shape == (0, 0)
    s.run("sysuse auto")
    s.load(s.to_pandas().iloc[:0])
    assert s.run('display _N, "`: type make\'", "`: type price\'"') == "0 str18 int\n"


@pytest.mark.parametrize("dtype", [object, "string[pyarrow]"])
def test_long_distinct_strings_cross_to_and_from_pandas(dtype):
    names = pd.Series([None, *(f"é{row}" for row in range(120_000))], dtype=dtype)
    with Session() as session:
        session.load(pd.DataFrame({"name": names}))
        session.run('replace name = name + "."')
        assert session.to_pandas().name.tolist() == (names.fillna("") + ".").tolist()
