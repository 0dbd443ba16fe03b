"""Turns a resolved model and one candidate's hyperparameters into a scikit-learn estimator."""

from typing import Any

from sklearn.compose import TransformedTargetRegressor
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler

from bakeoff.data.spelling import place_labels
from bakeoff.data.table import Table
from bakeoff.models.encoding import Step, encoded_width
from bakeoff.models.instantiating import instantiate
from bakeoff.models.resampling import Resampled
from bakeoff.models.transformers import BoundedPolynomial, CappedPCA, LogTarget, Splines, Tamed
from bakeoff.study.resolved import Estimator, Params

# Hyperparameters that any model can have: they add a step around it.
STEP_PARAMETERS = ("tame", "splines", "pca", "polynomial", "log_target")


def build(model: Estimator, candidate: Params, table: Table, seed: int, steps: list[Step]) -> Any:
    params = model.params | candidate
    bound, knots, components, degree, takes_logs = (params.pop(n, None) for n in STEP_PARAMETERS)
    steps = list(steps)
    if bound:
        steps.append(("tame", Tamed(bound)))
    for step in model.steps:
        prefix = f"{step.name}__"
        own = {k.removeprefix(prefix): params.pop(k) for k in list(params) if k.startswith(prefix)}
        steps.append((step.name, instantiate(step.estimator, step.params | own, seed)))
    if knots:
        steps.append(("splines", Splines(knots)))
    if components:
        steps.append(("pca", CappedPCA(components)))
    if degree:
        steps += [("polynomial", BoundedPolynomial(degree)), ("rescale", StandardScaler())]
    if params.get("hidden_layer_sizes") == "auto":
        width = encoded_width(table)
        width = min(width, components or width, len(table.y))
        params["hidden_layer_sizes"] = [min(32, max(8, 2 * width)), min(16, max(4, width))]
    params |= {
        k: _by_class_code(v, table.classes) for k, v in params.items() if "class_weight" in k
    }
    estimator = instantiate(model.estimator, params, seed)
    if takes_logs and not table.classes:
        estimator = TransformedTargetRegressor(estimator, transformer=LogTarget())
    elif model.scale_target:
        estimator = TransformedTargetRegressor(estimator, transformer=StandardScaler())
    return _chain(steps, estimator)


def _chain(steps: list[Step], estimator: Any) -> Pipeline:
    for at, (_, step) in enumerate(steps):
        if hasattr(step, "fit_resample"):
            rest = _chain(steps[at + 1 :], estimator)
            return Pipeline([*steps[:at], ("model", Resampled(step, rest))])
    return Pipeline([*steps, ("model", estimator)])


def _by_class_code(weights: Any, classes: list[str]) -> Any:
    """Weights may be keyed by the table's own labels."""
    if not isinstance(weights, dict) or None in (codes := place_labels(weights, classes, None)):
        return weights
    return dict(zip(map(str, codes), weights.values(), strict=True))
