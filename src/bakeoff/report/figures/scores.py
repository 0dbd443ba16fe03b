"""Figures of the scores themselves."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from bakeoff import wording as w
from bakeoff.report.figures.canvas import (
    GREY,
    label_models,
    log_seconds,
    look,
    model_legend,
    panels,
    scale,
)
from bakeoff.report.report_data import ReportData
from bakeoff.study.partition import Partition


def _row_height(s: ReportData) -> float:
    return 0.9 + 0.14 * len(s.models)


def _label(s: ReportData) -> str:
    return w.capital(w.metric_label(s.metric))


def by_dataset(s: ReportData) -> Iterator[Figure]:
    means, baseline, factor = s.means(), s.baseline(), scale(s.metric)

    def draw(axes: Axes, dataset: str) -> None:
        for at, model in enumerate(s.models):
            if np.isnan(mean := means.at[dataset, model]):
                axes.text(
                    0.02,
                    at,
                    "failed",
                    transform=axes.get_yaxis_transform(),
                    va="center",
                    color=GREY,
                )
                continue
            if bounds := s.interval(dataset, model):
                axes.plot(np.multiply(bounds, factor), [at, at], color=look(s, model)["color"])
            axes.plot(mean * factor, at, **look(s, model))
        low, high = axes.get_xlim()
        if 2 * low - high < baseline[dataset] * factor < 2 * high - low:
            axes.axvline(baseline[dataset] * factor, color=GREY, linestyle=":")
        label_models(s, axes)
        axes.set_xlabel(_label(s))

    shown = [variant for name in s.scored for variant in s.variants(name)]
    return panels(shown, s.dataset_title.__getitem__, draw, height=_row_height(s))


def gaps(s: ReportData) -> Iterator[Figure]:
    shapes = {"train": ("|", 7, "none"), "val": ("o", 6, "none"), "test": ("o", 3.5, None)}
    parts = list(shapes)[: 2 if s.part == "val" else 3]
    means = {part: s.means(part=part) * scale(s.metric) for part in parts}

    def style(part: str, colour: str) -> dict[str, Any]:
        marker, size, face = shapes[part]
        return {
            "marker": marker,
            "markersize": size,
            "markerfacecolor": face,
            "color": colour,
            "linestyle": "",
        }

    def draw(axes: Axes, dataset: str) -> None:
        for at, model in enumerate(s.models):
            values, colour = (
                [means[part].at[dataset, model] for part in parts],
                look(s, model)["color"],
            )
            axes.plot([min(values), max(values)], [at, at], color=colour, alpha=0.4)
            for part, value in zip(parts, values, strict=True):
                axes.plot(value, at, **style(part, colour))
        label_models(s, axes)
        axes.set_xlabel(_label(s))

    legend = [Line2D([], [], label=w.PART_NAMES[part], **style(part, GREY)) for part in parts]
    return panels(
        s.detailed, s.dataset_title.__getitem__, draw, height=_row_height(s), legend=legend
    )


def learning_curves(s: ReportData, sizes: list[Partition]) -> Iterator[Figure]:
    means, spreads = (
        [s.means(partition=p, of=of) * scale(s.metric) for p in sizes] for of in ("mean", "sd")
    )

    def draw(axes: Axes, dataset: str) -> None:
        rows = np.array([size.training_rows(s.data[dataset].rows) for size in sizes])
        order = rows.argsort()
        for model in s.models:
            mean, sd = (
                np.array([each.at[dataset, model] for each in kind])[order]
                for kind in (means, spreads)
            )
            axes.plot(rows[order], mean, **look(s, model))
            axes.fill_between(
                rows[order],
                mean - sd,
                mean + sd,
                color=look(s, model)["color"],
                alpha=min(0.15, 0.5 / len(s.models)),
                linewidth=0,
            )
        axes.set(xlabel="Training rows", ylabel=f"Test {w.metric_label(s.metric)}")

    return panels(s.detailed, s.dataset_title.__getitem__, draw, legend=model_legend(s))


def against_cost(s: ReportData) -> Iterator[Figure]:
    seconds = s.seconds
    means = s.means() * scale(s.metric)

    def draw(axes: Axes, dataset: str) -> None:
        for model in s.order(dataset):
            axes.plot(seconds[dataset, model], means.at[dataset, model], **look(s, model))
        log_seconds(axes, seconds[dataset])
        axes.set_ylabel(_label(s))

    return panels(s.detailed, s.dataset_title.__getitem__, draw, legend=model_legend(s))
