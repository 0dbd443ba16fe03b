"""The look that all figures share."""

import re
from collections.abc import Callable, Iterator, Sequence
from math import ceil
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator

from bakeoff.report.report_data import ReportData
from bakeoff.scoring.catalogue import describe
from bakeoff.wording import shorten

WIDTH = 6.6
_PAGE_HEIGHT = 7.6
GREY = "#666666"
_STYLE = {
    "font.size": 7.5,
    "axes.titlesize": 7.5,
    "figure.constrained_layout.h_pad": 0.06,
    "figure.constrained_layout.w_pad": 0.06,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.useoffset": False,
    "legend.frameon": False,
    "lines.linewidth": 1.2,
    "lines.markersize": 4,
    "pdf.fonttype": 42,
    "text.hinting": "no_hinting",  # so that a label is as wide in the PDF as it was laid out
    "text.parse_math": False,  # a name with dollar signs is text
}
# Okabe and Ito's palette, then Tol's; markers tell models apart where colours run out.
_COLOURS = (
    "#0072B2",
    "#E69F00",
    "#009E73",
    "#CC79A7",
    "#D55E00",
    "#56B4E9",
    "#000000",
    "#882255",
    "#999933",
    "#332288",
)
_EAST_ASIAN = re.compile(
    r"Noto Sans (CJK|JP|SC|KR)|Source Han Sans|WenQuanYi|Droid Sans Fallback|Arial Unicode"
    r"|PingFang|Hiragino Sans|Apple SD Gothic|IPA.?Gothic|NanumGothic$"
)
_MARKERS = "osD^vPX*<>h"


def style() -> dict[str, Any]:
    """With the system's font for Chinese, Japanese and Korean behind the default, if it has one."""
    installed = sorted({font.name for font in fontManager.ttflist if _EAST_ASIAN.search(font.name)})
    return _STYLE | {"font.family": ["DejaVu Sans", *installed[:3]]}


def log_seconds(axes: Axes, seconds: Any) -> None:
    costs = np.log10(np.maximum(seconds, 1e-3))
    axes.set(
        xscale="log", xlim=(10 ** np.floor(costs.min() - 0.1), 10 ** np.ceil(costs.max() + 0.1))
    )
    axes.xaxis.set(
        major_locator=LogLocator(),
        major_formatter=FuncFormatter(lambda x, _: f"{x:g}"),
        minor_locator=NullLocator(),
    )
    axes.set_xlabel("Seconds to tune and refit")


def look(s: ReportData, model: str) -> dict[str, Any]:
    at = s.models.index(model)
    return {"color": _COLOURS[at % len(_COLOURS)], "marker": _MARKERS[at % len(_MARKERS)]}


def scale(metric: str) -> int:
    return 100 if describe(metric).percent else 1


def model_legend(s: ReportData) -> list[Line2D]:
    return [Line2D([], [], label=shorten(s.model_title[m], 30), **look(s, m)) for m in s.models]


def label_models(s: ReportData, axes: Axes) -> None:
    """One row per model, named at the left edge of the figure."""
    spec = axes.get_subplotspec()
    named = spec is None or spec.is_first_col()
    axes.set_yticks(
        range(len(s.models)), [shorten(s.model_title[m]) if named else "" for m in s.models]
    )
    axes.set_ylim(len(s.models) - 0.5, -0.5)
    axes.grid(axis="y", color="#e8e8e8")
    axes.set_axisbelow(True)


def shade(axes: Axes, values: np.ndarray, texts: Callable[[float], str], **limits: Any) -> None:
    """A heat map, with each value written in if there is room."""
    image = axes.imshow(np.ma.masked_invalid(values), aspect="auto", **{"cmap": "Blues", **limits})
    axes.spines[:].set_visible(False)
    axes.tick_params(length=0)
    if max(values.shape) > 12:
        return
    for (row, column), value in np.ndenumerate(values):
        if not np.isnan(value):
            colour = "white" if np.mean(image.to_rgba(np.array([value]))[0][:3]) < 0.5 else "black"
            size = 6.5 if values.shape[1] <= 4 else 5.5
            axes.text(
                column,
                row,
                texts(value),
                ha="center",
                va="center",
                size=size,
                color=colour,
                in_layout=False,
            )


def panels[T](
    items: Sequence[T],
    title: Callable[[T], str],
    draw: Callable[[Axes, T], None],
    *,
    height: float = 1.9,
    columns: int = 3,
    legend: Sequence[Line2D] = (),
) -> Iterator[Figure]:
    """One panel per item, on as many page-sized figures as that takes."""
    columns = max(1, min(columns, 2 if len(items) == 4 else len(items)))
    legend_columns = (
        2 if columns == 1 else 3 + all(len(str(line.get_label())) < 21 for line in legend)
    )
    legend_height = 0.17 * ceil(len(legend) / legend_columns)
    height = max(height, 2.4) if columns == 1 and height >= 1.7 else height
    per_page = columns * max(1, int((_PAGE_HEIGHT - legend_height) / height))
    for start in range(0, len(items), per_page):
        page = items[start : start + per_page]
        rows = ceil(len(page) / columns)
        figure = Figure(
            (WIDTH if columns > 1 else 4.6, rows * height + legend_height), layout="constrained"
        )
        for at, item in enumerate(page, start=1):
            axes = figure.add_subplot(rows, columns, at)
            axes.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
            axes.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
            width = {1: 40, 2: 25}.get(columns, 23)
            axes.set_title("\n".join(shorten(line, width) for line in title(item).split("\n")))
            draw(axes, item)
        if legend:
            figure.legend(handles=legend, loc="outside lower center", ncols=legend_columns)
        yield figure
