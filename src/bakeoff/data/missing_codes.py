"""Numbers that look like a code for "not recorded". They are pointed out, never changed."""

from collections import defaultdict

import numpy as np

from bakeoff.data.columns import Column
from bakeoff.errors import listing

_BELOW = (-1, -7, -8, -9, -88, -99, -999, -9999, -99999)
_ABOVE = (99, 888, 997, 998, 999, 8888, 9998, 9999, 99999, 999999)


def point_out_codes(columns: list[Column]) -> list[str]:
    found = defaultdict(list)
    for column in columns:
        if column.feature.kind == "number":
            for code in _likely_codes(column.values):
                found[code].append(column.feature.column)
    return [
        f"{code} stands apart from the other values of {listing(names, 8)}, and counts as a "
        f"number. If it means not recorded, set `missing: [{code}]`."
        for code, names in found.items()
    ]


def _likely_codes(values: np.ndarray) -> list[int]:
    low, high = np.nanmin(values, initial=0), np.nanmax(values, initial=0)
    if low not in _BELOW and high not in _ABOVE:
        return []
    others = np.unique(values[~np.isin(values, _BELOW + _ABOVE) & ~np.isnan(values)])
    if len(others) < 2:
        return []
    codes = []
    if low in _BELOW and low < 2 * others[0] and (low < -1 or (others[0] >= 0 and len(others) > 3)):
        codes.append(int(low))
    if high in _ABOVE and high > 2 * others[-1]:
        codes.append(int(high))
    return codes
