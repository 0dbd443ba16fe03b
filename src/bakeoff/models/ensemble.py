"""Ensemble selection: Caruana et al. (2004), Ensemble selection from libraries of models."""

import numpy as np

from bakeoff.scoring.predictions import Predictions

_ROUNDS = 40


def select_weights(members: list[Predictions], y: np.ndarray, metric: str) -> np.ndarray:
    """Add, with replacement, the member that most lowers the mean's loss on these rows.

    The loss is cross-entropy, or squared or absolute error. They are smoother than most metrics,
    so weights that are chosen by them carry over better to new rows.
    """
    classifies = members[0].classes_ is not None
    if classifies:
        said = np.array(
            [m.responses["predict_proba"][np.arange(len(y)), y] for m in members], float
        )
    else:
        said = np.array([m.responses["predict"] - y for m in members], float)

    def loss(means: np.ndarray) -> np.ndarray:
        if classifies:
            return np.asarray(-np.log(np.maximum(means, 1e-12)).mean(axis=1))
        return np.asarray((np.abs(means) if metric == "mae" else means**2).mean(axis=1))

    total, picks, losses = np.zeros(len(y)), [], []
    for size in range(1, _ROUNDS + 1):
        tried = loss((total + said) / size)
        picks.append(int(tried.argmin()))
        losses.append(tried[picks[-1]])
        total += said[picks[-1]]
    best = picks[: int(np.argmin(losses)) + 1]
    return np.bincount(best, minlength=len(members)) / len(best)
