"""Runs one job's script in this process, on the paths that its rule would give it."""

import runpy
from inspect import signature
from pathlib import Path
from typing import Any

from threadpoolctl import threadpool_limits

from bakeoff.locations import WORKFLOW
from bakeoff.runner.job import Receipt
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
    with threadpool_limits(1):
        rule(**{name: available[name] for name in signature(rule).parameters if name in available})
    outputs = [Path(path) for path in step.outputs.values()]
    Receipt.of(step.job, outputs, failed=False).write(Path(step.receipt_path))
