"""Two-class metrics as formulas in the counts of true and false negatives and positives."""

from collections.abc import Callable
from typing import Any

import numpy as np

# Each takes numbers or arrays.
Formula = Callable[[Any, Any, Any, Any], Any]

FORMULAS: dict[str, Formula] = {
    "accuracy": lambda tn, fn, fp, tp: (tn + tp) / (tn + fn + fp + tp),
    "balanced_accuracy": lambda tn, fn, fp, tp: (tn / (tn + fp) + tp / (tp + fn)) / 2,
    "f1": lambda tn, fn, fp, tp: 2 * tp / (2 * tp + fp + fn),
    "precision": lambda tn, fn, fp, tp: tp / (tp + fp),
    "recall": lambda tn, fn, fp, tp: tp / (tp + fn),
    "sensitivity": lambda tn, fn, fp, tp: tp / (tp + fn),
    "specificity": lambda tn, fn, fp, tp: tn / (tn + fp),
    "npv": lambda tn, fn, fp, tp: tn / (tn + fn),
    "mcc": lambda tn, fn, fp, tp: (
        (tp * tn - fp * fn) / np.sqrt((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn))
    ),
}


def counts(y: np.ndarray, chances: np.ndarray, cutoffs: np.ndarray) -> list[np.ndarray]:
    """A formula's four arguments at each cut-off, which flags the rows that reach it."""
    by_class = [np.sort(chances[y == code]) for code in (0, 1)]
    below = [np.searchsorted(rows, cutoffs).astype(float) for rows in by_class]
    return below + [len(rows) - missed for rows, missed in zip(by_class, below, strict=True)]
