"""A user's own estimator. Tests copy this file beside their study."""

import os
import signal
import time
from pathlib import Path

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.linear_model import LogisticRegression


class Logged(LogisticRegression):
    """Notes each fit, and misbehaves in the way that the file `fault` names."""

    def fit(self, X, y):
        with open("fits.log", "a") as log:
            log.write(f"{self.C}\n")
        fault = Path("fault").read_text() if Path("fault").exists() else None
        if fault == "raise" or self.C == 13:
            raise RuntimeError("unlucky")
        if fault == "crash":
            os.kill(os.getpid(), signal.SIGSEGV)
        if fault == "hang":
            time.sleep(300)
        return super().fit(X, y)


class OneColumn(LogisticRegression):
    def predict_proba(self, X):
        return super().predict_proba(X)[:, 1]


class RepeatClassOne(BaseEstimator):
    def __init__(self, times=1):
        self.times = times

    def fit_resample(self, X, y):
        rows = np.repeat(np.arange(len(y)), np.where(y == 1, self.times, 1))
        return X[rows], y[rows]


class ByWard(ClassifierMixin, BaseEstimator):
    def fit(self, X, y):
        assert (X.ward.dtype, X.seen.dtype.kind) == ("category", "M")
        self.classes_ = np.unique(y)
        return self

    def predict(self, X):
        return np.where(X.ward == "south", 0, 1)
