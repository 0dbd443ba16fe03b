"""A drop-in for scikit-learn's `GridSearchCV`."""

import time
import traceback
import warnings
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn import get_config
from sklearn.base import ClassifierMixin, RegressorMixin, clone, is_classifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import get_scorer
from sklearn.model_selection import ParameterGrid, check_cv
from sklearn.utils import get_tags, indexable
from sklearn.utils.multiclass import type_of_target

from bakeoff import _sklearn_compat as compat
from bakeoff.accelerate.cross_validation import Fold, cross_predict
from bakeoff.accelerate.shared_fits import Candidate, take_apart
from bakeoff.scoring.predictions import METHODS, Outcome


class FastGridSearchCV(compat.OpenGridSearchCV):
    """`GridSearchCV` with the same parameters, fold scores and winner, sooner.

    Random forests and Adam MLPs are scored by Numba kernels. Other ensembles, nearest neighbours
    and pipeline steps share fits through their own library. The winner is always refitted by the
    estimator itself. A search that has nothing to share, that passes fit parameters, or whose
    scorer is a plain function that could look inside the model, is left to `GridSearchCV` whole.

    Attributes
    ----------
    engines_ : list of str
        For each candidate, the module that scored it, or "library".

    Notes
    -----
    The time of shared work is divided evenly among its candidates in `cv_results_`.
    """

    def fit(self, X: Any, y: Any = None, **params: Any) -> Self:
        compat.validate_parameters(self)
        grid = list(ParameterGrid(self.param_grid))
        self.engines_ = ["library"] * len(grid)
        if not self._is_ordinary(y, params):
            return super().fit(X, y, **params)
        scorers, refit_metric = self._scorer_and_refit_metric()
        candidates = [take_apart(self._configured(point)) for point in grid]
        scorer = _scorer_of_predictions(scorers, candidates)
        if scorer is None or not any(c.routes or c.steps is not None for c in candidates):
            return super().fit(X, y, **params)

        X, y, groups = indexable(X, y, params.get("groups"))
        splitter = check_cv(self.cv, y, classifier=is_classifier(self.estimator))
        folds = [(np.asarray(a), np.asarray(b)) for a, b in splitter.split(X, y, groups)]
        if not folds:
            raise ValueError("No fits were performed. Was the CV iterator empty?")
        self.n_splits_ = len(folds)
        if self.verbose:
            print(f"Scoring {len(grid)} candidates on {len(folds)} folds")
        scores = self._score_folds(candidates, X, y, folds, scorer)
        failed = [each["fit_error"] is not None for each in scores]
        if all(failed) or (
            any(failed) and (self.return_train_score or self.error_score == "raise")
        ):
            # Only GridSearchCV tells a failure in fitting from one on the held-out rows.
            self.engines_ = ["library"] * len(grid)
            return super().fit(X, y, **params)
        compat.report_fit_failures(scores, self.error_score)
        self.cv_results_ = self._results_table(grid, len(folds), scores)
        self.multimetric_ = compat.named_scorers(scorers) is not None
        self.scorer_ = compat.named_scorers(scorers) or scorers
        self._choose_and_refit(X, y, refit_metric)
        return self

    def _is_ordinary(self, y: Any, params: dict[str, Any]) -> bool:
        return (
            isinstance(y, list | np.ndarray | pd.Series)
            and np.ndim(y) == 1
            and set(params) <= {"groups"}
            and not get_tags(self.estimator).input_tags.pairwise
            and not self._has_callbacks()
            and not get_config()["enable_metadata_routing"]
        )

    def _configured(self, point: dict[str, Any]) -> Any:
        return clone(self.estimator).set_params(**clone(point, safe=False))

    def _score_folds(
        self, candidates: list[Candidate], X: Any, y: Any, folds: list[Fold], scorer: Any
    ) -> list[dict[str, Any]]:
        scores = {}
        stalled = 0
        by_accuracy = _is_accuracy(scorer) and type_of_target(y) in ("binary", "multiclass")
        for index, fold, outcome in cross_predict(
            candidates,
            X,
            y,
            folds,
            methods=_methods_of(scorer),
            with_train=self.return_train_score,
            n_jobs=self.n_jobs,
        ):
            self.engines_[index] = outcome.engine
            scores[index, fold] = self._score_fold(outcome, y, folds[fold], scorer, by_accuracy)
            stalled += not outcome.converged
        if stalled:
            message = f"{stalled} of {len(scores)} fits did not converge."
            warnings.warn(message, ConvergenceWarning, stacklevel=3)
        return [scores[key] for key in sorted(scores)]

    def _score_fold(
        self, outcome: Outcome, y: Any, fold: Fold, scorer: Any, by_accuracy: bool
    ) -> dict[str, Any]:
        result: dict[str, Any] = {"fit_time": outcome.seconds, "fit_error": None}
        started = time.perf_counter()
        if outcome.error:
            failed = self.error_score
            if named := compat.named_scorers(scorer):
                failed = dict.fromkeys(named, failed)
            result["fit_error"] = "".join(traceback.format_exception(outcome.error))
            result["test_scores"] = result["train_scores"] = failed
        parts = zip(("test_scores", "train_scores"), outcome.predictions, fold[::-1], strict=False)
        for name, predictions, rows in parts:
            truth = compat.take_rows(y, rows)
            # Only a family's labels are known to be of the kind that needs no checks.
            if by_accuracy and outcome.engine != "library" and predictions.classes_ is not None:
                result[name] = predictions.accuracy(truth)
            else:
                result[name] = compat.score_or_fall_back(
                    predictions, truth, scorer, self.error_score
                )
        if not self.return_train_score:
            result.pop("train_scores", None)
        return result | {"score_time": time.perf_counter() - started}

    def _choose_and_refit(self, X: Any, y: Any, metric: str) -> None:
        if self.refit or not self.multimetric_:
            self.best_index_ = self._winner_index(metric)
            self.best_params_ = self.cv_results_["params"][self.best_index_]
            if not callable(self.refit):
                self.best_score_ = self.cv_results_[f"mean_test_{metric}"][self.best_index_]
        if self.refit:
            started = time.perf_counter()
            self.best_estimator_ = self._configured(self.best_params_)
            self.best_estimator_.fit(X, y)
            self.refit_time_ = time.perf_counter() - started
            if hasattr(self.best_estimator_, "feature_names_in_"):
                self.feature_names_in_ = self.best_estimator_.feature_names_in_


def _single_scorers(scorer: Any) -> list[Any]:
    return list((compat.named_scorers(scorer) or {"": scorer}).values())


def _is_accuracy(scorer: Any) -> bool:
    return compat.is_made_from_metric(scorer) and vars(scorer) == vars(get_scorer("accuracy"))


def _methods_of(scorer: Any) -> set[str]:
    return {name for s in _single_scorers(scorer) for name in compat.response_methods(s)}


def _scorer_of_predictions(scorer: Any, candidates: list[Candidate]) -> Any:
    """The same scorer as one that needs nothing but predictions, or None if there is none."""
    if compat.calls_score_method(scorer):
        defaults = {ClassifierMixin.score: "accuracy", RegressorMixin.score: "r2"}
        names = {defaults.get(getattr(type(c.model), "score", None)) for c in candidates}
        return get_scorer(names.pop()) if len(names) == 1 and None not in names else None
    are_metrics = all(map(compat.is_made_from_metric, _single_scorers(scorer)))
    return scorer if are_metrics and _methods_of(scorer) <= set(METHODS) else None
