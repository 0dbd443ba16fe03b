"""Fills in what a study leaves to the catalogue, and spells out its variants."""

from importlib.util import find_spec
from pathlib import Path
from typing import Any

from bakeoff.errors import BakeoffError, nearest
from bakeoff.models.catalogue import CATALOGUE, ENSEMBLE, OTHER_NAMES, Learner
from bakeoff.scoring.catalogue import METRICS, WEIGH_CLASSES_EQUALLY, describe
from bakeoff.study.loading import find_study, load_published, load_study, validate
from bakeoff.study.partition import EXTERNAL, Partition
from bakeoff.study.resolved import Publication, ResolvedDataset, ResolvedModel, ResolvedStudy
from bakeoff.study.schema import AS_IS, Dataset, Model, Study, Task

MAX_CANDIDATES = 100_000
_NOT_IN_A_VARIANT = ("source", "test", "variants")
_BOOSTERS = ("lightgbm.", "xgboost.", "catboost.")


def resolve(study: Study) -> ResolvedStudy:
    """The study with every default stated, and independent of the order of its keys."""
    resolved = _resolve_protocol(study)
    if study.templates and not Path(study.templates).is_dir():
        raise BakeoffError(f"templates: {study.templates} is not a folder.")
    if not study.published:
        return resolved
    published = load_published(Path(study.published))
    publication = Publication(**dict(published), departures=_departures(resolved, published.study))
    return resolved.model_copy(update={"published": publication})


def _resolve_protocol(study: Study) -> ResolvedStudy:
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
            models[name] = _resolve_model(name, model, learner, task, metric, study)
    if not models:
        raise BakeoffError("models: none of the optional models is installed. Install one.")
    if study.focus and study.focus not in models:
        raise BakeoffError(
            f"focus: the study has no model {study.focus!r}. {nearest(study.focus, models)}"
        )
    datasets = _resolve_datasets(study.datasets)
    partitions = study.partitions
    if "partitions" not in study.model_fields_set and any(d.blocks for d in datasets.values()):
        partitions = [Partition.parse("cv5")]  # a holdout would leave most blocks untested
    if any(dataset.test for dataset in datasets.values()) or EXTERNAL in partitions:
        if lacking := [dataset.base for dataset in datasets.values() if not dataset.test]:
            raise BakeoffError(
                f"datasets.{lacking[0]}: partition external needs a `test` table for every data "
                "set. Name one, or validate externally in a study of its own."
            )
        partitions = sorted({*partitions, EXTERNAL})
    stated = dict(study) | {
        "datasets": datasets,
        "models": _with_members(models, study),
        "skipped": skipped,
        "partitions": partitions,
        "task": task,
        "metric": metric,
        "metrics": metrics,
        "published": None,
    }
    return ResolvedStudy.model_validate(stated)


def _resolve_datasets(datasets: dict[str, Dataset]) -> dict[str, ResolvedDataset]:
    """Named variants take a data set's place. `as-is` alone stands beside it."""
    resolved: dict[str, ResolvedDataset] = {}
    for base, dataset in sorted(datasets.items()):
        stated = dataset.model_dump(exclude={"variants"})
        own = []
        if dataset.variants.keys() <= {AS_IS}:
            own.append(ResolvedDataset(**stated, base=base))
        for variant, overlay in sorted(dataset.variants.items()):
            where = f"datasets.{base}.variants.{variant}"
            if shared := [key for key in overlay or {} if key in _NOT_IN_A_VARIANT]:
                raise BakeoffError(
                    f"{where}: a variant has no `{shared[0]}` of its own. Add another data set."
                )
            merged = stated | {"title": None} | (overlay or {})
            laid = validate(Dataset, {k: v for k, v in merged.items() if v is not None}, where)
            if dataset.title and not laid.title:
                laid.title = f"{dataset.title}/{variant}"
            own.append(ResolvedDataset(**dict(laid), base=base, variant=variant))
        for each in own:
            name = base if each.variant is None else f"{base}/{each.variant}"
            if name in resolved:
                raise BakeoffError(
                    f"datasets: {name!r} names a data set and a variant. Rename one."
                )
            resolved[name] = each
    return resolved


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


def _task(study: Study, learners: dict[str, Learner]) -> Task:
    if study.task:
        return study.task
    if named := study.metric or next(iter(study.metrics), None):
        return "regression" if describe(named).task == "regression" else "classification"
    regressors_only = any(not learner.classifier for learner in learners.values())
    return "regression" if regressors_only else "classification"


