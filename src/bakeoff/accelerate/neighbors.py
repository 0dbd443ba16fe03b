"""Asks for the nearest neighbours once, and lets the library vote for every k and weighting."""

from collections.abc import Collection, Hashable, Sequence
from copy import copy
from typing import Any

import numpy as np
from sklearn.base import clone

from bakeoff._sklearn_compat import take_rows
from bakeoff.accelerate.eligibility import NotCoveredError, is_valid, settings_apart_from
from bakeoff.scoring.predictions import Outcome, Predictions, respond

_ALLOWED = {
    "algorithm",
    "leaf_size",
    "metric",
    "metric_params",
    "n_jobs",
    "n_neighbors",
    "p",
    "weights",
}


def miniatures(model: Any) -> list[Any]:
    return [clone(model).set_params(n_neighbors=k) for k in (2, 4)]


def share_key(model: Any) -> Hashable | None:
    euclidean = model.metric == "euclidean" or (model.metric == "minkowski" and model.p == 2)
    if not is_valid(model) or not euclidean or model.metric_params or model.n_neighbors is None:
        return None
    if model.get_params().keys() - _ALLOWED:
        return None
    return settings_apart_from(model, "n_neighbors", "weights")


def run(
    models: Sequence[Any], X: Any, y: Any, queries: Sequence[Any], methods: Collection[str]
) -> list[Outcome]:
    most = max(model.n_neighbors for model in models) + 1
    if len(models) == 1 or 2 * most >= len(y):  # from there on, k decides the search algorithm
        raise NotCoveredError("nothing to share")
    fitted = clone(models[0]).fit(X, y)
    found = [(query, fitted.kneighbors(query, most)) for query in queries]
    return [Outcome([_vote(fitted, model, *each, methods) for each in found]) for model in models]


def _vote(
    fitted: Any,
    model: Any,
    query: Any,
    nearest: tuple[np.ndarray, np.ndarray],
    methods: Collection[str],
) -> Predictions:
    k, (distances, indices) = model.n_neighbors, nearest
    # Which of several equally distant rows is taken depends on k, so such rows are asked again.
    gaps = np.diff(distances[:, : k + 1], axis=1)
    tied = np.flatnonzero((gaps <= 1e-9 * distances[:, k : k + 1]).any(axis=1))
    distances, indices = distances[:, :k].copy(), indices[:, :k].copy()
    if len(tied):
        distances[tied], indices[tied] = fitted.kneighbors(take_rows(query, tied), k)
    voter = copy(fitted)
    voter.n_neighbors, voter.weights = k, model.weights
    voter.kneighbors = lambda _, return_distance=True: (
        (distances, indices) if return_distance else indices
    )
    return respond(voter, query, methods)
