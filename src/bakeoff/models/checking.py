"""Checks a model's hyperparameters against its estimator, before any job runs."""

import sys
from collections.abc import Iterator
from importlib import import_module
from inspect import signature
from typing import Any

from sklearn.base import is_classifier, is_regressor

from bakeoff._sklearn_compat import validate_parameter
from bakeoff.errors import BakeoffError, nearest
from bakeoff.models.pipelines import STEP_PARAMETERS, import_class, instantiate
from bakeoff.study.resolved import Params, ResolvedModel
from bakeoff.study.schema import Task


def check_model(name: str, model: ResolvedModel, task: Task) -> None:
    path = model.estimator
    try:
        import_class(path)
    except Exception as error:
        raise BakeoffError(
            f"models.{name}: cannot import {path} ({type(error).__name__}: {error}). "
            + _import_advice(path, error)
        ) from error
    fixed = {k: v for k, v in model.params.items() if k not in STEP_PARAMETERS}
    for section, key, value in _settings(model):
        where = f"models.{name}.{section}.{key}"
        if key in STEP_PARAMETERS:
            if value is not None and (type(value) is not int or value < 1):
                raise BakeoffError(f"{where}: write a whole number from 1, not {value!r}.")
        else:
            _check_setting(where, path, fixed, key, value)
    estimator = _instance(f"models.{name}", path, fixed)
    if not hasattr(estimator, "__sklearn_tags__"):
        raise BakeoffError(f"models.{name}: {path} must inherit from sklearn.base.BaseEstimator.")
    if is_regressor(estimator) if task == "classification" else is_classifier(estimator):
        raise BakeoffError(
            f"models.{name}: {path} cannot do {task}, which is this study's task. "
            "Set `task` and `metric` to suit the target, or use the estimator's counterpart."
        )


def _import_advice(path: str, error: Exception) -> str:
    module, _, name = path.rpartition(".")
    if module.endswith(".py"):
        return f"Leave out the file's ending: {module.removesuffix('.py')}.{name}"
    if isinstance(error, ModuleNotFoundError):
        return "Install its package, or put its module beside the study file."
    if module in sys.modules:
        return nearest(
            name, [k for k, v in vars(sys.modules[module]).items() if isinstance(v, type)]
        )
    return "Mend that error in the module."


def _settings(model: ResolvedModel) -> Iterator[tuple[str, str, Any]]:
    for key, value in model.params.items():
        yield "params", key, value
    for grid in model.grid:
        for key, values in grid.items():
            yield from (("grid", key, value) for value in values)
    for key, drawn in model.random.items():
        if isinstance(drawn, dict):
            kind, (low, high) = next(iter(drawn.items()))
            drawn = [low, high] if kind == "integer" else [(low + high) / 2]
        yield from (("random", key, value) for value in drawn)


def _instance(where: str, path: str, params: Params) -> Any:
    try:
        return instantiate(path, params, seed=0)
    except Exception as error:
        raise BakeoffError(
            f"{where}: cannot set up {path} ({type(error).__name__}: {error}). It must inherit "
            "from sklearn.base.BaseEstimator, and its __init__ must take these parameters and "
            "store each under its own name."
        ) from error


def _check_setting(where: str, path: str, fixed: Params, key: str, value: Any) -> None:
    estimator_class = import_class(path)
    try:
        valid = [*estimator_class().get_params(), *STEP_PARAMETERS]
    except (TypeError, AttributeError):  # it has required arguments
        valid = [*signature(estimator_class).parameters]
    if path.startswith("lightgbm."):  # most of its parameters go through **kwargs
        valid += [
            name
            for names in import_module("lightgbm.basic")
            ._ConfigAliases._get_all_param_aliases()
            .values()
            for name in names
        ]
    if key.partition("__")[0] not in valid:
        raise BakeoffError(
            f"{where}: {estimator_class.__name__} has no {key!r}. {nearest(key, valid)}"
        )
    if (key, value) == ("hidden_layer_sizes", "auto"):
        return
    declared = signature(estimator_class).parameters.get(key)
    if value == "None" and declared and not isinstance(declared.default, str):
        raise BakeoffError(f"{where}: 'None' is text. In YAML, None is written null.")
    usable = {k: v for k, v in fixed.items() if k.partition("__")[0] in valid}
    actual = _instance(where, path, usable | {key: value}).get_params().get(key, value)
    try:
        validate_parameter(estimator_class, key, actual)
    except ValueError as error:
        raise BakeoffError(f"{where}: {error}") from error
