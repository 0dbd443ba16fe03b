"""Who won, by how much and how surely: the facts behind the leaderboard and the report."""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np
import pandas as pd

from bakeoff.analysis import paired, ranks
from bakeoff.analysis.results import Results
from bakeoff.scoring.catalogue import describe


@dataclass
class Pair:
    """Two models on one data set. `first` has the better mean, and `test.p` is Holm-adjusted."""

    first: str
    second: str
    margin: float
    test: paired.Difference | None

    @property
    def is_clear(self) -> bool:
        return self.test is not None and self.test.p < paired.LEVEL


def reported_part(partition: str) -> str:
    return "val" if partition == "all" else "test"


class Standings:
    """Everything here is at the headline partition, unless a partition is passed."""

    def __init__(self, results: Results) -> None:
        self.results, self.study = results, results.study
        self.metric: str = self.study["metric"]
        self.partition = results.headline
        self.part = reported_part(self.partition)
        self.models: list[str] = list(self.study["models"])
        known = list((self.study["published"] or {}).get("shapes", ()))
        names = self.study["datasets"]
        self.datasets: list[str] = [n for n in known if n in names] + [
            n for n in names if n not in known
        ]
        self._pairs: dict[str, list[Pair]] = {}

    def sign(self, metric: str | None = None) -> int:
        return describe(metric or self.metric).direction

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
        partition: str | None = None,
        part: str | None = None,
        of: str = "mean",
    ) -> pd.DataFrame:
        """Data sets by models, over seeds."""
        partition = partition or self.partition
        column = f"{part or reported_part(partition)}_{metric or self.metric}"
        return self._summary[of, column][partition].unstack().loc[self.datasets, self.models]

    def baseline(self, metric: str | None = None) -> pd.Series:
        rows = self.results.baseline[self.results.baseline.partition == self.partition]
        return (
            rows.groupby("dataset")[f"{self.part}_{metric or self.metric}"]
            .mean()
            .reindex(self.datasets)
            .astype(float)
        )

    @cached_property
    def merit(self) -> pd.DataFrame:
        """For the data sets on which anything finished."""
        return (self.sign() * self.means()).dropna(how="all")

    def order(self, dataset: str) -> list[str]:
        """The models that finished on a data set, best first."""
        if dataset not in self.merit.index:
            return []
        return list(
            self.merit.loc[dataset]
            .dropna()
            .round(12)
            .sort_values(ascending=False, kind="stable")
            .index
        )

    def best_on_validation(self, dataset: str) -> str | None:
        merit = self.sign() * self.means(part="val").loc[dataset].dropna()
        return str(merit.idxmax()) if len(merit) else None

    @cached_property
    def mean_ranks(self) -> pd.Series:
        return ranks.ranks(self.merit).mean().sort_values(kind="stable")

    @cached_property
    def rank_test(self) -> ranks.RankTest | None:
        return ranks.rank_test(self.merit)

    @cached_property
    def _resamples(self) -> dict[tuple[str, ...], tuple[np.ndarray, float]]:
        scores, found = self.results.scores, {}
        reported = scores[scores.part == scores.partition.map(reported_part)]
        for key, rows in reported.groupby(["dataset", "model", "metric", "partition"]):
            values = rows.score
            if self.study["datasets"][key[0]]["time"] or key[3] == "loo":
                values = values.groupby(rows.fold).mean()  # every seed has the same test rows
            found[key] = values.to_numpy(float), rows.rows.mean() / rows.training_rows.mean()
        return found

    def interval(
        self, dataset: str, model: str, metric: str | None = None, partition: str | None = None
    ) -> tuple[float, float] | None:
        """The 95% interval, cut to the values that the metric can take."""
        metric = metric or self.metric
        scores, ratio = self._resamples.get(
            (dataset, model, metric, partition or self.partition), (np.empty(0), 0)
        )
        scores = scores[~np.isnan(scores)]
        if not paired.shows_noise(scores):
            return None
        low, high = np.clip(paired.interval(scores, ratio), *describe(metric).bounds)
        return low, high

    def negligible(self, dataset: str) -> float:
        if self.study["negligible"] is not None:
            return float(self.study["negligible"])
        has_units = describe(self.metric).has_units
        return 0.01 * abs(self.merit.loc[dataset].max()) if has_units else 0.01

    def pairs(self, dataset: str) -> list[Pair]:
        """Every pair of models, the winner against the runner-up first."""
        if dataset not in self._pairs:
            pairs = [self._pair(dataset, *names) for names in combinations(self.order(dataset), 2)]
            adjusted = paired.holm(np.array([pair.test.p if pair.test else 1 for pair in pairs]))
            for pair, p in zip(pairs, adjusted, strict=True):
                if pair.test:
                    pair.test.p = p
            self._pairs[dataset] = pairs
        return self._pairs[dataset]

    def n_resamples(self, dataset: str) -> int:
        return len(self._resamples[dataset, self.order(dataset)[0], self.metric, self.partition][0])

    def _pair(self, dataset: str, first: str, second: str) -> Pair:
        (ours, ratio), (theirs, _) = (
            self._resamples[dataset, m, self.metric, self.partition] for m in (first, second)
        )
        differences = self.sign() * (ours - theirs)
        test = paired.compare(differences[~np.isnan(differences)], ratio, self.negligible(dataset))
        return Pair(
            first, second, self.merit.at[dataset, first] - self.merit.at[dataset, second], test
        )

    @cached_property
    def normalised(self) -> pd.DataFrame:
        """Rows are (metric, data set)."""
        metrics = self.study["metrics"]
        merit = pd.concat({m: self.sign(m) * self.means(m) for m in metrics})
        return ranks.normalise(
            merit, pd.concat({m: self.sign(m) * self.baseline(m) for m in metrics})
        )
