"""Each statistic against an independent implementation."""

from itertools import permutations
from unittest.mock import patch

import baycomp
import numpy as np
import pandas as pd
import pytest
import scikit_posthocs
from hypothesis import given
from hypothesis import strategies as st
from statsmodels.stats.multitest import multipletests

from bakeoff.analysis import paired, ranks
from bakeoff.analysis.influence import influences
from bakeoff.models.calibration import Adjustment
from bakeoff.scoring import metrics
from bakeoff.scoring.catalogue import METRICS, describe
from bakeoff.scoring.confusion import FORMULAS, counts
from bakeoff.scoring.predictions import Predictions, from_probabilities
from bakeoff.study.loading import load_published
from benchmarks.uncertainty import simulate
from tests.helpers import ROOT

SEEDS = st.integers(0, 10**6)


def merit(seed, datasets=12, models=5):
    random = np.random.default_rng(seed)
    return pd.DataFrame(
        random.normal(np.arange(models) * random.random(), 1, (datasets, models))
    ).rename(columns=str)


def folds(scores, rows=20):
    """Scores on disjoint rows whose own spread is not known."""
    return [
        paired.Resample(
            score, np.empty(0), at * rows + np.arange(rows), np.full(rows, at), 4 * rows
        )
        for at, score in enumerate(scores)
    ]


@given(SEEDS)
def test_the_corrected_test_equals_baycomp(seed):
    first, second = np.random.default_rng(seed).normal([[0.82], [0.8]], 0.03, (2, 10))
    estimate = paired.estimate(paired.differences(folds(first), folds(second)))
    ours = estimate.compare(1, 0.01)
    expected = baycomp.two_on_single(first, second, rope=0.01, runs=2)
    assert (ours.better, ours.equal, ours.worse) == pytest.approx(expected)
    assert ours.p == pytest.approx(2 * min(baycomp.two_on_single(first, second, runs=2)))
    low, high = estimate.interval()
    assert (ours.p < 0.05) == (low > 0 or high < 0)


def test_resamples_with_the_same_test_rows_count_once():
    once = folds([0.69, 0.86, 0.8, 0.75])
    assert paired.estimate(once * 3).interval() == pytest.approx(paired.estimate(once).interval())


@pytest.mark.parametrize(
    "metric", [name for name in METRICS if name not in ("lift", "break_even", "rms")]
)
def test_a_scores_variance_is_its_bootstraps(metric):
    random = np.random.default_rng(0)
    signal = random.normal(size=400)
    y, said = signal + random.normal(size=400), Predictions({"predict": signal})
    if describe(metric).task == "classification":
        chances = 1 / (1 + np.exp(0.5 - 1.7 * signal))
        y = (y > 0.5).astype(int)
        said = from_probabilities(np.column_stack([1 - chances, chances]), np.arange(2))
    draws = random.integers(400, size=(500, 400))
    expected = np.std([metrics.score(metric, said.take(rows), y[rows]) for rows in draws])
    terms = influences(metric, said, y, np.arange(400))
    # With no formula, 30 batches estimate a deviation to within about 13%.
    assert np.sqrt(terms @ terms) == pytest.approx(expected, rel=0.3 if metric == "brier" else 0.1)


def test_the_sign_test_splits_ties_and_failures_share_their_rank():
    table = pd.DataFrame({"a": [1] * 6 + [0] * 14, "b": 0})
    assert ranks.rank_test(table).p == pytest.approx(0.263, abs=0.0005)
    assert list(ranks.ranks(pd.DataFrame([[0.9, np.nan, np.nan]])).iloc[0]) == [1, 2.5, 2.5]


@given(st.lists(st.floats(0, 1), min_size=1, max_size=9))
def test_holm_equals_statsmodels(p_values):
    with patch("gc.collect"):  # statsmodels collects on every call, which takes most of a second
        expected = multipletests(p_values, method="holm")[1]
    np.testing.assert_allclose(paired.holm(np.array(p_values)), expected)


