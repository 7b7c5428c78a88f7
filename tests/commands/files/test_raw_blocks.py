"""infile, infix and outfile, on files of many blocks."""

import numpy as np
import pytest

from interp.commands.files import export_text
from interp.data.files import raw_fields


@pytest.fixture(autouse=True)
def _small_blocks(monkeypatch):
    monkeypatch.setattr(raw_fields, "_BLOCK_BYTES", 25)
    monkeypatch.setattr(export_text, "_LEAST_BATCH_ROWS", 7)


@pytest.mark.parametrize("separator", [" ", ",", "\t"])
def test_values_follow_one_another_across_lines_and_blocks(stata, separator):
    words = [word for row in range(60) for word in (f"{row}", f'"né\n{row}"', "x", f"{row / 4}")]
    lines = [separator.join(words[start : start + 3]) for start in range(0, len(words), 3)]
    (stata.folder / "a.raw").write_bytes("\n".join(lines).encode())
    assert stata("infile int a str9 b _skip c using a") == "(60 observations read)"
    np.testing.assert_array_equal(stata.column("a"), np.arange(60))
    assert stata.column("b") == [f"né\n{row}" for row in range(60)]
    np.testing.assert_array_equal(stata.column("c"), np.arange(60) / 4)


def test_a_late_value_decides_the_type_and_a_complaint_names_its_row(stata):
    (stata.folder / "a.raw").write_text("1 16777217\n" * 40 + "16777217 .5\nword 2\n")
    log = stata("infile a b using a")
    assert "'word' cannot be read as a number for a[42]" in log
    assert [variable.type for variable in stata.session.data] == ["double", "float"]
    assert (stata.value("a[41]"), stata.value("b[1]")) == (16777217, 16777216)


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_records_of_several_lines(stata, ending):
    lines = ["a title"] * 9 + [line for row in range(50) for line in (f"{row:3}é{row:2}", "", f"  x{row}")]
    (stata.folder / "a.raw").write_bytes(ending.join(lines).encode())
    stata("infix 10 first 3 lines 1: a 1-3 b 5-6 3: str c 1-9 using a")
    for name in "ab":
        np.testing.assert_array_equal(stata.column(name), np.arange(50))
    assert stata.column("c") == [f"x{row}" for row in range(50)]


def test_outfile_aligns_every_row_with_the_widest(stata):
    stata("set obs 40\ngenerate double a = cond(_n == 39, 123456789012345, _n)\ngenerate b = _n / 8")
    stata("outfile using a")
    expected = [f"{123456789012345 if row == 39 else row:15}" for row in range(1, 41)]
    assert [line[:15] for line in (stata.folder / "a.raw").read_text().splitlines()] == expected
