"""What the three boosting libraries need to be told, to stop early and to take categories."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin

LIBRARIES = ("lightgbm", "xgboost", "catboost")


class MarkCategories(TransformerMixin, BaseEstimator):
    """A frame whose first columns are categories, for a library that splits on them itself."""

    def __init__(self, sizes: tuple[int, ...]) -> None:
        self.sizes = sizes

    def fit(self, X: Any, y: Any = None) -> Self:
        self.n_features_in_ = X.shape[1]
        return self

    def as_codes(self, X: np.ndarray) -> np.ndarray:
        """The same as a matrix. An empty or unseen value is one more category."""
        codes, others = np.hsplit(X, [len(self.sizes)])
        return np.hstack([np.where((codes < 0) | (codes >= self.sizes), self.sizes, codes), others])

    def transform(self, X: np.ndarray) -> pd.DataFrame:
        columns: list[Any] = list(self.as_codes(X).T)
        for at, size in enumerate(self.sizes):
            codes = columns[at].astype(int)
            columns[at] = pd.Categorical.from_codes(codes, pd.RangeIndex(size + 1), validate=False)
        return pd.DataFrame({f"c{at}": column for at, column in enumerate(columns)}, copy=False)


def _library(model: Any) -> str:
    return type(model).__module__.partition(".")[0]


@contextmanager
def encoded(X: Any, steps: Any, model: Any) -> Iterator[Any]:
    """`X` after the fitted `steps`, for any model to predict.

    LightGBM gets codes: it takes longer to make them of categories than to predict a few rows.
    """
    if _library(model) == "lightgbm" and isinstance(steps[-1], MarkCategories):
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "X does not have valid feature names")
            yield steps[-1].as_codes(steps[:-1].transform(X))
    else:
        yield steps.transform(X)


def fit(model: Any, X: Any, y: Any, held_out: tuple[Any, Any] | None, patience: int | None) -> None:
    """Fit any model. A booster stops once `held_out` has not improved for `patience` rounds."""
    library = _library(model)
    options: dict[str, Any] = {}
    if library in LIBRARIES and isinstance(X, pd.DataFrame):
        categories = list(X.select_dtypes("category"))
        if library == "catboost" and categories and not model.get_params().get("cat_features"):
            options["cat_features"] = categories
        elif library == "xgboost" and categories:
            model.set_params(enable_categorical=True)
    if patience and held_out:
        options["eval_set"] = [held_out]
        if library == "lightgbm":
            from lightgbm import early_stopping

            options["callbacks"] = [early_stopping(patience, verbose=False)]
        elif library == "xgboost":
            model.set_params(early_stopping_rounds=patience)
            options["verbose"] = False
        else:
            options["early_stopping_rounds"] = patience
    model.fit(X, y, **options)
