"""What a fitted model relies on: permutation importance, and a linear model's coefficients."""

import numpy as np
import pandas as pd

from bakeoff.data.matrix import part_names
from bakeoff.data.splitting import Split
from bakeoff.models.encoding import numeric_features
from bakeoff.models.pipelines import STEP_PARAMETERS
from bakeoff.scoring import metrics
from bakeoff.scoring.catalogue import describe
from bakeoff.scoring.predictions import Predictions, concatenate
from bakeoff.study.resolved import Params
from bakeoff.tuning.trial import Trial

# About this many rows are predicted per tuple. Wider tables get no permutation importance.
_PROBE_ROWS, _MOST_PROBED_COLUMNS = 4000, 200


def probed_rows(trial: Trial, splits: list[Split]) -> list[np.ndarray]:
    """For each split, some of its test rows."""
    n_columns = len(trial.table.features)
    size = np.clip(_PROBE_ROWS // n_columns, 100, 500) if n_columns <= _MOST_PROBED_COLUMNS else 0
    tested = np.concatenate([split.test for split in splits])
    chosen = np.random.default_rng(trial.settings.seed).permutation(tested)[:size]
    return [split.test[np.isin(split.test, chosen)] for split in splits]


def probe(trial: Trial, split: Split, rows: np.ndarray) -> pd.DataFrame:
    """The rows as they are, and then once per column with its values taken from other rows."""
    X = trial.table.X
    if not len(rows):
        return X[:0]
    donors = np.random.default_rng([trial.settings.seed, rows[0]]).choice(split.train, len(rows))
    columns = {}
    for at, name in enumerate(X.columns, start=1):
        taken = np.tile(rows, (X.shape[1] + 1, 1))
        taken[at] = donors
        columns[name] = X[name].array.take(taken.ravel())
    return pd.DataFrame(columns)


def importance(trial: Trial, probes: list[tuple[Predictions, np.ndarray]]) -> dict[str, float]:
    """How much worse the test score gets when a column's values are taken from other rows."""
    if not probes:
        return {}
    metric, names = trial.settings.metrics[0], trial.table.X.columns
    truth = trial.table.y[np.concatenate([rows for _, rows in probes])]

    def merit(at: int) -> float:
        parts = [each.take(slice(at * len(rows), (at + 1) * len(rows))) for each, rows in probes]
        return describe(metric).direction * metrics.score(metric, concatenate(parts), truth)

    intact = merit(0)
    return {name: intact - merit(at) for at, name in enumerate(names, start=1)}


def coefficients(trial: Trial, weights: np.ndarray | None, point: Params) -> dict[str, float]:
    """A linear model's weight for each numeric column; these come first in its input."""
    params = trial.settings.model.params | point
    if weights is None or trial.n_classes > 2 or any(map(params.get, STEP_PARAMETERS)):
        return {}
    names = [name for feature in numeric_features(trial.table) for name in part_names(feature)]
    return dict(zip(names, np.ravel(weights).tolist(), strict=False))
