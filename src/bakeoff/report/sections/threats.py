"""Threats to validity: each is stated only if this study has it."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from bakeoff.analysis import diagnostics
from bakeoff.report import wording as w
from bakeoff.report.document import Document
from bakeoff.report.subject import Subject


def threats(doc: Document, s: Subject) -> None:
    doc.heading("Threats to validity")
    _leaks(doc, s)
    _failures(doc, s)
    _search(doc, s)
    doc.paragraph(*_protocol(s))


def _protocol(s: Subject) -> Iterator[str]:
    if s.study["scaling"] == "split":
        yield (
            "Preprocessing was fitted before the tuning folds were drawn, so validation scores "
            "are slightly optimistic. Test rows were never seen."
        )
    if "all" in s.partitions:
        yield "Scores on the tuning folds are optimistic, the more so with more candidates."
    if s.part == "test" and len(s.models) > 1:
        yield (
            "The best model is named by its test score, which flatters it a little when several "
            "are close. The tests are cautious with few resamples or a small training share, so "
            "a lead that could be noise is not thereby shown to be nil."
        )
    tables = w.count(len(s.datasets), "table")
    yield f"The conclusions rest on {tables} and these search spaces, and need not hold elsewhere."


def _leaks(doc: Document, s: Subject) -> None:
    rows = [
        [
            s.dataset_title[name],
            w.capital(leak["detail"]),
            f"{'Closed by' if leak['closed'] else 'Open; to close it, set'} {w.remedy(leak)}",
            w.capital(w.metric_label(leak["metric"])),
            *(w.number(leak[k], leak["metric"]) for k in ("as_split", "kept_apart")),
        ]
        for name in s.datasets
        for leak in s.data[name]["leaks"]
    ]
    doc.paragraph(
        (
            "The audit looked for copied rows, a column that gives away the target, recurring "
            "identifiers and row order that carries signal."
        ),
        "" if rows else "It found none.",
        "It cannot see a column that would not be known when the prediction is needed.",
    )
    caption = "Leaks, measured by an untuned forest of 50 trees on five folds."
    doc.table(
        "leaks",
        caption,
        ["Data set", "Finding", "State", "Score", "Leak open", "Leak closed"],
        rows,
        left=4,
    )


def _failures(doc: Document, s: Subject) -> None:
    runs = Counter((f["model"], f["dataset"], f["error"]) for f in s.failures)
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
    for detail in s.details:
        tried[detail["model"]] += len(detail["candidates"])
        causes[detail["model"]] += [c["error"] for c in detail["candidates"] if c["error"]]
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


def _search(doc: Document, s: Subject) -> None:
    headline = [detail for details in s.headline_details.values() for detail in details]
    rows = [
        [s.model_title[model], name, side, w.join(map(s.dataset_title.__getitem__, datasets), 4)]
        for (model, name, side), datasets in sorted(
            diagnostics.frequent_edges(headline, s.study["models"]).items(),
            key=lambda item: s.models.index(item[0][0]),
        )
    ]
    caption = (
        "Winners at the edge of three or more values tried, in most runs. A wider search might "
        "do better."
    )
    doc.table("edges", caption, ["Model", "Hyperparameter", "Edge", "Data sets"], rows, left=4)
    sentences = []
    for model in s.models:
        details = [detail for detail in s.details if detail["model"] == model]
        winners = sum(not all(winner["converged"] for winner in d["winners"]) for d in details)
        converged = [c["converged"] for d in details for c in d["candidates"]]
        if winners or not all(converged):
            sentences.append(
                f"{s.model_title[model]} did not converge for {converged.count(False):,} of "
                f"{len(converged):,} "
                f"candidates, and for the winner in {winners} of {w.count(len(details), 'run')}."
            )
    doc.paragraph(*sentences)
