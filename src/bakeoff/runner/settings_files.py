"""Writes each job's settings file. That is how Snakemake learns which jobs an edit touched."""

import os
import time
from collections.abc import Collection
from pathlib import Path

from bakeoff.runner.plan import Plan
from bakeoff.runner.step import Step


def forced_steps(plan: Plan, named: Collection[str]) -> set[Step]:
    """The jobs of these rules or files, and all that follows from them."""
    forced: set[Step] = set()
    if not named:
        return forced
    names = {os.path.relpath(name) for name in named}
    # As a module, the rules have a prefix.
    rules = {
        r for r in {s.rule for s in plan.steps.values()} for n in names if f"_{n}".endswith(f"_{r}")
    }
    for step in plan.steps.values():
        if (
            step.rule in rules
            or names.intersection(step.outputs.values())
            or not forced.isdisjoint(step.upstream)
        ):
            forced.add(step)
    return forced


def _reads_the_cache(step: Step, refitted: Collection[Step]) -> bool:
    """After a forced search, what the cache holds is new."""
    searches = [each for each in step.upstream if each.rule == "tune"]
    return step.rule == "tune" or (step.rule == "evaluate" and searches[0] not in refitted)


def write_settings(plan: Plan, refitted: Collection[Step]) -> None:
    for step in plan.steps.values():
        job, path = step.job, Path(step.settings_path)
        if step in refitted and _reads_the_cache(step, refitted):
            job = job.model_copy(
                update={"settings": job.settings.model_copy(update={"refit": True})}
            )
        if step.is_stale:
            job = job.model_copy(update={"written": time.time_ns()})
        content = job.model_dump_json(indent=1).encode()
        if step.is_stale or not path.is_file() or path.read_bytes() != content:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
