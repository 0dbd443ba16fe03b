"""Fits many candidates on one training table, sharing whatever work they have in common."""

import copy
import time
import warnings
from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from importlib import import_module
from typing import Any, TypeVar

import joblib
import numpy as np
from sklearn.base import clone
from sklearn.compose import TransformedTargetRegressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler

from bakeoff.accelerate.eligibility import NotCoveredError
from bakeoff.accelerate.families import families_of
from bakeoff.scoring.predictions import METHODS, Outcome, Predictions, respond

T = TypeVar("T")


@dataclass(frozen=True)
class Candidate:
    """An estimator taken apart into what can be shared."""

    steps: Pipeline | None
    scales_target: bool
    model: Any
    preparation: Hashable
    # The families that cover the model, best first, each with the model's share key.
    routes: tuple[tuple[str, Hashable], ...]

    def alone(self) -> "Candidate":
        """To be fitted by its library, sharing nothing but its preprocessing."""
        return replace(self, routes=())

    def without(self, families: Collection[str]) -> "Candidate":
        return replace(self, routes=tuple(r for r in self.routes if r[0] not in families))


def take_apart(estimator: Any) -> Candidate:
    """Separate an estimator's preprocessing from its model, and find the families that cover it."""
    steps, model = None, estimator
    if type(estimator) is Pipeline:
        steps, model = (estimator[:-1] if len(estimator) > 1 else None), estimator[-1]
    scales_target = (
        type(model) is TransformedTargetRegressor
        and model.regressor is not None
        and type(model.transformer) is StandardScaler
        and model.transformer.get_params() == StandardScaler().get_params()
    )
    if scales_target:
        model = model.regressor
    routes: list[tuple[str, Any]] = []
    for family in families_of(f"{type(model).__module__}.{type(model).__name__}"):
        if (key := import_module(family).share_key(model)) is not None:
            routes.append((family, (type(model), key)))
    return Candidate(
        steps, scales_target, model, (joblib.hash(steps), scales_target), tuple(routes)
    )


def group(items: Iterable[T], key: Callable[[T], Hashable]) -> list[list[T]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return list(groups.values())


def fit_and_predict(
    candidates: Sequence[Candidate],
    X: Any,
    y: Any,
    queries: Sequence[Any],
    methods: Collection[str] = METHODS,
    n_classes: int | None = None,
) -> list[Outcome]:
    """One `Outcome` per candidate; an error is returned in it, not raised.

    With `n_classes` (0 for a quantity) predictions are checked. `y` then holds codes from 0, and
    they cover any code that `y` lacks too.
    """
    if n_classes:
        seen, y = np.unique(y, return_inverse=True)
    outcomes: dict[int, Outcome] = {}
    for alike in group(range(len(candidates)), lambda i: candidates[i].preparation):
        found = _prepare_and_fit([candidates[i] for i in alike], X, y, queries, methods)
        outcomes.update(zip(alike, found, strict=True))
    ordered = [outcomes[i] for i in range(len(candidates))]
    if n_classes is None:
        return ordered
    for outcome in ordered:
        try:
            for predictions, query in zip(outcome.predictions, queries, strict=False):
                predictions.check(len(query), len(seen) if n_classes else 0)
        except ValueError as error:
            outcome.predictions, outcome.error = [], error
        if n_classes:
            outcome.predictions = [p.aligned(seen, n_classes) for p in outcome.predictions]
    return ordered


def _prepare_and_fit(
    candidates: list[Candidate], X: Any, y: Any, queries: Sequence[Any], methods: Collection[str]
) -> list[Outcome]:
    first = candidates[0]
    try:
        if first.steps is not None:
            steps = clone(first.steps)
            X = steps.fit_transform(_own(X), y)
            queries = [steps.transform(_own(query)) for query in queries]
        if first.scales_target:
            column = np.reshape(y, (-1, 1))
            scaler = StandardScaler().fit(column)
            y = scaler.transform(column)[:, 0]
    except Exception as error:
        return [Outcome(error=error) for _ in candidates]
    outcomes = _fit(candidates, X, y, queries, methods)
    if not first.scales_target:
        return outcomes
    for outcome in outcomes:
        outcome.predictions = [
            Predictions(
                {"predict": scaler.inverse_transform(p.responses["predict"][:, None])[:, 0]}
            )
            for p in outcome.predictions
        ]
        if outcome.coefficients is not None:
            outcome.coefficients = outcome.coefficients * scaler.scale_
    return outcomes


def _fit(
    candidates: list[Candidate], X: Any, y: Any, queries: Sequence[Any], methods: Collection[str]
) -> list[Outcome]:
    outcomes: dict[int, Outcome] = {}
    for members in group(range(len(candidates)), lambda i: candidates[i].routes[:1] or i):
        together = [candidates[i] for i in members]
        if not together[0].routes:
            outcomes[members[0]] = _fit_alone(together[0].model, X, y, queries, methods)
            continue
        family = together[0].routes[0][0]
        started = time.perf_counter()
        try:
            found = import_module(family).run([c.model for c in together], X, y, queries, methods)
        except Exception as error:
            # The next family, or the library itself, either copes or reports the real error.
            found = _fit([c.without([family]) for c in together], X, y, queries, methods)
            if not isinstance(error, NotCoveredError) and not any(o.error for o in found):
                fault = f"{family} failed ({type(error).__name__}: {error})"
                found = [replace(outcome, fault=fault) for outcome in found]
        else:
            seconds = (time.perf_counter() - started) / len(found)
            found = [replace(outcome, engine=family, seconds=seconds) for outcome in found]
        outcomes.update(zip(members, found, strict=True))
    return [outcomes[i] for i in range(len(candidates))]


def _fit_alone(
    model: Any, X: Any, y: Any, queries: Sequence[Any], methods: Collection[str]
) -> Outcome:
    outcome = Outcome()
    started = time.perf_counter()
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", ConvergenceWarning)
        try:
            fitted = clone(model)
            fitted.fit(_own(X), y)
            outcome.predictions = [respond(fitted, query, methods) for query in queries]
            outcome.coefficients = getattr(fitted, "coef_", None)
        except Exception as error:
            outcome.error = error
    outcome.seconds = time.perf_counter() - started
    for warning in caught:
        if issubclass(warning.category, ConvergenceWarning):
            outcome.converged = False
        else:
            warnings.warn_explicit(
                warning.message, warning.category, warning.filename, warning.lineno
            )
    return outcome


def _own(table: Any) -> Any:
    """A private copy, since an estimator may be set to work in place."""
    return table.copy(order="K") if isinstance(table, np.ndarray) else copy.deepcopy(table)
