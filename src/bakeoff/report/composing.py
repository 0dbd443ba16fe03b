"""The order of the write-up. A new section or figure is one function, named here."""

from dataclasses import asdict

from bakeoff import wording as w
from bakeoff.report import verdict
from bakeoff.report.document import Destinations, Document
from bakeoff.report.leaderboard import leaderboard
from bakeoff.report.report_data import ReportData
from bakeoff.report.sections import (
    behaviour,
    comparisons,
    replication,
    scores,
    setup,
    threats,
    variants,
    winners,
)

_RESULTS = (
    scores.overview,
    variants.side_by_side,
    scores.training_size,
    winners.hyperparameters,
    comparisons.within_datasets,
    comparisons.across_datasets,
    comparisons.across_metrics,
    replication.beside_the_publication,
    behaviour.errors,
    comparisons.calibrations,
    behaviour.unlabelled,
    behaviour.reliance,
    comparisons.cost,
)


def compose(s: ReportData, folder: Destinations) -> Document:
    base = s.study.datasets[s.tables[0]].base
    where = s.dataset_title.get(base, base) if len(s.tables) == 1 else f"{len(s.tables)} data sets"
    title = s.study.title or f"{w.count(len(s.models), 'model')} on {where}"
    overview = " ".join((s.study.abstract or verdict.overview(s)).split())
    doc = Document(
        folder,
        title,
        s.study.authors,
        s.study.subtitle or "",
        overview,
        [asdict(each) for each in verdict.findings(s)],
    )
    header, rows = leaderboard(s)
    caption = f"The headline result ({w.partition(s.partition)})."
    if any("→" in row[-1] for row in rows):
        caption += " An open leak shows a quick model's score as split, and with the leak closed."
    doc.table(
        "summary", caption, header, rows, left=(0, 3) if len(s.tables) == 1 else (0, 1, 4, 6, 7)
    )
    doc.prose(s.study.description)
    doc.prose(s.study.introduction, "Introduction")
    setup.data(doc, s)
    setup.methods(doc, s)
    if s.scored:
        doc.heading("Results")
        if len(s.detailed) < len(s.scored):
            doc.paragraph(
                "Scores, tests and ranks cover every data set. The diagnostic figures cover "
                f"the first {len(s.detailed)}."
            )
        for section in _RESULTS:
            section(doc, s)
    doc.prose(s.study.discussion, "Discussion")
    threats.threats(doc, s)
    doc.prose(s.study.conclusion, "Conclusion")
    setup.references(doc, s)
    return doc
