"""Kernel-weighted local polynomials (Fan and Gijbels, 1996)."""

import math
from typing import NamedTuple

import numpy as np
from numpy.polynomial import Polynomial
from numpy.polynomial.legendre import leggauss
from numpy.polynomial.polynomial import polyvander

from interp.stats.arrays import Floats
from interp.stats.blockwise import total
from interp.stats.kernels import Kernel
from interp.stats.least_squares import factorize, solve


class _Window(NamedTuple):
    design: Floats  # powers of the scaled distance, a column for each
    y: Floats
    weights: Floats
    kernel: Floats  # the kernel's share of `weights`
    inverse: Floats  # of X'WX


class LocalPolynomial(NamedTuple):
    x: Floats  # ascending
    y: Floats
    weights: Floats
    kernel: Kernel
    degree: int

    def smooth(self, point: float, width: float) -> tuple[float, float]:
        """The fit at a point, and its variance when the errors have variance one."""
        window = self._window(point, width, self.degree)
        if window is None:
            return math.nan, math.nan
        pulls = window.design @ window.inverse[0] * window.weights
        return float(pulls @ window.y), float(pulls**2 @ (window.kernel / window.weights))

    def error_variance(self, point: float, width: float) -> float:
        """From the residuals of a local fit of two more degrees."""
        window = self._window(point, width, self.degree + 2)
        if window is None:
            return math.nan
        design, y, weights, kernel, inverse = window
        residuals = y - design @ (inverse @ (design.T @ (weights * y)))
        df = weights.sum() - np.sum(inverse * ((design.T * (weights * kernel)) @ design))
        return float(weights @ residuals**2 / df) if df > 1e-9 * weights.sum() else math.nan

    def rule_of_thumb(self) -> float:
        """The bandwidth that would be best if a global polynomial were the truth, over the middle 90%."""
        degree, span = self.degree | 1, float(np.ptp(self.x))  # an even degree borrows from the next odd one
        if not span or len(self.x) <= degree + 4:
            return math.nan
        middle, width = self.x[0] + span / 2, degree + 4

        def fill(part: slice, out: Floats) -> None:
            out[:-1], out[-1] = polyvander((self.x[part] - middle) / (span / 2), width - 1).T, self.y[part]

        root, _, nobs = factorize(fill, len(self.x), width + 1, self.weights, centre=False)
        sizes = np.linalg.norm(root[:, :-1], axis=0)
        if np.linalg.matrix_rank(root[:, :-1] / sizes, rtol=len(self.x) * np.finfo(float).eps) < width:
            return math.nan
        pilot = solve(root, np.ones(width, bool))
        bend = Polynomial(pilot.slopes, self.x[[0, -1]]).deriv(degree + 1)

        def inner_squares(part: slice) -> float:
            return float(
                (self.weights[part] * (abs(self.x[part] - middle) <= 0.45 * span)) @ bend(self.x[part]) ** 2
            )

        variance, roughness = np.divide(pilot.residual_ss, nobs - width), total(len(self.x), inner_squares)
        ratio = _kernel_constant(self.kernel, degree) * variance * 0.9 * span / roughness
        return float(ratio ** (1 / (2 * degree + 3)))

    def _window(self, point: float, width: float, degree: int) -> _Window | None:
        near = slice(*np.searchsorted(self.x, point + np.array([-1, 1]) * width * self.kernel.reach))
        z = (self.x[near] - point) / width
        kernel = self.kernel.at(z)
        used = kernel > 0
        if np.count_nonzero(np.diff(z[used])) + used.any() <= degree:
            return None
        design, weights = np.vander(z[used], degree + 1, increasing=True), (kernel * self.weights[near])[used]
        try:
            inverse = np.linalg.inv((design.T * weights) @ design).astype(float)
        except np.linalg.LinAlgError:
            return None
        return _Window(design, self.y[near][used], weights, kernel[used], inverse)


def _kernel_constant(kernel: Kernel, degree: int) -> float:
    """C(K) of equation 3.20 to the power 2 degree + 3, by quadrature over the equivalent kernel."""
    nodes, sizes = leggauss(200)
    half = (nodes + 1) * kernel.reach / 2
    z, sizes = np.concatenate([-half, half]), np.tile(sizes * kernel.reach / 2, 2)
    design, density = np.vander(z, degree + 1, increasing=True), kernel.at(z)
    equivalent = design @ np.linalg.inv((design.T * (sizes * density)) @ design)[0] * density
    bias = sizes @ (z ** (degree + 1) * equivalent)
    return float(math.factorial(degree + 1) ** 2 * (sizes @ equivalent**2) / (2 * (degree + 1) * bias**2))
