"""From test rows predicted with one column swapped: how sure an importance is, and its shape."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from bakeoff.analysis.influence import influences
from bakeoff.analysis.tuples import Run
from bakeoff.data.matrix import parts_of
from bakeoff.data.table import Table
from bakeoff.scoring.predictions import Predictions
from bakeoff.tuning.archive import load_outcomes
from bakeoff.tuning.importance import by_column

_MOST_LEVELS = 7


@dataclass
class Probes:
    run: Run
    table: Table

    @cached_property
    def _said(self) -> list[Predictions]:
        """For the rows as they are, and then with each column swapped."""
        stored = load_outcomes(
            self.run.result_path.with_name("probes.zip"), len(self.table.classes)
        )
        return by_column(
            [each.predictions[0] for each in stored.values()], len(self.table.features)
        )

    def _pair(self, column: str) -> tuple[Predictions, Predictions]:
        return self._said[0], self._said[1 + self.table.X.columns.get_loc(column)]

    def importance_error(self, column: str, metric: str) -> float:
        rows = np.array(self.run.result.probed_rows)
        intact, swapped = (
            influences(metric, p, self.table.y[rows], rows) for p in self._pair(column)
        )
        return float(np.linalg.norm(intact - swapped)) if len(intact) == len(swapped) else np.nan

    def effect(self, column: str) -> pd.Series | None:
        """The mean prediction if every row had each value, or a value in each band.

        Swapping value a for b moves a row's prediction by g(b) - g(a), so g is a least-squares fit.
        """
        feature = next(each for each in self.table.features if each.column == column)
        intact, swapped = (_level(each) for each in self._pair(column))
        if feature.kind in ("text", "date") or intact is None or swapped is None:
            return None
        result = self.run.result
        values = (
            self.table.X[column].take(result.probed_rows + result.donors).reset_index(drop=True)
        )
        if feature.kind == "category":
            common = values.value_counts().index[:_MOST_LEVELS]
            bands = values.astype(object).where(values.isin(common))
        else:
            bands = values = pd.Series(parts_of(feature, values)[0])
            if values.nunique() > _MOST_LEVELS:
                cuts = pd.qcut(values, _MOST_LEVELS, duplicates="drop")
                bands = values.groupby(cuts, observed=True).transform("median")
        indicators = pd.get_dummies(bands, dummy_na=True)
        own, given = np.split(indicators.to_numpy(float), 2)
        shape = np.linalg.lstsq(given - own, swapped - intact)[0]
        return pd.Series(shape - (own @ shape).mean() + intact.mean(), indicators.columns).iloc[:-1]


def _level(said: Predictions) -> np.ndarray | None:
    """A quantity, or the probability of the second of two classes."""
    if said.classes_ is None:
        return said.responses["predict"]
    chances = said.responses.get("predict_proba")
    return chances[:, 1] if chances is not None and chances.shape[1] == 2 else None
