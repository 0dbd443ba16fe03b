"""FastGridSearchCV against GridSearchCV."""

import pickle

import numpy as np
import pytest
from lightgbm import LGBMClassifier
from scipy import sparse
from sklearn import ensemble
from sklearn.base import clone
from sklearn.compose import TransformedTargetRegressor
from sklearn.datasets import load_diabetes, load_wine
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score, make_scorer
from sklearn.model_selection import GridSearchCV, GroupKFold, ShuffleSplit, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler
from sklearn.svm import SVC
from xgboost import XGBClassifier

from bakeoff import FastGridSearchCV
from bakeoff.accelerate import forest
from bakeoff.accelerate.cross_validation import KernelMismatchWarning
from bakeoff.accelerate.families import FOREST, MLP, NEIGHBORS, PREFIXES

pytestmark = pytest.mark.filterwarnings("ignore")

X, y = load_wine(return_X_y=True, as_frame=True)
RF = RandomForestClassifier(5, random_state=0)
SIZES = {"n_estimators": [2, 7]}
NET = make_pipeline(
    StandardScaler(), MLPClassifier(max_iter=15, early_stopping=True, random_state=0)
)


def same_search(estimator, grid, X=X, y=y, fit=None, **options):
    ours, theirs = (
        kind(estimator, grid, **{"cv": 3} | options).fit(X, y, **(fit or {}))
        for kind in (FastGridSearchCV, GridSearchCV)
    )
    assert list(ours.cv_results_) == list(theirs.cv_results_)
    for key, expected in theirs.cv_results_.items():
        if "test_" in key or "train_" in key:
            np.testing.assert_array_equal(ours.cv_results_[key], expected, key)
    assert {k for k in vars(theirs) if k[0] != "_"} <= vars(ours).keys()
    if hasattr(theirs, "best_estimator_"):
        assert ours.best_index_ == theirs.best_index_
        assert type(ours.best_estimator_) is type(theirs.best_estimator_)
        np.testing.assert_array_equal(ours.predict(X), theirs.predict(X))
    return set(ours.engines_)


@pytest.mark.parametrize(
    ("estimator", "grid", "engine"),
    [
        (RF, SIZES | {"max_depth": [2, None], "max_features": ["sqrt", "log2", 5]}, FOREST),
        (RF, [SIZES, {"class_weight": ["balanced", {0: 5, 1: 1, 2: 1}]}], FOREST),
        (RF, SIZES | {"criterion": ["entropy"], "max_samples": [0.5, None]}, PREFIXES),
        (RF, SIZES | {"class_weight": ["balanced_subsample"]}, PREFIXES),
        (
            NET,
            {
                "mlpclassifier__alpha": [0.001, 1],
                "mlpclassifier__hidden_layer_sizes": [(8,), (40, 30)],
            },
            MLP,
        ),
        (NET, {"mlpclassifier__solver": ["sgd", "lbfgs"]}, "library"),
        (ensemble.ExtraTreesClassifier(random_state=0), SIZES, PREFIXES),
        (ensemble.BaggingClassifier(max_features=0.5, random_state=0), SIZES, PREFIXES),
        (ensemble.AdaBoostClassifier(random_state=0), SIZES, PREFIXES),
        (ensemble.GradientBoostingClassifier(subsample=0.7, random_state=0), SIZES, PREFIXES),
        (
            LGBMClassifier(verbose=-1, n_jobs=1, colsample_bytree=0.5, random_state=0),
            SIZES,
            PREFIXES,
        ),
        (
            LGBMClassifier(verbose=-1, n_jobs=1, boosting_type="dart", random_state=0),
            SIZES,
            "library",
        ),
        (LGBMClassifier(verbose=-1, n_jobs=1, max_iter=7), SIZES, "library"),
        (XGBClassifier(n_jobs=1, subsample=0.7, random_state=0), SIZES, PREFIXES),
        (
            KNeighborsClassifier(),
            {"n_neighbors": [1, 4, 9], "weights": ["uniform", "distance"]},
            NEIGHBORS,
        ),
    ],
)
@pytest.mark.parametrize("labels", [y, y.clip(upper=1)], ids=["three classes", "two"])
def test_each_family(estimator, grid, engine, labels):
    if labels.max() == 1 and isinstance(grid, list):
        grid = [SIZES, {"class_weight": [{0: 5, 1: 1}]}]
    scoring = ["accuracy", "neg_log_loss", "roc_auc_ovo"]
    assert same_search(
        estimator, grid, y=labels, scoring=scoring, refit="neg_log_loss", return_train_score=True
    ) == {engine}


@pytest.mark.parametrize(
    "kind", ["RandomForest", "ExtraTrees", "Bagging", "AdaBoost", "GradientBoosting"]
)
def test_regression_ensembles(kind):
    estimator = getattr(ensemble, f"{kind}Regressor")(random_state=0)
    assert same_search(estimator, SIZES, *load_diabetes(return_X_y=True)) == {PREFIXES}


