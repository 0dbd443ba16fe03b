"""TabNet (Arik and Pfister 2021) from pytorch-tabnet2, behind scikit-learn's interface."""

from typing import Any, Self

import numpy as np
from pytorch_tabnet import TabNetClassifier
from sklearn.base import BaseEstimator, ClassifierMixin


class TabNet(ClassifierMixin, BaseEstimator):
    """The package takes its training length in `fit`, where no search could reach it."""

    def __init__(
        self,
        width: int = 8,
        steps: int = 3,
        learning_rate: float = 0.02,
        epochs: int = 40,
        random_state: int = 0,
    ) -> None:
        self.width = width
        self.steps = steps
        self.learning_rate = learning_rate
        self.epochs = epochs
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:
        self.classes_, codes = np.unique(y, return_inverse=True)
        self.network_ = TabNetClassifier(
            n_d=self.width,
            n_a=self.width,
            n_steps=self.steps,
            optimizer_params={"lr": self.learning_rate},
            seed=self.random_state,
            verbose=0,
            device_name="cpu",
        )
        # Small tables need small batches to take enough steps.
        batch = min(len(codes), int(np.clip(len(codes) // 8, 16, 1024)))
        self.network_.fit(
            np.asarray(X, np.float32),
            codes,
            max_epochs=self.epochs,
            patience=0,
            batch_size=batch,
            virtual_batch_size=min(batch, 128),
            drop_last=True,
            compute_importance=False,
        )
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        chances = np.asarray(self.network_.predict_proba(np.asarray(X, np.float32)), float)
        return np.asarray(chances / chances.sum(axis=1, keepdims=True))

    def predict(self, X: Any) -> np.ndarray:
        return np.asarray(self.classes_[self.predict_proba(X).argmax(axis=1)])
