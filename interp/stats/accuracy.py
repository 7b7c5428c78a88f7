"""How close predictions come to outcomes."""

from collections.abc import Callable

import numpy as np

from interp.stats.arrays import Floats
from interp.stats.blockwise import part_of, total
from interp.stats.roc import Roc


def regression_accuracy(y: Floats, fitted: Floats, weights: Floats | None) -> dict[str, float]:
    def mean(per_row: Callable[[slice], Floats]) -> float:
        shares = 1 / len(y) if weights is None else weights / weights.sum()
        return total(len(y), lambda part: float(np.sum(per_row(part) * part_of(shares, part))))

    centre, mse = mean(y.__getitem__), mean(lambda part: (y[part] - fitted[part]) ** 2)
    variance = mean(lambda part: (y[part] - centre) ** 2) if y.min() < y.max() else 0
    return {
        "rmse": mse**0.5,
        "mse": mse,
        "mae": mean(lambda part: abs(y[part] - fitted[part])),
        "r2": 1 - mse / variance if variance else np.nan,
    }


def classification_accuracy(y: Floats, p: Floats, weights: Floats | None, cutoff: float) -> dict[str, float]:
    """The base rate is the accuracy of always guessing the commoner outcome."""
    is_positive = y != 0
    tn, fp, fn, tp = np.bincount(2 * is_positive + (p >= cutoff), weights, 4).astype(float)
    total = tn + fp + fn + tp
    return {
        "accuracy": (tn + tp) / total,
        "baserate": max(tn + fp, fn + tp) / total,
        "sensitivity": tp / (tp + fn),
        "specificity": tn / (tn + fp),
        "auc": Roc.of(is_positive, p, weights).area,
        "brier": float(np.average((is_positive - p) ** 2, weights=weights)),
        "tp": tp,
        "fn": fn,
        "fp": fp,
        "tn": tn,
    }
