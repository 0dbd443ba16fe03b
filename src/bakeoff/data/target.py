"""Turns the target column into class codes or quantities."""

from dataclasses import dataclass, field

import numpy as np

from bakeoff.data import spelling
from bakeoff.data.cells import Cells
from bakeoff.data.columns import Columns
from bakeoff.errors import BakeoffError, listing
from bakeoff.study.schema import Preparation, Task

MAX_CLASSES = 200
_FEW_VALUES = 10


@dataclass
class Target:
    y: np.ndarray  # NaN for an unlabelled row
    strata: np.ndarray  # the labels before any were joined, to sample by
    classes: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    # See `TargetRule`.
    labels: dict[str, int] = field(default_factory=dict)
    above: float | None = None


def _without_unlabelled(columns: Columns, settings: Preparation) -> Columns:
    if not settings.unlabelled:
        return columns
    missing = settings.missing + settings.unlabelled
    return Columns(columns.raw, settings.model_copy(update={"missing": missing}))


def _value_counts(columns: Columns, name: str) -> tuple[np.ndarray, np.ndarray]:
    """Of a column of more than a few numbers. Both are empty for any other."""
    many = len(columns.cells(name).distinct) > _FEW_VALUES and name not in columns.raw.categorical
    values = _amounts(columns, name) if many else None
    return np.unique([] if values is None else values[~np.isnan(values)], return_counts=True)


def is_quantity(columns: Columns, name: str, settings: Preparation) -> bool:
    """Many numbers are a quantity, unless they are whole and about equally common, as codes are."""
    values, counts = _value_counts(_without_unlabelled(columns, settings), name)
    if len(values) <= _FEW_VALUES:
        return False
    are_level = counts.min() >= 10 and counts.max() <= 3 * counts.min()
    return bool((values % 1).any() or len(values) > MAX_CLASSES or not are_level)


def read_target(columns: Columns, name: str, settings: Preparation, task: Task) -> Target:
    labelled = _without_unlabelled(columns, settings)
    if task == "regression":
        if settings.positive or settings.above is not None:
            raise BakeoffError(
                "`positive` and `above` make classes, but the task is regression. Remove them, or "
                "set `task: classification`."
            )
        values = quantities(labelled, name)
        if len(np.unique(values[~np.isnan(values)])) <= 2:
            raise BakeoffError(
                f"The target {name!r} has no more than two values, so it is a label. Set "
                "`task: classification`, with a metric such as roc_auc."
            )
        return Target(values, np.zeros(len(values)), notes=labelled.notes.pop(name, []))
    if settings.above is not None:
        values = quantities(labelled, name)
        limit = np.nanmedian(values) if settings.above == "median" else settings.above
        y = np.where(np.isnan(values), np.nan, values > limit)
        target = Target(y, y, [f"up to {limit:g}", f"above {limit:g}"], above=float(limit))
    else:
        target = _labels(labelled, name, settings)
    target.notes[:0] = labelled.notes.pop(name, [])
    if len(np.unique(target.y[~np.isnan(target.y)])) < 2:
        raise BakeoffError(
            f"The target {name!r} leaves fewer than two classes, so there is nothing to tell "
            "apart. Check `target`, `positive` and `above`."
        )
    if names := settings.class_names:
        meanings = (f"{new!r} is {old}" for new, old in zip(names, target.classes, strict=True))
        target.notes.append(f"{' and '.join(meanings)}.")
        target.classes = names
    return target


def _amounts(columns: Columns, name: str) -> np.ndarray | None:
    measured = columns.measure(name)
    if measured is None or measured.feature.kind == "date":
        return None
    if measured.feature.kind == "duration":
        columns.notes[name] = [f"The target {name!r} is a length of time, counted in hours."]
        return np.asarray(measured.values / np.timedelta64(1, "h"))
    return np.asarray(measured.values)


def quantities(columns: Columns, name: str) -> np.ndarray:
    if (values := _amounts(columns, name)) is None:
        raise BakeoffError(
            f"The target {name!r} holds labels ({listing(columns.cells(name).distinct, 3)}), not "
            "quantities. Set `task: classification`, with classifiers and a metric such as "
            "accuracy."
        )
    return values


def _refuse_if_too_fine(columns: Columns, name: str, cells: Cells) -> None:
    values, counts = _value_counts(columns, name)
    are_sparse = len(values) > 2 * _FEW_VALUES and counts.min() < 10
    if len(cells.distinct) > MAX_CLASSES or are_sparse or (values % 1).any():
        raise BakeoffError(
            f"The target {name!r} has {len(cells.distinct):,} distinct values, too many or too "
            "fine to be classes. If it is a quantity, set `task: regression` with regressors, or "
            "cut it in two with `above`. Otherwise name the `positive` labels."
        )


def _labels(columns: Columns, name: str, settings: Preparation) -> Target:
    exact = settings.merge_spellings is False
    cells = columns.cells(name, frozenset([""]) if exact else spelling.MISSING)
    if not settings.positive:
        _refuse_if_too_fine(columns, name, cells)
    levels = columns.levels(name, cells)
    try:
        order = np.argsort([float(spelling.tidy(label)) for label in levels.names], kind="stable")
    except ValueError:
        order = np.arange(len(levels.names))
    classes = [levels.names[at] for at in order]
    y = cells.spread(np.argsort(order)[levels.codes].astype(float))
    gaps = set(columns.raw.cells[name][cells.codes < 0].dropna().astype("str")) - {""}
    notes = [f"The target's {listing(sorted(gaps))} counts as blank."] if gaps else []
    if not settings.positive:
        return Target(y, y, classes, notes, {label: at for at, label in enumerate(classes)})
    chosen = spelling.place_labels(settings.positive, classes, settings.merge_spellings)
    for label, place in zip(settings.positive, chosen, strict=True):
        if place is None:
            raise BakeoffError(
                f"positive: {label!r} does not occur. The labels are {listing(classes, 30)}."
            )
    sides = [
        [c for at, c in enumerate(classes) if (at in chosen) == side] for side in (False, True)
    ]
    joined = np.where(np.isnan(y), np.nan, np.isin(y, np.array(chosen)))
    names = [_joined_name(labels) for labels in sides]
    if len(sides[0]) > 3 and names[0].endswith("others"):
        names[0] = f"not {names[1]}"
    if len(classes) > 2:
        notes.append(f"Its {len(classes)} labels were joined into two classes.")
    return Target(
        joined, y, names, notes, {label: int(at in chosen) for at, label in enumerate(classes)}
    )


def _joined_name(labels: list[str]) -> str:
    if len(labels) <= 3:
        return " or ".join(labels)
    if all(map(str.isdecimal, labels)) and int(labels[-1]) - int(labels[0]) == len(labels) - 1:
        return f"{labels[0]} to {labels[-1]}"
    return f"{labels[0]} or {len(labels) - 1} others"
