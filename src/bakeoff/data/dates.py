"""Dates in their usual spellings, with the time of day that the clocks there showed."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from bakeoff.errors import ReadingError

UNIT = "datetime64[us]"
_SERIAL_ORIGIN = np.datetime64("1899-12-30", "us")
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_CLOCK = r"(?:[ T,]+\d{1,2}:\d\d.*)?"
_YEAR_FIRST = rf"(?:\d{{4}}[-/.]\d{{1,2}}[-/.]\d{{1,2}}|(?:19|20)\d\d-[01]\d){_CLOCK}"
_YEAR_LAST = rf"(\d{{1,2}})([-/.])(\d{{1,2}})[-/.](?:\d{{4}}|\d\d){_CLOCK}"
_DAY = r"\d{1,2}(?:st|nd|rd|th|\.)?"
_BEFORE_YEAR = rf"(?:[a-z]+,? )?(?:{_DAY}[- ]?{_MONTH}[-, ]*|{_MONTH}(?: {_DAY})?[-, ]+)"
_NAMED = rf"{_BEFORE_YEAR}(?:\d{{4}}|\d\d){_CLOCK}"
_SHORT_YEAR = rf"(?i)^(\d{{1,2}}[-/.]\d{{1,2}}[-/.]|{_BEFORE_YEAR})(\d\d)({_CLOCK})$"
_ZONE = r"(:\d\d(?:\.\d+)?(?: ?[AaPp][Mm])?) ?(?:Z|[A-Z]{3,5})?(?: ?[-+]\d\d(?::?\d\d)?)?$"
# Two-digit years end no later than this, as in spreadsheets, and need so many unused years.
_LATEST_YEAR, _CLEAR_GAP = 2049, 5


@dataclass
class Dates:
    values: np.ndarray  # NaT where a cell is no date
    dayfirst: bool | None
    # The first of the hundred years that two digits stand for, if any cell has just two.
    first_year: int | None


def look_like_dates(cells: pd.Series) -> np.ndarray:
    pattern = f"(?:{_YEAR_FIRST}|{_YEAR_LAST}|{_NAMED})"
    return np.asarray(cells.str.fullmatch(pattern, case=False), bool)


def evident_dayfirst(cells: pd.Series) -> bool | None:
    parts = cells[cells.str.fullmatch(_YEAR_LAST)].str.extract(_YEAR_LAST)
    day_first, month_first = (int((parts[at].astype(int) > 12).sum()) for at in (0, 2))
    if day_first or month_first:
        return day_first >= month_first
    return True if (parts[1] == ".").any() else None


def parse(cells: pd.Series, name: str, dayfirst: bool | None, first_year: int | None) -> Dates:
    """`dayfirst` and `first_year` are what the study, other columns or training say."""
    year_last = cells.str.fullmatch(_YEAR_LAST).to_numpy(bool)
    evident = evident_dayfirst(cells)
    dayfirst = dayfirst if evident is None else evident
    if dayfirst is None and year_last.any():
        raise ReadingError(
            f"In column {name!r}, {cells[year_last].iloc[0]!r} can be day/month or month/day. "
            "Set `dayfirst: true` or `dayfirst: false`.",
            key="dayfirst",
        )
    short = cells.str.extract(_SHORT_YEAR).dropna()
    if len(short):
        years = short[1].astype(int)
        first_year = first_year or _first_year(np.unique(years), name)
        full = (first_year + (years - first_year) % 100).astype("str")
        cells = cells.where(~cells.index.isin(short.index), short[0] + full + short[2])
    local = cells.str.replace(_ZONE, r"\1", regex=True)
    values = np.full(len(cells), "NaT", UNIT)
    for rows, first in ((year_last, bool(dayfirst)), (look_like_dates(cells) & ~year_last, False)):
        moments = pd.to_datetime(
            local[rows], format="mixed", dayfirst=first, utc=True, errors="coerce"
        )
        values[rows] = moments.dt.tz_localize(None).to_numpy(UNIT)
    if year_last.any():  # pandas swaps day and month of a cell that only fits the other order
        months = cells[year_last].str.extract(_YEAR_LAST)[2 if dayfirst else 0].astype(int)
        values[np.flatnonzero(year_last)[months > 12]] = np.datetime64("NaT", "us")
    compact = cells.str.fullmatch(r"(?:19|20)\d{6}").to_numpy(bool)
    values[compact] = pd.to_datetime(cells[compact], format="%Y%m%d", errors="coerce").to_numpy(
        UNIT
    )
    # Among dates, a number such as 45292 is a spreadsheet's cell that lost its format.
    serials = cells.str.fullmatch(r"[1-7]\d{4}").to_numpy(bool)
    values[serials] = _SERIAL_ORIGIN + cells[serials].to_numpy(int).astype("timedelta64[D]")
    return Dates(values, dayfirst, first_year if len(short) else None)


def _first_year(years: np.ndarray, name: str) -> int:
    """The century turns in the longest run of years that no cell has."""
    gaps = np.diff(years, append=years[0] + 100)
    longest, runner_up = np.sort([0, *gaps])[:-3:-1]
    if longest < max(_CLEAR_GAP, 1.5 * runner_up):
        raise ReadingError(
            f"Column {name!r} has years of two digits that could be in either century. Set "
            "`first_year` to the earliest year that they can mean, or write four digits.",
            key="first_year",
        )
    latest = _LATEST_YEAR - (_LATEST_YEAR - int(years[gaps.argmax()])) % 100
    return latest + int(longest) // 2 - 99
