"""One table's rows: from the file to the analysis, and described by outcome and by set."""

import re

import pandas as pd

from bakeoff import wording as w
from bakeoff.analysis.cohort import Cohort
from bakeoff.data.feature import Feature
from bakeoff.report.data_findings import treatment
from bakeoff.report.document import Document
from bakeoff.report.figures.columns import importances
from bakeoff.report.report_data import ReportData

_MOST_LINES, _MOST_LEVELS, _MOST_CLASSES = 28, 5, 4


def data(doc: Document, s: ReportData) -> None:
    dataset = s.tables[0]
    summary, settings = s.data[dataset], s.study.datasets[dataset]
    doc.heading("Data")
    flow = [f"The file, {summary.origin.shown}, has {w.count(summary.file_shape[0], 'row')}"]
    if summary.unlabelled:
        flow.append(f"{summary.labelled:,} of them have an outcome")
    flow.append(
        f"{'all' if summary.rows == summary.labelled else f'{summary.rows:,}'} were analysed"
    )
    shares = (
        f"{label!r} in {n:,} ({n / summary.rows:.1%})"
        for label, n in zip(summary.classes, summary.counts, strict=True)
    )
    outcome = f"is {w.join(shares, 6)}" if summary.classes else "is a quantity"
    meaning = summary.descriptions.get(summary.target)
    target = repr(summary.target) + (f" ({meaning})" if meaning else "")
    doc.paragraph(
        f"{w.join(flow)}. The outcome, {target}, {outcome}. It is predicted from "
        f"{w.count(summary.columns, 'column')}, which have "
        f"{w.count(summary.missing_cells, 'empty cell')}.",
        *map(_without_advice, treatment(summary, settings)),
    )
    for name, found in s.record.external.get(dataset, {}).items():
        doc.paragraph(
            f"The test table {name!r}, from {found.origin.shown}, has "
            f"{w.count(found.file_rows, 'row')}, "
            f"of which {found.rows:,} were scored.",
            *map(_without_advice, found.notes),
        )
    _characteristics(doc, s, dataset)


def _without_advice(note: str) -> str:
    """A sentence that names a key of the study is for its author, not for readers."""
    return " ".join(each for each in re.split(r"(?<=\.) (?=[A-Z`])", note) if "`" not in each)


def _characteristics(doc: Document, s: ReportData, dataset: str) -> None:
    cohort = s.cohort(dataset)
    table, target = cohort.table, s.data[dataset].target
    whole = "Development" if cohort.externals else "All"
    sets = [(whole, table.X)]
    if len(table.classes) <= _MOST_CLASSES:
        sets += [
            (f"{target}: {label}", table.X[table.y == code])
            for code, label in enumerate(table.classes)
        ]
    sets += [(f"Test: {name}", other.X) for name, other in cohort.externals.items()]
    leading = list(importances(s, dataset).index) if s.scored else []
    features = (
        sorted(table.features, key=lambda f: f.column not in leading)
        if len(table.features) > 15
        else table.features
    )
    wholes = {whole.lower(): table.X} | {name: other.X for name, other in cohort.externals.items()}
    rows, n_shown = [["Rows", *(f"{len(X):,}" for _, X in sets), *[""] * len(wholes)]], 0
    if not table.classes:
        outcomes = [table.y, *(other.y for other in cohort.externals.values())]
        rows.append([target, *(_quartiles(pd.Series(y)) for y in outcomes), *[""] * len(wholes)])
    for feature in features:
        if len(rows) >= _MOST_LINES:
            break
        name = s.data[dataset].descriptions.get(feature.column, feature.column)
        if name != feature.column:
            name = f"{name} [{feature.column}]"
        lines = _lines(cohort, feature, name, [X[feature.column].dropna() for _, X in sets])
        gaps = [X[feature.column].isna() for X in wholes.values()]
        rows += [
            [*line, *("" if at or not empty.any() else _share(empty) for empty in gaps)]
            for at, line in enumerate(lines)
        ]
        n_shown += 1
    caption = "The rows analysed: median (quartiles), or count (percentage of those not empty)."
    if n_shown < len(features):
        caption += f" It shows {n_shown} of the {len(features):,} columns."
    header = ["Column", *(name for name, _ in sets), *(f"Empty ({name})" for name in wholes)]
    doc.table("cohort", caption, header, rows, says="describes the rows")


def _share(marked: pd.Series) -> str:
    return f"{marked.sum():,} ({marked.mean():.0%})" if len(marked) else w.ABSENT


def _lines(cohort: Cohort, feature: Feature, name: str, sets: list[pd.Series]) -> list[list[str]]:
    whole = sets[0]
    if feature.kind == "text":
        return [[f"{name} (words)", *(_quartiles(each.str.split().str.len()) for each in sets)]]
    if feature.kind == "date":
        return [
            [
                name,
                *(
                    f"{each.min().year} to {each.max().year}" if len(each) else w.ABSENT
                    for each in sets
                ),
            ]
        ]
    if feature.kind == "duration":
        return [[f"{name} (hours)", *(_quartiles(each / pd.Timedelta(hours=1)) for each in sets)]]
    if feature.kind == "flag":
        return [[f"{name}: yes", *(_share(each == 1) for each in sets)]]
    if feature.kind == "number" and whole.nunique() != 2:
        return [[f"{name} ({feature.unit})" if feature.unit else name, *map(_quartiles, sets)]]
    counts = pd.concat([each.astype(object) for each in sets]).value_counts()
    levels = (
        [whole.max()]
        if feature.kind == "number"
        else cohort.in_order(feature.column, counts.index[:_MOST_LEVELS])
    )
    lines = [
        [
            f"{feature.column if at else name}: {w.setting(level)}",
            *(_share(each == level) for each in sets),
        ]
        for at, level in enumerate(levels)
    ]
    if feature.kind == "category" and (n_others := len(counts) - len(levels)):
        label = f"{feature.column}: {w.count(n_others, 'other')}"
        lines.append([label, *(_share(~each.isin(levels)) for each in sets)])
    return lines


def _quartiles(values: pd.Series) -> str:
    if values.empty:
        return w.ABSENT
    middle, low, high = (w.amount(each) for each in values.quantile([0.5, 0.25, 0.75]))
    return f"{middle} ({low} to {high})"
