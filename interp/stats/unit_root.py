"""The distributions of Dickey and Fuller's statistics, and Phillips and Perron's corrections to them.

A case is "none", "constant" or "trend": the deterministic terms of the regression.
"""

import numpy as np

from interp.stats.arrays import Floats
from interp.stats.autocorrelation import bartlett_products
from interp.stats.blockwise import total
from interp.stats.distributions import normal_cdf

# Fuller's critical values, which Stata prints: 1%, 5% and 10% at these sizes, and in the limit.
_SIZES = (25, 50, 100, 250, 500)
_CRITICAL = {
    ("t", "none"): (
        (-2.66, -2.62, -2.60, -2.58, -2.58, -2.58),
        (-1.95, -1.95, -1.95, -1.95, -1.95, -1.95),
        (-1.60, -1.61, -1.61, -1.62, -1.62, -1.62),
    ),
    ("t", "constant"): (
        (-3.75, -3.58, -3.51, -3.46, -3.44, -3.43),
        (-3.00, -2.93, -2.89, -2.88, -2.87, -2.86),
        (-2.63, -2.60, -2.58, -2.57, -2.57, -2.57),
    ),
    ("t", "trend"): (
        (-4.38, -4.15, -4.04, -3.99, -3.98, -3.96),
        (-3.60, -3.50, -3.45, -3.43, -3.42, -3.41),
        (-3.24, -3.18, -3.15, -3.13, -3.13, -3.12),
    ),
    ("rho", "none"): (
        (-11.9, -12.9, -13.3, -13.6, -13.7, -13.8),
        (-7.3, -7.7, -7.9, -8.0, -8.0, -8.1),
        (-5.3, -5.5, -5.6, -5.7, -5.7, -5.7),
    ),
    ("rho", "constant"): (
        (-17.2, -18.9, -19.8, -20.3, -20.5, -20.7),
        (-12.5, -13.3, -13.7, -14.0, -14.0, -14.1),
        (-10.2, -10.7, -11.0, -11.2, -11.2, -11.3),
    ),
    ("rho", "trend"): (
        (-22.5, -25.7, -27.4, -28.4, -28.9, -29.5),
        (-17.9, -19.8, -20.7, -21.3, -21.5, -21.8),
        (-15.6, -16.8, -17.5, -18.0, -18.1, -18.3),
    ),
}
# MacKinnon's approximation, as statsmodels.tsa.adfvalues tabulates it: the least t, the t at which one
# polynomial gives way to the other, the greatest t, and the two polynomials for the normal quantile of p.
_SURFACES = {
    "constant": (-18.83, -1.61, 2.74, (2.1659, 1.4412, 0.038269), (1.7339, 0.93202, -0.12745, -0.010368)),
    "trend": (-16.18, -2.89, 0.70, (3.2512, 1.6047, 0.049588), (2.5261, 0.61654, -0.37956, -0.060285)),
}


def critical_values(statistic: str, case: str, nobs: float) -> list[float]:
    """Of "t" or "rho", at 1%, 5% and 10%, interpolated in the sample size."""
    return [float(np.interp(nobs, _SIZES, row[:-1], right=row[-1])) for row in _CRITICAL[statistic, case]]


def mackinnon_p(t: float, case: str) -> float:
    least, switch, greatest, lower, upper = _SURFACES[case]
    if t < least or t > greatest:
        return float(t > greatest)
    return float(normal_cdf(np.polyval((lower if t <= switch else upper)[::-1], t)))


def phillips_perron(
    slope: float, error: float, residuals: Floats, df: float, lags: int
) -> tuple[float, float]:
    """Z(rho) and Z(t), from the regression of a series on its lag. `residuals` has NaN in gaps."""
    count = len(residuals)
    nobs, squares = total(
        count, lambda part: (np.isfinite(residuals[part]).sum(), np.nansum(residuals[part] ** 2))
    )
    short_run = squares / nobs
    long_run = (
        bartlett_products(lambda part: np.nan_to_num(residuals[None, part]), count, 1, lags)[0, 0] / nobs
    )
    scaled, excess = nobs * error / np.sqrt(squares / df), (long_run - short_run) / 2
    return (
        float(nobs * (slope - 1) - scaled**2 * excess),
        float((np.sqrt(short_run) * (slope - 1) / error - scaled * excess) / np.sqrt(long_run)),
    )
