"""Chooses the models for a table: unlike learners, so that their errors cancel in the ensemble."""

from dataclasses import dataclass

from scipy.stats import skew

from bakeoff.data.table import Table
from bakeoff.drafting.protocol import has_rare_outcome
from bakeoff.errors import BakeoffError, nearest
from bakeoff.files import Json
from bakeoff.scoring.catalogue import WEIGH_CLASSES_EQUALLY

EFFORTS = ("quick", "standard", "thorough")
_TINY, _SMALL, _MEDIUM, _LARGE = 200, 2000, 10_000, 20_000
# A model's keys, and a few words on it.
Entry = tuple[Json, str]


def choose_models(table: Table, metric: str, effort: str) -> dict[str, Entry]:
    if effort not in EFFORTS:
        raise BakeoffError(f"{effort!r} is no effort. {nearest(effort, EFFORTS)}")
    choice = _Choice(table)
    models = choice.quick()
    if effort != "quick":
        models |= choice.standard()
    if effort == "thorough":
        models |= choice.thorough()
    models["ensemble"] = {}, "A blend of the models above."
    if not table.classes:
        members = [name for name in models if name not in ("ridge", "ensemble")]
        reason = (
            "A blend of the others, but for ridge, which one outlier can throw far out of range."
        )
        models["ensemble"] = {"members": members}, reason
    if metric in WEIGH_CLASSES_EQUALLY:
        cutoff, why = "balanced", "Each class counts equally in the labels."
    elif has_rare_outcome(table):
        cutoff, why = "tuned", "At a cut-off of 0.5 a rare outcome is hardly ever predicted."
    else:
        return models
    return {
        name: (keys | {"cutoff": cutoff}, words if at else f"{words} {why}")
        for at, (name, (keys, words)) in enumerate(models.items())
    }


@dataclass
class _Choice:
    table: Table

    def __post_init__(self) -> None:
        table = self.table
        self.rows, self.classifies = len(table.y), bool(table.classes)
        is_skewed = not self.classifies and table.y.min() >= 0 and skew(table.y) > 1
        # Only for models that cannot extrapolate: undoing a logarithm would magnify that.
        self.logs: Json = {"log_target": True} if is_skewed else {}
        self.pace = 2 / 3 if self.rows < _SMALL else 1 if self.rows < _LARGE else 1.5

    def _lightgbm(self, title: str, rate: float, **params: object) -> Json:
        fixed = {"n_estimators": 2000, "learning_rate": round(rate * self.pace, 3), "max_bin": 127}
        keys = {"learner": "lgbm", "title": f"{title.capitalize()} LightGBM", "features": "native"}
        return keys | {"stop_early": 30, "params": fixed | {"cat_smooth": 20} | params, "grid": {}}

    def _catboost(self, rate: float) -> Json:
        columns = round(
            min(
                1,
                max(0.2 if len(self.table.features) < 300 else 0.03, 10 / len(self.table.features)),
            ),
            2,
        )
        return {"learning_rate": round(rate * self.pace, 3), "iterations": 1000, "rsm": columns}

    def _network(self, patience: int, **params: object) -> Json:
        batch = 32 if self.rows < _SMALL else 96 if self.rows < _LARGE else 256
        fixed = {"tame": 3, "batch_size": batch, "n_iter_no_change": patience, "max_iter": 200}
        return {"average_folds": True, "params": fixed | params, "grid": {}}

    def quick(self) -> dict[str, Entry]:
        linear = {"grid": {"C": [0.03, 1]}} if self.classifies else {"grid": {"alpha": [1, 30]}}
        shallow = {"num_leaves": 6, "colsample_bytree": 0.5, "min_child_samples": 8} | self.logs
        deep = {"num_leaves": 31, "colsample_bytree": 0.5, "min_child_samples": 10}
        return {
            "lr" if self.classifies else "ridge": (linear, "Linear, and easy to explain."),
            "lgbm": (
                self._lightgbm("shallow", 0.1, **shallow),
                "Boosted trees, which stop early on validation rows.",
            ),
            "lgbm_deep": (
                self._lightgbm("deep", 0.06, subsample=0.8, subsample_freq=1, **deep),
                "",
            ),
        }

    def standard(self) -> dict[str, Entry]:
        trees = {
            "max_features": "sqrt" if self.classifies else 0.4,
            "min_samples_leaf": 1 + self.rows // _MEDIUM,
        }
        models: dict[str, Entry] = {
            "spline_lr" if self.classifies else "spline_ridge": (
                {"params": {"tame": 2, "splines": 4}},
                "Linear in a smooth curve of each column.",
            ),
            "extra_trees": ({"params": trees, "grid": {}}, "A forest with random cuts."),
        }
        if len(self.table.classes) <= 10:
            depth = 6 if len(self.table.classes) <= 3 else 5
            keys = {"stop_early": 30, "params": self._catboost(0.12), "grid": {"depth": [depth]}}
            models["catboost"] = keys, "Boosted symmetric trees, which are good with categories."
        if self.rows >= _TINY:
            network = {"hidden_layer_sizes": [128, 128], "learning_rate_init": 0.002, "alpha": 0.03}
            patience = 16 if self.rows < _LARGE else 6
            models["nn"] = (
                self._network(patience, **network),
                "The mean of each fold's neural network.",
            )
        if self.rows < _SMALL:
            models["svm"] = self._svm([1, 8]), "A support vector machine."
        return models

    def _svm(self, penalties: list[int]) -> Json:
        return {"params": {"tame": 3, "tol": 0.01} | self.logs, "grid": {"C": penalties}}

    def thorough(self) -> dict[str, Entry]:
        space = {
            "num_leaves": {"integer": [4, 96]},
            "colsample_bytree": {"uniform": [0.2, 1]},
            "min_child_samples": {"integer": [2, 50]},
            "reg_lambda": {"loguniform": [0.01, 30]},
            "extra_trees": [False, True],
        }
        work = self.rows * max(1, len(self.table.classes) - 1)  # a round grows a tree per class
        search = {"random": space, "budget": 24 if work < _MEDIUM else 10, "adaptive": True}
        wide = {"hidden_layer_sizes": [256, 128, 64], "learning_rate_init": 0.001, "alpha": 0.003}
        models: dict[str, Entry] = {
            "lgbm_tuned": (
                self._lightgbm("tuned", 0.05, **self.logs) | search,
                "Each draw learns from those before it.",
            ),
            "knn": (
                {"params": {"tame": 3, "weights": "distance"}, "grid": {"n_neighbors": [5, 15]}},
                "Nearest neighbours.",
            ),
        }
        if len(self.table.classes) <= 10:
            params = self._catboost(0.06) | {"iterations": 2000, "border_count": 128} | self.logs
            depths = [4, 7] if len(self.table.classes) <= 3 else [6]
            models["catboost_slow"] = (
                {
                    "learner": "catboost",
                    "title": "Slow CatBoost",
                    "params": params,
                    "grid": {"depth": depths},
                },
                "",
            )
        if self.rows >= _TINY:
            models["nn_deep"] = (
                {"learner": "nn", "title": "Deep network"} | self._network(20, **wide),
                "",
            )
        if self.rows < _MEDIUM:
            models["svm"] = self._svm([1, 4, 16]), "A support vector machine."
        if self.rows > _LARGE or self.rows < _TINY:
            del models["knn"]
        return models
