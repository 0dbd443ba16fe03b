"""What a fitted model relies on: permutation importance, and a linear model's coefficients."""

import numpy as np
import pandas as pd

from bakeoff.data.matrix import as_matrix, part_names
from bakeoff.data.splitting import Split, fitting_rows
from bakeoff.models.encoding import MOST_ONE_HOT, numeric_features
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


def donors(trial: Trial, split: Split, rows: np.ndarray) -> np.ndarray:
    return np.random.default_rng([trial.settings.seed, rows[0]]).choice(split.train, len(rows))


def probe(trial: Trial, split: Split, rows: np.ndarray) -> pd.DataFrame:
    """The rows as they are, and then once per column with its values taken from other rows."""
    X = trial.table.X
    if not len(rows):
        return X[:0]
    columns, lent = {}, donors(trial, split, rows)
    for at, name in enumerate(X.columns, start=1):
        taken = np.tile(rows, (X.shape[1] + 1, 1))
        taken[at] = lent
        columns[name] = X[name].array.take(taken.ravel())
    return pd.DataFrame(columns)


def by_column(probes: list[Predictions], n_columns: int) -> list[Predictions]:
    """All splits' probed rows: as they are, and then with each column swapped."""
    if not probes:
        return []
    sizes = [len(each) // (n_columns + 1) for each in probes]
    return [
        concatenate(
            [p.take(slice(at * n, (at + 1) * n)) for p, n in zip(probes, sizes, strict=True)]
        )
        for at in range(n_columns + 1)
    ]


def importance(trial: Trial, said: list[Predictions], rows: list[int]) -> dict[str, float]:
    """How much worse the test score gets when a column's values are taken from other rows."""
    if not said:
        return {}
    metric, truth = trial.settings.metrics[0], trial.table.y[rows]
    intact, *swapped = (describe(metric).direction * metrics.score(metric, p, truth) for p in said)
    return {name: intact - each for name, each in zip(trial.table.X, swapped, strict=True)}


def coefficients(
    trial: Trial, split: Split, weights: np.ndarray | None, point: Params
) -> dict[str, float]:
    """A linear model's weight for each number, and for each category against the commonest."""
    model = trial.settings.model
    is_plain = model.features == "matrix" and not model.steps
    if (
        weights is None
        or trial.n_classes > 2
        or not is_plain
        or any(map((model.params | point).get, STEP_PARAMETERS))
    ):
        return {}
    # In the order of `encoding_steps`: numbers, their marks of a gap, and small categories.
    X, numeric = trial.table.X.take(split.train[fitting_rows(split)]), numeric_features(trial.table)
    names = [name for feature in numeric for name in part_names(feature)]
    gaps = np.isnan(as_matrix(X[[each.column for each in numeric]], numeric)).any(axis=0)
    names += [f"{name} (empty)" for name, has_gaps in zip(names, gaps, strict=True) if has_gaps]
    remaining = iter(np.ravel(weights).tolist())
    found = dict(zip(names, remaining, strict=False))
    for feature in trial.table.features:
        if feature.kind == "category" and len(feature.levels) <= MOST_ONE_HOT:
            codes, counts = np.unique(X[feature.column].cat.codes, return_counts=True)
            own = dict(
                zip(([*feature.levels, "empty"][code] for code in codes), remaining, strict=False)
            )
            usual = list(own)[counts.argmax()]
            found |= {
                f"{feature.column}: {k} vs {usual}": v - own[usual]
                for k, v in own.items()
                if k != usual
            }
    return found
