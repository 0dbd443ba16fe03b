"""One of the paper's experiments as a plain scikit-learn script, with nothing of Bakeoff in it.

python plain_paper.py EXPERIMENT.json TABLE.npz [intelex] prints its scores as JSON.
"""

import json
import sys
import time
import warnings

if sys.argv[3:] == ["intelex"]:
    from sklearnex import patch_sklearn

    patch_sklearn(verbose=False)

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, StratifiedKFold, train_test_split
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import StandardScaler

ESTIMATORS = {"lr": LogisticRegression, "rf": RandomForestClassifier, "nn": MLPClassifier}


def experiment(settings, X, y, search=GridSearchCV):
    seed = settings["seed"]
    X_train, X_test, y_train, y_test = train_test_split(
        X, y, train_size=settings["partition"], stratify=y, random_state=seed
    )
    if settings["model"] != "rf":
        scaler = StandardScaler().fit(X_train)
        X_train, X_test = scaler.transform(X_train), scaler.transform(X_test)
    estimator = ESTIMATORS[settings["model"]](random_state=seed, **settings["params"])
    folds = StratifiedKFold(5, shuffle=True, random_state=seed)
    started = time.process_time()
    fitted = search(estimator, settings["grid"], cv=folds).fit(X_train, y_train)
    return {
        "tuning_seconds": time.process_time() - started,
        "folds": [fitted.cv_results_[f"split{at}_test_score"].tolist() for at in range(5)],
        "scores": [
            fitted.score(X_train, y_train),
            fitted.best_score_,
            fitted.score(X_test, y_test),
        ],
    }


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    with open(sys.argv[1]) as file, np.load(sys.argv[2]) as table:
        print(json.dumps(experiment(json.load(file), table["X"], table["y"])))
