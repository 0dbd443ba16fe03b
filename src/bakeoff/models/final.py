"""A study's chosen model, refitted on all labelled rows and saved with its preprocessing."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline

from bakeoff.data.columns import UNSEEN_CODE, Columns
from bakeoff.data.spelling import find_column
from bakeoff.data.table import Feature
from bakeoff.errors import BakeoffError, listing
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

    def predict(self, frame: pd.DataFrame, settings: Json) -> tuple[pd.DataFrame, list[str]]:
        """Labels and probabilities for a frame of cells, and notes on categories never seen."""
        available = dict.fromkeys(frame.columns)
        names = {
            feature.column: find_column(feature.column, available) for feature in self.features
        }
        if missing := [name for name, found in names.items() if found is None]:
            raise BakeoffError(
                f"The new table lacks {listing(missing)}, which the model needs. It has "
                f"{listing(available)}."
            )
        columns = Columns(frame, settings, self.conventions)
        X = np.column_stack(
            [columns.encode(names[f.column] or "", f) for f in self.features]
        ).astype(float)
        responses = self.adjustment.apply(respond(self.pipeline, X, METHODS)).responses
        guesses = responses["predict"]
        result = {"predicted": np.array(self.classes, object)[guesses] if self.classes else guesses}
        if "predict_proba" in responses:
            chances = zip(self.classes, responses["predict_proba"].T, strict=True)
            result |= {f"probability {label}": column for label, column in chances}
        notes = [
            (
                f"Column {feature.column!r} has a category that training never saw in {count:,} "
                f"of {len(X):,} rows."
            )
            for feature, column in zip(self.features, X.T, strict=True)
            if feature.levels and (count := int((column == UNSEEN_CODE).sum()))
        ]
        return pd.DataFrame(result, frame.index), notes
