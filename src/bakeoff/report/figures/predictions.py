"""Figures of the first seed's held-out predictions."""

from collections.abc import Callable, Iterable, Iterator

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from sklearn import metrics
from sklearn.calibration import calibration_curve

from bakeoff.report.figures.canvas import GREY, look, model_legend, panels, shade
from bakeoff.report.report_data import ReportData
from bakeoff.scoring.stored import pooled
from bakeoff.wording import shorten

_RIGHT = "#56B4E9"
_MOST_POINTS = 2000
_MOST_CLASSES_NAMED = 26


def probabilities(
    s: ReportData, dataset: str, *chosen_by: str
) -> Iterator[tuple[str, np.ndarray, np.ndarray]]:
    for model in reversed(s.order(dataset)):  # the best is drawn last, on top
        predictions, truth = pooled(s.blocks(dataset, model, *chosen_by))
        if "predict_proba" in predictions.responses and len(np.unique(truth)) > 1:
            yield model, predictions.responses["predict_proba"], truth


def _curves(
    s: ReportData, draw: Callable[[Axes, str], None], markers: bool = False
) -> Iterator[Figure]:
    legend = model_legend(s)
    if not markers:
        for line in legend:
            line.set_marker("")
    binary = [name for name in s.detailed if len(s.data[name].classes) == 2 or markers]
    return panels(binary, s.dataset_title.__getitem__, draw, height=1.8, legend=legend)


def roc(s: ReportData) -> Iterator[Figure]:
    def draw(axes: Axes, dataset: str) -> None:
        axes.plot([0, 1], [0, 1], ":", color=GREY)
        for model, chances, truth in probabilities(s, dataset, "roc_auc"):
            axes.plot(*metrics.roc_curve(truth, chances[:, 1])[:2], color=look(s, model)["color"])
        axes.set(xlabel="False positive rate", ylabel="True positive rate")

    return _curves(s, draw)


def precision_recall(s: ReportData) -> Iterator[Figure]:
    def draw(axes: Axes, dataset: str) -> None:
        for model, chances, truth in probabilities(s, dataset, "average_precision"):
            precision, recall, _ = metrics.precision_recall_curve(
                truth, chances[:, 1], drop_intermediate=True
            )
            axes.plot(recall, precision, color=look(s, model)["color"], drawstyle="steps-post")
        axes.axhline(s.data[dataset].counts[1] / s.data[dataset].rows, linestyle=":", color=GREY)
        axes.set(xlabel="Recall", ylabel="Precision", ylim=(0, 1.03))

    return _curves(s, draw)


