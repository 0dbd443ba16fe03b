"""CSV files in which text stays text when a spreadsheet opens them."""

import re
from pathlib import Path
from typing import Any

import pandas as pd

from bakeoff.files import atomic

_FORMULA = re.compile(r"'*(?![-+]?[\d.,]*(?:[eE][-+]?\d+)?%?$)[=+\-@\t\r]")


def _escape(cell: Any) -> Any:
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def _unescape(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def write_csv(path: Path, frame: pd.DataFrame) -> None:
    """Text that would run as a formula gets a leading apostrophe."""
    safe = frame.copy(deep=False)
    for at, dtype in enumerate(frame.dtypes):
        if not pd.api.types.is_numeric_dtype(dtype):
            safe.isetitem(at, frame.iloc[:, at].astype(object).map(_escape))
    with atomic(path) as partial:
        header = [_escape(name) for name in frame.columns]
        safe.to_csv(partial, index=False, header=header, lineterminator="\n")


def read_csv(path: Path, text_columns: list[str]) -> pd.DataFrame:
    converters = dict.fromkeys(text_columns, _unescape)
    return pd.read_csv(path, converters=converters)
