"""One entry per learner. Estimators are named, not imported, so reading the catalogue is free."""

from dataclasses import dataclass, field
from typing import Any, Literal


@dataclass(frozen=True)
class Learner:
    title: str
    classifier: str | None = None
    regressor: str | None = None
    params: dict[str, Any] = field(default_factory=dict)
    grid: dict[str, list[Any]] = field(default_factory=dict)
    scale: bool = True
    # For regressors whose penalties or step sizes assume a target of unit spread.
    scale_target: bool = False
    # Rough seconds per candidate and million table cells, to order jobs and ask for cluster time.
    effort: float = 10
    # What must be installed, if the default install lacks it.
    package: str | None = None
    # See the study's keys of these names.
    features: Literal["matrix", "native"] = "matrix"
    stop_early: int | None = None


def _both(stem: str) -> tuple[str, str]:
    return f"{stem}Classifier", f"{stem}Regressor"


def _tree(**params: Any) -> dict[str, Any]:
    return {"estimator": "sklearn.tree.DecisionTreeClassifier", "params": params}


# It has no class: it blends the study's other models.
ENSEMBLE = "ensemble"
# A default grid leaves out a setting that a study fixes, under this other name too.
OTHER_NAMES = {"C": "alpha"}
_LINEAR = "sklearn.linear_model"
_LOGISTIC = f"{_LINEAR}.LogisticRegression"
_MLP = _both("sklearn.neural_network.MLP")
_ADABOOST = "sklearn.ensemble.AdaBoostClassifier"
_C = [0.001, 0.01, 0.1, 1, 10, 100]
_ALPHA = [0.0001, 0.001, 0.01, 0.1, 1]
_RIDGE = [0.01, 0.1, 1, 10, 100, 1000]
_SAGA = {"solver": "saga", "max_iter": 2000, "tol": 0.001}
_BOOSTING: dict[str, list[Any]] = {
    "n_estimators": [50, 100, 200, 400],
    "learning_rate": [0.03, 0.1],
}

