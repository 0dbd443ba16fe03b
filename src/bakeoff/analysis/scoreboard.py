"""A study's mean scores, and the model and variant that it recommends."""

from functools import cached_property

import pandas as pd

from bakeoff.analysis.paired import TIE_DIGITS
from bakeoff.analysis.record import StudyRecord
from bakeoff.analysis.results import Results
from bakeoff.scoring.catalogue import describe
from bakeoff.study.partition import Partition, headline


class Scoreboard:
    """Everything here is at the headline partition, unless a partition is passed."""

    def __init__(self, results: Results) -> None:
        self.results, self.record = results, StudyRecord.model_validate(results.record)
        self.study, self.data = self.record.study, self.record.data
        self.metric, self.direction = self.study.metric, describe(self.study.metric).direction
        self.partition = headline(self.study.partitions, min(d.rows for d in self.data.values()))
        self.part = self.partition.reported_part
        self.models = list(self.study.models)
        known = list(self.study.published.shapes) if self.study.published else []
        # Every variant. See `tables` for one of each data set.
        self.datasets = sorted(
            self.study.datasets, key=lambda name: known.index(name) if name in known else len(known)
        )

    @cached_property
    def _summary(self) -> pd.DataFrame:
        """A mean is missing if any seed failed: the survivors' mean could flatter the model."""
        runs = self.results.runs.drop(columns=["seed", "status", "params"]).set_index(
            ["partition", "dataset", "model"]
        )
        grouped = runs.astype(float).groupby(level=[0, 1, 2])
        return pd.concat(
            {"mean": grouped.mean(skipna=False), "sd": grouped.std(skipna=False)}, axis=1
        )

    def means(
        self,
        metric: str | None = None,
        partition: Partition | None = None,
        part: str | None = None,
        of: str = "mean",
    ) -> pd.DataFrame:
        """Data sets by models, over seeds."""
        partition = partition or self.partition
        column = f"{part or partition.reported_part}_{metric or self.metric}"
        return self._summary[of, column][str(partition)].unstack().loc[self.datasets, self.models]

    def mean(self, dataset: str, partition: Partition, model: str, column: str) -> float:
        """Of one column of runs.csv, over seeds."""
        return float(self._summary.at[(str(partition), dataset, model), ("mean", column)])

    def baseline(self, metric: str | None = None) -> pd.Series:
        rows = self.results.baseline[self.results.baseline.partition == str(self.partition)]
        by_dataset = rows.groupby("dataset")[f"{self.part}_{metric or self.metric}"]
        return by_dataset.mean().reindex(self.datasets).astype(float)

    @cached_property
    def merit(self) -> pd.DataFrame:
        """Higher is better. For the data sets on which anything finished."""
        return (self.direction * self.means()).dropna(how="all").round(TIE_DIGITS)

    @cached_property
    def _validation_merit(self) -> pd.DataFrame:
        return (self.direction * self.means(part="val")).where(self.merit.notna()).round(TIE_DIGITS)

    def recommended(self, dataset: str) -> str | None:
        """The model with the best validation score. No test score has a say."""
        merit = self._validation_merit.loc[dataset].dropna()
        return str(merit.idxmax()) if len(merit) else None

    def best_single(self, dataset: str) -> str | None:
        singles = [name for name, model in self.study.models.items() if not model.members]
        merit = self._validation_merit.loc[dataset, singles].dropna()
        return str(merit.idxmax()) if len(merit) else None

    def order(self, dataset: str) -> list[str]:
        """The recommended model, and then the others that finished, by their reported scores."""
        if (first := self.recommended(dataset)) is None:
            return []
        others = self.merit.loc[dataset].dropna().drop(first)
        return [first, *others.sort_values(ascending=False, kind="stable").index]

    def rivals(self, base: str) -> list[str]:
        """The most cautious variants of a data set that ask one question of the same rows."""

        def caution(name: str) -> tuple[bool, int]:
            data = self.data[name]
            return not self.study.datasets[name].is_as_is, len(data.kept_together) + bool(data.time)

        def question(name: str) -> tuple[object, ...]:
            d = self.data[name]
            return d.target, d.counts, d.rows, d.kept_together, d.group, d.time

        variants = self.study.variants_of(base)
        first = max(variants, key=caution)
        return [
            n for n in variants if (caution(n), question(n)) == (caution(first), question(first))
        ]

    def leading_variant(self, base: str) -> str:
        rivals = self.rivals(base)
        best = self._validation_merit.loc[rivals].max(axis=1).dropna()
        return str(best.idxmax()) if len(best) else rivals[0]

    @cached_property
    def tables(self) -> list[str]:
        """One variant of each data set. Only these count in ranks and means over data sets."""
        bases = dict.fromkeys(self.study.datasets[name].base for name in self.datasets)
        return [self.leading_variant(base) for base in bases]
