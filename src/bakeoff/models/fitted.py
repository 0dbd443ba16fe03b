"""A fitted pipeline in the parts that were fitted, and the mean of several."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from bakeoff.models import boosting
from bakeoff.scoring.predictions import METHODS, Predictions, from_probabilities, respond


@dataclass
class Fitted:
    model: Any
    steps: Any = None
    # The transformer of the target, if the model was fitted on a transformed one.
    target: Any = None
    # The class codes that it was fitted on, of `n_classes`.
    seen: np.ndarray | None = None
    n_classes: int = 0

    def predict(self, X: Any, methods: Collection[str] = METHODS) -> Predictions:
        said = self._respond(X, methods)
        if self.seen is not None:
            return said.aligned(self.seen, self.n_classes)
        return said if self.target is None else in_own_units(said, self.target)

    def _respond(self, X: Any, methods: Collection[str]) -> Predictions:
        if self.steps is None:
            return respond(self.model, X, methods)
        with boosting.encoded(X, self.steps, self.model) as encoded:
            return respond(self.model, encoded, methods)


def in_own_units(said: Predictions, target: Any) -> Predictions:
    values = target.inverse_transform(said.responses["predict"].reshape(-1, 1))
    return Predictions({"predict": np.asarray(values)[:, 0]})


def mean_prediction(fits: Sequence[Fitted], X: Any) -> Predictions:
    """A mean of probabilities has no use for scores, which would cost each fit a second pass."""
    needs_scores = len(fits) == 1 or not hasattr(fits[0].model, "predict_proba")
    methods = METHODS if needs_scores else ("predict_proba", "predict")
    return average([fit.predict(X, methods) for fit in fits])


def average(parts: Sequence[Predictions], weights: Sequence[float] | None = None) -> Predictions:
    """Of the probabilities if all have them, else of the scores, else of the labels as votes."""
    if len(parts) == 1:
        return parts[0]
    classes = parts[0].classes_

    def mean(method: str) -> np.ndarray | None:
        if not all(method in part.responses for part in parts):
            return None
        values = np.array([part.responses[method] for part in parts], float)
        return np.asarray(np.average(values, axis=0, weights=weights))

    if classes is None:
        return Predictions({"predict": np.asarray(mean("predict"))})
    if (chances := mean("predict_proba")) is not None:
        return from_probabilities(chances / chances.sum(axis=1, keepdims=True), classes)
    if (scores := mean("decision_function")) is not None:
        labels = (scores > 0).astype(int) if scores.ndim == 1 else scores.argmax(axis=1)
        return Predictions({"predict": labels, "decision_function": scores}, classes)
    votes = sum(np.eye(len(classes))[part.responses["predict"]] for part in parts)
    return Predictions({"predict": np.argmax(votes, axis=1)}, classes)
