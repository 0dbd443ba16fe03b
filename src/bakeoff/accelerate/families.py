"""Which modules can share work between an estimator's candidates.

A family is a module with:

- `share_key(model)`: candidates with equal keys run together; None if it does not cover the model.
- `run(models, X, y, queries, methods)`: one `Outcome` per model. It raises `NotCoveredError`
  for data that it does not cover.
- `miniatures(model)`: cheap versions of the model that run together. The first is checked against
  the library.
- for kernels, `warm_up()`: loads the compiled code.
"""

FOREST, MLP = "bakeoff.accelerate.forest", "bakeoff.accelerate.mlp"
PREFIXES, NEIGHBORS = "bakeoff.accelerate.prefixes", "bakeoff.accelerate.neighbors"
KERNELS = (FOREST, MLP)

# By library and class name, so that a look-up imports nothing. Subclasses are not covered.
_FAMILIES = {
    "sklearn.RandomForestClassifier": (FOREST, PREFIXES),
    "sklearn.MLPClassifier": (MLP,),
    "sklearn.MLPRegressor": (MLP,),
    "sklearn.KNeighborsClassifier": (NEIGHBORS,),
    "sklearn.KNeighborsRegressor": (NEIGHBORS,),
    "sklearn.RandomForestRegressor": (PREFIXES,),
} | {
    f"{ensemble}{task}": (PREFIXES,)
    for task in ("Classifier", "Regressor")
    for ensemble in (
        "sklearn.ExtraTrees",
        "sklearn.Bagging",
        "sklearn.AdaBoost",
        "sklearn.GradientBoosting",
        "lightgbm.LGBM",
        "xgboost.XGB",
    )
}


def families_of(class_path: str) -> tuple[str, ...]:
    """The family modules for a class, best first."""
    parts = class_path.split(".")
    return _FAMILIES.get(f"{parts[0]}.{parts[-1]}", ())
