"""Long columns of distinct strings go through Arrow. Short ones, which go through Python, are the oracle."""

import random

import numpy as np
import pytest

from interp.data import packed_strings, strings
from interp.data.dataset import Dataset
from interp.data.formats import format_value
from interp.data.spelling import formatted
from interp.data.strings import Strings
from interp.data.variable import Variable

PIECES = {
    "ascii": [*"aab Z17.-,'", "  ", "ab"],
    "any": [*'aZ 1"é€\t\n', "ab", "\xa0"],
    "numbers": [*"0123456789.-", "e", " ", "+", ".a", "inf", "e999", "_", ","],
}
EXPRESSIONS = """
    upper(s) ; lower(s) ; proper(s) ; trim(s) ; ltrim(s) ; rtrim(s) ; strlen(s) ; ustrlen(s) ; real(s)
    strpos(s, "ab") ; strpos(s, "") ; strpos(s, t) ; subinstr(s, "a", "é", .) ; subinstr(s, "a", "", 1.5)
    subinstr(s, "", "x", .) ; subinstr(s, "a", "x", 0) ; substr(s, 2, 3) ; substr(s, -2, .) ; substr(s, n, m)
    substr(s, 0, 2) ; substr(s, ., 2) ; substr("abcdef", strlen(s), 2) ; word(s, 2) ; word(s, -1) ; word(s, 1.5)
    word(s, -3) ; regexm(s, "^a[b-z]*( |1){1,2}") ; regexm(s, "a$") ; regexm(s, "[^a].\\.") ; regexm(s, "\\w\\s")
    s + t ; "<" + s + ">" ; s == t ; s < t ; "a" <= s ; s > "a" ; missing(s) ; s[_n-1] ; s[3] ; cond(n > 0, s, "x")
    reverse(s) ; inlist(s, "a", t) ; s * 2 ; regexs(1) if regexm(s, "([a-z]+)") ; upper(s) if n > 1
    ustrupper(s) ; ustrtrim(s) ; usubstr(s, n, 2) ; ustrpos(s, "b") ; ustrpos(s, "b", 3) ; wordcount(s)
    date(s, "DM") ; clock(s + t, "hm") ; date("1" + s + "1990", "MDY#")
    regexs(2) if regexm(s, "(a|1)(b*|\\.)?Z") ; regexs(1) if regexm(s, "\\(|(7)") ; regexs(0) if regexm(s, "a.")
    regexr(s, "[a1]+ ?", "é") ; regexr(s, "^a", "") ; ustrregexra(s, "[^0-9]", "") ; ustrregexra(s, "a*", "x")
"""
COMMANDS = [
    "sort s t\nby s: generate z = _N",
    'replace s = upper(t) if n > 0\nreplace t = "new" in 3\ngsort -s t\ncompress',
    "save d\nappend using d\nduplicates drop s, force\nmerge 1:m s using d\nlist in 1/9",
    "destring s, generate(z) force\ndestring t, replace ignore(a,) dpcomma force",
    "generate z = string(n * m)\ntostring n m, replace force\nsplit s",
    'egen z = concat(s n t), punct(" ")',
    'split s, parse(1) notrim\nsplit t if n > 0, parse("a" ",") limit(2)\nsplit t, parse(ab) generate(u)',
    "encode s, generate(z)\nkeep if n > 5\ntabulate t\nlevelsof s\ncollapse (first) t, by(s)",
    "export delimited d\noutsheet using d\noutfile using d\ntype d.csv\ntype d.out\ntype d.raw",
    "recast strL s\nset obs 400\nsave d\nuse d\nrecast str2 t, force",
]


def dataset(pieces):
    draw = random.Random(4)

    def column(name):
        texts = ["".join(draw.choices(pieces, k=draw.randrange(7))) for _ in range(300)]
        return Variable.of(name, Strings.of(texts))

    numbers = [np.array(draw.choices([*range(-8, 9), 0.5, -1.5, 2.5, np.nan], k=300)) for _ in range(2)]
    return Dataset([column("s"), column("t"), *map(Variable.of, "nm", numbers)])


