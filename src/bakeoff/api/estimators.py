"""Estimator objects as a study file's values."""

import hashlib
import json
from inspect import isroutine
from pathlib import Path
from typing import Any

import cloudpickle
import numpy as np
from sklearn.base import clone

from bakeoff.files import Json, atomic
from bakeoff.models.instantiating import import_name, unpickle


def model_entry(model: Any, folder: Path) -> Json:
    """From an estimator, or from a model's keys whose `estimator` may be an object."""
    keys = dict(model) if isinstance(model, dict) else {"estimator": model}
    estimator = keys.pop("estimator", None)
    keys = plain(keys)
    if estimator is None or isinstance(estimator, str):
        return keys if estimator is None else keys | {"estimator": estimator}
    try:
        spelt = plain(estimator)
    except TypeError:  # such as a class from a notebook, or a lambda
        content = cloudpickle.dumps(clone(estimator))
        path = folder / f"estimator-{hashlib.sha256(content).hexdigest()[:12]}.pkl"
        with atomic(path) as partial:
            partial.write_bytes(content)
        name = f"{unpickle.__module__}.{unpickle.__name__}"
        spelt = {"estimator": name, "params": {"file": path.as_posix()}}
        keys["inputs"] = [*keys.get("inputs", []), path.name]
    grids = keys.get("grid") or []
    searched = {
        *keys.get("random", {}),
        *(k for g in (grids if isinstance(grids, list) else [grids]) for k in g),
    }
    params = {k: v for k, v in spelt["params"].items() if k not in searched} | keys.get(
        "params", {}
    )
    return keys | {"estimator": spelt["estimator"], "params": params}


def plain(value: Any) -> Any:
    """Raises TypeError for what a study file cannot spell."""
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    if isinstance(value, dict):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple | range):
        return [plain(item) for item in value]
    if isinstance(value, Path):
        return str(value.absolute())
    if hasattr(value, "get_params") and not isinstance(value, type):
        defaults = {} if _needs_arguments(type(value)) else type(value)().get_params(deep=False)
        own = value.get_params(deep=False).items()
        changed = {k: v for k, v in own if k not in defaults or repr(v) != repr(defaults[k])}
        return {"estimator": _importable_name(type(value)), "params": plain(changed)}
    if isroutine(value) or isinstance(value, np.ufunc):
        return {"function": _importable_name(value)}
    json.dumps(value)
    return value


def _needs_arguments(kind: type) -> bool:
    try:
        kind()
    except TypeError:
        return True
    return False


def _importable_name(item: Any) -> str:
    """The shortest, such as sklearn.svm.SVC."""
    parts = getattr(item, "__module__", "numpy").split(".")
    for size in range(1, len(parts) + 1):
        name = ".".join([*parts[:size], item.__name__])
        try:
            if parts[0] != "__main__" and import_name(name) is item:
                return name
        except ImportError, AttributeError:
            continue
    raise TypeError(f"{item!r} cannot be imported by name")
