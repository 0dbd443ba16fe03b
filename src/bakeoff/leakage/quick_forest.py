"""Measures a suspected leak: an untuned forest's score with it open, and with it closed."""

from dataclasses import dataclass, replace

import joblib
import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier

from bakeoff.accelerate.cross_validation import cross_predict
from bakeoff.accelerate.shared_fits import take_apart
from bakeoff.data.matrix import as_matrix, part_names
from bakeoff.data.splitting import Splitter
from bakeoff.data.table import Table, Ties
from bakeoff.errors import BakeoffError
from bakeoff.scoring import metrics
from bakeoff.scoring.predictions import Predictions, concatenate, from_probabilities

MOST_ROWS = 10_000
# Trees can split off a value below all others, so gaps keep whatever they reveal.
BLANK = -1e30
_FOLDS, _TREES, _BANDS, _RUNS = 5, 50, 16, 20
_MATERIAL_GAP, _STANDARD_ERRORS = 0.02, 2.5


@dataclass(frozen=True)
class View:
    """One way to score a table. Arrays have an entry for each of its rows."""

    without: frozenset[str] = frozenset()
    groups: np.ndarray | None = None
    times: np.ndarray | None = None
    # Subjects whose other rows correct each prediction. Boosted trees learn such an effect from
    # a subject's number, and a forest often cannot.
    recalled: np.ndarray | None = None


@dataclass
class Score:
    reported: float
    # AUROC or R², by which a gap is judged whatever the study's metric, and its standard error.
    judged: float
    noise: float


@dataclass
class Gap:
    open: Score
    closed: Score
    chance: float

    @property
    def size(self) -> float:
        return self.open.judged - self.closed.judged

    @property
    def is_material(self) -> bool:
        return self.size > max(_MATERIAL_GAP, _STANDARD_ERRORS * self.open.noise)

    @property
    def adds_a_fifth_to_the_error(self) -> bool:
        return self.size > (1 - self.open.judged) / 5

    @property
    def gain(self) -> float:
        """Of the open score, over chance."""
        return self.open.judged - self.chance

    @property
    def share_of_gain(self) -> float:
        return self.size / max(self.gain, self.size, 1e-9)


