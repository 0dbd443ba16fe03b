"""A data set's variants, side by side."""

from collections.abc import Iterator

from bakeoff import wording as w
from bakeoff.report.document import Document
from bakeoff.report.leaderboard import evidence
from bakeoff.report.report_data import ReportData


def side_by_side(doc: Document, s: ReportData) -> None:
    if not (rows := [row for dataset in s.scored for row in _rows(s, dataset)]):
        return
    doc.heading("Variants", 2)
    doc.paragraph(*(sentence for dataset in s.detailed for sentence in _columns_used(s, dataset)))
    caption = (
        f"{w.capital(s.measure)} of the leading variant, A, beside each other one, B. A lead is in "
        "A's favour, and is tested where both were scored on the same rows."
    )
    header = ["Tested on", "Model", "A", "B", "A's", "B's", "Lead (95% interval)", "Evidence"]
    says = "compares the variants, model by model"
    doc.table("variants", caption, header, rows, left=(0, 1, 2, 3, 7), says=says)


def _rows(s: ReportData, dataset: str) -> Iterator[list[str]]:
    tests = s.further_tests(dataset)
    for test in (None, *tests):
        for model, pairs in s.variant_pairs(s.study.datasets[dataset].base, test).items():
            for pair in pairs:
                lead = w.number(pair.margin, s.metric, signed=True, like=pair.scores[0])
                yield [
                    test or ("internal" if tests else ""),
                    s.model_title[model],
                    s.dataset_title[pair.first],
                    s.dataset_title[pair.second],
                    *(w.number(each, s.metric) for each in pair.scores),
                    f"{lead} ({w.span(pair.interval, s.metric)})" if pair.interval else lead,
                    evidence(pair),
                ]


def _columns_used(s: ReportData, dataset: str) -> Iterator[str]:
    """What sets each variant's columns apart from those that all of them use."""
    used = {name: list(s.data[name].kinds) for name in s.variants(dataset)}
    shared = [name for name in used[dataset] if all(name in own for own in used.values())]
    if all(len(own) == len(shared) for own in used.values()):
        return
    if shared:
        yield f"Every variant of {s.study.datasets[dataset].base} uses {w.join(map(repr, shared))}."
    for name, own in used.items():
        if further := [repr(column) for column in own if column not in shared]:
            yield f"{s.dataset_title[name]} {'adds' if shared else 'uses'} {w.join(further)}."
