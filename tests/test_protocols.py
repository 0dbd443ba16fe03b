"""Whole studies against the same thing written with scikit-learn."""

import json
from importlib.util import find_spec

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics as sk
from sklearn import model_selection as ms
from sklearn.calibration import CalibratedClassifierCV
from sklearn.datasets import load_breast_cancer, load_diabetes, load_wine
from sklearn.decomposition import PCA
from sklearn.ensemble import RandomForestClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from bakeoff.models.catalogue import CATALOGUE
from bakeoff.report.published import Publication
from bakeoff.report.report_data import ReportData
from bakeoff.scoring.catalogue import break_even, lift, rms
from tests.helpers import SHARED, needs_shared, patients, run_stages, small_study

pytestmark = [pytest.mark.usefixtures("here"), pytest.mark.filterwarnings("ignore")]
FOLDS = ms.StratifiedKFold(3, shuffle=True, random_state=1)
GRID = {"n_estimators": [3, 9], "max_depth": [1, None]}
FOREST = ms.GridSearchCV(RandomForestClassifier(random_state=1), GRID, cv=FOLDS)


def data(loader, step=1):
    frame = loader(as_frame=True).frame.rename(columns={"target": "outcome"})[::step]
    return frame, np.ascontiguousarray(frame.iloc[:, :-1]), frame.outcome.to_numpy()


def holdout(X, y):
    return ms.train_test_split(X, y, train_size=0.8, stratify=y, random_state=1)


@pytest.mark.parametrize("search", ["fast", "plain"])
def test_a_holdout(search):
    frame, X, y = data(load_wine)
    results = run_stages(
        small_study(frame, models={"rf": {"grid": GRID}}, search=search, metrics=["roc_auc", "f1"])
    )
    X_train, X_test, y_train, y_test = holdout(X, y)
    run, expected = results.runs.iloc[0], FOREST.fit(X_train, y_train)
    assert json.loads(run.params) == expected.best_params_
    assert list(results.candidates.val_accuracy) == list(expected.cv_results_["mean_test_score"])
    assert (run.train_accuracy, run.val_accuracy, run.test_accuracy) == (
        expected.score(X_train, y_train),
        expected.best_score_,
        expected.score(X_test, y_test),
    )
    assert run.test_roc_auc == pytest.approx(
        sk.roc_auc_score(y_test, expected.predict_proba(X_test), multi_class="ovo")
    )
    assert run.test_f1 == sk.f1_score(y_test, expected.predict(X_test), average="macro")
    assert (set(results.candidates.engine) == {"library"}) == (search == "plain")
    assert results.baseline.test_accuracy[0] == np.mean(y_test == 1)


def test_nested_and_optimistic_cross_validation():
    frame, X, y = data(load_wine)
    results = run_stages(
        small_study(frame, models={"rf": {"grid": GRID}}, partitions=["all", "cv5"])
    )
    outer = ms.cross_validate(FOREST, X, y, cv=ms.StratifiedKFold(5, shuffle=True, random_state=1))
    assert list(results.scores.query("part == 'test'").score) == list(outer["test_score"])
    optimistic, nested = results.runs.itertuples()
    assert nested.test_accuracy == outer["test_score"].mean()
    assert optimistic.val_accuracy == FOREST.fit(X, y).best_score_
    assert np.isnan([optimistic.train_accuracy, optimistic.test_accuracy]).all()


def test_leave_one_out():
    frame, X, y = data(load_wine, 5)
    results = run_stages(
        small_study(
            frame, models={"rf": {"grid": GRID}, "pca_nn": {"grid": {}}}, partitions=["loo"]
        )
    )
    net = MLPClassifier(
        (26, 13),
        early_stopping=True,
        learning_rate_init=0.01,
        batch_size=32,
        max_iter=500,
        random_state=1,
    )
    for name, model in (("rf", FOREST), ("pca_nn", make_pipeline(StandardScaler(), PCA(13), net))):
        expected = ms.cross_val_predict(model, X, y, cv=ms.LeaveOneOut(), method="predict_proba")
        ours = results.predictions_of(model=name).query("part == 'test'")
        np.testing.assert_array_equal(ours.filter(like="probability"), expected)
        assert results.runs.set_index("model").test_accuracy[name] == np.mean(
            expected.argmax(axis=1) == y
        )


