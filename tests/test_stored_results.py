"""A study and results that Bakeoff 0.1.0 stored, in format 1, from `helpers.patients(60)`."""

import shutil

import pandas as pd
import pytest

import bakeoff
from bakeoff.study.loading import load_study
from tests.helpers import ROOT, cli, patients

STORED = ROOT / "tests/stored/format-1"


def test_the_results_open_whole():
    results = bakeoff.load(STORED / "old")
    (run,) = results.runs.itertuples()
    tested = results.predictions.query("part == 'test'")
    assert (tested.actual == tested.predicted).mean() == run.test_accuracy
    assert results.candidates.val_accuracy.max() == pytest.approx(run.val_accuracy)
    assert [len(t) for t in (results.scores, results.baseline, results.timings)] == [5, 1, 1]
    assert load_study([STORED / "study.yaml"]).name == results.study["name"]


def test_the_study_runs_again_over_its_results(here):
    shutil.copytree(STORED / "old", "results/old")
    shutil.copy(STORED / "study.yaml", here)
    patients(60).to_csv("table.csv", index=False)
    assert "fitting code" in cli("run", "study.yaml", "-n")
    cli("run", "study.yaml")
    old, new = (bakeoff.load(folder).runs for folder in (STORED / "old", "results/old"))
    pd.testing.assert_frame_equal(new, old)
