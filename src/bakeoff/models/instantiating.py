"""From the plain values of a study to estimator objects."""

from importlib import import_module
from inspect import signature
from pathlib import Path
from typing import Any

import cloudpickle

from bakeoff.study.resolved import Params

# Left to themselves, these libraries take every core, print each round or write files.
_QUIET = {"catboost": {"thread_count": 1, "verbose": 0, "allow_writing_files": False}}
_SYNONYMS = {"random_state": ["random_seed"], "verbose": ["silent", "logging_level"]}


def import_name(path: str) -> Any:
    module, _, name = path.rpartition(".")
    return getattr(import_module(module), name)


def unpickle(file: str) -> Any:
    """Stands in for the class of an estimator object that `bakeoff.compare` was given."""
    return cloudpickle.loads(Path(file).read_bytes())


def parameter_names(estimator: Any) -> set[str]:
    """CatBoost's `get_params` lists only what was set."""
    declared = signature(type(estimator)).parameters.values()
    return {*estimator.get_params(), *(p.name for p in declared if p.kind is not p.VAR_KEYWORD)}


def instantiate(path: str, params: Params, seed: int) -> Any:
    maker, values = import_name(path), {name: _value(each, seed) for name, each in params.items()}
    taken = ["file"] if maker is unpickle else [name for name in values if "__" not in name]
    estimator = maker(**{name: values.pop(name) for name in taken})
    library, known = type(estimator).__module__.partition(".")[0], parameter_names(estimator)
    defaults = {"random_state": seed} | _QUIET.get(
        library, {} if library == "sklearn" else {"n_jobs": 1}
    )
    stated = {
        *params,
        *(k for k, v in estimator.get_params().items() if maker is unpickle and v is not None),
    }
    unset = {
        name: value
        for name, value in defaults.items()
        if name in known and stated.isdisjoint([name, *_SYNONYMS.get(name, [])])
    }
    estimator.set_params(**unset, **values)
    return estimator


def _value(value: Any, seed: int) -> Any:
    """{estimator: module.Class, params: {...}} and {function: module.name} are what they name."""
    if isinstance(value, list):
        items = [_value(item, seed) for item in value]
        is_named_step = len(items) > 1 and isinstance(items[0], str) and hasattr(items[1], "fit")
        return tuple(items) if is_named_step else items
    if not isinstance(value, dict):
        return value
    if "estimator" in value:
        return instantiate(value["estimator"], value.get("params", {}), seed)
    if "function" in value:
        return import_name(value["function"])
    # A study has only text keys, and `class_weight` is keyed by class code.
    return {int(k): v for k, v in value.items()} if all(map(str.isdigit, value)) else value
