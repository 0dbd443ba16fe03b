"""How scores carry over: to external tables, to each held-out site, and within subgroups."""

import numpy as np
import pandas as pd

from bakeoff import wording as w
from bakeoff.analysis.paired import Resample
from bakeoff.analysis.standings import summarise
from bakeoff.report.document import Document
from bakeoff.report.report_data import ReportData
from bakeoff.scoring.stored import Block, pooled
from bakeoff.study.partition import EXTERNAL

_SHIFTED, _MOST_SHIFTS, _MOST_GROUPS = 0.1, 8, 30
_FEWEST_ROWS, _FEWEST_OF_A_CLASS = 20, 5


def external(doc: Document, s: ReportData) -> None:
    if EXTERNAL not in s.partitions:
        return
    doc.heading("External validation", 2)
    for dataset in s.detailed:
        tables, title = s.record.external[dataset], s.dataset_title[dataset]
        rows = [
            [
                variant if len(s.variants(dataset)) > 1 else "",
                s.model_title[model],
                ""
                if s.partition == EXTERNAL
                else w.with_span(*s.estimate(variant, model), s.metric),
                *(
                    w.with_span(*each, s.metric)
                    for each in s.external_scores(variant, model).values()
                ),
            ]
            for variant in s.variants(dataset)
            for model in s.order(variant)
        ]
        caption = (
            f"{title}: {w.metric_label(s.metric)} with 95% intervals. For a test table, each model "
            "is tuned and fitted on the development table alone, with the first seed, as it ships."
        )
        header = ["Variant", "Model", f"Internal ({s.partition_title()})", *tables]
        doc.table(
            f"external-{dataset}",
            caption,
            header,
            rows,
            left=2,
            says=f"sets the internal and external scores on {title} side by side",
        )
        rows = [
            [
                name,
                shift.column if shift.level is None else f"{shift.column}: {shift.level}",
                *(
                    w.amount(v) if shift.level is None else f"{v:.1%}"
                    for v in (shift.training, shift.external)
                ),
                w.amount(round(shift.size, 2)),
            ]
            for name, found in tables.items()
            for at, shift in enumerate(found.shifts[: 1 + _MOST_SHIFTS])
            if not at or abs(shift.size) >= _SHIFTED
        ]
        caption = (
            f"{title}: the outcome, and the columns whose means or shares differ most. A "
            f"standardised difference under {_SHIFTED} is left out."
        )
        header = ["Test table", "Column", "Development", "Test", "Standardised difference"]
        doc.table(f"shift-{dataset}", caption, header, rows, left=2, says="shows what has shifted")


def groups_of(s: ReportData, dataset: str) -> dict[str, pd.Series]:
    """By column, each row's label: the `subgroups`, and a `group` that has few values."""
    summary, cohort = s.data[dataset], s.cohort(dataset)
    if s.partition == EXTERNAL:  # the labels are the development table's
        return {}
    found = {name: cohort.labels(name) for name in s.study.datasets[dataset].subgroups}
    if summary.group and summary.n_groups <= _MOST_GROUPS:
        found[summary.group] = cohort.labels(summary.group, is_name=True)
    return found


def subgroups(doc: Document, s: ReportData) -> None:
    for at, dataset in enumerate(name for name in s.detailed if groups_of(s, name)):
        if not at:
            doc.heading("Sites and subgroups", 2)
        model, summary = s.order(dataset)[0], s.data[dataset]
        blocks = s.blocks(dataset, model)
        said, y = pooled(blocks)
        numbers = np.concatenate([block.rows for block in blocks])
        units = np.concatenate([b.rows if b.groups is None else b.groups for b in blocks])
        rows, scores = [], {}
        for column, labels in groups_of(s, dataset).items():
            tested = labels.loc[numbers].to_numpy()
            common = pd.Series(tested).value_counts().index[:_MOST_GROUPS]
            for label in labels[labels.isin(common)].unique():
                own = tested == label
                counts = (
                    np.bincount(y[own], minlength=2) if summary.classes else np.full(2, own.sum())
                )
                text = "too few to judge"
                if own.sum() >= _FEWEST_ROWS and np.sort(counts)[-2] >= _FEWEST_OF_A_CLASS:
                    groups = units[own] if len(set(units[own])) >= _FEWEST_ROWS else None
                    block = Block(0, s.part, 0, numbers[own], y[own], said.take(own), groups)
                    score, bounds = summarise(
                        [Resample.of(s.metric, [block], summary.rows)], s.metric
                    )
                    text = w.with_span(score, bounds, s.metric)
                    if column == summary.group:
                        scores[label] = score
                positives = f"{counts[1]:,}" if len(summary.classes) == 2 else ""
                rows.append([column, label, f"{own.sum():,}", positives, text])
        if len(scores) > 1:
            worst, *_, best = sorted(scores, key=lambda label: s.direction * scores[label])
            doc.paragraph(
                f"Each {summary.group!r} was scored by a model that had not seen it. The "
                f"{s.measure} ranges from {w.score(scores[worst], s.metric)} for {worst} to "
                f"{w.score(scores[best], s.metric)} for {best}."
            )
        caption = (
            f"{s.model_title[model]} on {s.dataset_title[dataset]}, within groups of the "
            f"{w.PART_NAMES[s.part]} rows of seed {s.study.seeds[0]}, with 95% intervals. A group "
            f"needs {_FEWEST_ROWS} rows, and {_FEWEST_OF_A_CLASS} each of two classes if there "
            "are any."
        )
        header = ["Column", "Value", "Rows", "Positive", w.capital(w.metric_label(s.metric))]
        doc.table(
            f"subgroups-{dataset}",
            caption,
            header,
            rows,
            left=2,
            says="gives the score within each group",
        )
