"""What a feature was like in training, to tell when new rows are unlike it."""

from dataclasses import dataclass
from typing import Self

import pandas as pd

from bakeoff.data.feature import Feature

_OFTEN, _FAR = 0.2, 0.5


@dataclass
class Profile:
    blank_share: float
    # Of a number.
    bounds: tuple[float, float] | None

    @classmethod
    def of(cls, feature: Feature, values: pd.Series) -> Self:
        bounds = (values.min(), values.max()) if feature.kind == "number" else None
        return cls(values.isna().mean(), bounds)

    def oddity(self, values: pd.Series) -> str | None:
        def rows(marked: pd.Series) -> str:
            return f"{marked.sum():,} of {len(marked):,} rows"

        if (blank := values.isna()).mean() > self.blank_share + 0.5:
            return f"is blank in {rows(blank)}, but was mostly filled in training"
        if self.bounds is None:
            return None
        low, high = self.bounds
        outside, margin = (values < low) | (values > high), (high - low) * _FAR
        # A few new rows pass the old extremes by a little. A code such as -999 passes them by far.
        is_far = (values < low - margin) | (values > high + margin) | ((values < 0) & (low >= 0))
        if outside.mean() > _OFTEN or is_far.any():
            return (
                f"lies outside training's {low:g} to {high:g} in {rows(outside)}. Check its unit, "
                "and its codes for a missing value"
            )
        return None
