"""The results that a report is about, with the names and colours it shows them under."""

from collections import defaultdict
from functools import cached_property

from bakeoff.analysis.results import Results
from bakeoff.analysis.standings import Standings
from bakeoff.analysis.stored import Block, read_blocks
from bakeoff.files import Json
from bakeoff.report import wording
from bakeoff.report.published import Publication
from bakeoff.scoring.catalogue import describe

# Past this many data sets, the per-data-set diagnostics would bury the results.
MOST_DETAILED = 8


def _titles(entries: Json) -> dict[str, str]:
    """Titles where they tell entries apart, otherwise names."""
    titles = {name: entry["title"] or name for name, entry in entries.items()}
    shown = list(titles.values())
    return {name: title if shown.count(title) == 1 else name for name, title in titles.items()}


class Subject(Standings):
    def __init__(self, results: Results) -> None:
        super().__init__(results)
        self.data: Json = results.record["data"]
        self.failures: list[Json] = results.record["failures"]
        self.partitions = [str(partition) for partition in self.study["partitions"]]
        self.dataset_title = _titles(self.study["datasets"])
        self.model_title = _titles(self.study["models"])
        self.measure = f"{wording.PART_NAMES[self.part]} {describe(self.metric).title}"
        self.scored = [name for name in self.datasets if name in self.merit.index]
        self.detailed = self.scored[:MOST_DETAILED]
        self.is_multi_metric = self.study["select"] == "each_metric" and len(self.models) > 1
        self._blocks: dict[tuple[str, str], list[Block]] = {}

    @cached_property
    def details(self) -> list[Json]:
        return list(self.results.details())

    @cached_property
    def headline_details(self) -> dict[tuple[str, str], list[Json]]:
        """By data set and model, in the order of the seeds."""
        found = defaultdict(list)
        for detail in self.details:
            if detail["partition"] == self.partition:
                found[detail["dataset"], detail["model"]].append(detail)
        return found

    def blocks(
        self, dataset: str, model: str, *chosen_by: str, part: str | None = None
    ) -> list[Block]:
        """The first seed's held-out predictions, by the first of these metrics' winner."""
        detail = self.headline_details[dataset, model][0]
        if (dataset, model) not in self._blocks:
            self._blocks[dataset, model] = read_blocks(self.results.folder / detail["predictions"])
        winner = next((detail["winner_of"][m] for m in chosen_by if m in detail["winner_of"]), 0)
        return [
            b
            for b in self._blocks[dataset, model]
            if (b.winner, b.part) == (winner, part or self.part)
        ]

    def leaks(self, dataset: str, *, closed: bool) -> list[Json]:
        return [leak for leak in self.data[dataset]["leaks"] if leak["closed"] == closed]

    @cached_property
    def publication(self) -> Publication:
        return Publication(self)

    def panel_title(self, dataset: str, model: str | None = None) -> str:
        """By default, of the data set's best model."""
        return f"{self.dataset_title[dataset]}\n{self.model_title[model or self.order(dataset)[0]]}"
