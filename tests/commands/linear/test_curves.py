import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.interpolate import CubicSpline

X = [1, 2, 4, 7, 8, 11, 12, 15, 19, 20, 23, 30]


def rows(stata, names, *positions):
    return np.array([stata.column(name)[list(positions)] for name in names.split()]).T


@pytest.fixture
def short(stata):
    stata.load(pd.DataFrame({"x": X}))
    return stata


def test_linear_splines(short):
    short("mkspline a 5 b 15 c = x\nmkspline m 3 = x, marginal pctile")
    assert rows(short, "a b c", 1, 6, 11).tolist() == [[2, 0, 0], [5, 7, 0], [5, 10, 15]]
    assert short.session.r["knots"].values.tolist() == [[7.5, 17]]
    assert rows(short, "m1 m2 m3", 11).tolist() == [[30, 22.5, 13]]


@pytest.mark.parametrize(
    "command",
    [
        "mkspline s = x, cubic knots(3 8 15 22)",
        "makespline rcs x, knotslist(3 8 15 22)",
        "makespline natural x, knotslist(8 15) boundary(3 22)",
    ],
)
def test_restricted_bases_span_the_natural_splines(stata, command):
    curve, x = CubicSpline([3, 8, 15, 22], [1, 5, 2, 4], bc_type="natural"), np.arange(30.0)
    inside = np.clip(x, 3, 22)
    stata.load(pd.DataFrame({"y": curve(inside) + (x - inside) * curve(inside, 1), "x": x}))
    stata(f"{command}\ndrop x\nregress _all")
    assert (stata.value("e(r2)"), stata.value("e(df_m)")) == approx((1, 3))


def test_bases_match_r(short):
    short("""
        makespline natural x, df(3) basis(n1 n2 n3)
        makespline bspline x, bsepsilon(0) basis(b)
        orthpoly x, degree(3) generate(p*) poly(P)
    """)
    assert rows(short, "n1 n2 n3", 6)[0] == approx([0.1649264739415, 0.551390333438, -0.330388502875])
    assert rows(short, "b_1_2 b_1_3 b_1_4", 6)[0] == approx(
        [0.374843333226, 0.47446385872327, 0.150673065883]
    )
    assert rows(short, "p1 p2 p3", 1)[0] == approx([-1.2395096191736, 1.048549321192, -0.622667348065])
    assert short.session.matrices["P"].values[2] @ [2, 4, 8, 1] == approx(-0.622667348065)


@pytest.mark.parametrize(
    "command",
    ["mkspline a 9 b 3 c = x", "mkspline s = x, cubic nknots(9)", "makespline bspline x, knotslist(99)"],
)
def test_bad_knots_leave_the_data_alone(short, command):
    assert short.error(command).code == 198
    assert short.session.data.names == ["x"]


@pytest.mark.parametrize("model", ["regress y", "logit b"])
def test_a_fitted_spline_and_its_slope(stata, frame, model):
    stata(f"""
        set type double
        mkspline2 s = x, cubic nknots(4)
        {model} s1-s3 z
        adjustrcspline, at(z = 1) generate(mean low high)
        mfxrcspline, at(z = 1) generate(slope)
        replace z = 1
        predict direct
        replace x = x + 1e-6
        adjustrcspline, at(z = 1) generate(moved)
    """)
    assert stata.column("mean") == approx(stata.column("direct"))
    assert stata.column("slope") == approx((stata.column("moved") - stata.column("mean")) / 1e-6, abs=1e-4)
    assert (stata.column("low") < stata.column("mean")).all()


def lowess_by_definition(x, y, bandwidth, degree, tricube):
    reach, smooth = int((len(x) * bandwidth - 0.5) / 2), []
    for index, centre in enumerate(x):
        window = slice(max(index - reach, 0), index + reach + 1)
        distances = x[window] - centre
        scaled = distances / (1.0001 * abs(distances).max() or 1)
        roots = (1 - abs(scaled) ** 3) ** (1.5 * tricube)
        design = np.vander(scaled, degree + 1) * roots[:, None]
        smooth.append(np.linalg.lstsq(design, y[window] * roots)[0][-1])
    return smooth


@pytest.mark.parametrize("shape", [np.positive, lambda x: np.exp(6 * x), np.round, lambda x: 1e9 + x])
@pytest.mark.parametrize(("bandwidth", "options"), [(0.8, ""), (0.05, ""), (0.3, "mean"), (0.3, "noweight")])
@pytest.mark.parametrize("in_blocks", [False, True])
def test_lowess_matches_its_definition(stata, monkeypatch, in_blocks, shape, bandwidth, options):
    if in_blocks:
        monkeypatch.setattr("interp.stats.lowess._BLOCK_POINTS", 14)
        monkeypatch.setattr("interp.stats.lowess._MARK_POINTS", 5)
    random = np.random.default_rng(3)
    x, y = shape(np.sort(random.normal(size=200))), random.normal(size=200)
    stata.load(pd.DataFrame({"x": x, "y": y}))
    stata(f"set type double\nlowess y x, bwidth({bandwidth}) {options} generate(fit) nograph")
    expected = lowess_by_definition(x, y, bandwidth, int(options != "mean"), options != "noweight")
    assert stata.column("fit") == approx(expected, abs=1e-7)


def test_lpoly_matches_statsmodels(stata, frame):
    from statsmodels.nonparametric.kernel_regression import KernelReg

    stata("lpoly y x, kernel(gaussian) degree(1) bwidth(.7) generate(grid fit) n(20) nograph")
    grid = np.linspace(frame.x.min(), frame.x.max(), 20)
    assert stata.column("fit")[:20] == approx(KernelReg(frame.y, frame.x, "c", "ll", [0.7]).fit(grid)[0])


def test_lpoly_with_a_flat_wide_kernel_has_the_errors_of_least_squares(stata, ols):
    stata("lpoly y x, kernel(rectangle) degree(1) bwidth(99) pwidth(99) at(x) generate(fit) se(se) nograph")
    line = ols("y ~ x")
    scale = np.sqrt(ols("y ~ x + I(x**2) + I(x**3)").scale / line.scale)
    assert stata.column("se") == approx(line.get_prediction().se_mean * scale)


def test_lpoly_rule_of_thumb(stata, frame):
    pilot, span = np.polynomial.Polynomial.fit(frame.x, frame.y, 4), np.ptp(frame.x)
    inner = frame.x[frame.x.between(frame.x.min() + span / 20, frame.x.max() - span / 20)]
    variance = ((frame.y - pilot(frame.x)) ** 2).sum() / 85
    stata("lpoly y x, kernel(epan2) degree(1) nograph")
    # 1.719 is from table 3.2 of Fan and Gijbels.
    expected = 1.719 * (variance * 0.9 * span / (pilot.deriv(2)(inner) ** 2).sum()) ** 0.2
    assert stata.value("r(bwidth)") == approx(expected, rel=1e-3)


def test_a_missing_bsepsilon_is_refused(auto):
    assert auto.error("makespline bspline mpg, bsepsilon(.)").code == 198
