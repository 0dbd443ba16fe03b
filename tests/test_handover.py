"""External validation, the Python interface, and exported models."""

import doctest
import json
import shutil
import site
import sys
from importlib import import_module
from pathlib import Path

import nbformat
import numpy as np
import pandas as pd
import pytest
from nbclient import NotebookClient
from scipy import stats
from sklearn import metrics as sk
from sklearn.base import is_classifier
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import bakeoff
from bakeoff.cli.main import main
from bakeoff.errors import BakeoffError
from tests.helpers import (
    ROOT,
    cli,
    init,
    patients,
    predict,
    run,
    run_stages,
    small_study,
    write_study,
)

pytestmark = pytest.mark.usefixtures("here")
BOOSTED = {"features": "native", "stop_early": 10, "grid": {}}


def other_hospital(n=150):
    return patients(n, seed=7).assign(age=lambda f: f.age + 15).replace({"ward": {"north": "east"}})


def test_external_scores_are_those_of_predicts_output(frame, capsys):
    other_hospital().iloc[:, ::-1].to_csv("other.csv", index=False, sep=";")
    models = {"lr": {"cutoff": "tuned", "calibration": "isotonic"}, "lgbm": BOOSTED, "ensemble": {}}
    study = small_study(
        frame.assign(rota=np.arange(len(frame)) % 2),
        {"test": "other.csv", "positive": "ill", "drop": "rota", "subgroups": ["ward", "rota"]},
        models=models,
        metric="roc_auc",
        metrics=["accuracy"],
    )
    results = run_stages(study, report=True)
    for row in results.runs.query("partition == 'external'").itertuples():
        said = predict(other_hospital(), "--model", row.model)
        assert row.test_roc_auc == pytest.approx(
            sk.roc_auc_score(said.outcome == "ill", said["probability ill"])
        )
        assert row.test_accuracy == sk.accuracy_score(said.outcome, said.predicted)
        assert f"AUROC {row.test_roc_auc:.3f}" in capsys.readouterr().out
    within = pd.read_csv("results/s/tables/subgroups-t.csv").set_index(["Tested on", "Value"])
    east = predict(other_hospital()).query("ward == 'east'")
    assert within.at[("external", "east"), "Rows"] == len(east)
    expected = sk.roc_auc_score(east.outcome == "ill", east["probability ill"])
    assert within.at[("external", "east"), "AUROC"].startswith(f"{expected:.3f}")
    assert list(within.loc["external"].query("Column == 'rota'").AUROC) == ["not in this table"]
    shifted = pd.read_csv("results/s/tables/shift-t.csv").Column
    assert shifted[0].startswith("outcome") and {"age", "ward: east"} <= set(shifted)
    assert list(predict(other_hospital(), "--id", "AGE")) == ["age", "predicted"]


def test_adding_test_tables_refits_no_candidate(frame):
    shutil.copy(ROOT / "tests/estimators.py", ".")
    other_hospital().to_csv("a.csv", index=False)
    patients(90, seed=8).to_excel("b.xlsx", index=False)
    models = {"own": {"estimator": "estimators.Logged", "grid": {"C": [1, 2]}}, "ensemble": {}}
    run_stages(small_study(frame, models=models, partitions=["cv3"]))
    Path("fits.log").write_text("")
    study = small_study(
        None, {"test": {"St A": "a.csv", "b": "b.xlsx"}}, models=models, partitions=["cv3"]
    )
    assert "on 'St A'" in " ".join(cli("run", write_study(study)).split())
    assert len(Path("fits.log").read_text().split()) == 1
    scores = bakeoff.load("results/s").scores
    assert list(scores.query("partition == 'external' and part == 'test'").rows) == [150, 90] * 2


@pytest.mark.parametrize(
    ("overlap", "scored"), [("rows", 150), ("subjects", 150), ("numbers alone", 210)]
)
def test_rows_and_subjects_in_both_tables_are_not_scored(frame, overlap, scored):
    frame["patient_id"] = np.arange(1, 201)
    shared = {
        "rows": frame[:60].assign(patient_id=np.arange(900, 960)),
        "subjects": frame[:60].assign(dose=frame.dose[:60] + 1),
        "numbers alone": patients(60, seed=3).assign(patient_id=np.arange(1, 61)),
    }[overlap]
    pd.concat([shared, other_hospital().assign(patient_id=np.arange(201, 351))]).to_csv(
        "other.csv", index=False
    )
    found = run_stages(small_study(frame, {"test": "other.csv"})).record["external"]["t"][
        "external"
    ]
    assert found["rows"] == scored
    assert ("are not scored" in found["notes"][-1]) == (scored == 150)


