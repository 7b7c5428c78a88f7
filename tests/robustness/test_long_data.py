"""Long data are worked on by blocks. That must change no figure, and keep memory to half the data's size.

The figures of the usual way are held to Stata's and to other programs' in each command's own tests.
"""

import tracemalloc

import pytest

PANEL = """
    set seed 11
    set obs 900
    generate long id = 3 * ceil(_n / 6)
    generate int t = 2000 + mod(_n - 1, 6)
    drop if runiform() < .05
    generate long s = _n + floor(_n / 70)
    generate int many = ceil(200 * runiform())
    generate byte k = ceil(4 * runiform())
    generate byte f = ceil(3 * runiform())
    generate w = exp(rnormal() / 3)
    generate double x = rnormal()
    generate z = rnormal() + x / 2
    generate m = rnormal() + x if z + rnormal() > -1.5
    generate double y = x - z + k / 5 + sin(id) + rt(5)
    generate byte yes = y > rlogistic()
    generate int count = rpoisson(exp(x / 3 + rnormal() / 2))
    generate city = "city " + string(mod(many, 12))
    xtset id t
"""
SCRIPTS = [
    "regress y x m i.k [pweight = w] if x > -1, vce(cluster id)",
    "regress y x m [aweight = w], vce(cluster city)",
    "regress y x m [fweight = f], vce(robust)",
    "regress y x z i.k; estat hettest, rhs mtest; estat imtest, white; estat ovtest; estat ovtest, rhs",
    "regress D.y L(1/3).x iL.k F.z S2.m",
    "summarize D3.y L4.k F2.m LD.x",
    "logit yes x m [pweight = w], vce(cluster id); margins, dydx(*)",
    "cloglog yes x z [fweight = f]",
    "generate n = count + f; glm count x, family(binomial n)",
    "nbreg count x m",
    "tobit y x m [aweight = w], ll(0) ul(3) offset(z)",
    "heckman m x, select(x z w) twostep",
    "heckman m x [pweight = w], select(x z w)",
    "qreg y x m i.k",
    "qreg y x z [pweight = w], quantile(.9)",
    "qreg y x [fweight = f], quantile(.2) vce(iid, residual)",
    "bsqreg count i.k i.f, quantile(.7) reps(3)",
    "rreg y L.x m i.k, genwt(new); summarize new",
    "boxcox w x z [fweight = f]",
    "clogit yes x m, group(many) vce(robust) offset(w)",
    "xtlogit yes x m, re vce(robust)",
    "xtreg y x m i.t, re theta; xttest0",
    "xtreg y x m, re sa vce(robust)",
    "xtreg y x L.m, fe",
    "xtreg y x m, mle",
    "xtivreg y (x = L.x z), fe",
    "reghdfe y x m [fweight = f], absorb(many new = t) vce(cluster id t#k); summarize new",
    "prais y x m, vce(cluster id)",
    "prais y x z i.k, corc rhotype(dw) vce(hc3)",
    "tsfill; replace y = sin(_n) if missing(y); replace x = 0 if missing(x); newey y x, lag(3) force",
    "replace s = _n; tsset s; newey y x z [aweight = w], lag(40)",
    "tsset s; corrgram m, lags(4); pperron m, trend; dfuller y, lags(3) trend regress; varsoc y x",
    "tsset s; regress y x m; estat dwatson; estat bgodfrey, lags(1 3); estat archlm, lags(2)",
    "bootstrap, reps(3): regress y x m",
    "bootstrap, reps(3) strata(k): logit yes x m",
    "bootstrap r(p50), reps(3) size(300): summarize y, detail",
    "xtreg y x L.z, fe vce(bootstrap, reps(3))",
    "jackknife r(mean), cluster(city): summarize m",
    "permute y _b[w], reps(5) strata(k): regress y w",
    "bsample; summarize; list id city in 1/3",
    "teffects ipwra (y x) (yes z w), atet vce(cluster id)",
    "teffects aipw (y x) (yes z w, probit)",
    "teffects nnmatch (y k f w) (yes), nneighbor(2)",
    "poisson count x, exposure(w)",
    "crossvalidate, folds(3): regress y x m",
    "alpha y x z m, item std generate(new); summarize new",
    "generate d = ceil(20 * w); stset d, failure(yes); stcox x m i.k, efron; estat phtest",
    "generate e = w * runiform(); stset w [pweight = f], failure(yes) enter(e); stcox x m, strata(k)",
    "lpoly y x [aweight = w], generate(at new) degree(1) nograph; summarize new",
    "lasso linear y x z m i.k; lassocoef, display(coef)",
    "lasso logit yes x z w, grid(8) selection(cv, folds(3) gridminok); lassocoef, display(coef)",
]


@pytest.mark.parametrize("script", SCRIPTS)
def test_blocks_change_no_figure(stata, as_if_long, script):
    def log():
        stata(f"clear all\n{PANEL}")
        return stata(script.replace("; ", "\n"))

    usual = log()
    as_if_long()
    assert log() == usual


ROWS = 120_000
NARROW = f"""
    set seed 1
    set obs {ROWS}
    generate long id = ceil(_n / 100)
    generate long t = _n
    forvalues j = 1/5 {{
        generate x`j' = runiform()
    }}
    generate double y = x1 - x2 + rnormal()
    generate byte yes = y > 0
    tsset t
"""


@pytest.mark.parametrize(
    "script",
    [
        "regress y x* [aweight = x1], vce(cluster id)",
        "regress y L(0/2).x1 L.y",
        "reghdfe y x*, absorb(id yes)",
        "xtset id; xtreg y x*, re",
        "tobit y x1, ll(0)",
        "qreg y x1 x2",
        "rreg y x*",
        "newey y x*, lag(4)",
        "prais y x*",
        "corrgram y, lags(5)",
        "bootstrap, reps(2): regress y x*",
        "replace id = ceil(_n / 8); clogit yes x1, group(id)",
        "generate d = ceil(99 * x5); stset d, failure(yes); stcox x1 x2",
        "regress y x*; estat imtest",
    ],
)
def test_a_model_needs_half_the_data_again(stata, as_if_long, monkeypatch, script):
    monkeypatch.setattr("interp.stats.threads.core_count", lambda: 1)
    *before, model = script.split("; ")
    for rows in (ROWS // 100, ROWS):  # the first run imports what is needed
        stata("\n".join(["clear", NARROW.replace(str(ROWS), str(rows)), *before]))
        as_if_long(1 << 13)
        tracemalloc.start()
        try:
            stata(model)
            peak = tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()
    assert peak < stata.value("c(N) * c(width)") * 0.6  # a tenth is for blocks, which do not grow
