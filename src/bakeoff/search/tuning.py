"""Tunes one model on one split: every candidate's fold scores, and a winner for each metric."""

import sysconfig
import traceback
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from scipy import stats
from sklearn.model_selection import ParameterGrid, ParameterSampler
from sklearn.pipeline import Pipeline

from bakeoff.data.splitting import Pair, Split
from bakeoff.data.table import Table
from bakeoff.files import Json, canonical
from bakeoff.locations import PACKAGE
from bakeoff.models.adjusting import Adjustment
from bakeoff.models.building import build, preprocessing
from bakeoff.scoring import metrics
from bakeoff.scoring.predictions import METHODS, Outcome, Predictions, concatenate
from bakeoff.search.cross_validation import cross_predict
from bakeoff.search.families import KERNELS
from bakeoff.search.fitting import Candidate, take_apart
from bakeoff.search.store import Store

_BATCH_BYTES = 200_000_000
_DISTRIBUTIONS = {
    "uniform": lambda low, high: stats.uniform(low, high - low),
    "loguniform": stats.loguniform,
    "integer": lambda low, high: stats.randint(low, high + 1),
}


class ModelError(Exception):
    """The model gave no result on this split."""


def list_candidates(model: Json, seed: int) -> list[Json]:
    """Each random draw with every point of the grid. A larger budget only adds draws."""
    draws: list[Json] = [{}]
    if model["random"]:
        space = {
            name: values
            if isinstance(values, list)
            else _DISTRIBUTIONS[next(iter(values))](*next(iter(values.values())))
            for name, values in model["random"].items()
        }
        draws = list(ParameterSampler(space, model["budget"], random_state=seed))
    plain = [{k: v.item() if isinstance(v, np.generic) else v for k, v in d.items()} for d in draws]
    points = [draw | point for draw in plain for point in ParameterGrid(model["grid"])]
    return list({canonical(point): point for point in points}.values())


def describe_error(error: BaseException) -> str:
    """With the last line of the user's own code that it passed through, if there is one."""
    ours = (str(PACKAGE), sysconfig.get_path("stdlib"))
    own = [
        f" ({Path(frame.filename).name}, line {frame.lineno})"
        for frame in traceback.extract_tb(error.__traceback__)
        if Path(frame.filename).is_absolute()
        and not frame.filename.startswith(ours)
        and "site-packages" not in frame.filename
    ]
    return f"{type(error).__name__}: {' '.join(str(error).split())[:500]}{''.join(own[-1:])}"


