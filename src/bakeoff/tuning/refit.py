"""Has the library refit a split's winners, and collects what they predict."""

from dataclasses import dataclass

import numpy as np

from bakeoff._sklearn_compat import take_rows
from bakeoff.accelerate.families import KERNELS
from bakeoff.accelerate.shared_fits import fit_and_predict
from bakeoff.data.splitting import Split
from bakeoff.errors import ModelError, describe_error
from bakeoff.files import canonical
from bakeoff.scoring.predictions import Outcome, Predictions
from bakeoff.tuning.importance import probe
from bakeoff.tuning.records import Choice
from bakeoff.tuning.trial import Trial


@dataclass
class Refit:
    """One winner on one split. Parts are "train", "test", "unlabelled" and "probe"."""

    parts: dict[str, Predictions]
    threshold: float | None
    outcome: Outcome


def fitting_rows(split: Split) -> np.ndarray:
    """Positions in `split.train`. A lone validation set stays out: it calibrates the model."""
    return split.folds[0][0] if len(split.folds) == 1 else np.arange(len(split.train))


def refit(
    trial: Trial,
    split: Split,
    winners: list[tuple[Choice, Predictions | None]],
    probed: np.ndarray,
    is_main: bool,
) -> list[Refit]:
    """Each winner comes with its validation predictions, if it is adjusted on them."""
    table, rows = trial.table, fitting_rows(split)
    queries = {"test": table.X.take(split.test), "probe": probe(trial, split, probed)}
    if is_main:
        queries |= {"train": table.X.take(split.train[rows]), "unlabelled": table.unlabelled}
    queries = {part: X for part, X in queries.items() if len(X)}
    X, *tables = trial.inputs(split, *queries.values())
    y = table.y[split.train]
    points = {canonical(choice.params): choice.params for choice, _ in winners}
    # A reported model is fitted by its own library, never by a kernel.
    candidates = [trial.candidate(point).without(KERNELS) for point in points.values()]
    fits = fit_and_predict(
        candidates, take_rows(X, rows), y[rows], tables, n_classes=trial.n_classes
    )
    outcomes = dict(zip(points, fits, strict=True))
    truth = np.concatenate([y[held] for _, held in split.folds])
    refits = []
    for choice, held_out in winners:
        outcome = outcomes[canonical(choice.params)]
        if error := outcome.error:
            raise ModelError(f"the winner failed: {describe_error(error)}") from error
        adjustment = trial.adjustment(choice.calibration)
        if held_out is not None:
            adjustment.fit(held_out, truth)
        parts = dict(zip(queries, map(adjustment.apply, outcome.predictions), strict=True))
        refits.append(Refit(parts, adjustment.threshold, outcome))
    return refits
