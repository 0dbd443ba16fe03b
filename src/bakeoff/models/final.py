"""A study's chosen model, refitted on all labelled rows and saved with its preprocessing."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline

from bakeoff.data.columns import Columns
from bakeoff.data.profiles import Profile
from bakeoff.data.spelling import find_column
from bakeoff.data.table import Feature
from bakeoff.errors import BakeoffError, listing, nearest
from bakeoff.files import Json
from bakeoff.models.adjusting import Adjustment
from bakeoff.scoring.predictions import METHODS, respond


@dataclass
class FinalModel:
    pipeline: Pipeline
    adjustment: Adjustment
    features: list[Feature]
    classes: list[str]
    conventions: Json
    profiles: list[Profile]

    def predict(self, frame: pd.DataFrame, settings: Json) -> tuple[pd.DataFrame, list[str]]:
        """Labels and probabilities for a frame of cells, and notes on what is unlike training."""
        names = self._match(list(frame.columns))
        columns = Columns(frame, settings, self.conventions)
        X = np.column_stack([columns.encode(names[f.column], f) for f in self.features]).astype(
            float
        )
        responses = self.adjustment.apply(respond(self.pipeline, X, METHODS)).responses
        guesses = responses["predict"]
        result = {"predicted": np.array(self.classes, object)[guesses] if self.classes else guesses}
        if "predict_proba" in responses:
            chances = zip(self.classes, responses["predict_proba"].T, strict=True)
            result |= {f"probability {label}": column for label, column in chances}
        notes = [
            f"Column {feature.column!r} {oddity}."
            for feature, values, profile in zip(self.features, X.T, self.profiles, strict=True)
            if (oddity := profile.oddity(feature, values, frame[names[feature.column]]))
        ]
        return pd.DataFrame(result, frame.index), [*columns.notes.values(), *dict.fromkeys(notes)]

    def _match(self, available: list[str]) -> dict[str, str]:
        known = dict.fromkeys(available)
        found = {feature.column: find_column(feature.column, known) for feature in self.features}
        if missing := [name for name, own in found.items() if own is None]:
            unused = [name for name in available if name not in found.values()]
            advice = f"For {missing[0]!r}: {nearest(missing[0], unused)}" if unused else ""
            raise BakeoffError(
                f"The new table lacks {listing(missing)}, which the model needs. Add or rename "
                f"columns to match. {advice}".strip()
            )
        return {name: own for name, own in found.items() if own}
