"""Chooses the metric, the partition and the folds that suit a table."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from bakeoff.data.splitting import Splitter
from bakeoff.data.table import Table
from bakeoff.errors import BakeoffError, listing
from bakeoff.scoring.catalogue import describe
from bakeoff.study.partition import Partition

_RARE, _SMALL, _LARGE, _FEW_GROUPS, _MANY_GROUPS = 0.1, 3000, 20_000, 10, 200


@dataclass
class Metrics:
    tuned: str
    others: list[str]
    reason: str


@dataclass
class Resampling:
    partition: Partition
    seeds: list[int]
    folds: int
    reason: str


def has_rare_outcome(table: Table) -> bool:
    return len(table.classes) == 2 and bool(table.y.mean() < _RARE)


def choose_metrics(table: Table, wanted: str | None) -> Metrics:
    usual = _usual_metrics(table)
    if wanted in (None, usual.tuned):
        return usual
    others = [name for name in (usual.tuned, *usual.others) if name != wanted]
    return Metrics(
        str(wanted), others, f"The models are tuned on {describe(str(wanted)).title}, as asked."
    )


def _usual_metrics(table: Table) -> Metrics:
    if not table.classes:
        reason = "The target is a quantity. RMSE is the typical error in its own units."
        return Metrics("rmse", ["mae", "r2"], reason)
    if len(table.classes) > 2:
        reason = (
            f"The target is multi-class, with {len(table.classes)} classes "
            f"({listing(table.classes, 5)}). Balanced accuracy gives each the same weight."
        )
        return Metrics("balanced_accuracy", ["accuracy", "roc_auc"], reason)
    share = f"The target is binary, and {table.y.mean():.1%} of the rows are {table.classes[1]!r}."
    if has_rare_outcome(table):
        reason = (
            "Average precision suits a rare outcome, where accuracy rewards never predicting it."
        )
        return Metrics(
            "average_precision", ["roc_auc", "f1", "balanced_accuracy"], f"{share} {reason}"
        )
    return Metrics(
        "roc_auc", ["accuracy", "f1"], f"{share} AUROC compares models whatever the cut-off."
    )


def choose_resampling(table: Table) -> Resampling:
    """With as many tuning folds, up to five, as the table can fill."""
    ties, n_groups = table.schema.ties, len(np.unique(table.groups))
    if ties.group and not ties.time and n_groups <= _FEW_GROUPS:
        name, seeds = "loo", [42]
        reason = f"Each of the {n_groups} values of {ties.group!r} is tested in turn."
    elif len(table.y) < _SMALL or ties.time or 0 < n_groups < _MANY_GROUPS:
        name, seeds = "cv5", [42]
        reason = "Nested cross-validation tests on rows that tuning never saw, five times over."
    elif len(table.y) > _LARGE:
        name, seeds = "", [42]
        reason = "With this many rows, one test set of a fifth of them measures a score closely."
    else:
        name, seeds = "", [42, 123, 456]
        reason = (
            "With this many rows, a fifth of them is enough to test on. Three seeds show the noise."
        )
    partition = Partition.parse(name or 0.8)

    def tried(folds: int) -> Resampling:
        for seed in seeds:
            Splitter(table, seed).splits(partition, folds, None)
        return Resampling(partition, seeds, folds, reason)

    for folds in (5, 3):
        with suppress(BakeoffError):
            return tried(folds)
    return tried(2)
