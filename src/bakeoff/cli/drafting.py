"""Chooses a study's settings from its table, and writes them down with the reasons."""

import json
import textwrap
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from bakeoff.data.columns import Columns
from bakeoff.data.preparing import prepare
from bakeoff.data.spelling import fold, require_column
from bakeoff.data.splitting import Splitter
from bakeoff.data.table import Table
from bakeoff.data.target import is_quantity
from bakeoff.errors import BakeoffError, listing
from bakeoff.files import Json
from bakeoff.leakage.closing import prepare_safely
from bakeoff.report import wording as w
from bakeoff.study.schema import Dataset

_RARE, _SMALL, _LARGE, _MOST_ROWS = 0.1, 3000, 10_000, 100_000
_UNDECIDED = ("pending", "unknown", "not known", "tbc", "tbd", "unclassified", "unlabelled")


class _Draft:
    def __init__(self, frame: pd.DataFrame, settings: Json, task: str | None) -> None:
        self.frame, self.settings = frame, settings
        self.reasons: dict[str, str] = {}
        target = settings["target"] = require_column("target", settings["target"], frame.columns)
        labelled = "positive" in settings or "above" in settings
        full = self.full()
        quantity = not labelled and is_quantity(
            Columns(frame, full | {"missing": full["missing"] + full["unlabelled"]}), target
        )
        self.task = task or ("regression" if quantity else "classification")
        self.table = self.prepared()

    def full(self) -> Json:
        return Dataset(**self.settings).model_dump()

    def prepared(self) -> Table:
        return prepare(self.frame, self.full(), self.task)

    def choose(self, key: str, value: Any, reason: str) -> None:
        self.settings[key], self.reasons[key] = value, reason
        self.table = self.prepared()

    def close_leaks(self) -> None:
        """Write down what a run would do unasked, so that the study shows it."""
        self.table = prepare_safely(self.frame, self.full(), self.task)
        self.settings |= self.table.summary["remedies"]
        for leak in self.table.summary["closed"]:
            (key,) = leak["remedy"]
            advice = " If it is known at the time of predicting, list it under `keep` instead."
            self.reasons[key] = f"A leak: {w.leak(leak)}.{advice * (key == 'drop')}"
        if "group" not in self.settings and (recurring := self.table.summary.get("group")):
            self.choose(
                "group",
                recurring,
                "This identifier recurs, so its rows stay on one side of every split.",
            )

    def protocol(self) -> tuple[str | float, list[int], int]:
        """The first partition, seeds and number of folds that the table can fill."""
        nested = len(self.table.y) < _SMALL or "time" in self.settings
        partition, seeds = ("cv5", [42]) if nested else (0.8, [42, 123, 456])

        def split(folds: int) -> tuple[str | float, list[int], int]:
            for seed in seeds:
                Splitter(self.table, seed).splits(partition, folds, None)
            return partition, seeds, folds

        for folds in (5, 3):
            with suppress(BakeoffError):
                return split(folds)
        return split(2)


def _metrics(table: Table) -> tuple[str, list[str], str]:
    if not table.classes:
        return (
            "rmse",
            ["mae", "r2"],
            "The target is a quantity. RMSE is the typical error in its own units.",
        )
    counts = np.bincount(table.y)
    if len(counts) > 2:
        reason = (
            f"The target is multi-class, with {len(counts)} classes ({listing(table.classes, 5)}). "
            "Balanced accuracy gives each the same weight."
        )
        return "balanced_accuracy", ["accuracy", "roc_auc"], reason
    share = (
        f"The target is binary, and {counts[1] / counts.sum():.1%} of the rows are "
        f"{table.classes[1]!r}."
    )
    if counts[1] < _RARE * counts.sum():
        return (
            "average_precision",
            ["roc_auc", "f1", "balanced_accuracy"],
            (
                f"{share} Average precision suits a rare outcome, where accuracy rewards never "
                "predicting it."
            ),
        )
    return "roc_auc", ["accuracy", "f1"], f"{share} AUROC compares models whatever the cut-off."


