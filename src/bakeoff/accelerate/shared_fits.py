"""Fits many candidates on one training table, sharing whatever work they have in common."""

import copy
import time
import warnings
from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from importlib import import_module
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.compose import TransformedTargetRegressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler

from bakeoff._sklearn_compat import take_rows
from bakeoff.accelerate.eligibility import NotCoveredError, share_hash
from bakeoff.accelerate.families import families_of
from bakeoff.models import boosting
from bakeoff.models.fitted import Fitted, in_own_units
from bakeoff.models.transformers import LogTarget
from bakeoff.scoring.predictions import METHODS, Outcome, respond


@dataclass(frozen=True)
class Candidate:
    """An estimator taken apart into what can be shared."""

    steps: Pipeline | None
    # The transformer of the target.
    target: Any
    model: Any
    preparation: Hashable
    # The families that cover the model, best first, each with the model's share key.
    routes: tuple[tuple[str, Hashable], ...]
    # The rounds without a gain on the held-out rows after which a booster stops.
    patience: int | None = None
    keeps_fit: bool = False

    def alone(self) -> Candidate:
        """To be fitted by its library, sharing nothing but its preprocessing."""
        return replace(self, routes=())

    def without(self, families: Collection[str]) -> Candidate:
        return replace(self, routes=tuple(r for r in self.routes if r[0] not in families))


def take_apart(estimator: Any) -> Candidate:
    """Separate an estimator's preprocessing from its model, and find the families that cover it."""
    steps, model = None, estimator
    if type(estimator) is Pipeline:
        steps, model = (estimator[:-1] if len(estimator) > 1 else None), estimator[-1]
    target = None
    if type(model) is TransformedTargetRegressor and model.regressor is not None:
        is_scaler = type(model.transformer) is StandardScaler and model.transformer.with_std
        if is_scaler or type(model.transformer) is LogTarget:
            target, model = model.transformer, model.regressor
    routes: list[tuple[str, Any]] = []
    for family in families_of(f"{type(model).__module__}.{type(model).__name__}"):
        if (key := import_module(family).share_key(model)) is not None:
            routes.append((family, (type(model), key)))
    return Candidate(steps, target, model, share_hash((steps, target)), tuple(routes))


def group[T](items: Iterable[T], key: Callable[[T], Hashable]) -> list[list[T]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return list(groups.values())


@dataclass(frozen=True)
class _Task:
    X: Any
    y: Any
    queries: Sequence[Any]
    methods: Collection[str]
    # The first query's rows that a booster may stop on, and their targets.
    stopping: tuple[np.ndarray, np.ndarray] | None


def fit_and_predict(
    candidates: Sequence[Candidate],
    X: Any,
    y: Any,
    queries: Sequence[Any],
    methods: Collection[str] = METHODS,
    n_classes: int | None = None,
    held_out_y: Any = None,
) -> list[Outcome]:
    """One `Outcome` per candidate; an error is returned in it, not raised.

    With `n_classes` (0 for a quantity) predictions are checked. `y` then holds codes from 0, and
    they cover any code that `y` lacks too. `held_out_y` is the first query's target.
    """
    stopping = None
    if n_classes:
        seen, y = np.unique(y, return_inverse=True)
    if held_out_y is not None and any(candidate.patience for candidate in candidates):
        rows = (
            np.flatnonzero(np.isin(held_out_y, seen)) if n_classes else np.arange(len(held_out_y))
        )
        stopping = rows, np.searchsorted(seen, held_out_y[rows]) if n_classes else held_out_y
    task = _Task(X, y, queries, methods, stopping)
    outcomes: dict[int, Outcome] = {}
    for alike in group(range(len(candidates)), lambda i: candidates[i].preparation):
        found = _prepare_and_fit([candidates[i] for i in alike], task)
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
            outcome.fits = [replace(fit, seen=seen, n_classes=n_classes) for fit in outcome.fits]
    return ordered


def _prepare_and_fit(candidates: list[Candidate], task: _Task) -> list[Outcome]:
    steps, target = clone((candidates[0].steps, candidates[0].target), safe=False)
    try:
        if steps is not None:
            X = steps.fit_transform(_own(task.X), task.y)
            task = replace(task, X=X, queries=[steps.transform(_own(q)) for q in task.queries])
        if target is not None:
            target.fit(np.reshape(task.y, (-1, 1)))
            stopping = task.stopping and (task.stopping[0], _transformed(target, task.stopping[1]))
            task = replace(task, y=_transformed(target, task.y), stopping=stopping)
    except Exception as error:
        return [Outcome(error=error) for _ in candidates]
    outcomes = _fit(candidates, task)
    for outcome in outcomes:
        outcome.fits = [replace(fit, steps=steps, target=target) for fit in outcome.fits]
        if target is not None:
            outcome.predictions = [in_own_units(each, target) for each in outcome.predictions]
            if outcome.coefficients is not None:
                outcome.coefficients = outcome.coefficients * target.scale_
    return outcomes


def _transformed(target: Any, y: Any) -> np.ndarray:
    return np.asarray(target.transform(np.reshape(y, (-1, 1))))[:, 0]


def _fit(candidates: list[Candidate], task: _Task) -> list[Outcome]:
    outcomes: dict[int, Outcome] = {}
    for members in group(range(len(candidates)), lambda i: candidates[i].routes[:1] or i):
        together = [candidates[i] for i in members]
        if not together[0].routes:
            outcomes[members[0]] = _fit_alone(together[0], task)
            continue
        family, models = together[0].routes[0][0], [each.model for each in together]
        started = time.perf_counter()
        try:
            found = import_module(family).run(models, task.X, task.y, task.queries, task.methods)
        except Exception as error:
            # The next family, or the library itself, either copes or reports the real error.
            found = _fit([c.without([family]) for c in together], task)
            if not isinstance(error, NotCoveredError) and not any(o.error for o in found):
                fault = f"{family} failed ({type(error).__name__}: {error})"
                found = [replace(outcome, fault=fault) for outcome in found]
        else:
            seconds = (time.perf_counter() - started) / len(found)
            found = [replace(outcome, engine=family, seconds=seconds) for outcome in found]
        outcomes.update(zip(members, found, strict=True))
    return [outcomes[i] for i in range(len(candidates))]


def _fit_alone(candidate: Candidate, task: _Task) -> Outcome:
    outcome = Outcome()
    started = time.perf_counter()
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", ConvergenceWarning)
        try:
            fitted, held_out = clone(candidate.model), None
            if task.stopping and len(task.stopping[0]):
                held_out = take_rows(task.queries[0], task.stopping[0]), task.stopping[1]
            boosting.fit(fitted, _own(task.X), task.y, held_out, candidate.patience)
            outcome.predictions = [respond(fitted, query, task.methods) for query in task.queries]
            outcome.coefficients = getattr(fitted, "coef_", None)
            outcome.fits = [Fitted(fitted)] if candidate.keeps_fit else []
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
