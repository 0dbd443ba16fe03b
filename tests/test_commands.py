"""init, check and predict."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from bakeoff.cli.main import main
from tests.helpers import (
    SHARED,
    cli,
    init,
    needs_shared,
    patients,
    predict,
    run_stages,
    small_study,
    write_study,
)

pytestmark = pytest.mark.usefixtures("here")


@pytest.mark.parametrize(
    ("target", "said", "metric"),
    [
        ("outcome", "binary", "roc_auc"),
        ("WARD", "multi-class", "balanced_accuracy"),
        ("dose", "a quantity", "rmse"),
    ],
)
def test_init_says_what_the_target_is(frame, target, said, metric):
    assert init(frame, target)[0].metric == metric
    assert f"# The target is {said}" in Path("study.yaml").read_text()


def test_init_closes_the_leaks_it_finds(frame):
    frame["billed"] = (frame.outcome == "ill") * 100
    frame["patient id"] = np.arange(len(frame)) // 2
    _, dataset = init(frame, "outcome")
    assert (dataset.drop, dataset.group, dataset.positive) == (["billed"], "patient id", ["ill"])


@needs_shared
def test_init_on_real_tables():
    assert init(SHARED / "data/BEED_Data.csv", "y")[1].blocks
    _, adult = init(SHARED / "data/adult.csv.gz", "income")
    assert (adult.positive, adult.drop, adult.blocks) == ([">50K"], [], None)


def test_init_loses_nothing_and_names_its_own_options(frame):
    Path("study.yaml").write_text("mine")
    frame.astype(str).assign(age=["old", *frame.age[1:]]).to_csv("t.csv", index=False)
    with pytest.raises(SystemExit, match="--force"):
        main(["init", "t.csv", "--target", "outcome"])
    with pytest.raises(SystemExit, match="With init, use --missing"):
        init("t.csv", "outcome")
    assert Path("study.yaml").read_text() == "mine"


def test_from_a_workbook_to_predictions():
    visits = patients(150).loc[np.repeat(range(150), 2)].rename_axis("Patient ID").reset_index()
    visits["dose"] += np.random.default_rng(0).normal(size=300).round(2)
    visits.to_excel("visits.xlsx", index=False)
    cli("init", "visits.xlsx", "--target", "outcome", "--effort", "quick")
    checked = cli("check", "study.yaml")
    assert all(part in checked for part in ("300 rows", "ill: ", "Patient ID", "4 tuples"))
    assert "Recommended" in cli("run", "study.yaml")
    new = patients(200, seed=5)
    new.drop(columns="outcome").to_excel("next.xlsx", index=False)
    cli("predict", "study.yaml", "next.xlsx", "-o", "out.csv")
    assert (pd.read_csv("out.csv").predicted == new.outcome).mean() > 0.7


def test_predict_refits_once_on_all_rows_and_matches_columns_by_name(frame, capsys):
    frame = frame[["age", "dose", "outcome"]]
    run_stages(small_study(frame, {"sample": 100}, models={"lr": {"grid": {"C": [0.5]}}}))
    new = patients(30, seed=3)[["ward", "dose", "age"]]
    new.loc[0, ["age", "ward"]] = np.nan, "=1+1"
    steps = (
        SimpleImputer(strategy="median", add_indicator=True),
        StandardScaler(),
        LogisticRegression(C=0.5),
    )
    expected = (
        make_pipeline(*steps)
        .fit(frame[["age", "dose"]], frame.outcome)
        .predict_proba(new[["age", "dose"]])
    )
    for table in (new, new.rename(columns=str.upper)):
        out = predict(table)
        np.testing.assert_allclose(out[["probability ill", "probability well"]], expected)
    assert out.WARD[0] == "'=1+1"
    assert capsys.readouterr().out.count("Refitted") == 1
    with pytest.raises(SystemExit, match="lacks 'dose'"):
        predict(new.drop(columns="dose"))
    with pytest.raises(SystemExit, match="would be overwritten"):
        main(["predict", "study.yaml", "new.csv", "-o", "table.csv"])
    write_study(small_study(frame))
    with pytest.raises(SystemExit, match="changed since it last ran"):
        predict(new)


def test_predict_chooses_on_validation_scores(frame, capsys):
    results = run_stages(small_study(frame, models={"lr": {}, "svm": {}}))
    results.runs.assign(val_accuracy=[0.6, 0.7], test_accuracy=[0.9, 0.5]).to_csv(
        "results/s/runs.csv", index=False
    )
    out = predict(frame.assign(ward="unseen"))
    assert "with svm, the recommended model" in capsys.readouterr().out
    assert out["probability ill"].between(0, 1).all()


def test_predict_says_how_new_rows_are_unlike_training(frame, capsys):
    run_stages(small_study(frame))
    predict(frame.assign(age=frame.age * 12, dose=np.nan, ward="east"))
    said = capsys.readouterr().out
    assert all(part in said for part in ("'age' lies outside", "'dose' is blank", "has 'east'"))
    with pytest.raises(SystemExit, match="Did you mean 'doses'"):
        predict(frame.rename(columns={"dose": "doses"}))
    with pytest.raises(SystemExit, match="With predict, use --missing"):
        predict(frame.assign(dose="lost"))
    assert len(predict(frame.assign(dose="lost"), "--missing", "lost")) == len(frame)


def test_init_takes_pending_outcomes_as_unlabelled(frame):
    frame.loc[:9, "outcome"] = "Pending"
    _, dataset = init(frame, "outcome")
    assert (dataset.unlabelled, dataset.positive) == (["Pending"], ["ill"])
