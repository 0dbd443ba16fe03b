"""Figures that compare models across data sets."""

from collections.abc import Iterator

import numpy as np
from matplotlib.figure import Figure

from bakeoff.analysis import ranks
from bakeoff.analysis.head_to_head import elo_ratings
from bakeoff.report.figures.canvas import WIDTH, log_seconds, look, shade
from bakeoff.report.report_data import ReportData
from bakeoff.scoring.catalogue import describe
from bakeoff.wording import shorten


def critical_difference(s: ReportData) -> Iterator[Figure]:
    names, n = list(s.mean_ranks.index), len(s.models)
    cliques = s.rank_test.cliques() if s.rank_test else []
    figure = Figure((5.6, 0.8 + 0.2 * n + 0.1 * len(cliques)), layout="constrained")
    axes = figure.add_subplot()
    top = -0.6 - 0.5 * len(cliques)
    for at, (model, rank) in enumerate(s.mean_ranks.items()):
        axes.plot([0.9, rank, rank], [at, at, top], color=look(s, model)["color"], linewidth=0.7)
        axes.plot(rank, at, **look(s, model))
    for at, clique in enumerate(cliques):
        ends = s.mean_ranks[[clique[0], clique[-1]]] + [-0.02, 0.02]
        axes.plot(ends, [top + 0.5 * (at + 1)] * 2, color="black", linewidth=3)
    axes.set_yticks(
        range(n), [f"{shorten(s.model_title[m], 34)}  {s.mean_ranks[m]:.2f}" for m in names]
    )
    axes.set(
        xlim=(0.9, n + 0.1),
        ylim=(n - 0.5, top),
        xticks=range(1, n + 1),
        xlabel="Mean rank (1 is best)",
    )
    axes.xaxis.set(ticks_position="top", label_position="top")
    axes.spines[["left", "bottom"]].set_visible(False)
    axes.spines["top"].set_visible(True)
    axes.tick_params(axis="y", length=0)
    yield figure


def win_matrix(s: ReportData) -> Iterator[Figure]:
    names = list(s.mean_ranks.index)
    shares = ranks.win_shares(s.table_merit).loc[names, names].to_numpy() * 100
    shares[np.diag_indices(len(names))] = np.nan
    figure = Figure(
        (min(6.6, 2.4 + 0.35 * len(names)), min(7, 1 + 0.26 * len(names))), layout="constrained"
    )
    axes = figure.add_subplot()
    shade(axes, shares, "{:.0f}".format, cmap="PuOr", vmin=-15, vmax=115)
    titles = [shorten(s.model_title[name]) for name in names]
    axes.set_xticks(range(len(names)), titles, rotation=35, ha="right", rotation_mode="anchor")
    axes.set_yticks(range(len(names)), titles)
    yield figure


def rating_against_cost(s: ReportData) -> Iterator[Figure]:
    """Elo ratings, and beside them each model's error relative to the best against its cost."""
    ratings = elo_ratings(s.table_merit)
    figure = Figure((WIDTH, max(2, 0.8 + 0.17 * len(ratings))), layout="constrained")
    left, right = figure.subplots(1, 2)
    best_possible = describe(s.metric).bounds[s.direction > 0]
    errors = (s.means().loc[s.scored] - (best_possible if np.isfinite(best_possible) else 0)).abs()
    errors = errors.add(errors.mean(axis=1) / 100 + 1e-12, axis=0)  # a perfect score has no ratio
    ratios = np.exp(np.log(errors.div(errors.min(axis=1), axis=0)).mean())
    seconds = s.seconds.loc[s.scored].groupby("model").mean()
    for at, (model, row) in enumerate(ratings.iterrows()):
        left.plot([row.low, row.high], [at, at], color=look(s, model)["color"])
        left.plot(row.rating, at, **look(s, model))
        right.plot(seconds.get(model, np.nan), ratios[model], **look(s, model))
    left.set_yticks(range(len(ratings)), [shorten(s.model_title[m]) for m in ratings.index])
    left.set(xlabel="Elo rating", ylim=(len(ratings) - 0.5, -0.5))
    log_seconds(right, seconds)
    right.set_ylabel("Error, relative to the best")
    yield figure
