"""Correlations of a series with its own past. A series has one value a period, and NaN in gaps."""

from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from interp.stats.arrays import Floats, Ints, blocks
from interp.stats.blockwise import add_up, assembled, block_size, computed, total
from interp.stats.least_squares import factorize, independent_columns, solve, triangle_of


def autocorrelations(series: Floats, lags: int) -> Floats:
    """Over the pairs that are there."""
    mean = _mean(series)

    def products(part: slice) -> Floats:
        filled = np.nan_to_num(_with_past(series, part, lags) - mean)
        return np.array([filled[lags:] @ filled[lags - lag : len(filled) - lag] for lag in range(lags + 1)])

    sums = total(len(series), products)
    correlations: Floats = sums[1:] / sums[0]
    return correlations


def _mean(series: Floats) -> float:
    values, count = total(
        len(series), lambda part: (np.nansum(series[part]), np.isfinite(series[part]).sum())
    )
    return float(values / count)


def _with_past(series: Floats, part: slice, lags: int) -> Floats:
    """A block, after the periods before it."""
    return np.append(
        np.full(max(lags - part.start, 0), np.nan), series[max(part.start - lags, 0) : part.stop]
    )


def ljung_box(correlations: Floats, nobs: int) -> Floats:
    """The portmanteau statistic through each lag."""
    return nobs * (nobs + 2.0) * np.cumsum(correlations**2 / (nobs - np.arange(1, len(correlations) + 1)))


def bartlett_errors(correlations: Floats, nobs: int) -> Floats:
    """The standard error at each lag q, were the series a moving average of order q - 1."""
    return np.sqrt((1 + 2 * (np.cumsum(correlations**2) - correlations**2)) / nobs)


def regression_partials(series: Floats, lags: int) -> Floats:
    """The last slope of each autoregression, fitted with a constant to every period that it can use."""
    mean = _mean(series)

    def known_past(part: slice) -> Ints:
        values = _with_past(series, part, lags)
        periods = np.arange(len(values))
        runs = periods - np.maximum.accumulate(np.where(np.isnan(values), periods, -1))
        return np.clip(runs[lags:] - 1, 0, lags)

    def longest(part: slice, out: Floats) -> None:
        values = np.nan_to_num(_with_past(series, part, lags) - mean)
        out[0], out[1:-1], out[-1] = 1, sliding_window_view(values[:-1], out.shape[1])[::-1], values[lags:]

    depths = assembled(len(series), known_past, np.min_scalar_type(lags))
    complete = computed(len(series), lambda places: (depths[places] == lags).astype(float))
    triangle, _, nobs = factorize(longest, len(series), lags + 2, complete, centre=False)
    partials = np.full(lags, np.nan)
    # From the longest lag down, each regression drops a column of the last one's factor and gains some rows.
    for lag in range(lags, 0, -1):
        if lag < lags:
            rows, triangle = np.flatnonzero(depths == lag), np.delete(triangle, -2, axis=1)
            if len(rows):
                gained = factorize(
                    partial(_fill_lags, series, mean, rows), len(rows), lag + 2, None, centre=False
                )
                triangle = np.vstack([triangle, gained.triangle])
            triangle, nobs = triangle_of(triangle), nobs + len(rows)
        keep = independent_columns(triangle[:-1, :-1], in_order=True)
        if nobs > lag and keep[-1]:
            partials[lag - 1] = solve(triangle, keep).slopes[-1]
    return partials


def _fill_lags(series: Floats, mean: float, rows: Ints, part: slice, out: Floats) -> None:
    """The constant, the lags and the series itself."""
    out[0], out[1:] = 1, series[rows[part] - np.roll(np.arange(len(out) - 1), -1)[:, None]] - mean


def yule_walker_partials(correlations: Floats) -> Floats:
    """By the recursion of Durbin and Levinson."""
    slopes, partials = np.zeros(0), []
    for lag, correlation in enumerate(correlations):
        earlier = correlations[:lag]
        last = (correlation - slopes @ earlier[::-1]) / (1 - slopes @ earlier)
        slopes = np.append(slopes - last * slopes[::-1], last)
        partials.append(last)
    return np.array(partials)


def bartlett_products(scores_at: Callable[[slice], Floats], count: int, width: int, lags: int) -> Floats:
    """Newey and West's sum of weighted cross products.

    `scores_at` has a column for each period that a block of rows spans, with zeros where there is no row.
    """

    def of_block(part: slice) -> Floats:
        start = max(part.start - lags, 0)
        products = _window_products(scores_at(slice(start, part.stop)), lags)
        if start < part.start:  # pairs of earlier rows belong to their own block
            products -= _window_products(scores_at(slice(start, part.start)), lags)
        return products

    return add_up(blocks(count, max(block_size(4 * width), 4 * lags)), of_block)


def _window_products(scores: Floats, lags: int) -> Floats:
    # Two periods share lags + 1 - distance of the windows of lags + 1 periods, which is Bartlett's weight.
    totals = np.cumsum(np.pad(scores, ((0, 0), (lags + 1, lags))), axis=1)
    windows = totals[:, lags + 1 :] - totals[:, : -lags - 1]
    products: Floats = windows @ windows.T / (lags + 1)
    return products