def test_equally_good_models_are_rarely_called_different():
    for grouped in (False, True):
        found = simulate("accuracy", grouped, "3 seeds", lead=False, n_studies=300)
        assert found.called <= 0.065
        assert found.covered >= 0.92


def test_too_little_evidence_gives_no_p_value():
    assert paired.estimate(folds([0.1, 0.2])) is None
    assert paired.estimate(folds([0.1] * 5)) is None
    assert ranks.rank_test(merit(0, datasets=4)) is None


@pytest.mark.parametrize("seed", range(8))
def test_nemenyi_equals_scikit_posthocs_and_the_diagram_follows_it(seed):
    table = merit(seed)
    test, expected = ranks.rank_test(table), scikit_posthocs.posthoc_nemenyi_friedman(table)
    for one, other in permutations(table, 2):
        assert test.differ(one, other) == (test.p < 0.05 and expected.at[one, other] < 0.05)
        assert test.differ(one, other) != any(
            {one, other} <= set(clique) for clique in test.cliques()
        )


def test_demsars_critical_difference():
    assert ranks.rank_test(merit(0, datasets=14, models=4)).critical_difference == pytest.approx(
        1.25, abs=0.005
    )


def test_the_posts_table_gives_ranks_and_wins_equal_to_counting():
    scores = {}
    for dataset, _, model, (value, *_), _ in load_published(
        ROOT / "studies/published/inflammatix.yaml"
    ).rows:
        scores.setdefault(dataset, {})[model] = value
    table = pd.DataFrame(scores).T
    assert table.shape == (11, 6)

    def wins(one, other):
        return (
            sum((row[one] > row[other]) + (row[one] == row[other]) / 2 for row in scores.values())
            / 11
        )

    for model in table:
        rivals = [other for other in table if other != model]
        assert ranks.ranks(table)[model].mean() == pytest.approx(
            1 + sum(wins(other, model) for other in rivals)
        )
        assert list(ranks.win_shares(table).loc[model, rivals]) == pytest.approx(
            [wins(model, other) for other in rivals]
        )
    assert ranks.ranks(table).mean().idxmin() == "nn"  # as the post concludes


@given(SEEDS)
def test_a_failure_ranks_below_all_that_finished(seed):
    table = merit(seed)
    failed = np.random.default_rng(seed).random(table.shape) < 0.4
    places = ranks.ranks(table.mask(failed))
    assert not (places.where(failed).min(axis=1) <= places.mask(failed).max(axis=1)).any()
    assert (places.sum(axis=1) == 15).all()


def test_normalised_scores_and_their_bootstrap():
    index = pd.MultiIndex.from_product([["m"], ["one", "two"]])
    table = pd.DataFrame({"a": [0.9, 0.6], "b": [0.7, 0.8], "c": [0.4, np.nan]}, index)
    normalised = ranks.normalise(table, pd.Series([0.5, 0.4], index))
    np.testing.assert_allclose(normalised, [[1, 0.5, -0.25], [0.5, 1, 0]])
    np.testing.assert_allclose(
        ranks.bootstrap_ranks(normalised), [[0.5, 0.5, 0], [0.5, 0.5, 0], [0, 0, 1]], atol=0.04
    )


@pytest.mark.parametrize("metric", [*FORMULAS, "jaccard"])
def test_no_cutoff_scores_better_than_the_tuned_one(metric):
    random = np.random.default_rng(0)
    chances = random.integers(1, 10, 300) / 10
    y = (random.random(300) < chances**3).astype(int)
    raw = from_probabilities(np.column_stack([1 - chances, chances]), np.arange(2))

    def score_at(cutoff):
        return metrics.score(metric, Adjustment("none", cutoff, metric).fit(raw, y).apply(raw), y)

    cutoffs = np.unique(chances)
    scores = [score_at(cutoff) for cutoff in cutoffs]
    assert score_at("tuned") == np.nanmax(scores)
    if metric in FORMULAS:  # the lowest cut-off flags every row, which leaves some undefined
        np.testing.assert_allclose(FORMULAS[metric](*counts(y, chances, cutoffs[1:])), scores[1:])