def test_init_takes_a_test_table_and_a_metric(frame):
    other_hospital().to_csv("other.csv", index=False)
    study, _ = init(frame, "outcome", "--test", "other.csv", "--metric", "mcc")
    assert ([str(each) for each in study.partitions], study.metric) == (["cv5", "external"], "mcc")


def test_compare_takes_objects_and_leaves_a_study_that_reproduces_it(here, frame, monkeypatch):
    models = {
        "forest": {"estimator": RandomForestClassifier(9), "grid": {"max_depth": np.array([2, 4])}},
        "squared": make_pipeline(FunctionTransformer(lambda X: X**2), LogisticRegression()),
    }
    keys = {"models": models, "name": "mine", "partitions": [0.8], "test": other_hospital()}
    results = bakeoff.compare(frame, "outcome", **keys)
    assert "sklearn.ensemble.RandomForestClassifier" in Path("results/mine/study.yaml").read_text()
    assert list(results.runs.status) == ["ok"] * 4
    assert "Nothing to do" in cli("run", "results/mine/study.yaml")
    pd.testing.assert_frame_equal(bakeoff.compare(frame, "outcome", **keys).runs, results.runs)
    with pytest.raises(BakeoffError, match="Did you mean 'seeds'"):
        bakeoff.compare(frame, "outcome", seed=1)
    monkeypatch.chdir(here.parent)
    assert "Baseline" in results._repr_html_()
    assert results.figures["discrimination"].axes
    assert set(results.model("squared").predict(frame)) == {"ill", "well"}


@pytest.mark.parametrize("module", ["compare", "comparison", "exported"])
def test_the_docstrings_examples(module):
    outcome = doctest.testmod(import_module(f"bakeoff.api.{module}"))
    assert outcome.attempted and not outcome.failed


LOAD = """
import json, sys
import bakeoff, pandas as pd
chances = bakeoff.load_model("../model").predict_proba(pd.read_csv("../new.csv").iloc[:, ::-1])
heavy = {"snakemake", "numba", "matplotlib"} & set(sys.modules)
print(json.dumps([bakeoff.__file__, sorted(heavy), chances[:, 0].tolist()]))
"""


def test_an_export_gives_predicts_numbers_in_an_environment_of_its_own(here, frame):
    shutil.copy(ROOT / "tests/estimators.py", "mine.py")
    models = {
        "own": {"estimator": "mine.Logged"},
        "lgbm": BOOSTED,
        "svm": {"grid": {}},
        "catboost": {"grid": {}},
    }
    run_stages(small_study(frame, models=models | {"ensemble": {"calibration": "platt"}}))
    run([sys.executable, "-m", "venv", "--without-pip", "env"])
    next(here.glob("env/lib/*/site-packages")).joinpath("libraries.pth").write_text(
        site.getsitepackages()[0]
    )
    Path("elsewhere").mkdir()
    for name in ("svm", "own", "lgbm", "ensemble"):
        expected = predict(patients(50, seed=2), "--model", name)["probability ill"]
        main(["export", "study.yaml", "-o", "model", "--model", name])
        if name == "svm":
            run(
                [
                    "env/bin/python",
                    "-m",
                    "pip",
                    "install",
                    "--no-index",
                    "-r",
                    "model/requirements.txt",
                ]
            )
        code, heavy, found = json.loads(run([here / "env/bin/python", "-c", LOAD], cwd="elsewhere"))
        assert code.startswith(str(here / "env")) and not heavy
        np.testing.assert_allclose(found, expected, rtol=1e-12)
        card = Path("model/README.md").read_text()
        assert "Loading runs code" in card and "| ward |" in card
        assert name == "ensemble" or ("It holds no rows" in card) == (name == "lgbm")


def test_a_loaded_model_is_an_estimator_and_names_other_versions(frame):
    frame["outcome"] = (frame.outcome == "ill").astype(int)
    run_stages(small_study(frame))
    with pytest.raises(SystemExit, match="holds other files"):
        main(["export", "study.yaml", "-o", "."])
    main(["export", "study.yaml", "-o", "model"])
    manifest = json.loads(Path("model/manifest.json").read_text())
    manifest["versions"]["numpy"] = "1.0"
    Path("model/manifest.json").write_text(json.dumps(manifest))
    with pytest.warns(UserWarning, match=r"numpy is .*, not 1\.0"):
        model = bakeoff.load_model("model")
    assert is_classifier(model) and not hasattr(model, "pipeline")
    assert model.score(frame, frame.outcome) > 0.7
    assert sk.get_scorer("roc_auc")(model, frame, frame.outcome) > 0.8


