"""Pairs of models across data sets: wins and losses, Wilcoxon's test, and Elo ratings."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import stats

from bakeoff.analysis.paired import TIE_DIGITS, holm
from bakeoff.analysis.ranks import FEWEST_DATASETS, ranks

_BOOTSTRAPS = 200


@dataclass
class Duel:
    other: str
    wins: int
    ties: int
    losses: int
    # Holm-adjusted, over the data sets on which both finished.
    p: float | None


def duels(merit: pd.DataFrame, focus: str, *, relative: bool) -> list[Duel]:
    """Scores that have units are compared `relative` to their size on each data set."""
    places, found = ranks(merit), []
    for other in merit.columns.drop(focus):
        signs = np.sign(places[other] - places[focus])
        gaps = merit[focus] - merit[other]
        if relative:
            gaps /= (merit[focus].abs() + merit[other].abs()) / 2
        gaps = gaps.dropna().round(TIE_DIGITS)
        p = None
        if len(gaps) >= FEWEST_DATASETS:
            p = stats.wilcoxon(gaps, zero_method="zsplit").pvalue if gaps.any() else 1.0
        wins, ties, losses = (int((signs == sign).sum()) for sign in (1, 0, -1))
        found.append(Duel(other, wins, ties, losses, p))
    adjusted = holm(np.array([1 if duel.p is None else duel.p for duel in found]))
    for duel, p in zip(found, adjusted, strict=True):
        duel.p = None if duel.p is None else p
    return found


def elo_ratings(merit: pd.DataFrame) -> pd.DataFrame:
    """Bradley-Terry ratings with a mean of 1000, and 95% bounds from resampling the data sets.

    400 points are odds of ten to one. Each pair also has one tie, so that ratings stay finite.
    """
    places = ranks(merit).to_numpy()
    wins = (1 + np.sign(places[:, None, :] - places[:, :, None])) / 2
    n = len(places)
    counts = np.vstack(
        [np.ones(n), np.random.default_rng(0).multinomial(n, [1 / n] * n, _BOOTSTRAPS)]
    )
    totals = (np.tensordot(counts, wins, 1) + 0.5).sum(axis=2)
    strengths = np.ones(totals.shape)
    for _ in range(2000):  # Zermelo's iteration; a model's tie with itself cancels out
        strengths = totals / ((n + 1) / (strengths[:, :, None] + strengths[:, None, :])).sum(axis=2)
    ratings = 400 * np.log10(strengths)
    ratings += 1000 - ratings.mean(axis=1, keepdims=True)
    low, high = np.quantile(ratings[1:], [0.025, 0.975], axis=0)
    if n < FEWEST_DATASETS:  # so few can be resampled in too few ways
        low = high = np.nan
    table = pd.DataFrame({"rating": ratings[0], "low": low, "high": high}, merit.columns)
    return table.sort_values("rating", ascending=False, kind="stable")
