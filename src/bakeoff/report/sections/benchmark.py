"""A study of several data sets leads with ranks."""

import pandas as pd

from bakeoff import wording as w
from bakeoff.analysis import ranks
from bakeoff.analysis.head_to_head import duels, elo_ratings
from bakeoff.report.document import Document
from bakeoff.report.figures import ranking
from bakeoff.report.report_data import ReportData
from bakeoff.scoring.catalogue import describe


def _has_ranks(s: ReportData) -> bool:
    return len(s.scored) > 1 and len(s.models) > 1


def mean_ranks(doc: Document, s: ReportData) -> None:
    if not _has_ranks(s):
        return
    doc.heading("Ranks across data sets", 2)
    doc.paragraph(*(each.text for each in s.headlines if each.in_overview))
    caption = "Mean ranks."
    if test := s.rank_test:
        caption += " A black bar joins models that the test cannot tell apart."
        if 0 < test.critical_difference < float("inf"):
            caption += f" Nemenyi's critical difference is {test.critical_difference:.2f}."
    doc.figures(
        "ranks", caption, ranking.critical_difference(s), "orders the models by their mean rank"
    )
    bounds = " with 95% bootstrap intervals over data sets" if test else ""
    caption = (
        f"Left, Elo ratings{bounds}; 400 points are odds of ten "
        "to one. Right, the geometric mean of each model's error over the best model's, against "
        "its mean seconds of fitting. Error is the distance from a perfect score."
    )
    doc.figures(
        "rating-and-cost",
        caption,
        ranking.rating_against_cost(s),
        "rates them by their wins, and sets their error against their cost",
    )


def focus(doc: Document, s: ReportData) -> None:
    if not (_has_ranks(s) and s.study.focus):
        return
    title = s.model_title[s.study.focus]
    doc.heading(f"{title} against each other model", 2)
    rows = [
        [
            s.model_title[d.other],
            str(d.wins),
            str(d.ties),
            str(d.losses),
            w.ABSENT if d.p is None else w.p_value(d.p),
        ]
        for d in duels(s.table_merit, s.study.focus, relative=describe(s.metric).has_units)
    ]
    caption = (
        f"The data sets on which {title} wins, ties and loses on {s.measure}. P-values are "
        f"Wilcoxon's, Holm-adjusted, and need {ranks.FEWEST_DATASETS} data sets."
    )
    doc.table(
        "focus",
        caption,
        ["Against", "Wins", "Ties", "Losses", "p"],
        rows,
        says="counts its wins and losses",
    )


def rank_details(doc: Document, s: ReportData) -> None:
    if not _has_ranks(s):
        return
    doc.heading("Ranks in detail", 2)
    places, ratings = ranks.ranks(s.table_merit), elo_ratings(s.table_merit)
    continuous = pd.Series({name: s.data[name].continuous for name in s.scored})
    groups = {"All": places}
    if continuous.nunique() == 2:
        groups |= {"All-continuous": places[continuous], "Mixed-type": places[~continuous]}
    rows = [
        [
            s.model_title[m],
            *(f"{group[m].mean():.2f}" for group in groups.values()),
            ("{:.0f} ({:.0f} to {:.0f})" if s.rank_test else "{:.0f}").format(*ratings.loc[m]),
        ]
        for m in s.mean_ranks.index
    ]
    caption = f"Mean rank on {s.measure}, with the number of data sets, and Elo rating."
    if len(groups) > 1:
        caption += (
            " A table is all-continuous if each feature is a number with more than ten values. "
            "That split is not tested."
        )
    header = ["Model", *(f"{name} ({len(group)})" for name, group in groups.items()), "Elo"]
    doc.table("ranks", caption, header, rows)
    caption = (
        "The percentage of data sets on which the row's model beats the column's. A tie counts "
        "half."
    )
    doc.figures("wins", caption, ranking.win_matrix(s))
