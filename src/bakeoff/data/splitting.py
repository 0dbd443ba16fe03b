"""Which rows train, validate and test."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn import model_selection

from bakeoff.data.grouping import contiguous_blocks, strata_of
from bakeoff.data.table import Table
from bakeoff.errors import BakeoffError
from bakeoff.files import atomic
from bakeoff.study.partition import Partition, Scheme

MAX_LEAVE_ONE_OUT = 2000
Pair = tuple[np.ndarray, np.ndarray]
_FITS, _VALIDATES = 1, 2
_REMEDIES = (
    "Use fewer `folds` or a larger partition, join it with others through `positive`, list it "
    "under `unlabelled`, or add rows of it."
)


@dataclass
class Split:
    """Training and test rows, with tuning folds as positions in `train`.

    A partition is a list of splits. The first gives the reported winner and its training and
    validation scores. Under `cv5` and `loo` it has every row, and the others give the test scores.
    """

    train: np.ndarray
    test: np.ndarray
    folds: list[Pair]


def fitting_rows(split: Split) -> np.ndarray:
    """Positions in `split.train`. A lone validation set stays out: it calibrates the model."""
    return split.folds[0][0] if len(split.folds) == 1 else np.arange(len(split.train))


@dataclass
class Splitter:
    table: Table
    seed: int

    def splits(self, partition: Partition, n_folds: int, validation: float | None) -> list[Split]:
        rows = np.arange(len(self.table.y))
        where = f"partition {partition}"
        self._require_rows(rows, 2, where)
        pairs = [(rows, rows[:0])]
        if partition.is_holdout:
            pairs = [self.holdout(rows, partition.size)]
        elif partition.scheme is Scheme.LEAVE_ONE_OUT:
            pairs += self._leave_one_out(rows)
        elif partition.scheme is Scheme.FOLDS:
            pairs += self.folds(rows, int(partition.size))
        splits = []
        for train, test in pairs:
            self._require_rows(train, 2 if validation else n_folds, where)
            if validation:
                fit, held = self.holdout(train, 1 - validation)
                folds = [(np.sort(fit), np.sort(held))]  # in order, like any other fold
            else:
                folds = self.tuning_folds(train, n_folds)
            if self.table.classes and not all(self._has_classes(train[f]) for f, _ in folds):
                raise BakeoffError(
                    f"At {where}, a fold would train on one class alone, because `group` or `time` "
                    "keeps the others out. Use fewer `folds` or a larger partition."
                )
            splits.append(Split(train, test, folds))
        return splits

    def _has_classes(self, rows: np.ndarray) -> bool:
        return len(set(self.table.y[rows])) > 1

    def tuning_folds(self, rows: np.ndarray, n_folds: int) -> list[Pair]:
        """A few groups are a fold each. Under `time` the first folds may lack a rare outcome."""
        if self.table.schema.ties.group and not len(self.table.times):
            n_folds = int(np.clip(len(np.unique(self.table.linked[rows])), 2, n_folds))
        folds = self.folds(rows, n_folds)
        if not (len(self.table.times) and self.table.classes):
            return folds
        usable = [fold for fold in folds if self._has_classes(rows[fold[0]])]
        return usable if len(usable) > 1 else folds

    def holdout(self, rows: np.ndarray, size: float) -> Pair:
        """Positions in `rows`, on either side of one cut."""
        positions, share = np.arange(len(rows)), size if size < 1 else size / len(rows)
        n_classes = max(1, len(self.table.classes))
        if not n_classes <= int(share * len(rows)) <= len(rows) - n_classes:
            raise BakeoffError(
                f"A training size of {size:g} leaves too few of the {len(rows):,} rows on "
                "one side. "
                "Choose another partition."
            )
        if len(self.table.times):
            return self._by_time(rows, [share, 1])[0]
        if len(self.table.groups):
            chosen = self._group_places(rows) < share
            return self._checked(positions[chosen], positions[~chosen])
        strata = self.table.y[rows] if self.table.classes else None
        train, test = model_selection.train_test_split(
            positions, train_size=size, stratify=strata, random_state=self.seed
        )
        return train, test

    def folds(self, rows: np.ndarray, n_folds: int) -> list[Pair]:
        """Positions in `rows`, to fit on and to hold out, for each fold."""
        if len(self.table.times):
            return self._by_time(rows, np.arange(1, n_folds + 2) / (n_folds + 1))
        groups = self._groups(rows, n_folds) if len(self.table.groups) else None
        units = len(rows) if groups is None else len(np.unique(groups))
        if units < n_folds and (subject := self.table.schema.ties.group):
            raise BakeoffError(
                f"Rows with the same {subject!r} stay together, and {units} such groups cannot "
                f"fill {n_folds} folds. Partition loo tests each group in turn, and needs three."
            )
        if units < n_folds:
            raise BakeoffError(
                f"{units} {'rows' if groups is None else 'groups'} cannot fill {n_folds} folds. "
                "Use fewer `folds`, a larger partition, a finer `group` or more `blocks`."
            )
        if groups is not None and units > 200 * n_folds:
            # scikit-learn's search for balance is slow, and needless, with this many groups.
            fold = (self._group_places(rows) * n_folds).astype(int)
            return [
                self._checked(np.flatnonzero(fold != at), np.flatnonzero(fold == at))
                for at in range(n_folds)
            ]
        kind = (
            f"{'Stratified' if self.table.classes else ''}{'' if groups is None else 'Group'}KFold"
        )
        splitter = getattr(model_selection, kind)(n_folds, shuffle=True, random_state=self.seed)
        if self.table.classes and np.bincount(self.table.y[rows]).max() < n_folds:
            self._require_rows(rows, n_folds, f"{n_folds} folds")
        with warnings.catch_warnings(action="ignore"):
            return [
                self._checked(*pair) for pair in splitter.split(rows, self.table.y[rows], groups)
            ]

    def _groups(self, rows: np.ndarray, n_folds: int) -> np.ndarray:
        """A small training share may hold too few blocks for the folds, and is then cut finer."""
        groups, strata = self.table.groups[rows], strata_of(self.table)[rows]
        if not self.table.schema.ties.blocks:
            return groups
        if pd.Series(groups).groupby(strata).nunique().min() >= n_folds:
            return groups
        linked = self.table.linked
        return contiguous_blocks(strata, n_folds, linked[rows] if len(linked) else linked)

    def _leave_one_out(self, rows: np.ndarray) -> Iterator[Pair]:
        if len(self.table.times):
            raise BakeoffError("Partition loo would train on later rows. With `time`, use cv5.")
        groups = self.table.groups if len(self.table.groups) else rows
        if not 2 <= (count := len(np.unique(groups))) <= MAX_LEAVE_ONE_OUT:
            raise BakeoffError(
                f"Partition loo takes from 2 to {MAX_LEAVE_ONE_OUT:,} rows or groups, and there "
                f"are {count:,}. Use cv10, or `sample`."
            )
        return model_selection.LeaveOneGroupOut().split(rows, groups=groups)

    def _group_places(self, rows: np.ndarray) -> np.ndarray:
        """Each row's group's middle, with a class's groups shuffled and laid out on (0, 1)."""
        _, group, sizes = np.unique(
            self.table.groups[rows], return_inverse=True, return_counts=True
        )
        strata = np.zeros(len(sizes), int)
        if self.table.classes:  # a mixed group counts as its rarest class
            rarity = np.argsort(np.argsort(-np.bincount(self.table.y[rows])))
            np.maximum.at(strata, group, rarity[self.table.y[rows]])
        order = np.random.default_rng(self.seed).permutation(len(sizes))
        places = np.empty(len(sizes))
        for stratum in np.unique(strata):
            members = order[strata[order] == stratum]
            places[members] = (np.cumsum(sizes[members]) - sizes[members] / 2) / sizes[
                members
            ].sum()
        return np.asarray(places[group])

    def _by_time(self, rows: np.ndarray, shares: np.ndarray | list[float]) -> list[Pair]:
        """Hold out each span between two shares of the rows, and fit on all that is earlier."""
        times = self.table.times[rows]
        ordered = np.append(np.sort(times), np.inf)
        pairs = []
        for start, end in pairwise(ordered[np.round(np.multiply(shares, len(rows))).astype(int)]):
            earlier, later = times < start, (start <= times) & (times < end)
            if len(self.table.groups):
                groups = self.table.groups[rows]
                earlier &= ~np.isin(groups, groups[later])
            pairs.append(self._checked(np.flatnonzero(earlier), np.flatnonzero(later)))
        return pairs

    def _checked(self, train: np.ndarray, test: np.ndarray) -> Pair:
        if not (len(train) and len(test)):
            raise BakeoffError(
                "There are too few groups or distinct times to put rows on both sides of every "
                "split. Use fewer `folds`, another partition, or a finer `group` or `time`."
            )
        return train, test

    def _require_rows(self, rows: np.ndarray, needed: int, where: str) -> None:
        if not self.table.classes:
            return
        counts = np.bincount(self.table.y[rows], minlength=len(self.table.classes))
        if counts[rarest := int(counts.argmin())] < needed:
            total = int((self.table.y == rarest).sum())
            kept = f", of which {counts[rarest]} would train" if counts[rarest] < total else ""
            are_numbers = all(label.lstrip("-").isdecimal() for label in self.table.classes)
            counted = " If the target is a quantity, set `task: regression`."
            raise BakeoffError(
                f"Class {self.table.classes[rarest]!r} has {total} "
                f"{'row' if total == 1 else 'rows'}"
                f"{kept}, but {where} needs at least {needed}. {_REMEDIES}"
                f"{counted if are_numbers and len(counts) > 2 else ''}"
            )


def save_splits(path: Path, splits: list[Split]) -> None:
    arrays: dict[str, np.ndarray] = {}
    for at, split in enumerate(splits):
        arrays |= {f"{at}.train": split.train, f"{at}.test": split.test}
        roles = np.zeros((len(split.folds), len(split.train)), np.int8)
        for role, (fits, validates) in zip(roles, split.folds, strict=True):
            role[fits], role[validates] = _FITS, _VALIDATES
        arrays[f"{at}.roles"] = roles
    with atomic(path) as partial:
        np.savez_compressed(partial, allow_pickle=False, **arrays)


def load_splits(path: Path) -> list[Split]:
    with np.load(path) as stored:
        return [
            Split(
                stored[f"{at}.train"],
                stored[f"{at}.test"],
                [
                    (np.flatnonzero(r == _FITS), np.flatnonzero(r == _VALIDATES))
                    for r in stored[f"{at}.roles"]
                ],
            )
            for at in range(len(stored.files) // 3)
        ]
