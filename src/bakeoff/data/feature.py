"""A column as the models get it: its type, and how its cells were read."""

from typing import Literal

from bakeoff.records import Record

# In a frame these are floats, floats of 0 and 1, a Categorical, datetimes, timedeltas and strings.
Kind = Literal["number", "flag", "category", "date", "duration", "text"]


class Feature(Record):
    column: str
    kind: Kind
    # A category's values, each under its commonest spelling.
    levels: list[str] = []
    # What a number is written with, such as kg or $.
    unit: str | None = None
    # How the training table's spellings were resolved, for new rows that leave it open.
    decimal: str | None = None
    dayfirst: bool | None = None
    first_year: int | None = None
    has_time_of_day: bool = False
    # Some of its dates, such as 9999-12-31, stand for "no end".
    has_open_ends: bool = False
