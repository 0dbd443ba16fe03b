"""Looks for leaks, and measures each with a quick forest: random folds against the leak closed."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np
from sklearn.base import clone
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from bakeoff.data.columns import MISSING_CODE
from bakeoff.data.grouping import contiguous_blocks
from bakeoff.data.repeats import copied_rows
from bakeoff.data.spelling import find_column
from bakeoff.data.splitting import Splitter
from bakeoff.data.table import Table
from bakeoff.errors import BakeoffError
from bakeoff.files import Json
from bakeoff.leakage.row_order import neighbours_alike
from bakeoff.scoring import metrics
from bakeoff.scoring.predictions import concatenate
from bakeoff.search.cross_validation import cross_predict
from bakeoff.search.fitting import take_apart

_MOST_ROWS, _FOLDS, _TREES = 10_000, 5, 50
_MATERIAL_GAP = 0.02
_GIVES_AWAY = 0.97
_BELOW_ALL = -1e30
BLOCKS = 10
FEWEST_ROWS = 30


def audit(table: Table, metric: str, settings: Json) -> list[Json]:
    """The leaks found, and those that the study closes, each with both scores."""
    checks = Audit(table, settings, metric)
    groups = checks.groups()
    found = [checks.repeats(), checks.giveaway(), *groups]
    explained = any(groups) and not settings["blocks"]
    return [leak for leak in [*found, None if explained else checks.order()] if leak]


class Audit:
    """Each check gives a finding if its leak is material or closed already, and otherwise None."""

    def __init__(self, table: Table, settings: Json, metric: str | None = None) -> None:
        self.table, self.settings = table, settings
        self.together = table.summary["kept_together"]
        self.quick = _QuickModel(table, metric)

    def repeats(self) -> Json | None:
        if (copies := copied_rows(self.table.X)) is None:
            return None
        detail = f"{len(copies) - len(np.unique(copies)):,} rows repeat another row"
        return self._measure("repeats", detail, "repeats", "together", copies[self.quick.rows])

    def giveaway(self, sparing: Collection[str] = ()) -> Json | None:
        if len(self.table.y) < FEWEST_ROWS:
            return None
        columns = [feature.column for feature in self.table.features]
        blanks = np.where(self.table.categorical, MISSING_CODE, _BELOW_ALL) == self.quick.X
        spared = {find_column(name, columns) for name in sparing}
        names = list(
            dict.fromkeys(
                name
                for name, values, gaps in zip(columns, self.quick.X.T, blanks.T, strict=True)
                if name not in spared
                and (
                    _gives_away(values, self.quick.y, bool(self.table.classes))
                    or (self.table.classes and _gaps_give_away(gaps, self.quick.y))
                )
            )
        )
        if not names:
            return None
        detail = f"{', '.join(map(repr, names))} alone all but gives away the target"
        return self._measure("giveaway", detail, "drop", names, columns=~np.isin(columns, names))

    def groups(self) -> list[Json | None]:
        table, summary = self.table, self.table.summary
        suspects = dict(zip(summary["identifiers"], table.identifiers, strict=True))
        if "group" in self.together:
            suspects = {summary["group"]: table.groups}
        elif self.settings["time"]:
            return []
        return [self._group(name, codes[self.quick.rows]) for name, codes in suspects.items()]

    def _group(self, name: str, codes: np.ndarray) -> Json | None:
        """A category's own effect is no leak, so it is measured by what the other columns tell."""
        own = [f.column == name and f.kind == "category" for f in self.table.features]
        judge = self
        if any(own):
            blinded = replace(self.table, X=np.where(own, 0.0, self.table.X))
            judge = Audit(blinded, self.settings, self.quick.metric)
        return judge._measure("group", f"rows share a value of {name!r}", "group", name, codes)

    def order(self) -> Json | None:
        strata = self.quick.y * bool(self.table.classes)
        explained = "group" in self.together or self.settings["time"]
        X = np.column_stack([self.quick.X, self.quick.y])
        kinds = [*(feature.kind for feature in self.table.features), "target"]
        if not self.settings["blocks"] and (explained or not neighbours_alike(X, strata, kinds)):
            return None
        n_blocks = self.settings["blocks"] or BLOCKS
        linked = self.table.linked
        blocks = contiguous_blocks(
            strata, n_blocks, linked[self.quick.rows] if len(linked) else linked
        )
        return self._measure("order", "neighbouring rows are alike", "blocks", n_blocks, blocks)

    def _measure(
        self,
        kind: str,
        detail: str,
        key: str,
        value: object,
        groups: np.ndarray | None = None,
        columns: np.ndarray | None = None,
    ) -> Json | None:
        """`key: value` is the setting that closes the leak."""
        closed = key in self.together
        scores = len(self.table.y) >= FEWEST_ROWS and self.quick.compare(groups, columns)
        if not scores or not (closed or scores["material"]):
            return None
        return {"kind": kind, "detail": detail, "remedy": {key: value}, "closed": closed, **scores}


class _QuickModel:
    def __init__(self, table: Table, metric: str | None) -> None:
        self.judge = "roc_auc" if table.classes else "r2"
        self.table, self.metric = table, metric or self.judge
        self.rows = np.arange(len(table.y))
        if len(self.rows) > _MOST_ROWS:  # runs of neighbours, so that row order still shows
            runs = np.array_split(self.rows, 20)
            self.rows = np.concatenate([run[: _MOST_ROWS // 20] for run in runs])
        self.y = table.y[self.rows]
        # Trees can split off a value below all others, so gaps keep whatever they reveal.
        self.X = np.nan_to_num(table.X[self.rows], nan=_BELOW_ALL)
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
        X = self.X
        if columns is not None:
            X = X[:, columns] if columns.any() else 0 * X[:, :1]
        empty = np.empty(0)
        view = replace(
            self.table,
            y=self.y,
            groups=empty if groups is None else groups,
            times=empty,
            summary={"kept_together": []},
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
        judged = metrics.score(self.judge, *pooled)
        by_fold = np.nan_to_num([metrics.score(self.judge, *part) for part in parts], nan=judged)
        return metrics.score(self.metric, *pooled), judged, by_fold.std(ddof=1) / np.sqrt(_FOLDS)


def _gaps_give_away(blank: np.ndarray, y: np.ndarray) -> bool:
    """Whether a column is filled in, or left blank, for most of one class and hardly any other."""
    sizes = np.bincount(y)
    for marked in (blank, ~blank):
        counts = np.bincount(y[marked], minlength=len(sizes))
        at = counts.argmax()
        is_pure = counts[at] >= _GIVES_AWAY * counts.sum() and sizes[at] <= len(y) / 2
        if is_pure and counts[at] >= max(10, sizes[at] / 2):
            return True
    return False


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
