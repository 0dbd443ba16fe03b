"""The steps that turn typed columns into a matrix. They are fitted inside each fold."""

from typing import Any, Literal, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.compose import ColumnTransformer
from sklearn.impute import SimpleImputer
from sklearn.model_selection import KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler, TargetEncoder

from bakeoff.data.feature import Feature
from bakeoff.data.matrix import as_matrix, part_names
from bakeoff.data.table import Table
from bakeoff.models.text import TextEncoder

# A category with more values is encoded by their effect on the target, not one column each.
MOST_ONE_HOT = 50
Step = tuple[str, Any]


class AsNumbers(TransformerMixin, BaseEstimator):
    """`as_matrix` as a step. Sums round by memory order, so that is fixed too."""

    def __init__(self, features: list[Feature], order: Literal["C", "F"] = "F") -> None:
        self.features = features
        self.order = order

    def fit(self, X: Any, y: Any = None) -> Self:
        return self

    def transform(self, X: Any) -> np.ndarray:
        return np.asarray(as_matrix(X, self.features), order=self.order)

    def __sklearn_is_fitted__(self) -> bool:
        return True

    def __sklearn_clone__(self) -> Self:
        return self  # it has no state, and thousands of features are slow to copy


def numeric_features(table: Table) -> list[Feature]:
    """In the order in which they lead the matrix."""
    return [feature for feature in table.features if feature.kind not in ("category", "text")]


def encoded_width(table: Table) -> int:
    """About how many columns the matrix has."""
    return sum(
        min(len(feature.levels), MOST_ONE_HOT) or len(part_names(feature))
        for feature in table.features
    )


def encoding_steps(table: Table, scale: bool, *, expect_gaps: bool = False) -> list[Step]:
    """Imputing, encoding and scaling, each only if the table needs it."""
    numeric = numeric_features(table)
    finishing: list[Any] = []
    if expect_gaps or _has_gaps(table, numeric):
        finishing.append(
            SimpleImputer(strategy="median", add_indicator=True, keep_empty_features=True)
        )
    if scale:
        finishing.append(StandardScaler())
    if len(numeric) == len(table.features):
        return list(make_pipeline(AsNumbers(numeric, "C"), *finishing).steps)

    categories = [feature for feature in table.features if feature.kind == "category"]
    few = [feature for feature in categories if len(feature.levels) <= MOST_ONE_HOT]
    many = [feature for feature in categories if len(feature.levels) > MOST_ONE_HOT]
    one_hot = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
    target_type = {0: "continuous", 2: "binary"}.get(len(table.classes), "multiclass")
    effects = TargetEncoder(target_type=target_type, cv=KFold(5, shuffle=True, random_state=0))
    parts: list[tuple[str, Any, Any]] = [
        (name, make_pipeline(AsNumbers(features), *steps), [each.column for each in features])
        for name, features, steps in (
            ("numbers", numeric, finishing),
            ("categories", few, [one_hot]),
            ("large categories", many, [effects, StandardScaler()]),
        )
        if features
    ]
    parts += [
        (f"text {at}", TextEncoder(bool(table.classes)), feature.column)
        for at, feature in enumerate(table.features)
        if feature.kind == "text"
    ]
    return [("columns", ColumnTransformer(parts))]


def _has_gaps(table: Table, features: list[Feature]) -> bool:
    names = [feature.column for feature in features]
    frames = (table.X, table.unlabelled)
    return any(np.isnan(as_matrix(frame[names], features)).any() for frame in frames)
