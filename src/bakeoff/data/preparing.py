"""From a file's cells to a `Table`: target, features, sample and groups."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.model_selection import train_test_split

from bakeoff.data.columns import Column, Columns
from bakeoff.data.grouping import link_rows
from bakeoff.data.identifiers import refuse_ditto_blanks
from bakeoff.data.matrix import as_matrix, parts_of
from bakeoff.data.missing_codes import point_out_codes
from bakeoff.data.raw import RawTable
from bakeoff.data.reading import read_table
from bakeoff.data.selection import Selection, select
from bakeoff.data.spelling import find_column
from bakeoff.data.summary import Origin, Summary
from bakeoff.data.table import Schema, Table, TargetRule, Ties
from bakeoff.data.target import read_target
from bakeoff.errors import BakeoffError, listing
from bakeoff.study.schema import Preparation, Reading, Task

_PREVIEW_ROWS, _PREVIEW_COLUMNS = 3, 7


@dataclass
class Prepared:
    table: Table
    # The labelled rows that `sample` leaves out.
    unsampled: Table
    summary: Summary


def read_download(path: Path, origin: Origin, settings: Preparation) -> RawTable:
    """A path with an ending other than `.raw` is a file of the user's own, in that format."""
    file_name = origin.file_name if path.suffix == ".raw" else path.name
    raw = read_table(path, file_name, settings, [settings.target])
    for declared, role in origin.roles.items():
        if name := find_column(declared, raw.cells.columns):
            raw.not_features[name] = f"its source lists it among the {role}s"
    return raw


def read_test_download(path: Path, origin: Origin, settings: Preparation) -> RawTable:
    """`sheet` names one of the source's workbook."""
    return read_download(path, origin, settings.model_copy(update={"sheet": None}))


def prepare(raw: RawTable, origin: Origin, settings: Preparation, task: Task) -> Prepared:
    target_name = raw.require("target", settings.target)
    group = raw.require("group", settings.group) if settings.group else None
    time = raw.require("time", settings.time) if settings.time else None
    columns = Columns(raw, settings)
    target = read_target(columns, target_name, settings, task)
    chosen = select(columns, settings, set(filter(None, (target_name, group, time))))
    if chosen.subjects and not group and not time and settings.repeats != "split":
        group = min(chosen.subjects, key=lambda name: chosen.subjects[name].max())  # the coarsest
    subjects = np.empty(0, int)
    if group:
        subjects = columns.subjects(group)
        refuse_ditto_blanks(group, subjects)

    known = ~np.isnan(target.y)
    labelled = np.flatnonzero(known)
    X = _frame(raw, chosen.features)
    schema = Schema(
        target=TargetRule(
            column=target_name,
            labels=target.labels,
            above=target.above,
            unlabelled=settings.unlabelled,
        ),
        features=[column.feature for column in chosen.features],
        keys=[column.feature for column in chosen.keys],
        classes=target.classes,
        ties=Ties(group=group, time=time, blocks=settings.blocks, repeats=settings.repeats),
        reading=settings.part(Reading),
        aliases=raw.aliases,
    )
    whole = Table(
        schema,
        X,
        keys=_frame(raw, chosen.keys),
        y=np.where(known, target.y, 0).astype(int) if target.classes else target.y,
        subjects=subjects,
        times=_times(columns, time, known) if time else np.empty(0),
        groups=np.empty(0, int),
        linked=np.empty(0, int),
        unlabelled=X[~known],
    )
    rows = _sample(labelled, target.strata[labelled], settings.sample, settings.sample_seed)
    # Copies are judged on the unchosen columns too, so that sets of `columns` share their splits.
    judged = chosen.features + chosen.unchosen
    judged_X = _frame(raw, judged) if chosen.unchosen else X
    matrix = as_matrix(judged_X.take(rows), [column.feature for column in judged])
    table, kept_together = link_rows(whole.take(rows), matrix)
    unsampled = whole.take(np.setdiff1d(labelled, rows, assume_unique=True))

    notes = [*raw.notes, *target.notes, *_notes(table, chosen)]
    notes += [note for own in columns.notes.values() for note in own]
    summary = Summary(
        origin=origin,
        file_shape=raw.cells.shape,
        file_columns=list(raw.cells.columns),
        descriptions=raw.descriptions,
        target=target_name,
        classes=target.classes,
        counts=np.bincount(table.y, minlength=len(target.classes)).tolist()
        if target.classes
        else [],
        rows=len(rows),
        labelled=len(labelled),
        unlabelled=len(table.unlabelled),
        columns=len(schema.features),
        kinds={feature.column: feature.kind for feature in schema.features},
        missing_cells=int(table.X.isna().to_numpy().sum()),
        continuous=all(
            column.feature.kind == "number" and len(pd.unique(column.values[rows])) > 10
            for column in chosen.features
        ),
        group=group,
        n_groups=len(np.unique(table.groups)),
        time=time,
        kept_together=kept_together,
        left_out=chosen.left_out,
        notes=notes + point_out_codes(chosen.features),
        preview=_preview(table, target_name),
    )
    return Prepared(table, replace(unsampled, unlabelled=X[:0]), summary)


def _frame(raw: RawTable, columns: list[Column]) -> pd.DataFrame:
    return pd.DataFrame({each.feature.column: each.values for each in columns}, raw.cells.index)


def _notes(table: Table, chosen: Selection) -> list[str]:
    notes, ties = [], table.schema.ties
    if len(table.unlabelled):
        notes.append(f"Unlabelled rows ({len(table.unlabelled):,}) never train; they are scored.")
    for reason in dict.fromkeys(chosen.left_out.values()):
        first, *others = [name for name, own in chosen.left_out.items() if own == reason]
        also = f" The same goes for {listing(others)}." if others else ""
        notes.append(f"Column {first!r} was left out: {reason}.{also}")
    if chosen.subjects and ties.time and not ties.group:
        notes.append(
            f"A test row's {next(iter(chosen.subjects))!r} may have earlier rows in training. To "
            "score only new ones, set it as `group`."
        )
    return notes


def _preview(table: Table, target: str) -> list[list[str]]:
    head = table.X.iloc[:_PREVIEW_ROWS, :_PREVIEW_COLUMNS].astype(object)
    targets = [table.classes[y] if table.classes else y for y in table.y[:_PREVIEW_ROWS]]
    rows = [[row, *cells, y] for (row, *cells), y in zip(head.itertuples(), targets, strict=True)]

    def shown(cell: object) -> str:
        return "" if pd.isna(cell) else str(cell).removesuffix(".0").removesuffix(" 00:00:00")

    return [["row", *head.columns, target], *([shown(cell) for cell in row] for row in rows)]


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


def _times(columns: Columns, name: str, needed: np.ndarray) -> np.ndarray:
    if (measured := columns.measure(name)) is None:
        raise BakeoffError(
            f"time: column {name!r} holds neither dates nor numbers. Name one that does."
        )
    times = parts_of(measured.feature, pd.Series(measured.values))[0]
    if (lacking := np.isnan(times) & needed).any():
        raise BakeoffError(
            f"time: column {name!r} has no time in row {columns.raw.cells.index[lacking][0]}. "
            "Fill it in, or remove the row."
        )
    return times