@dataclass
class Trial:
    """One model and seed on one table. `spec` is the tuple's slice of the study."""

    table: Table
    spec: Json
    threads: int = 1

    def __post_init__(self) -> None:
        self._built: dict[tuple[str, bool], Candidate] = {}
        self._has_failed = False
        self.n_classes = len(self.table.classes)

    @cached_property
    def points(self) -> list[Json]:
        return list_candidates(self.spec["model"], self.spec["seed"])

    @cached_property
    def steps(self) -> list[tuple[str, Any]]:
        return preprocessing(self.table, self.spec["model"]["scale"])

    def candidate(self, point: Json, *, reported: bool = False) -> Candidate:
        """A reported model is fitted by its own library, never by a kernel."""
        key = canonical(point), reported
        if key not in self._built:
            steps = self.steps if self.spec["scaling"] == "fold" else []
            estimator = build(self.spec["model"], point, self.table, self.spec["seed"], steps)
            excluded = None if self.spec["search"] == "plain" else KERNELS if reported else ()
            self._built[key] = take_apart(estimator, excluded)
        return self._built[key]

    def inputs(self, split: Split, *others: np.ndarray) -> list[np.ndarray]:
        """The training rows and `others`, preprocessed already if the study does that per split."""
        tables = [self.table.X[split.train], *others]
        if self.spec["scaling"] == "fold" or not self.steps:
            return tables
        fitted = Pipeline(self.steps).fit(tables[0])
        return [fitted.transform(table) for table in tables]

    def adjustment(self, calibration: str) -> Adjustment:
        return Adjustment(calibration, self.spec["model"]["cutoff"], self.spec["metrics"][0])

    def is_adjusted(self) -> bool:
        """Whether reported predictions depend on validation predictions."""
        model = self.spec["model"]
        final = self.candidate(self.points[0]).model
        lacks_probabilities = self.n_classes > 0 and not hasattr(final, "predict_proba")
        return (
            lacks_probabilities or model["calibration"] != ["none"] or model["cutoff"] is not None
        )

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

    def tune(self, split: Split, store: Store) -> tuple[Json, dict[int, Predictions]]:
        """The record of the search, and the winners' raw validation predictions by record entry."""
        y = self.table.y[split.train]
        truths = [y[held] for _, held in split.folds]
        entries: list[Json] = []
        winners: dict[str, int] = {}
        best: dict[str, float] = {}
        kept: dict[int, Predictions] = {}
        for point, outcome in self._outcomes(split, store):
            facts: Json = {
                "params": point,
                "converged": outcome.converged,
                "seconds": outcome.seconds,
                "engine": outcome.engine,
            }
            for calibration in self.spec["model"]["calibration"]:
                entry = (
                    facts
                    | {"calibration": calibration}
                    | self._scores(outcome, truths, calibration)
                )
                for metric, scores in entry["scores"].items():
                    merit = metrics.direction(metric) * metrics.mean(scores)
                    if merit > best.get(metric, -np.inf):  # a tie goes to the earlier candidate
                        best[metric], winners[metric] = merit, len(entries)
                        kept[len(entries)] = outcome.predictions[0]
                entries.append(entry)
            kept = {at: kept[at] for at in winners.values()}
        if missing := [metric for metric in self.spec["metrics"] if metric not in winners]:
            cause = next((e["error"] for e in entries if e["error"]), f"{missing[0]} is undefined")
            raise ModelError(f"every candidate failed. The first: {cause}")
        return {"candidates": entries, "winners": winners}, kept

    def _scores(self, outcome: Outcome, truths: list[np.ndarray], calibration: str) -> Json:
        try:
            if outcome.error:
                raise outcome.error
            raw, sizes = outcome.predictions[0], [len(truth) for truth in truths]
            needs = {metrics.needs(metric, self.n_classes) for metric in self.spec["metrics"]}
            if needs != {"labels"} and raw.responses.keys() == {"predict"}:
                raise ValueError("the metric needs predict_proba or decision_function")
            is_cut = self.spec["model"]["cutoff"] and "labels" in needs
            if calibration != "none" or is_cut or "probabilities" in needs:
                folds = self.adjusted_folds(raw, np.concatenate(truths), sizes, calibration)
            else:
                folds = [
                    raw.take(slice(end - size, end))
                    for size, end in zip(sizes, np.cumsum(sizes), strict=True)
                ]
            scores = {
                metric: [metrics.score(metric, *pair) for pair in zip(folds, truths, strict=True)]
                for metric in self.spec["metrics"]
            }
        except Exception as error:
            if not self._has_failed:  # one traceback is enough for the log
                traceback.print_exception(error)
            self._has_failed = True
            return {"scores": {}, "error": describe_error(error)}
        return {"scores": scores, "error": None}

    def _outcomes(self, split: Split, store: Store) -> Iterator[tuple[Json, Outcome]]:
        """Every candidate's validation predictions, fitting only those that are not stored."""
        X, y = self.inputs(split)[0], self.table.y[split.train]
        size = max(1, _BATCH_BYTES // (8 * len(y) * (1 + 2 * self.n_classes)))
        for at in range(0, len(self.points), size):
            batch = self.points[at : at + size]
            found = store.get(batch)
            new = [point for point in batch if canonical(point) not in found]
            if new:
                fitted = dict(
                    zip(map(canonical, new), self.cross_fit(new, X, y, split.folds), strict=True)
                )
                store.add(fitted)
                found |= fitted
            store.fitted += len(new)
            yield from ((point, found[canonical(point)]) for point in batch)

    def cross_fit(
        self, points: list[Json], X: np.ndarray, y: np.ndarray, folds: list[Pair]
    ) -> list[Outcome]:
        """One outcome per point, with the folds' held-out predictions end to end."""
        by_fold: list[dict[int, Outcome]] = [{} for _ in points]
        candidates = [self.candidate(point) for point in points]
        for index, fold, outcome in cross_predict(
            candidates, X, y, folds, methods=METHODS, n_classes=self.n_classes, n_jobs=self.threads
        ):
            by_fold[index][fold] = outcome
        return [_joined([outcomes.pop(at) for at in range(len(folds))]) for outcomes in by_fold]


def _joined(folds: list[Outcome]) -> Outcome:
    error = next((fold.error for fold in folds if fold.error), None)
    return Outcome(
        predictions=[] if error else [concatenate([fold.predictions[0] for fold in folds])],
        error=error,
        converged=all(fold.converged for fold in folds),
        seconds=sum(fold.seconds for fold in folds),
        engine=folds[0].engine,
    )
