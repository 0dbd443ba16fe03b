"""The paper against a plain script, with and without scikit-learn-intelex."""

import json
import subprocess
import sys
import time
from collections import Counter
from itertools import product
from pathlib import Path

import numpy as np
from sklearn.model_selection import ParameterGrid, train_test_split
from sklearn.preprocessing import scale

import bakeoff
from benchmarks import plain_paper
from benchmarks.measuring import (
    BAKEOFF,
    ROOT,
    base_of,
    job_records,
    measure,
    print_profile,
    report,
    run_study,
    table_file,
)

SLICE = {0.2: ["beed", "poker"], 0.8: ["student"]}
INTELEX = ROOT / ".venv-intelex"


def intelex_python():
    if not (INTELEX / "ready").exists():
        subprocess.run([sys.executable, "-m", "venv", INTELEX], check=True)
        install = [INTELEX / "bin/python", "-m", "pip", "install", "--quiet"]
        subprocess.run([*install, "scikit-learn-intelex", "setuptools", "pandas"], check=True)
        (INTELEX / "ready").touch()
    return INTELEX / "bin/python"


def paper_slice(folder):
    """Seed 42 and all three models on BEED and Poker at 20/80 and on Student at 80/20."""
    cpu, same_scores, same_folds = Counter(), [], {"lr": [], "rf": [], "nn": []}
    for partition, names in SLICE.items():
        others = dict.fromkeys({"beed", "student", "poker"} - set(names))
        settings = {
            "extends": base_of("paper"),
            "datasets": others,
            "partitions": [partition],
            "seeds": [42],
        }
        cost, results = run_study(folder / str(partition), settings)
        cpu["bakeoff"] += cost.cpu
        loaded = bakeoff.load(results)
        for run in loaded.runs.itertuples():
            model = loaded.study["models"][run.model]
            experiment = {
                "model": run.model,
                "partition": partition,
                "seed": 42,
                "params": model["params"],
                "grid": model["grid"],
            }
            (folder / "experiment.json").write_text(json.dumps(experiment))
            table = table_file(results, run.dataset)
            script = [Path(plain_paper.__file__), folder / "experiment.json", table]
            plain = measure([sys.executable, *script])
            theirs = json.loads(plain.output)
            with np.load(table) as data:
                ours = plain_paper.experiment(
                    experiment, data["X"], data["y"], bakeoff.FastGridSearchCV
                )
            cpu.update(
                {
                    "plain": plain.cpu,
                    "intelex": measure([intelex_python(), *script, "intelex"]).cpu,
                    f"plain {run.model}": theirs["tuning_seconds"],
                    f"fast {run.model}": ours["tuning_seconds"],
                }
            )
            same_scores.append(
                theirs["scores"] == [run.train_accuracy, run.val_accuracy, run.test_accuracy]
            )
            same_folds[run.model].append(ours["folds"] == theirs["folds"])
    report("Paper slice, whole workflow", cpu["plain"], cpu["bakeoff"], all(same_scores))
    report("Paper slice, against intelex", cpu["intelex"], cpu["bakeoff"], None)
    for model, same in same_folds.items():
        report(f"Paper slice, {model} grid", cpu[f"plain {model}"], cpu[f"fast {model}"], all(same))


def whole_paper(folder):
    """All 81 experiments on two cores. The plain time is scaled up from a sample of its fits."""
    cost, results = run_study(folder, {"extends": base_of("paper")}, cores=2)
    jobs = list(job_records(results))
    print_profile(results, cost.cpu)
    print(f"Whole paper: {cost.wall:.0f} s on two cores, {cost.cpu / cost.wall / 2:.0%} busy")
    print(f"Largest job: {max(memory for *_, memory in jobs):.0f} MB")
    print(
        f"CPU outside the jobs, per tuple: {(cost.cpu - sum(cpu for _, cpu, _ in jobs)) / 81:.2f} s"
    )
    print(
        f"Rerun with nothing to do: {measure([*BAKEOFF, 'run', 'study.yaml'], folder).wall:.2f} s"
    )
    print(f"bakeoff --help: {measure([*BAKEOFF, '--help']).wall:.2f} s")
    report("Whole paper, plain time estimated", _plain_estimate(results), cost.cpu, None)


def _plain_estimate(results):
    """One fold of one seed per data set and partition, with forests of 50 trees only."""
    study, seconds = bakeoff.load(results).study, 0.0
    for dataset, partition, (name, model) in product(
        study["datasets"], study["partitions"], study["models"].items()
    ):
        with np.load(table_file(results, dataset)) as data:
            X, _, y, _ = train_test_split(
                data["X"], data["y"], train_size=partition, stratify=data["y"], random_state=42
            )
        X, held_out, y, truth = train_test_split(
            scale(X) if model["scale"] else X, y, test_size=0.2, stratify=y, random_state=42
        )
        sizes = model["grid"][0].get("n_estimators")
        started = time.process_time()
        for point in ParameterGrid(model["grid"]):
            if not sizes or point["n_estimators"] == sizes[0]:
                plain_paper.ESTIMATORS[name](random_state=42, **model["params"], **point).fit(
                    X, y
                ).score(held_out, truth)
        factor = study["folds"] * len(study["seeds"]) * (sum(sizes) / sizes[0] if sizes else 1)
        seconds += factor * (time.process_time() - started)
    return seconds
