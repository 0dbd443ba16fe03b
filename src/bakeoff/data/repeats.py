"""Finds rows that are copies of one another."""

import numpy as np
import pandas as pd

# Fewer copies than this cannot move a score by a point.
_WORTH_NOTICE = 0.01


def copied_rows(X: np.ndarray) -> np.ndarray | None:
    """A code per row that copies share, or None if repeats are rare or arise naturally.

    Where rows coincide by chance, as in a table of few discrete columns, rows that differ in just
    one column are at least as common. Copies stand alone.
    """

    def hashed(at: int) -> np.ndarray:
        return np.asarray(pd.util.hash_array(pd.util.hash_array(X[:, at] + 0.0) + np.uint64(at)))

    totals = np.zeros(len(X), np.uint64)
    for at in range(X.shape[1]):
        totals += hashed(at)
    _, first, codes, counts = np.unique(
        totals, return_index=True, return_inverse=True, return_counts=True
    )
    if len(X) - len(first) < max(3, _WORTH_NOTICE * len(X)):
        return None
    near = np.zeros(len(first), bool)
    for at in range(X.shape[1]):
        near |= pd.Series((totals - hashed(at))[first]).duplicated(keep=False).to_numpy()
    return None if near[counts > 1].mean() >= 0.5 else np.asarray(codes)
