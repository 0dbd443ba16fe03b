"""A column as its distinct spellings, so that each is parsed once."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow
from pyarrow import compute

from bakeoff.data import spelling


@dataclass
class Cells:
    # For each row its place in `distinct`, or -1 for an empty cell.
    codes: np.ndarray
    distinct: pd.Series
    # Beside each spelling, the number that the file's format stores for it, or NaN.
    numbers: np.ndarray

    @classmethod
    def of(cls, column: pd.Series, empty: frozenset[str], stated: Collection[str]) -> Self:
        """`empty` holds the usual spellings of an empty cell, and `stated` the study's own."""
        codes, uniques = pd.factorize(column)
        numbers = np.full(len(uniques), np.nan)
        if column.dtype.kind in "iuf" or column.dtype == object:
            numbers[:] = [np.nan if isinstance(value, str) else value for value in uniques]
            uniques = [_spelt(value) for value in uniques]
        distinct = pd.Series(uniques, dtype="str")
        # Straight to Arrow, since pandas' overhead would be most of the time to predict one row.
        lower = compute.utf8_lower(pyarrow.array(distinct, pyarrow.large_string()))
        absent = np.array(compute.is_in(lower, pyarrow.array(list(empty), lower.type)))
        if absent.any():
            is_na = (distinct == "NA").to_numpy(bool)
            if is_na.any() and spelling.is_na_a_code(distinct):
                absent[is_na] = False
        if stated:
            absent |= (
                distinct.map(spelling.loose).isin(set(map(spelling.loose, stated))).to_numpy(bool)
            )
        if not absent.any():
            return cls(codes, distinct, numbers)
        renumbered = np.append(np.where(absent, -1, np.cumsum(~absent) - 1), -1)
        return cls(renumbered[codes], distinct[~absent].reset_index(drop=True), numbers[~absent])

    def spread(self, values: np.ndarray, empty: Any = np.nan) -> np.ndarray:
        """From one value per spelling to one per row."""
        return np.asarray(np.append(values, empty)[self.codes])

    @cached_property
    def counts(self) -> np.ndarray:
        return np.bincount(self.codes[self.codes >= 0], minlength=len(self.distinct))

    def share(self, mask: np.ndarray) -> float:
        """Of the filled rows, those whose spelling is in `mask`."""
        return float(self.counts[mask].sum() / max(1, self.counts.sum()))


def _spelt(value: Any) -> str:
    return value if isinstance(value, str) else str(value).removesuffix(".0")
