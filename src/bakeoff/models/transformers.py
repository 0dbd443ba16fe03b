"""Pipeline steps that adapt to the size of the fold they are fitted on."""

from math import comb
from typing import Any, Self

from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.decomposition import PCA
from sklearn.preprocessing import PolynomialFeatures

MAX_POLYNOMIAL_TERMS = 5000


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
