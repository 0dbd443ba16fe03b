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
    paths = {name: path for each in [*step.upstream, step] for name, path in each.outputs.items()}
    available: dict[str, Any] = {name: Path(path) for name, path in paths.items()} | {
        "settings": step.job.settings,
        "cache": Path(step.folder, "candidates"),
        "results": [
            Path(each.outputs["result"]) for each in step.upstream if each.rule == "evaluate"
        ],
    }
    with threadpool_limits(1):
        rule(**{name: available[name] for name in signature(rule).parameters if name in available})
    outputs = [Path(path) for path in step.outputs.values()]
    Receipt.of(step.job, outputs, failed=False).write(Path(step.receipt_path))
