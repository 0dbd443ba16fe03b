"""Sorts a table's columns into features, identifiers and the rest."""

from collections.abc import Collection
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from bakeoff.data import identifiers as ids
from bakeoff.data.columns import Column, Columns
from bakeoff.errors import BakeoffError
from bakeoff.study.schema import Preparation

_RECURS = 0.01


@dataclass
class Selection:
    features: list[Column] = field(default_factory=list)
    # What would be a feature, if `columns` did not leave it out.
    unchosen: list[Column] = field(default_factory=list)
    # What is no feature but recurs, and so may name subjects.
    keys: list[Column] = field(default_factory=list)
    # Why a column that the study does not drop is no feature.
    left_out: dict[str, str] = field(default_factory=dict)
    # The codes of each column that is plainly named for a subject, and recurs.
    subjects: dict[str, np.ndarray] = field(default_factory=dict)


def select(columns: Columns, settings: Preparation, taken: Collection[str]) -> Selection:
    """`taken` names the target and the `group` and `time` columns. A dropped ID still ties rows."""
    raw, chosen = columns.raw, Selection()
    only, drop, keep, categorical = (
        {raw.require(key, name) for name in getattr(settings, key)}
        for key in ("columns", "drop", "keep", "categorical")
    )
    categorical |= raw.categorical
    for name in raw.cells.columns:
        if name in taken:
            continue
        unused = name in drop or bool(only and name not in only)
        reason = None if name in keep else raw.not_features.get(name)
        try:
            column = columns.read(name, name in categorical)
        except BakeoffError:
            if not (unused or reason or (ids.is_named_like_identifier(name) and name not in keep)):
                raise
            column = columns.read(name, categorical=True)  # identifiers mix digits and letters
        if column.feature.kind == "category" and not column.feature.levels:
            reason = "it is empty"
        elif name not in keep and ids.names_subjects(column):
            reason, codes = "it is named for a subject", columns.subjects(name)
            if name not in drop:
                ids.refuse_ditto_blanks(name, codes)
            if ids.repeated_share(codes) >= _RECURS:
                chosen.subjects[name] = codes
        elif name not in keep:
            reason = reason or ids.names_single_rows(column)
        if not (reason or unused):
            chosen.features.append(column)
            continue
        columns.notes.pop(name, None)
        if not unused and reason:
            chosen.left_out[name] = reason
        if not reason and name not in drop:
            chosen.unchosen.append(column)
        if (
            ids.can_be_a_key(column)
            and ids.repeated_share(pd.factorize(column.values)[0]) >= _RECURS
        ):
            chosen.keys.append(column)
    if not chosen.features:
        raise BakeoffError(
            "No column is left to predict from. Check `drop`, or list one under `keep`."
        )
    return chosen
