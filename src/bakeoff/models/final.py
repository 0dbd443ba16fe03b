"""A study's chosen model, refitted on all labelled rows and saved with its preprocessing."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline

from bakeoff.data.columns import Columns
from bakeoff.data.profiles import Profile
from bakeoff.data.raw import RawTable
from bakeoff.data.spelling import find_column
from bakeoff.data.table import Schema
from bakeoff.errors import BakeoffError, listing, nearest
from bakeoff.models.calibration import Adjustment
from bakeoff.scoring.predictions import METHODS, respond
from bakeoff.study.resolved import Params
from bakeoff.study.schema import Reading


@dataclass
class FinalModel:
    schema: Schema
    profiles: list[Profile]
    params: Params
    n_rows: int
    _pipeline: Pipeline
    _adjustment: Adjustment

    @property
    def cutoff(self) -> float | None:
        return self._adjustment.threshold

    def score_table(self, raw: RawTable, reading: Reading) -> tuple[pd.DataFrame, list[str]]:
        """Labels and probabilities for a file's cells, and notes on what is unlike training."""
        features, classes = self.schema.features, self.schema.classes
        names, columns = self._match(list(raw.cells.columns)), Columns(raw, reading)
        X = pd.DataFrame({f.column: columns.read_as(names[f.column], f) for f in features})
        responses = self._adjustment.apply(respond(self._pipeline, X, METHODS)).responses
        guesses = responses["predict"]
        result = {"predicted": np.array(classes, object)[guesses] if classes else guesses}
        if "predict_proba" in responses:
            chances = zip(classes, responses["predict_proba"].T, strict=True)
            result |= {f"probability {label}": column for label, column in chances}
        notes = [note for own in columns.notes.values() for note in own]
        notes += [
            f"Column {feature.column!r} {oddity}."
            for feature, profile in zip(features, self.profiles, strict=True)
            if (oddity := profile.oddity(X[feature.column]))
        ]
        return pd.DataFrame(result, raw.cells.index), notes

    def _match(self, available: list[str]) -> dict[str, str]:
        known = dict.fromkeys(available)
        found = {f.column: find_column(f.column, known) for f in self.schema.features}
        if missing := [name for name, own in found.items() if own is None]:
            unused = [name for name in available if name not in found.values()]
            advice = f"For {missing[0]!r}: {nearest(missing[0], unused)}" if unused else ""
            raise BakeoffError(
                f"The new table lacks {listing(missing)}, which the model needs. Add or rename "
                f"columns to match. {advice}".strip()
            )
        return {name: own for name, own in found.items() if own}
