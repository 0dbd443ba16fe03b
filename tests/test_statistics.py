"""Each statistic against an independent implementation."""

from itertools import permutations

import baycomp
import numpy as np
import pandas as pd
import pytest
import scikit_posthocs
from hypothesis import given
from hypothesis import strategies as st
from statsmodels.stats.multitest import multipletests

from bakeoff.analysis import paired, ranks
from bakeoff.study.loading import load_published
from benchmarks.false_alarms import false_alarms
from tests.helpers import ROOT

SEEDS = st.integers(0, 10**6)


def merit(seed, datasets=12, models=5):
    random = np.random.default_rng(seed)
    return pd.DataFrame(
        random.normal(np.arange(models) * random.random(), 1, (datasets, models))
    ).rename(columns=str)


@given(SEEDS)
def test_the_corrected_test_equals_baycomp(seed):
    first, second = np.random.default_rng(seed).normal([[0.82], [0.8]], 0.03, (2, 10))
    ours = paired.compare(first - second, 1 / 4, 0.01)
    expected = baycomp.two_on_single(first, second, rope=0.01, runs=2)
    assert (ours.better, ours.equal, ours.worse) == pytest.approx(expected)
    assert ours.p == pytest.approx(2 * min(baycomp.two_on_single(first, second, runs=2)))
    low, high = paired.interval(first - second, 1 / 4)
    assert (ours.p < 0.05) == (low > 0 or high < 0)


@given(st.lists(st.floats(0, 1), min_size=1, max_size=9))
def test_holm_equals_statsmodels(p_values):
    np.testing.assert_allclose(
        paired.holm(np.array(p_values)), multipletests(p_values, method="holm")[1]
    )


def test_equally_good_models_are_rarely_called_different():
    corrected, plain = false_alarms(seeds=10)
    assert corrected <= 0.07 < plain


def test_too_little_evidence_gives_no_p_value():
    assert paired.compare(np.array([0.1, 0.2]), 0.25, 0.01) is None
    assert paired.compare(np.full(5, 0.1), 0.25, 0.01) is None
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
def test_a_failure_never_improves_a_rank(seed):
    table = merit(seed)
    failed = np.random.default_rng(seed).random(table.shape) < 0.4
    assert (
        ranks.ranks(table.mask(failed)).to_numpy()[failed] >= ranks.ranks(table).to_numpy()[failed]
    ).all()


def test_normalised_scores_and_their_bootstrap():
    index = pd.MultiIndex.from_product([["m"], ["one", "two"]])
    table = pd.DataFrame({"a": [0.9, 0.6], "b": [0.7, 0.8], "c": [0.4, np.nan]}, index)
    normalised = ranks.normalise(table, pd.Series([0.5, 0.4], index))
    np.testing.assert_allclose(normalised, [[1, 0.5, -0.25], [0.5, 1, 0]])
    np.testing.assert_allclose(
        ranks.bootstrap_ranks(normalised), [[0.5, 0.5, 0], [0.5, 0.5, 0], [0, 0, 1]], atol=0.04
    )
