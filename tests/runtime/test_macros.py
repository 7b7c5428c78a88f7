import pytest

SETUP = """
local a b
local b c
local n = -2
global g top
global topc deep
local x a b c a
local y c d
"""


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("``a''", "c"),
        ("`nothing'$nothing", ""),
        ("${g}_1 $g.x ${$g`b'}", "top_1 top.x deep"),
        ("`=`n'^2'", "-4"),
        ("`=1/3'", ".3333333333333333"),
        ("`n++' `n' `++n' `--n'", "-2 -1 0 -1"),
        ("it's $5", "it's $5"),
        ("\\$g", "$g"),
        ("`: word count `x'' `: word 2 of `x''`: word 9 of `x''", "4 b"),
        ("`: list uniq x'|`: list dups x'|`: list sort x'", "a b c|a|a a b c"),
        ("`: list x | y'/`: list x & y'/`: list x - y'", "a b c a d/c/a b a"),
        ("`: list b in x'`: list y in x'`: list x == y'`: list x === x'", "1001"),
        ("`: list sizeof x' `: list posof \"c\" in x'", "4 3"),
        ('`: subinstr local x "a" "z"\'/`: subinstr local x "a" "z", all\'', "z b c a/z b c z"),
        ("`: display %5.2f 1/3'", " 0.33"),
        ("`: variable label mpg'/`: type make'/`: format price'", "Mileage (mpg)/str18/%8.0gc"),
        ("`: value label foreign' `: label origin 1' `: label (foreign) 7'", "origin Foreign 7"),
        ("`: sortedby' `: data label'", "foreign 1978 Automobile Data"),
        ('`: piece 2 7 of "one two three"\'', "three"),
        ("`: strlen local x' `: permname mpg'", "7 mpg1"),
        ("`c(N)' `c(k)' `c(maxbyte)'", "74 12 100"),
    ],
)
def test_expansion(auto, text, expected):
    auto(SETUP + f'local out `"{text}"\'')
    assert auto.session.locals["out"] == expected


@pytest.mark.parametrize(
    ("definition", "contents"),
    [('"a b"', "a b"), ('""a" "b""', '"a" "b"'), ('`"a "b""\'', 'a "b"'), ("2+2", "2+2"), ("= 2+2", "4")],
)
def test_definition(stata, definition, contents):
    stata(f"local m {definition}")
    assert stata.session.locals["m"] == contents


def test_names_of_results(auto):
    auto("qui regress price mpg\nlocal c : colnames e(b)\nlocal m : e(matrices)")
    assert auto.session.locals["c"] == "mpg _cons"
    assert auto.session.locals["m"].split()[:2] == ["b", "V"]


def test_a_macro_that_contains_itself(stata):
    assert stata.error("global g \\$g\ndisplay $g").code == 920


@pytest.mark.parametrize(
    ("contents", "expression", "expected"),
    [
        ("3", "`x'^2", "9"),
        ("-3", "`x'^2", "-9"),
        ("-3", "1-`x'", "4"),
        ("1+2", "`x'*2", "5"),
        ("1e-2", "`x'*100", "1"),
        ("3", "1`x'", "13"),
        ("3", "`x'.5", "3.5"),
        ("3", "`x'`x'", "33"),
        ("3", '"`x\'"', "3"),
        (".", "`x'+1", "."),
        (".a", "`x'", ".a"),
        ("", "`x'+1", "1"),
    ],
)
def test_arithmetic_on_locals_is_textual(stata, contents, expression, expected):
    stata(f"local x 5\nlocal y = {expression}\nlocal x {contents}\nlocal y = {expression}")
    assert stata.session.locals["y"] == expected


@pytest.mark.parametrize(
    "formula",
    [
        "`x' + sqrt(`y')/2",
        "-`x' * `y' - 1",
        "`x' / `y'",
        "1 / (`x' * 1e300)",
        "mod(`x', `y') < 1",
        "floor(`x') == `y'",
    ],
)
def test_a_line_that_is_often_run_still_gives_what_its_text_does(stata, formula):
    contents = "3 -2.5 0 -0 7. .25 1e9 1e308 . .a 1+2"
    stata(f"""
        forvalues pass = 1/4 {{
            foreach x in {contents} {{
                foreach y in {contents} {{
                    local quick = {formula}
                    global plain = {formula}
                    if "`quick'" != "$plain" local faults `faults' `x',`y'
                }}
            }}
        }}
    """)
    assert stata.session.locals.get("faults") is None
