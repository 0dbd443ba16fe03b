"""Typed columns as plain numbers, by rules that need no fitting."""

from collections.abc import Sequence
from typing import cast

import numpy as np
import pandas as pd

from bakeoff.data.feature import Feature

_EPOCH = np.datetime64("1970-01-01", "us")
_EARLIEST, _LATEST = np.datetime64("0002-01-01", "us"), np.datetime64("2900-01-01", "us")


def is_open_ended(moments: np.ndarray) -> np.ndarray:
    """Databases write 9999-12-31 or 0001-01-01 where a period has no end or no start."""
    return np.asarray((moments < _EARLIEST) | (moments >= _LATEST))


def part_names(feature: Feature) -> list[str]:
    """The name of each number that a column gives."""
    parts = []
    if feature.kind == "date":
        parts = ["month", "weekday"]
        if feature.has_time_of_day:
            parts.append("hour")
        if feature.has_open_ends:
            parts.append("open-ended")
    return [feature.column, *(f"{feature.column} ({part})" for part in parts)]


def parts_of(feature: Feature, column: pd.Series) -> list[np.ndarray]:
    """A category gives a code, with -1 for an empty cell, and so does a text. A duration gives
    hours.
    """
    if feature.kind == "category":
        return [cast(pd.Categorical, column.array).codes.astype(float)]
    if feature.kind == "text":
        hashes = pd.util.hash_pandas_object(column, index=False)  # its order must say nothing
        return [pd.factorize(hashes, sort=True)[0].astype(float)]
    if feature.kind == "duration":
        return [column.to_numpy() / np.timedelta64(1, "h")]
    if feature.kind != "date":
        return [column.to_numpy(float)]
    open_ended = is_open_ended(column.to_numpy())
    moments = column.mask(open_ended)
    days = (moments.to_numpy() - _EPOCH) / np.timedelta64(1, "D")
    parts = [days, moments.dt.month.to_numpy(float), moments.dt.day_of_week.to_numpy(float)]
    if feature.has_time_of_day:
        parts.append(days % 1 * 24)
    if feature.has_open_ends:
        parts.append(open_ended.astype(float))
    return parts


def as_matrix(frame: pd.DataFrame, features: Sequence[Feature]) -> np.ndarray:
    """`frame` has these features' columns, in this order. The result is stored column by column."""
    if all(feature.kind in ("number", "flag") for feature in features):
        return np.array(frame.to_numpy(float), order="F")
    parts = [part for feature in features for part in parts_of(feature, frame[feature.column])]
    return np.array(parts).T
