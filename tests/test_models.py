"""Boosters, ensembles, adaptive search, steps, and users' own estimators."""

import json
import shutil
from pathlib import Path

import lightgbm
import numpy as np
import pandas as pd
import pytest
from catboost import CatBoostClassifier
from lightgbm import LGBMClassifier
from sklearn import model_selection as ms
from sklearn.compose import TransformedTargetRegressor
from sklearn.datasets import load_breast_cancer, load_diabetes, make_classification
from sklearn.feature_selection import SelectKBest, f_classif
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler

from bakeoff.models.boosting import MarkCategories
from bakeoff.models.ensemble import select_weights
from bakeoff.models.fitted import Fitted
from bakeoff.scoring.predictions import Predictions
from tests.helpers import (
    ROOT,
    cli,
    init,
    jobs_run,
    patients,
    predict,
    run_stages,
    small_study,
    write_study,
)

pytestmark = [pytest.mark.usefixtures("here"), pytest.mark.filterwarnings("ignore")]
FOLDS = ms.StratifiedKFold(3, shuffle=True, random_state=1)
BLENDED = {"lr": {}, "tree": {}, "svm": {"grid": {}}, "ensemble": {}}


def cancer():
    frame = load_breast_cancer(as_frame=True).frame.rename(columns={"target": "outcome"})
    return frame, np.ascontiguousarray(frame.iloc[:, :-1]), frame.outcome.to_numpy()


def test_early_stopping_uses_validation_rows_and_reports_the_folds_mean():
    frame, X, y = cancer()
    model = {"stop_early": 5, "params": {"n_estimators": 500}, "grid": {}}
    results = run_stages(small_study(frame, models={"lgbm": model}))
    X_train, X_test, y_train, _ = ms.train_test_split(
        X, y, train_size=0.8, stratify=y, random_state=1
    )
    expected = [
        lightgbm.LGBMClassifier(n_estimators=500, verbose=-1, random_state=1)
        .fit(
            X_train[a],
            y_train[a],
            eval_set=[(X_train[b], y_train[b])],
            callbacks=[lightgbm.early_stopping(5, verbose=False)],
        )
        .predict_proba(X_test)
        for a, b in FOLDS.split(X_train, y_train)
    ]
    found = results.predictions.query("part == 'test'").filter(like="probability")
    np.testing.assert_allclose(found, np.mean(expected, axis=0))


@pytest.mark.parametrize("name", ["lgbm", "xgb", "catboost"])
def test_boosters_take_categories_and_gaps_natively(name):
    frame = patients(400)
    model = {"features": "native", "stop_early": 10, "grid": {}}
    assert (
        run_stages(small_study(frame, models={name: model}, metric="roc_auc")).runs.test_roc_auc[0]
        > 0.75
    )
    assert (
        predict(frame[:5].assign(ward="unseen", age=np.nan))["probability ill"].between(0, 1).all()
    )


def test_lightgbm_predicts_the_same_from_codes_as_from_categories():
    rows = np.random.default_rng(0).integers(-1, 6, size=(600, 3)).astype(float)
    y = np.isin(rows[:, 0], [-1, 1, 3]) ^ (rows[:, 2] > 2)
    steps = make_pipeline(FunctionTransformer(), MarkCategories((4, 5))).fit(rows)
    model = LGBMClassifier(verbose=-1, min_data_per_group=5).fit(steps.transform(rows), y)
    assert "==" in str(model.booster_.dump_model()["tree_info"])  # a split on categories
    np.testing.assert_array_equal(
        Fitted(model, steps).predict(rows).responses["predict_proba"],
        model.predict_proba(steps.transform(rows)),
    )


def test_greedy_selection_finds_errors_that_cancel():
    noise = np.random.default_rng(0).normal(size=100)
    members = [Predictions({"predict": each}) for each in (noise, -3 * noise, 5 + noise)]
    assert list(select_weights(members, np.zeros(100), "rmse")) == [0.75, 0.25, 0]


@pytest.mark.parametrize("partition", [0.8, "cv3"])
def test_an_ensemble_is_its_members_weighted_mean(frame, partition):
    results = run_stages(
        small_study(frame, models=BLENDED, partitions=[partition], metric="log_loss"), report=True
    )
    weights = json.loads(results.runs.params.iloc[-1])["weights"]
    part = "test" if partition == 0.8 else "train"
    said = results.predictions[results.predictions.part == part].groupby("model")["probability ill"]
    expected = sum(weight * said.get_group(name).to_numpy() for name, weight in weights.items())
    np.testing.assert_allclose(said.get_group("ensemble"), expected)
    assert "The best single model on validation" in (results.folder / "report.html").read_text()
    if partition == "cv3":  # its main split has every row, as the final model does
        np.testing.assert_allclose(
            predict(frame, "--model", "ensemble")["probability ill"], expected
        )


