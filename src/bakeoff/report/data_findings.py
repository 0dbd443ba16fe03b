"""What the first screen says of the data: its questions, its leaks, and all that was done to it."""

from collections import defaultdict
from collections.abc import Iterator
from math import isnan

from bakeoff import wording as w
from bakeoff.analysis.standings import Pair
from bakeoff.leakage.findings import Audited, Finding
from bakeoff.report.report_data import ReportData
from bakeoff.study.schema import Preparation

_MOST_SPELT_OUT = 8


def _headline_score(s: ReportData, dataset: str) -> str:
    model = s.order(dataset)[0]
    return f"{w.score(s.means().at[dataset, model], s.metric)} ({s.model_title[model]})"


def two_answers(s: ReportData) -> str:
    sentences = []
    for dataset in s.scored:
        if not (answers := s.two_answers(dataset)):
            continue
        other, forks = answers
        sentences.append(
            f"On {s.dataset_title[dataset]}, the {s.measure} is {_headline_score(s, dataset)} "
            f"{w.join(fork.cautious for fork in forks)}. On {s.dataset_title[other]}, it is "
            f"{_headline_score(s, other)} {w.join(fork.as_is for fork in forks)}."
        )
    return " ".join(sentences)


def settling_lines(s: ReportData) -> str:
    sentences = []
    for dataset in s.scored:
        if answers := s.two_answers(dataset):
            first = "; ".join(fork.cautious_line for fork in answers[1])
            second = "; ".join(dict.fromkeys(fork.as_is_line for fork in answers[1]))
            sentences.append(
                f"For one answer on {s.dataset_title[dataset]}, remove the as-is variant, and "
                f"either keep `{first}` or replace it with `{second}`."
            )
    return " ".join(sentences)


def variants(s: ReportData) -> str:
    """The leading variant against the user's others, with the recommended model."""
    sentences = []
    for dataset in s.scored[:_MOST_SPELT_OUT]:
        model, answers = s.order(dataset)[0], s.two_answers(dataset)
        for test in (None, *s.further_tests(dataset)):
            pairs = s.variant_pairs(s.study.datasets[dataset].base, test)[model]
            opening = f"On {test!r}" if test else f"With {s.model_title[model]}"
            sentences += [
                f"{opening}, {_lead(s, pair)}"
                for pair in pairs[:_MOST_SPELT_OUT]
                if not (answers and pair.second == answers[0]) and not isnan(pair.margin)
            ]
    return " ".join(sentences)


def _lead(s: ReportData, pair: Pair) -> str:
    own, other = (w.score(each, s.metric) for each in pair.scores)
    text = (
        f"{s.dataset_title[pair.first]} scores {own} and {s.dataset_title[pair.second]} {other}, a "
        f"lead of {w.margin(pair.margin, s.metric, like=pair.scores[0])}"
    )
    if not pair.test:
        return f"{text}. Their test rows differ, or are too few to show the noise."
    verdict = "is more than noise" if pair.is_clear else "could be noise"
    return (
        f"{text} (95% interval {w.span(pair.interval, s.metric)}). That {verdict} "
        f"({w.p_statement(pair.test.p)})."
    )


def open_leaks(s: ReportData) -> str:
    def sentence(title: str, leak: Finding) -> str:
        if leak.kind == "giveaway":  # the study keeps it on purpose, or has no other column
            return f"{title}'s scores hold only if this is known when predicting: {leak.sentence}."
        return f"{title}'s scores hold only for rows drawn at random: {leak.sentence}."

    leaky = [(s.dataset_title[n], leak) for n in s.datasets for leak in s.leaks(n, closed=False)]
    sentences = [sentence(*each) for each in leaky[:3]]
    if others := dict.fromkeys(title for title, _ in leaky[3:]):
        sentences.append(f"The audit also found leaks in {w.join(others, 6)}.")
    return " ".join(sentences)


def treatment(summary: Audited, settings: Preparation) -> Iterator[str]:
    """Everything that was sampled, dropped, grouped or merged."""
    if summary.rows < summary.labelled:
        whole, seed = summary.labelled, settings.sample_seed
        yield f"A stratified sample was drawn from its {whole:,} rows, with seed {seed}."
    if settings.drop:
        yield f"The study drops {w.join(map(repr, settings.drop))}."
    if settings.columns:
        yield f"It uses only {w.join(map(repr, settings.columns))}."
    if summary.group:
        yield f"Rows with the same {summary.group!r} never span a split or a fold."
    if summary.time:
        yield f"Test rows are later in {summary.time!r} than their training rows."
    if settings.blocks:
        yield f"Runs of neighbouring rows stay together (blocks: {settings.blocks})."
    if "repeats" in summary.kept_together:
        yield f"{'Near copies' if settings.repeats == 'near' else 'Copies'} of a row stay together."
    yield from summary.notes


def treatments_by_dataset(s: ReportData, datasets: list[str]) -> list[str]:
    """What was done to several data sets is said once, for all of them together."""
    done_to = defaultdict(list)
    for name in datasets:
        for sentence in treatment(s.data[name], s.study.datasets[name]):
            done_to[sentence].append(s.dataset_title[name])
    said_of = defaultdict(list)
    for sentence, titles in done_to.items():
        is_general = len(titles) == len(s.datasets)
        said_of["" if is_general else f"{w.join(titles, len(titles))}: "].append(sentence)
    return [label + " ".join(said_of[label]) for label in sorted(said_of, key=bool)]


def treatments(s: ReportData) -> str:
    shown = [name for dataset in s.scored[:_MOST_SPELT_OUT] for name in s.variants(dataset)]
    parts = treatments_by_dataset(s, shown)
    if s.scored[_MOST_SPELT_OUT:]:
        parts.append("The report's section on the data covers the other data sets.")
    return " ".join(parts)


def audit_scope(s: ReportData) -> str:
    scopes = defaultdict(list)
    for name in s.tables:
        scopes[s.data[name].scope].append(s.dataset_title[name])
    scopes.pop("", None)
    sentences = [
        f"{w.join(titles, 4)}: {scope}" if len(scopes) > 1 else scope
        for scope, titles in list(scopes.items())[:_MOST_SPELT_OUT]
    ]
    return " ".join([*sentences, "No audit can see a column that is not known in time."])