class QuickForest:
    """A quantity is cut into bands and classified, which the forest kernel does far sooner."""

    def __init__(self, table: Table, metric: str) -> None:
        self.table, self.metric = table, metric
        self.X = np.nan_to_num(as_matrix(table.X, table.features), nan=BLANK, copy=False)
        self.columns = np.array([f.column for f in table.features for _ in part_names(f)])
        self.rows = np.arange(len(table.y))
        if len(self.rows) > MOST_ROWS:  # runs of neighbours, so that row order still shows
            runs = np.array_split(self.rows, _RUNS)
            self.rows = np.concatenate([run[: MOST_ROWS // _RUNS] for run in runs])
        self._scores: dict[str, Score] = {}

    def gap(self, open: View, closed: View, rows: np.ndarray | None = None) -> Gap | None:
        """None if there are too few rows or groups for the folds."""
        rows = self.rows if rows is None else rows
        try:
            scores = [self._remembered(view, rows) for view in (open, closed)]
        except BakeoffError:
            return None
        return Gap(scores[0], scores[1], 0.5 if self.table.classes else 0)

    def whole_groups(self, groups: np.ndarray) -> np.ndarray:
        """Rows to measure on, in which small groups keep all their rows."""
        sizes = np.bincount(groups)
        if len(groups) <= MOST_ROWS or np.median(sizes[groups]) > len(groups) / 200:
            return self.rows
        places = np.random.default_rng(0).permutation(len(sizes))[groups]
        return np.sort(np.argsort(places, kind="stable")[:MOST_ROWS])

    def _remembered(self, view: View, rows: np.ndarray) -> Score:
        key = joblib.hash((sorted(view.without), view.groups, view.times, view.recalled, rows))
        if key not in self._scores:
            self._scores[key] = self._score(view, rows)
        return self._scores[key]

    def _score(self, view: View, rows: np.ndarray) -> Score:
        used = ~np.isin(self.columns, list(view.without))
        X = self.X[np.ix_(rows, used)] if used.any() else np.zeros((len(rows), 1))
        y, classes = self.table.y[rows], self.table.classes
        groups, times = (rows[:0] if a is None else a[rows] for a in (view.groups, view.times))
        schema = self.table.schema.model_copy(update={"ties": Ties()})
        splitter = Splitter(replace(self.table, schema=schema, y=y, groups=groups, times=times), 0)
        n_folds = min(_FOLDS, len(np.unique(groups)) or _FOLDS)
        folds = splitter.folds(np.arange(len(y)), max(2, n_folds))
        labels = y if classes else _bands(y)
        forest = take_apart(RandomForestClassifier(_TREES, random_state=0))
        found = cross_predict(
            [forest], X, labels, folds, n_classes=len(classes) or labels.max() + 1
        )
        parts = [outcome.predictions[0] for *_, outcome in found if not outcome.error]
        if len(parts) < len(folds):
            raise BakeoffError("the quick forest cannot be fitted")
        judge, judged_y = "roc_auc", y
        if not classes:
            means = np.bincount(labels, y) / np.bincount(labels)
            parts = [Predictions({"predict": p.responses["predict_proba"] @ means}) for p in parts]
            judge, judged_y = "r2", means[labels]
        tested = np.concatenate([held for _, held in folds])
        said = concatenate(parts)
        if view.recalled is not None:
            tied = self.table.groups[rows] if len(self.table.groups) else np.arange(len(y))
            said = _corrected(said, judged_y[tested], view.recalled[rows][tested], tied[tested])
        judged = metrics.score(judge, said, judged_y[tested])
        fold = np.repeat(np.arange(len(folds)), [len(held) for _, held in folds])
        by_fold = [
            metrics.score(judge, said.take(fold == at), judged_y[held])
            for at, (_, held) in enumerate(folds)
        ]
        noise = np.nan_to_num(by_fold, nan=judged).std(ddof=1) / np.sqrt(len(folds))
        return Score(metrics.score(self.metric, said, y[tested]), judged, noise)


def _corrected(
    said: Predictions, y: np.ndarray, subjects: np.ndarray, tied: np.ndarray
) -> Predictions:
    """Moves each prediction by the mean error on its subject's other rows, shrunk by one row.

    Rows that are `tied` to it are never in its training set, so they do not count.
    """
    own = np.unique(np.column_stack([subjects, tied]), axis=0, return_inverse=True)[1].ravel()

    def sum_of_others(values: np.ndarray) -> np.ndarray:
        return np.asarray(np.bincount(subjects, values)[subjects] - np.bincount(own, values)[own])

    def moved(guesses: np.ndarray, truth: np.ndarray) -> np.ndarray:
        n_others = sum_of_others(np.ones(len(y)))
        return np.asarray(guesses + sum_of_others(truth - guesses) / (n_others + 1))

    if said.classes_ is None:
        return Predictions({"predict": moved(said.responses["predict"], y)})
    by_class = zip(said.responses["predict_proba"].T, said.classes_, strict=True)
    chances = np.column_stack([moved(each, y == code) for each, code in by_class]).clip(0)
    return from_probabilities(chances / chances.sum(axis=1, keepdims=True), said.classes_)


def _bands(y: np.ndarray) -> np.ndarray:
    """Of about equal counts, and finer in the tails, where the squared errors are."""
    n_bands = int(np.clip(len(y) // 20, 4, _BANDS))
    shares = (1 - np.cos(np.linspace(0, np.pi, n_bands + 1)[1:-1])) / 2
    return np.asarray(pd.factorize(np.searchsorted(np.quantile(y, shares), y), sort=True)[0])
