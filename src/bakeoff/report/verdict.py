"""The first screen: who won, by how much, whether that is noise, and whether to trust the data."""

from collections.abc import Iterable

from bakeoff.analysis import paired, ranks
from bakeoff.files import Json
from bakeoff.report import wording as w
from bakeoff.report.subject import Subject
from bakeoff.scoring.catalogue import describe


def overview(s: Subject) -> str:
    """What was done, for the abstract's first sentence."""
    models, tables = (
        w.join(titles.values()) if len(titles) <= 4 else w.count(len(titles), noun)
        for titles, noun in ((s.model_title, "model"), (s.dataset_title, "data set"))
    )
    runs = w.count(len(s.results.runs), "run")
    at = f"; the findings are for {w.partition(s.partition)}" * (len(s.partitions) > 1)
    verb = "compare" if len(s.models) > 1 else "evaluate"
    return f"We {verb} {models} on {tables}, in {runs}{at}."


def findings(s: Subject) -> list[Json]:
    """Each has a `lead`, a `text`, and whether it is a `warning`."""
    found = []

    def add(lead: str, text: str, warning: bool = False) -> None:
        if text:
            found.append({"lead": lead, "text": text, "warning": warning})

    if not s.scored:
        add("Result", "No model finished all its runs on any data set.", True)
    elif len(s.models) == 1:
        add("Result", _lone_model(s))
    elif len(s.scored) == 1:
        add("Winner", _winner_on(s, s.scored[0]))
        add("Noise", _noise_on(s, s.scored[0]))
    else:
        add("Winner", _winner_across(s))
        add("Noise", _noise_across(s))
    add("All metrics", across_metrics(s))
    add("Baseline", _no_better_than_baseline(s), True)
    if s.partition == "all":
        add(
            "Optimistic",
            (
                "These scores come from the folds that tuned the models. Partition cv5 gives an "
                "honest estimate."
            ),
            True,
        )
    add("Partitions", w.rows_not_percent(s.study["partitions"]), True)
    add("Dropped", _withheld(s), True)
    add("Data", *_trust(s))
    if s.failures:
        models = w.join(dict.fromkeys(s.model_title[failure["model"]] for failure in s.failures), 4)
        total = len(s.results.runs)
        add(
            "Failures",
            (
                f"{len(s.failures)} of {w.count(total, 'run')} failed ({models}). A model ranks "
                "last where it failed."
            ),
            True,
        )
    add(
        "Left out",
        " ".join(f"{name} did not run: {why}." for name, why in s.study["skipped"].items()),
    )
    add("Publication", " ".join(s.publication.caveats(s.dataset_title)), True)
    return found


def _score_on(s: Subject, dataset: str, model: str) -> str:
    bounds = s.interval(dataset, model)
    within = f" (95% interval {w.span(bounds, s.metric)})" if bounds else ""
    return f"a {s.measure} of {w.score(s.means().at[dataset, model], s.metric)}{within}"


def _baseline_on(s: Subject, dataset: str) -> str:
    guess = "majority class" if s.data[dataset]["classes"] else "mean"
    return f"Always predicting the {guess} gives {w.score(s.baseline()[dataset], s.metric)}."


def _lone_model(s: Subject) -> str:
    model, dataset = s.models[0], s.scored[0]
    if len(s.scored) == 1:
        return (
            f"{s.model_title[model]}, the only model, has {_score_on(s, dataset, model)}. "
            f"{_baseline_on(s, dataset)}"
        )
    low, high = (w.score(end, s.metric) for end in s.means()[model].agg(["min", "max"]))
    return (
        f"{s.model_title[model]}, the only model, has a {s.measure} from {low} to {high} over "
        f"{len(s.scored)} data sets."
    )