CATALOGUE = {
    "lr": Learner("Logistic regression", _LOGISTIC, None, {"max_iter": 1000}, {"C": _C}, effort=1),
    "lr_l1": Learner("L1 logistic regression", _LOGISTIC, None, _SAGA | {"l1_ratio": 1}, {"C": _C}),
    "lr_elastic": Learner(
        "Elastic-net logistic regression",
        _LOGISTIC,
        params=_SAGA,
        grid={"C": _C, "l1_ratio": [0.2, 0.5, 0.8]},
    ),
    "linear": Learner("Linear regression", None, f"{_LINEAR}.LinearRegression", effort=1),
    "ridge": Learner("Ridge", None, f"{_LINEAR}.Ridge", grid={"alpha": _RIDGE}, effort=1),
    "lasso": Learner(
        "Lasso",
        regressor=f"{_LINEAR}.Lasso",
        params={"max_iter": 10000},
        grid={"alpha": _ALPHA},
        scale_target=True,
        effort=1,
    ),
    "elastic_net": Learner(
        "Elastic net",
        regressor=f"{_LINEAR}.ElasticNet",
        params={"max_iter": 10000},
        grid={"alpha": _ALPHA, "l1_ratio": [0.2, 0.5, 0.8]},
        scale_target=True,
        effort=1,
    ),
    "polynomial": Learner(
        "Polynomial ridge",
        regressor=f"{_LINEAR}.Ridge",
        grid={"polynomial": [2, 3], "alpha": _RIDGE},
    ),
    "spline_lr": Learner(
        "Logistic regression on splines",
        _LOGISTIC,
        params={"tame": 3, "splines": 5, "max_iter": 300, "tol": 0.001},
        grid={"C": [0.03, 0.3, 3]},
        effort=1,
    ),
    "spline_ridge": Learner(
        "Ridge on splines",
        regressor=f"{_LINEAR}.Ridge",
        params={"tame": 3, "splines": 5},
        grid={"alpha": [0.1, 1, 10, 100]},
        effort=1,
    ),
    "extra_trees": Learner(
        "Extra trees",
        *_both("sklearn.ensemble.ExtraTrees"),
        params={"n_estimators": 100, "max_features": 0.4},
        grid={"min_samples_leaf": [1, 4]},
        scale=False,
        effort=8,
    ),
    "rf": Learner(
        "Random forest",
        *_both("sklearn.ensemble.RandomForest"),
        grid={"n_estimators": [100, 200], "max_features": ["sqrt", 0.3], "max_depth": [10, None]},
        scale=False,
        effort=1.5,
    ),
    "nn": Learner(
        "Neural network",
        *_MLP,
        params={"early_stopping": True, "max_iter": 1000},
        grid={
            "hidden_layer_sizes": [[50], [100], [100, 50]],
            "learning_rate_init": [0.003, 0.03],
            "alpha": [0.0001, 0.01],
        },
        scale_target=True,
    ),
    "pca_nn": Learner(
        "PCA and neural network",
        *_MLP,
        params={
            "pca": 100,
            "hidden_layer_sizes": "auto",
            "early_stopping": True,
            "learning_rate_init": 0.01,
            "batch_size": 32,
            "max_iter": 500,
        },
        grid={"alpha": [0.0001, 0.01, 1]},
        scale_target=True,
    ),
    "svm": Learner(
        "SVM",
        "sklearn.svm.SVC",
        "sklearn.svm.SVR",
        grid={"C": [0.1, 1, 10, 100], "gamma": ["scale", 0.01]},
        scale_target=True,
        effort=60,
    ),
    "lgbm": Learner(
        "LightGBM",
        *_both("lightgbm.LGBM"),
        params={"verbose": -1, "deterministic": True, "force_col_wise": True},
        grid=_BOOSTING | {"num_leaves": [7, 31]},
        scale=False,
        effort=3,
    ),
    "xgb": Learner(
        "XGBoost",
        *_both("xgboost.XGB"),
        grid=_BOOSTING | {"max_depth": [3, 6]},
        scale=False,
        effort=3,
    ),
    "catboost": Learner(
        "CatBoost",
        *_both("catboost.CatBoost"),
        params={
            "iterations": 2000,
            "learning_rate": 0.08,
            "border_count": 64,
            "one_hot_max_size": 12,
            "max_ctr_complexity": 1,
        },
        grid={"depth": [4, 6]},
        scale=False,
        effort=6,
        features="native",
        stop_early=50,
    ),
    "boosting": Learner(
        "Gradient boosting",
        *_both("sklearn.ensemble.GradientBoosting"),
        grid=_BOOSTING | {"max_depth": [2, 4]},
        scale=False,
        effort=40,
    ),
    "knn": Learner(
        "Nearest neighbours",
        *_both("sklearn.neighbors.KNeighbors"),
        grid={"n_neighbors": [1, 3, 5, 9, 15], "weights": ["uniform", "distance"]},
        effort=2,
    ),
    "nb": Learner(
        "Naive Bayes",
        "sklearn.naive_bayes.GaussianNB",
        grid={"var_smoothing": [1e-9, 1e-4, 1e-2, 1]},
        effort=0.2,
    ),
    "tree": Learner(
        "Decision tree",
        *_both("sklearn.tree.DecisionTree"),
        grid={"max_depth": [3, 6, 12, None], "min_samples_leaf": [1, 5, 20]},
        scale=False,
        effort=2,
    ),
    "bagged_trees": Learner(
        "Bagged trees",
        *_both("sklearn.ensemble.Bagging"),
        grid={"n_estimators": [25, 50, 100]},
        scale=False,
        effort=50,
    ),
    "boosted_trees": Learner(
        "Boosted trees",
        _ADABOOST,
        params={"estimator": _tree(max_depth=6)},
        grid={"n_estimators": [16, 64, 256]},
        scale=False,
        effort=100,
    ),
    "boosted_stumps": Learner(
        "Boosted stumps", _ADABOOST, grid={"n_estimators": [32, 128, 512]}, scale=False, effort=50
    ),
    "tabnet": Learner(
        "TabNet",
        "bakeoff.models.tabnet.TabNet",
        grid={"width": [8, 24]},
        effort=1000,
        package="pytorch_tabnet",
    ),
    ENSEMBLE: Learner("Ensemble", ENSEMBLE, ENSEMBLE, scale=False, effort=0.1),
}
