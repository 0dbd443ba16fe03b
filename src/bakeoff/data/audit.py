"""Looks for leaks, and measures each with a quick forest: random folds against the leak closed."""

from dataclasses import replace

import numpy as np
from scipy.stats import rankdata
from sklearn.base import clone
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from bakeoff.analysis import metrics
from bakeoff.data.preparing import contiguous_blocks
from bakeoff.data.repeats import copied_rows
from bakeoff.data.splitting import Splitter
from bakeoff.data.table import Table
from bakeoff.errors import BakeoffError
from bakeoff.files import Json
from bakeoff.search.cross_validation import cross_predict
from bakeoff.search.fitting import take_apart
from bakeoff.search.predictions import concatenate

_MOST_ROWS, _FOLDS, _TREES = 10_000, 5, 50
_MATERIAL_GAP = 0.02
_GIVES_AWAY = 0.97
_ALIKE = 0.1
BLOCKS = 10
FEWEST_ROWS = 30


def audit(table: Table, metric: str, settings: Json) -> list[Json]:
    """The leaks found, and those that the study closes, each with both scores."""
    if len(table.y) < FEWEST_ROWS:
        return []
    quick = _QuickModel(table, metric)
    rows, X = quick.rows, quick.X
    together = table.summary["kept_together"]
    strata = quick.y if table.classes else np.zeros(len(rows))
    findings = []

    def note(kind: str, detail: str, remedy: Json, closed: bool, **change: np.ndarray) -> None:
        if (scores := quick.compare(**change)) and (closed or scores["material"]):
            findings.append(
                {"kind": kind, "detail": detail, "remedy": remedy, "closed": closed, **scores}
            )

    if (copies := copied_rows(table.X)) is not None:
        detail = f"{len(copies) - len(np.unique(copies)):,} rows repeat another row"
        note("repeats", detail, {"repeats": "together"}, "repeats" in together, groups=copies[rows])
    if giveaways := [
        at for at in range(X.shape[1]) if _gives_away(X[:, at], quick.y, bool(table.classes))
    ]:
        names = list(dict.fromkeys(table.features[at].column for at in giveaways))
        others = np.array([feature.column not in names for feature in table.features])
        detail = f"{', '.join(map(repr, names))} alone all but gives away the target"
        note("giveaway", detail, {"drop": names}, False, columns=others)
    if "group" in together:
        detail = f"rows share a value of {table.summary['group']!r}"
        note("group", detail, {"group": table.summary["group"]}, True, groups=table.groups[rows])
    elif not settings["time"]:
        for name, codes in zip(table.summary["identifiers"], table.identifiers, strict=True):
            note(
                "group",
                f"rows share a value of {name!r}",
                {"group": name},
                False,
                groups=codes[rows],
            )
    explained = any(f["kind"] == "group" for f in findings) or settings["time"]
    if "blocks" in together or (not explained and _neighbours_alike(X, strata)):
        blocks = contiguous_blocks(strata, settings["blocks"] or BLOCKS)
        remedy = {"blocks": settings["blocks"] or BLOCKS}
        note("order", "neighbouring rows are alike", remedy, "blocks" in together, groups=blocks)
    return findings


class _QuickModel:
    def __init__(self, table: Table, metric: str) -> None:
        self.table, self.metric = table, metric
        self.rows = np.arange(len(table.y))
        if len(self.rows) > _MOST_ROWS:  # runs of neighbours, so that row order still shows
            runs = np.array_split(self.rows, 20)
            self.rows = np.concatenate([run[: _MOST_ROWS // 20] for run in runs])
        self.y = table.y[self.rows]
        # Trees can split off a value below all others, so gaps keep whatever they reveal.
        self.X = np.nan_to_num(table.X[self.rows], nan=-1e30)
        self._as_split: tuple[float, float, float] | None = None

    def compare(
        self, groups: np.ndarray | None = None, columns: np.ndarray | None = None
    ) -> Json | None:
        try:
            self._as_split = self._as_split or self._score(None, None)
            after, judged_after, _ = self._score(groups, columns)
        except BakeoffError:  # too few rows or groups for the folds
            return None
        before, judged_before, noise = self._as_split
        material = bool(judged_before - judged_after > max(_MATERIAL_GAP, 2.5 * noise))
        return {
            "metric": self.metric,
            "as_split": before,
            "kept_apart": after,
            "material": material,
        }

    def _score(
        self, groups: np.ndarray | None, columns: np.ndarray | None
    ) -> tuple[float, float, float]:
        """The study's metric, and a unit-free score by which to judge a gap, with its error."""
        X = (
            self.X
            if columns is None
            else self.X[:, columns]
            if columns.any()
            else 0 * self.X[:, :1]
        )
        empty = np.empty(0)
        view = replace(
            self.table, y=self.y, groups=empty if groups is None else groups, times=empty
        )
        folds = Splitter(view, 0).folds(np.arange(len(X)), _FOLDS)
        n_classes = len(self.table.classes)
        forest = RandomForestClassifier if n_classes else RandomForestRegressor
        model = take_apart(forest(_TREES, max_features="sqrt", random_state=0))
        outcomes = [o for *_, o in cross_predict([model], X, self.y, folds, n_classes=n_classes)]
        if any(outcome.error for outcome in outcomes):
            raise BakeoffError("the quick model cannot be fitted")
        parts = [
            (o.predictions[0], self.y[held]) for o, (_, held) in zip(outcomes, folds, strict=True)
        ]
        pooled = concatenate([p for p, _ in parts]), np.concatenate([y for _, y in parts])
        judge = "roc_auc" if n_classes else "r2"
        judged = metrics.score(judge, *pooled)
        by_fold = np.nan_to_num([metrics.score(judge, *part) for part in parts], nan=judged)
        return metrics.score(self.metric, *pooled), judged, by_fold.std(ddof=1) / np.sqrt(_FOLDS)


def _gives_away(column: np.ndarray, y: np.ndarray, classifies: bool) -> bool:
    """Whether a small tree on this column alone predicts the other half of the rows, both ways."""
    tree = (
        DecisionTreeClassifier(max_leaf_nodes=max(32, len(np.unique(y))))
        if classifies
        else DecisionTreeRegressor(max_leaf_nodes=64)
    )
    halves = np.array_split(np.random.default_rng(0).permutation(len(y))[:4000], 2)
    for fit, held in (halves, halves[::-1]):
        guess, truth = (
            clone(tree).fit(column[fit, None], y[fit]).predict(column[held, None]),
            y[held],
        )
        if classifies:
            score = np.mean([np.mean(guess[truth == c] == c) for c in np.unique(truth)])
        else:
            score = 1 - np.mean((guess - truth) ** 2) / max(truth.var(), 1e-300)
        if score < _GIVES_AWAY:
            return False
    return True


def _neighbours_alike(X: np.ndarray, strata: np.ndarray) -> bool:
    """Whether most columns' ranks correlate from one row of a class to its next."""
    products, squares = np.zeros((2, X.shape[1]))
    for stratum in np.unique(strata):
        ranks = rankdata(X[strata == stratum], axis=0) / (strata == stratum).sum()
        ranks -= ranks.mean(axis=0)
        products += (ranks[1:] * ranks[:-1]).sum(axis=0)
        squares += (ranks**2).sum(axis=0)
    varied = squares > 1e-9
    bar = max(_ALIKE, 3 / np.sqrt(len(X)))
    return bool(varied.any() and np.median(products[varied] / squares[varied]) > bar)
