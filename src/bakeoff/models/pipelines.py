"""Turns a resolved model and one candidate's hyperparameters into a scikit-learn estimator."""

from importlib import import_module
from typing import Any

from sklearn.compose import TransformedTargetRegressor
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler

from bakeoff.data.table import Table
from bakeoff.models.encoding import Step, encoded_width
from bakeoff.models.transformers import BoundedPolynomial, CappedPCA
from bakeoff.study.resolved import Estimator, Params

# Hyperparameters that any model can have: they add a step in front of it.
STEP_PARAMETERS = ("pca", "polynomial")


def import_class(path: str) -> Any:
    module, _, name = path.rpartition(".")
    return getattr(import_module(module), name)


def instantiate(path: str, params: Params, seed: int) -> Any:
    """A value of the form {estimator: module.Class, params: {...}} becomes an estimator too."""
    values = {
        name: instantiate(value["estimator"], value.get("params", {}), seed)
        if isinstance(value, dict) and "estimator" in value
        else _with_integer_keys(value)
        for name, value in params.items()
    }
    estimator = import_class(path)(**{k: v for k, v in values.items() if "__" not in k})
    known = estimator.get_params(deep=False)
    # Other libraries take every core by default.
    defaults = {"random_state": seed} | ({} if path.startswith("sklearn.") else {"n_jobs": 1})
    unset = {
        name: value for name, value in defaults.items() if name in known and name not in params
    }
    return estimator.set_params(**unset, **{k: v for k, v in values.items() if "__" in k})


def _with_integer_keys(value: Any) -> Any:
    """JSON has only text keys, and `class_weight` is keyed by class code."""
    if isinstance(value, dict) and all(key.isdigit() for key in value):
        return {int(key): item for key, item in value.items()}
    return value


def build(
    model: Estimator, candidate: Params, table: Table, seed: int, steps: list[Step]
) -> Pipeline:
    params = model.params | candidate
    components, degree = (params.pop(name, None) for name in STEP_PARAMETERS)
    steps = list(steps)
    if components:
        steps.append(("pca", CappedPCA(components)))
    if degree:
        steps += [("polynomial", BoundedPolynomial(degree)), ("rescale", StandardScaler())]
    if params.get("hidden_layer_sizes") == "auto":
        width = encoded_width(table)
        width = min(width, components or width, len(table.y))
        params["hidden_layer_sizes"] = [min(32, max(8, 2 * width)), min(16, max(4, width))]
    estimator = instantiate(model.estimator, params, seed)
    if model.scale_target:
        estimator = TransformedTargetRegressor(estimator, transformer=StandardScaler())
    return Pipeline([*steps, ("model", estimator)])