def test_adding_an_ensemble_refits_nothing_and_a_failed_member_is_left_out(frame):
    shutil.copy(ROOT / "tests/estimators.py", ".")
    models = {"lr": {}, "nb": {}, "own": {"estimator": "estimators.Logged", "grid": {"C": [13]}}}
    cli("run", write_study(small_study(frame, models={"lr": {}, "nb": {}})), "--until", "aggregate")
    before = jobs_run("results/s")
    cli("run", write_study(small_study(models=models | {"ensemble": {}})), "--until", "aggregate")
    ran = {job for job, _ in jobs_run("results/s") - before}
    assert ran == {
        "tune t/0.8/1/own",
        "evaluate t/0.8/1/own",
        "blend t/0.8/1/ensemble",
        "aggregate .",
    }
    assert list(pd.read_csv("results/s/runs.csv").status) == ["ok", "ok", "failed", "ok"]


def test_shuffled_labels_score_at_chance_with_inits_models():
    frame = patients(1200)
    frame["outcome"] = np.random.default_rng(0).permutation(frame.outcome)
    init(frame, "outcome")
    assert (run_stages(partitions=[0.5]).runs.test_roc_auc - 0.5).abs().max() < 3 * 0.025


@pytest.mark.parametrize(
    ("effort", "target"), [("quick", "outcome"), ("thorough", "ward"), ("thorough", "dose")]
)
def test_each_effort_runs_and_forecasts_its_time(capsys, effort, target):
    frame = patients(220).assign(dose=lambda f: np.exp(f.dose / 20))
    assert "ensemble" in init(frame, target, "--effort", effort)[0].models
    assert "on one core" in capsys.readouterr().out
    assert set(run_stages(partitions=["all"], folds=2).runs.status) == {"ok"}
    assert len(predict(frame)) == 220


def test_a_logged_target_is_scored_in_its_own_units_and_stays_in_range():
    x = np.random.default_rng(0).uniform(0, 5, 300)
    frame = pd.DataFrame(
        {"x": x, "outcome": np.exp(x + np.random.default_rng(1).normal(0, 0.2, 300))}
    )
    model = {"grid": {"log_target": [False, True]}}
    run = run_stages(
        small_study(frame, {"keep": "x"}, models={"linear": model}, metric="rmse")
    ).runs.iloc[0]
    assert json.loads(run.params) == {"log_target": True}
    assert 5 < run.test_rmse < 15
    assert predict(frame[:1].assign(x=50)).predicted[0] == pytest.approx(frame.outcome.max())


def test_classes_weigh_equally_where_the_metric_does():
    X, y = make_classification(
        2000, n_classes=3, n_informative=4, weights=[0.85, 0.1], flip_y=0.05, random_state=0
    )
    frame = pd.DataFrame(X).add_prefix("x").assign(outcome=y)
    models = {
        "lr": {},
        "plain": {"learner": "lr", "cutoff": "none"},
        "weighted": {"learner": "lr", "params": {"class_weight": "balanced"}},
    }
    runs = run_stages(
        small_study(frame, models=models, metric="balanced_accuracy", partitions=["cv3"])
    ).runs
    scores = runs.set_index("model").test_balanced_accuracy
    assert scores.lr - scores.plain > 0.8 * (scores.weighted - scores.plain) > 0.05


def test_adaptive_search_drops_early_and_continues_from_stored_trials(frame):
    shutil.copy(ROOT / "tests/estimators.py", ".")
    model = {
        "estimator": "estimators.Logged",
        "random": {"C": {"loguniform": [1e-6, 10]}},
        "adaptive": True,
    }

    def search(budget, name="s"):
        Path("fits.log").write_text("")
        study = small_study(
            frame, models={"own": model | {"budget": budget}}, metric="log_loss", name=name
        )
        return run_stages(study).candidates, len(Path("fits.log").read_text().split())

    (first, _), (second, further_fits), (fresh, _) = search(12), search(20), search(20, "fresh")
    pd.testing.assert_frame_equal(second[:12], first)
    pd.testing.assert_frame_equal(second, fresh)
    assert second.dropped.any()
    assert further_fits == 1 + sum(np.where(second.dropped[12:], 1, 3))


def named(path, **params):
    return {"estimator": f"sklearn.{path}", "params": params}


