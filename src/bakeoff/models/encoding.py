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
from bakeoff.models.boosting import MarkCategories
from bakeoff.models.text import TextEncoder
from bakeoff.study.resolved import Estimator

# A category with more values is encoded by their effect on the target, not one column each.
MOST_ONE_HOT = 50
Step = tuple[str, Any]


class AsNumbers(TransformerMixin, BaseEstimator):
    """`as_matrix` as a step. Sums round by memory order, so that is fixed too.

    With `fills`, a gap in a column that had none in training gets the median. Even a library that
    takes gaps has learnt nothing of such a one, and LightGBM would take it for 0.
    """

    def __init__(
        self, features: list[Feature], order: Literal["C", "F"] = "F", fills: bool = False
    ) -> None:
        self.features = features
        self.order = order
        self.fills = fills

    def fit(self, X: Any, y: Any = None) -> Self:
        self.fit_transform(X)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> np.ndarray:
        matrix = as_matrix(X, self.features)
        self.medians_ = np.median(matrix, axis=0) if self.fills else None
        return np.asarray(matrix, order=self.order)

    def transform(self, X: Any) -> np.ndarray:
        matrix = as_matrix(X, self.features)
        if self.medians_ is not None:
            np.copyto(matrix, self.medians_, where=np.isnan(matrix))
        return np.asarray(matrix, order=self.order)

    def __sklearn_clone__(self) -> Self:
        return type(self)(self.features, self.order, self.fills)  # features are slow to copy


def numeric_features(table: Table) -> list[Feature]:
    """In the order in which they lead the matrix."""
    return [feature for feature in table.features if feature.kind not in ("category", "text")]


def encoded_width(table: Table) -> int:
    """About how many columns the matrix has."""
    return sum(
        min(len(feature.levels), MOST_ONE_HOT) or len(part_names(feature))
        for feature in table.features
    )


def encoding_steps(table: Table, model: Estimator) -> list[Step]:
    """Imputing, encoding and scaling, each only if the table and the model need it."""
    if model.features == "frame":
        return []
    numeric, is_native = numeric_features(table), model.features == "native"
    is_all_numeric = len(numeric) == len(table.features)
    has_gaps = np.isnan(as_matrix(table.X[[each.column for each in numeric]], numeric)).any()
    numbers: list[Any] = [
        AsNumbers(numeric, "C" if is_all_numeric else "F", is_native or not has_gaps)
    ]
    if has_gaps and not is_native:
        numbers.append(
            SimpleImputer(strategy="median", add_indicator=True, keep_empty_features=True)
        )
    if model.scale:
        numbers.append(StandardScaler())
    if is_all_numeric:
        return list(make_pipeline(*numbers).steps)

    categories = [feature for feature in table.features if feature.kind == "category"]
    few = [feature for feature in categories if len(feature.levels) <= MOST_ONE_HOT]
    many = [feature for feature in categories if len(feature.levels) > MOST_ONE_HOT]
    one_hot = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
    target_type = {0: "continuous", 2: "binary"}.get(len(table.classes), "multiclass")
    effects = TargetEncoder(target_type=target_type, cv=KFold(5, shuffle=True, random_state=0))
    branches = [
        ("numbers", numeric, numbers),
        ("categories", few, [AsNumbers(few)] if is_native else [AsNumbers(few), one_hot]),
        ("large categories", many, [AsNumbers(many), effects, StandardScaler()]),
    ]
    if is_native:
        branches.insert(0, branches.pop(1))
    parts: list[tuple[str, Any, Any]] = [
        (name, make_pipeline(*steps), [each.column for each in features])
        for name, features, steps in branches
        if features
    ]
    parts += [
        (f"text {at}", TextEncoder(bool(table.classes)), feature.column)
        for at, feature in enumerate(table.features)
        if feature.kind == "text"
    ]
    steps: list[Step] = [("columns", ColumnTransformer(parts))]
    if is_native and few:
        steps.append(("categories", MarkCategories(tuple(len(each.levels) for each in few))))
    return steps
