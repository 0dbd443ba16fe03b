"""What the three boosting libraries need to be told, to stop early and to take categories."""

from typing import Any

import pandas as pd

LIBRARIES = ("lightgbm", "xgboost", "catboost")


def fit(model: Any, X: Any, y: Any, held_out: tuple[Any, Any] | None, patience: int | None) -> None:
    """Fit any model. A booster stops once `held_out` has not improved for `patience` rounds."""
    library = type(model).__module__.partition(".")[0]
    options: dict[str, Any] = {}
    if library in LIBRARIES and isinstance(X, pd.DataFrame):
        categories = list(X.select_dtypes("category"))
        if library == "catboost" and categories and not model.get_params().get("cat_features"):
            options["cat_features"] = categories
        elif library == "xgboost" and categories:
            model.set_params(enable_categorical=True)
    if patience and held_out:
        options["eval_set"] = [held_out]
        if library == "lightgbm":
            from lightgbm import early_stopping

            options["callbacks"] = [early_stopping(patience, verbose=False)]
        elif library == "xgboost":
            model.set_params(early_stopping_rounds=patience)
            options["verbose"] = False
        else:
            options["early_stopping_rounds"] = patience
    model.fit(X, y, **options)
