"""Shared work gives the library's scores on any build, and finishes wherever the library does."""

from fractions import Fraction

import numpy as np
import pytest
from lightgbm import LGBMRegressor
from numba import njit
from sklearn import config_context
from sklearn.compose import TransformedTargetRegressor
from sklearn.datasets import make_classification
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler
from sklearn.utils.estimator_checks import check_estimator
from xgboost import XGBClassifier

from bakeoff import FastGridSearchCV
from bakeoff.accelerate import forest, intrinsics, prefixes
from bakeoff.accelerate.cross_validation import AccelerationWarning

pytestmark = pytest.mark.filterwarnings("ignore")
X, y = make_classification(120, 5, random_state=0)
FOREST = RandomForestClassifier(random_state=0)


def assert_same_scores(estimator, grid, **options):
    ours, theirs = (
        kind(estimator, grid, cv=3, **options).fit(X, y)
        for kind in (FastGridSearchCV, GridSearchCV)
    )
    np.testing.assert_array_equal(*(each.cv_results_["mean_test_score"] for each in (ours, theirs)))
    return ours


@pytest.mark.parametrize(
    ("estimator", "name", "scoring"),
    [
        (XGBClassifier(rate_drop=0.3, n_jobs=1), "n_estimators", "neg_log_loss"),
        (
            Pipeline([("f", FunctionTransformer(lambda X: X + 1)), ("m", FOREST)]),
            "m__n_estimators",
            None,
        ),
        (
            LGBMRegressor(objective=lambda y, p: (p - y, 1 + 0 * y), verbose=-1, n_jobs=1),
            "n_estimators",
            None,
        ),
        (Pipeline([("unseen", OneHotEncoder()), ("m", FOREST)]), "m__n_estimators", None),
    ],
)
def test_awkward_estimators(estimator, name, scoring):
    assert_same_scores(estimator, {name: [3, 12]}, scoring=scoring)


def test_a_transformed_target_under_pandas_output():
    model = TransformedTargetRegressor(
        RandomForestRegressor(random_state=0), transformer=StandardScaler()
    )
    with config_context(transform_output="pandas"):
        assert_same_scores(model, {"regressor__n_estimators": [3, 6]})


def test_the_self_check_catches_what_an_allow_list_lets_through(monkeypatch):
    first = prefixes._respond_with_first
    monkeypatch.setattr(prefixes, "_respond_with_first", lambda m, n, *rest: first(m, n - 1, *rest))
    with pytest.warns(AccelerationWarning, match="prefixes disagrees"):
        assert_same_scores(
            XGBClassifier(n_jobs=1), {"n_estimators": [3, 9]}, scoring="neg_log_loss"
        )


def test_a_fused_multiply_add_rounds_once():
    fused = njit(lambda a, b, c: intrinsics.multiply_add(a, b, c))
    for a, b, c in np.random.default_rng(0).normal(size=(50, 3)):
        assert fused(a, b, c) == float(Fraction(a) * Fraction(b) + Fraction(c))


@pytest.mark.parametrize("fused", [False, True, None])
def test_the_kernel_follows_the_librarys_rounding(monkeypatch, request, fused):
    def emulated(model, X, y):
        said = forest.grow([model], X, y, [X], bool(fused))[0].predictions[0]
        return said.responses["predict_proba"] + (1e-16 if fused is None else 0)

    monkeypatch.setattr(forest, "_library_probabilities", emulated)
    forest.library_fuses.cache_clear()
    request.addfinalizer(forest.library_fuses.cache_clear)
    if fused is not None:
        assert forest.library_fuses() is fused
        return
    with pytest.warns(AccelerationWarning, match="rounds its splits"):
        assert_same_scores(FOREST, {"n_estimators": [3, 6]})


def test_kernels_compile_where_no_cache_can_be_written():
    scope = {}
    exec("def double(x): return 2 * x", scope)  # with no file, Numba has nowhere to cache it
    assert intrinsics.compiled()(scope["double"])(4) == 8


@pytest.mark.parametrize(
    ("estimator", "grid"),
    [
        (FOREST, {"n_estimators": [2, 4]}),
        (Pipeline([("s", StandardScaler()), ("m", LogisticRegression())]), {"m__C": [0.1, 1]}),
    ],
)
def test_scikit_learns_estimator_checks_pass_where_they_do_for_grid_search(estimator, grid):
    ours, theirs = (
        {
            each["check_name"]
            for each in check_estimator(kind(estimator, grid, cv=2), on_fail=None)
            if each["status"] == "failed"
        }
        for kind in (FastGridSearchCV, GridSearchCV)
    )
    assert ours <= theirs