def _winner_on(s: Subject, dataset: str) -> str:
    best, pairs = s.order(dataset)[0], s.pairs(dataset)
    title, result = s.model_title[best], _score_on(s, dataset, best)
    if not pairs:
        claim = f"{title} alone finished, with {result}."
    elif tied := [s.model_title[p.second] for p in pairs if p.first == best and p.margin < 1e-12]:
        claim = f"{w.join([title, *tied])} tie, with {result}."
    else:
        lead = w.margin(pairs[0].margin, s.metric, like=s.means().at[dataset, best])
        claim = (
            f"{title} is best, with {result}, ahead of {s.model_title[pairs[0].second]} by {lead}."
        )
    if (chosen := s.best_on_validation(dataset)) and chosen != best:
        claim += f" {s.model_title[chosen]} leads on validation scores, so it scores new rows."
    return f"{claim} {_baseline_on(s, dataset)}"


def untested_because(s: Subject, dataset: str) -> str:
    if s.n_resamples(dataset) >= paired.FEWEST_RESAMPLES:
        return "the difference is the same on every resample, which leaves no measure of noise"
    if s.partition == "loo" or s.study["datasets"][dataset]["time"]:
        return (
            "every seed has the same test rows, and a test needs several sets, as partition cv5 "
            "gives"
        )
    return f"a test needs at least {paired.FEWEST_RESAMPLES} seeds, or partition cv5"


def _noise_on(s: Subject, dataset: str) -> str:
    if not (pairs := s.pairs(dataset)):
        return ""
    pair = pairs[0]
    if pair.test is None:
        return (
            "Whether the difference is more than noise was not tested: "
            f"{untested_because(s, dataset)}."
        )
    return (
        f"The lead {'is more than noise' if pair.is_clear else 'could be noise'} "
        f"({w.p_statement(pair.test.p)}). The probability that {s.model_title[pair.first]} "
        "is better is "
        f"{pair.test.better:.2f}, practically equal {pair.test.equal:.2f}, and worse "
        f"{pair.test.worse:.2f}."
    )


def _winner_across(s: Subject) -> str:
    (first, rank), (second, next_rank) = list(s.mean_ranks.items())[:2]
    n = len(s.scored)
    if tied := [s.model_title[m] for m, r in s.mean_ranks.iloc[1:].items() if abs(r - rank) < 1e-9]:
        return (
            f"{w.join([s.model_title[first], *tied])} share the best mean rank on {s.measure}, "
            f"{rank:.2f} over {n} data sets.{_averages(s)}"
        )
    wins = int((ranks.ranks(s.merit).rank(axis=1, method="min")[first] == 1).sum())
    text = (
        f"{s.model_title[first]} ranks first on {s.measure}, with a mean rank of {rank:.2f} "
        "against "
        f"{next_rank:.2f} for {s.model_title[second]}, and is best or joint best on {wins} "
        f"of {n} data sets."
    )
    return text + _averages(s)


def _averages(s: Subject) -> str:
    means = s.means().loc[s.scored].mean(skipna=False)[s.mean_ranks.index].dropna()
    if describe(s.metric).has_units or means.empty:
        return ""
    shown = [f"{w.score(v, s.metric)} for {s.model_title[m]}" for m, v in means.iloc[:3].items()]
    return f" The mean over data sets is {w.join(shown)}."


def rank_sentence(s: Subject) -> str:
    if (test := s.rank_test) is None:
        return (
            f"With {w.count(len(s.scored), 'data set')} the ranks cannot be tested; that takes "
            f"at least {ranks.FEWEST_DATASETS}."
        )
    evidence = f"({test.name}, {w.p_statement(test.p)})"
    if test.p >= paired.LEVEL:
        return f"Across data sets the differences in rank could be noise {evidence}."
    first, *others = test.mean_ranks.index
    beaten = [s.model_title[m] for m in others if test.differ(first, m)]
    whom = "every other model" if len(beaten) == len(others) > 1 else w.join(beaten, 5)
    detail = (
        f"{s.model_title[first]} is clearly ahead of {whom}"
        if beaten
        else "no one pair is clearly apart"
    )
    if 0 < len(beaten) < len(others):
        detail += f", though not of {s.model_title[others[0]]}"
    return (
        f"The ranks differ by more than noise {evidence}{', and' if beaten else ', but'} {detail}."
    )


