"""Published figures, lined up with ours."""

from dataclasses import dataclass

from bakeoff.analysis.standings import Standings, reported_part
from bakeoff.report import wording


@dataclass
class Figure:
    value: float
    interval: tuple[float, float] | None


class Publication:
    def __init__(self, subject: Standings) -> None:
        self.subject, self.data = subject, subject.results.record["data"]
        self.source = subject.study["published"] or {}
        self.figures: dict[tuple[str, ...], Figure] = {}
        for dataset, partition, model, *cells in self.source.get("rows", ()):
            if (
                dataset in subject.datasets
                and model in subject.models
                and str(partition) in map(str, subject.study["partitions"])
            ):
                for column, cell in zip(self.source["columns"][3:], cells, strict=True):
                    value, *bounds = cell if isinstance(cell, list) else [cell]
                    if column in subject.results.runs:
                        self.figures[dataset, str(partition), model, column] = Figure(
                            value, tuple(bounds) or None
                        )
        shapes = self.source.get("shapes", {})
        self.other_data = {
            name: shapes[name]
            for name in subject.datasets
            if name in shapes and shapes[name] != self.data[name]["file_shape"]
        }

    def mean(self, partition: str, model: str) -> float | None:
        """Over this study's data sets, if all were published."""
        column = f"{reported_part(partition)}_{self.subject.metric}"
        found = [
            self.figures.get((dataset, partition, model, column))
            for dataset in self.subject.datasets
        ]
        values = [figure.value for figure in found if figure]
        return sum(values) / len(values) if len(values) == len(found) else None

    def caveats(self, titles: dict[str, str]) -> list[str]:
        sentences = []
        for name, (rows, columns) in self.other_data.items():
            ours = self.data[name]["file_shape"]
            sentences.append(
                f"The {titles[name]} data are not the publication's: "
                "this file has "
                f"{ours[0]:,} rows and {ours[1]} columns, and theirs {rows:,} and {columns}."
            )
        if self.source.get("departures") and (self.figures or self.source["mean_normalised"]):
            sentences.append(
                "These settings differ from the reproduction's: "
                f"{wording.join(self.source['departures'])}."
            )
        return sentences
