"""One entry per metric. The scoring functions are named, not imported."""

from dataclasses import dataclass
from math import inf

from bakeoff.errors import BakeoffError, nearest

CLASSES, QUANTITIES = "classification", "regression"


@dataclass(frozen=True)
class Metric:
    title: str
    task: str = CLASSES
    # A scikit-learn scorer, or one in `analysis.metrics`; by default the metric's own name.
    scorer: str | None = None
    # What takes its place with more than two classes.
    multiclass: str | None = None
    # Reported as a positive error, whose scorer is its negative.
    lower_is_better: bool = False
    percent: bool = False
    bounds: tuple[float, float] = (0, 1)
    # In the target's units, so not comparable between data sets.
    has_units: bool = False


def _error(title: str, scorer: str) -> Metric:
    return Metric(title, QUANTITIES, scorer, lower_is_better=True, bounds=(0, inf), has_units=True)


METRICS = {
    "accuracy": Metric("accuracy", percent=True),
    "balanced_accuracy": Metric("balanced accuracy", percent=True),
    "roc_auc": Metric("AUROC", multiclass="hand_till"),
    "f1": Metric("F-score", multiclass="f1_macro"),
    "precision": Metric("precision", multiclass="precision_macro"),
    "recall": Metric("recall", multiclass="recall_macro"),
    "average_precision": Metric("average precision"),
    "lift": Metric("lift in the top 25%", bounds=(0, 4)),
    "break_even": Metric("break-even point"),
    "rms": Metric("RMS error", lower_is_better=True),
    "log_loss": Metric(
        "cross-entropy", scorer="neg_log_loss", lower_is_better=True, bounds=(0, inf)
    ),
    "brier": Metric("Brier score", scorer="neg_brier_score", lower_is_better=True, bounds=(0, 2)),
    "r2": Metric("R²", QUANTITIES, bounds=(-inf, 1)),
    "rmse": _error("RMSE", "neg_root_mean_squared_error"),
    "mse": _error("MSE", "neg_mean_squared_error"),
    "mae": _error("MAE", "neg_mean_absolute_error"),
}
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
    return Metric(name, task, bounds=bounds, has_units=negated and task == QUANTITIES)


def task_of_metric(name: str) -> str:
    return describe(name).task
