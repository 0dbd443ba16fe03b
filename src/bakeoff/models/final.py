"""A study's chosen model, fitted on all labelled rows and saved with how it reads them."""

import warnings
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.metrics import accuracy_score, r2_score
from sklearn.utils import ClassifierTags, RegressorTags, Tags
from sklearn.utils.metaestimators import available_if

from bakeoff.data.formats.typed import from_frame
from bakeoff.data.new_rows import read_features
from bakeoff.data.profiles import Profile
from bakeoff.data.raw import RawTable
from bakeoff.data.table import Schema
from bakeoff.errors import BakeoffError, ReadingError
from bakeoff.models.calibration import Adjustment
from bakeoff.models.fitted import Fitted, average, mean_prediction
from bakeoff.models.intervals import ErrorBands
from bakeoff.scoring.predictions import Predictions, concatenate
from bakeoff.study.resolved import Params
from bakeoff.study.schema import Reading

_ROWS_AT_ONCE = 100_000
_KEEP_NO_ROWS = (
    *("lightgbm", "xgboost", "catboost", "sklearn.linear_model", "sklearn.naive_bayes"),
    *("sklearn.neural_network", "sklearn.tree", "sklearn.ensemble._forest", "sklearn.ensemble._gb"),
)


@dataclass
class Part:
    """A single model, or one member of an ensemble: a refit, or its fold fits."""

    fits: list[Fitted]
    adjustment: Adjustment | None = None
    weight: float = 1

    def predict(self, X: pd.DataFrame) -> Predictions:
        said = mean_prediction(self.fits, X)
        return self.adjustment.apply(said) if self.adjustment else said


@dataclass(eq=False, repr=False)
class FinalModel(BaseEstimator):
    """A fitted scikit-learn estimator that takes a raw DataFrame, with its columns in any order.

    Cells are read as the training table's were. Values that it cannot place give a warning.

    Attributes
    ----------
    classes_ : array
        The labels, in the order of `predict_proba`'s columns. A regressor has none.
    feature_names_in_ : array
        The columns that it needs. Any others are ignored.
    """

    schema: Schema
    profiles: list[Profile]
    params: Params
    n_rows: int
    _parts: list[Part]
    _adjustment: Adjustment
    _errors: ErrorBands | None

    @property
    def cutoff(self) -> float | None:
        return self._adjustment.threshold

    @property
    def classes_(self) -> np.ndarray:
        if not self.schema.classes:
            raise AttributeError("A regressor has no classes.")
        return _typed_labels(self.schema.classes)

    @property
    def feature_names_in_(self) -> np.ndarray:
        return np.array([feature.column for feature in self.schema.features], object)

    def fit(self, X: Any = None, y: Any = None) -> Self:
        """Does nothing, as with scikit-learn's `FrozenEstimator`: the study fitted it."""
        return self

    def predict(self, X: pd.DataFrame) -> np.ndarray:
        """The label or the quantity for each row, after any calibration and cut-off."""
        guesses = self._respond_to_frame(X).responses["predict"]
        return self.classes_[guesses] if self.schema.classes else guesses

    @available_if(lambda self: bool(self.schema.classes))
    def predict_proba(self, X: pd.DataFrame) -> np.ndarray:
        """A column of probabilities for each of `classes_`."""
        if (chances := self._respond_to_frame(X).responses.get("predict_proba")) is None:
            raise BakeoffError("This model's estimator gives labels alone.")
        return chances

    @available_if(lambda self: self._errors is not None)
    def predict_interval(self, X: pd.DataFrame, level: float = 0.9) -> np.ndarray:
        """For each row, bounds that hold the actual value with about this probability."""
        if not 0 < level < 1 or self._errors is None:
            raise BakeoffError(f"level must lie between 0 and 1, as 0.9 does, not {level}.")
        return self._errors.around(self.predict(X), level)

    def score(self, X: pd.DataFrame, y: Any) -> float:
        """Accuracy or R², as in scikit-learn."""
        return float((accuracy_score if self.schema.classes else r2_score)(y, self.predict(X)))

    def respond(self, raw: RawTable, reading: Reading) -> tuple[Predictions, list[str]]:
        """What it predicts for a file's cells, and notes on what is unlike training."""
        X, notes = read_features(raw, self.schema, reading)
        return self._respond(X), notes + [
            f"Column {feature.column!r} {oddity}."
            for feature, profile in zip(self.schema.features, self.profiles, strict=True)
            if (oddity := profile.oddity(X[feature.column]))
        ]

    def as_columns(self, said: Predictions) -> dict[str, np.ndarray]:
        """As `bakeoff predict` writes them."""
        classes, guesses = self.schema.classes, said.responses["predict"]
        columns = {"predicted": np.array(classes, object)[guesses] if classes else guesses}
        for label, column in zip(
            classes, said.responses.get("predict_proba", np.empty((0, 0))).T, strict=False
        ):
            columns[f"probability {label}"] = column
        if self._errors:
            columns["lower 90%"], columns["upper 90%"] = self._errors.around(guesses, 0.9).T
        return columns

    def _learners(self) -> list[Any]:
        return [fit.model for part in self._parts for fit in part.fits[:1]]

    def libraries(self) -> set[str]:
        """The top-level modules of its learners, apart from Bakeoff and the user's own."""
        return {type(each).__module__.partition(".")[0] for each in self._learners()} - {"bakeoff"}

    def learners_that_keep_rows(self) -> list[str]:
        """Any that is not known to do without them."""
        kinds = {type(each) for each in self._learners()}
        return sorted(
            kind.__name__ for kind in kinds if not kind.__module__.startswith(_KEEP_NO_ROWS)
        )

    def _respond_to_frame(self, frame: pd.DataFrame) -> Predictions:
        if not isinstance(frame, pd.DataFrame):
            raise BakeoffError("The model matches columns by name, so give it a pandas DataFrame.")
        if frame.empty:
            raise BakeoffError("The frame has no rows to predict.")
        try:
            said, notes = self.respond(from_frame(frame), self.schema.reading)
        except ReadingError as error:
            advice = f"An exported model takes that as load_model(folder, {error.key}=...)."
            raise BakeoffError(f"{error} {advice}") from None
        for note in notes:
            warnings.warn(note, stacklevel=3)
        return said

    def _respond(self, X: pd.DataFrame) -> Predictions:
        batches = [X[at : at + _ROWS_AT_ONCE] for at in range(0, len(X), _ROWS_AT_ONCE)]
        weights = [part.weight for part in self._parts]
        said = [average([part.predict(rows) for part in self._parts], weights) for rows in batches]
        return self._adjustment.apply(concatenate(said))

    def __sklearn_is_fitted__(self) -> bool:
        return True

    def __sklearn_clone__(self) -> Self:
        return self

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        if self.schema.classes:
            tags.estimator_type, tags.classifier_tags = "classifier", ClassifierTags()
        else:
            tags.estimator_type, tags.regressor_tags = "regressor", RegressorTags()
        return tags

    def get_params(self, deep: bool = True) -> Params:
        """It has none to set. The winning hyperparameters are in `params`."""
        return {}

    def __repr__(self) -> str:
        return f"FinalModel({self.schema.target.column!r} from {len(self.schema.features)} columns)"


def _typed_labels(classes: list[str]) -> np.ndarray:
    """Whole numbers and truth values as pandas would read them, so that they equal a user's `y`."""
    if set(classes) == {"False", "True"}:
        return np.array([label == "True" for label in classes])
    if all(label.lstrip("-").isdecimal() and str(int(label)) == label for label in classes):
        return np.array([int(label) for label in classes])
    return np.array(classes, object)