def _noise_across(s: Subject) -> str:
    leads = {name: pairs[0] for name in s.scored if (pairs := s.pairs(name))}
    if not leads:
        return rank_sentence(s)
    tested = [name for name, pair in leads.items() if pair.test]
    if not tested:
        reason = untested_because(s, next(iter(leads)))
        return f"{rank_sentence(s)} No single data set's lead was tested: {reason}."
    clear = [
        f"{s.dataset_title[name]} ({s.model_title[leads[name].first]})"
        for name in tested
        if leads[name].is_clear
    ]
    if not clear:
        return (
            f"{rank_sentence(s)} On each data set tested, the lead over the runner-up could be "
            "noise."
        )
    where = w.join(clear, 4) + " only" * (len(clear) < len(tested))
    return f"{rank_sentence(s)} A data set's best model leads by more than noise on {where}."


def across_metrics(s: Subject) -> str:
    if not s.is_multi_metric or s.normalised.empty:
        return ""
    (first, best), (second, following) = s.normalised.mean().nlargest(2).items()
    return (
        f"Over {w.count(len(s.study['metrics']), 'metric')}, {s.model_title[first]} has the "
        f"highest mean normalised score, {best:.3f}, and {s.model_title[second]} {following:.3f}."
    )


def _no_better_than_baseline(s: Subject) -> str:
    baseline = s.sign() * s.baseline()
    weak = [s.dataset_title[name] for name in s.scored if s.merit.loc[name].max() <= baseline[name]]
    return f"No model beats a constant prediction on {w.join(weak, 4)}." if weak else ""


def _withheld(s: Subject) -> str:
    leaks = [(n, x) for n in s.datasets for x in s.leaks(n, closed=True) if x["kind"] == "giveaway"]
    if not leaks:
        return ""
    sentences = [f"In {s.dataset_title[name]}, {w.leak(leak)}." for name, leak in leaks[:2]]
    if others := [s.dataset_title[name] for name, _ in leaks[2:]]:
        sentences.append(f"The same holds for {w.join(dict.fromkeys(others), 5)}.")
    advice = "No model saw such a column. If it is known at the time of predicting, `keep` it."
    return " ".join([*sentences, advice])


def _open_leak(title: str, leak: Json) -> str:
    if leak["kind"] == "giveaway":  # the study keeps it on purpose, or has no other column
        return f"{title}'s scores hold only if this is known when predicting: {w.leak(leak)}."
    return f"{title} leaks, so its scores are too good: {w.leak(leak)}."


def _trust(s: Subject) -> tuple[str, bool]:
    leaky = [name for name in s.datasets if s.leaks(name, closed=False)]
    related = {
        name: leak
        for name in s.datasets
        for leak in reversed(s.leaks(name, closed=True))
        if leak["kind"] != "giveaway"
    }
    small = [name for name in s.datasets if not s.data[name]["audited"]]

    def titles(names: Iterable[str]) -> str:
        return w.join((s.dataset_title[name] for name in names), 4)

    sentences = [_open_leak(titles([n]), s.leaks(n, closed=False)[0]) for n in leaky[:2]]
    if leaky[2:]:
        sentences.append(f"The audit also found leaks in {titles(leaky[2:])}.")
    if len(related) == 1 and (leak := next(iter(related.values())))["material"]:
        sentences.append(f"Related rows of {titles(related)} were kept together: {w.leak(leak)}.")
    elif related:
        sentences.append(f"Related rows were kept together in {titles(related)}.")
    if small:
        sentences.append(f"There are too few rows to audit {titles(small)}.")
    if len({*leaky, *small}) < len(s.datasets):
        sentences.append(f"The audit found no open leak{' in the rest' if leaky or small else ''}.")
    return " ".join(sentences), bool(leaky)
