"""Calibration and cut-offs: fitted on validation predictions, with no further fit of the model."""

from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
from sklearn.isotonic import IsotonicRegression

from bakeoff._sklearn_compat import SigmoidCalibration
from bakeoff.scoring import confusion, metrics
from bakeoff.scoring.catalogue import describe
from bakeoff.scoring.predictions import Predictions, from_probabilities
from bakeoff.study.schema import Reaching

_CUTOFFS_TRIED = 100


@dataclass
class Adjustment:
    """Platt (1999) or isotonic calibration of each class against the rest, then a cut-off.

    A model with scores but no probabilities gets Platt's beside its own labels and scores.
    """

    calibration: str
    cutoff: float | str | Reaching | None
    metric: str
    calibrators: list[Any] = field(default_factory=list)
    threshold: float | None = None
    # With these, the label is the class whose probability most exceeds its share.
    class_shares: np.ndarray | None = None

    def fit(self, predictions: Predictions, y: np.ndarray) -> Self:
        if predictions.classes_ is None:
            return self
        responses = predictions.responses
        lacks_probabilities = "predict_proba" not in responses and "decision_function" in responses
        if self.calibration != "none" or lacks_probabilities:
            scores = _scores(predictions)
            codes = predictions.classes_[-scores.shape[1] :]
            self.calibrators = [
                self._calibrator().fit(column, (y == code).astype(int))
                for code, column in zip(codes, scores.T, strict=True)
            ]
        if self.cutoff == "balanced":
            counts = np.bincount(y, minlength=len(predictions.classes_))
            self.class_shares = np.where(counts, counts / len(y), np.inf)
        elif self.cutoff == "tuned":
            self.threshold = self._best_threshold(self._calibrated(predictions), y)
        elif isinstance(self.cutoff, Reaching):
            chances = self._calibrated(predictions).responses["predict_proba"][y == 1, 1]
            missed = 1 - self.cutoff.sensitivity
            self.threshold = (
                float(np.quantile(chances, missed, method="lower")) if len(chances) else 0
            )
        elif self.cutoff is not None:
            self.threshold = float(self.cutoff)
        return self

    def apply(self, predictions: Predictions) -> Predictions:
        calibrated = self._calibrated(predictions)
        if self.class_shares is not None and "predict_proba" in calibrated.responses:
            labels = (calibrated.responses["predict_proba"] / self.class_shares).argmax(axis=1)
            return Predictions(calibrated.responses | {"predict": labels}, calibrated.classes_)
        return calibrated if self.threshold is None else _cut(calibrated, self.threshold)

    def flag_share(self, predictions: Predictions, share: float) -> None:
        """Move the cut-off to where it flags this share of these rows, or as near as ties allow."""
        chances = self._calibrated(predictions).responses["predict_proba"][:, 1]
        tried, counts = np.unique(chances, return_counts=True)
        flagged = np.cumsum(counts[::-1])[::-1] / len(chances)
        self.threshold = float(tried[np.abs(flagged - share).argmin()])

    def _calibrator(self) -> Any:
        if self.calibration == "isotonic":
            return IsotonicRegression(out_of_bounds="clip")
        return SigmoidCalibration()

    def _calibrated(self, predictions: Predictions) -> Predictions:
        if not self.calibrators or predictions.classes_ is None:
            return predictions
        columns = zip(self.calibrators, _scores(predictions).T, strict=True)
        chances = np.column_stack([calibrator.predict(column) for calibrator, column in columns])
        chances = chances.astype(float).clip(0, 1)
        if chances.shape[1] == 1:
            chances = np.hstack([1 - chances, chances])
        else:
            chances[chances.sum(axis=1) == 0] = 1
            chances /= chances.sum(axis=1, keepdims=True)
        if self.calibration == "none":
            responses = predictions.responses | {"predict_proba": chances}
            return Predictions(responses, predictions.classes_)
        return from_probabilities(chances, predictions.classes_)

    def _best_threshold(self, predictions: Predictions, y: np.ndarray) -> float:
        by_labels = metrics.needs(self.metric, 2) == "labels"
        metric = self.metric if by_labels else "balanced_accuracy"
        chances = predictions.responses["predict_proba"][:, 1]
        tried = np.unique(np.quantile(chances, np.linspace(0, 1, _CUTOFFS_TRIED)))
        if metric in confusion.FORMULAS and 0 < y.mean() < 1:
            with np.errstate(invalid="ignore"):  # 0/0 scores 0, as in scikit-learn
                merits = confusion.FORMULAS[metric](*confusion.counts(y, chances, tried))
            return float(tried[np.nan_to_num(merits).argmax()])
        direction = describe(metric).direction
        scores = [direction * metrics.score(metric, _cut(predictions, at), y) for at in tried]
        return float(tried[np.nan_to_num(scores, nan=-np.inf).argmax()])


def _scores(predictions: Predictions) -> np.ndarray:
    """One column per class, or class 1's alone if there are two."""
    scores = predictions.responses.get("decision_function")
    if scores is None:
        scores = predictions.responses["predict_proba"]
    scores = scores.reshape(len(scores), -1)
    return scores[:, 1:] if scores.shape[1] == 2 else scores


def _cut(predictions: Predictions, threshold: float) -> Predictions:
    labels = (predictions.responses["predict_proba"][:, 1] >= threshold).astype(int)
    return Predictions(predictions.responses | {"predict": labels}, predictions.classes_)