def draw_reliability(
    s: ReportData, axes: Axes, curves: Iterable[tuple[str, np.ndarray, np.ndarray]]
) -> None:
    for model, chances, truth in curves:
        binary = chances.shape[1] == 2
        happened = truth if binary else chances.argmax(axis=1) == truth
        claimed = chances[:, 1] if binary else chances.max(axis=1)
        bins = int(np.clip(len(truth) // 50, 3, 10))
        observed, predicted = calibration_curve(
            happened, claimed.clip(0, 1), pos_label=1, n_bins=bins, strategy="quantile"
        )
        axes.plot(predicted, observed, markersize=3, **look(s, model))
    top = min(1, max(0.05, *axes.dataLim.max))  # a rare outcome fills only a corner
    axes.plot([0, top], [0, top], ":", color=GREY)
    axes.set(xlabel="Predicted probability", ylabel="Observed share")


def reliability(s: ReportData) -> Iterator[Figure]:
    def draw(axes: Axes, dataset: str) -> None:
        draw_reliability(s, axes, probabilities(s, dataset, "log_loss", "rms", "brier"))

    return _curves(s, draw, markers=True)


def _name_classes(s: ReportData, dataset: str, axes: Axes, *, both: bool) -> None:
    labels = [shorten(label, 20) for label in s.data[dataset].classes]
    step = 1 + (len(labels) - 1) // _MOST_CLASSES_NAMED
    places, labels = range(0, len(labels), step), labels[::step]
    size = 7.5 if len(labels) <= 12 else 5
    axes.set_yticks(places, labels, size=size)
    if both:
        tilted = sum(map(len, labels)) > 18
        angle = 90 if len(labels) > 6 else 30
        axes.set_xticks(
            places,
            labels,
            size=size,
            rotation=angle * tilted,
            ha="right" if tilted and angle < 90 else "center",
        )


def _best(
    s: ReportData, draw: Callable[[Axes, str], None], legend: list[Line2D] | None = None
) -> Iterator[Figure]:
    classes = [s.data[name].classes for name in s.detailed]
    many = any(len(labels) > 6 or sum(map(len, labels)) > 18 for labels in classes)
    return panels(
        s.detailed,
        s.panel_title,
        draw,
        height=2.4 if many else 1.8,
        columns=2 if many else 3,
        legend=legend or (),
    )


def confusion(s: ReportData) -> Iterator[Figure]:
    def draw(axes: Axes, dataset: str) -> None:
        predictions, truth = pooled(s.blocks(dataset, s.order(dataset)[0]))
        counts = metrics.confusion_matrix(
            truth, predictions.responses["predict"], labels=predictions.classes_
        )
        shade(axes, counts.astype(float), "{:,.0f}".format, vmin=0)
        _name_classes(s, dataset, axes, both=True)
        axes.set(xlabel="Predicted", ylabel="Actual")

    return _best(s, draw)


def own_class_probability(s: ReportData) -> Iterator[Figure]:
    marks = {True: ("o", "right"), False: ("x", "wrong")}

    def draw(axes: Axes, dataset: str) -> None:
        best = s.order(dataset)[0]
        predictions, truth = pooled(s.blocks(dataset, best))
        if (chances := predictions.responses.get("predict_proba")) is not None:
            rows = _some(len(truth))
            heights = truth[rows] + np.random.default_rng(0).uniform(-0.3, 0.3, len(rows))
            for right, (marker, _) in marks.items():
                shown = (predictions.responses["predict"][rows] == truth[rows]) == right
                colour = _RIGHT if right else "black"
                axes.plot(
                    chances[rows, truth[rows]][shown],
                    heights[shown],
                    marker,
                    color=colour,
                    markersize=2.5,
                    alpha=0.6,
                    markeredgewidth=0.6 * (not right),
                )
        _name_classes(s, dataset, axes, both=False)
        axes.set(xlabel="Probability of its class", ylabel="Actual", xlim=(-0.03, 1.03))
        axes.invert_yaxis()

    legend = [
        Line2D([], [], marker=m, linestyle="", color=_RIGHT if right else "black", label=label)
        for right, (m, label) in marks.items()
    ]
    return _best(s, draw, legend)


def _some(n_rows: int) -> np.ndarray:
    return np.random.default_rng(0).permutation(n_rows)[:_MOST_POINTS]


def _quantities(s: ReportData, axes: Axes, dataset: str, residuals: bool) -> None:
    best = s.order(dataset)[0]
    predictions, truth = pooled(s.blocks(dataset, best))
    rows = _some(len(truth))
    guess, actual = predictions.responses["predict"][rows], truth[rows]
    points = (guess, actual - guess) if residuals else (actual, guess)
    axes.plot(
        *points, "o", color=look(s, best)["color"], markersize=3, alpha=0.6, markeredgewidth=0
    )
    centre = points[0].mean()
    axes.axline(
        (centre, 0 if residuals else centre), slope=0 if residuals else 1, linestyle=":", color=GREY
    )
    axes.set(
        xlabel="Predicted" if residuals else "Actual",
        ylabel="Actual less predicted" if residuals else "Predicted",
    )


def predicted_against_actual(s: ReportData) -> Iterator[Figure]:
    return _best(s, lambda axes, dataset: _quantities(s, axes, dataset, residuals=False))


def residuals(s: ReportData) -> Iterator[Figure]:
    return _best(s, lambda axes, dataset: _quantities(s, axes, dataset, residuals=True))
