"""From a frame of cells to a `Table`: target, features, sample and groups."""

import numpy as np
import pandas as pd
from sklearn.model_selection import train_test_split

from bakeoff.data.columns import Columns
from bakeoff.data.features import Selection, select
from bakeoff.data.grouping import contiguous_blocks, joined, own_group_if_blank
from bakeoff.data.identifiers import refuse_ditto_blanks, subject_column
from bakeoff.data.repeats import copied_rows
from bakeoff.data.spelling import require_column
from bakeoff.data.table import Table
from bakeoff.data.target import read_target
from bakeoff.errors import BakeoffError
from bakeoff.files import Json


def prepare(frame: pd.DataFrame, settings: Json, task: str) -> Table:
    names = dict.fromkeys(frame.columns)
    role = {
        k: require_column(k, settings[k], names) for k in ("target", "group", "time") if settings[k]
    }
    listed = {
        key: {require_column(key, name, names) for name in settings[key]}
        for key in ("drop", "keep", "categorical")
    }
    listed["categorical"].update(frame.attrs.get("categorical", []))
    columns = Columns(frame, settings)
    target = read_target(columns, role["target"], settings, task)
    others = [name for name in names if name not in role.values()]
    chosen = select(columns, others, listed, frame.attrs.get("roles", {}))
    features, values, identifiers = chosen.features, chosen.values, chosen.identifiers

    labelled = np.flatnonzero(~np.isnan(target.y))
    unlabelled = np.flatnonzero(np.isnan(target.y))
    rows = _sample(labelled, target.strata[labelled], settings["sample"], settings["sample_seed"])
    X = np.column_stack([column[rows] for column in values]).astype(float, copy=False)
    y = target.y[rows].astype(int) if target.classes else target.y[rows]

    if identifiers and role.keys() == {"target"} and settings["repeats"] == "together":
        role["group"] = subject_column(identifiers)
    groupings = {}
    if "group" in role:
        members = columns.subjects(role["group"])
        refuse_ditto_blanks(role["group"], members)
        groupings["group"] = own_group_if_blank(members[rows])
    if settings["repeats"] == "together" and (copies := copied_rows(X)) is not None:
        groupings["repeats"] = copies
    groups = linked = joined(list(groupings.values()))
    if n_blocks := settings["blocks"]:
        groups = groupings["blocks"] = contiguous_blocks(y * bool(target.classes), n_blocks, linked)
    notes = frame.attrs.get("notes", []) + target.notes
    if len(unlabelled):
        notes.append(f"Unlabelled rows ({len(unlabelled):,}) never train; they are scored.")
    notes += _notes(chosen, role)
    notes += [note for name, note in columns.notes.items() if name not in listed["drop"]]
    suspects = identifiers | chosen.suspects
    summary = {
        "file_shape": list(frame.shape),
        "rows": len(rows),
        "labelled": len(labelled),
        "unlabelled": len(unlabelled),
        "columns": len({feature.column for feature in features}),
        "missing_cells": int(
            np.isnan(X).sum()
            + sum((X[:, at] < 0).sum() for at, f in enumerate(features) if f.levels)
        ),
        "continuous": all(
            f.kind == "number" and len(pd.unique(X[:, at])) > 10 for at, f in enumerate(features)
        ),
        "counts": np.bincount(y, minlength=len(target.classes)).tolist() if target.classes else [],
        "kept_together": list(groupings),
        "left_out": chosen.left_out,
        "identifiers": list(suspects),
        "kinds": {f.column: f.kind for f in reversed(features)},
        "conventions": columns.conventions,
        "notes": notes,
        **role,
    }
    return Table(
        X=X,
        y=y,
        rows=frame.index.to_numpy()[rows],
        groups=groups,
        linked=linked,
        times=_times(columns, role["time"], rows) if "time" in role else np.empty(0),
        unlabelled_X=np.column_stack([column[unlabelled] for column in values]).astype(float),
        unlabelled_rows=frame.index.to_numpy()[unlabelled],
        identifiers=np.array([own_group_if_blank(codes[rows]) for codes in suspects.values()]),
        features=features,
        classes=target.classes,
        summary=summary,
    )


def _notes(chosen: Selection, role: dict[str, str]) -> list[str]:
    notes = [f"Column {name!r} was left out: {reason}." for name, reason in chosen.left_out.items()]
    if chosen.identifiers and "time" in role and "group" not in role:
        notes.append(
            f"A test row's {subject_column(chosen.identifiers)!r} may have earlier rows in "
            "training. To score only new ones, set it as `group`."
        )
    return notes


def _sample(rows: np.ndarray, strata: np.ndarray, size: int | None, seed: int) -> np.ndarray:
    """A stratified sample, in file order."""
    if size is None or size >= len(rows):
        return rows
    _, strata, counts = np.unique(strata, return_inverse=True, return_counts=True)
    strata[counts[strata] < 2] = counts.argmax()  # a lone row cannot be a stratum
    enough = min(size, len(rows) - size) >= len(counts)
    chosen = train_test_split(
        rows, train_size=size, stratify=strata if enough else None, random_state=seed
    )
    return np.sort(chosen[0])


def _times(columns: Columns, name: str, rows: np.ndarray) -> np.ndarray:
    if (measured := columns.measure(name)) is None:
        raise BakeoffError(
            f"time: column {name!r} holds neither dates nor numbers. Name one that does."
        )
    times = measured[1][rows]
    if np.isnan(times).any():
        row = columns.frame.index[rows[np.isnan(times)][0]]
        raise BakeoffError(
            f"time: column {name!r} is empty in row {row}. Fill it in, or remove the row."
        )
    return np.asarray(times)
