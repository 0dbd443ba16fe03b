"""Reads another table's cells exactly as the training table's were read."""

from dataclasses import replace

import numpy as np
import pandas as pd

from bakeoff.data import spelling
from bakeoff.data.columns import Columns
from bakeoff.data.raw import RawTable
from bakeoff.data.table import Schema
from bakeoff.data.target import quantities
from bakeoff.errors import BakeoffError, listing, nearest
from bakeoff.study.schema import Reading


def read_features(
    raw: RawTable, schema: Schema, reading: Reading
) -> tuple[pd.DataFrame, list[str]]:
    """The typed columns, and notes on every value that could not be placed."""
    available = dict.fromkeys(raw.cells.columns)
    names = [spelling.find_column(feature.column, available) for feature in schema.features]
    if missing := [f.column for f, name in zip(schema.features, names, strict=True) if not name]:
        unused = [name for name in available if name not in names]
        advice = f"For {missing[0]!r}: {nearest(missing[0], unused)}" if unused else ""
        raise BakeoffError(
            f"The new table lacks {listing(missing)}, which the model needs. Add or rename "
            f"columns to match. {advice}".strip()
        )
    columns = Columns(_as_in_training(raw, schema), reading)
    typed = {
        f.column: columns.read_as(str(n), f) for f, n in zip(schema.features, names, strict=True)
    }
    return pd.DataFrame(typed, raw.cells.index), [n for own in columns.notes.values() for n in own]


def _as_in_training(raw: RawTable, schema: Schema) -> RawTable:
    """A file's value labels may have been applied in one table, and not in the other."""
    changed = {}
    for column, aliases in schema.aliases.items():
        if name := spelling.find_column(column, raw.cells.columns):
            texts = raw.cells[name].astype("str").fillna("").str.removesuffix(".0")
            own = {
                alias: value for alias, value in aliases.items() if alias not in aliases.values()
            }
            if texts.isin(own).any():
                changed[name] = texts.replace(own)
    return replace(raw, cells=raw.cells.assign(**changed)) if changed else raw


def read_truth(raw: RawTable, schema: Schema, reading: Reading) -> np.ndarray:
    """Class codes or quantities, with NaN for a row that has none."""
    rule = schema.target
    name = raw.require("target", rule.column)
    columns = Columns(
        _as_in_training(raw, schema),
        reading.model_copy(update={"missing": reading.missing + rule.unlabelled}),
    )
    empty = spelling.MISSING - {label.lower() for label in rule.labels}
    if not len((cells := columns.cells(name, empty)).distinct):
        return np.full(len(raw.cells), np.nan)
    if not rule.labels:
        values = quantities(columns, name)
        return (
            values
            if rule.above is None
            else np.where(np.isnan(values), np.nan, values > rule.above)
        )
    places = spelling.place_labels(cells.distinct, list(rule.labels), reading.merge_spellings)
    if unseen := [text for text, at in zip(cells.distinct, places, strict=True) if at is None]:
        raise BakeoffError(
            f"The target {name!r} has {listing(unseen)}, but in training only "
            f"{listing(rule.labels)}. "
            "Recode those cells, or list that spelling under `unlabelled` or `missing`."
        )
    return cells.spread(np.array(list(rule.labels.values()), float)[np.array(places)])
