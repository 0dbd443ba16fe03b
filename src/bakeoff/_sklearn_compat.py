"""Every use of scikit-learn's private names. Each stands where nothing public gives the same.

`tests/test_private_names.py` fails if one of them changes, or if another module uses one.
"""

from typing import Any

import numpy as np
from sklearn.calibration import _SigmoidCalibration as SigmoidCalibration
from sklearn.metrics._scorer import _MultimetricScorer, _PassthroughScorer, _Scorer
from sklearn.model_selection import GridSearchCV
from sklearn.model_selection._validation import _score
from sklearn.model_selection._validation import (
    _warn_or_raise_about_fit_failures as report_fit_failures,
)
from sklearn.utils import _safe_indexing as take_rows
from sklearn.utils._param_validation import validate_parameter_constraints

__all__ = ["SigmoidCalibration", "report_fit_failures", "take_rows"]


def validate_parameters(estimator: Any) -> None:
    """Raise the ValueError that `fit` would, without fitting."""
    estimator._validate_params()


def validate_parameter(estimator_class: type, name: str, value: Any) -> None:
    constraints = getattr(estimator_class, "_parameter_constraints", {})
    validate_parameter_constraints(constraints, {name: value}, estimator_class.__name__)


def as_forest_input(forest: Any, X: Any) -> Any:
    """The rows as a fitted forest hands them to its trees."""
    return forest._validate_X_predict(X)


def named_scorers(scorer: Any) -> dict[str, Any] | None:
    """The parts of a scorer of several metrics, or None for a single one."""
    return scorer._scorers if isinstance(scorer, _MultimetricScorer) else None


def calls_score_method(scorer: Any) -> bool:
    return isinstance(scorer, _PassthroughScorer)


def is_made_from_metric(scorer: Any) -> bool:
    """True for what `make_scorer` returns, which looks at a model's responses alone."""
    return type(scorer) is _Scorer


def response_methods(scorer: Any) -> list[str]:
    """The methods that a scorer tries on a model, in order."""
    return list(np.atleast_1d(scorer._response_method).tolist())


def score_or_fall_back(model: Any, y: Any, scorer: Any, error_score: Any) -> Any:
    return _score(model, None, y, scorer, None, error_score)


class OpenGridSearchCV(GridSearchCV):
    """`GridSearchCV` with the steps of its `fit` under names that a subclass may rely on."""

    def _scorer_and_refit_metric(self) -> tuple[Any, str]:
        return self._get_scorers()

    def _has_callbacks(self) -> bool:
        return bool(getattr(self, "_skl_callbacks", None))

    def _results_table(self, grid: list[Any], n_folds: int, scores: list[Any]) -> dict[str, Any]:
        return self._format_results(grid, n_folds, scores)

    def _winner_index(self, metric: str) -> int:
        return self._select_best_index(self.refit, metric, self.cv_results_)
