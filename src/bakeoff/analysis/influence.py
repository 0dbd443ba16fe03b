"""How much each test row, or group of rows, moves a score. Their spread is the score's noise."""

from collections.abc import Callable

import numpy as np
from scipy.stats import rankdata

from bakeoff.analysis.fold_scores import score_if_defined
from bakeoff.scoring.confusion import FORMULAS, Formula
from bakeoff.scoring.predictions import Predictions

# For a metric with no formula here, units are left out in this many batches.
_BATCHES = 30
ByRow = Callable[[Predictions, np.ndarray], np.ndarray]


def _errors(predictions: Predictions, y: np.ndarray) -> np.ndarray:
    return np.asarray(predictions.responses["predict"] - y, float)


def _log_loss(predictions: Predictions, y: np.ndarray) -> np.ndarray:
    chances = predictions.responses["predict_proba"][np.arange(len(y)), y]
    return np.asarray(-np.log(np.maximum(chances, np.finfo(float).eps)))


def _rmse(predictions: Predictions, y: np.ndarray) -> np.ndarray:
    squares = _errors(predictions, y) ** 2
    return np.asarray(squares / max(2 * np.sqrt(squares.mean()), 1e-300))


def _r2(predictions: Predictions, y: np.ndarray) -> np.ndarray:
    squares, spread = _errors(predictions, y) ** 2, max(y.var(), 1e-300)
    return np.asarray((squares.mean() / spread * (y - y.mean()) ** 2 - squares) / spread)


def _balanced_accuracy(predictions: Predictions, y: np.ndarray) -> np.ndarray:
    codes = np.unique(y, return_inverse=True)[1]
    hits, sizes = _errors(predictions, y) == 0, np.bincount(codes)
    recalls = np.bincount(codes, hits) / sizes
    return np.asarray((hits - recalls[codes]) * len(y) / (len(sizes) * sizes[codes]))


def _scores(predictions: Predictions) -> np.ndarray:
    scores = predictions.responses.get("decision_function")
    return predictions.responses["predict_proba"][:, 1] if scores is None else scores


def _average_precision(predictions: Predictions, y: np.ndarray) -> np.ndarray:
    """A positive row adds its own precision, and any row moves that of the positives below it."""
    level = np.unique(-_scores(predictions), return_inverse=True)[1]
    hits, reached = np.bincount(level, y), np.cumsum(np.bincount(level))
    precision = np.cumsum(hits) / reached
    of_hit, of_any = (
        np.cumsum(each[::-1] / reached[::-1])[::-1] for each in (hits, hits * precision)
    )
    own = y * (precision[level] - precision[level][y == 1].mean())
    return np.asarray((own + y * of_hit[level] - of_any[level]) / max(y.mean(), 1e-300))


def _of_the_four_cells(formula: Formula) -> ByRow:
    """The gradient of a formula in the shares of true and false negatives and positives."""

    def by_row(predictions: Predictions, y: np.ndarray) -> np.ndarray:
        cell = 2 * predictions.responses["predict"] + y
        shares = np.bincount(cell, minlength=4) / len(y)
        with np.errstate(all="ignore"):
            gradient = [
                (formula(*(shares + step)) - formula(*shares)) / 1e-7 for step in 1e-7 * np.eye(4)
            ]
        return np.asarray(np.nan_to_num(gradient)[cell])

    return by_row


def _auroc(predictions: Predictions, y: np.ndarray) -> np.ndarray:
    """The placement values of DeLong et al. (1988)."""
    scores = _scores(predictions)
    ranks, effects = rankdata(scores), np.empty(len(y))
    for own, sign in ((y == 1, 1), (y == 0, -1)):
        placements = (ranks[own] - rankdata(scores[own])) / (~own).sum()
        effects[own] = sign * (placements - placements.mean()) / own.mean()
    return effects


# To first order, a score varies as the mean of these values over its rows does.
_BY_ROW: dict[str, ByRow] = {
    "accuracy": lambda predictions, y: (_errors(predictions, y) == 0).astype(float),
    "balanced_accuracy": _balanced_accuracy,
    "log_loss": _log_loss,
    "mae": lambda predictions, y: np.abs(_errors(predictions, y)),
    "mse": lambda predictions, y: _errors(predictions, y) ** 2,
    "r2": _r2,
    "rmse": _rmse,
}
_OF_TWO_CLASSES: dict[str, ByRow] = {
    "roc_auc": _auroc,
    "average_precision": _average_precision,
    **{name: _of_the_four_cells(f) for name, f in FORMULAS.items() if name not in _BY_ROW},
}


def influences(
    metric: str, predictions: Predictions, y: np.ndarray, units: np.ndarray
) -> np.ndarray:
    """Independent terms whose squares sum to the score's variance. Empty if there is one unit.

    They depend on `units` alone for their order, so two models' terms can be subtracted.
    """
    codes = np.unique(units, return_inverse=True)[1]
    if not codes.any():
        return np.empty(0)
    is_binary = predictions.classes_ is not None and len(predictions.classes_) == 2
    by_row = (_BY_ROW | _OF_TWO_CLASSES if is_binary else _BY_ROW).get(metric)
    # A first-order formula understates the pull of a few large groups.
    if by_row and codes.max() >= _BATCHES:
        values = by_row(predictions, y)
        terms = np.bincount(codes, values - values.mean()) / len(y)
        return np.asarray(terms * np.sqrt(len(terms) / (len(terms) - 1)))
    batch = np.random.default_rng(0).permutation(codes.max() + 1)[codes] % _BATCHES
    others = [batch != at for at in range(batch.max() + 1)]
    scores = np.array([score_if_defined(metric, predictions.take(o), y[o]) for o in others])
    if np.isnan(scores).all():
        return np.empty(0)
    deviations = np.nan_to_num(np.nanmean(scores) - scores)
    return np.asarray(deviations * np.sqrt((len(scores) - 1) / len(scores)))
