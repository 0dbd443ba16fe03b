"""Has the library fit a split's winners, and collects what they predict."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from bakeoff._sklearn_compat import take_rows
from bakeoff.accelerate.families import KERNELS
from bakeoff.accelerate.shared_fits import fit_and_predict
from bakeoff.data.splitting import Split, fitting_rows
from bakeoff.errors import ModelError, describe_error
from bakeoff.files import canonical
from bakeoff.models.fitted import mean_prediction
from bakeoff.scoring.predictions import Outcome, Predictions
from bakeoff.study.resolved import Params
from bakeoff.tuning.importance import probe
from bakeoff.tuning.records import Choice
from bakeoff.tuning.search import Tuner


@dataclass
class Refit:
    """One winner on one split."""

    # For "train", "test", "unlabelled" and "probe", the predictions for each table of such rows.
    parts: dict[str, list[Predictions]]
    threshold: float | None
    converged: bool = True
    seconds: float = 0
    coefficients: np.ndarray | None = None


def refit(
    tuner: Tuner,
    split: Split,
    winners: list[tuple[Choice, Predictions]],
    queries: list[tuple[str, pd.DataFrame]],
    probed: np.ndarray,
) -> list[Refit]:
    """Each winner comes with its validation predictions, and each table with its part's name."""
    trial = tuner.trial
    queries = [
        (part, X) for part, X in [*queries, ("probe", probe(trial, split, probed))] if len(X)
    ]
    points = {canonical(choice.params): choice.params for choice, _ in winners}
    found = _outcomes(tuner, split, list(points.values()), [X for _, X in queries])
    outcomes = dict(zip(points, found, strict=True))
    truth = np.concatenate([trial.table.y[split.train[held]] for _, held in split.folds])
    refits = []
    for choice, held_out in winners:
        outcome = outcomes[canonical(choice.params)]
        if error := outcome.error:
            raise ModelError(f"the winner failed: {describe_error(error)}") from error
        adjustment = trial.adjustment(choice.calibration).fit(held_out, truth)
        parts: dict[str, list[Predictions]] = {}
        for (part, _), said in zip(queries, outcome.predictions, strict=True):
            parts.setdefault(part, []).append(adjustment.apply(said))
        facts = outcome.converged, outcome.seconds, outcome.coefficients
        refits.append(Refit(parts, adjustment.threshold, *facts))
    return refits


def _outcomes(
    tuner: Tuner, split: Split, points: list[Params], queries: list[pd.DataFrame]
) -> list[Outcome]:
    trial, rows = tuner.trial, fitting_rows(split)
    if not queries and not trial.settings.model.is_linear:  # no prediction, and no coefficient
        return [Outcome() for _ in points]
    X, *tables = trial.inputs(split, *queries)
    if trial.settings.model.average_folds:
        return [
            Outcome([mean_prediction(fits, table) for table in tables])
            for fits in (tuner.fold_fits(split, point) for point in points)
        ]
    # A reported model is fitted by its own library, never by a kernel.
    candidates = [trial.candidate(point).without(KERNELS) for point in points]
    y = trial.table.y[split.train[rows]]
    return fit_and_predict(candidates, take_rows(X, rows), y, tables, n_classes=trial.n_classes)
