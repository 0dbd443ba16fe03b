"""Figures of what the models rely on."""

from collections.abc import Iterator

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from bakeoff.report import wording as w
from bakeoff.report.figures.canvas import GREY, look, panels, scale
from bakeoff.report.subject import Subject
from bakeoff.report.wording import shorten

_SHOWN = 10


def _bars(s: Subject, field: str, depth: int | None, factor: int, label: str) -> Iterator[Figure]:
    """For each data set, the best of its first `depth` models that has `field`."""
    found = {}
    for dataset in s.detailed:
        for model in s.order(dataset)[:depth]:
            values = (
                pd.DataFrame([detail[field] for detail in s.headline_details[dataset, model]])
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


def importance(s: Subject) -> Iterator[Figure]:
    return _bars(
        s,
        "importance",
        1,
        scale(s.metric),
        f"Loss in {w.metric_label(s.metric)}"
        if s.sign() > 0
        else f"Rise in {w.metric_label(s.metric)}",
    )


def coefficients(s: Subject) -> Iterator[Figure]:
    return _bars(s, "coefficients", None, 1, "Coefficient")