def test_regression_picks_the_lowest_error():
    frame, X, y = data(load_diabetes)
    alphas = [0.1, 30, 1e5]
    run = run_stages(
        small_study(
            frame,
            models={"ridge": {"grid": {"alpha": alphas}}},
            metric="rmse",
            metrics=["r2", "neg_mean_absolute_error"],
        )
    ).runs.iloc[0]
    X_train, X_test, y_train, y_test = ms.train_test_split(X, y, train_size=0.8, random_state=1)
    search = ms.GridSearchCV(
        make_pipeline(StandardScaler(), Ridge()),
        {"ridge__alpha": alphas},
        scoring="neg_root_mean_squared_error",
        cv=ms.KFold(3, shuffle=True, random_state=1),
    ).fit(X_train, y_train)
    guess = search.predict(X_test)
    assert run.val_rmse == pytest.approx(-search.best_score_)
    assert run.test_r2 == pytest.approx(sk.r2_score(y_test, guess))
    assert run.test_neg_mean_absolute_error == pytest.approx(-sk.mean_absolute_error(y_test, guess))


def test_random_search_draws_as_scikit_learn_does():
    from scipy.stats import loguniform

    frame, X, y = data(load_breast_cancer)
    model = {"random": {"C": {"loguniform": [0.01, 100]}}, "budget": 4}
    results = run_stages(
        small_study(frame, models={"svm": model}, metric="roc_auc", partitions=["all"])
    )
    search = ms.RandomizedSearchCV(
        make_pipeline(StandardScaler(), SVC()),
        {"svc__C": loguniform(0.01, 100)},
        n_iter=4,
        scoring="roc_auc",
        cv=FOLDS,
        random_state=1,
    ).fit(X, y)
    assert list(results.candidates.val_roc_auc) == list(search.cv_results_["mean_test_score"])


@pytest.mark.parametrize(("ours", "theirs"), [("platt", "sigmoid"), ("isotonic", "isotonic")])
@pytest.mark.parametrize("loader", [load_breast_cancer, load_wine])
def test_calibration(loader, ours, theirs):
    frame, X, y = data(loader)
    results = run_stages(small_study(frame, models={"svm": {"grid": {}}}, calibration=[ours]))
    X_train, X_test, y_train, _ = holdout(X, y)
    model = CalibratedClassifierCV(
        make_pipeline(StandardScaler(), SVC()), method=theirs, cv=FOLDS, ensemble=False
    )
    found = results.predictions.query("part == 'test'").filter(like="probability")
    np.testing.assert_allclose(found, model.fit(X_train, y_train).predict_proba(X_test), atol=1e-6)


def test_each_metric_selects_on_one_validation_set():
    frame, X, y = data(load_breast_cancer)
    sizes = [0.0001, 0.03, 1000]
    study = small_study(
        frame,
        models={"lr": {"grid": {"C": sizes}}},
        validation=0.25,
        select="each_metric",
        metric="recall",
        metrics=["log_loss"],
        calibration=["none", "platt"],
    )
    run = run_stages(study).runs.iloc[0]
    X_train, X_test, y_train, y_test = holdout(X, y)
    fit, held = map(
        np.sort,
        ms.train_test_split(
            np.arange(len(y_train)), train_size=0.75, stratify=y_train, random_state=1
        ),
    )
    models = []
    for C in sizes:
        model = make_pipeline(StandardScaler(), LogisticRegression(C=C, max_iter=1000)).fit(
            X_train[fit], y_train[fit]
        )
        models += [
            model,
            CalibratedClassifierCV(FrozenEstimator(model)).fit(X_train[held], y_train[held]),
        ]
    winners = []
    for column, name, sign in (("test_recall", "recall", 1), ("test_log_loss", "neg_log_loss", -1)):
        scorer = sk.get_scorer(name)
        winners.append(int(np.argmax([scorer(m, X_train[held], y_train[held]) for m in models])))
        assert run[column] == pytest.approx(sign * scorer(models[winners[-1]], X_test, y_test))
    assert winners[0] != winners[1]


