"""Whether the differences are more than noise, within data sets and across them."""

from itertools import product

import pandas as pd

from bakeoff import wording as w
from bakeoff.analysis import ranks
from bakeoff.report import verdict
from bakeoff.report.document import Document
from bakeoff.report.figures import scores as score_figures
from bakeoff.report.report_data import ReportData
from bakeoff.scoring import metrics
from bakeoff.scoring.catalogue import describe

_MOST_ROWS = 25


def within_datasets(doc: Document, s: ReportData) -> None:
    if not (pairs := [(dataset, pair) for dataset in s.scored for pair in s.pairs(dataset)]):
        return
    doc.heading("Differences on each data set", 2)
    if not all(pair.test for _, pair in pairs):
        some = any(pair.test for _, pair in pairs)
        doc.paragraph(
            f"{'Some pairs were not' if some else 'No pair was'} tested: {verdict.UNTESTED}."
        )
        if not some:
            return
    shown = "every pair of models"
    for narrower, depth in (
        ("the recommended model against each other one", len(s.models)),
        ("the recommended model against its strongest rival", 2),
    ):
        if len(pairs) > _MOST_ROWS:
            shown = narrower
            pairs = [
                (d, p)
                for d, p in pairs
                if p.first == s.order(d)[0] and p.second in s.order(d)[:depth]
            ]
    rows: list[list[str]] = []
    bold = set()
    for dataset, pair in pairs:
        if pair.is_clear:
            bold.add((len(rows), 4))
        test = pair.test
        evidence = (
            [w.p_value(test.p), *(f"{p:.2f}" for p in (test.better, test.equal, test.worse))]
            if test
            else [w.ABSENT] * 4
        )
        lead = w.number(pair.margin, s.metric, like=s.merit.at[dataset, pair.first])
        rows.append(
            [
                s.dataset_title[dataset],
                s.model_title[pair.first],
                s.model_title[pair.second],
                lead,
                *evidence,
            ]
        )
    caption = (
        f"Paired comparisons of {s.measure} for {shown}: the adjusted p-value, bold where "
        "clear, and the "
        "probabilities that the first is better, practically equal or worse."
    )
    doc.table(
        "pairs",
        caption,
        ["Data set", "First", "Second", "Lead", "p", "Better", "Equal", "Worse"],
        rows,
        left=3,
        bold=bold,
    )


def across_metrics(doc: Document, s: ReportData) -> None:
    if not s.is_multi_metric or s.normalised.empty:
        return
    doc.heading("Scores across metrics", 2)
    overall = s.normalised.mean().sort_values(ascending=False, kind="stable")
    by_metric = s.normalised.groupby(level=0, sort=False).mean()
    theirs = (
        pd.Series(s.publication.source.mean_normalised, dtype=float).reindex(overall.index).dropna()
    )
    doc.paragraph(verdict.across_metrics(s))
    header = ["Model", *(w.capital(describe(m).title) for m in by_metric.index), "Mean"]
    rows = [
        [s.model_title[m], *(f"{v:.3f}".replace("-", w.MINUS) for v in [*by_metric[m], overall[m]])]
        for m in overall.index
    ]
    doc.table(
        "normalised",
        (
            "Normalised scores, averaged over data sets: 0 is the baseline and 1 the best model "
            "seen."
        ),
        header,
        rows,
        says="gives the scores for each metric",
    )
    if len(theirs) > 2:
        ours = overall[theirs.index]
        doc.paragraph(
            "Spearman's correlation between this ranking and the published one is "
            f"{ours.corr(theirs, method='spearman'):.2f}. The publication has more problems "
            "and its own best scores, so compare the order and not the values."
        )
        places = ours.rank(ascending=False), theirs.rank(ascending=False)
        rows = [
            [
                s.model_title[m],
                f"{ours[m]:.3f}",
                f"{places[0][m]:g}",
                f"{theirs[m]:.3f}",
                f"{places[1][m]:g}",
            ]
            for m in ours.index
        ]
        header = ["Model", "Ours", "Our rank", "Published", "Published rank"]
        doc.table(
            "published-ranking",
            "Our ranking beside the published one.",
            header,
            rows,
            says="gives both",
        )
    shares = ranks.bootstrap_ranks(s.normalised)
    rows = [[s.model_title[m], *(f"{share:.2f}" for share in shares.loc[m])] for m in overall.index]
    caption = (
        "How often each model takes each place in 1,000 bootstrap samples of the data sets and "
        "metrics."
    )
    header = ["Model", *map(str, shares.columns)]
    doc.table("bootstrap-ranks", caption, header, rows, says="shows how firm that order is")


def calibrations(doc: Document, s: ReportData) -> None:
    metric = next(
        (m for m in ("log_loss", "rms", "brier") if m in s.study.metrics and s.is_multi_metric),
        s.metric,
    )
    scores = [
        (
            model,
            candidate.calibration,
            run.dataset,
            run.seed,
            describe(metric).direction * metrics.mean(candidate.scores[metric]),
        )
        for dataset, model in product(s.scored, s.models)
        if len(s.study.models[model].calibration) > 1
        for run in s.runs(dataset, model)
        for candidate in run.result.candidates
        if candidate.scores
    ]
    if not scores:
        return
    best = (
        pd.DataFrame(scores)
        .groupby([0, 1, 2, 3], sort=False)[4]
        .max()
        .groupby(level=[0, 1], sort=False)
        .mean()
        .unstack(sort=False)
    )
    rows = [
        [s.model_title[m], *(w.number(describe(metric).direction * v, metric) for v in best.loc[m])]
        for m in best.index
    ]
    caption = (
        f"The best validation {w.metric_label(metric)} under each calibration, averaged over "
        "data sets and seeds."
    )
    if s.study.validation:
        caption += " Calibration is fitted on these same rows, which favours isotonic."
    doc.table("calibration", caption, ["Model", *map(w.capital, best.columns)], rows)


def cost(doc: Document, s: ReportData) -> None:
    if len(s.models) > 1:
        doc.heading("Cost", 2)
        doc.figures(
            "cost",
            (
                f"{w.capital(s.measure)} against the seconds of fitting in one run, on the "
                "machine that ran it."
            ),
            score_figures.against_cost(s),
        )
