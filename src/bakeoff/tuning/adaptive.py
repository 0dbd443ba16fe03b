"""Adaptive search through Optuna. Replaying it on cached fits gives the same trials again."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from sklearn.model_selection import ParameterGrid

from bakeoff.scoring.predictions import Outcome
from bakeoff.study.resolved import Params, ResolvedModel

_RANDOM_TRIALS = 5
# Given points and whether to stop after the first fold, each one's outcome and merit.
Scorer = Callable[[list[Params], bool], list[tuple[Outcome, float]]]


def adaptive_outcomes(
    model: ResolvedModel, seed: int, score: Scorer
) -> Iterator[tuple[Params, Outcome | None]]:
    """None for a draw that was dropped: on the first fold it trailed most finished trials."""
    import optuna

    optuna.logging.set_verbosity(optuna.logging.WARNING)
    study = optuna.create_study(
        direction="maximize",
        sampler=optuna.samplers.TPESampler(seed=seed, n_startup_trials=_RANDOM_TRIALS),
        pruner=optuna.pruners.MedianPruner(n_startup_trials=_RANDOM_TRIALS),
    )
    for _ in range(model.budget):
        trial = study.ask()
        draw = {name: _suggest(trial, name, space) for name, space in model.random.items()}
        points = [draw | point for point in ParameterGrid(model.grid)]
        trial.report(_best(score(points, True)), step=0)
        if trial.should_prune():
            study.tell(trial, state=optuna.trial.TrialState.PRUNED)
            yield from ((point, None) for point in points)
            continue
        scored = score(points, False)
        study.tell(trial, _best(scored))
        yield from zip(points, (outcome for outcome, _ in scored), strict=True)


def _best(scored: list[tuple[Outcome, float]]) -> float:
    return float(np.nan_to_num([merit for _, merit in scored], nan=-1e30).max())


def _suggest(trial: Any, name: str, space: list[Any] | dict[str, list[Any]]) -> Any:
    if isinstance(space, list):
        return space[trial.suggest_categorical(name, range(len(space)))]
    ((kind, (low, high)),) = space.items()
    if kind == "integer":
        return trial.suggest_int(name, low, high)
    return trial.suggest_float(name, low, high, log=kind == "loguniform")