def _models(table: Table, metric: str) -> dict[str, tuple[Json, str]]:
    shared: Json = {"cutoff": "tuned"} if metric == "average_precision" else {}
    lighter = (
        {"grid": {"n_estimators": [100, 200], "min_samples_leaf": [2, 8]}}
        if len(table.y) > _LARGE
        else {}
    )
    models = {
        "lr" if table.classes else "ridge": (shared, "linear, and easy to explain"),
        "rf": (shared | lighter, "random forest"),
        "lgbm": (shared, "gradient-boosted trees"),
    }
    return models | ({"nn": (shared, "neural network")} if len(table.y) >= 1000 else {})


def draft(
    name: str, frame: pd.DataFrame, settings: Json, task: str | None
) -> tuple[str, list[str]]:
    """The study's text, and the lines that sum up what was decided."""
    study = _Draft(frame, settings, task)
    undecided = [label for label in study.table.classes if fold(label) in _UNDECIDED]
    if undecided and len(study.table.classes) - len(undecided) > 1 and "unlabelled" not in settings:
        study.choose("unlabelled", undecided, "This reads as an outcome that is not known yet.")
    if len(study.table.y) > _MOST_ROWS:
        study.choose(
            "sample",
            _MOST_ROWS,
            (
                f"A stratified sample of the {len(study.table.y):,} rows keeps the comparison "
                "quick. Predictions use all."
            ),
        )
    if len(study.table.classes) == 2 and not settings.keys() & {"positive", "above"}:
        rarer = 1 - int(np.argmin(study.table.summary["counts"][::-1]))
        study.choose(
            "positive", [study.table.classes[rarer]], "The rarer class is taken as the one to find."
        )
    metric, others, why_metric = _metrics(study.table)
    study.close_leaks()
    partition, seeds, folds = study.protocol()
    table = study.table
    notes = list(table.summary["notes"])
    if table.summary["left_out"]:
        notes.append("To use a column that was left out, list it under `keep`.")
    if "repeats" in table.summary["kept_together"]:
        notes.append("Some rows are copies of others. Copies stay on one side of every split.")
    if (dates := [f.column for f in table.features if f.kind == "date"]) and "time" not in settings:
        notes.append(
            f"To test only on later rows, add `time: {json.dumps(dates[0], ensure_ascii=False)}`."
        )
    notes.append("Whole numbers that are codes, not amounts, belong under `categorical`.")

    lines = [
        *_entry("name", name, f"Results go to results/{name}/."),
        "",
        "datasets:",
        f"  {_yaml(name)}:",
    ]
    for key, value in settings.items():
        lines += _entry(key, value, study.reasons.get(key, ""), indent=4)
    lines += [line for note in notes for line in _comment(note, 4)]
    why_partition = (
        "Nested cross-validation tests on rows that tuning never saw, five times over."
        if partition == "cv5"
        else (
            "With this many rows, a fifth of them is enough to test on. Three seeds show the noise."
        )
    )
    lines += ["", *_entry("metric", metric, why_metric), *_entry("metrics", others)]
    lines += ["", *_entry("partitions", [partition], why_partition), *_entry("seeds", seeds)]
    lines += [*_entry("folds", folds, "The table cannot fill five." * (folds < 5)), ""]
    if metric == "average_precision":
        lines += _comment(
            "At a cut-off of 0.5 a rare outcome is hardly ever predicted, so it is tuned."
        )
    lines.append("models:")
    lines += [
        f"  {key}: {_yaml(value)} # {reason}"
        for key, (value, reason) in _models(table, metric).items()
    ]
    shape = f"{len(table.y):,} rows, {w.count(table.summary['columns'], 'feature')}."
    decided = [f"{key}: {_yaml(settings[key])}. {reason}" for key, reason in study.reasons.items()]
    return "\n".join(lines) + "\n", [shape, why_metric, *table.summary["notes"], *decided]


def _yaml(value: Any) -> str:
    if isinstance(value, dict):
        return f"{{{', '.join(f'{key}: {_yaml(item)}' for key, item in value.items())}}}"
    return json.dumps(value, ensure_ascii=False)


def _comment(text: str, indent: int = 0) -> list[str]:
    prefix = " " * indent + "# "
    return textwrap.wrap(text, 100, initial_indent=prefix, subsequent_indent=prefix)


def _entry(key: str, value: Any, reason: str = "", indent: int = 0) -> list[str]:
    return [*_comment(reason, indent), f"{' ' * indent}{key}: {_yaml(value)}"]