def test_a_network_on_a_scaled_target():
    net = MLPRegressor(hidden_layer_sizes=8, max_iter=20, early_stopping=True, random_state=0)
    estimator = TransformedTargetRegressor(net, transformer=StandardScaler())
    assert same_search(
        estimator, {"regressor__alpha": [0.01, 1]}, *load_diabetes(return_X_y=True)
    ) == {MLP}


@pytest.mark.parametrize("width", [3, 20], ids=["tree", "brute force"])
def test_neighbours_at_equal_distances(width):
    random = np.random.default_rng(0)
    grid = {"n_neighbors": [1, 2, 5, 16], "weights": ["uniform", "distance"]}
    table, labels = random.integers(0, 3, (600, width)).astype(float), random.integers(0, 3, 600)
    assert same_search(KNeighborsClassifier(), grid, table, labels, scoring="neg_log_loss") == {
        NEIGHBORS
    }


def test_pipelines_with_searched_steps():
    grid = [
        {"scale": [StandardScaler(), MinMaxScaler(), "passthrough"], "model__max_depth": [1, 3]},
        {"model": [LogisticRegression(), SVC()], "model__C": [0.1, 1]},
    ]
    pipeline = Pipeline([("scale", StandardScaler()), ("model", RF)])
    assert same_search(pipeline, grid, y=(y == 1), scoring=["roc_auc", "f1"], refit="f1") == {
        FOREST,
        "library",
    }


@pytest.mark.parametrize(
    "options",
    [
        {"cv": ShuffleSplit(2, random_state=0)},
        {"cv": GroupKFold(3), "fit": {"groups": np.arange(len(y)) % 7}},
        {"cv": [(np.arange(100), np.arange(100, 178))], "scoring": "neg_log_loss"},
        {"n_jobs": 2},
        {"refit": False, "scoring": ["accuracy", "f1_macro"]},
        {"refit": lambda results: 0},
        {"y": y.map({0: "é", 1: "b c", 2: "é"}), "scoring": make_scorer(f1_score, pos_label="b c")},
        {"X": X.to_numpy().tolist(), "y": list(y)},
    ],
)
def test_options_of_grid_search(options):
    assert same_search(RF, SIZES, **options) == {FOREST}


def test_what_predictions_cannot_answer_goes_to_the_estimator():
    def depth(model, X, y):
        return model.estimators_[-1].get_depth()

    assert same_search(NET, {"mlpclassifier__hidden_layer_sizes": [1, (4, 1)]}) == {"library"}
    assert same_search(NET, {"mlpclassifier__alpha": [1]}, X=X[["hue"]]) == {"library"}
    assert same_search(RF, SIZES, scoring=depth) == {"library"}
    assert same_search(RF, SIZES, fit={"sample_weight": np.arange(len(y)) % 3}) == {"library"}
    assert same_search(RF, SIZES, X=sparse.csr_array(X)) == {PREFIXES}
    assert same_search(NET, {"mlpclassifier__alpha": [1]}, X=X.astype("float32")) == {"library"}


def test_failing_candidates():
    same_search(RF, {"max_depth": [-1, 2]})
    same_search(RF, {"max_depth": [-1, 2]}, error_score=0)
    with pytest.raises(ValueError, match="max_depth"):
        FastGridSearchCV(RF, {"max_depth": [-1, 2]}, error_score="raise").fit(X, y)
    with pytest.raises(ValueError, match="All the 5 fits failed"):
        FastGridSearchCV(RF, {"max_depth": [-1]}).fit(X, y)


def test_an_option_unknown_to_the_kernel_is_never_ignored(monkeypatch):
    original = RandomForestClassifier.get_params
    assert forest.share_key(RF) is not None
    monkeypatch.setattr(
        RandomForestClassifier, "get_params", lambda *a, **k: original(*a, **k) | {"novel": 1}
    )
    assert forest.share_key(RF) is None


def test_a_kernel_that_disagrees_is_not_used(monkeypatch):
    monkeypatch.setattr(forest, "_MAX_INT", 12345)
    with pytest.warns(KernelMismatchWarning):
        assert same_search(RF, SIZES) == {PREFIXES}


def test_it_is_an_ordinary_estimator():
    ours, theirs = FastGridSearchCV(RF, SIZES, cv=2), GridSearchCV(RF, SIZES, cv=2)
    assert ours.get_params().keys() == theirs.get_params().keys()
    np.testing.assert_array_equal(
        cross_val_score(ours, X, y, cv=2), cross_val_score(theirs, X, y, cv=2)
    )
    restored = pickle.loads(pickle.dumps(clone(ours).fit(X, y)))
    assert restored.score(X, y) == theirs.fit(X, y).score(X, y)