@pytest.mark.parametrize(
    ("model", "estimator", "grid"),
    [
        (
            {
                "learner": "lr",
                "steps": [
                    {
                        "name": "select",
                        **named(
                            "feature_selection.SelectKBest",
                            score_func={"function": "sklearn.feature_selection.f_classif"},
                        ),
                    }
                ],
            },
            Pipeline(
                [
                    ("scale", StandardScaler()),
                    ("select", SelectKBest(f_classif)),
                    ("lr", LogisticRegression()),
                ]
            ),
            {"select__k": [1, 8]},
        ),
        (
            named(
                "pipeline.Pipeline",
                steps=[
                    ["s", named("preprocessing.StandardScaler")],
                    ["m", named("linear_model.LogisticRegression")],
                ],
            ),
            Pipeline([("s", StandardScaler()), ("m", LogisticRegression())]),
            {"m__C": [0.001, 1]},
        ),
        (
            {
                "estimator": "catboost.CatBoostClassifier",
                "params": {"iterations": 9},
                "scale": False,
            },
            CatBoostClassifier(iterations=9, random_state=1, verbose=0, allow_writing_files=False),
            {"l2_leaf_reg": [1, 50]},
        ),
    ],
)
def test_what_works_in_grid_search_works_in_a_study(model, estimator, grid):
    frame, X, y = cancer()
    results = run_stages(
        small_study(frame, models={"own": model | {"grid": grid}}, partitions=["all"])
    )
    expected = ms.GridSearchCV(estimator, grid, cv=FOLDS).fit(X, y).cv_results_["mean_test_score"]
    assert list(results.candidates.val_accuracy) == pytest.approx(expected)


def test_class_weights_and_functions_as_parameters():
    frame, X, y = cancer()
    text = json.dumps(
        small_study(
            frame, partitions=["all"], models={"lr": {"params": {"class_weight": "W"}, "grid": {}}}
        )
    )
    Path("study.yaml").write_text(text.replace('"W"', "{0: 1, 1: 50}"))
    weighted = make_pipeline(StandardScaler(), LogisticRegression(class_weight={0: 1, 1: 50}))
    assert run_stages().runs.val_accuracy[0] == pytest.approx(
        ms.cross_val_score(weighted, X, y, cv=FOLDS).mean()
    )
    X, y = load_diabetes(return_X_y=True, as_frame=True)
    functions = {"func": {"function": "numpy.log1p"}, "inverse_func": {"function": "numpy.expm1"}}
    model = named(
        "compose.TransformedTargetRegressor", regressor=named("linear_model.Ridge"), **functions
    )
    study = small_study(
        X.assign(outcome=y),
        models={"own": model | {"scale": False}},
        metric="r2",
        partitions=["all"],
    )
    logged = TransformedTargetRegressor(Ridge(), func=np.log1p, inverse_func=np.expm1)
    expected = ms.cross_val_score(logged, X, y, cv=ms.KFold(3, shuffle=True, random_state=1))
    assert run_stages(study).runs.val_r2[0] == pytest.approx(expected.mean())


def test_a_sampler_and_an_estimator_that_wants_the_frame(frame):
    shutil.copy(ROOT / "tests/estimators.py", ".")
    step = {"name": "more", "estimator": "estimators.RepeatClassOne"}
    models = {
        "sampled": {"learner": "lr", "steps": [step], "grid": {"more__times": [200]}},
        "typed": {"estimator": "estimators.ByWard", "features": "frame"},
    }
    tested = run_stages(small_study(frame, models=models)).predictions.query("part == 'test'")
    sampled, typed = (tested[tested.model == name] for name in models)
    assert len(sampled) == 40 and (sampled.predicted == "well").mean() > 0.9
    assert list(typed.predicted == "ill") == list(frame.ward[typed.row - 2] == "south")


def test_check_tries_each_model(frame):
    shutil.copy(ROOT / "tests/estimators.py", ".")
    study = write_study(small_study(frame, models={"own": {"estimator": "estimators.OneColumn"}}))
    assert "models.own: a trial fit on a few rows of 't' failed" in cli(
        "check", study, succeeds=False
    )


def test_an_ensemble_blends_each_metrics_own_winners(frame):
    study = small_study(
        frame, models={"nb": {}, "ensemble": {"calibration": "none"}}, select="each_metric"
    )
    runs = run_stages(
        study | {"metrics": ["log_loss"], "calibration": ["none", "isotonic"], "seeds": [3]}
    ).runs
    assert runs.test_log_loss[1] == runs.test_log_loss[0]


def test_a_new_gap_is_not_taken_for_zero(frame):
    run_stages(small_study(frame, models={"lgbm": {"features": "native", "grid": {}}}))
    gap, usual = (
        predict(frame.assign(age=age))["probability ill"] for age in (np.nan, frame.age.median())
    )
    assert list(gap) == list(usual)


@pytest.mark.parametrize("setting", [{"params": {"alpha": 10}}, {"grid": {"alpha": [10]}}])
def test_logistic_regressions_penalty_can_be_written_as_alpha(frame, setting):
    models = {"lr": setting, "as-c": {"learner": "lr", "params": {"C": 0.1}}}
    runs = run_stages(small_study(frame, models=models, metric="log_loss")).runs
    assert list(runs.status) == ["ok", "ok"]
    assert runs.test_log_loss[0] == pytest.approx(runs.test_log_loss[1])
