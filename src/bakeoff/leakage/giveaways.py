"""Columns that, alone or a few together, all but are the target."""

import warnings
from functools import cached_property

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression, orthogonal_mp
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from bakeoff.leakage.quick_forest import BLANK

_GIVES_AWAY, _WORTH_A_TREE, _EXACT = 0.97, 0.8, 0.9995
_COMES_CLOSE, _FEWEST_PARTED = 0.9, 20
_MOST_ROWS, _MOST_TOGETHER, _FEWEST_FOR_A_RULE = 4000, 4, 200


class Giveaways:
    """`halves` puts each row on side 0 or 1, and rows that belong together on the same."""

    def __init__(self, X: np.ndarray, y: np.ndarray, classifies: bool, halves: np.ndarray) -> None:
        rows = np.random.default_rng(0).permutation(len(y))[:_MOST_ROWS]
        self.all_X, self.all_y, self.classifies = X, y, classifies
        self.X, self.y, self.first = X[rows], y[rows], halves[rows] == 0

    def alone(self) -> list[int]:
        return [
            at
            for at, promise in enumerate(self._promises)
            if (promise >= _WORTH_A_TREE and self._reveals(at))
            or (self.classifies and _marks_one_class(self.all_X[:, at], self.all_y))
        ]

    def stand_ins(self) -> list[int]:
        """Columns that come close, and would take a give-away's place if it alone were dropped."""
        promising = np.flatnonzero(self._promises >= _WORTH_A_TREE).tolist()
        return [at for at in promising if self._tree_score([at], 64) >= _COMES_CLOSE]

    def _reveals(self, at: int) -> bool:
        """On few rows, two halves can miss a cut that parts all of them without an error."""
        X, sizes = self.X[:, [at]], np.unique(self.y, return_counts=True)[1]
        if self.classifies and len(sizes) > 1 and sizes.min() >= _FEWEST_PARTED:
            cuts = DecisionTreeClassifier(max_leaf_nodes=len(sizes), random_state=0)
            if cuts.fit(X, self.y).score(X, self.y) == 1:
                return True
        return self._tree_score([at], 64) >= _GIVES_AWAY

    def together(self, amounts: np.ndarray) -> list[int]:
        """A few columns whose sum, product or small tree is the target. `amounts` marks numbers."""
        usable = np.flatnonzero(amounts & ((self.X == BLANK).mean(axis=0) < 0.02))
        if not self.classifies:
            positive = usable[((self.X[:, usable] > 0) | (self.X[:, usable] == BLANK)).all(axis=0)]
            return self._sum(usable, logs=False) or self._sum(positive, logs=True)
        if len(self.y) < _FEWEST_FOR_A_RULE:
            return []
        tree = DecisionTreeClassifier(max_leaf_nodes=8, random_state=0).fit(self.X, self.y)
        used = np.flatnonzero(tree.feature_importances_).tolist()
        if 1 < len(used) <= _MOST_TOGETHER and tree.score(self.X, self.y) == 1:
            return used if self._tree_score(used, 8) >= _GIVES_AWAY else []
        return self._threshold(usable) if len(np.unique(self.y)) == 2 else []

    def _score(self, guess: np.ndarray, truth: np.ndarray) -> np.ndarray:
        """Balanced accuracy or R², for each column of guesses."""
        if self.classifies:
            return np.asarray(np.mean([(guess[truth == c] == c).mean(0) for c in set(truth)], 0))
        return np.asarray(1 - ((guess.T - truth) ** 2).mean(-1) / max(truth.var(), 1e-300))

    @cached_property
    def _promises(self) -> np.ndarray:
        """Of guessing the target from the next row in a column's order. It is quick, and rough."""
        order = np.argsort(self.X, axis=0, kind="stable")
        guesses = np.empty(self.X.shape, self.y.dtype)
        following = np.vstack([order[1:], order[-2:-1]])
        np.put_along_axis(guesses, order, self.y[following], axis=0)
        return self._score(guesses, self.y)

    def _tree_score(self, columns: list[int], leaves: int) -> float:
        """The worse of predicting each half from the other."""
        if self.first.all() or not self.first.any():
            return 0
        tree = DecisionTreeRegressor(max_leaf_nodes=leaves, random_state=0)
        if self.classifies:
            tree = DecisionTreeClassifier(
                max_leaf_nodes=max(leaves, len(set(self.y))), random_state=0
            )
        X = self.X[:, columns]
        return min(
            float(self._score(clone(tree).fit(X[fit], self.y[fit]).predict(X[~fit]), self.y[~fit]))
            for fit in (self.first, ~self.first)
        )

    def _standardised(self, columns: np.ndarray, logs: bool) -> tuple[np.ndarray, np.ndarray]:
        table = np.column_stack([self.X[:, columns], self.y])
        table = table[(table != BLANK).all(axis=1)]
        table = np.log(table) if logs else table
        table = (table - table.mean(axis=0)) / np.maximum(table.std(axis=0), 1e-300)
        return table[:, :-1], table[:, -1]

    def _sum(self, columns: np.ndarray, logs: bool) -> list[int]:
        if len(columns) < 2 or (logs and self.y.min() <= 0):
            return []
        X, y = self._standardised(columns, logs)
        weights = _few_weights(X, y)
        used = np.flatnonzero(np.abs(weights) > 0.01)
        is_exact = len(y) >= 30 and 1 - np.mean((X[:, used] @ weights[used] - y) ** 2) >= _EXACT
        return columns[used].tolist() if is_exact and 1 < len(used) <= _MOST_TOGETHER else []

    def _threshold(self, columns: np.ndarray) -> list[int]:
        """The fewest columns whose weighted sum parts the two classes without an error."""
        X, y = self._standardised(columns, logs=False)
        if len(columns) < 2 or min((y > 0).sum(), (y < 0).sum()) < _FEWEST_FOR_A_RULE / 4:
            return []
        best = np.argsort(-np.abs(_few_weights(X, y)))[:_MOST_TOGETHER]
        for size in range(2, len(best) + 1):
            rule = LogisticRegression(alpha=1e-6, solver="newton-cg", tol=1e-8)
            rule.fit(X[:, best[:size]], y > 0)
            sums = rule.decision_function(X[:, best[:size]])
            # Rows come right up to a rule's line. Classes that merely differ leave a gap.
            is_sharp = np.quantile(np.abs(sums), 0.1) < 0.25 * sums.std()
            if is_sharp and np.mean((sums > 0) == (y > 0)) >= _EXACT:
                return sorted(columns[best[:size]].tolist())
        return []


def _few_weights(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    if len(y) < 30:
        return np.zeros(X.shape[1])
    with warnings.catch_warnings(action="ignore"):  # it warns when the fit is exact early
        steps = min(X.shape[1], 3 * _MOST_TOGETHER, len(y) // 5)
        return np.asarray(orthogonal_mp(X, y, n_nonzero_coefs=steps))


def _marks_one_class(column: np.ndarray, y: np.ndarray) -> bool:
    """Whether a column is filled in, or empty, for most of one class and hardly any other.

    Its commonest value counts as empty too, since blanks are often written `none` or 0.
    """
    codes, values = pd.factorize(column)
    sizes, blank = np.bincount(y), column == BLANK
    splits = [blank, ~blank]
    if len(values) > 2:
        splits.append(~blank & (codes != np.bincount(codes[~blank]).argmax()))
    for marked in splits:
        counts = np.bincount(y[marked], minlength=len(sizes))
        at = counts.argmax()
        is_pure = counts[at] >= _GIVES_AWAY * counts.sum() and sizes[at] <= 0.6 * len(y)
        if is_pure and counts[at] >= max(10, sizes[at] / 2):
            return True
    return False
