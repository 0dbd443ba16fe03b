"""What the first screen says of the data: its questions, its leaks, and all that was done to it."""

from collections import defaultdict
from collections.abc import Iterator

from bakeoff import wording as w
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
        first = "; ".join(fork.cautious_line for fork in forks)
        second = "; ".join(dict.fromkeys(fork.as_is_line for fork in forks))
        sentences.append(
            f"On {s.dataset_title[dataset]}, the {s.measure} is {_headline_score(s, dataset)} "
            f"{w.join(fork.cautious for fork in forks)}. On {s.dataset_title[other]}, it is "
            f"{_headline_score(s, other)} {w.join(fork.as_is for fork in forks)}. For one answer, "
            f"remove the as-is variant, and either keep `{first}` or replace it with `{second}`."
        )
    return " ".join(sentences)


def variants(s: ReportData) -> str:
    """The leading variant against the user's others, with the recommended model."""
    sentences = []
    for dataset in s.scored[:_MOST_SPELT_OUT]:
        model, answers = s.order(dataset)[0], s.two_answers(dataset)
        for pair in s.variant_pairs(s.study.datasets[dataset].base)[model][:_MOST_SPELT_OUT]:
            if answers and pair.second == answers[0]:
                continue
            gap = w.margin(abs(pair.margin), s.metric, like=s.means().at[dataset, model])
            tested = "They share no test rows that could show the noise."
            if pair.test:
                verdict = "is more than noise" if pair.is_clear else "could be noise"
                tested = f"That {verdict} ({w.p_statement(pair.test.p)})."
            for test, (theirs, _) in s.external_scores(pair.second, model).items():
                ours = s.external_scores(dataset, model)[test][0]
                both = w.join(w.score(each, s.metric) for each in (ours, theirs))
                tested += f" On {test!r} they score {both}."
            sentences.append(
                f"With {s.model_title[model]}, {s.dataset_title[dataset]} is {gap} "
                f"{'behind' if pair.margin < 0 else 'ahead of'} {s.dataset_title[pair.second]}. "
                f"{tested}"
            )
    return " ".join(sentences)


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


def treatments(s: ReportData) -> str:
    """A variant adds only what the leading one has not said."""
    parts = []
    for dataset in s.scored[:_MOST_SPELT_OUT]:
        said: list[str] = []
        for name in s.variants(dataset):
            if new := [t for t in treatment(s.data[name], s.study.datasets[name]) if t not in said]:
                label = f"{s.dataset_title[name]}: " if len(s.datasets) > 1 else ""
                parts.append(label + " ".join(new))
            said += new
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