def both_ways(stata, monkeypatch, pieces, source):
    outcomes = []
    for is_packed in (False, True):
        data = stata.session.data = dataset(PIECES[pieces])
        if is_packed:
            monkeypatch.setattr(strings, "BULKY", 2)
            monkeypatch.setattr(packed_strings, "_BLOCK_TEXTS", 70)
            for name in "st":
                data.update(data[name].but(stored=packed_strings.PackedStrings.like(data[name].strings)))
        shown = stata(source)
        held = {each.name: (each.type, each.values().tolist()) for each in stata.session.data}
        outcomes.append(held | {"output": shown})
        for path in stata.folder.iterdir():
            path.unlink()
    return outcomes


@pytest.mark.parametrize("pieces", PIECES)
def test_functions(stata, monkeypatch, pieces):
    expressions = EXPRESSIONS.strip().replace("\n", ";").split(";")
    source = "\n".join(f"generate z{index} = {each}" for index, each in enumerate(expressions))
    plain, packed = both_ways(stata, monkeypatch, pieces, source)
    assert packed == plain


@pytest.mark.parametrize("pieces", PIECES)
@pytest.mark.parametrize("source", COMMANDS)
def test_commands(stata, monkeypatch, pieces, source):
    plain, packed = both_ways(stata, monkeypatch, pieces, source)
    assert packed == plain


@pytest.mark.parametrize(
    "format_",
    [
        "%7.0g",
        "%9.0g",
        "%10.0g",
        "%12.0g",
        "%13.0g",
        "%18.0g",
        "%7.0f",
        "%18.0f",
        "%9.2f",
        "%08.0f",
        "%012.3f",
        "%-5.1f",
        "%20.9f",
    ],
)
def test_numbers_as_text(monkeypatch, format_):
    monkeypatch.setattr(strings, "BULKY", 2)
    draw = np.random.default_rng(2)
    scattered = draw.normal(size=4000) * 10.0 ** draw.integers(-7, 18, 4000)
    near_tens = np.outer(10.0 ** np.arange(-4, 17), 1 - 5 * 10.0 ** -np.arange(4, 15)).ravel()
    ties = draw.integers(1, 10**7, 2000) / 2.0 ** draw.integers(0, 12, 2000)
    for values in (np.r_[scattered, near_tens, ties, 0, 0.01, 2.0**1023], np.r_[scattered.round(), -0.0]):
        column = formatted(values, format_)
        assert column.is_packed or len(set(values)) < 3000
        assert column.tolist() == [format_value(each, format_).strip() for each in values.tolist()]


@pytest.mark.parametrize(
    ("format_", "mask"),
    [
        ("%tc", "DMYhms"),
        ("%tCCCYY-NN-DD!THH:MM:SS.sss", "YMD#hms"),
        ("%tc_Dayname_Month_dd,_YY_hh:MM_a.m.", "#MD20Yhm"),
        ("%tcnn/dd/CCYY_Hh:MM:SS.ss_AM", "MDYhms"),
        ("%tcCCYYNNDDHHMM", "YMDhm"),
    ],
)
def test_times_to_text_and_back(stata, monkeypatch, format_, mask):
    clock = "Clock" if format_[2] == "C" else "clock"
    source = f"""
        clear
        set seed 3
        set obs 500
        generate double t = cond(_n < 9, tC(31dec1972 23:59:60) + 400 * (_n - 3), rnormal(1e12, 2e12))
        replace t = cond(_n == 10, .a, 1e16) in 10/11
        generate s = string(t, "{format_}")
        generate double back = {clock}(s, "{mask}")
        generate day = date(s, "{mask}", 2050)
    """

    def outcome():
        return stata(source), [each.values().tolist() for each in stata.session.data]

    expected = outcome()
    monkeypatch.setattr(strings, "BULKY", 2)
    assert outcome() == expected
    assert stata.session.data["s"].strings.is_packed
