"""Turns the target column into class codes or quantities."""

from collections import defaultdict
from dataclasses import dataclass, field

import numpy as np

from bakeoff.data import spelling
from bakeoff.data.columns import Columns
from bakeoff.errors import BakeoffError, listing
from bakeoff.files import Json

MAX_CLASSES = 200
_FEW_VALUES = 20


@dataclass
class Target:
    y: np.ndarray  # NaN for an unlabelled row
    strata: np.ndarray  # the labels before any were joined, to sample by
    classes: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def is_quantity(columns: Columns, name: str) -> bool:
    """Numbers with many values are a quantity, unless they are whole and each recurs often."""
    cells = columns.cells(name)
    if len(cells.distinct) <= 2 or not cells.distinct.str.contains(r"\d").mean() > 0.8:
        return False
    measured = columns.measure(name) if len(cells.distinct) > 10 else None
    if measured is None or measured[0] != "number":
        return False
    values, counts = np.unique(measured[1][~np.isnan(measured[1])], return_counts=True)
    whole = (values % 1 == 0).all()
    return not (
        whole
        and (len(values) <= _FEW_VALUES or (len(values) <= MAX_CLASSES and counts.min() >= 10))
    )


def read_target(columns: Columns, name: str, settings: Json, task: str) -> Target:
    if task == "regression":
        if settings["positive"] or settings["above"] is not None:
            raise BakeoffError("`positive` and `above` make classes, but the task is regression.")
        values = _quantities(columns, name, settings)
        if len(np.unique(values[~np.isnan(values)])) <= 2:
            raise BakeoffError(
                f"The target {name!r} has no more than two values, so it is a label. Set "
                "`task: classification`, with a metric such as roc_auc."
            )
        return Target(values, np.zeros(len(values)))
    if (limit := settings["above"]) is not None:
        values = _quantities(columns, name, settings)
        limit = np.nanmedian(values) if limit == "median" else limit
        y = np.where(np.isnan(values), np.nan, values > limit)
        target = Target(y, y, [f"up to {limit:g}", f"above {limit:g}"])
    else:
        target = _labels(columns, name, settings)
    if len(np.unique(target.y[~np.isnan(target.y)])) < 2:
        raise BakeoffError(
            f"The target {name!r} leaves fewer than two classes, so there is nothing to tell "
            "apart. Check `target`, `positive` and `above`."
        )
    if names := settings["class_names"]:
        meanings = (f"{new!r} is {old}" for new, old in zip(names, target.classes, strict=True))
        target.notes.append(f"{' and '.join(meanings)}.")
        target.classes = names
    return target


def _quantities(columns: Columns, name: str, settings: Json) -> np.ndarray:
    unknown = settings | {"missing": settings["missing"] + settings["unlabelled"]}
    measured = Columns(columns.frame, unknown | columns.conventions).measure(name)
    if measured is None or measured[0] != "number":
        raise BakeoffError(
            f"The target {name!r} holds labels ({listing(columns.cells(name).distinct, 3)}), not "
            "quantities. Set `task: classification`, with classifiers and a metric such as "
            "accuracy."
        )
    return measured[1]


def _labels(columns: Columns, name: str, settings: Json) -> Target:
    cells = columns.cells(name, spelling.MISSING if columns.merge else frozenset([""]))
    unknown = {spelling.label_key(text, columns.merge) for text in settings["unlabelled"]}
    known = [
        at
        for at, text in enumerate(cells.distinct)
        if spelling.label_key(text, columns.merge) not in unknown
    ]
    spellings = defaultdict(list)
    for at, key in zip(
        known, spelling.label_keys(cells.distinct[known], columns.merge), strict=True
    ):
        spellings[key].append(at)
    if not settings["positive"] and (len(spellings) > MAX_CLASSES or is_quantity(columns, name)):
        raise BakeoffError(
            f"The target {name!r} has {len(spellings):,} distinct values, too many or too "
            "fine to be "
            "classes. If it is a quantity, set `task: regression` with regressors, or cut "
            "it in two "
            "with `above`. Otherwise name the `positive` labels."
        )
    try:
        keys = sorted(spellings, key=float)
    except ValueError:
        keys = sorted(spellings)
    codes = np.full(len(cells.distinct), np.nan)
    classes = []
    gaps = set(columns.frame[name][cells.codes < 0].dropna()) - {""}
    notes = [f"The target's {listing(sorted(gaps))} counts as blank."] * bool(gaps)
    for code, key in enumerate(keys):
        places = sorted(spellings[key], key=lambda at: -cells.counts[at])
        codes[places] = code
        classes.append(cells.distinct[places[0]])
        if len(places) > 1:
            notes.append(
                f"The labels {listing(cells.distinct[places])} were merged as {classes[-1]!r}."
            )
    y = cells.spread(codes)
    if not settings["positive"]:
        return Target(y, y, classes, notes)
    chosen = set()
    for label in settings["positive"]:
        if (found := spelling.find_label(label, keys, columns.merge)) is None:
            raise BakeoffError(
                f"positive: {label!r} does not occur. The labels are {listing(classes, 30)}."
            )
        chosen.add(keys.index(found))
    sides = [
        [c for at, c in enumerate(classes) if (at in chosen) == side] for side in (False, True)
    ]
    joined = np.where(np.isnan(y), np.nan, np.isin(y, list(chosen)))
    names = [_joined_name(labels) for labels in sides]
    if len(sides[0]) > 3 and names[0].endswith("others"):
        names[0] = f"not {names[1]}"
    if len(classes) > 2:
        notes.append(f"Its {len(classes)} labels were joined into two classes.")
    return Target(joined, y, names, notes)


def _joined_name(labels: list[str]) -> str:
    if len(labels) <= 3:
        return " or ".join(labels)
    if all(map(str.isdecimal, labels)) and int(labels[-1]) - int(labels[0]) == len(labels) - 1:
        return f"{labels[0]} to {labels[-1]}"
    return f"{labels[0]} or {len(labels) - 1} others"