def test_cutoffs():
    frame = patients(600)
    frame.loc[(frame.outcome == "ill") & (frame.index % 4 > 0), "outcome"] = "well"
    models = {
        "lr": {},
        "fixed": {"learner": "lr", "cutoff": 0.2},
        "tuned": {"learner": "lr", "cutoff": "tuned"},
    }
    results = run_stages(small_study(frame, {"positive": ["ill"]}, models=models, metric="f1"))
    runs = results.runs.set_index("model")
    for name in ("fixed", "tuned"):
        rows = results.predictions_of(model=name).query("part == 'test'")
        assert list(rows.predicted == "ill") == list(
            rows["probability ill"] >= json.loads(runs.params[name])["cutoff"]
        )
    assert runs.test_f1["tuned"] > runs.test_f1["lr"] + 0.1


def test_metrics_of_our_own():
    y, scores = np.array([1, 0, 1, 1, 0, 0, 0, 0]), np.arange(8.0)[::-1]
    assert lift(y, scores) == pytest.approx(0.5 / 0.375)
    assert break_even(y, scores) == pytest.approx(2 / 3)
    assert lift(y, 0 * scores) == pytest.approx(1)
    assert rms(y, scores / 7) == pytest.approx(np.sqrt(sk.brier_score_loss(y, scores / 7)))


@pytest.mark.parametrize(
    ("name", "task"),
    [
        (n, t)
        for n, e in CATALOGUE.items()
        for t, path in (("classes", e.classifier), ("quantity", e.regressor))
        if path and n != "ensemble"
    ],
)
def test_every_learner_learns_from_every_kind_of_column(name, task):
    entry = CATALOGUE[name]
    if entry.package and not find_spec(entry.package):
        pytest.skip(f"{entry.package} is not installed")
    frame = patients(400)
    if task == "quantity":
        frame["outcome"] = 1000 * (frame.age + 20 * (frame.ward == "south") + frame.dose.fillna(50))
    # Both ends of each default range, on a tenth of the trees.
    grid = {key: [values[0], values[-1]] for key, values in entry.grid.items()}
    grid |= {"n_estimators": [20, 60]} if "n_estimators" in grid else {}
    study = small_study(
        frame,
        models={name: {"grid": grid}},
        metric="roc_auc" if task == "classes" else "r2",
        folds=2,
    )
    results = run_stages(study)
    assert results.candidates.error.isna().all()
    assert results.runs.iloc[0, -1] > 0.6
    pd.testing.assert_frame_equal(
        run_stages(study | {"name": "plain", "search": "plain"}).runs,
        results.runs,
        check_exact=True,
    )


@needs_shared
@pytest.mark.parametrize("dataset", ["beed", "student"])
def test_the_papers_smallest_partition(dataset):
    others = dict.fromkeys({"beed", "student", "poker"} - {dataset})
    subject = ReportData(
        run_stages(
            {
                "extends": str(SHARED / "studies/paper-offline.yaml"),
                "partitions": [0.2],
                "datasets": others,
            }
        )
    )
    figures = Publication(subject).figures
    assert len(figures) == 9
    for (_, _, model, column), published in figures.items():
        ours = subject.means(part=column.partition("_")[0]).at[dataset, model]
        assert abs(ours - published.value) <= (
            0.006 if (dataset, model) == ("beed", "rf") else 0.00005 + 1e-12
        )


def test_an_svms_multiclass_auroc_is_the_one_it_was_tuned_on():
    frame, _, _ = data(load_wine)
    study = small_study(frame[["hue", "ash", "outcome"]], models={"svm": {}}, metric="roc_auc")
    results = run_stages(study)
    assert results.runs.val_roc_auc[0] == results.candidates.val_roc_auc.max()
