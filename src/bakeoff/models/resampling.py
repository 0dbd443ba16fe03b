"""A step that changes the training rows, such as one of imbalanced-learn's samplers."""

from typing import Any, Self

from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.utils.metaestimators import available_if


def _has(method: str) -> Any:
    return available_if(lambda self: hasattr(self.model, method))


class Resampled(ClassifierMixin, BaseEstimator):
    """`model`, fitted on what `sampler.fit_resample` gives. Rows to predict are left alone."""

    def __init__(self, sampler: Any, model: Any) -> None:
        self.sampler = sampler
        self.model = model

    def fit(self, X: Any, y: Any) -> Self:
        self.model_ = clone(self.model).fit(*clone(self.sampler).fit_resample(X, y))
        self.classes_ = getattr(self.model_, "classes_", None)
        return self

    def predict(self, X: Any) -> Any:
        return self.model_.predict(X)

    @_has("predict_proba")
    def predict_proba(self, X: Any) -> Any:
        return self.model_.predict_proba(X)

    @_has("decision_function")
    def decision_function(self, X: Any) -> Any:
        return self.model_.decision_function(X)
