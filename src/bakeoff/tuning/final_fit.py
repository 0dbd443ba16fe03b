"""Fits a study's chosen model on all labelled rows."""

from collections import Counter
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from bakeoff.accelerate.shared_fits import fit_and_predict
from bakeoff.data.profiles import Profile
from bakeoff.data.splitting import Split, Splitter, fitting_rows
from bakeoff.data.table import Table
from bakeoff.errors import BakeoffError, describe_error
from bakeoff.models.final import FinalModel, Part
from bakeoff.models.fitted import average
from bakeoff.models.intervals import ErrorBands
from bakeoff.scoring.predictions import Outcome, Predictions, concatenate
from bakeoff.study.partition import EXTERNAL, Partition, Scheme
from bakeoff.study.slices import FinalizeSettings, FitSettings
from bakeoff.tuning.records import Result, Winner
from bakeoff.tuning.search import Tuner
from bakeoff.tuning.trial import Trial


def fit_final_model(
    table: Table, settings: FinalizeSettings, results: list[Result], cache: Path | None
) -> FinalModel:
    """With the settings that won most of `results`, which are one per seed."""
    choice = _commonest([result.winners[0] for result in results])
    # An externally validated model ships exactly as it was validated.
    matches_share = settings.model.cutoff == "tuned" and EXTERNAL not in settings.partitions
    split = _split(table, settings, matches_share)
    truth = np.concatenate([table.y[split.train[held]] for _, held in split.folds])
    params = choice.params
    chosen: dict[str, tuple[FitSettings, Winner, float]] = {"": (settings, choice, 1.0)}
    if settings.members:
        shares = [result.winners[0].params["weights"] for result in results]
        weights = {
            name: float(np.mean([s.get(name, 0) for s in shares])) for name in settings.members
        }
        params = {"weights": {name: weight for name, weight in weights.items() if weight}}
        chosen = {
            name: (
                settings.members[name],
                _commonest([r.members[name] for r in results if name in r.members]),
                weight,
            )
            for name, weight in params["weights"].items()
        }
    parts, held_out = [], []
    for own, winner, weight in chosen.values():
        part, said = _fit_part(table, own, winner, split, truth, cache, bool(settings.members))
        parts.append(replace(part, weight=weight))
        held_out.append(said)
    blended = average(held_out, [part.weight for part in parts])
    adjustment = Trial(table, settings).adjustment(choice.calibration).fit(blended, truth)
    if (
        matches_share
    ):  # the best cut-off is noisy, so tuning it anew would not give what was reported
        adjustment.flag_share(blended, float(np.mean([r.flagged_share or 0 for r in results])))
    return FinalModel(
        schema=table.schema,
        profiles=[Profile.of(feature, table.X[feature.column]) for feature in table.features],
        params=params,
        n_rows=len(fitting_rows(split)),
        _parts=parts,
        _adjustment=adjustment,
        _errors=None if table.classes else ErrorBands.of(blended.responses["predict"], truth),
    )


def _commonest(winners: list[Winner]) -> Winner:
    votes = Counter(winner.identity for winner in winners)
    return max(winners, key=lambda winner: votes[winner.identity])


def _split(table: Table, settings: FinalizeSettings, matches_share: bool) -> Split:
    """The folds that tuned on all rows, whose fits are cached, unless a cut-off needs more."""
    splitter, everything = Splitter(table, settings.seed), Partition(Scheme.ALL)
    if matches_share and not (settings.members or settings.model.average_folds):
        with suppress(BakeoffError):  # it carries over only from folds that train on nearly all
            return splitter.splits(everything, max(10, settings.folds), None)[0]
    if settings.validation and EXTERNAL not in settings.partitions:
        with suppress(BakeoffError):  # folds let it fit on all rows, if the table can fill them
            return splitter.splits(everything, settings.folds, None)[0]
    return splitter.splits(everything, settings.folds, settings.validation)[0]


def _fit_part(
    table: Table,
    settings: FitSettings,
    winner: Winner,
    split: Split,
    truth: np.ndarray,
    cache: Path | None,
    is_member: bool,
) -> tuple[Part, Predictions]:
    """The fitted model and its validation predictions. A member has its own adjustment."""
    if settings.scaling == "split":  # the encoding must be part of what is saved
        settings, cache = settings.model_copy(update={"scaling": "fold"}), None
    tuner = Tuner(trial := Trial(table, settings), cache)
    ((_, validated),) = tuner.outcomes(split, [winner.params])
    said = _checked(validated).predictions[0]
    if settings.model.average_folds:
        fits = validated.fits or tuner.fold_fits(split, winner.params)
    else:
        candidate, rows = (
            replace(trial.candidate(winner.params).alone(), keeps_fit=True),
            fitting_rows(split),
        )
        (outcome,) = fit_and_predict(
            [candidate], table.X.take(rows), table.y[rows], [], n_classes=trial.n_classes
        )
        fits = _checked(outcome).fits
    if not is_member:
        return Part(fits), said
    sizes = [len(held) for _, held in split.folds]
    adjusted = concatenate(trial.adjusted_folds(said, truth, sizes, winner.calibration))
    return Part(fits, trial.adjustment(winner.calibration).fit(said, truth)), adjusted


def _checked(outcome: Outcome) -> Outcome:
    if outcome.error:
        raise BakeoffError(f"The model fails on all rows: {describe_error(outcome.error)}")
    return outcome
