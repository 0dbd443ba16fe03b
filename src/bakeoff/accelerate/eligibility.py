"""Helps a family decide which candidates it covers, and which belong together."""

from collections.abc import Collection, Hashable, Iterator, Mapping
from contextlib import contextmanager
from hashlib import sha256
from io import BytesIO
from numbers import Integral
from pickle import Pickler, PicklingError
from typing import Any
from uuid import uuid4

import numpy as np

from bakeoff._sklearn_compat import validate_parameters

ANY = None
Allowed = Mapping[str, Collection[Any] | None]


class NotCoveredError(Exception):
    """A family leaves these data to the library. Any other exception of its own is a fault."""


@contextmanager
def declining_bad_input() -> Iterator[None]:
    """Around checks of the data: the library may take what they refuse, such as sparse rows."""
    try:
        yield
    except (ValueError, TypeError) as error:
        raise NotCoveredError(str(error)) from error


def is_valid(model: Any) -> bool:
    """An invalid model is left to its library, which has the right error for it."""
    try:
        validate_parameters(model)
    except ValueError:
        return False
    return True


def settings_apart_from(model: Any, *names: str) -> Hashable:
    return share_hash({k: v for k, v in model.get_params(deep=False).items() if k not in names})


def share_hash(value: Any) -> Hashable:
    """Equal only for equal values. What cannot be pickled, such as a lambda, equals nothing."""
    pickled = BytesIO()
    pickler = Pickler(pickled)
    pickler.fast = True  # or the bytes would depend on which equal parts are one object
    try:
        pickler.dump(value)
    except PicklingError, AttributeError, TypeError, ValueError, RecursionError:
        return uuid4()
    return sha256(pickled.getbuffer()).digest()


def covers(model: Any, allowed: Allowed) -> bool:
    """False for an unknown parameter, so that a new scikit-learn option is never ignored."""
    if not is_valid(model):
        return False
    for name, value in model.get_params(deep=False).items():
        if name not in allowed:
            return False
        values = allowed[name]
        if values is not None and not (np.ndim(value) == 0 and value in values):
            return False
    return model.random_state is None or isinstance(model.random_state, Integral)


def seed_of(model: Any) -> int:
    """An unseeded model draws from NumPy's global generator, as it does in scikit-learn."""
    if model.random_state is None:
        return int(np.random.randint(np.iinfo(np.int32).max))  # noqa: NPY002
    return int(model.random_state)
