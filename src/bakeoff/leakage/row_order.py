"""Whether neighbouring rows are alike in a way that the table's sorting does not explain."""

import numpy as np
import pandas as pd
from scipy.stats import rankdata

_ALIKE = 0.1
_FEWEST_PAIRS = 20
_FAR = 20  # rows a twentieth of the table apart are not neighbours


def neighbours_alike(X: np.ndarray, strata: np.ndarray, kinds: list[str]) -> bool:
    """Whether most columns' ranks correlate from one row of a stratum to its next.

    Sorting independent rows makes neighbours alike too, but no more so than rows somewhat further
    apart. So in a sorted table the sort keys are left out, and those rows set the bar.
    """
    keys = _sort_keys(X, strata, kinds)
    near, far, spread = np.zeros((3, X.shape[1]))
    for stratum in np.unique(strata):
        if (size := int((strata == stratum).sum())) > 2:
            ranks = rankdata(X[strata == stratum], axis=0) / size
            lag = max(2, size // _FAR)
            near += size * ((ranks[1:] - ranks[:-1]) ** 2).mean(axis=0)
            far += size * ((ranks[lag:] - ranks[:-lag]) ** 2).mean(axis=0)
            spread += size * 2 * ranks.var(axis=0)
    judged = (spread > 1e-9) & ~keys & np.not_equal(kinds, "target")
    likeness = ((far if keys.any() else spread) - near)[judged] / spread[judged]
    return bool(judged.any() and np.median(likeness) > max(_ALIKE, 3 / np.sqrt(len(X))))


def _sort_keys(X: np.ndarray, strata: np.ndarray, kinds: list[str]) -> np.ndarray:
    """The columns that each stratum is sorted by, one within another. Time order does not count."""
    order = np.argsort(strata, kind="stable")
    X = X.copy()
    for at in np.flatnonzero(np.equal(kinds, "category")):  # in whatever order their levels come
        X[:, at] = pd.factorize(X[:, at])[0]
    steps = np.sign(np.diff(X[order], axis=0))[np.diff(strata[order]) == 0]
    keys = np.zeros(len(kinds), bool)
    while len(steps) >= _FEWEST_PAIRS:
        found = (steps > 0).any(axis=0) != (steps < 0).any(axis=0)
        if not found.any() or np.equal(kinds, "date")[found].any():
            break
        keys |= found
        steps = steps[~steps[:, found].any(axis=1)]
    return keys


def orders_rows(times: np.ndarray) -> bool:
    """Whether the table is sorted by these dates, or has rows for each step of a regular series."""
    distinct = np.unique(times)
    if np.isnan(times).any() or len(distinct) < _FEWEST_PAIRS:
        return False
    is_sorted = abs(np.corrcoef(rankdata(times), np.arange(len(times)))[0, 1]) > 0.95
    counts = np.unique(times, return_counts=True)[1]
    steps = np.diff(distinct)
    is_regular = np.mean(np.abs(steps / np.median(steps) - 1) < 0.11) > 0.75
    return bool(is_sorted or (is_regular and np.mean(counts == np.median(counts)) > 0.9))
