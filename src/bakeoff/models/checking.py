"""Checks a model's hyperparameters against its estimator, before any job runs."""

import sys
from collections.abc import Iterator
from importlib import import_module
from inspect import signature
from typing import Any

from sklearn.base import is_classifier, is_regressor

from bakeoff._sklearn_compat import validate_parameter
from bakeoff.errors import BakeoffError, nearest
from bakeoff.models.instantiating import import_name, instantiate, parameter_names
from bakeoff.models.pipelines import STEP_PARAMETERS
from bakeoff.study.resolved import Params, ResolvedModel
from bakeoff.study.schema import Task


def check_model(name: str, model: ResolvedModel, task: Task) -> None:
    for path in [*(step.estimator for step in model.steps), model.estimator]:
        try:
            import_name(path)
        except Exception as error:
            raise BakeoffError(
                f"models.{name}: cannot import {path} ({type(error).__name__}: {error}). "
                + _import_advice(path, error)
            ) from error
    steps = {step.name: step for step in model.steps}
    fixed = {
        k: v
        for k, v in model.params.items()
        if k.partition("__")[0] not in (*STEP_PARAMETERS, *steps)
    }
    for step in model.steps:
        for key, value in step.params.items():
            _check_setting(f"models.{name}.steps.{key}", step.estimator, step.params, key, value)
    for section, key, value in _settings(model):
        where, (first, _, rest) = f"models.{name}.{section}.{key}", key.partition("__")
        if key == "log_target":
            if type(value) is not bool:
                raise BakeoffError(f"{where}: write true or false, not {value!r}.")
        elif key in STEP_PARAMETERS:
            if value is not None and (type(value) is not int or value < 1):
                raise BakeoffError(f"{where}: write a whole number from 1, not {value!r}.")
        elif first in steps:
            _check_setting(where, steps[first].estimator, steps[first].params, rest, value)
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


def _valid_names(where: str, path: str, fixed: Params) -> set[str]:
    declared = signature(import_name(path)).parameters
    base = _instance(where, path, {k: v for k, v in fixed.items() if k in declared})
    valid = {*parameter_names(base), *declared, *STEP_PARAMETERS} - {"kwargs"}
    if path.startswith("lightgbm."):  # most of its parameters go through **kwargs
        aliases = import_module("lightgbm.basic")._ConfigAliases._get_all_param_aliases()
        valid.update(*aliases.values())
    return valid


def _check_setting(where: str, path: str, fixed: Params, key: str, value: Any) -> None:
    valid = _valid_names(where, path, fixed)
    # A grid may itself supply the estimator that a nested name belongs to.
    first = key.partition("__")[0]
    is_opaque = first in valid and not any(name.startswith(f"{first}__") for name in valid)
    if key not in valid and not is_opaque:
        raise BakeoffError(
            f"{where}: {path.rpartition('.')[2]} has no {key!r}. {nearest(key, valid)}"
        )
    if (key, value) == ("hidden_layer_sizes", "auto") or key not in valid:
        return
    declared = signature(import_name(path)).parameters.get(key)
    if value == "None" and declared and not isinstance(declared.default, str):
        raise BakeoffError(f"{where}: 'None' is text. In YAML, None is written null.")
    estimator = _instance(
        where, path, {k: v for k, v in fixed.items() if k in valid} | {key: value}
    )
    params, (owner, _, name) = estimator.get_params(), key.rpartition("__")
    try:
        validate_parameter(type(params.get(owner, estimator)), name, params.get(key, value))
    except ValueError as error:
        is_function = "callable" in str(error) and isinstance(value, str) and "." in value
        hint = f" Write a function as {{function: {value}}}." if is_function else ""
        raise BakeoffError(f"{where}: {error}{hint}") from error