def test_prediction_intervals_cover_what_they_say():
    def prices(n, seed):
        random = np.random.default_rng(seed)
        size = random.uniform(1, 10, n)
        return pd.DataFrame({"size": size, "outcome": size * random.lognormal(0, 0.3, n)})

    run_stages(small_study(prices(2000, 0), models={"ridge": {}}))
    said = predict(prices(4000, 1))
    inside = said.outcome.between(said["lower 90%"], said["upper 90%"])
    assert 0.87 < inside.mean() < 0.93
    assert 0.85 < inside[said["size"] > 8].mean() < 0.95


def test_the_notebook_that_compares_validates_and_exports():
    notebook = nbformat.read(ROOT / "notebooks/compare.ipynb", as_version=4)
    NotebookClient(notebook, timeout=600).execute()
    assert Path("tumour-model/README.md").is_file()


def test_a_sampled_study_ships_the_model_that_was_validated(frame):
    other_hospital(300).to_csv("other.csv", index=False)
    keys = {"test": "other.csv", "sample": 60, "subgroups": "ward"}
    study = small_study(frame, keys, models={"knn": {}}, partitions=["external"], seeds=[1, 2])
    validated = run_stages(study, report=True).runs.test_accuracy[0]
    assert pd.read_csv("results/s/tables/subgroups-t.csv").Rows.sum() == 300
    main(["export", "study.yaml", "-o", "model"])
    assert f"it is {validated:.2%}" in Path("model/README.md").read_text()
    assert (
        bakeoff.load_model("model").score(other_hospital(300), other_hospital(300).outcome)
        == validated
    )
    write_study(study | {"models": {"near": {"learner": "knn"}}})
    with pytest.raises(SystemExit, match="changed since it last ran"):
        predict(frame)


def test_variants_are_tested_and_calibrated_on_a_second_cohort_of_one_site(frame):
    frame["site"] = np.arange(len(frame)) % 4
    other = other_hospital(400).assign(site=9)
    other.to_csv("other.csv", index=False)
    variants = {"clinical": {"columns": ["age", "ward"]}, "with-lab": {}}
    keys = {"test": "other.csv", "group": "site", "positive": "ill", "variants": variants}
    run_stages(small_study(frame, keys, partitions=["loo"]), report=True)
    hits = [
        predict(other, "--dataset", f"t/{name}").predicted == other.outcome
        for name in ("with-lab", "clinical")
    ]
    expected = stats.ttest_rel(*(each.astype(float) for each in hits))
    low, high = (100 * end for end in expected.confidence_interval())
    row = pd.read_csv("results/s/tables/variants.csv").iloc[-1]
    assert row["Tested on"] == "external"
    assert row["Lead (95% interval)"].endswith(f"({low:.2f} to {high:.2f})")
    assert Path("results/s/figures/calibration-and-benefit-external.png").is_file()
    assert "leave-one-group-out" in Path("results/s/summary.txt").read_text()


def test_a_colleague_can_say_how_new_rows_are_written(frame):
    run_stages(small_study(frame))
    main(["export", "study.yaml", "-o", "model"])
    clean = frame[:2].assign(seen=pd.Timestamp("2024-02-01"), age=[np.nan, 50])
    typed = clean.assign(seen=["01/02/2024", "20240201"], age=["TBC", "50"])
    with pytest.raises(BakeoffError, match=r"load_model\(folder, missing="):
        bakeoff.load_model("model").predict(typed)
    model = bakeoff.load_model("model", dayfirst=True, missing=["TBC"])
    np.testing.assert_array_equal(model.predict_proba(typed), model.predict_proba(clean))
    with pytest.warns(UserWarning, match="'age' lies outside .* in 1 of 200 rows"):
        model.predict(frame.assign(age=frame.age.mask(frame.index == 7, -9)))


def test_compare_is_quiet_in_a_notebook_and_names_outliers(frame, monkeypatch, capfd):
    monkeypatch.setenv("FORCE_COLOR", "1")
    frame["outcome"] = frame.age.mask(frame.index == 7, 5000) + 0.5 * (frame.index % 97)
    results = bakeoff.compare(frame, "outcome", models=["ridge"], progress=False)
    assert capfd.readouterr().out == ""
    assert "comes from 1 of 200 rows" in " ".join(repr(results).split())
    assert results.leaderboard["Test RMSE"].dtype == float
    assert results.figures["predicted"]._repr_png_().startswith(b"\x89PNG")
