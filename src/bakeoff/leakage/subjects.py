"""Finds, cheaply, the recurring columns that are worth measuring as subjects."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from bakeoff.data.feature import Feature
from bakeoff.data.grouping import own_group_if_blank
from bakeoff.data.identifiers import is_named_like_identifier, repeated_share
from bakeoff.data.table import Table

FEWEST_SUBJECTS = 6
_RECURS, _LARGEST_SHARE, _ALIKE, _MOST_COMPARED = 0.05, 0.25, 0.1, 40
_OCCASION = re.compile(
    r"(^|[\W_])(time|year|yr|month|week|day|age|wave|visit|period|trial)s?($|[\W_\d])", re.I
)
_KIND_OF_THING = re.compile(r"categor|type|class|code|kind|status|source|level", re.I)


@dataclass
class Suspect:
    column: str
    is_feature: bool
    groups: np.ndarray
    n_values: int
    # The share of variance that its values explain: of the target, and of the other columns.
    target_likeness: float
    likeness: float
    # The target jumps from one value to the next, by a fair share of its whole variance.
    has_own_effect: bool
    # Each value has a row for each of some occasions, as in repeated measurements.
    is_panel: bool = False

    @property
    def is_named(self) -> bool:
        return is_named_like_identifier(self.column) and not _KIND_OF_THING.search(self.column)

    @property
    def promise(self) -> float:
        return self.target_likeness + self.likeness + self.is_panel + self.is_named / 2


def suspects(table: Table, X: np.ndarray, columns: np.ndarray) -> list[Suspect]:
    """The likeliest first. `X` is the features as numbers, and `columns` names each of its own."""
    spread = np.linspace(0, X.shape[1] - 1, min(X.shape[1], _MOST_COMPARED)).astype(int)
    target = table.y[:, None]
    if table.classes:
        target = target == np.argsort(-np.bincount(table.y))[: min(5, len(table.classes) - 1)]
    ranks = pd.DataFrame(np.hstack([target, X[:, spread]])).rank(pct=True).to_numpy()
    keys = {
        feature.column: (feature, codes)
        for features, frame in ((table.features, table.X), (table.schema.keys, table.keys))
        for feature, (_, values) in zip(features, frame.items(), strict=True)
        if (codes := _codes(feature, values)) is not None
    }
    found = []
    for name, (feature, codes) in keys.items():
        n_values = int(codes.max()) + 1
        if n_values < FEWEST_SUBJECTS or feature.kind == "date" or _OCCASION.search(name):
            continue
        if np.bincount(codes[codes >= 0]).max() > _LARGEST_SHARE * len(codes):
            continue
        occasions = next((o for _, o in list(keys.values())[:200] if _cross_once(codes, o)), None)
        scores, of_columns = np.hsplit(ranks, [target.shape[1]])
        if occasions is not None:  # growth over time would hide how steady each subject is
            scores = scores - pd.DataFrame(scores).groupby(occasions).transform("mean").to_numpy()
        of_target = _likeness(scores, codes)
        others = _likeness(of_columns, codes)[columns[spread] != name]
        jumps = _variances(scores, codes)[0].sum()
        suspect = Suspect(
            name,
            is_feature=name in table.X,
            groups=own_group_if_blank(codes),
            n_values=n_values,
            target_likeness=of_target.mean(),
            likeness=others.mean() if len(others) else 0,
            has_own_effect=bool(jumps > _ALIKE * scores.var(axis=0).sum()),
            is_panel=occasions is not None and of_target.mean() >= _ALIKE,
        )
        if max(suspect.target_likeness, suspect.likeness) >= _ALIKE:
            found.append(suspect)
    return sorted(found, key=lambda suspect: -suspect.promise)


def _codes(feature: Feature, values: pd.Series) -> np.ndarray | None:
    """In the order of the values, if they are words, dates or whole numbers, and recur."""
    if feature.kind == "number" and (feature.unit or (np.nan_to_num(values.to_numpy()) % 1).any()):
        return None
    if feature.kind not in ("number", "category", "text", "date"):
        return None
    codes = pd.factorize(values, sort=True)[0]
    sizes = np.bincount(codes[codes >= 0], minlength=1)
    if sizes.max() > max(_RECURS * len(codes), 10 * np.median(sizes)):  # such as 0 for "none"
        codes = pd.factorize(values.mask(codes == sizes.argmax()), sort=True)[0]
    return np.asarray(codes) if repeated_share(codes) >= _RECURS else None


def _likeness(ranks: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """For each column, an intraclass correlation."""
    between, within = _variances(ranks, codes)
    return np.asarray(between / np.maximum(between + within, 1e-9))


def _variances(ranks: np.ndarray, codes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Of each column: between one value and the next, and within a value.

    An amount's neighbouring values are alike, so its effect does not count. A subject's are not.
    """
    known = codes >= 0
    ranks, codes = ranks[known], codes[known]
    sizes = np.bincount(codes)
    sums = np.column_stack([np.bincount(codes, column) for column in ranks.T])
    means = sums / sizes[:, None]
    within = ((ranks**2).sum(axis=0) - (sums * means).sum(axis=0)) / (len(codes) - len(sizes))
    weights = 1 / (1 / sizes[1:] + 1 / sizes[:-1])
    steps = weights @ np.diff(means, axis=0) ** 2
    # Less two standard errors of what chance alone would give.
    by_chance = within * len(weights) * (1 + 2 * np.sqrt(3 / len(weights)))
    return np.maximum(0, steps - by_chance) / (2 * weights.sum()), within


def _cross_once(subjects: np.ndarray, occasions: np.ndarray) -> bool:
    n_cells = (int(subjects.max()) + 1) * (int(occasions.max()) + 1)
    if occasions.max() < 2 or not len(subjects) <= n_cells <= 2 * len(subjects):
        return False
    return len(np.unique(subjects * (occasions.max() + 2) + occasions)) == len(subjects)
