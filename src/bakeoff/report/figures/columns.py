"""Figures of what the models rely on."""

import textwrap
from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, NullLocator
from pandas.api.types import is_numeric_dtype

from bakeoff import wording as w
from bakeoff.analysis.reliance import Probes
from bakeoff.report.figures.canvas import GREY, look, panels, scale
from bakeoff.report.report_data import ReportData

_SHOWN, _SHAPES = 10, 3


def _mean(values: list[dict[str, float]]) -> pd.Series:
    means = pd.DataFrame(values).mean().dropna()
    return means[means != 0]


def importances(s: ReportData, dataset: str) -> pd.Series:
    """The recommended model's largest, over seeds."""
    runs = s.runs(dataset, s.order(dataset)[0])
    return _mean([run.result.importance for run in runs]).astype(float).nlargest(_SHOWN)


def _probes(s: ReportData, dataset: str) -> Probes:
    return Probes(s.runs(dataset, s.order(dataset)[0])[0], s.cohort(dataset).table)


def _name_rows(axes: Axes, names: pd.Index) -> None:
    axes.set_yticks(range(len(names)), w.shorten_apart(list(names), 34), size=6.5)
    axes.set_ylim(max(len(names), 4) - 0.5, -0.5)


def importance(s: ReportData) -> Iterator[Figure]:
    def draw(axes: Axes, dataset: str) -> None:
        values, probes, factor = importances(s, dataset), _probes(s, dataset), scale(s.metric)
        errors = [1.96 * factor * probes.importance_error(name, s.metric) for name in values.index]
        colour = look(s, s.order(dataset)[0])["color"]
        axes.barh(
            range(len(values)),
            values * factor,
            xerr=errors,
            color=colour,
            error_kw={"elinewidth": 0.7, "ecolor": GREY},
        )
        axes.axvline(0, color=GREY, linewidth=0.6)
        _name_rows(axes, values.index)
        axes.set_xlabel(f"{'Loss' if s.direction > 0 else 'Rise'} in {w.metric_label(s.metric)}")

    shown = [dataset for dataset in s.detailed if len(importances(s, dataset))]
    return panels(shown, s.panel_title, draw, columns=2, height=1.75)


def effects(s: ReportData, dataset: str) -> Iterator[Figure]:
    probes, classes = _probes(s, dataset), s.data[dataset].classes
    found = ((name, probes.effect(name)) for name in importances(s, dataset).index[: 2 * _SHAPES])
    shapes = dict(
        [(name, each) for name, each in found if each is not None and len(each) > 1][:_SHAPES]
    )
    low, high = (f(f(each) for each in shapes.values()) if shapes else 0 for f in (min, max))

    def draw(axes: Axes, name: str) -> None:
        shape, style = shapes[name], look(s, s.order(dataset)[0])
        if s.data[dataset].kinds[name] == "category" or len(shape) <= 3:
            shape = shape.loc[s.cohort(dataset).in_order(name, shape.index)]
            names = [w.shorten(w.setting(each), 11) for each in shape.index]
            axes.plot(shape.to_numpy(), linestyle="", **style)
            tilt = 35 if sum(map(len, names)) > 20 else 0
            axes.set_xticks(
                range(len(shape)), names, rotation=tilt, ha="right" if tilt else "center"
            )
            axes.set_xlim(-0.5, len(shape) - 0.5)
        else:
            axes.plot(shape.index, shape.to_numpy(), **style)
            if is_numeric_dtype(shape.index):
                axes.ticklabel_format(axis="x", scilimits=(-3, 4))  # long numbers would overlap
        axes.set_ylim(low - (high - low) / 10, high + (high - low) / 10 + 1e-9)
        if name == next(iter(shapes)):
            target = f"Probability of {classes[1]}" if classes else s.data[dataset].target
            axes.set_ylabel(textwrap.fill(w.shorten(target, 44), 24))

    return panels(list(shapes), str, draw, height=1.7)


def best_linear(s: ReportData, dataset: str) -> str | None:
    return next((m for m in s.order(dataset) if s.runs(dataset, m)[0].result.coefficients), None)


def coefficients(s: ReportData) -> Iterator[Figure]:
    def draw(axes: Axes, cell: tuple[str, str]) -> None:
        values = _mean([run.result.coefficients for run in s.runs(*cell)]).astype(float)
        values = values[values.abs().nlargest(_SHOWN).index]
        are_odds = s.study.models[cell[1]].estimator.endswith("LogisticRegression")
        shown, centre = (np.exp(values), 1) if are_odds else (values, 0)
        axes.hlines(range(len(values)), centre, shown, color=GREY, linewidth=0.6)
        axes.plot(shown, range(len(values)), linestyle="", **look(s, cell[1]))
        axes.axvline(centre, color=GREY, linewidth=0.6)
        _name_rows(axes, values.index)
        axes.set_xlabel("Odds ratio" if are_odds else "Coefficient")
        if are_odds and np.ptp([0, *values]) > 1.5:
            axes.set_xscale("log")
            ticks = LogLocator(subs=(1, 2, 5) if np.ptp(values) < 5 else (1,))
            axes.xaxis.set(
                major_locator=ticks,
                minor_locator=NullLocator(),
                major_formatter=FuncFormatter(lambda x, _: f"{x:g}"),
            )

    cells = [(dataset, model) for dataset in s.detailed if (model := best_linear(s, dataset))]
    return panels(cells, lambda cell: s.panel_title(*cell), draw, columns=2, height=1.75)
