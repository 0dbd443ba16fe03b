"""Scores random-forest classifiers with the Numba kernel."""

from collections.abc import Collection, Hashable, Iterator, Sequence
from functools import cache
from math import ceil
from numbers import Integral
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.ensemble import RandomForestClassifier
from sklearn.utils import check_array, compute_sample_weight
from sklearn.utils.multiclass import check_classification_targets

from bakeoff.accelerate import forest_kernel as kernel
from bakeoff.accelerate.eligibility import (
    ANY,
    Allowed,
    NotCoveredError,
    covers,
    declining_bad_input,
    seed_of,
)
from bakeoff.scoring.predictions import Outcome, from_probabilities

_MAX_INT = np.iinfo(np.int32).max
_ALLOWED: Allowed = {
    "bootstrap": ANY,
    "categorical_features": [None],
    "ccp_alpha": [0.0],
    "class_weight": ANY,
    "criterion": ["gini"],
    "max_depth": ANY,
    "max_features": ANY,
    "max_leaf_nodes": [None],
    "max_samples": [None],
    "min_impurity_decrease": [0.0],
    "min_samples_leaf": ANY,
    "min_samples_split": ANY,
    "min_weight_fraction_leaf": [0.0],
    "monotonic_cst": [None],
    "n_estimators": ANY,
    "n_jobs": ANY,
    "oob_score": [False],
    "random_state": ANY,
    "verbose": ANY,
    "warm_start": [False],
}


def share_key(model: Any) -> Hashable | None:
    if not covers(model, _ALLOWED):
        return None
    # Weights that only steer the bootstrap leave whole numbers, whose sums are exact in any order.
    if model.class_weight is not None and (
        model.class_weight == "balanced_subsample" or not model.bootstrap
    ):
        return None
    return model.random_state, model.bootstrap, repr(model.class_weight)


def miniatures(model: Any) -> list[Any]:
    return [clone(model).set_params(n_estimators=2, random_state=seed_of(model), n_jobs=None)]


def warm_up() -> None:
    """Load the compiled kernel, compiling it first if this installation never has."""
    run([RandomForestClassifier(1, random_state=0)], np.eye(4), [0, 1, 0, 1], [np.eye(4)], ())


def rounding_probe() -> tuple[Any, np.ndarray, np.ndarray]:
    """A forest and a table with so many tied cuts that one changed rounding changes its trees."""
    random = np.random.RandomState(3)
    X, y = random.randint(3, size=(150, 30)).astype(float), random.randint(8, size=150)
    return RandomForestClassifier(8, max_features=None, random_state=0), X, y


def _library_probabilities(model: Any, X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return np.asarray(model.fit(X, y).predict_proba(X))


@cache
def library_fuses() -> bool:
    """Whether scikit-learn was compiled with fused multiply-adds, as for Apple Silicon."""
    model, X, y = rounding_probe()
    expected = _library_probabilities(clone(model), X, y)
    for fused in (False, True):
        if np.array_equal(
            grow([model], X, y, [X], fused)[0].predictions[0].responses["predict_proba"], expected
        ):
            return fused
    raise RuntimeError("this build of scikit-learn rounds its splits in a way of its own")


def run(
    models: Sequence[Any], X: Any, y: Any, queries: Sequence[Any], methods: Collection[str]
) -> list[Outcome]:
    return grow(models, X, y, queries, library_fuses())


def grow(
    models: Sequence[Any], X: Any, y: Any, queries: Sequence[Any], fused: bool
) -> list[Outcome]:
    check_classification_targets(y)
    classes, codes = np.unique(y, return_inverse=True)
    if len(codes) << (bits := kernel.class_bits(len(classes))) >= kernel.MAX_CELLS:
        raise NotCoveredError("too many rows or classes for the kernel")
    with declining_bad_input():
        tables = [
            check_array(t, dtype=np.float32, ensure_all_finite="allow-nan") for t in (X, *queries)
        ]
    columns = _code_by_rank(tables[0], np.concatenate(tables[1:]), codes, bits)
    boundaries = np.cumsum([len(table) for table in tables[1:-1]], dtype=int)

    shapes = [_shape(model, *tables[0].shape) for model in models]
    outcomes = {}
    for splitter in dict.fromkeys(shape[0] for shape in shapes):
        wanted = {shape[1:] for shape in shapes if shape[0] == splitter}
        variants = sorted({limits for limits, _ in wanted})
        for at in range(0, len(variants), kernel.MAX_VARIANTS):
            batch = variants[at : at + kernel.MAX_VARIANTS]
            n_trees = max(size for limits, size in wanted if limits in batch)
            votes = np.zeros((len(batch), columns.queries.shape[1], len(classes)))
            scratch = kernel.allocate(columns, len(classes), len(batch), fused)
            table = np.array(batch, np.int64)
            # A forest of n trees is the first n trees of a larger one.
            for size, (weights, state) in enumerate(_draws(models[0], y, n_trees), start=1):
                kernel.add_tree(columns, scratch, codes, weights, state, table, *splitter, votes)
                for limits, sums in zip(batch, votes, strict=True):
                    if (limits, size) in wanted:
                        parts = np.split(sums / size, boundaries)
                        predictions = [from_probabilities(part, classes) for part in parts]
                        outcomes[splitter, limits, size] = predictions
    return [Outcome(outcomes[shape]) for shape in shapes]


def _code_by_rank(
    X: np.ndarray, queries: np.ndarray, codes: np.ndarray, bits: int
) -> kernel.Columns:
    cells = np.empty(X.shape[::-1], np.int32)
    values = []
    for feature, column in enumerate(X.T):
        distinct, ranks = np.unique(column, return_inverse=True)  # NaN comes last, once
        cells[feature] = ranks << bits | codes
        values.append(distinct)
    offsets = np.cumsum([0, *map(len, values)])
    return kernel.Columns(cells, np.concatenate(values), offsets, np.array(queries.T, order="C"))


def _shape(
    model: Any, n_rows: int, n_features: int
) -> tuple[tuple[int, int], tuple[int, int], int]:
    """(max_features, min leaf), (max_depth, min split) and the number of trees, as integers."""

    def rows(limit: Any) -> int:
        return int(limit) if isinstance(limit, Integral) else ceil(limit * n_rows)

    features = model.max_features
    if features is None:
        features = n_features
    elif isinstance(features, str):
        features = {"sqrt": np.sqrt, "log2": np.log2}[features](n_features)
    elif not isinstance(features, Integral):
        features = features * n_features
    leaf = rows(model.min_samples_leaf)
    limits = (int(model.max_depth or _MAX_INT), max(rows(model.min_samples_split), 2 * leaf))
    return (min(max(1, int(features)), n_features), leaf), limits, int(model.n_estimators)


def _draws(model: Any, y: Any, n_trees: int) -> Iterator[tuple[np.ndarray, int]]:
    """Each tree's bootstrap counts and the first state of its feature draws."""
    n_rows = len(y)
    chances = None
    if model.class_weight is not None:
        weights = compute_sample_weight(model.class_weight, y)
        chances = weights / np.sum(weights)
    random = np.random.RandomState(seed_of(model))
    counts = np.ones(n_rows, np.int64)
    for seed in random.randint(_MAX_INT, size=n_trees).tolist():
        if model.bootstrap:
            random.seed(seed)
            if chances is None:
                drawn = random.randint(0, n_rows, n_rows)
            else:
                drawn = random.choice(n_rows, n_rows, p=chances)
            counts = np.bincount(drawn, minlength=n_rows)
        random.seed(seed)
        yield counts, int(random.randint(0, _MAX_INT))
