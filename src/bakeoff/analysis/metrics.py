"""Scores stored predictions. Classes are codes from 0, and class 1 is the positive one."""

import warnings
from functools import cache
from itertools import permutations
from typing import Any

import numpy as np
from scipy.stats import rankdata
from sklearn import metrics

from bakeoff.errors import BakeoffError
from bakeoff.search.predictions import Predictions
from bakeoff.study.metric_names import describe

_SCORES = ("decision_function", "predict_proba")


def hand_till(y: np.ndarray, scores: np.ndarray) -> float:
    """One-against-one AUROC (Hand and Till 2001). Unlike scikit-learn's, it takes any scores."""
    areas = []
    for one, other in permutations(np.unique(y), 2):
        own, rival = scores[y == one, one], scores[y == other, one]
        rank_sum = rankdata(np.concatenate([own, rival]))[: len(own)].sum()
        areas.append((rank_sum - len(own) * (len(own) + 1) / 2) / (len(own) * len(rival)))
    return float(np.mean(areas)) if areas else np.nan


def _precision_at(y: np.ndarray, scores: np.ndarray, top: float) -> float:
    """The share of positives in the `top` highest scores; ties at the edge count in proportion."""
    _, level, sizes = np.unique(-scores, return_inverse=True, return_counts=True)
    hits = np.cumsum(np.bincount(level, weights=y))
    return float(np.interp(top, [0, *np.cumsum(sizes)], [0, *hits]) / top)


def lift(y: np.ndarray, scores: np.ndarray) -> float:
    return _precision_at(y, scores, len(y) / 4) / y.mean() if y.any() else np.nan


def break_even(y: np.ndarray, scores: np.ndarray) -> float:
    """Precision equals recall where as many rows are called positive as there are positives."""
    return _precision_at(y, scores, y.sum()) if y.any() else np.nan


def rms(y: np.ndarray, probabilities: np.ndarray) -> float:
    return float(np.sqrt(np.mean((probabilities - y) ** 2)))


@cache
def scorer(name: str, n_classes: int) -> Any:
    """A scikit-learn scorer: greater is better. `n_classes` is 0 for a quantity."""
    entry = describe(name)
    chosen = entry.multiclass if n_classes > 2 and entry.multiclass else entry.scorer or name
    if n_classes > 2 and chosen in ("lift", "break_even", "rms", "jaccard"):
        raise BakeoffError(
            f"The metric {name!r} needs two classes, and there are {n_classes}. "
            "Name the `positive` labels, or remove the metric."
        )
    errors: dict[str, Any] = {"response_method": "predict_proba", "greater_is_better": False}
    # Naming every label keeps the columns aligned on rows that lack a class.
    labels = list(range(n_classes))
    own = {
        "hand_till": metrics.make_scorer(hand_till, response_method=_SCORES[::-1]),
        "lift": metrics.make_scorer(lift, response_method=_SCORES),
        "break_even": metrics.make_scorer(break_even, response_method=_SCORES),
        "rms": metrics.make_scorer(rms, **errors),
        "neg_log_loss": metrics.make_scorer(metrics.log_loss, labels=labels, **errors),
        "neg_brier_score": metrics.make_scorer(metrics.brier_score_loss, labels=labels, **errors),
    }
    return own.get(chosen) or metrics.get_scorer(chosen)


def needs(name: str, n_classes: int) -> str:
    """What the metric is computed from: "labels", "probabilities" or any "scores"."""
    preferred = np.atleast_1d(scorer(name, n_classes)._response_method)[0]
    return {"predict": "labels", "predict_proba": "probabilities"}.get(preferred, "scores")


def direction(name: str) -> int:
    return -1 if describe(name).lower_is_better else 1


def score(name: str, predictions: Predictions, y: np.ndarray) -> float:
    """The metric as it is reported; NaN where these rows do not define it."""
    if name == "accuracy":
        return predictions.accuracy(y)
    n_classes = 0 if predictions.classes_ is None else len(predictions.classes_)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            return direction(name) * float(scorer(name, n_classes)(predictions, None, y)) + 0.0
        except ValueError:
            if len(np.unique(y)) < n_classes:
                return np.nan
            raise


def mean(scores: Any) -> float:
    """The mean over the folds on which a metric is defined."""
    values = np.asarray(scores, dtype=float)
    defined = values[~np.isnan(values)]
    return float(defined.mean()) if len(defined) else np.nan
