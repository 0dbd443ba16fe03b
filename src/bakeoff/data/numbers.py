"""Numbers as people write them: either decimal mark, grouped digits, signs and units."""

import re
from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from bakeoff.errors import ReadingError

_CURRENCY = "[$€£¥₹]"
_SPACES = " \N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}'\N{RIGHT SINGLE QUOTATION MARK}"

_WITH_UNIT = r"^([-+<>≤≥= ]*[\d.,]*\d) ?(?![eE]\d)((?:[^\W\d_]|°)(?:[^\W\d_]|[°/.²³]){0,11}[23]?)$"
_USUAL_GAPS = pa.array(["", "NA", "?"], pa.large_string())


def _pattern(decimal: str, thousands: str) -> str:
    mark = re.escape(decimal)
    whole = rf"([1-9]\d{{0,2}}([{thousands}{_SPACES}]\d{{3}})+|\d+)"
    if decimal == ".":
        whole = rf"({whole}|[1-9]\d?(,\d\d)+,\d{{3}})"  # lakhs and crores
    return rf"[-+]?({whole}({mark}\d*)?|{mark}\d+)([eE][-+]?\d+)?"


_PATTERNS = {".": _pattern(".", ","), ",": _pattern(",", ".")}


def _bare(cells: pd.Series) -> pd.Series:
    bare = cells.str.replace("\N{MINUS SIGN}", "-").str.replace(
        rf"[{_SPACES}]?({_CURRENCY}|%$) ?", "", regex=True
    )
    return bare.str.replace(r"^\((.+)\)$", r"-\1", regex=True)


def plain(cells: pd.Series) -> np.ndarray | None:
    """The values, if every cell is empty or a number as a program writes it."""
    text = pa.array(cells.array)
    with suppress(pa.ArrowInvalid):
        text = pc.if_else(pc.is_in(text, _USUAL_GAPS), None, text)
        return np.array(text.cast(pa.float64()))
    return None


def split_units(cells: pd.Series) -> tuple[pd.Series, pd.Series]:
    """The cells without any unit that follows the number, and each one's unit or currency."""
    parts = cells.str.extract(_WITH_UNIT)
    units = parts[1].fillna(cells.str.extract(f"({_CURRENCY})", expand=False))
    return parts[0].fillna(cells), units


def unit_key(unit: str) -> str:
    """Equal for `year` and `Years`."""
    key = unit.casefold().removesuffix(".")
    return key.removesuffix("s") if len(key) > 2 else key


def readable(cells: pd.Series) -> dict[str, np.ndarray]:
    """For each decimal mark, which cells are numbers under it."""
    bare = _bare(cells)
    return {mark: bare.str.fullmatch(pattern).to_numpy(bool) for mark, pattern in _PATTERNS.items()}


def evident_mark(cells: pd.Series) -> str | None:
    """The decimal mark, if these cells are mostly numbers and one mark reads more of them."""
    dots, commas = (int(mask.sum()) for mask in readable(cells).values())
    if dots == commas or max(dots, commas) < len(cells) / 2:
        return None
    return "." if dots > commas else ","


def parse(cells: pd.Series, name: str, mark: str | None, delimiter: str | None) -> np.ndarray:
    """NaN where a cell is no number. `mark` is what the study or the other columns say."""
    if mark != "," and (mark or delimiter != ";") and (values := plain(cells)) is not None:
        return values
    mark = evident_mark(cells) or mark
    bare, masks = _bare(cells), readable(cells)
    if mark is None:
        marked = bare.str.contains("," if delimiter != ";" else "[.,]").to_numpy(bool) & masks["."]
        # 1,234 beside 987 may be a thousand or a little over one.
        if marked.any() and (delimiter != ";" or not marked.all() or bare.str.contains(",").any()):
            raise ReadingError(
                f"In column {name!r}, {cells[marked].iloc[0]!r} can be read with either decimal "
                'mark. Set `decimal: "."` or `decimal: ","`.',
                key="decimal",
            )
        mark = "."
    digits = bare[masks[mark]].str.replace(
        f"[{',' if mark == '.' else '.'}{_SPACES}]", "", regex=True
    )
    values = np.full(len(cells), np.nan)
    values[masks[mark]] = digits.str.replace(",", ".").astype(float)
    values[cells.str.endswith("%").to_numpy(bool)] /= 100
    values[cells.str.fullmatch(r"[-+]?(inf|infinity|∞)", case=False).to_numpy(bool)] = np.inf
    return values
