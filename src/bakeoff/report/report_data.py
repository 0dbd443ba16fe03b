"""The results that a report is about, with the names that it shows them under."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from bakeoff import wording
from bakeoff.analysis.cohort import Cohort
from bakeoff.analysis.results import Results
from bakeoff.analysis.standings import Standings
from bakeoff.leakage.asking import Fork, forks
from bakeoff.leakage.findings import Finding
from bakeoff.report.published import Publication
from bakeoff.scoring.catalogue import describe
from bakeoff.scoring.stored import Block
from bakeoff.study.partition import EXTERNAL, Partition, Scheme
from bakeoff.study.resolved import ResolvedDataset, ResolvedModel
from bakeoff.study.schema import AS_IS

# Past this many data sets, the per-data-set diagnostics would bury the results.
MOST_DETAILED = 8


def _titles(entries: Mapping[str, ResolvedDataset | ResolvedModel]) -> dict[str, str]:
    """Titles where they tell entries apart, otherwise names."""
    titles = {name: entry.title or name for name, entry in entries.items()}
    shown = list(titles.values())
    return {name: title if shown.count(title) == 1 else name for name, title in titles.items()}


@dataclass
class Headline:
    lead: str
    text: str
    warning: bool = False
    # Whether the abstract says it too.
    in_overview: bool = False
    # Whether it speaks to the study's author, and so stays out of the manuscript.
    for_author: bool = False


class ReportData(Standings):
    def __init__(self, results: Results) -> None:
        super().__init__(results)
        self.failures, self.partitions = self.record.failures, self.study.partitions
        self.dataset_title = _titles(self.study.datasets)
        self.model_title = _titles(self.study.models)
        self.measure = f"{wording.PART_NAMES[self.part]} {describe(self.metric).title}"
        # The leading variant of each data set on which anything finished.
        self.scored = [name for name in self.tables if name in self.merit.index]
        self.detailed = self.scored[:MOST_DETAILED]
        self.headlines: list[Headline] = []
        self._cohorts = {
            name: Cohort(results.folder, files, self.study.datasets[name])
            for name, files in self.record.files.items()
        }
        self.is_multi_metric = self.study.select == "each_metric" and len(self.models) > 1

    def partition_title(self, partition: Partition | None = None) -> str:
        partition = partition or self.partition
        if partition.scheme is Scheme.LEAVE_ONE_OUT and self.has_groups:
            return "leave-one-group-out"
        return wording.partition(partition)

    @property
    def has_groups(self) -> bool:
        return any(data.n_groups for data in self.data.values())

    @property
    def over_test_sets(self) -> str:
        """How a headline score is made of the test sets' predictions."""
        is_pooled = self.partition.scheme is Scheme.LEAVE_ONE_OUT
        return "over all held-out rows together" if is_pooled else "averaged over the test sets"

    def external_blocks(self, dataset: str, model: str) -> dict[str, Block]:
        """By test table, the predictions of the model that ships."""
        blocks = [b for run in self.runs(dataset, model, EXTERNAL)[:1] for b in run.blocks]
        tested = [block for block in blocks if (block.winner, block.part) == (0, "test")]
        return dict(zip(self.record.external.get(dataset, {}), tested, strict=False))

    def blocks(self, dataset: str, model: str, *chosen_by: str) -> list[Block]:
        """The first seed's held-out predictions, by the first of these metrics' winner."""
        run = self.runs(dataset, model)[0]
        winner = next((run.result.winner_of[m] for m in chosen_by if m in run.result.winner_of), 0)
        return [block for block in run.blocks if (block.winner, block.part) == (winner, self.part)]

    def cohort(self, dataset: str) -> Cohort:
        return self._cohorts[dataset]

    @cached_property
    def seconds(self) -> pd.Series:
        """By data set and model, of fitting in one run. An ensemble's are its members'."""
        timings = self.results.timings[self.results.timings.partition == str(self.partition)]
        total = timings.search_seconds + timings.refit_seconds
        return total.groupby([timings.dataset, timings.model]).mean()

    def leaks(self, dataset: str, *, closed: bool) -> list[Finding]:
        return [leak for leak in self.data[dataset].leaks if leak.closed == closed]

    def variants(self, dataset: str) -> list[str]:
        """All of its data set's variants on which anything finished, this one first."""
        names = self.study.variants_of(self.study.datasets[dataset].base)
        return sorted((n for n in names if n in self.merit.index), key=lambda n: n != dataset)

    def further_tests(self, dataset: str) -> list[str]:
        """Its test tables, unless they give the headline scores themselves."""
        tests = list(self.record.external.get(dataset, {}))
        return [] if self.partition == EXTERNAL and len(tests) == 1 else tests

    def two_answers(self, dataset: str) -> tuple[str, list[Fork]] | None:
        """Its as-is variant, and how their questions differ."""
        datasets, other = self.study.datasets, f"{self.study.datasets[dataset].base}/{AS_IS}"
        if other == dataset or other not in self.merit.index:
            return None
        found = forks(datasets[dataset], datasets[other])
        return (other, found) if found else None

    @cached_property
    def publication(self) -> Publication:
        return Publication(self)

    def panel_title(self, dataset: str, model: str | None = None) -> str:
        """By default, of the data set's recommended model."""
        return f"{self.dataset_title[dataset]}\n{self.model_title[model or self.order(dataset)[0]]}"
