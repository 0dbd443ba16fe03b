"""Fills in what a study leaves to the catalogue, giving the plain data that jobs work from."""

from importlib.util import find_spec
from math import prod
from pathlib import Path

from bakeoff.errors import BakeoffError, nearest
from bakeoff.files import Json
from bakeoff.models.catalogue import CATALOGUE, Learner
from bakeoff.scoring.catalogue import METRICS, describe
from bakeoff.study.loading import find_study, load_published, load_study
from bakeoff.study.schema import Model, Study

MAX_CANDIDATES = 100_000


def resolve(study: Study) -> Json:
    """The study with every default stated, and independent of the order of its keys."""
    resolved = _resolve_protocol(study)
    if study.templates and not Path(study.templates).is_dir():
        raise BakeoffError(f"templates: {study.templates} is not a folder.")
    if study.published:
        published = load_published(Path(study.published))
        resolved["published"] = published.model_dump(mode="json")
        resolved["published"]["departures"] = _departures(resolved, published.study)
    return resolved


def count_candidates(model: Json) -> int:
    points = sum(prod(map(len, grid.values())) for grid in model["grid"])
    return int(points * (model["budget"] if model["random"] else 1))


def _resolve_protocol(study: Study) -> Json:
    learners = {name: _learner(name, model) for name, model in study.models.items()}
    task = _task(study, learners)
    metric = study.metric or {"classification": "accuracy", "regression": "r2"}[task]
    metrics = list(dict.fromkeys([metric, *study.metrics]))
    for name in metrics:
        if describe(name).task != task:
            fitting = [known for known in METRICS if describe(known).task == task]
            raise BakeoffError(
                f"metrics: {name!r} does not score {task}, which is this study's task. "
                f"Set `task`, or pick another metric, such as {', '.join(fitting[:4])}."
            )
    rank = {learner.title: at for at, learner in enumerate(CATALOGUE.values())}
    models, skipped = {}, {}
    for name in sorted(learners, key=lambda n: (rank.get(learners[n].title, len(rank)), n)):
        learner, model = learners[name], study.models[name]
        package = learner.package or (model.estimator or "sklearn").partition(".")[0]
        if model.optional and not find_spec(package):
            skipped[name] = f"its package, {package}, is not installed"
        else:
            models[name] = _resolve_model(name, model, learner, task, study)
    if not models:
        raise BakeoffError("models: none of the optional models is installed. Install one.")
    settings = study.model_dump(mode="json", exclude={"extends"})
    return settings | {
        "datasets": dict(sorted(settings["datasets"].items())),
        "models": models,
        "skipped": skipped,
        "task": task,
        "metric": metric,
        "metrics": metrics,
    }


def _learner(name: str, model: Model) -> Learner:
    if model.estimator:
        if model.learner:
            raise BakeoffError(f"models.{name}: give either learner or estimator, not both.")
        return Learner(name, model.estimator, model.estimator)
    entry = model.learner or name
    if entry not in CATALOGUE:
        raise BakeoffError(
            f"models.{name}: {entry!r} is not in the catalogue. {nearest(entry, CATALOGUE)} "
            "For a name of your own, add `learner:` or `estimator:`."
        )
    return CATALOGUE[entry]


def _task(study: Study, learners: dict[str, Learner]) -> str:
    if study.task:
        return study.task
    if named := study.metric or next(iter(study.metrics), None):
        return describe(named).task
    regressors_only = any(not learner.classifier for learner in learners.values())
    return "regression" if regressors_only else "classification"


def _resolve_model(name: str, model: Model, learner: Learner, task: str, study: Study) -> Json:
    classifies = task == "classification"
    estimator = learner.classifier if classifies else learner.regressor
    if estimator is None:
        fitting = [k for k, v in CATALOGUE.items() if (v.classifier if classifies else v.regressor)]
        raise BakeoffError(
            f"models.{name}: {learner.title} predicts {'quantities' if classifies else 'classes'}, "
            f"but this study's task is {task}. Set `task` and `metric` to suit the target, or "
            f"use one of {', '.join(fitting)}."
        )
    calibration = model.calibration or study.calibration
    if not classifies and (model.cutoff or calibration != ["none"]):
        raise BakeoffError(f"models.{name}: cutoff and calibration need classes. Remove them.")
    grids = model.grid
    if grids is None:
        defaults = {} if model.random else learner.grid
        grids = [{key: values for key, values in defaults.items() if key not in model.params}]
    grids = [dict(sorted(grid.items())) for grid in grids or [{}]]
    for grid in grids:
        stated = [*grid, *model.random, *model.params]
        if twice := {key for key in stated if stated.count(key) > 1}:
            raise BakeoffError(
                f"models.{name}: {min(twice)!r} stands in more than one of params, grid and "
                "random. Keep it in one."
            )
    resolved = model.model_dump(mode="json", exclude={"learner", "optional"}) | {
        "estimator": estimator,
        "params": dict(sorted((learner.params | model.params).items())),
        "grid": grids,
        "random": dict(sorted(model.random.items())),
        "scale": learner.scale if model.scale is None else model.scale,
        "scale_target": learner.scale_target and not classifies,
        "calibration": calibration,
        "title": model.title or (name if model.learner else learner.title),
        "effort": learner.effort,
    }
    if (count := count_candidates(resolved)) > MAX_CANDIDATES:
        raise BakeoffError(
            f"models.{name}: {count:,} candidates is past the limit of {MAX_CANDIDATES:,}. "
            "Use `random` with a `budget`."
        )
    return resolved


def _departures(resolved: Json, original_name: str | None) -> list[str]:
    """The settings in which this study differs from the one that the published figures go with."""
    if not original_name:
        return []
    original = _resolve_protocol(load_study([find_study(original_name)]))
    keys = ("seeds", "folds", "validation", "metric", "select", "scaling")
    changed = [key for key in keys if resolved[key] != original[key]]
    for section in ("datasets", "models"):
        for name in sorted(resolved[section].keys() & original[section].keys()):
            ours, theirs = resolved[section][name], original[section][name]
            harmless = ("source", "class_names", "title", "citation", "time_limit")
            changed += [f"{name}.{k}" for k in ours if k not in harmless and ours[k] != theirs[k]]
    return changed
