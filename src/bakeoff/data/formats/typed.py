"""From a frame whose format types its cells."""

from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd

from bakeoff.data import limits
from bakeoff.data.raw import RawTable, distinct_names


def from_frame(frame: pd.DataFrame) -> RawTable:
    limits.refuse_oversize(0, *frame.shape)
    frame = frame.reset_index(drop=not any(frame.index.names))
    names = distinct_names([str(name) for name in frame.columns])
    columns = dict(zip(names, (column for _, column in frame.items()), strict=True))
    cells = pd.DataFrame({name: _cells(column) for name, column in columns.items()})
    cells.index = pd.RangeIndex(1, len(frame) + 1)
    declared = {n for n, column in columns.items() if isinstance(column.dtype, pd.CategoricalDtype)}
    return RawTable(cells, categorical=declared)


def _cells(column: pd.Series) -> pd.Series:
    if isinstance(column.dtype, pd.DatetimeTZDtype):
        return column.dt.tz_localize(None)  # the time that the clocks there showed
    if column.dtype.kind in "iufMm":
        return column
    if column.dtype == object:
        mixed = column.map(_cell).astype(object)
        is_number = mixed.map(lambda cell: isinstance(cell, float))
        if is_number.any():
            return (
                mixed.where(is_number).astype(float) if (is_number | (mixed == "")).all() else mixed
            )
        column = mixed
    return column.astype("str").fillna("").str.strip()


def _cell(value: Any) -> float | str:
    if pd.api.types.is_scalar(value) and pd.isna(value):
        return ""
    if isinstance(value, int | float | Decimal | np.number) and not isinstance(value, bool):
        return float(value)
    return str(value).strip()
