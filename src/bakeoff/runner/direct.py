"""Runs jobs' scripts without Snakemake, on the paths that their rules would give them.

`check` and `predict` need only a few short jobs, which take less time than starting a workflow.
"""

import runpy
import warnings
from inspect import signature
from pathlib import Path
from typing import Any

from joblib import Parallel, cpu_count, delayed
from threadpoolctl import threadpool_limits

from bakeoff.errors import BakeoffError
from bakeoff.locations import WORKFLOW
from bakeoff.runner.job import Receipt
from bakeoff.runner.plan import Plan
from bakeoff.runner.step import Step


def run_step(step: Step) -> None:
    rule = runpy.run_path(str(WORKFLOW / "scripts" / f"{step.rule}.py"))[step.rule]
    available: dict[str, Any] = {
        "settings": step.job.settings,
        "cache": Path(step.folder, "candidates"),
    }
    for name, parameter in signature(rule).parameters.items():
        steps = [step] if name in step.outputs else step.upstream
        output = name.removeprefix("member_")
        paths = [Path(each.outputs[output]) for each in steps if output in each.outputs]
        if paths:
            available[name] = paths if "list" in str(parameter.annotation) else paths[0]
    with threadpool_limits(1), warnings.catch_warnings(action="ignore", category=FutureWarning):
        rule(**{name: available[name] for name in signature(rule).parameters if name in available})
    outputs = [Path(path) for path in step.outputs.values()]
    Receipt.of(step.job, outputs, failed=False).write(Path(step.receipt_path))


def prepare_data(plan: Plan) -> list[str]:
    """Run what is waiting of the jobs before the first fit. Returns each data set's refusal."""
    chains: dict[str, dict[Step, None]] = {}
    for step in plan.steps.values():
        if step.rule in ("audit", "prepare_external", "split") and step.is_waiting:
            base = plan.study.datasets[str(step.place.dataset)].base
            chains.setdefault(base, {}).update(dict.fromkeys(_with_upstream(step)))
    in_parallel = Parallel(n_jobs=min(len(chains), cpu_count()) or 1)
    refusals = in_parallel(delayed(_run_in_turn)(list(chain)) for chain in chains.values())
    plan.look_again()
    return list(filter(None, refusals))


def _with_upstream(step: Step) -> list[Step]:
    earlier = [each for above in step.upstream for each in _with_upstream(above)]
    return [*earlier, step] if step.is_waiting else []


def _run_in_turn(steps: list[Step]) -> str | None:
    """The first refusal, if there is one."""
    for step in steps:
        try:
            run_step(step)
        except BakeoffError as error:
            return step.job.about_its_data(str(error))
    return None
