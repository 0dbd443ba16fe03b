"""Snakemake's own means work on the rules, and the scripts work without them."""

import json
import os
import re
import shutil
import sys
from pathlib import Path

import pandas as pd
import pytest

import bakeoff
from bakeoff.errors import BakeoffError
from bakeoff.runner.opening import make_plan
from tests.helpers import (
    ROOT,
    SNAKEMAKE,
    cli,
    jobs_run,
    patients,
    predict,
    run,
    run_stages,
    small_study,
    write_study,
)

pytestmark = pytest.mark.usefixtures("here")
TUPLE = "results/s/jobs/t/0.8/1/own"


@pytest.fixture
def study(frame):
    shutil.copy(ROOT / "tests/estimators.py", ".")
    return small_study(
        frame, models={"own": {"estimator": "estimators.Logged", "grid": {"C": [1, 2]}}}
    )


def n_fits():
    count = len(Path("fits.log").read_text().split())
    Path("fits.log").write_text("")
    return count


def test_forcing_really_refits_and_a_file_can_be_asked_for(study):
    path, target = write_study(study), f"{TUPLE}/predictions.parquet"
    cli("run", path, target)
    assert n_fits() == 7
    assert not Path("results/s/runs.csv").exists()
    for options, expected in (([], 0), (["-R", "tune"], 7), (["-F"], 7), (["-f"], 1), ([], 0)):
        cli("run", path, target, *options)
        assert n_fits() == expected, options
    assert "Did you mean 't/0.8/1/own'" in cli(
        "run", path, target.replace("/1/", "/2/"), succeeds=False
    )


def test_rules_write_what_the_plan_expects_with_or_without_the_launcher(study):
    path, model = write_study(study), "results/s/models/t/own.joblib"
    commands = cli("run", path, "all", model, "-p", env={"BAKEOFF_LAUNCHER": "off"})
    assert "launch.py" not in commands
    for step in make_plan([path]).steps.values():
        assert f"scripts/{step.rule}.py --settings" in commands
        assert not step.is_stale
        assert set(step.receipt.sizes) == {p for p in step.outputs.values() if Path(p).is_file()}
    cold = Path("results/s/runs.csv").read_bytes()
    warm = run([*SNAKEMAKE, "-s", ROOT / "Snakefile", "-c1", "--configfile", path, "--forceall"])
    assert "Warning" not in warm  # such as Python's, of a fork among threads
    assert Path("results/s/runs.csv").read_bytes() == cold


def test_a_script_runs_by_hand_on_named_paths(study):
    run_stages(study)
    Path("mine.json").write_text(
        json.dumps({"settings": {"partition": "cv4", "seed": 7, "folds": 2, "validation": None}})
    )
    script = [sys.executable, ROOT / "scripts/split.py", "--settings", "mine.json"]
    run([*script, "--table", "results/s/jobs/t/table.parquet", "--split", "mine.npz"])
    assert Path("mine.npz").is_file()
    assert "--table TABLE" in run([*script, "--help"])


def documented(heading):
    page = (ROOT / "docs/extending.md").read_text().partition(heading)[2]
    return re.search(r"```snakemake\n(.*?)```", page, re.DOTALL)[1]


def test_the_documented_rule_of_ones_own_and_a_replaced_input(frame):
    study = small_study(frame, {"variants": {"a": {}, "b": {"drop": "age"}}}, name="patients")
    write_study(study)
    module = documented("## As a module")
    Path("Snakefile").write_text(module + documented("## A rule of your own"))
    cli("run", "study.yaml", "all_mistakes", "--snakefile", "Snakefile")
    mistakes = pd.read_csv("results/patients/jobs/t/b/0.8/1/lr/mistakes.csv")
    assert len(mistakes) and (mistakes.actual != mistakes.predicted).all()
    cli("clean", "study.yaml")
    own = Path("results/patients/jobs/t/a/0.8/1/lr/mistakes.csv")
    assert own.is_file()

    # A new audit, which the fits wait for, must not hide that the rule's own output is out of date.
    own.write_text("old")
    os.utime(own, (1e9, 1e9))
    shutil.rmtree(".snakemake")
    run([*SNAKEMAKE, "--cores", 2, "all_mistakes", "--forcerun", "bakeoff_audit"])
    assert own.read_text() != "old"

    write_study(small_study(frame, name="patients"))
    run([*SNAKEMAKE, "--cores", 2, "results/patients/runs.csv"])
    frame[:150].to_csv("corrected.csv", index=False)
    Path("Snakefile").write_text(module + documented("## Replacing an input"))
    run([*SNAKEMAKE, "--cores", 2, "results/patients/runs.csv"])
    assert bakeoff.load("results/patients").record["data"]["t"]["rows"] == 150


def test_caches_and_job_files_heal(study, frame):
    expected = run_stages(study).runs
    before = predict(frame)
    damaged = ["candidates/*/*.zip", "models/t/*.joblib", "jobs/**/validation.zip"]
    for path in (path for pattern in damaged for path in Path("results/s").glob(pattern)):
        path.write_bytes(path.read_bytes()[:100])
    cli("run", "study.yaml", "--until", "aggregate")
    pd.testing.assert_frame_equal(bakeoff.load("results/s").runs, expected)
    pd.testing.assert_frame_equal(predict(frame), before)
    model = Path("results/s/models/t/own.joblib")
    model.write_bytes(bytes(model.stat().st_size))
    pd.testing.assert_frame_equal(predict(frame), before)


def test_any_folder_name_works_and_none_is_stored(here, frame, monkeypatch):
    (folder := here / 'my "odd" \\ folder').mkdir()
    monkeypatch.chdir(folder)
    cli("run", write_study(small_study(frame)), "--until", "aggregate")
    assert str(here) not in Path("results/s/study.json").read_text()
    before = jobs_run("results/s")
    monkeypatch.chdir(folder.rename(here / "moved"))
    cli("run", "study.yaml", "--until", "aggregate")
    assert jobs_run("results/s") == before


def test_clean_removes_only_what_is_unused(study):
    run_stages(study | {"seeds": [1, 2]})
    results = run_stages(study)
    n_fits()
    assert re.match(r"Removed \d+ files \(0.\d MB\)", cli("clean", "study.yaml"))
    assert not Path("results/s/jobs/t/0.8/2").exists()
    assert len(list(Path("results/s/candidates").iterdir())) == 1
    assert len(results.predictions)
    study["models"]["own"]["grid"]["C"].append(3)
    run_stages(study)
    assert n_fits() == 3 + 1


def test_results_never_mix_two_runs(study):
    run_stages(study)
    patients(seed=4).to_csv("table.csv", index=False)
    cli("run", "study.yaml", "--until", "evaluate")
    with pytest.raises(BakeoffError, match="later run that has not finished"):
        bakeoff.load("results/s").predictions_of()


def test_a_kernels_fault_is_reported(frame, monkeypatch):
    def broken(*_):
        raise IndexError("off by one")

    monkeypatch.setattr("bakeoff.accelerate.mlp.run", broken)
    results = run_stages(small_study(frame, models={"nn": {"grid": {}}}), report=True)
    said = " ".join((results.folder / "summary.txt").read_text().split())
    assert "mlp failed (IndexError: off by one)" in said
