"""Refits a study's chosen model on all labelled rows."""

import numpy as np

from bakeoff.data.profiles import Profile
from bakeoff.data.splitting import Splitter
from bakeoff.data.table import Table
from bakeoff.errors import BakeoffError
from bakeoff.files import Json
from bakeoff.models.building import build, preprocessing
from bakeoff.models.final import FinalModel
from bakeoff.search.tuning import Trial, describe_error


def fit_final_model(table: Table, spec: Json, winner: Json, n_folds: int) -> FinalModel:
    trial, model = Trial(table, spec | {"scaling": "fold"}), spec["model"]
    adjustment = trial.adjustment(winner["calibration"])
    if trial.is_adjusted():
        folds = Splitter(table, spec["seed"]).tuning_folds(np.arange(len(table.y)), n_folds)
        (outcome,) = trial.cross_fit([winner["params"]], table.X, table.y, folds)
        if outcome.error:
            raise BakeoffError(f"The model fails on all rows: {describe_error(outcome.error)}")
        adjustment.fit(outcome.predictions[0], np.concatenate([table.y[held] for _, held in folds]))
    steps = preprocessing(table, model["scale"], expect_gaps=True)
    pipeline = build(model, winner["params"], table, spec["seed"], steps).fit(table.X, table.y)
    conventions = table.summary["conventions"]
    profiles = list(map(Profile.of, table.features, table.X.T))
    return FinalModel(pipeline, adjustment, table.features, table.classes, conventions, profiles)
