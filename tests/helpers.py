import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import bakeoff
from bakeoff.cli.main import main
from bakeoff.data.matrix import as_matrix
from bakeoff.data.preparing import prepare, read_download
from bakeoff.data.summary import Origin
from bakeoff.runner.direct import run_step
from bakeoff.runner.opening import make_plan
from bakeoff.study.loading import load_study
from bakeoff.study.schema import Preparation

ROOT = Path(__file__).parents[1]
SHARED = ROOT.parent / "shared"
BAKEOFF = [sys.executable, "-m", "bakeoff"]
SNAKEMAKE = [sys.executable, "-m", "snakemake"]
needs_shared = pytest.mark.skipif(
    not SHARED.is_dir(), reason="the public data sets are not beside the checkout"
)


def patients(n=200, seed=0):
    """A made-up table with every kind of column, and an outcome that depends on them."""
    random = np.random.default_rng(seed)
    age, dose = random.integers(20, 90, n), random.normal(50, 20, n).round(2)
    ward = random.choice(["north", "south", "Zürich"], n)
    risk = (age - 55) / 15 + (dose - 50) / 20 + (ward == "south") + random.normal(size=n)
    return pd.DataFrame(
        {
            "age": age,
            "dose": np.where(random.random(n) < 0.05, np.nan, dose),
            "ward": ward,
            "smoker": random.random(n) < 0.3,
            "seen": pd.Timestamp("2024-01-01") + pd.to_timedelta(random.integers(0, 700, n), "D"),
            "outcome": np.where(risk > 0.8, "ill", "well"),
        }
    )


def recordings(n_rows=800, length=20):
    """Runs of rows from one subject, whose label has nothing to do with the measurements."""
    random = np.random.default_rng(0)
    subjects = random.normal(size=(n_rows // length, 5)).repeat(length, axis=0)
    frame = pd.DataFrame(subjects + random.normal(0, 0.2, subjects.shape)).add_prefix("x")
    return frame.assign(outcome=np.arange(n_rows) // length % 2)


def prepared(source, target="outcome", task="classification", **settings):
    """Prepare a file, or a frame by way of a CSV file in the current folder."""
    if isinstance(source, pd.DataFrame):
        source.to_csv("table.csv", index=False)
        source = "table.csv"
    full, path = Preparation(target=target, **settings), Path(source)
    origin = Origin(location="", file_name=path.name, sha256="")
    return prepare(read_download(path, origin, full), origin, full, task)


def table_of(*arguments, **settings):
    return prepared(*arguments, **settings).table


def summary_of(*arguments, **settings):
    return prepared(*arguments, **settings).summary


def matrix(table):
    return as_matrix(table.X, table.features)


def init(table, target, *options):
    """The study that `bakeoff init` writes, and its data set."""
    if isinstance(table, pd.DataFrame):
        table.to_csv("t.csv", index=False)
        table = "t.csv"
    main(["init", str(table), "--target", target, "--force", *map(str, options)])
    study = load_study([Path("study.yaml").absolute()])
    return study, *study.datasets.values()


def predict(new, *options):
    new.to_csv("new.csv", index=False)
    main(["predict", "study.yaml", "new.csv", "-o", "out.csv", *options])
    return pd.read_csv("out.csv")


def small_study(frame=None, dataset=None, **settings):
    if frame is not None:
        frame.to_csv("table.csv", index=False)
    datasets = {"t": {"source": "table.csv", "target": "outcome", **(dataset or {})}}
    models = {"lr": {"grid": {"C": [0.1, 1]}}}
    return {
        "name": "s",
        "datasets": datasets,
        "models": models,
        "seeds": [1],
        "folds": 3,
    } | settings


def write_study(study, path="study.yaml"):
    Path(path).write_text(json.dumps(study, indent=1))
    return Path(path).absolute()


def run_stages(study=None, report=False, **overrides):
    """Run a study's jobs in this process, which is quicker than through Snakemake."""
    plan = make_plan([write_study(study) if study else Path("study.yaml").absolute()], overrides)
    plan.note_origin()
    for step in plan.waiting():
        if report or step.rule != "report":
            run_step(step)
    return bakeoff.load(plan.folder)


def run(command, *, succeeds=True, env=None, cwd=None):
    done = subprocess.run(
        list(map(str, command)),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        env=os.environ | (env or {}),
        cwd=cwd,
        timeout=900,
    )
    assert (done.returncode == 0) == succeeds, done.stdout[-5000:]
    return done.stdout


def heed_interrupts():
    """A shell has its background jobs ignore Ctrl-C, and their children inherit that."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def wait_for(process, file):
    while not Path(file).exists():
        assert process.poll() is None
        time.sleep(0.2)


def cli(*arguments, **options):
    output = run([*BAKEOFF, *arguments], **options)
    assert "Traceback" not in output, output
    return output


def jobs_run(folder):
    """When each job last wrote its benchmark record, by "rule dataset/partition/seed/model"."""
    records = Path(folder, "benchmarks")
    return {
        (
            f"{path.stem} {path.parent.relative_to(records)}",
            path.stat().st_mtime_ns,
        )
        for path in records.rglob("*.tsv")
    }
