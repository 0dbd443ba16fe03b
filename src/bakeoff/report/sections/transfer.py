"""How scores carry over to external tables."""

from bakeoff import wording as w
from bakeoff.report.document import Document
from bakeoff.report.report_data import ReportData
from bakeoff.study.partition import EXTERNAL

_SHIFTED, _MOST_SHIFTS = 0.1, 8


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
