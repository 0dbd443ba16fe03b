"""From a frame of cells to a `Table`: target, features, sample and groups."""

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from sklearn.model_selection import train_test_split

from bakeoff.data.columns import Columns
from bakeoff.data.identifiers import (
    FREE_TEXT,
    identifier_reason,
    is_named_like_identifier,
    may_name_subjects,
    names_a_subject,
    refuse_ditto_blanks,
    repeated_share,
    subject_column,
)
from bakeoff.data.repeats import copied_rows
from bakeoff.data.spelling import find_column, require_column
from bakeoff.data.splitting import contiguous_blocks
from bakeoff.data.table import Feature, Table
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
    used = [name for name in names if name not in listed["drop"] and name not in role.values()]
    features, values, left_out, identifiers = _features(
        columns, used, listed, frame.attrs.get("roles", {})
    )

    labelled = np.flatnonzero(~np.isnan(target.y))
    unlabelled = np.flatnonzero(np.isnan(target.y))
    rows = _sample(labelled, target.strata[labelled], settings["sample"], settings["sample_seed"])
    X = np.column_stack([column[rows] for column in values]).astype(float, copy=False)
    y = target.y[rows].astype(int) if target.classes else target.y[rows]

    if identifiers and role.keys() == {"target"} and settings["repeats"] == "together":
        role["group"] = subject_column(identifiers)
    groupings = {}
    if "group" in role:
        members = columns.codes(role["group"])[0]
        refuse_ditto_blanks(role["group"], members)
        groupings["group"] = _own_group_if_blank(members[rows])
    if settings["blocks"]:
        groupings["blocks"] = contiguous_blocks(y if target.classes else 0 * y, settings["blocks"])
    if settings["repeats"] == "together" and (copies := copied_rows(X)) is not None:
        groupings["repeats"] = copies
    notes = frame.attrs.get("notes", []) + target.notes
    if len(unlabelled):
        notes.append(f"Unlabelled rows ({len(unlabelled):,}) never train; they are scored.")
    notes += [f"Column {name!r} was left out: {reason}." for name, reason in left_out.items()]
    notes += [
        (
            f"Column {f.column!r} has {len(f.levels):,} values. If each is one subject, set it "
            "as `group`."
        )
        for f in features
        if "group" not in role
        and f.column not in listed["keep"] | listed["categorical"]
        and may_name_subjects(f, len(frame))
    ]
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
        "left_out": left_out,
        "identifiers": list(identifiers),
        "conventions": columns.conventions,
        "notes": notes,
        **role,
    }
    return Table(
        X=X,
        y=y,
        rows=frame.index.to_numpy()[rows],
        groups=_joined(list(groupings.values())),
        times=_times(columns, role["time"], rows) if "time" in role else np.empty(0),
        unlabelled_X=np.column_stack([column[unlabelled] for column in values]).astype(float),
        unlabelled_rows=frame.index.to_numpy()[unlabelled],
        identifiers=np.array([_own_group_if_blank(codes[rows]) for codes in identifiers.values()]),
        features=features,
        classes=target.classes,
        summary=summary,
    )


def _features(
    columns: Columns, names: list[str], listed: dict[str, set[str]], roles: Json
) -> tuple[list[Feature], list[np.ndarray], dict[str, str], dict[str, np.ndarray]]:
    """The features and their values, why other columns are left out, and recurring identifiers."""
    features, values, left_out, identifiers = [], [], {}, {}
    declared = {find_column(name, names): role for name, role in roles.items()}
    for name in names:
        categorical, kept = name in listed["categorical"], name in listed["keep"]
        role = None if kept else declared.get(name)
        if role == "target":
            left_out[name] = "its source lists it as a target"
            continue
        try:
            parts = columns.features(name, categorical)
        except BakeoffError:
            if kept or not (role or is_named_like_identifier(name)):
                raise
            parts = columns.features(name, categorical=True)  # identifiers mix digits and letters
        if parts[0][0].kind == "category" and not parts[0][0].levels:
            left_out[name] = "it is empty"
        elif reason := (
            "its source lists it as an identifier"
            if role
            else not (kept or categorical) and identifier_reason(*parts[0])
        ):
            left_out[name] = reason
            if reason != FREE_TEXT:
                codes = columns.codes(name)[0]
                if names_a_subject(name):
                    refuse_ditto_blanks(name, codes)
                if repeated_share(codes) >= 0.01:
                    identifiers[name] = codes
        else:
            features += [feature for feature, _ in parts]
            values += [column for _, column in parts]
    if not features:
        raise BakeoffError(
            "No column is left to predict from. Check `drop`, or list one under `keep`."
        )
    return features, values, left_out, identifiers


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


def _own_group_if_blank(codes: np.ndarray) -> np.ndarray:
    return np.where(codes < 0, codes.max() + 1 + np.arange(len(codes)), codes)


def _joined(groupings: list[np.ndarray]) -> np.ndarray:
    """Rows belong together if any of the groupings links them."""
    if not groupings:
        return np.empty(0, int)
    n_rows = len(groupings[0])
    leaders = []
    for codes in groupings:
        _, first, inverse = np.unique(codes, return_index=True, return_inverse=True)
        leaders.append(first[inverse])
    links = np.tile(np.arange(n_rows), len(groupings)), np.concatenate(leaders)
    graph = coo_array((np.ones(len(links[0])), links), shape=(n_rows, n_rows))
    return np.asarray(connected_components(graph, directed=False)[1])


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
