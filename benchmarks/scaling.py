"""Time and peak memory of each command as rows, columns and tuples grow tenfold."""

import shutil
import sys

import numpy as np
import pandas as pd
from sklearn.datasets import make_classification

from benchmarks.measuring import BAKEOFF, measure, write_study

SIZES = {
    "usual": (5000, 20, 3),
    "rows x 10": (50_000, 20, 3),
    "columns x 10": (5000, 200, 3),
    "tuples x 10": (5000, 20, 30),
}
MODELS = {"lr": {}, "lgbm": {"grid": {"n_estimators": [25, 50]}}}
READ_POKER = """
from pathlib import Path
from bakeoff.data.preparing import prepare, read_download
from bakeoff.data.summary import Origin
from bakeoff.study.schema import Preparation
settings = Preparation(target="CLASS", positive=[1, 2, 3, 4, 6], sample=10000)
origin = Origin(location="", file_name="poker.csv", sha256="")
prepare(read_download(Path("poker.csv"), origin, settings), origin, settings, "classification")
"""


def tenfold(folder):
    for name, (rows, columns, seeds) in SIZES.items():
        here = folder / name
        settings = {
            "datasets": {"t": {"source": "t.csv", "target": "y"}},
            "models": MODELS,
            "seeds": list(range(seeds)),
        }
        write_study(here, settings)
        X, y = make_classification(rows, columns, random_state=0)
        pd.DataFrame(X.round(4)).add_prefix("x").assign(y=y).to_csv(here / "t.csv", index=False)
        commands = [["check"], ["run", "--cores", 1], ["predict", "t.csv", "-o", "out.csv"]]
        costs = [measure([*BAKEOFF, verb, "study.yaml", *rest], here) for verb, *rest in commands]
        seconds, memory = (here / "results/s/benchmarks/report.tsv").read_text().split()[-2:]
        cells = [f"{cost.cpu:.1f} s, {cost.megabytes:.0f} MB" for cost in costs]
        print(f"| {name} | {' | '.join(cells)} | {float(seconds):.1f} s, {memory} MB |", flush=True)


def limits(folder):
    """A dry run of 5,000 tuples, and reading 1,025,010 dealt poker hands."""
    datasets = {f"d{n}": {"source": "sklearn:wine", "target": "target"} for n in range(25)}
    models = {name: {} for name in ("lr", "rf", "nn", "svm")}
    study = write_study(
        folder,
        {
            "datasets": datasets,
            "models": models,
            "seeds": list(range(25)),
            "partitions": [0.5, 0.8],
        },
    )
    print(f"Dry run of 5,000 tuples: {measure([*BAKEOFF, 'run', study, '-n'], folder).wall:.1f} s")
    decks = np.tile(np.arange(52, dtype=np.int8), (1_025_010, 1))
    cards = np.random.default_rng(0).permuted(decks, axis=1)[:, :5]
    suits, ranks = cards // 13 + 1, cards % 13 + 1
    hands = {
        f"{kind}{at + 1}": part[:, at]
        for at in range(5)
        for kind, part in (("S", suits), ("C", ranks))
    }
    pairs = ((ranks[:, :, None] == ranks[:, None, :]).sum(axis=(1, 2)) - 5) // 2
    pd.DataFrame(hands).assign(CLASS=pairs).to_csv(folder / "poker.csv", index=False)
    cost = measure([sys.executable, "-c", READ_POKER], folder)
    print(f"Reading and sampling 1,025,010 hands: {cost.wall:.1f} s, {cost.megabytes:.0f} MB")


def start_up(folder):
    """One logistic regression on 500 rows, and `init` on 60 rows by 7,000 columns."""
    for name, shape in (("t", (500, 10)), ("wide", (60, 7000))):
        X, y = make_classification(*shape, random_state=0)
        pd.DataFrame(X.round(4)).add_prefix("x").assign(y=y).to_csv(
            folder / f"{name}.csv", index=False
        )
    wide = measure([*BAKEOFF, "init", "wide.csv", "--target", "y", "-o", "wide.yaml"], folder)
    costs = {"init": measure([*BAKEOFF, "init", "t.csv", "--target", "y"], folder)}
    study = folder / "study.yaml"
    study.write_text(study.read_text().partition("\nmodels:")[0] + "\nmodels: {lr: {}}\n")
    for verb, *rest in (["run", "--cores", 1], ["predict", "t.csv", "-o", "out.csv"]):
        costs[verb] = measure([*BAKEOFF, verb, "study.yaml", *rest], folder)
    report = (folder / "results/t/benchmarks/report.tsv").read_text().split()[-2]
    shutil.rmtree(folder / "results")
    costs |= {"check": measure([*BAKEOFF, "check", "study.yaml"], folder), "init, wide": wide}
    print(
        *(f"{name} {cost.cpu:.1f} s;" for name, cost in costs.items()), f"the report job {report} s"
    )
