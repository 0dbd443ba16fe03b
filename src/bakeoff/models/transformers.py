"""Pipeline steps that adapt to the size of the fold they are fitted on."""

from math import comb
from typing import Any, Self

import numpy as np
from scipy.interpolate import BSpline
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.decomposition import PCA
from sklearn.preprocessing import PolynomialFeatures

MAX_POLYNOMIAL_TERMS = 5000
_MOST_SPLINED = 150


class CappedPCA(TransformerMixin, BaseEstimator):
    """PCA to at most `limit` components: fewer where there are fewer rows or columns."""

    def __init__(self, limit: int = 100) -> None:
        self.limit = limit

    def fit(self, X: Any, y: Any = None) -> Self:
        self.fit_transform(X)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> Any:
        self.pca_ = PCA(min(self.limit, *X.shape), random_state=0)
        return self.pca_.fit_transform(X)

    def transform(self, X: Any) -> Any:
        return self.pca_.transform(X)


class BoundedPolynomial(TransformerMixin, BaseEstimator):
    """Every term up to `degree`, lower orders included, unless there would be too many."""

    def __init__(self, degree: int = 2) -> None:
        self.degree = degree

    def fit(self, X: Any, y: Any = None) -> Self:
        if (terms := comb(X.shape[1] + self.degree, self.degree) - 1) > MAX_POLYNOMIAL_TERMS:
            raise ValueError(
                f"Degree {self.degree} on {X.shape[1]} columns gives {terms:,} terms, past the "
                f"limit of {MAX_POLYNOMIAL_TERMS:,}. Lower `polynomial`, or add `pca`."
            )
        self.terms_ = PolynomialFeatures(self.degree, include_bias=False).fit(X)
        return self

    def transform(self, X: Any) -> Any:
        return self.terms_.transform(X)


class Splines(TransformerMixin, BaseEstimator):
    """Each column, and for those with many values a quadratic spline basis on their quantiles."""

    def __init__(self, knots: int = 5) -> None:
        self.knots = knots

    def fit(self, X: Any, y: Any = None) -> Self:
        self.bases_: dict[int, np.ndarray] = {}
        for at, column in enumerate(X.T):
            values = np.unique(column)
            shares = np.linspace(0.01, 0.99, min(self.knots, len(values)))
            knots = np.unique(np.quantile(values if len(values) < 20 else column, shares))
            if len(values) > 2 and len(knots) > 1 and len(self.bases_) < _MOST_SPLINED:
                self.bases_[at] = np.pad(knots, 2, "edge")
        return self

    def transform(self, X: Any) -> np.ndarray:
        bases = [
            BSpline.design_matrix(X[:, at].clip(knots[0], knots[-1]), knots, 2).toarray()
            for at, knots in self.bases_.items()
        ]
        return np.hstack([X, *bases])


class Tamed(TransformerMixin, BaseEstimator):
    """Bounds standardised columns, so that no outlier throws a smooth model far out of range."""

    def __init__(self, bound: float = 3) -> None:
        self.bound = bound

    def fit(self, X: Any, y: Any = None) -> Self:
        self.spread_out_ = np.flatnonzero(((X != 0) & (X != 1)).any(axis=0))
        columns = X[:, self.spread_out_]
        low, self.centre_, high = np.quantile(columns, [0.1, 0.5, 0.9], axis=0)
        # For a normal column this is its standard deviation.
        self.scale_ = np.maximum((high - low) / 2.56, columns.std(axis=0) / 4) + 1e-12
        return self

    def transform(self, X: Any) -> np.ndarray:
        tamed = np.array(X, float, order="C")
        scaled = (X[:, self.spread_out_] - self.centre_) / self.scale_
        tamed[:, self.spread_out_] = scaled / np.sqrt(1 + (scaled / self.bound) ** 2)
        return tamed


class LogTarget(TransformerMixin, BaseEstimator):
    """The standardised logarithm of a target. Predictions stay within the range that it has had."""

    def fit(self, X: Any, y: Any = None) -> Self:
        self.shift_ = 0 if X.min() > 0 else np.median(X - X.min()) / 10 + 1e-3 * np.ptp(X) - X.min()
        logs = np.log(X + self.shift_)
        self.range_, self.mean_, self.scale_ = (
            (logs.min(), logs.max()),
            logs.mean(),
            logs.std() or 1,
        )
        return self

    def transform(self, X: Any) -> np.ndarray:
        logs = np.log(np.maximum(X + self.shift_, np.exp(self.range_[0])))
        return np.asarray((logs - self.mean_) / self.scale_)

    def inverse_transform(self, X: Any) -> np.ndarray:
        return np.asarray(np.exp(np.clip(X * self.scale_ + self.mean_, *self.range_)) - self.shift_)
