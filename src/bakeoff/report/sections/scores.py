"""The main results: scores by partition and data set, and the effect of more rows."""

from collections.abc import Iterator

import numpy as np

from bakeoff import wording as w
from bakeoff.analysis import ranks
from bakeoff.report.document import Document
from bakeoff.report.figures import scores as figures
from bakeoff.report.report_data import ReportData
from bakeoff.report.sections import recommended
from bakeoff.scoring.catalogue import describe
from bakeoff.study.partition import Partition

_BRACKETS = " Brackets give ours less the published figure."
_MOST_SEPARATE_TABLES = 6


def _can_average(s: ReportData) -> bool:
    return len(s.tables) == 1 or not describe(s.metric).has_units


def _beside(ours: float, theirs: float | None, metric: str) -> str:
    return (
        w.ABSENT
        if theirs is None
        else f"{w.number(theirs, metric)} ({w.number(ours - theirs, metric, signed=True)})"
    )


def _below_baseline(s: ReportData) -> Iterator[str]:
    baseline = s.baseline()

    def is_weak(dataset: str, model: str) -> bool:
        low, high = s.interval(dataset, model) or (np.nan, np.nan)
        return bool(s.below_baseline.at[dataset, model] or low <= baseline[dataset] <= high)

    for model in s.models:
        if weak := [s.dataset_title[name] for name in s.merit.index if is_weak(name, model)]:
            yield f"{s.model_title[model]} does not clearly beat the baseline on {w.join(weak, 4)}."


def recommendations(doc: Document, s: ReportData) -> None:
    doc.heading("The recommended models", 2)
    doc.paragraph(*(recommended.ensemble_sentence(s, dataset) for dataset in s.detailed))
    recommended.summary_table(doc, s)
    caption = (
        f"Mean {s.measure} ({s.partition_title()}), with 95% intervals where the test rows "
        "allow. A dotted line marks the baseline if it is near."
    )
    doc.figures("scores", caption, figures.by_dataset(s))


def tables(doc: Document, s: ReportData) -> None:
    doc.heading("Scores", 2)
    label = w.metric_label(s.metric)
    doc.paragraph(*_below_baseline(s))
    if len(s.partitions) > 1 and len(s.tables) > 1 and _can_average(s):
        publication = s.publication
        header, columns, bold = (
            ["Model"],
            [[s.model_title[m] for m in s.models] + ["Average"]],
            set(),
        )
        for partition in s.partitions:
            table = s.means(partition=partition).loc[s.tables]
            means, spreads = table.mean(skipna=False), table.std(skipna=False)
            if means.notna().any():
                bold.add((s.models.index((s.direction * means).idxmax()), len(header)))
            header.append(w.capital(s.partition_title(partition)))
            cells = [_with_spread(means[m], spreads[m], s.metric) for m in s.models]
            columns.append([*cells, w.number(means.mean(skipna=False), s.metric)])
            theirs = [publication.mean(partition, m) for m in s.models]
            if any(theirs):
                header.append(f"Published {s.partition_title(partition)}")
                average = float(np.mean([v for v in theirs if v])) if all(theirs) else None
                columns.append(
                    [
                        _beside(*pair, s.metric)
                        for pair in zip(
                            [*means, means.mean(skipna=False)], [*theirs, average], strict=True
                        )
                    ]
                )
        caption = (
            f"Held-out {label} by partition: mean ± standard deviation over data sets, best in "
            "bold."
        )
        if len(header) > 1 + len(s.partitions):
            caption += _BRACKETS
        doc.table(
            "mean-by-partition",
            caption,
            header,
            list(zip(*columns, strict=True)),
            bold=bold,
            says="averages the scores over data sets, for each partition",
        )
    if len(s.datasets) <= _MOST_SEPARATE_TABLES:
        for dataset in s.datasets:
            _dataset_table(doc, s, dataset)
    else:
        for partition in s.partitions:
            _matrix(doc, s, s.metric, partition)


def further(doc: Document, s: ReportData) -> None:
    if s.study.metrics[1:] or len(s.tables) > 1:
        doc.heading("Further scores", 2)
    _other_metrics(doc, s)
    if len(s.tables) == 1:
        return
    doc.figures(
        "gap",
        (
            f"{w.capital(describe(s.metric).title)} on training and held-out rows "
            f"({s.partition_title()}). A long line means a closer fit to the training "
            "rows than to new ones."
        ),
        figures.gaps(s),
    )


def _with_spread(mean: float, spread: float, metric: str) -> str:
    if np.isnan(mean):
        return "failed"
    return w.number(mean, metric) + (
        "" if np.isnan(spread) else f" ± {w.number(spread, metric, like=mean)}"
    )


