import json
import os
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import bakeoff
from bakeoff.data.preparing import prepare
from bakeoff.data.reading import read_table
from bakeoff.stages.job import Job
from bakeoff.study.schema import Dataset
from bakeoff.workflow.session import make_plan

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


def table_of(source, target="outcome", task="classification", **settings):
    """Prepare a file, or a frame by way of a CSV file in the current folder."""
    if isinstance(source, pd.DataFrame):
        source.to_csv("table.csv", index=False)
        source = "table.csv"
    full = Dataset(source="", target=target, **settings).model_dump()
    return prepare(read_table(Path(source), Path(source).name, [target], full["sheet"]), full, task)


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


def run_stages(study, report=False):
    """Run a study's stages in this process, which is quicker than through Snakemake."""
    plan = make_plan([write_study(study)])
    folder = Path(plan.folder)
    fixed = {name: folder / f"{name}.csv" for name in ("runs", "scores", "baseline", "timings")}
    fixed |= {"record": folder / "study.json", "html": folder / "report.html"}
    for step in plan.steps.values():
        if not step.done and (report or step.rule != "report"):
            inputs = {k: Path(v) for k, v in step.inputs.items() if isinstance(v, str)}
            outputs = fixed | {k: Path(v) for k, v in step.outputs.items()}
            import_module(f"bakeoff.stages.{step.rule}").run(Job(inputs, outputs, step.spec))
    return bakeoff.load(folder)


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


def cli(*arguments, **options):
    output = run([*BAKEOFF, *arguments], **options)
    assert "Traceback" not in output, output
    return output


def jobs_run(folder):
    """When each job last wrote its benchmark record, by "rule dataset/partition/seed/model"."""
    records = Path(folder, "benchmarks")
    return {
        (
            f"{path.stem.partition('-')[0]} {path.parent.relative_to(records)}",
            path.stat().st_mtime_ns,
        )
        for path in records.rglob("*.tsv")
    }
