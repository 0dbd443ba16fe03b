"""One entry per metric. scikit-learn's scorers are only named, so that this loads quickly."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import permutations
from math import inf

import numpy as np

from bakeoff.errors import BakeoffError, nearest

CLASSES, QUANTITIES = "classification", "regression"
_SCORES = ("decision_function", "predict_proba")
_LABELS = ("predict",)


@dataclass(frozen=True)
class Own:
    """A function of the truth and the first of these responses that a model has."""

    function: Callable[[np.ndarray, np.ndarray], float]
    responses: tuple[str, ...] = _SCORES


@dataclass(frozen=True)
class Metric:
    title: str
    task: str = CLASSES
    # By default, scikit-learn's scorer of the metric's own name.
    scorer: str | Own | None = None
    # What takes its place with more than two classes.
    multiclass: str | Own | None = None
    two_classes_only: bool = False
    # Reported as a positive error, whose scorer is its negative.
    lower_is_better: bool = False
    percent: bool = False
    bounds: tuple[float, float] = (0, 1)
    # In the target's units, so not comparable between data sets.
    has_units: bool = False

    @property
    def direction(self) -> int:
        return -1 if self.lower_is_better else 1


def hand_till(y: np.ndarray, scores: np.ndarray) -> float:
    """One-against-one AUROC (Hand and Till 2001). Unlike scikit-learn's, it takes any scores."""
    from scipy.stats import rankdata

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


def _share(marked: np.ndarray) -> float:
    return float(marked.mean()) if len(marked) else np.nan


def sensitivity(y: np.ndarray, labels: np.ndarray) -> float:
    return _share(labels[y == 1] == 1)


def specificity(y: np.ndarray, labels: np.ndarray) -> float:
    return _share(labels[y == 0] == 0)


def npv(y: np.ndarray, labels: np.ndarray) -> float:
    return _share(y[labels == 0] == 0)


def _error(title: str, scorer: str) -> Metric:
    return Metric(title, QUANTITIES, scorer, lower_is_better=True, bounds=(0, inf), has_units=True)


METRICS = {
    "accuracy": Metric("accuracy", percent=True),
    "balanced_accuracy": Metric("balanced accuracy", percent=True),
    "roc_auc": Metric("AUROC", multiclass=Own(hand_till, _SCORES[::-1])),
    "f1": Metric("F-score", multiclass="f1_macro"),
    "precision": Metric("precision", multiclass="precision_macro"),
    "recall": Metric("recall", multiclass="recall_macro"),
    "sensitivity": Metric("sensitivity", scorer=Own(sensitivity, _LABELS), two_classes_only=True),
    "specificity": Metric("specificity", scorer=Own(specificity, _LABELS), two_classes_only=True),
    "npv": Metric("negative predictive value", scorer=Own(npv, _LABELS), two_classes_only=True),
    "mcc": Metric("Matthews correlation", scorer="matthews_corrcoef", bounds=(-1, 1)),
    "average_precision": Metric("average precision"),
    "lift": Metric("lift in the top 25%", scorer=Own(lift), two_classes_only=True, bounds=(0, 4)),
    "break_even": Metric("break-even point", scorer=Own(break_even), two_classes_only=True),
    "rms": Metric(
        "RMS error",
        scorer=Own(rms, ("predict_proba",)),
        two_classes_only=True,
        lower_is_better=True,
    ),
    "log_loss": Metric(
        "cross-entropy", scorer="neg_log_loss", lower_is_better=True, bounds=(0, inf)
    ),
    "brier": Metric("Brier score", scorer="neg_brier_score", lower_is_better=True, bounds=(0, 2)),
    "r2": Metric("R²", QUANTITIES, bounds=(-inf, 1)),
    "rmse": _error("RMSE", "neg_root_mean_squared_error"),
    "mse": _error("MSE", "neg_mean_squared_error"),
    "mae": _error("MAE", "neg_mean_absolute_error"),
}
WEIGH_CLASSES_EQUALLY = ("balanced_accuracy", "recall_macro")
_REGRESSION_WORDS = ("error", "deviance", "variance")


def describe(name: str) -> Metric:
    """The entry for a metric, which may also be any of scikit-learn's scorer names."""
    if name in METRICS:
        return METRICS[name]
    from sklearn.metrics import get_scorer_names

    if name not in get_scorer_names():
        raise BakeoffError(
            f"{name!r} is not a metric. {nearest(name, [*METRICS, *get_scorer_names()])}"
        )
    task = QUANTITIES if any(word in name for word in _REGRESSION_WORDS) else CLASSES
    negated = name.startswith("neg_")
    bounds = (-inf, 0 if negated else inf if "ratio" in name else 1)
    return Metric(
        name,
        task,
        two_classes_only=name == "jaccard",
        bounds=bounds,
        has_units=negated and task == QUANTITIES,
    )
