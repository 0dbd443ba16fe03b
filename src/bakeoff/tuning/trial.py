"""One model and seed on one table: how its candidates are built, fitted and adjusted."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.pipeline import Pipeline

from bakeoff.accelerate.cross_validation import cross_predict
from bakeoff.accelerate.shared_fits import Candidate, take_apart
from bakeoff.data.splitting import Pair, Split
from bakeoff.data.table import Table
from bakeoff.files import canonical
from bakeoff.models.calibration import Adjustment
from bakeoff.models.encoding import Step, encoding_steps
from bakeoff.models.pipelines import build
from bakeoff.scoring.predictions import Outcome, Predictions, concatenate
from bakeoff.study.resolved import Params
from bakeoff.study.slices import FitSettings


@dataclass
class Trial:
    table: Table
    settings: FitSettings
    threads: int = 1
    _built: dict[str, Candidate] = field(default_factory=dict)

    @property
    def n_classes(self) -> int:
        return len(self.table.classes)

    @cached_property
    def steps(self) -> list[Step]:
        return encoding_steps(self.table, self.settings.model)

    def candidate(self, point: Params) -> Candidate:
        settings, key = self.settings, canonical(point)
        if key not in self._built:
            steps = self.steps if settings.scaling == "fold" else []
            built = take_apart(build(settings.model, point, self.table, settings.seed, steps))
            if (
                settings.model.average_folds
            ):  # its fold fits are reported, so the library makes them
                built = replace(built.alone(), patience=settings.model.stop_early, keeps_fit=True)
            self._built[key] = built.alone() if settings.search == "plain" else built
        return self._built[key]

    def inputs(self, split: Split, *others: pd.DataFrame) -> list[Any]:
        """The training rows and `others`, encoded already if the study does that per split."""
        training = self.table.X.take(split.train)
        if self.settings.scaling == "fold" or not self.steps:
            return [training, *others]
        encoder = clone(Pipeline(self.steps))
        encoded = encoder.fit_transform(training, self.table.y[split.train])
        return [encoded, *map(encoder.transform, others)]

    def adjustment(self, calibration: str) -> Adjustment:
        return Adjustment(calibration, self.settings.model.cutoff, self.settings.metrics[0])

    def adjusted_folds(
        self, raw: Predictions, y: np.ndarray, sizes: list[int], calibration: str
    ) -> list[Predictions]:
        """Each fold is adjusted on the others, so that adjusting cannot flatter its score.

        A lone validation set has no others, and is adjusted on itself.
        """
        fold = np.repeat(np.arange(len(sizes)), sizes)
        adjusted = []
        for at in range(len(sizes)):
            others = (fold != at) | (len(sizes) == 1)
            fitted = self.adjustment(calibration).fit(raw.take(others), y[others])
            adjusted.append(fitted.apply(raw.take(fold == at)))
        return adjusted

    def cross_fit(
        self, points: list[Params], X: Any, y: np.ndarray, folds: list[Pair]
    ) -> list[Outcome]:
        """One outcome per point, with the folds' held-out predictions end to end."""
        by_fold: list[dict[int, Outcome]] = [{} for _ in points]
        candidates = [self.candidate(point) for point in points]
        for index, fold, outcome in cross_predict(
            candidates, X, y, folds, n_classes=self.n_classes, n_jobs=self.threads
        ):
            by_fold[index][fold] = outcome
        return [join_folds([outcomes.pop(at) for at in range(len(folds))]) for outcomes in by_fold]


def join_folds(folds: list[Outcome]) -> Outcome:
    error = next((fold.error for fold in folds if fold.error), None)
    return Outcome(
        predictions=[] if error else [concatenate([fold.predictions[0] for fold in folds])],
        error=error,
        converged=all(fold.converged for fold in folds),
        seconds=sum(fold.seconds for fold in folds),
        engine=folds[0].engine,
        fits=[fit for fold in folds for fit in fold.fits],
    )
