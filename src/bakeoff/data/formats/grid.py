"""Rows of text of any length, as a delimited file or a sheet holds them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bakeoff.data import limits

_BATCH_ROWS = 10_000


@dataclass
class Grid:
    """All cells lie end to end in one array, so that wide tables cost no more than long ones."""

    cells: pa.Array
    widths: np.ndarray
    # The line of the file on which each row starts.
    lines: np.ndarray
    # Beside each of the trimmed cells, the number that its format stores there, or NaN.
    numbers: np.ndarray | None = None

    @classmethod
    def of(cls, rows: Iterable[Sequence[str]]) -> Self:
        chunks, widest = [pa.array([], pa.large_string())], 0
        widths: list[int] = []
        remaining = iter(rows)
        while batch := list(islice(remaining, _BATCH_ROWS)):
            widths += map(len, batch)
            widest = max(widest, *map(len, batch))
            limits.refuse_oversize(0, len(widths), widest)
            chunks.append(pa.array(list(chain.from_iterable(batch)), pa.large_string()))
        return cls(pa.concat_arrays(chunks), np.array(widths, int), np.arange(1, len(widths) + 1))

    @cached_property
    def starts(self) -> np.ndarray:
        return np.asarray(np.cumsum(self.widths) - self.widths)

    @cached_property
    def trimmed(self) -> pa.Array:
        """With one more, empty cell, which stands in past the end of a short row."""
        empty = pa.array([""], pa.large_string())
        return pa.concat_arrays([pc.utf8_trim_whitespace(self.cells), empty])

    @cached_property
    def filled(self) -> np.ndarray:
        """Rows by columns."""
        present = np.arange(self.widths.max(initial=0)) < self.widths[:, None]
        filled = np.zeros(present.shape, bool)
        filled[present] = np.asarray(pc.not_equal(self.trimmed, ""))[:-1]
        return filled

    def places(self, rows: np.ndarray, column: int) -> np.ndarray:
        return np.where(column < self.widths[rows], self.starts[rows] + column, len(self.cells))

    def column(self, rows: np.ndarray, column: int) -> pa.Array:
        return self.trimmed.take(self.places(rows, column))

    def row(self, at: int) -> list[str]:
        """Filled up to the width of the widest."""
        own = self.trimmed.slice(self.starts[at], self.widths[at]).to_pylist()
        return own + [""] * (self.filled.shape[1] - len(own))
