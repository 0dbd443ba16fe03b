"""Variants: the two answers to an open question, and a user's own sets of columns."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.dummy import DummyRegressor
from sklearn.model_selection import KFold, cross_val_score

from bakeoff.errors import BakeoffError
from bakeoff.report import verdict
from bakeoff.report.report_data import ReportData
from tests.helpers import init, patients, predict, recordings, run_stages, small_study

pytestmark = pytest.mark.usefixtures("here")
KNN = {"knn": {"grid": {}}}


def findings(results):
    return {each.lead: each.text for each in verdict.findings(ReportData(results))}


def mice():
    frame = recordings(600, 6).assign(mouse=1001 + np.arange(600) // 6 * 37 % 100)
    return frame.sample(frac=1, random_state=0)


def test_init_writes_both_answers_and_predict_takes_the_cautious_one(capsys):
    _, dataset = init(mice(), "outcome", "--effort", "quick")
    assert (dataset.group, dataset.variants) == ("mouse", {"as-is": {"group": None}})
    results = run_stages(report=True)
    best = results.runs.groupby("dataset").test_roc_auc.max()
    assert best["t"] < 0.7 and best["t/as-is"] > 0.9
    said = " ".join((results.folder / "summary.txt").read_text().split())
    for part in ("for a new 'mouse'", "for a 'mouse' seen in training", "`keep: [mouse]`"):
        assert part in said
    assert "no leak" not in said and "Mean rank" not in said
    predict(mice().drop(columns="mouse"))
    assert "Used t, since it is the cautious answer, for a new 'mouse'" in capsys.readouterr().out


def billed():
    frame = patients(300)
    return frame.assign(billed=(frame.outcome == "ill") * 100 + frame.age / 100)


@pytest.mark.parametrize("table", [mice, recordings, billed])
def test_a_handwritten_study_stops_with_lines_that_each_settle_it(here, table):
    study = small_study(table(), models=KNN)
    with pytest.raises(BakeoffError, match="how the model will be used") as stop:
        run_stages(study)
    assert not list(here.rglob("search.json"))
    cautious, as_is, *both = re.findall(r"^    (.*)", str(stop.value), re.MULTILINE)
    scores = []
    for lines in ([cautious], [as_is], both):
        keys = "".join(f"\n    {line}" for line in ["source: table.csv", "target: outcome", *lines])
        Path("study.yaml").write_text(
            f"name: s\nseeds: [1]\npartitions: [cv3]\nmodels: {{tree: {{}}}}\ndatasets:\n  t:{keys}"
        )
        scores.append(list(run_stages().runs.test_accuracy))
    assert scores[2] == scores[0] + scores[1]
    assert scores[0][0] < scores[1][0] - 0.1


def test_sets_of_columns_share_splits_and_are_tested_not_averaged(capsys):
    variants = {"clinical": {"columns": ["smoker", "ward"]}, "with lab": {}}
    study = small_study(patients(600), {"variants": variants}, metric="roc_auc", partitions=["cv5"])
    results = run_stages(study | {"models": {"lr": {}, "nb": {}}}, report=True)
    assert set(results.runs.dataset) == {"t/clinical", "t/with lab"}
    rows = results.predictions.query("part == 'test' and model == 'lr'").groupby("dataset").row
    assert list(rows.get_group("t/clinical")) == list(rows.get_group("t/with lab"))
    said = findings(results)
    assert re.search(
        r"with lab scores 0.9.* a lead of 0.3.*\. That is more than noise", said["Variants"]
    )
    assert ReportData(results).tables == ["t/with lab"]
    predict(patients())
    assert "Used t/with lab, since it has the best validation score" in capsys.readouterr().out
    assert len(predict(patients()[["smoker", "ward"]], "--dataset", "t/clinical")) == 200


def test_a_few_sites_are_each_tested_and_seeds_do_not_narrow_the_interval():
    frame = patients(400).assign(site=list("abcd") * 100)
    assert [str(each) for each in init(frame, "outcome", "--group", "site")[0].partitions] == [
        "loo"
    ]
    study = small_study(frame, {"group": "site"}, partitions=["cv4"], models={"nb": {"grid": {}}})
    one, three = (
        ReportData(run_stages(study | {"seeds": seeds})).interval("t", "nb")
        for seeds in ([1], [1, 2, 3])
    )
    assert three == pytest.approx(one)


def test_every_block_is_tested():
    results = run_stages(small_study(recordings(), {"blocks": 10}, models=KNN))
    assert results.predictions.query("part == 'test'").row.nunique() == 800


def test_each_fold_records_its_own_training_rows_and_baseline():
    frame = patients(300).dropna().assign(seen=lambda f: np.arange(len(f)))[:240]
    study = small_study(
        frame, {"target": "dose"}, models={"ridge": {}}, metric="mse", partitions=["cv5"]
    )
    folds = KFold(5, shuffle=True, random_state=1)
    expected = cross_val_score(
        DummyRegressor(), frame, frame.dose, cv=folds, scoring="neg_mean_squared_error"
    )
    assert run_stages(study).baseline.test_mse[0] == pytest.approx(-expected.mean())
    study["datasets"]["t"]["time"] = "seen"
    assert list(run_stages(study).scores.query("part == 'test'").training_rows) == [
        40,
        80,
        120,
        160,
        200,
    ]


@pytest.mark.parametrize("partition", [0.8, "loo"])
def test_one_test_set_gets_an_interval(partition):
    data = ReportData(run_stages(small_study(patients(60), models=KNN, partitions=[partition])))
    low, high = data.interval("t", "knn")
    assert low < data.means().at["t", "knn"] <= high


def test_the_estimate_allows_for_choosing_the_model():
    frame = patients(120)
    frame["outcome"] = np.random.default_rng(0).permutation(frame.outcome)
    models = {f"k{k}": {"learner": "knn", "grid": {"n_neighbors": [k]}} for k in (1, 2, 3, 5, 8)}
    data = ReportData(results := run_stages(small_study(frame, models=models, partitions=["cv5"])))
    inner = pd.DataFrame(
        {d["model"]: [f["validation_score"] for f in d["test_folds"]] for d in results.details()}
    )
    outer = results.scores.query("part == 'test'").set_index(["fold", "model"]).score
    expected = np.mean([outer[fold, model] for fold, model in inner.idxmax(axis=1).items()])
    assert data.allowing_for_choice("t")[0] == pytest.approx(expected)
    assert data.recommended("t") == results.runs.set_index("model").val_accuracy.idxmax()


def test_a_tuned_cutoff_ships_as_it_was_reported():
    def rare(n, seed):
        frame = patients(n, seed)
        return frame.assign(outcome=frame.outcome.where(frame.index % 6 == 0, "well"))

    models = {"lr": {"cutoff": "tuned"}}
    study = small_study(
        rare(900, 0), {"positive": "ill"}, models=models, metric="f1", partitions=["cv5"]
    )
    reported = (run_stages(study).predictions.query("part == 'test'").predicted == "ill").mean()
    shipped = (predict(rare(5000, 1)).predicted == "ill").mean()
    assert shipped == pytest.approx(reported, abs=3 * np.sqrt(reported * (1 - reported) / 900))
