import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from interp.data.files import arrow_csv, delimited_reader

CLEAN = 'Name,Age,score\nZoë,31,1.5\n"Li, Wei",,-2.25\n'


def imported(stata, content, options=""):
    (stata.folder / "d.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    return stata(f"import delimited d, clear {options}")


def described(stata):
    return [
        (each.name, each.type, each.label, list(map(str, stata.column(each.name))))
        for each in stata.session.data
    ]


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.encode("cp1252"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        "\n" + CLEAN.replace("\n", "\n\n"),
        CLEAN.rstrip(),
        "Name\tAge\tscore\nZoë\t31\t1.5\nLi, Wei\t.\t-2.25\n",
        "sep=;\nName;Age;score\nZoë;31;1.5\nLi, Wei;;-2.25\n",
    ],
)
def test_forms_of_one_file(stata, content):
    assert imported(stata, content) == "(3 vars, 2 obs)"
    assert described(stata) == [
        ("name", "str7", "Name", ["Zoë", "Li, Wei"]),
        ("age", "byte", "Age", ["31.0", "nan"]),
        ("score", "float", "", ["1.5", "-2.25"]),
    ]


def test_headers_become_legal_names(stata):
    imported(stata, "GDP (US$),x,x,2020,Größe,if,\n1,2,3,4,5,6,7\n")
    assert stata.session.data.names == ["gdpus", "x", "v3", "v4", "größe", "v6", "v7"]


@pytest.mark.parametrize(
    ("content", "note"),
    [
        ("a,b\n1,2\n3,NA\n", '"NA" is not a number'),
        ("a;b\n1;2,5\n3;4,25\n", '"2,5" has a decimal comma'),
        ("a,b\n1,12345678901234567891\n", "more digits"),
        ("a,b\n1,12345678901234567891.0\n", "more digits"),
        ("My survey\n\na,b,c\n1,2,3\n", "varnames(3)"),
        ("a,b\nx,y\n", "varnames(1)"),
        ('a,b\n1,"x\n2,y\n', "unmatched quote"),
    ],
)
def test_notes_name_the_cause(stata, content, note):
    assert note in imported(stata, content)
    assert list(stata.session.data)[1].is_string


@pytest.mark.parametrize(
    ("content", "note"),
    [
        ("a,b\nx,1\n,\ny,2\n", "empty rows were read"),
        ("a,b\nx,1\ny,2\nTotal,3\n", 'the last row, "Total", was read as an observation'),
        ("a, b\n1, x\n2, y\n", "values of b begin with a space"),
        ("a;b\n1.200;2,5\n3.400;4\n", 'add decimalsep(",") groupsep(".")'),
    ],
)
def test_notes_on_what_is_read_as_it_stands(stata, content, note):
    assert note in imported(stata, content)


def test_options(stata):
    content = 'title\nID;Note;Pay\n007;"two\nlines";1.234,5\n008;x;2,5\n009;y;3\n'
    imported(
        stata,
        content,
        'varnames(2) rowrange(3:4) case(preserve) stringcols(1) decimalsep(",") groupsep(".") asdouble',
    )
    assert [stata.column("ID"), stata.column("Note")] == [["007", "008"], ["two\nlines", "x"]]
    assert stata.column("Pay").tolist() == [1234.5, 2.5]
    imported(stata, "1  2   3\n4 5 6\n", 'delimiters(" ", collapse) colrange(2:3)')
    assert stata.column("v1").tolist() == [2, 5]


@pytest.mark.parametrize(
    "late",
    [
        "1",
        "NA",
        "nan",
        "-inf",
        "16777217",
        "1.00000001",
        "3000000001",
        "1e39",
        "é",
        "12345678901234567891",
        '"1,2"',
        "1,2",
        " ",
        ".a",
        "0x1F",
        '"a\r\nb"',
        '"a\n1,2,3,"b',
        '5"',
        '"5',
    ],
)
@pytest.mark.parametrize("line", ["1,.,z,{}", "1,{},z,2", "1,.5,{},2"])
def test_large_files_read_as_small_ones_do(stata, monkeypatch, late, line):
    rows = [f'{row},{"" if row % 7 == 0 else row / 8},"s,{row % 3}",{row}' for row in range(400)]
    content = "\n".join(["a,b,c,d", *rows, line.format(late), *rows[:99]])
    expected = imported(stata, content), described(stata)
    monkeypatch.setattr(delimited_reader, "_BYTES_WORTH_ARROW", 500)
    monkeypatch.setattr(arrow_csv, "_BLOCK_BYTES", 900)
    monkeypatch.setattr(arrow_csv, "_LEAST_COLUMN_BYTES", 1)
    assert (imported(stata, content), described(stata)) == expected


