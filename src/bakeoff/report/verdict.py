"""The first screen: who won, by how much, whether that is noise, and whether to trust the data."""

import re
from dataclasses import replace

import numpy as np

from bakeoff import wording as w
from bakeoff.analysis import paired, ranks
from bakeoff.report import data_findings
from bakeoff.report.report_data import Headline, ReportData
from bakeoff.scoring.catalogue import WEIGH_CLASSES_EQUALLY, describe
from bakeoff.scoring.stored import pooled
from bakeoff.study.partition import Scheme

UNTESTED = "the test rows are too few, or the models too alike on them, to show the noise"


def abstract(s: ReportData) -> str:
    """The authors' opening, or what was done; and then what was found."""
    found = [each.text for each in s.headlines if each.in_overview]
    return " ".join(" ".join([s.study.abstract or _what_was_done(s), *found]).split())


def _what_was_done(s: ReportData) -> str:
    titles = list(s.model_title.values())
    models = w.join(titles) if len(titles) <= 3 else w.count(len(titles), "model")
    verb = "compared" if len(titles) > 1 else "evaluated"
    if len(s.tables) > 1:
        sizes = [s.data[name].rows for name in s.tables]
        rows = " to ".join(dict.fromkeys(f"{n:,}" for n in (min(sizes), max(sizes))))
        subject, group = f"on {len(sizes)} data sets of {rows} rows", None
    else:
        data = s.data[s.tables[0]]
        subject = (
            f"for predicting {data.target!r} from {w.count(data.columns, 'column')}, on "
            f"{data.rows:,} rows"
        )
        group = data.group
    design = {
        Scheme.FOLDS: f"nested {s.partition.size}-fold cross-validation",
        Scheme.LEAVE_ONE_OUT: f"leaving out each {repr(group) if group else 'row'} in turn",
        Scheme.ROWS: f"held-out rows, after training on {w.partition(s.partition)}",
        Scheme.ALL: "the cross-validation that tuned the models",
        Scheme.EXTERNAL: "external tables",
    }.get(s.partition.scheme, f"held-out rows ({w.partition(s.partition)})")
    if all(s.data[name].time for name in s.tables):
        design += ", forward in time"
    return f"We {verb} {models} {subject}. The scores come from {design}."


def _externally(s: ReportData) -> str:
    if len(s.scored) != 1:
        return ""
    scores = s.external_scores(s.scored[0], s.order(s.scored[0])[0]).items()
    shown = [f"{w.with_span(*found, s.metric)} on {name!r}" for name, found in scores]
    return (
        f"In external validation, its {w.metric_label(s.metric)} is {w.join(shown)}."
        if shown
        else ""
    )


def findings(s: ReportData) -> list[Headline]:
    if not s.scored:
        result = [Headline("Result", "No model finished all its runs on any data set.", True)]
    elif len(s.models) == 1:
        result = [Headline("Result", _lone_model(s))]
    elif len(s.scored) == 1:
        dataset = s.scored[0]
        result = [
            Headline("Recommended", _winner_on(s, dataset)),
            Headline("Noise", _noise_on(s, dataset)),
        ]
    else:
        result = [Headline("Winner", _winner_across(s)), Headline("Noise", _noise_across(s))]
    skipped = (f"{name} did not run: {why}." for name, why in s.study.skipped.items())
    faults = dict.fromkeys(fault for run in s.all_runs for fault in run.result.faults)
    found = [
        *(
            replace(each, in_overview=True)
            for each in [*result, Headline("External", _externally(s))]
        ),
        Headline("Two answers", data_findings.two_answers(s), True),
        Headline("To settle", data_findings.settling_lines(s), for_author=True),
        Headline("Variants", data_findings.variants(s)),
        Headline("All metrics", across_metrics(s)),
        Headline("Baseline", _no_better_than_baseline(s), True),
        Headline("Cut-offs", _unequal_cutoffs(s), True),
        Headline("Outliers", _outliers(s), True),
        Headline("Optimistic", _optimism(s), True),
        Headline("Partitions", w.rows_not_percent(s.partitions), True),
        Headline("Leak", data_findings.open_leaks(s), True),
        Headline("Data", data_findings.treatments(s), for_author=True),
        Headline("Audit", data_findings.audit_scope(s), for_author=True),
        Headline("Failures", _failures(s), True),
        Headline("Left out", " ".join(skipped)),
        Headline("Slow", " ".join(faults), True),
        Headline("Replication", s.publication.agreement()),
        Headline("Publication", " ".join(s.publication.caveats(s.dataset_title)), True),
    ]
    return [each for each in found if each.text]


