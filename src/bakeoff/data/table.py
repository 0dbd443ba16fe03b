"""A prepared table: typed columns, the target, and what ties rows together."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import parquet

from bakeoff.data.feature import Feature
from bakeoff.files import atomic
from bakeoff.records import Record
from bakeoff.study.schema import Reading

# The arrays of a `Table` are stored as columns under these names, which no header can have.
_ARRAYS = {name: f" {name}" for name in ("y", "subjects", "times", "groups", "linked")}
_ROW, _SCHEMA = " row", b"bakeoff"


class Ties(Record):
    """What decides which rows may be on different sides of a split."""

    group: str | None = None
    time: str | None = None
    blocks: int | None = None
    repeats: Literal["together", "near", "split"] = "together"


class TargetRule(Record):
    """How the target's cells became `y`."""

    column: str
    # Each label's class code. Empty if the cells are amounts.
    labels: dict[str, int] = {}
    above: float | None = None
    unlabelled: list[str] = []


class Schema(Record):
    target: TargetRule
    features: list[Feature]
    # Columns that are no features but recur, and so may name subjects.
    keys: list[Feature]
    # Empty for a quantity.
    classes: list[str]
    ties: Ties
    reading: Reading
    # See `RawTable`.
    aliases: dict[str, dict[str, str]] = {}


@dataclass
class Table:
    """Frames are indexed by row number in the file. An array that does not apply is empty."""

    schema: Schema
    X: pd.DataFrame
    keys: pd.DataFrame
    y: np.ndarray  # class codes, or quantities
    subjects: np.ndarray  # a code for the value in the `group` column
    times: np.ndarray  # the `time` column, as numbers
    groups: np.ndarray  # rows with one code are never split
    linked: np.ndarray  # the same without `blocks`
    unlabelled: pd.DataFrame

    @property
    def features(self) -> list[Feature]:
        return self.schema.features

    @property
    def classes(self) -> list[str]:
        return self.schema.classes

    @property
    def rows(self) -> np.ndarray:
        return np.asarray(self.X.index)

    def take(self, places: np.ndarray) -> Self:
        arrays = {name: own[places] for name in _ARRAYS if len(own := getattr(self, name))}
        return replace(self, X=self.X.take(places), keys=self.keys.take(places), **arrays)

    def save(self, path: Path) -> None:
        arrays = {
            stored: own for name, stored in _ARRAYS.items() if len(own := getattr(self, name))
        }
        frame = pd.concat([self.X, self.keys, pd.DataFrame(arrays, self.X.index)], axis=1)
        if len(self.unlabelled):
            frame = pd.concat([frame, self.unlabelled])
        stored = pa.Table.from_pandas(frame.rename_axis(_ROW), preserve_index=True, nthreads=1)
        described = stored.schema.metadata | {_SCHEMA: self.schema.model_dump_json()}
        with atomic(path) as partial:
            parquet.write_table(
                stored.replace_schema_metadata(described), partial, compression="zstd"
            )

    @classmethod
    def load(cls, *paths: Path) -> Self:
        """Several files are parts of one table, and their rows are put back in file order."""
        parts = [parquet.ParquetFile(path).read(use_threads=False) for path in paths]
        schema = Schema.model_validate_json(parts[0].schema.metadata[_SCHEMA])
        frames = [_typed(part.to_pandas(use_threads=False), schema) for part in parts]
        filled = [frame for frame in frames if len(frame)]
        frame = pd.concat(filled, join="inner").sort_index() if len(filled) > 1 else frames[0]
        known = frame[_ARRAYS["y"]].notna().to_numpy()
        labelled = frame[known]

        def array(name: str) -> np.ndarray:
            is_real = name == "times" or (name == "y" and not schema.classes)
            return np.array(labelled.get(_ARRAYS[name], []), float if is_real else int)

        features, keys = ([f.column for f in each] for each in (schema.features, schema.keys))
        arrays: dict[str, Any] = {name: array(name) for name in _ARRAYS}
        unlabelled = frame.loc[~known, features]
        return cls(
            schema, labelled[features].copy(), labelled[keys], unlabelled=unlabelled, **arrays
        )


def _typed(frame: pd.DataFrame, schema: Schema) -> pd.DataFrame:
    """Parquet keeps only the categories that a file's own rows have."""
    for feature in [*schema.features, *schema.keys]:
        if feature.kind == "category":
            frame[feature.column] = (
                frame[feature.column].astype("category").cat.set_categories(feature.levels)
            )
    return frame.rename_axis(None)
