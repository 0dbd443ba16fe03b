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

# Hyperparameters under which an ensemble is the first members of a larger one. With any other
# that is set, later members may change earlier ones, or the size may not be the last word.
_HARMLESS = {
    "sklearn": """
        alpha bootstrap bootstrap_features ccp_alpha class_weight criterion estimator init
        learning_rate loss max_depth max_features max_leaf_nodes max_samples min_impurity_decrease
        min_samples_leaf min_samples_split min_weight_fraction_leaf monotonic_cst subsample tol
        validation_fraction verbose
    """,
    "lightgbm": """
        bagging_fraction bagging_freq cat_l2 cat_smooth class_weight colsample_bytree deterministic
        extra_trees feature_fraction force_col_wise force_row_wise importance_type is_unbalance
        lambda_l1 lambda_l2 learning_rate max_bin max_depth min_child_samples min_child_weight
        min_data_in_leaf min_split_gain num_leaves objective path_smooth reg_alpha reg_lambda
        scale_pos_weight subsample subsample_for_bin subsample_freq verbose verbosity
    """,
    "xgboost": """
        base_score colsample_bylevel colsample_bynode colsample_bytree enable_categorical
        eval_metric gamma grow_policy importance_type learning_rate max_bin max_delta_step max_depth
        max_leaves min_child_weight missing objective reg_alpha reg_lambda scale_pos_weight
        subsample tree_method verbosity
    """,
}
_PLAIN = {"boosting_type": "gbdt", "booster": "gbtree"}
_AVERAGING = (RandomForestRegressor, ExtraTreesRegressor)
_BOOSTING = (GradientBoostingClassifier, GradientBoostingRegressor)
_PER_MEMBER = ("estimators_", "estimators_features_", "estimator_weights_")


def _library(model: Any) -> str:
    return str(type(model).__module__.partition(".")[0])


def miniatures(model: Any) -> list[Any]:
    seed = model.random_state if isinstance(model.random_state, Integral) else 0
    fixed = {"random_state": seed} | ({"n_jobs": 1} if hasattr(model, "n_jobs") else {})
    return [clone(model).set_params(n_estimators=size, **fixed) for size in (2, 4)]


def share_key(model: Any) -> Hashable | None:
    params = model.get_params(deep=False)
    if not isinstance(model.n_estimators, Integral) or model.n_estimators < 1:
        return None
    harmless = {"n_estimators", "n_jobs", "random_state", *_HARMLESS[_library(model)].split()}
    for name, value in params.items():
        if (
            name not in harmless
            and value is not None
            and value is not False
            and value != _PLAIN.get(name)
        ):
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
    library = _library(fitted)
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
