"""margins, contrast and pwcompare."""

import numpy as np
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from pytest import approx
from scipy.special import expit
from statsmodels.stats.multicomp import pairwise_tukeyhsd

from interp.estimation.margins import LastMargins


def figures(stata, name="table"):
    """Estimates and standard errors."""
    return stata.session.r[name].values[:2]


def by_complex_step(function, fit):
    """A function of the coefficients, and its delta-method error."""
    b = fit.params.to_numpy()
    gradient = np.array([function(b + 1e-30j * unit).imag * 1e30 for unit in np.eye(len(b))])
    return function(b), np.sqrt(gradient @ fit.cov_params().to_numpy() @ gradient)


def design(fit, frame, **held):
    return smf.ols(fit.model.formula, frame.assign(**held)).exog


@pytest.mark.parametrize("at", ["overall", "mean"])
@pytest.mark.parametrize("method", ["dydx", "eyex", "dyex", "eydx"])
@pytest.mark.parametrize(("command", "outcome"), [("logit", "hit"), ("probit", "hit"), ("poisson", "n")])
def test_marginal_effects(stata, frame, command, outcome, method, at):
    stata(f"{command} {outcome} x z\nmargins, {method}(*) {'atmeans' * (at == 'mean')}")
    expected = getattr(smf, command)(f"{outcome} ~ x + z", frame).fit(disp=0).get_margeff(at, method)
    assert figures(stata) == approx(np.array([expected.margeff, expected.margeff_se]), rel=1e-5)


def test_polynomials_and_discrete_changes_to_nine_digits(stata, frame):
    stata("logit hit c.x##c.x i.d##c.x z\nmargins, dydx(x d)")
    fit = stata.session.estimates.last
    positions = [fit.position(name) for name in ("_cons", "x", "c.x#c.x", "1.d", "1.d#c.x", "z")]
    b, variance = fit.b[positions], fit.V[np.ix_(positions, positions)]
    x, z, d = (frame[name].to_numpy() for name in "xzd")

    def effects(b):
        def p(d):
            return 1 / (1 + np.exp(-(b[0] + b[1] * x + b[2] * x**2 + b[3] * d + b[4] * d * x + b[5] * z)))

        return np.array([(p(d) * (1 - p(d)) * (b[1] + 2 * b[2] * x + b[4] * d)).mean(), (p(1) - p(0)).mean()])

    jacobian = np.array([effects(b + 1e-30j * unit).imag * 1e30 for unit in np.eye(len(b))]).T
    expected = np.array([effects(b), np.sqrt(np.diag(jacobian @ variance @ jacobian.T))])
    assert figures(stata)[:, [0, 2]] == approx(expected, rel=1e-9)


def test_at_over_and_if(stata, frame):
    stata("logit hit x z i.g\nmargins if w > 1, at(z=(2 4) (median) x) over(g)")
    fit = smf.logit("hit ~ x + z + C(g)", frame).fit(disp=0)
    expected = []
    for z in (2, 4):
        for _, group in frame[frame.w > 1].groupby("g"):
            row = design(fit, frame, z=z, x=group.x.median())[group.index[0]]
            expected.append(by_complex_step(lambda b, row=row: 1 / (1 + np.exp(-row @ b)), fit))
    assert figures(stata) == approx(np.array(expected).T, rel=1e-5)
    last = stata.session.state(LastMargins).fit.model.rows[-1]
    assert [(each.name, each.level) for each in last.levels] == [("_at", 2), ("g", 3)]
    assert last.at == {"x": approx(group.x.median()), "z": 4}


def test_the_fits_weights_are_used(stata, frame):
    stata("logit hit x i.d [fweight=w]\nmargins d")
    expanded = frame.loc[frame.index.repeat(frame.w)]
    fit = smf.logit("hit ~ x + d", expanded).fit(disp=0)
    assert figures(stata)[0] == approx(
        [expit(design(fit, expanded, d=d) @ fit.params).mean() for d in (0, 1)]
    )
    assert stata.value("r(N)") == frame.w.sum()


def test_expression_in_variables_and_coefficients(stata, frame):
    stata("regress y x z\nmargins, expression(exp(predict(xb)/10)*_b[x]/z) dydx(z)")
    fit = smf.ols("y ~ x + z", frame).fit()
    x, z = design(fit, frame), frame.z.to_numpy()
    expected = by_complex_step(lambda b: (np.exp(x @ b / 10) * b[1] * (b[2] / 10 / z - 1 / z**2)).mean(), fit)
    assert figures(stata)[:, 0] == approx(expected, rel=1e-8)


