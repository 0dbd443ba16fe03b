"""The predictions file of one tuple: the stored fact from which every score derives."""

import json
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import parquet

from bakeoff.files import atomic
from bakeoff.scoring.predictions import Predictions, concatenate

_PREFIXES = {"predict_proba": "probability", "decision_function": "score"}
# What a failed tuple stores.
_NO_ROWS = pa.schema(
    {
        "winner": "int64",
        "part": "string",
        "fold": "int64",
        "row": "int64",
        "actual": "null",
        "predicted": "null",
    }
).empty_table()


@dataclass
class Block:
    """One winner's predictions for one part ("train", "val", "test", "unlabelled") and fold."""

    winner: int
    part: str
    fold: int
    rows: np.ndarray
    truth: np.ndarray | None
    predictions: Predictions
    # Codes for rows that are not independent of each other, if the table has such rows.
    groups: np.ndarray | None = None


def write_blocks(path: Path, blocks: list[Block], classes: list[str]) -> None:
    def labelled(values: np.ndarray | None, size: int) -> pa.Array:
        plain = pa.nulls(size) if values is None else pa.array(values)
        if not classes:
            return plain.cast(pa.float64())
        return pa.DictionaryArray.from_arrays(plain.cast(pa.int16()), classes)

    tables = [] if blocks else [_NO_ROWS]
    for block in blocks:
        size, responses = len(block.rows), block.predictions.responses
        columns = {key: pa.repeat(getattr(block, key), size) for key in ("winner", "part", "fold")}
        columns |= {
            "row": pa.array(block.rows),
            "actual": labelled(block.truth, size),
            "predicted": labelled(responses["predict"], size),
        }
        if block.groups is not None:
            columns["group"] = pa.array(block.groups, pa.int32())
        for method in (method for method in _PREFIXES if method in responses):
            scores = responses[method].reshape(size, -1)
            for label, column in zip(classes[-scores.shape[1] :], scores.T, strict=False):
                columns[f"{_PREFIXES[method]} {label}"] = pa.array(column, pa.float64())
        tables.append(pa.table(columns))
    joined = pa.concat_tables(tables, promote_options="default")
    with atomic(path) as partial:
        stored = joined.replace_schema_metadata({"classes": json.dumps(classes)})
        labels = ["winner", "part", "fold", "actual", "predicted"]
        parquet.write_table(stored, partial, compression="zstd", use_dictionary=labels)


def read_blocks(path: Path) -> list[Block]:
    table = parquet.ParquetFile(path).read(use_threads=False)
    classes = json.loads(table.schema.metadata[b"classes"])
    codes = np.arange(len(classes)) if classes else None

    def values(name: str) -> np.ndarray:
        column = table[name]
        if classes:
            column = pc.index_in(column.cast(pa.string()), pa.array(classes)).fill_null(-1)
        return np.asarray(column)

    responses = {"predict": values("predicted")}
    for method, prefix in _PREFIXES.items():
        names = [name for label in classes if (name := f"{prefix} {label}") in table.column_names]
        if names:
            scores = np.column_stack([np.asarray(table[name]) for name in names])
            responses[method] = scores[:, 0] if len(names) == 1 else scores
    truth, rows = values("actual"), np.asarray(table["row"])
    groups = np.asarray(table["group"].fill_null(-1)) if "group" in table.column_names else None
    keys = [
        table["winner"],
        table["part"].dictionary_encode().combine_chunks().indices,
        table["fold"],
    ]
    starts = np.flatnonzero(np.diff(np.stack(keys), prepend=-1).any(axis=0))
    blocks = []
    for start, end in pairwise([*starts.tolist(), len(rows)]):
        winner, part, fold = (table[key][start].as_py() for key in ("winner", "part", "fold"))
        # A calibrated winner has no scores, though another winner in the file may.
        own = {
            m: v[start:end]
            for m, v in responses.items()
            if m == "predict" or not np.isnan(v[start]).any()
        }
        known = None if part == "unlabelled" else truth[start:end]
        tied = None if groups is None or groups[start] < 0 else groups[start:end]
        said = Predictions(own, codes)
        blocks.append(Block(winner, part, fold, rows[start:end], known, said, tied))
    return blocks


def pooled(blocks: list[Block]) -> tuple[Predictions, np.ndarray]:
    truths = [block.truth for block in blocks if block.truth is not None]
    return concatenate([block.predictions for block in blocks]), np.concatenate(truths)