def test_large_files_do_not_import_pandas(tmp_path):
    (tmp_path / "d.csv").write_text("a,b,c\n" + "1.5,x,1\n,y,2\n" * 60_000 + "1,z,NA\n")
    (tmp_path / "d.do").write_text("import delimited d\nexport delimited e\n")
    run = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "interp", "d.do"],
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert "file e.csv saved" in run.stdout
    assert "pandas" not in run.stderr


def test_export_reads_back_in_pandas(stata):
    random = np.random.default_rng(1)
    frame = pd.DataFrame(
        {
            "x": [0, np.nan, -0.5, *(random.normal(size=97) * 10.0 ** random.integers(-12, 20, 97))],
            "id": random.integers(0, 10**15, 100).astype(float),
            "s": random.choice(["a,b", 'say "hi"', "é\nè", "plain"], 100),
        }
    )
    stata.load(frame)
    stata("export delimited out")
    pd.testing.assert_frame_equal(
        pd.read_csv(stata.folder / "out.csv", engine="pyarrow"),
        frame,
        check_dtype=False,
        check_exact=True,
    )
    assert stata.error("export delimited out").code == 602


def test_older_text_commands(auto):
    auto(
        "keep in 1/3\nexport delimited make rep78 gear foreign using a\noutsheet make rep78 foreign using b, comma"
    )
    assert (auto.folder / "a.csv").read_text().split("\n")[3] == "AMC Spirit,,3.08,Domestic"
    assert (auto.folder / "b.out").read_text().split("\n")[3] == '"AMC Spirit",,"Domestic"'
    auto("outfile make rep78 price using c\ninfile str18 make _skip price using c if price > 4000, clear")
    assert (auto.column("make"), auto.column("price").tolist()) == (
        ["AMC Concord", "AMC Pacer"],
        [4099, 4749],
    )
    assert auto("insheet using b.out, clear") == "(3 vars, 3 obs)"


@pytest.mark.parametrize(
    "command",
    [
        "infix 2 lines 1: str n 1-3 a1-a2 4-5 2: w 1-4 using f",
        "infix using x",
        "infile using i",
        "infile using i, using(f.raw)",
    ],
)
def test_fixed_columns(stata, command):
    (stata.folder / "f.raw").write_text("Al 12\n1.25\nBob3 \n 2.5\n")
    (stata.folder / "x.dct").write_text(
        "infix dictionary using f.raw {\n* note\n2 lines\nstr n 1-3\na1 4\na2 5\nw 2:1-4\n}\n"
    )
    (stata.folder / "i.dct").write_text(
        'dictionary using f.raw {\n_column(1) str3 n %3s "A name"\na1 %1f\na2 %1f\n_newline w\n}\n'
    )
    assert stata(command).endswith("(2 observations read)")
    assert stata.column("n") == ["Al", "Bob"]
    np.testing.assert_equal(
        [stata.column(name) for name in ("a1", "a2", "w")], [[1, 3], [2, np.nan], [1.25, 2.5]]
    )


def test_outfile_writes_a_dictionary_that_infile_reads(auto):
    before = described(auto)
    auto("outfile using cars, dictionary\ninfile using cars, clear")
    assert described(auto) == before


def test_storage_types(stata):
    imported(stata, "a,b,c,d,e,f\n100,101,32741,2147483621,1.5,1.5\n1,1,1,1,40000,1.4e17\n")
    assert [each.type for each in stata.session.data] == ["byte", "int", "long", "double", "float", "double"]


@pytest.mark.parametrize("blank", [" ", '""'])
@pytest.mark.parametrize("field", ["7", "word"])
def test_blank_lines_are_skipped_in_a_large_file_of_one_column(stata, monkeypatch, field, blank):
    monkeypatch.setattr(delimited_reader, "_BYTES_WORTH_ARROW", 500)
    (stata.folder / "one.csv").write_text("\n".join(["a", *[field] * 400, blank, field]))
    stata("import delimited one, varnames(1)")
    assert stata.value("_N") == 401
