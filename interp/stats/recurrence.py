"""Recurrences that need no loop in Python."""

import numpy as np

from interp.stats.arrays import Floats, Ints, Mask, blocks

_BLOCK_ROWS = 1 << 15


def chain_ends(links: Ints) -> Ints:
    """Where following `links` from each place ends: at a place that links to itself. None leads forward."""
    ends = links.copy()
    moving = np.flatnonzero(ends[ends] != ends)
    while len(moving):  # each pass doubles the distance covered
        reached = ends[ends[moving]]
        ends[moving] = reached
        moving = moving[ends[reached] != reached]
    return ends


def linear_recurrence(slopes: Floats, terms: Floats, restarts: Mask, before: Floats) -> Floats:
    """y[i] = slopes[i] y[i-1] + terms[i]. At `restarts`, which include 0, before[i] stands for y[i-1]."""
    from scipy.linalg.blas import dtbsv

    result = np.array(terms)
    band = np.zeros((2, _BLOCK_ROWS), order="F")
    for part in blocks(len(terms), _BLOCK_ROWS):
        values, slope, fresh = result[part], slopes[part], np.flatnonzero(restarts[part])
        values[fresh] += slope[fresh] * before[part][fresh]
        if not restarts[part.start]:
            values[0] += slope[0] * result[part.start - 1]
        # Forward substitution in a unit bidiagonal matrix is this very recurrence.
        np.negative(slope[1:], out=band[1, : len(values) - 1])
        band[1, fresh - 1] = 0
        result[part] = dtbsv(1, band[:, : len(values)], values, lower=1, diag=1, overwrite_x=1)
    return result
