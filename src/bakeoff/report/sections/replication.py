"""Each published figure beside ours, with the difference."""

from collections import defaultdict

import numpy as np

from bakeoff import wording as w
from bakeoff.report.document import Document
from bakeoff.report.report_data import ReportData
from bakeoff.scoring.catalogue import describe
from bakeoff.study.partition import Partition


def beside_the_publication(doc: Document, s: ReportData) -> None:
    publication = s.publication
    if not publication.figures:
        return
    doc.heading("Comparison with the publication", 2)
    digits = publication.source.digits
    cells: dict[tuple[str, Partition, str], list[str]] = defaultdict(list)
    gaps: dict[str, dict[tuple[str, Partition, str], float]] = defaultdict(dict)
    inside = defaultdict(list)
    for (dataset, partition, model, column), theirs in publication.figures.items():
        metric = column.partition("_")[2]
        key = dataset, partition, model
        ours = s.mean(*key, column)
        gaps[column][key] = gap = round(ours, digits) - theirs.value
        published = w.number(theirs.value, metric)
        if theirs.interval:
            published += f" ({w.span(theirs.interval, metric)})"
            inside[column].append(theirs.interval[0] <= round(ours, digits) <= theirs.interval[1])
        cells[key] += [w.number(ours, metric), published, w.number(gap, metric, signed=True)]
    sentences = []
    header = ["Data set", "Partition", "Model"]
    for column, by_row in gaps.items():
        part, _, metric = column.partition("_")
        name = f"{w.PART_NAMES[part]} {describe(metric).title}"
        header += [
            w.capital(
                w.PART_NAMES[part] if len({c.partition("_")[2] for c in gaps}) == 1 else name
            ),
            "Publ.",
            "Diff.",
        ]
        if inside[column]:
            sentences.append(
                f"Our {name} lies inside the published interval in {sum(inside[column])} of "
                f"{len(inside[column])} rows."
            )
        if part != "train" and (
            known := {key: abs(gap) for key, gap in by_row.items() if not np.isnan(gap)}
        ):
            worst = max(known, key=known.__getitem__)
            sentences.append(
                f"The largest difference in {name} is {w.margin(known[worst], metric)}, for "
                f"{s.model_title[worst[2]]} on {s.dataset_title[worst[0]]}."
            )
    doc.paragraph(*sentences, *publication.caveats(s.dataset_title))
    rows = [
        [
            s.dataset_title[d] + (" *" if d in publication.other_data else ""),
            w.partition(p),
            s.model_title[m],
            *rest,
        ]
        for (d, p, m), rest in cells.items()
    ]
    caption = "Our mean, the published figure, and ours less theirs."
    if publication.other_data:
        caption += " * Not the publication's data."
    if len(partitions := {row[1] for row in rows}) == 1:
        caption = f"{w.capital(partitions.pop())}: {caption[0].lower()}{caption[1:]}"
        header, rows = [header[0], *header[2:]], [[row[0], *row[2:]] for row in rows]
    doc.table("published", caption, header, rows, left=header.index("Model") + 1)
