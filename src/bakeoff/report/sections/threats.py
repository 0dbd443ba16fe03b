"""Threats to validity: each is stated only if this study has it."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from bakeoff import wording as w
from bakeoff.analysis import diagnostics
from bakeoff.report.data_findings import audit_scope, open_leaks
from bakeoff.report.document import Document
from bakeoff.report.report_data import ReportData
from bakeoff.study.partition import Partition, Scheme


def limitations(doc: Document, s: ReportData) -> None:
    doc.heading("Limitations")
    failed = (
        f"{w.count(len(s.failures), 'run')} failed; the appendix gives the causes."
        if s.failures
        else ""
    )
    doc.paragraph(open_leaks(s), audit_scope(s), *_protocol(s), failed)


def details(doc: Document, s: ReportData) -> None:
    for heading, section in (
        ("The audit", _leaks),
        ("Failures", _failures),
        ("The searches", _search),
    ):
        doc.heading(heading, 2)
        n_blocks = len(doc.blocks)
        section(doc, s)
        if len(doc.blocks) == n_blocks:
            doc.blocks.pop()


def _protocol(s: ReportData) -> Iterator[str]:
    if s.study.scaling == "split":
        yield (
            "Preprocessing was fitted before the tuning folds were drawn, so validation scores "
            "are slightly optimistic. Test rows were never seen."
        )
    if Partition(Scheme.ALL) in s.partitions:
        yield "Scores on the tuning folds are optimistic, the more so with more candidates."
    if s.part == "test" and len(s.models) > 1:
        yield "A lead that could be noise is not thereby shown to be nil."
    tables = w.count(len(s.tables), "table")
    yield f"The conclusions rest on {tables} and these search spaces, and need not hold elsewhere."


def _leaks(doc: Document, s: ReportData) -> None:
    rows = [
        [
            s.dataset_title[name],
            w.capital(leak.detail),
            f"{'Closed by' if leak.closed else 'Open; to close it, set'} {w.line(leak.remedy)}",
            w.capital(w.metric_label(leak.metric)),
            *(w.number(each, leak.metric) for each in (leak.as_split, leak.kept_apart)),
        ]
        for name in s.datasets
        for leak in s.data[name].leaks
    ]
    caption = "Leaks, measured by an untuned forest of 50 trees on five folds."
    doc.table(
        "leaks",
        caption,
        ["Data set", "Finding", "State", "Score", "Leak open", "Leak closed"],
        rows,
        left=4,
    )


def _failures(doc: Document, s: ReportData) -> None:
    runs = Counter((f.model, f.dataset, f.error) for f in s.failures)
    rows = [
        [s.model_title[m], s.dataset_title[d], error, str(n)] for (m, d, error), n in runs.items()
    ]
    doc.table(
        "failures",
        "Failed runs. Running the study again retries them.",
        ["Model", "Data set", "Cause", "Runs"],
        rows,
        left=3,
    )
    tried: Counter[str] = Counter()
    causes: dict[str, list[str]] = defaultdict(list)
    for run in s.all_runs:
        tried[run.model] += len(run.result.candidates)
        causes[run.model] += [c.error for c in run.result.candidates if c.error]
    rows = [
        [s.model_title[m], errors[0], f"{len(errors):,} of {tried[m]:,}"]
        for m, errors in causes.items()
        if errors
    ]
    doc.table(
        "failed-candidates",
        "Candidates that failed, over all runs. They could not win.",
        ["Model", "First cause", "Failed"],
        rows,
        left=2,
    )


def _search(doc: Document, s: ReportData) -> None:
    headline = [run for run in s.all_runs if run.partition == s.partition]
    rows = [
        [s.model_title[model], name, side, w.join(map(s.dataset_title.__getitem__, datasets), 4)]
        for (model, name, side), datasets in sorted(
            diagnostics.frequent_edges(headline, s.study.models).items(),
            key=lambda item: s.models.index(item[0][0]),
        )
    ]
    caption = (
        f"Winners at the edge of three or more values tried, in most runs ({s.partition_title()}). "
        "A wider search might do better."
    )
    doc.table("edges", caption, ["Model", "Hyperparameter", "Edge", "Data sets"], rows, left=4)
    sentences = []
    for model in s.models:
        results = [run.result for run in s.all_runs if run.model == model]
        winners = sum(not all(winner.converged for winner in each.winners) for each in results)
        converged = [c.converged for each in results for c in each.candidates]
        if winners or not all(converged):
            sentences.append(
                f"{s.model_title[model]} did not converge for {converged.count(False):,} of "
                f"{len(converged):,} "
                f"candidates, and for the winner in {winners} of {w.count(len(results), 'run')}."
            )
    doc.paragraph(*sentences)
