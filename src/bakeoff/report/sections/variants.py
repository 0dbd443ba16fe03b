"""A data set's variants, side by side."""

from bakeoff import wording as w
from bakeoff.report.document import Document
from bakeoff.report.leaderboard import evidence
from bakeoff.report.report_data import ReportData


def side_by_side(doc: Document, s: ReportData) -> None:
    means, rows = s.means(), []
    for dataset in s.scored:
        for model, pairs in s.variant_pairs(s.study.datasets[dataset].base).items():
            for pair in pairs:
                own, other = (means.at[name, model] for name in (pair.first, pair.second))
                rows.append(
                    [
                        s.model_title[model],
                        s.dataset_title[pair.first],
                        s.dataset_title[pair.second],
                        w.number(own, s.metric),
                        w.number(other, s.metric),
                        w.number(pair.margin, s.metric, signed=True, like=own),
                        w.span(pair.interval, s.metric),
                        evidence(pair),
                    ]
                )
    if not rows:
        return
    doc.heading("Variants", 2)
    caption = (
        f"{w.capital(s.measure)} of each variant beside the leading one. A lead is in the first's "
        "favour, and is tested where both were scored on the same rows."
    )
    header = ["Model", "First", "Second", "First's", "Second's", "Lead", "95% interval", "Evidence"]
    doc.table(
        "variants",
        caption,
        header,
        rows,
        left=(0, 1, 2, 7),
        says="compares the variants, model by model",
    )