def _resolve_model(
    name: str, model: Model, learner: Learner, task: Task, metric: str, study: Study
) -> ResolvedModel:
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
    if absent := [path for path in model.inputs if not Path(path).is_file()]:
        raise BakeoffError(
            f"models.{name}.inputs: there is no file {absent[0]}. Paths are relative to the "
            "study file."
        )
    grids = model.grid
    if grids is None:
        defaults = {} if model.random else learner.grid
        fixed = {*model.params, *(key for key in OTHER_NAMES if OTHER_NAMES[key] in model.params)}
        grids = [{key: values for key, values in defaults.items() if key not in fixed}]
    grids = [dict(sorted(grid.items())) for grid in grids or [{}]]
    for grid in grids:
        stated = [*grid, *model.random, *model.params]
        if twice := {key for key in stated if stated.count(key) > 1}:
            raise BakeoffError(
                f"models.{name}: {min(twice)!r} stands in more than one of params, grid and "
                "random. Keep it in one."
            )
    stop_early = (learner.stop_early if model.stop_early is None else model.stop_early) or None
    _check_search(name, model, estimator, stop_early)
    cutoff = model.cutoff
    is_default = not (model.estimator or model.grid is not None or model.random or model.params)
    if cutoff is None and is_default and metric in WEIGH_CLASSES_EQUALLY:
        cutoff = "balanced"
    distributions: dict[str, Any] = model.random  # validated by the schema
    resolved = ResolvedModel(
        estimator=estimator,
        params=dict(sorted((learner.params | model.params).items())),
        scale=learner.scale if model.scale is None else model.scale,
        scale_target=learner.scale_target and not classifies,
        grid=grids,
        random=dict(sorted(distributions.items())),
        budget=model.budget,
        calibration=calibration,
        adaptive=model.adaptive,
        steps=model.steps,
        features=model.features or learner.features,
        stop_early=stop_early,
        average_folds=bool(stop_early or model.average_folds),
        cutoff=None if cutoff == "none" else cutoff,
        inputs=model.inputs,
        time_limit=model.time_limit,
        resources=model.resources,
        title=model.title or (name if model.learner else learner.title),
        effort=learner.effort,
    )
    if resolved.n_candidates > MAX_CANDIDATES:
        raise BakeoffError(
            f"models.{name}: {resolved.n_candidates:,} candidates is past the limit of "
            f"{MAX_CANDIDATES:,}. Use `random` with a `budget`."
        )
    return resolved


def _check_search(name: str, model: Model, estimator: str, stop_early: int | None) -> None:
    problems = {
        "`stop_early` is for LightGBM, XGBoost and CatBoost. Remove it": (
            stop_early and not estimator.startswith(_BOOSTERS)
        ),
        "a model that stops early has no refit. Remove `average_folds`, or set `stop_early: 0`": (
            stop_early and model.average_folds is False
        ),
        "`adaptive` needs a `random` space to draw from": model.adaptive and not model.random,
        "an ensemble has no hyperparameters. Choose its `members` instead": (
            estimator == ENSEMBLE and (model.grid or model.random or model.params or model.steps)
        ),
        "only an ensemble has `members`": estimator != ENSEMBLE and model.members,
    }
    for problem, applies in problems.items():
        if applies:
            raise BakeoffError(f"models.{name}: {problem}.")


def _with_members(models: dict[str, ResolvedModel], study: Study) -> dict[str, ResolvedModel]:
    singles = {name: model for name, model in models.items() if model.estimator != ENSEMBLE}
    ensembles = {}
    for name in (name for name in models if name not in singles):
        stated = study.models[name].members
        if unknown := [
            m for m in stated if m not in singles and (m in models or m not in study.models)
        ]:
            raise BakeoffError(
                f"models.{name}.members: {unknown[0]!r} is no single model. "
                f"{nearest(unknown[0], singles)}"
            )
        if not (members := [each for each in singles if each in stated or not stated]):
            raise BakeoffError(f"models.{name}: an ensemble needs other models to blend. Add some.")
        ensembles[name] = models[name].model_copy(update={"members": members})
    return singles | ensembles


def _departures(ours: ResolvedStudy, original_name: str | None) -> list[str]:
    """The settings in which a study differs from the one that the published figures go with."""
    if not original_name:
        return []
    theirs = _resolve_protocol(load_study([find_study(original_name)]))
    keys = ("seeds", "folds", "validation", "metric", "select", "scaling")
    changed = [key for key in keys if getattr(ours, key) != getattr(theirs, key)]
    harmless = ("source", "class_names", "title", "citation", "time_limit", "resources")
    for section in ("datasets", "models"):
        own, original = getattr(ours, section), getattr(theirs, section)
        for name in sorted(own.keys() & original.keys()):
            changed += [
                f"{name}.{key}"
                for key, value in own[name]
                if key not in harmless and value != getattr(original[name], key)
            ]
    return changed
