"""Scores stored predictions. Classes are codes from 0, and class 1 is the positive one."""

import warnings
from functools import cache
from typing import Any

import numpy as np
from sklearn import config_context, metrics

from bakeoff._sklearn_compat import response_methods
from bakeoff.errors import BakeoffError
from bakeoff.scoring.catalogue import Own, describe
from bakeoff.scoring.predictions import Predictions


@cache
def scorer(name: str, n_classes: int) -> Any:
    """A scikit-learn scorer: greater is better. `n_classes` is 0 for a quantity."""
    entry = describe(name)
    chosen = entry.multiclass if n_classes > 2 and entry.multiclass else entry.scorer or name
    if n_classes > 2 and entry.two_classes_only:
        raise BakeoffError(
            f"The metric {name!r} needs two classes, and there are {n_classes}. "
            "Name the `positive` labels, or remove the metric."
        )
    signed = {"greater_is_better": not entry.lower_is_better}
    if isinstance(chosen, Own):
        return metrics.make_scorer(chosen.function, response_method=chosen.responses, **signed)
    losses = {"neg_log_loss": metrics.log_loss, "neg_brier_score": metrics.brier_score_loss}
    if chosen in losses:  # naming every label keeps the columns aligned on rows that lack a class
        return metrics.make_scorer(
            losses[chosen],
            response_method="predict_proba",
            greater_is_better=False,
            labels=list(range(n_classes)),
        )
    return metrics.get_scorer(chosen)


def needs(name: str, n_classes: int) -> str:
    """What the metric is computed from: "labels", "probabilities" or any "scores"."""
    preferred = response_methods(scorer(name, n_classes))[0]
    return {"predict": "labels", "predict_proba": "probabilities"}.get(preferred, "scores")


def score(name: str, predictions: Predictions, y: np.ndarray) -> float:
    """The metric as it is reported; NaN where these rows do not define it."""
    if name == "accuracy":
        return predictions.accuracy(y)
    n_classes = 0 if predictions.classes_ is None else len(predictions.classes_)
    with warnings.catch_warnings(), config_context(skip_parameter_validation=True):
        warnings.simplefilter("ignore")
        try:
            merit = float(scorer(name, n_classes)(predictions, None, y))
            return describe(name).direction * merit + 0.0
        except ValueError:
            if len(np.unique(y)) < n_classes:
                return np.nan
            raise


def mean(scores: Any) -> float:
    """The mean over the folds on which a metric is defined."""
    values = np.asarray(scores, dtype=float)
    defined = values[~np.isnan(values)]
    return float(defined.mean()) if len(defined) else np.nan
