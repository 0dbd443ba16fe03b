"""Refits a study's chosen model on all labelled rows."""

from collections import Counter
from contextlib import suppress

import numpy as np

from bakeoff.data.profiles import Profile
from bakeoff.data.splitting import Pair, Splitter
from bakeoff.data.table import Table
from bakeoff.errors import BakeoffError, describe_error
from bakeoff.models.encoding import encoding_steps
from bakeoff.models.final import FinalModel
from bakeoff.models.pipelines import build
from bakeoff.study.slices import FinalizeSettings
from bakeoff.tuning.records import Result
from bakeoff.tuning.trial import Trial


def _folds(table: Table, settings: FinalizeSettings) -> list[Pair]:
    """A cut-off carries over to the final fit only from folds that train on nearly all rows."""
    splitter, rows = Splitter(table, settings.seed), np.arange(len(table.y))
    if settings.model.cutoff == "tuned":
        with suppress(BakeoffError):
            return splitter.tuning_folds(rows, max(10, settings.folds))
    return splitter.tuning_folds(rows, settings.folds)


def fit_final_model(table: Table, settings: FinalizeSettings, results: list[Result]) -> FinalModel:
    """With the hyperparameters that won most of `results`, which are one per seed."""
    winners = [result.winners[0] for result in results]
    votes = Counter(winner.identity for winner in winners)
    choice = max(winners, key=lambda winner: votes[winner.identity])
    trial = Trial(table, settings.model_copy(update={"scaling": "fold"}))
    adjustment = trial.adjustment(choice.calibration)
    if trial.is_adjusted(choice.params):
        folds = _folds(table, settings)
        (outcome,) = trial.cross_fit([choice.params], table.X, table.y, folds)
        if outcome.error:
            raise BakeoffError(f"The model fails on all rows: {describe_error(outcome.error)}")
        adjustment.fit(outcome.predictions[0], np.concatenate([table.y[held] for _, held in folds]))
        if settings.model.cutoff == "tuned":
            # The best cut-off is noisy, so tuning it anew would not give what was reported.
            reported = np.mean([result.flagged_share or 0 for result in results])
            adjustment.flag_share(outcome.predictions[0], float(reported))
    steps = encoding_steps(table, settings.model.scale, expect_gaps=True)
    pipeline = build(settings.model, choice.params, table, settings.seed, steps)
    return FinalModel(
        schema=table.schema,
        profiles=[Profile.of(feature, table.X[feature.column]) for feature in table.features],
        params=choice.params,
        n_rows=len(table.y),
        _pipeline=pipeline.fit(table.X, table.y),
        _adjustment=adjustment,
    )
