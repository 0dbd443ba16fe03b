"""Validation scores over the two hyperparameters that matter most."""

from collections.abc import Iterator
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from bakeoff import wording as w
from bakeoff.report.figures.canvas import panels, shade
from bakeoff.report.report_data import ReportData
from bakeoff.scoring import metrics
from bakeoff.wording import shorten

_MOST_PANELS, _MOST_COLUMNS, _MOST_ROWS = 12, 4, 10


def _surface(s: ReportData, dataset: str, model: str) -> pd.DataFrame | None:
    """The best mean merit in each cell. Random draws differ by seed, so they show the first's."""
    runs = s.runs(dataset, model)[: 1 if s.study.models[model].random else None]
    candidates = [c for run in runs for c in run.result.candidates if c.scores]
    if s.study.models[model].members:
        return None
    merit = pd.Series([s.direction * metrics.mean(c.scores[s.metric]) for c in candidates])
    labels = {}
    for name in dict.fromkeys(name for c in candidates for name in c.params):
        values = [c.params.get(name, w.ABSENT) for c in candidates]
        ordered = sorted(values) if all(type(v) in (int, float) for v in values) else values
        levels = list(dict.fromkeys(map(w.setting, ordered)))
        if len(levels) > 1:
            labels[name] = pd.Series(
                pd.Categorical(list(map(w.setting, values)), levels), name=name
            )
    if not labels:
        return None
    calibrations = pd.Series([c.calibration for c in candidates])
    means = merit.groupby([*labels.values(), calibrations], observed=True).mean()
    effect = {name: means.groupby(level=name, observed=True).max().std() for name in labels}
    down, *others = sorted(labels, key=lambda name: -effect[name])
    # Two drawn hyperparameters never cross, so the second axis is one that does.
    crossing = [
        n
        for n in others
        if len(means.groupby(level=[down, n], observed=True))
        > max(len(labels[k].cat.categories) for k in (down, n))
    ]
    if not crossing:
        return _best_of(means.groupby(level=down, observed=True).max().to_frame(""))
    surface = means.groupby(level=[down, crossing[0]], observed=True).max().unstack()
    return _best_of(surface.T if surface.shape[1] > surface.shape[0] else surface)


def _best_of(surface: pd.DataFrame) -> pd.DataFrame:
    rows = surface.max(axis=1).rank(ascending=False, method="first") <= _MOST_ROWS
    return surface.loc[rows, surface.max().rank(ascending=False, method="first") <= _MOST_COLUMNS]


def shows_every_model(s: ReportData) -> bool:
    return len(s.detailed) * len(s.models) <= _MOST_PANELS


def heat_maps(s: ReportData) -> Iterator[Figure]:
    depth = None if shows_every_model(s) else 1
    cells = [(d, m) for d in s.detailed for m in s.models if m in s.order(d)[:depth]]
    surfaces = {cell: surface for cell in cells if (surface := _surface(s, *cell)) is not None}

    def draw(axes: Axes, cell: tuple[str, str]) -> None:
        surface = surfaces[cell]
        shade(axes, surface.to_numpy(float), lambda merit: w.number(s.direction * merit, s.metric))
        across = [shorten(str(label), 12) for label in surface.columns]
        tilt: dict[str, Any] = {"rotation": 30, "ha": "right"} if sum(map(len, across)) > 18 else {}
        axes.set_xticks(range(len(across)), across, **tilt)
        axes.set_yticks(range(len(surface)), [shorten(str(label), 12) for label in surface.index])
        axes.set(xlabel=shorten(surface.columns.name or ""), ylabel=shorten(surface.index.name, 20))

    return panels(
        list(surfaces),
        lambda cell: s.panel_title(*cell),
        draw,
        height=1.85,
    )
