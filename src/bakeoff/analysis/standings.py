"""By how much models differ, and how surely: the facts behind the leaderboard and the report."""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np
import pandas as pd

from bakeoff.analysis import paired, ranks
from bakeoff.analysis.results import Results
from bakeoff.analysis.scoreboard import Scoreboard
from bakeoff.analysis.tuples import Run, finished_runs
from bakeoff.scoring.catalogue import describe
from bakeoff.scoring.metrics import mean
from bakeoff.study.partition import EXTERNAL, Partition, Scheme

Interval = tuple[float, float]
# A mean score, and its 95% interval if the test rows allow one.
Summarised = tuple[float, Interval | None]


@dataclass
class Pair:
    """Two models, or two variants. `margin` is in `first`'s favour, and `test.p` is adjusted."""

    first: str
    second: str
    scores: tuple[float, float]
    margin: float
    test: paired.Difference | None = None
    interval: Interval | None = None

    @property
    def is_clear(self) -> bool:
        return self.test is not None and self.test.p < paired.LEVEL

    @property
    def is_tie(self) -> bool:
        return not self.margin


class Standings(Scoreboard):
    def __init__(self, results: Results) -> None:
        super().__init__(results)
        self._runs = finished_runs(self.record, results.folder)
        self.all_runs = [run for runs in self._runs.values() for run in runs]
        self._pairs: dict[str, list[Pair]] = {}

    def runs(self, dataset: str, model: str, partition: Partition | None = None) -> list[Run]:
        return self._runs.get((dataset, partition or self.partition, model), [])

    @cached_property
    def table_merit(self) -> pd.DataFrame:
        return self.merit[self.merit.index.isin(self.tables)]

    @cached_property
    def mean_ranks(self) -> pd.Series:
        return ranks.ranks(self.table_merit).mean().sort_values(kind="stable")

    @cached_property
    def rank_test(self) -> ranks.RankTest | None:
        return ranks.rank_test(self.table_merit)

    @cached_property
    def below_baseline(self) -> pd.DataFrame:
        """By data set and model, whether a constant prediction does as well."""
        baseline = (self.direction * self.baseline()).round(paired.TIE_DIGITS)
        return self.merit.le(baseline[self.merit.index], axis=0)

    def _resamples(self, runs: list[Run], metric: str | None = None) -> list[paired.Resample]:
        return [each for run in runs for each in run.resamples(metric or self.metric)]

    def interval(
        self,
        dataset: str,
        model: str,
        metric: str | None = None,
        partition: Partition | None = None,
    ) -> Interval | None:
        resamples = self._resamples(self.runs(dataset, model, partition), metric)
        return _bounded(paired.estimate(resamples), metric or self.metric)

    def estimate(self, dataset: str, model: str, metric: str | None = None) -> Summarised:
        """Under any metric, whether or not the study lists it."""
        return summarise(self._resamples(self.runs(dataset, model), metric), metric or self.metric)

    def _on_test_table(
        self, dataset: str, model: str, test: str, metric: str
    ) -> list[paired.Resample]:
        """Of the first seed's model, which is the one that ships."""
        at = list(self.record.external[dataset]).index(test)
        runs = self.runs(dataset, model, EXTERNAL)
        return [run.resamples(metric)[at] for run in runs if run.seed == self.study.seeds[0]]

    def external_scores(
        self, dataset: str, model: str, metric: str | None = None
    ) -> dict[str, Summarised]:
        metric = metric or self.metric
        return {
            test: summarise(self._on_test_table(dataset, model, test, metric), metric)
            for test in self.record.external.get(dataset, {})
        }

    def allowing_for_choice(self, dataset: str) -> Summarised | None:
        """The score of choosing anew for each test set, on its own training rows alone.

        The choice is among models, and among the variants that this one was preferred to.
        """
        rivals = self.rivals(self.study.datasets[dataset].base)
        names = rivals if dataset in rivals else [dataset]
        entrants = [self.runs(name, model) for name in names for model in self.order(name)]
        own = self._resamples(entrants[0]) if entrants else []
        entrants = [runs for runs in entrants if paired.differences(own, self._resamples(runs))]
        if len(entrants) < 2 or self.part != "test":
            return None
        chosen = []
        for runs in zip(*entrants, strict=True):
            scores = [[fold.validation_score for fold in run.result.test_folds] for run in runs]
            best = np.argmax(self.direction * np.array(scores), axis=0)
            if self.partition.scheme is not Scheme.LEAVE_ONE_OUT:
                chosen += [runs[at].resamples(self.metric)[fold] for fold, at in enumerate(best)]
                continue
            tested = [[b for b in run.blocks if (b.winner, b.part) == (0, "test")] for run in runs]
            blocks = [tested[at][fold] for fold, at in enumerate(best)]
            chosen.append(paired.Resample.of(self.metric, blocks, own[0].training_rows))
        return summarise(chosen, self.metric)

    def negligible(self, dataset: str) -> float:
        if self.study.negligible is not None:
            return self.study.negligible
        has_units = describe(self.metric).has_units
        return 0.01 * abs(self.merit.loc[dataset].max()) if has_units else 0.01

    def pairs(self, dataset: str) -> list[Pair]:
        """Every pair of models, the recommended one against its strongest rival first."""
        if dataset not in self._pairs:
            order = self.order(dataset)
            pairs = [
                self._pair(a, b, (dataset, a), (dataset, b)) for a, b in combinations(order, 2)
            ]
            n_first = len(order) - 1
            self._pairs[dataset] = _adjusted(pairs[:n_first]) + _adjusted(pairs[n_first:])
        return self._pairs[dataset]

    def variant_pairs(self, base: str, test: str | None = None) -> dict[str, list[Pair]]:
        """By model, the leading variant against each other one that has the same target.

        They are compared at the headline partition, or else on the `test` table.
        """
        first = self.leading_variant(base)
        others = [
            name
            for name in self.study.variants_of(base)
            if name != first
            and self.data[name].target == self.data[first].target
            and self.data[name].classes == self.data[first].classes
            and (test is None or test in self.record.external.get(name, {}))
        ]
        found = {
            model: [
                self._pair(first, other, (first, model), (other, model), test)
                for other in others
                if model in self.order(other)
            ]
            for model in self.order(first)
        }
        return {model: _adjusted(pairs) for model, pairs in found.items()}

    def _pair(
        self,
        first: str,
        second: str,
        ours: tuple[str, str],
        theirs: tuple[str, str],
        test: str | None = None,
    ) -> Pair:
        if test is None:
            sides = [self._resamples(self.runs(*side)) for side in (ours, theirs)]
            own, other = (self.direction * self.merit.at[side] for side in (ours, theirs))
        else:
            sides = [self._on_test_table(*side, test, self.metric) for side in (ours, theirs)]
            own, other = (mean([each.score for each in side]) for side in sides)
        margin = float(round(self.direction * (own - other), paired.TIE_DIGITS))
        pair = Pair(first, second, (own, other), margin)
        differences = paired.differences(*sides)
        if differences and (estimate := paired.estimate(differences)):
            low, high = sorted(self.direction * end for end in estimate.interval())
            pair.test = estimate.compare(self.direction, self.negligible(ours[0]))
            pair.interval = low, high
        return pair

    @cached_property
    def normalised(self) -> pd.DataFrame:
        """Rows are (metric, data set)."""
        signs = {metric: describe(metric).direction for metric in self.study.metrics}
        return ranks.normalise(
            pd.concat({m: sign * self.means(m).loc[self.tables] for m, sign in signs.items()}),
            pd.concat({m: sign * self.baseline(m)[self.tables] for m, sign in signs.items()}),
        )


def summarise(resamples: list[paired.Resample], metric: str) -> Summarised:
    return mean([each.score for each in resamples]), _bounded(paired.estimate(resamples), metric)


def _bounded(estimate: paired.Estimate | None, metric: str) -> Interval | None:
    return estimate.score_interval(metric) if estimate else None


def _adjusted(pairs: list[Pair]) -> list[Pair]:
    p_values = paired.holm(np.array([pair.test.p if pair.test else 1 for pair in pairs]))
    for pair, p in zip(pairs, p_values, strict=True):
        if pair.test:
            pair.test.p = p
    return pairs
