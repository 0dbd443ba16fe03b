"""How an external table differs from the one that was trained on."""

import numpy as np
import pandas as pd

from bakeoff.data.feature import Feature
from bakeoff.data.matrix import parts_of
from bakeoff.data.summary import Origin
from bakeoff.data.table import Table
from bakeoff.records import Record


class Shift(Record):
    column: str
    # The level, or "empty", whose share differs most. Otherwise the means are compared.
    level: str | None
    training: float
    external: float
    # The standardised difference, as in Austin (2009).
    size: float


class External(Record):
    origin: Origin
    file_rows: int
    rows: int
    counts: list[int]
    notes: list[str]
    # The target's, and then each column's with the largest first.
    shifts: list[Shift]


def describe_external(
    training: Table, other: Table, origin: Origin, file_rows: int, notes: list[str]
) -> External:
    classes = training.classes
    target = Feature(column=training.schema.target.column, kind="category" if classes else "number")
    ys = [
        pd.Series(pd.Categorical.from_codes(t.y, classes) if classes else t.y)
        for t in (training, other)
    ]
    shifts = [_shift(f, training.X[f.column], other.X[f.column]) for f in training.features]
    return External(
        origin=origin,
        file_rows=file_rows,
        rows=len(other.y),
        counts=np.bincount(other.y, minlength=len(classes)).tolist() if classes else [],
        notes=notes,
        shifts=[_shift(target, *ys), *sorted(shifts, key=lambda each: -abs(each.size))],
    )


def _shift(feature: Feature, ours: pd.Series, theirs: pd.Series) -> Shift:
    compared: dict[str | None, list[pd.Series]] = {}
    if feature.kind == "category":
        common = {*ours.value_counts().index[:20], *theirs.value_counts().index[:20]}
        compared = {
            level: [each.dropna() == level for each in (ours, theirs)] for level in sorted(common)
        }
    elif feature.kind == "flag":
        compared["yes"] = [ours, theirs]
    elif feature.kind != "text":
        compared[None] = [pd.Series(parts_of(feature, each)[0]) for each in (ours, theirs)]
    compared["empty"] = [ours.isna(), theirs.isna()]
    found = []
    for level, (first, second) in compared.items():
        spread = np.sqrt((first.var(ddof=0) + second.var(ddof=0)) / 2)
        size = np.nan_to_num((second.mean() - first.mean()) / max(spread, 1e-9)).clip(-99, 99)
        found.append(
            Shift(
                column=feature.column,
                level=level,
                training=first.mean(),
                external=second.mean(),
                size=size,
            )
        )
    return max(found, key=lambda each: round(abs(each.size), 9))
