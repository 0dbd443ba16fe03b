"""FastGridSearchCV against GridSearchCV on generated tables that no kernel was tuned to."""

import time

import numpy as np
from sklearn.datasets import make_classification
from sklearn.ensemble import RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.model_selection import GridSearchCV
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from bakeoff import FastGridSearchCV
from bakeoff.study.loading import find_study, load_study
from benchmarks.measuring import report

TABLES = {
    "continuous columns": {},
    "ten classes": {"n_classes": 10},
    "200 columns": {"n_features": 200},
    "missing values": {},
    "class_weight": {"weights": [0.9]},
    "50,000 rows": {"n_samples": 50_000},
}


def compare(work, estimator, grid, X, y):
    seconds, scores = [], []
    for search in (GridSearchCV, FastGridSearchCV):
        started = time.process_time()
        results = search(estimator, grid, cv=2, refit=False).fit(X, y).cv_results_
        seconds.append(time.process_time() - started)
        scores.append([results[f"split{at}_test_score"] for at in range(2)])
    report(work, *seconds, np.array_equal(*scores))


def other_tables(_):
    """The paper's grids on two folds, with a tenth of the trees (a 25th on 50,000 rows)."""
    models = load_study([find_study("paper")]).models
    steps = [("impute", SimpleImputer()), ("scale", StandardScaler())]
    network = Pipeline([*steps, ("nn", MLPClassifier(random_state=0, **models["nn"].params))])
    for name, shape in TABLES.items():
        X, y = make_classification(
            **{"n_samples": 4000, "n_informative": 10} | shape, random_state=0
        )
        if name == "missing values":
            X[np.random.default_rng(0).random(X.shape) < 0.1] = np.nan
        grid = dict(models["rf"].grid[0])
        grid["n_estimators"] = [n // (25 if len(y) > 10_000 else 10) for n in grid["n_estimators"]]
        forest = RandomForestClassifier(
            random_state=0, class_weight="balanced" if name == "class_weight" else None
        )
        compare(f"RF grid, {name}", forest, grid, X, y)
        if name != "class_weight":  # MLPClassifier has none
            compare(
                f"NN grid, {name}",
                network,
                {f"nn__{k}": v for k, v in models["nn"].grid[0].items()},
                X,
                y,
            )
    X, y = make_classification(6000, random_state=0)
    compare(
        "A grid that nothing accelerates", SVC(), {"C": [0.1, 1, 10], "gamma": [0.01, 0.1, 1]}, X, y
    )
