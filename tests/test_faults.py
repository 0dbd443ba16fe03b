"""Kills, failing models and concurrent runs."""

import os
import random
import shutil
import signal
import subprocess
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

import bakeoff
from tests.helpers import (
    BAKEOFF,
    ROOT,
    cli,
    heed_interrupts,
    jobs_run,
    patients,
    small_study,
    wait_for,
    write_study,
)

pytestmark = pytest.mark.usefixtures("here")
OWN = {"estimator": "estimators.Logged", "grid": {"C": [1, 13]}}
N_JOBS = 15
KILLS = [(os.killpg, signal.SIGKILL), (os.kill, signal.SIGKILL), (os.killpg, signal.SIGINT)]
RUNS = Path("results/s/runs.csv")


def start(*arguments):
    return subprocess.Popen(
        [*BAKEOFF, *arguments],
        start_new_session=True,
        preexec_fn=heed_interrupts,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )


def with_own_model(frame, **model):
    shutil.copy(ROOT / "tests/estimators.py", ".")
    return write_study(small_study(frame, models={"lr": {}, "own": OWN | model}))


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory):
    """A study, and its runs.csv."""
    folder = tmp_path_factory.mktemp("undisturbed")
    patients().to_csv(folder / "table.csv", index=False)
    study = write_study(
        small_study(seeds=[1, 2], models={"lr": {}, "tree": {}}), folder / "study.yaml"
    )
    cli("run", study, cwd=folder)
    return study, (folder / RUNS).read_bytes()


@pytest.mark.parametrize("way", range(len(KILLS)))
def test_a_run_resumes_after_a_kill_at_any_moment(undisturbed, way):
    """Each way of killing takes every third job, so that a kill comes during each of them."""
    study, expected = undisturbed
    send, sign = KILLS[way]
    for n_done in range(way, N_JOBS, len(KILLS)):
        process = start("run", study)
        while len(list(Path("results").glob("s/jobs/**/*.done"))) < n_done:
            assert process.poll() is None
            time.sleep(0.01)
        time.sleep(random.Random(n_done).random() * (0.1 if n_done else 2))
        send(process.pid, sign)
        assert process.wait(60), "the run had finished before the kill"
        assert not Path("results/s/jobs/report.done").exists(), "it finished despite the kill"
        if n_done % 2:
            shutil.rmtree(".snakemake", ignore_errors=True)
    cli("run", study)
    assert RUNS.read_bytes() == expected
    assert Path("results/s/report.html").read_text().endswith("</html>")


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("raise", "unlucky (estimators.py, line 21)"),
        ("crash", "SIGSEGV"),
        ("hang", "time limit of 4 s"),
    ],
)
def test_a_failing_model_is_shown_and_retried_alone(frame, fault, cause):
    study = with_own_model(frame, time_limit=4 if fault == "hang" else None)
    Path("fault").write_text(fault)
    assert cause in cli("run", study, succeeds=False)
    assert list(bakeoff.load("results/s").runs.status) == ["ok", "failed"]
    assert cause in Path("results/s/report.html").read_text()
    if fault != "raise":
        return
    before = jobs_run("results/s")
    Path("fault").unlink()
    assert "it failed last time" in cli("run", study, "-n")
    cli("run", study)
    assert {job for job, _ in jobs_run("results/s") - before} == {
        "tune t/0.8/1/own",
        "evaluate t/0.8/1/own",
        "aggregate .",
        "report .",
    }
    assert list(bakeoff.load("results/s").runs.status) == ["ok", "ok"]
    assert "1 of 2" in next(Path("results/s/tables").glob("*failed-candidates.csv")).read_text()


def test_probabilities_of_the_wrong_shape_fail_that_model_alone(frame):
    study = with_own_model(frame, estimator="estimators.OneColumn")
    assert "own on t: " in (said := cli("run", study, succeeds=False))
    assert "predict_proba gave shape (54,), not (54, 2)" in said
    assert list(bakeoff.load("results/s").runs.status) == ["ok", "failed"]


@contextmanager
def hanging_run(study):
    Path("fault").write_text("hang")
    process = start("run", study)
    try:
        wait_for(process, "fits.log")
        yield process
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def test_a_second_run_is_refused_and_another_study_is_not(frame):
    study = with_own_model(frame)
    with hanging_run(study) as first:
        assert "Another run is using results/s" in cli("run", study, succeeds=False)
        cli("run", write_study(small_study(name="other"), "other.yaml"))
        assert first.poll() is None


@pytest.mark.parametrize("launcher", ["on", "off"])
def test_an_interrupt_ends_a_job_that_did_not_hear_it(frame, monkeypatch, launcher):
    """As happens to a job that starts just after Ctrl-C."""
    monkeypatch.setenv("BAKEOFF_LAUNCHER", launcher)
    with hanging_run(with_own_model(frame)) as process:
        process.send_signal(signal.SIGINT)
        assert process.wait(60)
    assert not Path("results/s/jobs/t/0.8/1/own/tune.done").exists(), (
        "it is no failure of the model"
    )


def test_results_are_identical_at_any_number_of_cores_and_threads(frame):
    models = {
        "rf": {"grid": {"n_estimators": [5, 20]}},
        "nn": {},
        "lgbm": {"grid": {"n_estimators": [9]}},
    }
    study = write_study(small_study(frame, models=models, partitions=["cv3"], metrics=["log_loss"]))
    found = []
    for options in (["--cores", 1], ["--cores", 4, "--set-threads", "tune=2", "evaluate=2"]):
        cli("run", study, *options, "--until", "aggregate")
        found.append(RUNS.read_bytes())
        shutil.rmtree("results")
    assert found[0] == found[1]
