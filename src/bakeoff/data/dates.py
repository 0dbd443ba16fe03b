"""Dates in their usual spellings, as days since 1970."""

import numpy as np
import pandas as pd

from bakeoff.errors import BakeoffError

_SERIAL_OF_1970 = 25569
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_CLOCK = r"(?:[ T,]+\d{1,2}:\d\d.*)?"
_YEAR_FIRST = rf"(?:\d{{4}}[-/.]\d{{1,2}}[-/.]\d{{1,2}}|(?:19|20)\d\d-[01]\d){_CLOCK}"
_YEAR_LAST = rf"(\d{{1,2}})([-/.])(\d{{1,2}})[-/.](?:\d{{4}}|\d\d){_CLOCK}"
_DAY = r"\d{1,2}(?:st|nd|rd|th|\.)?"
_NAMED = rf"(?:[a-z]+,? )?(?:{_DAY}[- ]{_MONTH}|{_MONTH}(?: {_DAY})?)[-, ]+(?:\d{{4}}|\d\d){_CLOCK}"


def look_like_dates(cells: pd.Series) -> np.ndarray:
    pattern = f"(?:{_YEAR_FIRST}|{_YEAR_LAST}|{_NAMED})"
    return np.asarray(cells.str.fullmatch(pattern, case=False), bool)


def evident_dayfirst(cells: pd.Series) -> bool | None:
    parts = cells[cells.str.fullmatch(_YEAR_LAST)].str.extract(_YEAR_LAST)
    day_first, month_first = (int((parts[at].astype(int) > 12).sum()) for at in (0, 2))
    if day_first or month_first:
        return day_first >= month_first
    return True if (parts[1] == ".").any() else None


def parse(cells: pd.Series, name: str, dayfirst: bool | None) -> np.ndarray:
    """NaN where a cell is no date. `dayfirst` is what the study or the other columns say."""
    year_last = cells.str.fullmatch(_YEAR_LAST).to_numpy(bool)
    evident = evident_dayfirst(cells)
    dayfirst = dayfirst if evident is None else evident
    if dayfirst is None and year_last.any():
        raise BakeoffError(
            f"In column {name!r}, {cells[year_last].iloc[0]!r} can be day/month or month/day. "
            "Set `dayfirst: true` or `dayfirst: false`."
        )
    days = np.full(len(cells), np.nan)
    for rows, first in ((year_last, bool(dayfirst)), (look_like_dates(cells) & ~year_last, False)):
        moments = pd.to_datetime(
            cells[rows], format="mixed", dayfirst=first, utc=True, errors="coerce"
        )
        days[rows] = (moments - pd.Timestamp(0, tz="UTC")) / pd.Timedelta(days=1)
    if year_last.any():  # pandas swaps day and month of a cell that only fits the other order
        months = cells[year_last].str.extract(_YEAR_LAST)[2 if dayfirst else 0].astype(int)
        days[np.flatnonzero(year_last)[months > 12]] = np.nan
    return days


def serials(cells: pd.Series) -> np.ndarray:
    """Among dates, a number such as 45292 is a spreadsheet's cell that lost its format."""
    serial = cells.where(cells.str.fullmatch(r"[1-7]\d{4}")).astype(float)
    return np.asarray(serial - _SERIAL_OF_1970)


def part(days: np.ndarray, kind: str) -> np.ndarray:
    if kind == "date":
        return days
    moments = pd.to_datetime(np.floor(days), unit="D")
    return np.asarray(moments.month if kind == "month" else moments.day_of_week, float)
