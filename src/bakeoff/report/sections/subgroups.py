"""The recommended model's score at each held-out site, and within subgroups."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from bakeoff import wording as w
from bakeoff.analysis.paired import Resample
from bakeoff.analysis.standings import summarise
from bakeoff.report.document import Document
from bakeoff.report.report_data import ReportData
from bakeoff.scoring.stored import Block, pooled
from bakeoff.study.partition import EXTERNAL

_MOST_GROUPS, _FEWEST_ROWS, _FEWEST_OF_A_CLASS = 30, 20, 5


@dataclass
class _Group:
    # The test table that its rows are from, or None for the source.
    test: str | None
    column: str
    # None if that table lacks the column.
    label: str | None = None
    n_rows: int = 0
    n_positive: int | None = None
    # The score and its interval, if there are enough rows.
    estimate: tuple[float, tuple[float, float] | None] | None = None


def scores_within(doc: Document, s: ReportData) -> None:
    found = {dataset: groups for dataset in s.detailed if (groups := list(_groups(s, dataset)))}
    if found:
        doc.heading("Sites and subgroups", 2)
    for dataset, groups in found.items():
        doc.paragraph(_range_over_sites(s, dataset, groups))
        _table(doc, s, dataset, groups)


def _groups(s: ReportData, dataset: str) -> Iterator[_Group]:
    """Of the `subgroups` in every table, and of the source's `group` if it has few values."""
    summary, model = s.data[dataset], s.order(dataset)[0]
    columns = s.study.datasets[dataset].subgroups
    if s.partition != EXTERNAL:
        sites = [summary.group] if summary.group and summary.n_groups <= _MOST_GROUPS else []
        for column in dict.fromkeys([*columns, *sites]):
            yield from _by_column(s, dataset, None, column, s.blocks(dataset, model))
    for test, block in s.external_blocks(dataset, model).items():
        for column in columns:
            yield from _by_column(s, dataset, test, column, [block])


def _by_column(
    s: ReportData, dataset: str, test: str | None, column: str, blocks: list[Block]
) -> Iterator[_Group]:
    summary = s.data[dataset]
    labels = s.cohort(dataset).labels(column, test, is_name=column == summary.group)
    if labels is None:
        yield _Group(test, column)
        return
    said, y = pooled(blocks)
    numbers = np.concatenate([block.rows for block in blocks])
    units = np.concatenate([b.rows if b.groups is None else b.groups for b in blocks])
    tested = labels.loc[numbers].to_numpy()
    common = pd.Series(tested).value_counts().index[:_MOST_GROUPS]
    for label in labels[labels.isin(common)].unique():
        own = tested == label
        group = _Group(test, column, label, int(own.sum()))
        counts = np.bincount(y[own], minlength=2) if summary.classes else np.full(2, group.n_rows)
        if len(summary.classes) == 2:
            group.n_positive = int(counts[1])
        if group.n_rows >= _FEWEST_ROWS and np.sort(counts)[-2] >= _FEWEST_OF_A_CLASS:
            clusters = units[own] if len(set(units[own])) >= _FEWEST_ROWS else None
            block = Block(0, s.part, 0, numbers[own], y[own], said.take(own), clusters)
            group.estimate = summarise([Resample.of(s.metric, [block], summary.rows)], s.metric)
        yield group


def _range_over_sites(s: ReportData, dataset: str, groups: list[_Group]) -> str:
    column = s.data[dataset].group
    scores = {
        each.label: each.estimate[0]
        for each in groups
        if each.test is None and each.column == column and each.estimate
    }
    if len(scores) < 2:
        return ""
    worst, *_, best = sorted(scores, key=lambda label: s.direction * scores[label])
    return (
        f"Each {column!r} was scored by a model that had not seen it. The {s.measure} ranges from "
        f"{w.score(scores[worst], s.metric)} for {worst} to {w.score(scores[best], s.metric)} for "
        f"{best}."
    )


def _table(doc: Document, s: ReportData, dataset: str, groups: list[_Group]) -> None:
    internal = "Internal" if any(each.test for each in groups) else ""
    rows = [[each.test or internal, each.column, *_cells(each, s.metric)] for each in groups]
    caption = (
        f"{s.model_title[s.order(dataset)[0]]} on {s.dataset_title[dataset]}, within groups of the "
        f"{w.PART_NAMES[s.part]} rows of seed {s.study.seeds[0]}, with 95% intervals. A group "
        f"needs {_FEWEST_ROWS} rows, and {_FEWEST_OF_A_CLASS} each of two classes if there "
        "are any."
    )
    header = ["Tested on", "Column", "Value", "Rows", "Positive"]
    doc.table(
        f"subgroups-{dataset}",
        caption,
        [*header, w.capital(w.metric_label(s.metric))],
        rows,
        left=3,
        says="gives the score within each group",
    )


def _cells(group: _Group, metric: str) -> list[str]:
    if group.label is None:
        return ["", "", "", "not in this table"]
    return [
        group.label,
        f"{group.n_rows:,}",
        "" if group.n_positive is None else f"{group.n_positive:,}",
        w.with_span(*group.estimate, metric) if group.estimate else "too few to judge",
    ]
