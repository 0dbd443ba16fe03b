"""What reviewers ask of a risk model: calibration, net benefit, and curves with bands."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit

from bakeoff.scoring import confusion

_BOOTSTRAPS, _FEWEST_GROUPS = 200, 20
GRID = np.linspace(0, 1, 101)


@dataclass
class Coefficient:
    value: float
    error: float

    @property
    def interval(self) -> tuple[float, float]:
        return self.value - 1.959964 * self.error, self.value + 1.959964 * self.error


def calibration_line(y: np.ndarray, chances: np.ndarray) -> tuple[Coefficient, Coefficient] | None:
    """The slope, and the intercept with the slope held at 1 (Van Calster et al. 2019).

    None if the probabilities are constant or part the classes, when no slope is finite.
    """
    odds, ones = logit(chances.clip(1e-6, 1 - 1e-6)), np.ones(len(y))
    if not (
        0 < y.mean() < 1
        and odds[y == 1].min() < odds[y == 0].max()
        and odds[y == 0].min() < odds[y == 1].max()
    ):
        return None
    return _logistic(np.column_stack([ones, odds]), y, 0 * odds), _logistic(ones[:, None], y, odds)


def _logistic(X: np.ndarray, y: np.ndarray, offset: np.ndarray) -> Coefficient:
    """The last column's. scikit-learn has neither offsets nor standard errors."""
    weights = np.zeros(X.shape[1])
    for _ in range(60):
        fitted = expit(X @ weights + offset)
        covariance = np.linalg.pinv(X.T * (fitted * (1 - fitted)) @ X)
        step = covariance @ X.T @ (y - fitted)
        weights += step / max(1, np.abs(step).max())
    return Coefficient(weights[-1], np.sqrt(covariance[-1, -1]))


def net_benefit(y: np.ndarray, chances: np.ndarray, thresholds: np.ndarray) -> np.ndarray:
    """Of acting on each row whose probability reaches the threshold (Vickers and Elkin 2006)."""
    _, _, wrong, right = confusion.counts(y, chances, thresholds)
    return np.asarray((right - wrong * thresholds / (1 - thresholds)) / len(y))


def curve_bands(y: np.ndarray, scores: np.ndarray, units: np.ndarray) -> np.ndarray:
    """Pointwise 95% bounds over `GRID`, for the ROC and then the precision-recall curve.

    Groups are resampled where there are enough of them, and otherwise rows.
    """
    codes = np.unique(units, return_inverse=True)[1]
    if codes.max() < _FEWEST_GROUPS:
        codes = np.arange(len(y))
    levels = np.unique(-scores, return_inverse=True)[1]
    random, n_units, curves = np.random.default_rng(0), codes.max() + 1, []
    for _ in range(_BOOTSTRAPS):
        weights = np.bincount(random.integers(n_units, size=n_units), minlength=n_units)[codes]
        hits, misses = (np.cumsum(np.bincount(levels, weights * (y == code))) for code in (1, 0))
        if hits[-1] and misses[-1]:
            recall = hits / hits[-1]
            reached = np.searchsorted(recall, np.maximum(GRID, 1e-9))
            roc = np.interp(GRID, np.r_[0, misses / misses[-1]], np.r_[0, recall])
            curves.append([roc, hits[reached] / (hits + misses)[reached]])
    return np.asarray(np.quantile(curves, [0.025, 0.975], axis=0).swapaxes(0, 1))
