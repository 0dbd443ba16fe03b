"""Finds the model that a finished study recommends, and runs the finalize job for it if need be."""

import pickle
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from bakeoff import wording as w
from bakeoff.analysis.results import Results
from bakeoff.analysis.scoreboard import Scoreboard
from bakeoff.errors import BakeoffError, listing, nearest
from bakeoff.leakage.asking import forks
from bakeoff.models.final import FinalModel
from bakeoff.runner.direct import run_step
from bakeoff.runner.locking import lock_results
from bakeoff.runner.plan import Plan
from bakeoff.runner.step import Place, Step
from bakeoff.study.schema import AS_IS


@dataclass
class Chosen:
    dataset: str
    name: str
    # Why this variant, if the data set has several.
    reason: str | None


def current_scores(plan: Plan, study: str) -> Scoreboard:
    results = Results(Path(plan.folder))
    ran = {
        (entry["dataset"], entry["model"], entry.get("fingerprint"))
        for entry in results.record["tuples"]
    }
    if "files" not in results.record or ran != {
        (step.place.dataset, step.place.model, step.job.fingerprint) for step in plan.tuples
    }:
        raise BakeoffError(_changed(study))
    return Scoreboard(results)


def _changed(study: str) -> str:
    return (
        f"The study, its data or its software changed since it last ran. First: bakeoff run {study}"
    )


def choose(scores: Scoreboard, dataset: str | None, model: str | None) -> Chosen:
    study, reason = scores.study, None
    bases = list(dict.fromkeys(each.base for each in study.datasets.values()))
    if dataset is None and len(bases) > 1:
        raise BakeoffError(f"The study has {listing(bases)}. Choose one with --dataset.")
    dataset = dataset or bases[0]
    if model not in study.models:  # the report shows titles
        model = next((name for name, each in study.models.items() if each.title == model), model)
    if dataset in bases:
        base, dataset = dataset, scores.leading_variant(dataset)
        reason = _why_this_variant(scores, base, dataset)
    for kind, given, names in (
        ("dataset", dataset, scores.datasets),
        ("model", model, scores.models),
    ):
        if given is not None and given not in names:
            raise BakeoffError(f"--{kind}: the study has no {given!r}. {nearest(given, names)}")
    if (name := model or scores.recommended(dataset)) is None:
        raise BakeoffError(
            f"Every model failed on {dataset!r}. See {scores.results.folder}/report.html."
        )
    return Chosen(dataset, name, reason)


def _why_this_variant(scores: Scoreboard, base: str, dataset: str) -> str | None:
    datasets = scores.study.datasets
    if not (others := [name for name in scores.study.variants_of(base) if name != dataset]):
        return None
    reasons = []
    if len(scores.rivals(base)) <= len(others):
        as_is = datasets.get(f"{base}/{AS_IS}", datasets[dataset])
        question = w.join(fork.cautious for fork in forks(datasets[dataset], as_is))
        reasons.append(f"it is the cautious answer{', ' if question else ''}{question}")
    if len(scores.rivals(base)) > 1:
        reasons.append("it has the best validation score")
    return f"Used {dataset}, since {' and '.join(reasons)}. For another, add --dataset {others[0]}."


def final_model(plan: Plan, study: str, chosen: Chosen) -> tuple[FinalModel, str]:
    """The model, and a line that says so if it had to be fitted."""
    step = plan.step("finalize", Place(chosen.dataset, model=chosen.name))
    if not _are_intact(step.upstream):
        raise BakeoffError(_changed(study))
    path = step.outputs["model"]
    if step.is_intact:
        with suppress(Exception):  # damage shows as many kinds of error; the model is fitted again
            return pickle.loads(Path(path).read_bytes()), ""
    with lock_results(plan.folder):
        run_step(step)
    model: FinalModel = pickle.loads(Path(path).read_bytes())
    return (
        model,
        (
            f"Refitted {chosen.name} ({w.settings(model.params) or 'nothing was tuned'}) on "
            f"{model.n_rows:,} rows: {path}"
        ),
    )


def _are_intact(steps: list[Step]) -> bool:
    return all(step.is_intact and _are_intact(step.upstream) for step in steps)
