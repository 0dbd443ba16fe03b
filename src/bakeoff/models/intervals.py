"""Prediction intervals from out-of-fold errors."""

from dataclasses import dataclass
from typing import Self

import numpy as np

_LEVELS = np.linspace(0, 1, 201)
_MOST_BANDS, _ROWS_PER_BAND = 5, 300


@dataclass
class ErrorBands:
    """The errors' quantiles in bands of the prediction, since large values tend to err more."""

    edges: np.ndarray
    quantiles: np.ndarray
    # 0 for a target that is never negative, such as a price.
    floor: float

    @classmethod
    def of(cls, predicted: np.ndarray, actual: np.ndarray) -> Self:
        n_bands = int(np.clip(len(actual) // _ROWS_PER_BAND, 1, _MOST_BANDS))
        edges = np.unique(np.quantile(predicted, np.arange(1, n_bands) / n_bands, method="lower"))
        edges = edges[edges < predicted.max()]
        band, errors = np.searchsorted(edges, predicted), actual - predicted
        # Weibull's positions give the conformal ranks, (n + 1) times the level.
        found = [
            np.quantile(errors[band == at], _LEVELS, method="weibull")
            for at in range(len(edges) + 1)
        ]
        return cls(edges, np.array(found), 0 if actual.min() >= 0 else -np.inf)

    def around(self, predicted: np.ndarray, level: float) -> np.ndarray:
        """A lower and an upper bound for each prediction."""
        tails = [(1 - level) / 2, (1 + level) / 2]
        offsets = np.array([np.interp(tails, _LEVELS, each) for each in self.quantiles])
        return np.asarray(
            np.maximum(
                self.floor, predicted[:, None] + offsets[np.searchsorted(self.edges, predicted)]
            )
        )
