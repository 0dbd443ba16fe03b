"""Inference on one data set, from scores on resamples whose training sets overlap.

The variance is Nadeau and Bengio's (2003): s² (1/k + held-out rows / training rows). The same
Student distribution is the posterior of Corani and Benavoli's (2015) correlated t-test.
"""

from dataclasses import dataclass

import numpy as np
from scipy import stats

LEVEL = 0.05
FEWEST_RESAMPLES = 3


def shows_noise(values: np.ndarray) -> bool:
    return bool(len(values) >= FEWEST_RESAMPLES and np.ptp(values) > 1e-12)


def _standard_error(values: np.ndarray, held_out_ratio: float) -> float:
    return float(np.sqrt(values.var(ddof=1) * (1 / len(values) + held_out_ratio)))


def interval(scores: np.ndarray, held_out_ratio: float) -> tuple[float, float]:
    half = stats.t.ppf(1 - LEVEL / 2, len(scores) - 1) * _standard_error(scores, held_out_ratio)
    return scores.mean() - half, scores.mean() + half


@dataclass
class Difference:
    """The p-value, and the probabilities that the first is better, practically equal or worse."""

    p: float
    better: float
    equal: float
    worse: float


def compare(differences: np.ndarray, held_out_ratio: float, negligible: float) -> Difference | None:
    """None where the resamples are too few, or too alike, to show how large the noise is."""
    if not shows_noise(differences):
        return None
    mean, error = differences.mean(), _standard_error(differences, held_out_ratio)
    limits = np.array([-abs(mean), -negligible - mean, negligible - mean]) / error
    tail, below, not_above = stats.t.cdf(limits, len(differences) - 1)
    return Difference(2 * tail, 1 - not_above, not_above - below, below)


def holm(p_values: np.ndarray) -> np.ndarray:
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1)
