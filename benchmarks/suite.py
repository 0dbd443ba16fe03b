"""Bakeoff against AutoGluon on a folder of tables, like for like: from the table to predictions.

The folder has tables.csv, and train.csv.gz and test.csv.gz for each table. AutoGluon runs in an
environment of its own, on one core. With `stored`, its errors and times come from tables.csv.
"""

import os
import re
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn import metrics

from benchmarks.measuring import BAKEOFF, ROOT, measure

SUITE = ROOT.parent / "shared" / "suite"
METRICS = {"binary": "roc_auc", "multiclass": "log_loss", "regression": "rmse"}
EFFORTS = ("quick", "standard", "thorough")
AUTOGLUON = "autogluon.tabular[lightgbm,catboost,xgboost,fastai]==1.6.3"
# AutoGluon does not install on Python 3.14.
PEER_PYTHON = os.environ.get("AUTOGLUON_PYTHON", "python3.13")
PEER = """
import sys
import pandas as pd
from autogluon.tabular import TabularPredictor
folder, target, kind, metric, preset = sys.argv[1:]
train, test = (pd.read_csv(f"{folder}/{part}.csv.gz") for part in ("train", "test"))
best = {"time_limit": 120, "num_stack_levels": 0, "dynamic_stacking": False}
options = best if preset == "best" else {}
model = TabularPredictor(target, problem_type=kind, eval_metric=metric, verbosity=0)
model.fit(
    train,
    presets=preset,
    num_cpus=1,
    ag_args_ensemble={"fold_fitting_strategy": "sequential_local"},
    **options,
)
if kind == "regression":
    model.predict(test).rename("predicted").to_csv("out.csv")
else:
    model.predict_proba(test).add_prefix("probability ").to_csv("out.csv")
"""


def error(folder, table, place):
    said = pd.read_csv(place / "out.csv")
    truth = pd.read_csv(folder / table.table / "test.csv.gz")[table.target]
    if table.kind == "regression":
        return metrics.root_mean_squared_error(truth, said.predicted)
    labels = np.unique(truth.astype(str))
    chances = said[[f"probability {label}" for label in labels]].to_numpy()
    if table.kind == "binary":
        return 1 - metrics.roc_auc_score(truth.astype(str), chances[:, 1])
    return metrics.log_loss(truth.astype(str), chances)


def ours(folder, table, effort, place):
    place.mkdir(parents=True)
    train, test = (folder / table.table / f"{part}.csv.gz" for part in ("train", "test"))
    task = "regression" if table.kind == "regression" else "classification"
    options = ["--target", table.target, "--metric", METRICS[table.kind], "--task", task]
    cpu = measure([*BAKEOFF, "init", train, *options, "--effort", effort], place).cpu
    text = re.sub(r"(?m)^partitions:.*", "partitions: [all]", (place / "study.yaml").read_text())
    (place / "study.yaml").write_text(re.sub(r"(?m)^seeds:.*", "seeds: [42]", text))
    cpu += measure([*BAKEOFF, "run", "study.yaml", "--cores", 1], place).cpu
    cpu += measure([*BAKEOFF, "predict", "study.yaml", test, "-o", "out.csv"], place).cpu
    return error(folder, table, place), cpu


def peer(python, folder, table, preset, place):
    place.mkdir(parents=True)
    arguments = [folder / table.table, table.target, table.kind, METRICS[table.kind], preset]
    cpu = measure([python, "-c", PEER, *arguments], place).cpu
    return error(folder, table, place), cpu


def peer_environment(place):
    subprocess.run([PEER_PYTHON, "-m", "venv", place], check=True)
    subprocess.run([place / "bin/pip", "install", "--quiet", AUTOGLUON], check=True)
    return place / "bin/python"


def against_stored_scores(scratch):
    against_autogluon(scratch, stored=True)


def against_autogluon(scratch, folder=SUITE, efforts=EFFORTS, stored=False):
    folder, rows = Path(folder).absolute(), []
    python = None if stored else peer_environment(scratch / "autogluon")
    for table in pd.read_csv(folder / "tables.csv").itertuples():
        found = {e: ours(folder, table, e, scratch / table.table / e) for e in efforts}
        for preset in ("best", "medium"):
            name = f"autogluon_{preset}"
            found[name] = getattr(table, name), getattr(table, f"{name}_cpu")
            if python:
                found[name] = peer(python, folder, table, preset, scratch / table.table / name)
        own = [
            (who, value / found["autogluon_best"][0], cpu) for who, (value, cpu) in found.items()
        ]
        print(
            table.table,
            *(f"{who} {ratio:.3f} in {cpu:.1f} s;" for who, ratio, cpu in own),
            flush=True,
        )
        rows += own
    for who, each in pd.DataFrame(rows, columns=["who", "ratio", "cpu"]).groupby("who", sort=False):
        mean = np.exp(np.log(each.ratio).mean())
        print(f"| {who} | {mean:.3f} | {each.ratio.max():.2f} | {each.cpu.mean():.1f} |")
