"""Published figures, lined up with ours."""

from dataclasses import dataclass
from typing import Any

from bakeoff import wording
from bakeoff.analysis.scoreboard import Scoreboard
from bakeoff.study import resolved
from bakeoff.study.partition import Partition


@dataclass
class Figure:
    value: float
    interval: tuple[float, float] | None


class Publication:
    def __init__(self, ours: Scoreboard) -> None:
        self.ours = ours
        self.source = ours.study.published or resolved.Publication(citation="")
        self.figures: dict[tuple[str, Partition, str, str], Figure] = {}
        partitions = {str(each): each for each in ours.study.partitions}
        rows: list[list[Any]] = self.source.rows
        for dataset, partition, model, *cells in rows:
            if dataset in ours.datasets and model in ours.models and str(partition) in partitions:
                for column, cell in zip(self.source.columns[3:], cells, strict=True):
                    value, *bounds = cell if isinstance(cell, list) else [cell]
                    if column in ours.results.runs:
                        figure = Figure(value, tuple(bounds) or None)
                        self.figures[dataset, partitions[str(partition)], model, column] = figure
        self.other_data = {
            name: shape
            for name, shape in self.source.shapes.items()
            if name in ours.data and shape != ours.data[name].file_shape
        }

    def mean(self, partition: Partition, model: str) -> float | None:
        """Over this study's data sets, if all were published."""
        column = f"{partition.reported_part}_{self.ours.metric}"
        found = [self.figures.get((name, partition, model, column)) for name in self.ours.tables]
        values = [figure.value for figure in found if figure]
        return sum(values) / len(values) if len(values) == len(found) else None

    def agreement(self) -> str:
        """What this study repeats, and how many of its rows come out the same."""
        agrees: dict[tuple[str, Partition, str], bool] = {}
        for (dataset, partition, model, column), theirs in self.figures.items():
            gap = (
                round(self.ours.mean(dataset, partition, model, column), self.source.digits)
                - theirs.value
            )
            row = dataset, partition, model
            agrees[row] = agrees.get(row, True) and abs(gap) < 1e-9
        if not agrees:
            return ""
        text = f"The appendix sets these results beside those of {self.source.citation}"
        if n_equal := sum(agrees.values()):
            text += (
                f" Of {wording.count(len(agrees), 'row')}, {n_equal} equal the publication in "
                "every column to its last digit."
            )
        return text

    def caveats(self, titles: dict[str, str]) -> list[str]:
        sentences = []
        for name, (rows, columns) in self.other_data.items():
            own = self.ours.data[name].file_shape
            sentences.append(
                f"The {titles[name]} data are not the publication's: this file has {own[0]:,} "
                f"rows and {own[1]} columns, and theirs {rows:,} and {columns}."
            )
        if self.source.departures and (self.figures or self.source.mean_normalised):
            sentences.append(
                f"This study's settings for {wording.join(self.source.departures)} are not the "
                "publication's, which can account for differences between the figures."
            )
        return sentences