def test_rows_as_published(auto):
    printed = auto("logit foreign mpg weight\nmargins, dydx(*)")
    assert printed.endswith("""\
Average marginal effects                        Number of obs     =         74
Model VCE    : OIM

Expression   : Pr(foreign), predict()
dy/dx w.r.t. : mpg weight

------------------------------------------------------------------------------
             |            Delta-method
             |      dy/dx   Std. Err.      z    P>|z|     [95% Conf. Interval]
-------------+----------------------------------------------------------------
         mpg |  -.0197187   .0096987    -2.03   0.042    -.0387277   -.0007096
      weight |  -.0004569   .0000571    -8.01   0.000    -.0005688   -.0003451
------------------------------------------------------------------------------""")
    printed = auto("regress mpg gear_ratio headroom i.rep78\nmargins rep78, pwcompare(pv)")
    assert "     5 vs 3  |   4.357189   1.601822     2.72   0.008" in printed


def test_empty_cells_are_not_estimable(stata, frame):
    stata("drop if g == 3 & d\nregress y g##d")
    printed = stata("margins g#d")
    means = frame.groupby(["g", "d"]).y.mean().to_numpy()
    assert figures(stata)[0, :5] == approx(means[:5])
    assert printed.splitlines()[-2] == "        3 1  |          .  (not estimable)"
    assert stata("margins g").count("not estimable") == 1
    assert "not estimable" not in stata("margins")
    assert "not testable" in stata("contrast d")


def test_posted_margins_can_be_tested(stata, frame):
    stata("regress y x i.g\nmargins g, post\ntest 1.g = 3.g")
    assert stata.value("r(p)") == approx(smf.ols("y ~ x + C(g)", frame).fit().pvalues["C(g)[T.3]"])
    assert "_b[1bn.g]" in stata("margins, coeflegend")
    assert stata.error("margins g").code == 322
    assert stata.error("predict p").code == 322


def test_contrast_gives_type_three_tests(stata, frame):
    stata("regress y g##d x\ncontrast g##d")
    expected = sm.stats.anova_lm(smf.ols("y ~ C(g, Sum) * C(d, Sum) + x", frame).fit(), typ=3)
    assert stata.session.r["F"].values[0] == approx(expected.F.iloc[1:4].to_numpy())


@pytest.mark.parametrize(
    ("term", "weights"),
    [
        ("r.g", [[-1, 1, 0], [-1, 0, 1]]),
        ("rb3.g", [[1, 0, -1], [0, 1, -1]]),
        ("a.g", [[1, -1, 0], [0, 1, -1]]),
        ("ar(3).g", [[0, -1, 1]]),
        ("g.g", np.eye(3) - 1 / 3),
        ("h.g", [[1, -0.5, -0.5], [0, 1, -1]]),
        ("j.g", [[-1, 1, 0], [-0.5, -0.5, 1]]),
        ("p.g", np.array([[-1, 0, 1], [1, -2, 1]]) / np.sqrt([[6], [18]])),
        ("{g 1 1 -2}", [[1, 1, -2]]),
    ],
)
def test_contrast_operators(stata, frame, term, weights):
    stata(f"regress y i.g\ncontrast {term}")
    assert figures(stata)[0] == approx(weights @ frame.groupby("g").y.mean().to_numpy())


def test_tukey_comparisons(stata, frame):
    stata("regress y i.g\npwcompare g, mcompare(tukey) groups effects")
    expected, table = pairwise_tukeyhsd(frame.y, frame.g), stata.session.r["table_vs"].values
    assert table[3] == approx(expected.pvalues, rel=1e-4)
    assert approx(expected.confint, rel=1e-4) == table[4:6].T


@pytest.mark.parametrize(
    ("command", "code"),
    [
        ("margins x", 322),
        ("margins, dydx(z)", 322),
        ("margins, at(z=1)", 322),
        ("margins, at(g=7)", 198),
        ("margins, at(x=)", 198),
        ("margins, at((mode) x)", 198),
        ("margins, eyex(g)", 198),
        ("margins, over(x)", 452),
        ("margins, predict(residuals)", 498),
        ("margins if x > 99", 2000),
        ("margins, vce(unconditional)", 198),
        ("margins, pwcompare", 198),
        ("margins g, mcompare(tukey)", 198),
        ("contrast d", 322),
    ],
)
def test_refusals(stata, frame, command, code):
    stata("regress y x i.g")
    assert stata.error(command).code == code


def test_margins_over_a_factor_of_many_levels(stata):
    stata("""
        set seed 2
        set obs 6000
        generate g = ceil(80 * runiform())
        generate double x = rnormal()
        generate y = x + sin(g) > rlogistic()
        logit y x i.g
    """)
    b, variance = stata.session.estimates.last.b, stata.session.estimates.last.V
    stata("margins, dydx(x) post")
    x = np.column_stack([stata.column("x"), stata.column("g")[:, None] == np.arange(1, 81), np.ones(6000)])
    p = 1 / (1 + np.exp(-x @ b))
    gradient = b[0] * (p * (1 - p) * (1 - 2 * p)) @ x / 6000 + np.eye(82)[0] * np.mean(p * (1 - p))
    assert stata.value("_b[x]") == pytest.approx(b[0] * np.mean(p * (1 - p)), rel=1e-7)
    assert stata.value("_se[x]") == pytest.approx(np.sqrt(gradient @ variance @ gradient), rel=1e-6)
