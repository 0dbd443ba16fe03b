"""The main figures of a study of two classes on one table."""

from collections.abc import Iterator

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from sklearn import metrics

from bakeoff import wording as w
from bakeoff.analysis import clinical
from bakeoff.report.figures.canvas import GREY, WIDTH, look
from bakeoff.report.figures.predictions import draw_reliability, probabilities
from bakeoff.report.report_data import ReportData

_MOST_CURVES = 4


def _side_by_side() -> tuple[Figure, Axes, Axes]:
    figure = Figure((WIDTH, 2.6))
    figure.subplots_adjust(left=0.08, right=0.985, bottom=0.15, top=0.97, wspace=0.25)
    return figure, figure.add_subplot(1, 2, 1), figure.add_subplot(1, 2, 2)


def discrimination(s: ReportData, dataset: str) -> Iterator[Figure]:
    if not (curves := list(probabilities(s, dataset, "roc_auc"))[-_MOST_CURVES:]):
        return
    figure, left, right = _side_by_side()
    for model, chances, y in curves:
        style = {
            "color": look(s, model)["color"],
            "linewidth": 1.4 if model == curves[-1][0] else 0.7,
        }
        roc, precise = (
            (
                f"{w.shorten(s.model_title[model], 28)} "
                f"({w.number(s.estimate(dataset, model, m)[0], m)})"
            )
            for m in ("roc_auc", "average_precision")
        )
        left.plot(*metrics.roc_curve(y, chances[:, 1])[:2], label=roc, **style)
        precision, recall, _ = metrics.precision_recall_curve(
            y, chances[:, 1], drop_intermediate=True
        )
        right.plot(recall, precision, drawstyle="steps-post", label=precise, **style)
    units = np.concatenate(
        [b.rows if b.groups is None else b.groups for b in s.blocks(dataset, model)]
    )
    for axes, band in zip(
        (left, right), clinical.curve_bands(y, chances[:, 1], units), strict=True
    ):
        axes.fill_between(clinical.GRID, *band, color=style["color"], alpha=0.18, linewidth=0)
    left.plot([0, 1], [0, 1], ":", color=GREY)
    right.axhline(y.mean(), linestyle=":", color=GREY)
    left.set(xlabel=f"1 {w.MINUS} specificity", ylabel="Sensitivity")
    right.set(xlabel="Sensitivity (recall)", ylabel="Positive predictive value", ylim=(0, 1.03))
    left.legend(loc="lower right", fontsize=6.5, reverse=True)
    right.legend(loc="lower left" if y.mean() > 0.2 else "upper right", fontsize=6.5, reverse=True)
    yield figure


def calibration_and_benefit(
    s: ReportData, model: str, chances: np.ndarray, y: np.ndarray
) -> Figure:
    figure, left, right = _side_by_side()
    draw_reliability(s, left, [(model, chances, y)])
    thresholds = np.linspace(0.01, min(0.95, 6 * y.mean() + 0.02), 80)
    benefit = clinical.net_benefit(y, chances[:, 1], thresholds)
    right.plot(thresholds, benefit, color=look(s, model)["color"], label="Act on the model")
    everyone = clinical.net_benefit(y, np.ones(len(y)), thresholds)
    right.plot(thresholds, everyone, "--", color=GREY, label="Act on all")
    right.axhline(0, color="black", linewidth=0.7, label="Act on none")
    right.set(
        xlabel="Threshold probability", ylabel="Net benefit", ylim=(-y.mean() / 8, y.mean() * 1.08)
    )
    right.legend(loc="upper right", fontsize=6.5)
    return figure
