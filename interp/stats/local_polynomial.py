"""Kernel-weighted local polynomials (Fan and Gijbels, 1996)."""

import math
from typing import NamedTuple

import numpy as np
from numpy.polynomial import Polynomial
from numpy.polynomial.legendre import leggauss
from numpy.polynomial.polynomial import polyvander

from interp.stats.arrays import Floats, Rows, count_rows, rows_within
from interp.stats.blockwise import total
from interp.stats.kernels import Kernel
from interp.stats.least_squares import factorize, solve


class _Window(NamedTuple):
    near: slice
    inverse: Floats  # of X'WX, where X has powers of the scaled distance
    b: Floats
    weight: float
    kernelled: Floats  # X'WKX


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
        return float(window.b[0]), float(window.inverse[0] @ window.kernelled @ window.inverse[0])

    def error_variance(self, point: float, width: float) -> float:
        """From the residuals of a local fit of two more degrees."""
        window = self._window(point, width, self.degree + 2)
        if window is None:
            return math.nan
        near, inverse, b, weight, kernelled = window

        def squares(part: slice) -> float:
            design, y, weights, _ = self._block(point, width, len(b), rows_within(near, part))
            return float(weights @ (y - b @ design) ** 2)

        df = weight - np.sum(inverse * kernelled)
        return float(total(count_rows(near), squares) / df) if df > 1e-9 * weight else math.nan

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

    def _block(
        self, point: float, width: float, powers: int, rows: Rows
    ) -> tuple[Floats, Floats, Floats, Floats]:
        """Powers of the scaled distance, the outcomes, their weights, and the kernel's share of those."""
        z = (self.x[rows] - point) / width
        kernel = np.maximum(self.kernel.at(z), 0)
        return (
            np.asarray(polyvander(z, powers - 1).T, float),
            self.y[rows],
            kernel * self.weights[rows],
            kernel,
        )

    def _window(self, point: float, width: float, degree: int) -> _Window | None:
        near = slice(*np.searchsorted(self.x, point + np.array([-1, 1]) * width * self.kernel.reach))

        def sums(part: slice) -> tuple[int, Floats, Floats, Floats]:
            design, y, weights, kernel = self._block(
                point, width, degree + 1, rows := rows_within(near, part)
            )
            before = self.x[near.start + part.start - 1] if part.start else np.nan
            distinct = np.count_nonzero((np.diff(self.x[rows], prepend=before) != 0) & (kernel > 0))
            weighted = design * weights
            return int(distinct), weighted @ design.T, weighted @ y, (weighted * kernel) @ design.T

        distinct, products, moments, kernelled = total(count_rows(near), sums, degree + 8)
        if distinct <= degree:
            return None
        try:
            inverse = np.linalg.inv(products).astype(float)
        except np.linalg.LinAlgError:
            return None
        return _Window(near, inverse, inverse @ moments, products[0, 0], kernelled)


def _kernel_constant(kernel: Kernel, degree: int) -> float:
    """C(K) of equation 3.20 to the power 2 degree + 3, by quadrature over the equivalent kernel."""
    nodes, sizes = leggauss(200)
    half = (nodes + 1) * kernel.reach / 2
    z, sizes = np.concatenate([-half, half]), np.tile(sizes * kernel.reach / 2, 2)
    design, density = np.vander(z, degree + 1, increasing=True), kernel.at(z)
    equivalent = design @ np.linalg.inv((design.T * (sizes * density)) @ design)[0] * density
    bias = sizes @ (z ** (degree + 1) * equivalent)
    return float(math.factorial(degree + 1) ** 2 * (sizes @ equivalent**2) / (2 * (degree + 1) * bias**2))
