"""What a fitted model said about some rows, in a form that scikit-learn's scorers accept."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from sklearn.svm import SVC
from sklearn.utils import Tags, TargetTags

# In this order `predict` can reuse the scores that it is derived from.
METHODS = ("decision_function", "predict_proba", "predict")
_NEVER = -1e9
_SUM_TOLERANCE = 0.01


@dataclass
class Predictions:
    """Stands in for a fitted model: each stored response is a method that ignores its input."""

    responses: dict[str, np.ndarray]
    classes_: np.ndarray | None = None

    def __getattr__(self, name: str) -> Callable[[Any], np.ndarray]:
        if name not in METHODS or name not in self.responses:
            raise AttributeError(name)

        def method(_: Any) -> np.ndarray:
            return self.responses[name]

        method.__name__ = name  # scorers tell the kinds of response apart by it
        return method

    def __sklearn_tags__(self) -> Tags:
        kind = "regressor" if self.classes_ is None else "classifier"
        return Tags(estimator_type=kind, target_tags=TargetTags(required=True))

    def __len__(self) -> int:
        return len(self.responses["predict"])

    def accuracy(self, y: Any) -> float:
        """scikit-learn's figure without its checks, which can take longer than a shared fit."""
        return float(np.mean(self.responses["predict"] == np.asarray(y)))

    def check(self, n_rows: int, n_classes: int) -> None:
        """Refuse what no metric could use, so that the model at fault is the one that fails."""
        guesses, chances = self.responses.get("predict"), self.responses.get("predict_proba")
        if guesses is None or guesses.size != n_rows:
            raise ValueError(f"predict must give one value for each of the {n_rows} rows")
        if n_classes and not np.isin(guesses, range(n_classes)).all():
            raise ValueError(f"predict must give the class codes of y, 0 to {n_classes - 1}")
        if not np.isfinite(guesses.astype(float)).all():
            raise ValueError("predict gave NaN or an infinity")
        if chances is not None and chances.shape != (n_rows, n_classes):
            raise ValueError(f"predict_proba gave shape {chances.shape}, not {n_rows, n_classes}")
        if chances is not None and not (np.abs(chances.sum(axis=1) - 1) < _SUM_TOLERANCE).all():
            raise ValueError("predict_proba gave rows that are NaN or do not sum to 1")

    def take(self, rows: np.ndarray | slice) -> Predictions:
        return Predictions({k: v[rows] for k, v in self.responses.items()}, self.classes_)

    def aligned(self, seen: np.ndarray, n_classes: int) -> Predictions:
        """Widen the predictions of a model that was fitted on the classes `seen` alone."""
        responses = self.responses | {
            "predict": seen[self.responses["predict"].astype(int).ravel()]
        }
        for name, absent in (("predict_proba", 0.0), ("decision_function", _NEVER)):
            if (scores := self.responses.get(name)) is not None and len(seen) < n_classes:
                wide = np.full((len(scores), n_classes), absent)
                wide[:, seen] = np.column_stack([-scores, scores]) if scores.ndim == 1 else scores
                responses[name] = wide
        return Predictions(responses, np.arange(n_classes))


@dataclass
class Outcome:
    """One candidate fitted once, with one `Predictions` per query table."""

    predictions: list[Predictions] = field(default_factory=list)
    error: Exception | None = None
    converged: bool = True
    seconds: float = 0.0
    engine: str = "library"
    coefficients: np.ndarray | None = None
    # What went wrong in a shortcut, if the library had to fit the candidate after all.
    fault: str | None = None
    # The fitted models, one per fold, if they were asked for.
    fits: list[Any] = field(default_factory=list)


def concatenate(parts: Sequence[Predictions]) -> Predictions:
    shared = [name for name in METHODS if all(name in part.responses for part in parts)]
    responses = {name: np.concatenate([part.responses[name] for part in parts]) for name in shared}
    return Predictions(responses, parts[0].classes_)


def from_probabilities(probabilities: np.ndarray, classes: np.ndarray) -> Predictions:
    labels = classes[probabilities.argmax(axis=1)]
    return Predictions({"predict": labels, "predict_proba": probabilities}, classes)


def respond(model: Any, X: Any, methods: Collection[str], **options: Any) -> Predictions:
    """Ask a fitted model for each of `methods` that it has."""
    responses: dict[str, np.ndarray] = {}
    remembered = []
    try:
        for name in METHODS:
            if name not in methods or not hasattr(model, name):
                continue
            method = getattr(model, name)
            margins = responses.get("decision_function", np.empty((0, 0)))
            if name == "predict" and type(model) is SVC and margins.ndim == 1:
                # libsvm would evaluate every kernel value again to find the same sign.
                responses[name] = model.classes_[(margins >= 0).astype(int)]
                continue
            if name == "predict" and "predict_proba" in responses and _is_booster(model):
                responses[name] = np.asarray(model.classes_)[responses["predict_proba"].argmax(1)]
                continue
            responses[name] = np.asarray(method(X, **options))
            # Ensembles derive each response from the one before; this saves them the extra passes.
            if type(model).__module__.startswith("sklearn.ensemble"):
                setattr(model, name, _remembering(method, X, responses[name]))
                remembered.append(name)
    finally:
        for name in remembered:
            delattr(model, name)
    classes: Any = getattr(model, "classes_", None)  # CatBoost's regressor has an empty array
    return Predictions(responses, classes if np.size(classes) else None)


def _is_booster(model: Any) -> bool:
    """Its label is its likeliest class, and it would walk every tree again to find it."""
    return type(model).__module__.startswith(("lightgbm.", "catboost."))


def _remembering(method: Callable[[Any], Any], X: Any, answer: np.ndarray) -> Callable[[Any], Any]:
    return lambda rows: answer.copy() if rows is X else method(rows)
