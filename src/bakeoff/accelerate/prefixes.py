"""Fits an ensemble once, by its own library, and reads each smaller one off its first members."""

from collections.abc import Collection, Hashable, Sequence
from copy import copy
from numbers import Integral
from typing import Any

from sklearn import config_context
from sklearn.base import clone
from sklearn.ensemble import (
    ExtraTreesRegressor,
    GradientBoostingClassifier,
    GradientBoostingRegressor,
    RandomForestRegressor,
)

from bakeoff._sklearn_compat import as_forest_input
from bakeoff.accelerate.eligibility import is_valid, settings_apart_from
from bakeoff.scoring.predictions import Outcome, Predictions, respond

# With any of these set, later members change earlier ones or the size is not the last word.
_NOT_PREFIXES = (
    "callbacks",
    "early_stopping",
    "early_stopping_round",
    "early_stopping_rounds",
    "max_iter",
    "n_iter",
    "n_iter_no_change",
    "nrounds",
    "num_boost_round",
    "num_iteration",
    "num_iterations",
    "num_round",
    "num_rounds",
    "num_tree",
    "num_trees",
    "one_drop",
    "oob_score",
    "rate_drop",
    "warm_start",
)
_BOOSTERS = ("boosting_type", "boosting", "boost", "booster")
_AVERAGING = (RandomForestRegressor, ExtraTreesRegressor)
_BOOSTING = (GradientBoostingClassifier, GradientBoostingRegressor)
_PER_MEMBER = ("estimators_", "estimators_features_", "estimator_weights_")


def share_key(model: Any) -> Hashable | None:
    params = model.get_params(deep=False)
    if not isinstance(model.n_estimators, Integral) or model.n_estimators < 1:
        return None
    if any(params.get(name) for name in _NOT_PREFIXES):
        return None
    if any(params.get(name) not in (None, "gbdt", "gbtree") for name in _BOOSTERS):
        return None
    return settings_apart_from(model, "n_estimators")


def run(
    models: Sequence[Any], X: Any, y: Any, queries: Sequence[Any], methods: Collection[str]
) -> list[Outcome]:
    largest = clone(max(models, key=lambda model: model.n_estimators))
    # Boosting validates each member's parameters anew: on small tables, a fifth of its time.
    is_plain_boosting = type(largest) in _BOOSTING and largest.init is None and is_valid(largest)
    with config_context(skip_parameter_validation=is_plain_boosting or None):
        largest.fit(X, y)
    sizes = [model.n_estimators for model in models]
    if type(largest) in _AVERAGING and len(sizes) > 1 and largest.n_outputs_ == 1:
        means = [_running_means(largest, set(sizes), query) for query in queries]
        return [Outcome([each[size] for each in means]) for size in sizes]
    return [
        Outcome([_respond_with_first(largest, model.n_estimators, q, methods) for q in queries])
        for model in models
    ]


def _running_means(forest: Any, sizes: set[int], X: Any) -> dict[int, Predictions]:
    """A forest is the mean of its trees, summed in order, so each tree is asked only once."""
    X, total, means = as_forest_input(forest, X), 0.0, {}
    for size, tree in enumerate(forest.estimators_, start=1):
        total = total + tree.predict(X, check_input=False)
        if size in sizes:
            means[size] = Predictions({"predict": total / size})
    return means


def _respond_with_first(fitted: Any, size: int, X: Any, methods: Collection[str]) -> Predictions:
    library = type(fitted).__module__.partition(".")[0]
    if library == "lightgbm":
        return respond(fitted, X, methods, num_iteration=size)
    if library == "xgboost":
        return respond(fitted, X, methods, iteration_range=(0, size))
    smaller = copy(fitted)
    smaller.n_estimators = size
    for name in _PER_MEMBER:
        if hasattr(fitted, name):
            setattr(smaller, name, getattr(fitted, name)[:size])
    return respond(smaller, X, methods)