def _unequal_cutoffs(s: ReportData) -> str:
    weighted = [m for m, each in s.study.models.items() if each.cutoff]
    others = [
        m
        for m, each in s.study.models.items()
        if not each.cutoff and "class_weight" not in {*each.params, *each.random, *each.grid[0]}
    ]
    if s.metric not in WEIGH_CLASSES_EQUALLY or not weighted or not others:
        return ""
    titles = [w.join((s.model_title[m] for m in each), 4) for each in (weighted, others)]
    return (
        f"The cut-off allows for unequal classes in {titles[0]}, but not in {titles[1]}, which "
        "this metric holds against them. Their `cutoff` can be set to balanced too."
    )


def _outliers(s: ReportData) -> str:
    """Where a few rows decide a score of squared errors, it says little of the others."""
    if len(s.scored) != 1 or s.metric not in ("rmse", "mse", "r2"):
        return ""
    said, y = pooled(s.blocks(s.scored[0], s.order(s.scored[0])[0]))
    errors = np.sort(np.abs(said.responses["predict"] - y))
    n_worst, squares = max(1, len(y) // 200), errors**2
    if len(y) < 30 or (worst := squares[-n_worst:].sum()) <= squares.sum() / 2:
        return ""
    rmse, median = (w.score(each, "rmse") for each in (np.sqrt(squares.mean()), np.median(errors)))
    return (
        f"{worst / squares.sum():.0%} of the squared error comes from {n_worst:,} of {len(y):,} "
        f"rows. Over all of them together the RMSE is {rmse}, and the median error {median}. "
        "The metric mae gives such rows less weight."
    )


def _optimism(s: ReportData) -> str:
    if s.part == "test":
        return ""
    return (
        "These scores come from the folds that tuned the models. Partition cv5 gives an honest "
        "estimate."
    )


def _failures(s: ReportData) -> str:
    if not s.failures:
        return ""
    models = w.join(dict.fromkeys(s.model_title[failure.model] for failure in s.failures), 4)
    total = w.count(len(s.results.runs), "run")
    return f"{len(s.failures)} of {total} failed ({models}). A model ranks last where it failed."


def _score_on(s: ReportData, dataset: str, model: str) -> str:
    bounds = s.interval(dataset, model)
    within = f" (95% interval {w.span(bounds, s.metric)})" if bounds else ""
    return f"a {s.measure} of {w.score(s.means().at[dataset, model], s.metric)}{within}"


def _baseline_on(s: ReportData, dataset: str) -> str:
    guess = "majority class" if s.data[dataset].classes else "mean"
    return f"Always predicting the {guess} gives {w.score(s.baseline()[dataset], s.metric)}."


def _lone_model(s: ReportData) -> str:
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


def _winner_on(s: ReportData, dataset: str) -> str:
    best, pairs = s.order(dataset)[0], s.pairs(dataset)
    title, result = s.model_title[best], _score_on(s, dataset, best)
    if not pairs:
        return f"{title} alone finished, with {result}. {_baseline_on(s, dataset)}"
    pair = pairs[0]
    gap = w.margin(abs(pair.margin), s.metric, like=s.means().at[dataset, best])
    place = (
        "level with"
        if not re.search("[1-9]", gap)
        else f"{gap} {'behind' if pair.margin < 0 else 'ahead of'}"
    )
    sentences = [
        f"We recommend {title}, which has the best validation score. It has {result}, {place} "
        f"{s.model_title[pair.second]}."
    ]
    if allowing := s.allowing_for_choice(dataset):
        within = f" ({w.span(allowing[1], s.metric)})" if allowing[1] else ""
        expected = w.score(allowing[0], s.metric)
        if f"of {expected} " in result:
            expected, within = "the same", ""
        sentences.append(
            f"Choosing anew for each test set, to allow for the choice, gives {expected}{within}."
        )
    return " ".join([*sentences, _baseline_on(s, dataset)])


def _noise_on(s: ReportData, dataset: str) -> str:
    if not (pairs := s.pairs(dataset)):
        return ""
    pair = pairs[0]
    if pair.test is None:
        return f"Whether the difference is more than noise was not tested: {UNTESTED}."
    verdict = "is more than noise" if pair.is_clear else "could be noise"
    return f"The gap to {s.model_title[pair.second]} {verdict} ({w.p_statement(pair.test.p)})."


def _winner_across(s: ReportData) -> str:
    (first, rank), (second, next_rank) = list(s.mean_ranks.items())[:2]
    n = len(s.scored)
    if tied := [s.model_title[m] for m, r in s.mean_ranks.iloc[1:].items() if abs(r - rank) < 1e-9]:
        return (
            f"{w.join([s.model_title[first], *tied])} share the best mean rank on {s.measure}, "
            f"{rank:.2f} over {n} data sets.{_averages(s)}"
        )
    wins = int((ranks.ranks(s.table_merit).rank(axis=1, method="min")[first] == 1).sum())
    text = (
        f"{s.model_title[first]} ranks first on {s.measure}, with a mean rank of {rank:.2f} "
        "against "
        f"{next_rank:.2f} for {s.model_title[second]}, and is best or joint best on {wins} "
        f"of {n} data sets."
    )
    return text + _averages(s)


def _averages(s: ReportData) -> str:
    means = s.means().loc[s.scored].mean(skipna=False)[s.mean_ranks.index].dropna()
    if describe(s.metric).has_units or means.empty:
        return ""
    shown = [f"{w.score(v, s.metric)} for {s.model_title[m]}" for m, v in means.iloc[:3].items()]
    return f" The mean over data sets is {w.join(shown)}."


def rank_sentence(s: ReportData) -> str:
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


def _noise_across(s: ReportData) -> str:
    leads = {name: pairs[0] for name in s.scored if (pairs := s.pairs(name))}
    if not leads:
        return rank_sentence(s)
    tested = [name for name, pair in leads.items() if pair.test]
    if not tested:
        return f"{rank_sentence(s)} No single data set's lead was tested: {UNTESTED}."
    clear = [
        f"{s.model_title[leads[name].first]} on {s.dataset_title[name]}"
        for name in tested
        if leads[name].is_clear and leads[name].margin > 0
    ]
    if not clear:
        return (
            f"{rank_sentence(s)} On each data set tested, the recommended model has no clear lead."
        )
    return (
        f"{rank_sentence(s)} One model leads by more than noise on {len(clear)} of "
        f"{w.count(len(tested), 'data set')} tested: {w.join(clear, 4)}."
    )


def across_metrics(s: ReportData) -> str:
    if not s.is_multi_metric or s.normalised.empty:
        return ""
    means = s.normalised.mean().drop(list({failure.model for failure in s.failures}))
    if len(means) < 2:
        return ""
    (first, best), (second, following) = means.nlargest(2).items()
    return (
        f"Over {w.count(len(s.study.metrics), 'metric')}, {s.model_title[first]} has the "
        f"highest mean normalised score, {best:.3f}, and {s.model_title[second]} {following:.3f}."
    )


def _no_better_than_baseline(s: ReportData) -> str:
    beaten = ~s.below_baseline & s.merit.notna()
    weak = [s.dataset_title[name] for name in beaten.index[~beaten.any(axis=1)]]
    return f"No model beats a constant prediction on {w.join(weak, 4)}." if weak else ""
