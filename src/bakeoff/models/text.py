"""Free text as a few numbers, learnt from the training rows alone."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import Ridge
from sklearn.model_selection import KFold, cross_val_predict
from sklearn.preprocessing import StandardScaler

# One character of a script that has no spaces, a run of letters, or a run of digits.
_TOKEN = r"[\u3040-\u30ff\u3400-\u9fff]|[^\W\d_\u3040-\u30ff\u3400-\u9fff]+|\d+"
_MOST_TERMS, _MOST_TOPICS, _ROWS_PER_TOPIC, _MOST_SCORES = 50_000, 32, 50, 20


class TextEncoder(TransformerMixin, BaseEstimator):
    """The main directions of a column's TF-IDF, and a ridge regression's score on all its terms.

    A term must stand in two rows, so one that only identifies its row is never seen. A training
    row's score comes from a regression on other rows.
    """

    def __init__(self, classifies: bool = True) -> None:
        self.classifies = classifies

    def fit(self, X: Any, y: Any) -> Self:
        self.fit_transform(X, y)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> np.ndarray:
        self.terms_: TfidfVectorizer | None = TfidfVectorizer(
            token_pattern=_TOKEN,
            ngram_range=(1, 2),
            min_df=2,
            max_features=_MOST_TERMS,
            sublinear_tf=True,
        )
        try:
            terms = self.terms_.fit_transform(X.fillna(""))
        except ValueError:  # no term recurs
            terms = np.empty((len(X), 0))
        if terms.shape[1] < 2:
            self.terms_ = None
            return self.transform(X)
        if self.classifies:
            classes, counts = np.unique(y, return_counts=True)
            scored = classes[np.argsort(-counts, kind="stable")[:_MOST_SCORES]]
            y = np.equal.outer(y, scored[:1] if len(classes) == 2 else scored).astype(float)
        self.ridge_ = Ridge(alpha=2).fit(terms, y)
        folds = KFold(min(5, len(X)), shuffle=True, random_state=0)
        scores = cross_val_predict(self.ridge_, terms, y, cv=folds).reshape(len(X), -1)
        self.scaler_ = StandardScaler().fit(scores)
        n_topics = min(_MOST_TOPICS, terms.shape[1] - 1, 1 + len(X) // _ROWS_PER_TOPIC)
        self.topics_ = TruncatedSVD(n_topics, n_iter=2, random_state=0)
        return np.hstack([self.scaler_.transform(scores), self.topics_.fit_transform(terms)])

    def transform(self, X: Any) -> np.ndarray:
        if self.terms_ is None:
            return np.zeros((len(X), 1))
        terms = self.terms_.transform(X.fillna(""))
        scores = self.ridge_.predict(terms).reshape(len(X), -1)
        return np.hstack([self.scaler_.transform(scores), self.topics_.transform(terms)])
