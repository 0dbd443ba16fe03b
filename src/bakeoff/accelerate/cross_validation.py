"""Runs candidates over folds. `FastGridSearchCV` and the `tune` rule both come through here."""

import warnings
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from importlib import import_module
from math import ceil
from typing import Any

import numpy as np
from joblib import effective_n_jobs
from sklearn.utils.parallel import Parallel, delayed

from bakeoff._sklearn_compat import take_rows
from bakeoff.accelerate.families import KERNELS
from bakeoff.accelerate.shared_fits import Candidate, fit_and_predict, group
from bakeoff.scoring.predictions import METHODS, Outcome

Fold = tuple[np.ndarray, np.ndarray]
_SPOT_CHECK_ROWS = 1000


class AccelerationWarning(UserWarning):
    """A shortcut failed, and the estimator's own library did the work instead."""


class KernelMismatchWarning(AccelerationWarning):
    """A shortcut disagreed with the installed library, which is used instead."""


def cross_predict(
    candidates: Sequence[Candidate],
    X: Any,
    y: Any,
    folds: Sequence[Fold],
    *,
    methods: Collection[str] = METHODS,
    with_train: bool = False,
    n_classes: int | None = None,
    n_jobs: int | None = None,
) -> Iterator[tuple[int, int, Outcome]]:
    """Yield (candidate, fold, outcome), with predictions for held-out and then training rows."""
    distrusted = _failing_families(candidates, X, y, folds[0])
    candidates = [candidate.without(distrusted) for candidate in candidates]
    workers = effective_n_jobs(n_jobs)
    units = group(range(len(candidates)), lambda i: candidates[i].routes[:1] or i)
    n_shares = 1 if workers == 1 else min(len(units), ceil(4 * workers / len(folds)))
    shares = [[i for unit in units[at::n_shares] for i in unit] for at in range(n_shares)]
    tasks = [(share, fold) for fold in range(len(folds)) for share in shares]
    results = Parallel(n_jobs=n_jobs)(
        delayed(_run_fold)(
            [candidates[i] for i in share], X, y, folds[fold], methods, with_train, n_classes
        )
        for share, fold in tasks
    )
    for fault in {outcome.fault for outcomes in results for outcome in outcomes} - {None}:
        warnings.warn(
            f"{fault}. The library scored these candidates itself: the results are right, but "
            "slower. Please report this.",
            AccelerationWarning,
            stacklevel=2,
        )
    for (share, fold), outcomes in zip(tasks, results, strict=True):
        for index, outcome in zip(share, outcomes, strict=True):
            yield index, fold, outcome


def _run_fold(
    candidates: Sequence[Candidate],
    X: Any,
    y: Any,
    fold: Fold,
    methods: Collection[str] = METHODS,
    with_train: bool = False,
    n_classes: int | None = None,
) -> list[Outcome]:
    train, held_out = (take_rows(X, rows) for rows in fold)
    queries = [held_out, train] if with_train else [held_out]
    labels, held_labels = (take_rows(y, rows) for rows in fold)
    return fit_and_predict(candidates, train, labels, queries, methods, n_classes, held_labels)


def _failing_families(candidates: Sequence[Candidate], X: Any, y: Any, fold: Fold) -> list[str]:
    """Fit a miniature of each family's last candidate both ways, on this search's own data."""
    train, held_out = (rows[:: ceil(len(rows) / _SPOT_CHECK_ROWS) or 1] for rows in fold)
    failing = []
    for covered in group((c for c in candidates if c.routes), lambda c: c.routes[0][0]):
        family, last = covered[0].routes[0][0], covered[-1]
        if family not in KERNELS and len({each.routes[0] for each in covered}) == len(covered):
            continue  # its library fits each of them whole
        small = [replace(last, model=each) for each in import_module(family).miniatures(last.model)]
        ours, *_, theirs = _run_fold([*small, small[0].alone()], X, y, (train, held_out))
        if ours.engine == family and not _agree(ours, theirs):
            failing.append(family)
            warnings.warn(
                f"{family} disagrees with the installed library, which now scores "
                "these candidates itself. The results are right, but slower.",
                KernelMismatchWarning,
                stacklevel=2,
            )
    return failing


def _agree(ours: Outcome, theirs: Outcome) -> bool:
    if theirs.error:
        return False
    mine, expected = ours.predictions[0].responses, theirs.predictions[0].responses
    name = "predict_proba" if "predict_proba" in expected else "predict"
    return np.array_equal(mine[name], expected[name])
