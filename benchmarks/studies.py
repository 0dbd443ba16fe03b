"""The other studies against GridSearchCV over the same pipelines, candidates and splits."""

import time

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.frozen import FrozenEstimator
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline

import bakeoff
from bakeoff.analysis.scoreboard import Scoreboard
from bakeoff.data.splitting import Splitter
from bakeoff.models.encoding import encoding_steps
from bakeoff.models.pipelines import build
from bakeoff.scoring.catalogue import describe
from bakeoff.scoring.metrics import scorer
from bakeoff.tuning.candidates import list_candidates
from benchmarks.measuring import base_of, print_profile, report, run_study, table_of

SLICES = {
    "small-tabular": {
        "partitions": ["all"],
        "datasets": dict.fromkeys(["ann_thyroid", "clean2", "schizo"]),
        "models": {"tabnet": None},
    },
    "caruana": {"seeds": [1], "datasets": dict.fromkeys(["adult", "calhous", "letter_p1"])},
    "multiclass": {"datasets": {"wine": None, "digits": {"sample": 100}}},
    "regression": {},
}


class Calibrated(ClassifierMixin, BaseEstimator):
    """Lets a search treat calibration on a fixed validation set as one more hyperparameter."""

    def __init__(self, model, method, validation):
        self.model, self.method, self.validation = model, method, validation

    def fit(self, X, y):
        self.raw_ = self.final_ = clone(self.model).fit(X, y)
        self.classes_ = self.raw_.classes_
        if self.method != "none" or not hasattr(self.raw_, "predict_proba"):
            method = "isotonic" if self.method == "isotonic" else "sigmoid"
            calibrated = CalibratedClassifierCV(FrozenEstimator(self.raw_), method=method)
            self.final_ = calibrated.fit(*self.validation)
        return self

    def predict(self, X):
        return (self.raw_ if self.method == "none" else self.final_).predict(X)

    def predict_proba(self, X):
        return self.final_.predict_proba(X)


def plain_tuple(study, table, partition, seed, model):
    """The tuple's reported score under the study's first metric."""
    n_classes, first = len(table.classes), study.metric
    selected = study.metrics if study.select == "each_metric" else [first]
    scoring = {name: scorer(name, n_classes) for name in selected}
    steps = encoding_steps(table, model)
    pipelines = [build(model, point, table, seed, steps) for point in list_candidates(model, seed)]
    scores = []
    for split in Splitter(table, seed).splits(partition, study.folds, study.validation):
        X, y = table.X.take(split.train), table.y[split.train]
        fit, held = split.folds[0] if study.validation else (slice(None), None)
        candidates = pipelines
        if study.validation:
            candidates = [
                Calibrated(p, c, (X.iloc[held], y[held]))
                for p in pipelines
                for c in model.calibration
            ]
        search = GridSearchCV(
            Pipeline([("m", candidates[0])]),
            {"m": candidates},
            scoring=scoring,
            cv=split.folds,
            refit=False,
        )
        results = search.fit(X, y).cv_results_
        winners = {name: results[f"rank_test_{name}"].argmin() for name in selected}
        fitted = {
            at: clone(candidates[at]).fit(X.iloc[fit], y[fit]) for at in set(winners.values())
        }
        if partition.reported_part == "val":
            return results[f"mean_test_{first}"][winners[first]]
        if len(split.test):
            tested = [
                scoring[m](fitted[winners[m]], table.X.take(split.test), table.y[split.test])
                for m in selected
            ]
            scores.append(tested[0])
    return describe(first).direction * np.mean(scores)


def other_studies(folder):
    """The peer's time has no imports, reading, audit or report in it; ours has them all."""
    for name, settings in SLICES.items():
        cost, path = run_study(folder / name, {"extends": base_of(name)} | settings)
        print_profile(path, cost.cpu)
        results, differences = bakeoff.load(path), []
        study, started = Scoreboard(results).study, time.process_time()
        partitions = {str(partition): partition for partition in study.partitions}
        for run in results.runs.to_dict("records"):
            table = table_of(path, run["dataset"])
            theirs = plain_tuple(
                study,
                table,
                partitions[run["partition"]],
                run["seed"],
                study.models[run["model"]],
            )
            differences.append(
                theirs - run[f"{'val' if run['partition'] == 'all' else 'test'}_{study.metric}"]
            )
        report(
            name, time.process_time() - started, cost.cpu, bool(np.abs(differences).max() < 1e-12)
        )
