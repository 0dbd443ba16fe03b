"""Writes a drafted study down, with the reason for each choice as a comment."""

import textwrap
from dataclasses import dataclass, field
from typing import Any

from bakeoff import wording as w
from bakeoff.data.summary import Summary
from bakeoff.drafting.contenders import choose_models
from bakeoff.drafting.dataset import DatasetDraft
from bakeoff.drafting.protocol import choose_metrics, choose_resampling
from bakeoff.files import Json
from bakeoff.runner.costs import study_seconds
from bakeoff.scoring.catalogue import describe
from bakeoff.study.loading import validate
from bakeoff.study.resolving import resolve
from bakeoff.study.schema import Study, Task


@dataclass
class Wishes:
    effort: str = "standard"
    # Study keys that the user has chosen.
    keys: Json = field(default_factory=dict)

    @property
    def task(self) -> Task | None:
        if metric := self.keys.get("metric"):
            implied: Task = (
                "regression" if describe(metric).task == "regression" else "classification"
            )
            return self.keys.get("task", implied)
        return self.keys.get("task")


def write_study(name: str, dataset: DatasetDraft, wishes: Wishes) -> tuple[str, list[str]]:
    """The study's text, and the lines that sum up what was decided."""
    keys = dict(wishes.keys)
    metrics = choose_metrics(dataset.prepared.table, keys.pop("metric", None))
    dataset.answer_both_ways(metrics.tuned)
    table, summary = dataset.prepared.table, dataset.prepared.summary
    notes = list(summary.notes)
    if "repeats" in summary.kept_together:
        notes.append("Some rows are copies of others. Copies stay on one side of every split.")

    # Each key's value and reason.
    chosen: dict[str, tuple[Any, str]] = {
        "metric": (metrics.tuned, metrics.reason),
        "metrics": (metrics.others, ""),
    }
    if "partitions" in keys:
        chosen["seeds"] = [42], ""
    else:
        resampling = choose_resampling(table)
        external = ["external"] if dataset.settings.test else []
        chosen["partitions"] = [resampling.partition.as_written(), *external], resampling.reason
        chosen["seeds"] = resampling.seeds, ""
        chosen["folds"] = (
            resampling.folds,
            "The table cannot fill five." if resampling.folds < 5 else "",
        )
    models = {key: (value, "") for key, value in keys.pop("models", {}).items()}
    models = models or choose_models(table, metrics.tuned, wishes.effort)
    chosen |= {key: (value, "") for key, value in keys.items()}

    lines = [*_entry("name", name, f"Results go to results/{name}/."), "", "datasets:"]
    lines.append(f"  {w.yaml(name)}:")
    for key, value in dataset.stated.items():
        lines += _entry(key, value, dataset.reasons.get(key, ""), indent=4)
    lines += [line for note in [*notes, *_hints(summary)] for line in _comment(note, 4)]
    lines.append("")
    for key, (value, reason) in chosen.items():
        lines += _entry(key, value, reason)
    lines += ["", "models:"]
    for key, (value, reason) in models.items():
        lines += _comment(reason, 2)
        lines += [
            f"  {w.yaml(key)}:" + ("" if value else " {}"),
            *(f"    {w.line({k: v})}" for k, v in value.items()),
        ]

    settings = {key: value for key, (value, _) in chosen.items()}
    settings |= {
        "name": name,
        "datasets": {name: dataset.stated},
        "models": {k: v for k, (v, _) in models.items()},
    }
    shape = f"{summary.rows:,} rows, {w.count(summary.columns, 'feature')}."
    decided = [f"{w.line({k: dataset.stated[k]})}. {why}" for k, why in dataset.reasons.items()]
    return "\n".join(lines) + "\n", [
        shape,
        metrics.reason,
        *notes,
        *decided,
        _forecast(settings, summary),
    ]


def _forecast(settings: Json, summary: Summary) -> str:
    models = {
        name: {k: v for k, v in each.items() if k != "inputs"}
        for name, each in settings["models"].items()
    }
    study = resolve(validate(Study, settings | {"models": models}, "The study"))
    seconds = study_seconds(study, summary)
    shown = (
        f"{max(10, round(seconds, -1)):.0f} seconds"
        if seconds < 100
        else f"{seconds / 60:.0f} minutes"
    )
    n_candidates = sum(model.n_candidates for model in study.models.values() if not model.members)
    return (
        f"{w.count(len(study.models), 'model')} with {w.count(n_candidates, 'candidate')}: about "
        f"{shown} on one core, and less on more."
    )


def _hints(summary: Summary) -> list[str]:
    hints = []
    if summary.left_out:
        hints.append("To use a column that was left out, list it under `keep`.")
    if (dates := [n for n, kind in summary.kinds.items() if kind == "date"]) and not summary.time:
        hints.append(f"To test only on later rows, add `{w.line({'time': dates[0]})}`.")
    return [
        *hints,
        "Whole numbers that are codes, not amounts, belong under `categorical`.",
        "To compare sets of columns, add `variants: {few: {columns: [...]}, all: {}}`.",
    ]


def _comment(text: str, indent: int = 0) -> list[str]:
    prefix = " " * indent + "# "
    printable = "".join(each if each.isprintable() else " " for each in text)
    return textwrap.wrap(
        printable, 100, initial_indent=prefix, subsequent_indent=prefix, break_on_hyphens=False
    )


def _entry(key: str, value: Any, reason: str = "", indent: int = 0) -> list[str]:
    return [*_comment(reason, indent), " " * indent + w.line({key: value})]
