"""The hyperparameter settings that a model's search tries."""

import numpy as np
from scipy import stats
from sklearn.model_selection import ParameterGrid, ParameterSampler

from bakeoff.files import canonical
from bakeoff.study.resolved import Params, ResolvedModel

_DISTRIBUTIONS = {
    "uniform": lambda low, high: stats.uniform(low, high - low),
    "loguniform": stats.loguniform,
    "integer": lambda low, high: stats.randint(low, high + 1),
}


def list_candidates(model: ResolvedModel, seed: int) -> list[Params]:
    """Each random draw with every point of the grid. A larger budget only adds draws."""
    draws: list[Params] = [{}]
    if model.random:
        space = {
            name: values
            if isinstance(values, list)
            else _DISTRIBUTIONS[next(iter(values))](*next(iter(values.values())))
            for name, values in model.random.items()
        }
        draws = list(ParameterSampler(space, model.budget, random_state=seed))
    plain = [{k: v.item() if isinstance(v, np.generic) else v for k, v in d.items()} for d in draws]
    points = [draw | point for draw in plain for point in ParameterGrid(model.grid)]
    return list({canonical(point): point for point in points}.values())
