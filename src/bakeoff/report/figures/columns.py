"""Figures of what the models rely on."""

from collections.abc import Iterator

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from bakeoff import wording as w
from bakeoff.report.figures.canvas import GREY, look, panels, scale
from bakeoff.report.report_data import ReportData
from bakeoff.wording import shorten

_SHOWN = 10


def _bars(
    s: ReportData, field: str, depth: int | None, factor: int, label: str
) -> Iterator[Figure]:
    """For each data set, the best of its first `depth` models that has `field`."""
    found = {}
    for dataset in s.detailed:
        for model in s.order(dataset)[:depth]:
            values = (
                pd.DataFrame([getattr(run.result, field) for run in s.runs(dataset, model)])
                .mean()
                .dropna()
            )
            values = values[values != 0]
            if len(values):
                size = values.abs() if field == "coefficients" else values
                found[dataset, model] = values[size.nlargest(_SHOWN).index] * factor
                break

    def draw(axes: Axes, cell: tuple[str, str]) -> None:
        values = found[cell]
        axes.barh(range(len(values)), values, color=look(s, cell[1])["color"])
        axes.set_yticks(range(len(values)), [shorten(name, 28) for name in values.index], size=6.5)
        axes.axvline(0, color=GREY, linewidth=0.6)
        axes.set_ylim(max(len(values), 4) - 0.5, -0.5)
        axes.set_xlabel(label)

    return panels(list(found), lambda cell: s.panel_title(*cell), draw, columns=2)


def importance(s: ReportData) -> Iterator[Figure]:
    return _bars(
        s,
        "importance",
        1,
        scale(s.metric),
        f"Loss in {w.metric_label(s.metric)}"
        if s.direction > 0
        else f"Rise in {w.metric_label(s.metric)}",
    )


def coefficients(s: ReportData) -> Iterator[Figure]:
    return _bars(s, "coefficients", None, 1, "Coefficient")
