"""Has the library refit a split's winners, and collects what they predict."""

from dataclasses import dataclass, field

import numpy as np

from bakeoff.data.splitting import Split
from bakeoff.files import Json, canonical
from bakeoff.scoring.predictions import Predictions
from bakeoff.search.fitting import fit_and_predict
from bakeoff.search.tuning import ModelError, Trial, describe_error

# Permutation importance predicts about this many rows per tuple, and is skipped on wider tables.
_PROBE_ROWS, _MOST_PROBED_COLUMNS = 4000, 200


@dataclass
class Refit:
    """One winner on one split. Parts are "train", "test", "unlabelled" and "probe"."""

    parts: dict[str, Predictions] = field(default_factory=dict)
    converged: bool = True
    seconds: float = 0.0
    threshold: float | None = None
    coefficients: np.ndarray | None = None


def probed_columns(trial: Trial) -> list[str]:
    names = list(dict.fromkeys(feature.column for feature in trial.table.features))
    return names if len(names) <= _MOST_PROBED_COLUMNS else []


def probed_rows(trial: Trial, splits: list[Split]) -> np.ndarray:
    tested = np.concatenate([split.test for split in splits])
    columns = len(probed_columns(trial))
    size = int(np.clip(_PROBE_ROWS // columns, 100, 500)) if columns else 0
    return np.random.default_rng(trial.spec["seed"]).permutation(tested)[:size]


def _probe(trial: Trial, split: Split, rows: np.ndarray) -> np.ndarray:
    """The rows as they are, and then once per column with its values taken from other rows."""
    X, columns = trial.table.X, np.array([feature.column for feature in trial.table.features])
    donors = np.random.default_rng([trial.spec["seed"], *rows[:1]]).choice(split.train, len(rows))
    return np.vstack(
        [
            X[rows],
            *(np.where(columns == name, X[donors], X[rows]) for name in probed_columns(trial)),
        ]
    )


def fitting_rows(trial: Trial, split: Split) -> np.ndarray:
    """Positions in `split.train`. A lone validation set stays out: it calibrates the model."""
    return split.folds[0][0] if len(split.folds) == 1 else np.arange(len(split.train))


def refit(
    trial: Trial,
    split: Split,
    choices: list[Json],
    validation: list[Predictions | None],
    probed: np.ndarray,
    is_main: bool,
) -> list[Refit]:
    table, rows = trial.table, fitting_rows(trial, split)
    queries = {"test": table.X[split.test], "probe": _probe(trial, split, probed)}
    if is_main:
        queries |= {"train": table.X[split.train[rows]], "unlabelled": table.unlabelled_X}
    queries = {part: X for part, X in queries.items() if len(X)}
    X, *tables = trial.inputs(split, *queries.values())
    y = table.y[split.train]
    points = {canonical(choice["params"]): choice["params"] for choice in choices}
    candidates = [trial.candidate(point, reported=True) for point in points.values()]
    fits = fit_and_predict(candidates, X[rows], y[rows], tables, n_classes=trial.n_classes)
    outcomes = dict(zip(points, fits, strict=True))
    truth = np.concatenate([y[held] for _, held in split.folds])
    refits = []
    for choice, held_out in zip(choices, validation, strict=True):
        outcome = outcomes[canonical(choice["params"])]
        if outcome.error:
            raise ModelError(
                f"the winner failed: {describe_error(outcome.error)}"
            ) from outcome.error
        adjustment = trial.adjustment(choice["calibration"])
        if held_out is not None:
            adjustment.fit(held_out, truth)
        parts = {
            part: adjustment.apply(p) for part, p in zip(queries, outcome.predictions, strict=True)
        }
        refits.append(
            Refit(
                parts,
                outcome.converged,
                outcome.seconds,
                adjustment.threshold,
                outcome.coefficients,
            )
        )
    return refits
