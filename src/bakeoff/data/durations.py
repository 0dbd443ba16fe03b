"""Clock times and lengths of time, as hours."""

import numpy as np
import pandas as pd

_CLOCK = (
    r"(?i)^(?:(-?\d+) days?,? \+?)?(\d{1,3}):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))? ?([ap])?\.?m?\.?$"
)
_AMOUNT = r"(\d+(?:\.\d+)?) ?"
_SPELT = (
    rf"(?i)^P?(?:{_AMOUNT}d(?:ays?)?[ ,]*)?T?(?:{_AMOUNT}h(?:ours?|rs?)?[ ,]*)?"
    rf"(?:{_AMOUNT}m(?:inutes?|ins?)?[ ,]*)?(?:{_AMOUNT}s(?:econds?|ecs?)?)?$"
)
_HOURS = np.array([24, 1, 1 / 60, 1 / 3600])


def parse(cells: pd.Series) -> np.ndarray:
    """NaN where a cell is neither 14:05, 2:05 PM, 1 days 02:00:00, 11h 10m nor PT11H10M."""
    clock, spelt = cells.str.extract(_CLOCK), cells.str.extract(_SPELT).astype(float)
    parts = clock.iloc[:, :4].astype(float)
    half_day = clock[4].str.lower().map({"a": 0, "p": 12}).astype(float)
    parts[1] = parts[1].where(half_day.isna(), parts[1] % 12 + half_day)
    parts = parts.where(parts[1].notna(), spelt, axis=0)
    hours = parts.fillna(0).to_numpy() @ _HOURS
    return np.where(parts.notna().any(axis=1), hours, np.nan)


def are_plain(cells: pd.Series) -> bool:
    """False for a column such as 5m, 12m, whose one unit need not be one of time."""
    units = cells.str.extract(_SPELT).notna().any()
    return bool(cells.str.contains(":").any() or units.sum() > 1)
