"""A further table to test on: read as the source was, less the rows that the source has too."""

from dataclasses import replace

import numpy as np
import pandas as pd

from bakeoff.data.columns import Columns
from bakeoff.data.feature import Feature
from bakeoff.data.grouping import own_group_if_blank
from bakeoff.data.identifiers import is_named_for_a_subject
from bakeoff.data.matrix import as_matrix
from bakeoff.data.new_rows import read_features, read_truth
from bakeoff.data.raw import RawTable
from bakeoff.data.repeats import copied_rows, row_hashes
from bakeoff.data.spelling import find_column
from bakeoff.data.table import Table
from bakeoff.errors import BakeoffError
from bakeoff.study.schema import Preparation


def prepare_external(
    raw: RawTable, source: RawTable, training: Table, settings: Preparation
) -> tuple[Table, list[str]]:
    """The table's labelled rows, and notes on all that was done to it."""
    schema, reading = training.schema, training.schema.reading
    X, notes = read_features(raw, schema, reading)
    y, notes = read_truth(raw, schema, reading), [*raw.notes, *notes]
    if unlabelled := int(np.isnan(y).sum()):
        notes.append(f"Rows with no target ({unlabelled:,}) are not scored.")
    kept, groups = ~np.isnan(y), np.empty(0, int)
    both = as_matrix(_stacked(training, X), schema.features)
    ours, theirs = both[: len(training.y)], both[len(training.y) :]
    overlaps = {"repeat a training row": _copies(ours, theirs, both)}
    for name in source.cells.columns:
        own = find_column(name, raw.cells.columns)
        if (
            own
            and name not in settings.keep
            and (name == schema.ties.group or is_named_for_a_subject(name))
        ):
            trained = Columns(source, reading).subject_names(name).loc[training.rows]
            tested = Columns(raw, reading).subject_names(own)
            if name == schema.ties.group and tested.nunique() > 2:
                groups = own_group_if_blank(pd.factorize(tested)[0])
            shared = tested.isin(trained.dropna()).to_numpy()
            if (
                shared.any()
                and _may_coincide(trained, tested)
                and not _are_alike(ours, theirs, trained, tested)
            ):
                notes.append(
                    f"Both tables number {name!r} alike, but rows with one number are no more "
                    "alike than others, so they count as different subjects."
                )
            else:
                overlaps[f"have a {name!r} that is in training too"] = shared
    for what, found in overlaps.items():
        if count := int((found & kept).sum()):
            is_kept = settings.repeats == "split"
            fate = (
                "stay, so the score is too good"
                if is_kept
                else "are not scored. `repeats: split` scores them"
            )
            notes.append(f"{count:,} of its rows {what}. They {fate}.")
            kept &= is_kept | ~found
    if schema.classes and len(present := np.unique(y[kept])) == 1:
        raise BakeoffError(
            f"Every row of the test table is {schema.classes[int(present[0])]!r}, so it cannot "
            "show "
            "how well classes are told apart. Remove it from `test`, and score it with "
            "`bakeoff predict`."
        )
    if kept.sum() < 2:
        raise BakeoffError(" ".join(["The test table has no rows left to score.", *notes]))
    empty, labels = np.empty(0, int), np.nan_to_num(y).astype(int) if schema.classes else y
    keys = pd.DataFrame(index=X.index)
    schema = schema.model_copy(update={"keys": [], "features": _with_levels_of(X, training)})
    table = Table(schema, X, keys, labels, empty, empty, groups, empty, X[:0])
    return replace(table.take(np.flatnonzero(kept)), unlabelled=X[:0]), notes


def _with_levels_of(X: pd.DataFrame, training: Table) -> list[Feature]:
    """Training's levels keep their codes, and unseen ones follow."""
    return [
        f.model_copy(update={"levels": list(X[f.column].cat.categories)})
        if f.kind == "category"
        else f
        for f in training.features
    ]


def _stacked(training: Table, X: pd.DataFrame) -> pd.DataFrame:
    return pd.concat([training.X.astype(X.dtypes), X])


def _copies(ours: np.ndarray, theirs: np.ndarray, both: np.ndarray) -> np.ndarray:
    """In a table of few discrete columns, rows coincide by chance and prove nothing."""
    hashes = row_hashes(ours)
    found = np.isin(row_hashes(theirs), hashes)
    is_distinct = len(np.unique(hashes)) > 0.99 * len(hashes)
    return np.asarray(found & (is_distinct or copied_rows(both) is not None))


def _may_coincide(trained: pd.Series, tested: pd.Series) -> bool:
    """Two sites that each count their subjects up from 1 give different people one number."""
    for names in (trained, tested):
        numbers = pd.to_numeric(names.str.extract(r"(\d+)$", expand=False)).dropna()
        if numbers.empty or numbers.max() - numbers.min() > 5 * numbers.nunique():
            return False
    return True


def _are_alike(ours: np.ndarray, theirs: np.ndarray, trained: pd.Series, tested: pd.Series) -> bool:
    """Whether rows that share a name are closer than others, by three standard errors."""
    first = pd.Series(np.arange(len(trained)), trained.to_numpy())[~trained.duplicated().to_numpy()]
    matched = np.flatnonzero(tested.isin(trained.dropna()) & ~tested.duplicated())
    ranks = pd.DataFrame(np.vstack([ours, theirs])).rank(pct=True).fillna(0.5).to_numpy()
    own, other = ranks[len(ours) + matched], ranks[first[tested.iloc[matched]].to_numpy()]
    strangers = ranks[np.random.default_rng(0).integers(len(ours), size=len(matched))]
    gaps = np.abs(own - strangers).mean(axis=1) - np.abs(own - other).mean(axis=1)
    return bool(len(gaps) < 5 or gaps.mean() > 3 * gaps.std() / np.sqrt(len(gaps)))