def _dataset_table(doc: Document, s: ReportData, dataset: str) -> None:
    rows: list[list[str]] = []
    bold = set()
    for partition in s.partitions:
        means = {
            part: s.means(partition=partition, part=part).loc[dataset] for part in w.PART_NAMES
        }
        spread = s.means(partition=partition, of="sd").loc[dataset]
        part = partition.reported_part
        for model in s.models:
            best = s.direction * (s.direction * means[part]).max()
            if not np.isnan(best) and w.number(means[part][model], s.metric) == w.number(
                best, s.metric
            ):
                bold.add((len(rows), 3 if part == "val" else 4))
            cells = [
                _with_spread(means[p][model], spread[model], s.metric)
                if p == part
                else w.number(means[p][model], s.metric)
                for p in w.PART_NAMES
            ]
            bounds = (
                None
                if np.isnan(means[part][model])
                else s.interval(dataset, model, partition=partition)
            )
            rows.append(
                [
                    s.partition_title(partition),
                    s.model_title[model],
                    *cells,
                    w.span(bounds, s.metric),
                ]
            )
    caption = f"{s.dataset_title[dataset]}: {w.metric_label(s.metric)}"
    if len(s.study.seeds) > 1:
        caption += f", mean ± standard deviation over {len(s.study.seeds)} seeds"
    header = ["Partition", "Model", "Train", "Validation", "Test", "95% interval"]
    skip = int(len(s.partitions) == 1)
    best = f" ({s.partition_title()}), best" if skip else ". The best of each partition is"
    header, rows = header[skip:], [row[skip:] for row in rows]
    bold = {(row, column - skip) for row, column in bold}
    doc.table(
        f"scores-{dataset}",
        f"{caption}{best} in bold.",
        header,
        rows,
        left=2 - skip,
        bold=bold,
        says=f"gives the scores on {s.dataset_title[dataset]}",
    )


def _matrix(doc: Document, s: ReportData, metric: str, partition: Partition) -> None:
    means = s.means(metric, partition)
    merit = describe(metric).direction * means
    rows = [
        [s.dataset_title[d], *(_with_spread(v, np.nan, metric) for v in means.loc[d])]
        for d in s.datasets
    ]
    bold = {(int(r), int(c) + 1) for r, c in np.argwhere(merit.eq(merit.max(axis=1), axis=0))}
    if len(s.models) > 1:
        rows.append(
            [
                "Mean rank",
                *(f"{r:.2f}" for r in ranks.ranks(merit.loc[s.tables].dropna(how="all")).mean()),
            ]
        )
    lead = "Mean held-out" if s.study.seeds[1:] else "Held-out"
    caption = f"{lead} {w.metric_label(metric)} ({s.partition_title(partition)}), best in bold."
    doc.table(
        f"{metric}-{partition}",
        caption,
        ["Data set", *map(s.model_title.__getitem__, s.models)],
        rows,
        bold=bold,
        says=(
            f"gives the {w.metric_label(metric)} on each data set ({s.partition_title(partition)})"
        ),
    )


def _other_metrics(doc: Document, s: ReportData) -> None:
    if not (others := s.study.metrics[1:]):
        return
    if len(s.datasets) > _MOST_SEPARATE_TABLES:
        for metric in others:
            _matrix(doc, s, metric, s.partition)
        return
    rows = []
    means = {metric: s.means(metric) for metric in others}
    for dataset in s.scored:
        for model in s.order(dataset):
            cells = []
            for metric in others:
                bounds = s.interval(dataset, model, metric) if len(others) <= 3 else None
                cells.append(
                    w.number(means[metric].at[dataset, model], metric)
                    + (f" ({w.span(bounds, metric)})" if bounds else "")
                )
            rows.append([s.dataset_title[dataset], s.model_title[model], *cells])
        rows.append(
            [
                s.dataset_title[dataset],
                "Baseline",
                *(w.number(s.baseline(m)[dataset], m) for m in others),
            ]
        )
    caption = f"Further metrics on the {w.PART_NAMES[s.part]} rows ({s.partition_title()})"
    caption += ", with 95% intervals." if any("(" in row[2] for row in rows) else "."
    if any(w.ABSENT in row for row in rows):
        caption += " A dash: the model gives no probabilities, or these rows leave it undefined."
    doc.table(
        "other-metrics",
        caption,
        ["Data set", "Model", *(w.capital(w.metric_label(m)) for m in others)],
        rows,
        left=2,
    )


def training_size(doc: Document, s: ReportData) -> None:
    sizes = [partition for partition in s.partitions if partition.is_holdout]
    if len(sizes) < 2:
        return
    doc.heading("Training size", 2)
    if _can_average(s) and len({size.scheme for size in sizes}) == 1:
        publication = s.publication
        means = [s.means(partition=size).loc[s.tables].mean(skipna=False) for size in sizes]
        change = means[-1] - means[0]
        if len(gains := (s.direction * change).dropna()) > 1:
            most, least = gains.idxmax(), gains.idxmin()
            doc.paragraph(
                (
                    f"From {w.partition(sizes[0])} to {w.partition(sizes[-1])}, "
                    f"{int((gains > 0).sum())} of {len(gains)} models improve."
                ),
                (
                    f"The change is most favourable for {s.model_title[most]} "
                    f"({w.number(change[most], s.metric, signed=True)})"
                ),
                (
                    f"and least for {s.model_title[least]} "
                    f"({w.number(change[least], s.metric, signed=True)})."
                ),
            )
        header = ["Model", *map(w.partition, sizes), "Change"]
        rows = [
            [
                s.model_title[m],
                *(w.number(each[m], s.metric) for each in means),
                w.number(change[m], s.metric, signed=True),
            ]
            for m in s.models
        ]
        ends = [(publication.mean(sizes[0], m), publication.mean(sizes[-1], m)) for m in s.models]
        if any(first and last for first, last in ends):
            header.append("Published change")
            for row, model, (first, last) in zip(rows, s.models, ends, strict=True):
                row.append(
                    _beside(change[model], last - first if first and last else None, s.metric)
                )
        doc.table(
            "training-size",
            f"Mean test {w.metric_label(s.metric)} by training size."
            + (_BRACKETS if "Published change" in header else ""),
            header,
            rows,
            says="shows what more training rows bring",
        )
    doc.figures(
        "learning-curves",
        "Learning curves. A band is one standard deviation over seeds either side of the mean.",
        figures.learning_curves(s, sizes),
        "draws the learning curves",
    )
