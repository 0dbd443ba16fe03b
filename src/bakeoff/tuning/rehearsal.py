"""Fits a model once on a few rows, to find in seconds what would fail a run."""

import numpy as np

from bakeoff.data.splitting import Split
from bakeoff.data.table import Table
from bakeoff.errors import ModelError, describe_error
from bakeoff.study.slices import FitSettings
from bakeoff.tuning.candidates import list_candidates
from bakeoff.tuning.trial import Trial

_ROWS, _MOST_TRIED = 200, 3


def rehearse(table: Table, settings: FitSettings) -> None:
    """Raises ModelError if each of the first candidates fails."""
    order = np.random.default_rng(0).permutation(len(table.y))
    rows = order[:_ROWS]
    for code in range(len(table.classes)):  # so that a rare class is there too
        rows = np.union1d(rows, order[table.y[order] == code][:10])
    trial = Trial(table.take(rows), settings.model_copy(update={"search": "plain"}))
    everything = np.arange(len(rows))
    split = Split(everything, everything[:0], [(everything, everything[:20])])
    for point in list_candidates(settings.model, settings.seed)[:_MOST_TRIED]:
        (outcome,) = trial.cross_fit([point], trial.inputs(split)[0], trial.table.y, split.folds)
        if not outcome.error:
            return
    raise ModelError(describe_error(outcome.error or ValueError()))
