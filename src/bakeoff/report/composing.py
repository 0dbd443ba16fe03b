"""The order of the write-up. A new section or figure is one function, named here."""

from dataclasses import asdict

from bakeoff import wording as w
from bakeoff.report import verdict
from bakeoff.report.document import Destinations, Document
from bakeoff.report.report_data import ReportData
from bakeoff.report.sections import (
    behaviour,
    benchmark,
    checklist,
    cohort,
    comparisons,
    recommended,
    replication,
    scores,
    setup,
    subgroups,
    threats,
    transfer,
    variants,
    winners,
)

# The results in the main text, and then those in the appendix.
_OF_ONE_TABLE = (
    [
        recommended.comparison,
        variants.side_by_side,
        recommended.performance,
        transfer.external,
        subgroups.scores_within,
        scores.training_size,
        recommended.reliance,
    ],
    [
        scores.tables,
        scores.further,
        comparisons.within_datasets,
        comparisons.across_metrics,
        winners.hyperparameters,
        winners.surfaces,
        replication.beside_the_publication,
        behaviour.errors,
    ],
)
_OF_A_BENCHMARK = (
    [
        benchmark.mean_ranks,
        comparisons.across_metrics,
        scores.tables,
        scores.training_size,
        winners.hyperparameters,
        benchmark.focus,
        variants.side_by_side,
        transfer.external,
    ],
    [
        scores.recommendations,
        scores.further,
        benchmark.rank_details,
        comparisons.within_datasets,
        replication.beside_the_publication,
        winners.surfaces,
        subgroups.scores_within,
        behaviour.errors,
        recommended.reliance,
        comparisons.cost,
    ],
)


def compose(s: ReportData, to: Destinations) -> Document:
    is_one_table, study = len(s.tables) == 1, s.study
    base = study.datasets[s.tables[0]].base
    where = s.dataset_title.get(base, base) if is_one_table else f"{len(s.tables)} data sets"
    title = study.title or f"{w.count(len(s.models), 'model')} on {where}"
    s.headlines = verdict.findings(s)
    findings = [asdict(each) for each in s.headlines]
    doc = Document(to, title, study.authors, study.subtitle or "", verdict.abstract(s), findings)
    main, appendix = _OF_ONE_TABLE if is_one_table else _OF_A_BENCHMARK

    doc.prose(study.description)
    doc.prose(study.introduction, "Introduction")
    (cohort.data if is_one_table else setup.data)(doc, s)
    setup.methods(doc, s)
    if s.scored:
        doc.heading("Results")
        for section in main:
            section(doc, s)
    doc.prose(study.discussion, "Discussion")
    threats.limitations(doc, s)
    doc.prose(study.conclusion, "Conclusion")
    setup.references(doc, s)

    doc.start_appendix()
    if len(s.detailed) < len(s.scored):
        doc.paragraph(f"The diagnostic figures cover the first {len(s.detailed)} data sets.")
    setup.details(doc, s)
    if s.scored:
        for section in [*appendix, comparisons.calibrations, behaviour.unlabelled]:
            section(doc, s)
    threats.details(doc, s)
    if is_one_table:
        checklist.checklists(doc, s)
    return doc
