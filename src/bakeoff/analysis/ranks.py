"""Comparing models across data sets, after Demšar (2006).

`merit` has a row per data set and a column per model. Higher is better, and NaN means a failure.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import stats

from bakeoff.analysis.paired import LEVEL, TIE_DIGITS

FEWEST_DATASETS = 5
_BOOTSTRAPS = 1000


def ranks(merit: pd.DataFrame) -> pd.DataFrame:
    """1 is best, ties share their mean rank, and whatever failed ties for last."""
    return merit.round(TIE_DIGITS).rank(axis=1, ascending=False, na_option="bottom")


def win_shares(merit: pd.DataFrame) -> pd.DataFrame:
    """The share of data sets on which the row's model beats the column's; a tie counts half."""
    places = ranks(merit).to_numpy()
    shares = (1 + np.sign(places[:, None, :] - places[:, :, None]).mean(axis=0)) / 2
    return pd.DataFrame(shares, merit.columns, merit.columns)


@dataclass
class RankTest:
    name: str
    p: float
    critical_difference: float
    mean_ranks: pd.Series

    def differ(self, one: str, other: str) -> bool:
        """The one judgement that both the text and the diagram use."""
        gap = abs(self.mean_ranks[one] - self.mean_ranks[other])
        return bool(self.p < LEVEL and gap > self.critical_difference)

    def cliques(self) -> list[list[str]]:
        """The longest runs of models, in rank order, of which no two differ."""
        names = list(self.mean_ranks.index)
        runs = [
            [n for n in names[at:] if not self.differ(first, n)] for at, first in enumerate(names)
        ]
        return [
            r for at, r in enumerate(runs) if len(r) > 1 and (not at or r[-1] != runs[at - 1][-1])
        ]


def rank_test(merit: pd.DataFrame) -> RankTest | None:
    """Friedman's test with Nemenyi's post-hoc test, or for two models the sign test."""
    n_datasets, n_models = merit.shape
    if n_datasets < FEWEST_DATASETS or n_models < 2:
        return None
    places = ranks(merit)
    means = places.mean().sort_values(kind="stable")
    if (places.nunique(axis=1) == 1).all():
        return RankTest("Friedman test", 1.0, np.inf, means)
    if n_models == 2:
        signs = np.sign(places.iloc[:, 1] - places.iloc[:, 0])
        half = int((signs == 0).sum()) // 2  # ties are split evenly, and an odd one is left out
        p = stats.binomtest(
            int((signs > 0).sum()) + half, int((signs != 0).sum()) + 2 * half
        ).pvalue
        return RankTest("sign test", p, 0.0, means)
    q = stats.studentized_range.ppf(1 - LEVEL, n_models, np.inf) / np.sqrt(2)
    spread = np.sqrt(n_models * (n_models + 1) / (6 * n_datasets))
    return RankTest(
        "Friedman test", stats.friedmanchisquare(*places.to_numpy().T).pvalue, q * spread, means
    )


def normalise(merit: pd.DataFrame, baseline: pd.Series) -> pd.DataFrame:
    """Per row, 0 is the baseline and 1 the best model (Caruana and Niculescu-Mizil 2006).

    A row on which no model beats the baseline has no scale and is left out. A failure scores
    as the baseline or the worst model, whichever is lower.
    """
    span = merit.max(axis=1) - baseline
    scaled = merit.sub(baseline, axis=0).div(span, axis=0)[span > 0]
    return scaled.mask(scaled.isna(), scaled.min(axis=1).clip(upper=0), axis=0)


def bootstrap_ranks(normalised: pd.DataFrame) -> pd.DataFrame:
    """How often each model takes each place, resampling the index's data sets and metrics."""
    random = np.random.default_rng(0)
    codes = [pd.factorize(normalised.index.get_level_values(at))[0] for at in (0, 1)]
    weights = np.ones((_BOOTSTRAPS, len(normalised)))
    for code in codes:
        n = code.max() + 1
        weights *= random.multinomial(n, np.full(n, 1 / n), _BOOTSTRAPS)[:, code]
    totals = (weights[weights.any(axis=1)] @ normalised.to_numpy()).round(10)
    first, last = (stats.rankdata(-totals, method, axis=1)[..., None] for method in ("min", "max"))
    places = np.arange(1, normalised.shape[1] + 1)
    shares = ((first <= places) & (places <= last)) / (last - first + 1)
    return pd.DataFrame(shares.mean(axis=0), normalised.columns, places)
