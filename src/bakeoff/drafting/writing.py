"""Writes a drafted study down, with the reason for each choice as a comment."""

import textwrap
from typing import Any

from bakeoff import wording as w
from bakeoff.data.summary import Summary
from bakeoff.drafting.contenders import choose_models
from bakeoff.drafting.dataset import DatasetDraft
from bakeoff.drafting.protocol import choose_metrics, choose_resampling, has_rare_outcome


def write_study(name: str, dataset: DatasetDraft) -> tuple[str, list[str]]:
    """The study's text, and the lines that sum up what was decided."""
    metrics = choose_metrics(dataset.prepared.table)
    dataset.answer_both_ways(metrics.tuned)
    table, summary = dataset.prepared.table, dataset.prepared.summary
    resampling, notes = choose_resampling(table), list(summary.notes)
    if "repeats" in summary.kept_together:
        notes.append("Some rows are copies of others. Copies stay on one side of every split.")

    lines = [*_entry("name", name, f"Results go to results/{name}/."), "", "datasets:"]
    lines.append(f"  {w.yaml(name)}:")
    for key, value in dataset.stated.items():
        lines += _entry(key, value, dataset.reasons.get(key, ""), indent=4)
    lines += [line for note in [*notes, *_hints(summary)] for line in _comment(note, 4)]
    lines += [
        "",
        *_entry("metric", metrics.tuned, metrics.reason),
        *_entry("metrics", metrics.others),
    ]
    lines += ["", *_entry("partitions", [resampling.partition.as_written()], resampling.reason)]
    lines += _entry("seeds", resampling.seeds)
    lines += _entry(
        "folds", resampling.folds, "The table cannot fill five." if resampling.folds < 5 else ""
    )
    lines.append("")
    if has_rare_outcome(table):
        lines += _comment(
            "At a cut-off of 0.5 a rare outcome is hardly ever predicted, so it is tuned."
        )
    lines.append("models:")
    for key, (value, reason) in choose_models(table).items():
        lines.append(f"  {key}: {w.yaml(value)} # {reason}")

    shape = f"{summary.rows:,} rows, {w.count(summary.columns, 'feature')}."
    decided = [f"{w.line({k: dataset.stated[k]})}. {why}" for k, why in dataset.reasons.items()]
    said = [shape, metrics.reason, *notes, *decided]
    return "\n".join(lines) + "\n", said


def _hints(summary: Summary) -> list[str]:
    hints = []
    if summary.left_out:
        hints.append("To use a column that was left out, list it under `keep`.")
    if (dates := [n for n, kind in summary.kinds.items() if kind == "date"]) and not summary.time:
        hints.append(f"To test only on later rows, add `{w.line({'time': dates[0]})}`.")
    return [*hints, "Whole numbers that are codes, not amounts, belong under `categorical`."]


def _comment(text: str, indent: int = 0) -> list[str]:
    prefix = " " * indent + "# "
    printable = "".join(each if each.isprintable() else " " for each in text)
    return textwrap.wrap(printable, 100, initial_indent=prefix, subsequent_indent=prefix)


def _entry(key: str, value: Any, reason: str = "", indent: int = 0) -> list[str]:
    return [*_comment(reason, indent), " " * indent + w.line({key: value})]
