"""What a feature was like in training, to tell when new rows are unlike it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from bakeoff.data.columns import MISSING_CODE, UNSEEN_CODE
from bakeoff.data.table import Feature
from bakeoff.errors import listing

_OFTEN = 0.2


def _blank(feature: Feature, values: np.ndarray) -> np.ndarray:
    return np.asarray(values == MISSING_CODE if feature.levels else np.isnan(values))


@dataclass
class Profile:
    low: float
    high: float
    blank_share: float

    @classmethod
    def of(cls, feature: Feature, values: np.ndarray) -> "Profile":
        column = pd.Series(values)
        return cls(column.min(), column.max(), _blank(feature, values).mean())

    def oddity(self, feature: Feature, values: np.ndarray, cells: pd.Series) -> str | None:
        def rows(marked: np.ndarray) -> str:
            return f"{marked.sum():,} of {len(marked):,} rows"

        if feature.levels and (unseen := values == UNSEEN_CODE).any():
            return (
                f"has {listing(cells[unseen].unique().tolist(), 3)} in {rows(unseen)}. Training "
                "never saw that, so it counts as a rare category or none"
            )
        if (blank := _blank(feature, values)).mean() > self.blank_share + 0.5:
            return f"is blank in {rows(blank)}, but was mostly filled in training"
        outside = (values < self.low) | (values > self.high)
        if feature.kind == "number" and outside.mean() > _OFTEN:
            return (
                f"lies outside training's {self.low:g} to {self.high:g} in {rows(outside)}. "
                "Check its unit"
            )
        return None
