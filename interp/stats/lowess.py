"""Stata's lowess at every point, in about linear time.

A tricube weight is a polynomial in the distance on each side of its centre, so a window's weighted sums
follow from running sums of powers of x. Those are taken about a point near the centres they serve, which
keeps cancellation small.
"""

import numpy as np

from interp.stats.arrays import Floats, Ints, blocks
from interp.stats.threads import map_threads

_STRETCH = 1.0001  # so that the farthest point of a window keeps a little weight
_BLOCK_POINTS = 2048  # so that their moments stay in cache
_MARK_POINTS = 256
_NEAR = 0.3  # how far a centre may be from its anchor, in half-widths of its window
_LEAST_VARIANCE = 1e-3  # of x in a window, as a share of the centre's squared distance from the anchor


def lowess(x: Floats, y: Floats, bandwidth: float, *, line: bool = True, tricube: bool = True) -> Floats:
    """For ascending x. Windows are centred by rank, and so are shorter at the ends."""
    reach = min(max(int((len(x) * bandwidth - 0.5) / 2), 0), len(x))
    if not reach:
        return y.copy()
    smooth, level = np.empty(len(x)), y.mean()
    waiting = [(start, min(start + reach, len(x))) for start in range(0, len(x), reach)]
    while waiting:
        start, stop = waiting.pop()
        near = slice(max(start - reach, 0), min(stop + reach, len(x)))
        run = _Run(
            x[near], y[near], level, start - near.start, stop - near.start, reach, 12 if tricube else 3
        )
        if not run.smooth(smooth[near], line):
            waiting += [(start, (start + stop) // 2), ((start + stop) // 2, stop)]
    return smooth


class _Run:
    """The points from `start` to `stop`, which share an anchor, among those that their windows cover."""

    def __init__(
        self, x: Floats, y: Floats, level: float, start: int, stop: int, reach: int, powers: int
    ) -> None:
        self._x, self._y, self._level, self._reach, self._powers = x, y, level, reach, powers
        self._anchor = (start + stop) // 2
        self._parts = [
            slice(each, min(each + _BLOCK_POINTS, stop)) for each in range(start, stop, _BLOCK_POINTS)
        ]
        self._unit = max(self._windows(part)[1].max() for part in self._parts) or 1.0

    def smooth(self, out: Floats, line: bool) -> bool:
        """False if the points are too spread out to share the anchor."""
        x, unit = self._x, self._unit
        if any(
            (abs(x[part] - x[self._anchor]) > _NEAR * self._windows(part)[1]).any() for part in self._parts
        ):
            return False
        marks = self._marks()

        def of_block(part: slice) -> bool:
            places, widths = self._windows(part)
            at_lows, at_centres, at_highs = (self._sums_at(each, marks) for each in places)
            # Sums over the whole window, and over its right side less its left.
            moments = np.stack([at_highs - at_lows, at_highs + at_lows - 2 * at_centres], axis=1)
            shifts, scales = (x[part] - x[self._anchor]) / unit, unit / np.where(widths > 0, widths, unit)
            (_, mean_y), (mean_x, mean_xy), (mean_xx, _) = _weighted_means(moments, shifts, scales)
            variance = mean_xx - mean_x**2
            slope = np.where(variance > 0, (mean_xy - mean_x * mean_y) / variance, 0) if line else 0
            out[part] = mean_y - slope * mean_x + self._level
            return not ((variance < _LEAST_VARIANCE * shifts**2).any() and shifts.any())

        return all(map_threads(of_block, self._parts))

    def _windows(self, part: slice) -> tuple[tuple[Ints, Ints, Ints], Floats]:
        """Where they begin, are centred and end, and their half-widths."""
        centres, x = np.arange(part.start, part.stop), self._x
        lows, highs = np.maximum(centres - self._reach, 0), np.minimum(centres + self._reach + 1, len(x))
        return (lows, centres, highs), _STRETCH * np.maximum(x[highs - 1] - x[part], x[part] - x[lows])

    def _terms(self, part: slice) -> Floats:
        """t^p and y t^p, where t is the distance from the anchor."""
        t = (self._x[part] - self._x[self._anchor]) / self._unit
        terms = np.empty((self._powers, 2, len(t)))
        terms[0, 0], terms[0, 1] = 1, self._y[part] - self._level
        for power in range(1, self._powers):
            np.multiply(terms[power - 1], t, out=terms[power])
        return terms

    def _marks(self) -> tuple[Ints, Floats]:
        """Positions so many points apart, among them the anchor and both ends, and the running sums there."""
        count = len(self._x)
        inner = np.arange((self._anchor - 1) % _MARK_POINTS + 1, count, _MARK_POINTS)
        marks = np.concatenate([[0], inner, [count]])

        def between(group: slice) -> Floats:
            bounds = marks[group.start : group.stop + 1]
            return np.add.reduceat(
                self._terms(slice(bounds[0], bounds[-1])), bounds[:-1] - bounds[0], axis=-1
            )

        totals = np.concatenate(
            map_threads(between, blocks(len(marks) - 1, _BLOCK_POINTS // _MARK_POINTS)), -1
        )
        return marks, _outward_sums(totals, int(np.searchsorted(marks, self._anchor)))

    def _sums_at(self, places: Ints, marks: tuple[Ints, Floats]) -> Floats:
        """The running sums at some ascending positions, which go on from the mark on the anchor's side."""
        (positions, sums), low, high = marks, places[0], places[-1]
        if low > self._anchor:
            mark = np.searchsorted(positions, low, "right") - 1
        else:
            mark = np.searchsorted(positions, min(high, self._anchor))
        low, high = min(low, positions[mark]), max(high, positions[mark])
        onward = _outward_sums(self._terms(slice(low, high)), positions[mark] - low)
        return np.asarray(onward.take(places - low, axis=-1) + sums[..., mark, None])


def _weighted_means(moments: Floats, shifts: Floats, scales: Floats) -> Floats:
    """Of 1, t and t^2 about each centre, and of y times them. Moments beyond those mean tricube weights."""
    for power in range(1, len(moments)):  # Pascal's triangle moves the origin to each centre
        moments[power:] -= shifts * moments[power - 1 : -1]
    weighted = moments[:3, 0]
    if len(moments) > 3:
        cube = scales * scales * scales
        weighted = weighted - cube * (
            3 * moments[3:6, 1] - cube * (3 * moments[6:9, 0] - cube * moments[9:, 1])
        )
    means: Floats = weighted / weighted[0, 0]
    return means


def _outward_sums(terms: Floats, anchor: int) -> Floats:
    """Sums up to each position, counted outwards from the anchor."""
    sums = np.zeros((*terms.shape[:-1], terms.shape[-1] + 1))
    np.cumsum(terms[..., anchor:], axis=-1, out=sums[..., anchor + 1 :])
    np.cumsum(-terms[..., :anchor][..., ::-1], axis=-1, out=sums[..., :anchor][..., ::-1])
    return sums
