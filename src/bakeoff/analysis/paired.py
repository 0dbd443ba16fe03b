"""Inference on one data set, from test sets whose training rows overlap.

The variance of a mean over k test sets, each a share f of the table, is the larger of two:

- Nadeau and Bengio's (2003), from the spread s² between the sets: s² (1/k + test / training rows);
- one from the variance v that a set's own rows show: v (1/k + (1 - 1/k) f).

The Student distribution that goes with it is also the posterior of Corani and Benavoli (2015).
"""

from collections import defaultdict
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy import stats

from bakeoff.analysis.fold_scores import score_if_defined
from bakeoff.analysis.influence import influences
from bakeoff.scoring.catalogue import describe
from bakeoff.scoring.stored import Block, pooled

LEVEL = 0.05
# Scores that agree to this many decimals are tied.
TIE_DIGITS = 12
_FEWEST_UNITS = 3


@dataclass
class Resample:
    """A score on one set of test rows."""

    score: float
    influences: np.ndarray
    # Each test row's number, and its group or else its number again. Both are in row order.
    rows: np.ndarray
    units: np.ndarray
    training_rows: int
    # Its rows were each predicted by a fit on all the others.
    is_pooled: bool = False

    @classmethod
    def of(cls, metric: str, blocks: list[Block], training_rows: int) -> Self:
        predictions, truth = pooled(blocks)
        rows = np.concatenate([block.rows for block in blocks])
        units = np.concatenate([b.rows if b.groups is None else b.groups for b in blocks])
        score = score_if_defined(metric, predictions, truth)
        terms = np.empty(0) if np.isnan(score) else influences(metric, predictions, truth, units)
        order = np.argsort(rows)
        return cls(score, terms, rows[order], units[order], training_rows, len(blocks) > 1)


def differences(first: list[Resample], second: list[Resample]) -> list[Resample] | None:
    """None unless both were tested on the same rows."""
    if len(first) != len(second):
        return None
    found = []
    for ours, theirs in zip(first, second, strict=True):
        if not (
            np.array_equal(ours.rows, theirs.rows) and np.array_equal(ours.units, theirs.units)
        ):
            return None
        are_aligned = len(ours.influences) == len(theirs.influences)
        terms = ours.influences - theirs.influences if are_aligned else np.empty(0)
        found.append(replace(ours, score=ours.score - theirs.score, influences=terms))
    return found


@dataclass
class Difference:
    """The p-value, and the probabilities that the first is better, practically equal or worse."""

    p: float
    better: float
    equal: float
    worse: float


@dataclass
class Estimate:
    mean: float
    error: float
    degrees_of_freedom: float

    def interval(self) -> tuple[float, float]:
        half = stats.t.ppf(1 - LEVEL / 2, self.degrees_of_freedom) * self.error
        return self.mean - half, self.mean + half

    def score_interval(self, metric: str) -> tuple[float, float]:
        """Within what the metric can take. Errors are skewed, so theirs is that of a logarithm."""
        entry = describe(metric)
        if entry.has_units and self.mean > 0:
            logged = replace(self, mean=np.log(self.mean), error=self.error / self.mean)
            return tuple(np.exp(logged.interval()))
        return tuple(np.clip(self.interval(), *entry.bounds))

    def compare(self, direction: int, negligible: float) -> Difference:
        """Of a difference. `direction` is -1 if lower is better."""
        mean = direction * self.mean
        limits = np.array([-abs(mean), -negligible - mean, negligible - mean]) / self.error
        tail, below, not_above = stats.t.cdf(limits, self.degrees_of_freedom)
        return Difference(2 * tail, 1 - not_above, not_above - below, below)


def estimate(resamples: list[Resample]) -> Estimate | None:
    """None where the test rows are too few, or too alike, to show how large the noise is."""
    defined = [each for each in resamples if not np.isnan(each.score)]
    if not (sets := _distinct(defined)):
        return None
    k, tested = len(sets), np.mean([len(each.rows) for each in sets])
    trained = np.mean([each.training_rows for each in sets])
    between = (
        np.var([each.score for each in sets], ddof=1) * (1 / k + tested / trained) if k > 1 else 0
    )
    within = np.mean([each.influences @ each.influences for each in sets])
    # Leave-one-out is n test sets of one unit, for which the same factor comes to about 2.
    within *= 2 if sets[0].is_pooled else 1 / k + (1 - 1 / k) * tested / (tested + trained)
    n_units = _effective_units(sets)
    error = float(np.sqrt(max(between, within)))
    if n_units < _FEWEST_UNITS or not round(error, TIE_DIGITS):
        return None
    return Estimate(float(np.mean([each.score for each in defined])), error, n_units - 1)


def _distinct(resamples: list[Resample]) -> list[Resample]:
    """Resamples with the same test rows count once, by their mean."""
    alike = defaultdict(list)
    for each in resamples:
        alike[each.rows.tobytes(), len(each.influences)].append(each)
    return [
        replace(
            same[0],
            score=float(np.mean([each.score for each in same])),
            influences=np.mean([each.influences for each in same], axis=0),
        )
        for same in alike.values()
    ]


def _effective_units(sets: list[Resample]) -> float:
    """Groups of unequal size count for less, unless each is a test set of its own."""
    rows = np.concatenate([each.rows for each in sets])
    units = np.concatenate([each.units for each in sets])[np.unique(rows, return_index=True)[1]]
    sizes = np.unique(units, return_counts=True)[1]
    n_terms = sum(max(1, len(each.influences)) for each in sets)
    effective = max(float(sizes.sum() ** 2 / (sizes @ sizes)), len(sets), _FEWEST_UNITS)
    return float(min(effective, len(sizes), n_terms))


def holm(p_values: np.ndarray) -> np.ndarray:
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1)
