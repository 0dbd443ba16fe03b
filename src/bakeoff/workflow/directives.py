"""The values of the rules' directives, most as functions of a job's wildcards."""

import json
import sys
from collections.abc import Callable
from typing import Any

from bakeoff.workflow import launch
from bakeoff.workflow.plan import Step
from bakeoff.workflow.session import Session

_SUBMITTED = "submitted"


class Directives:
    def __init__(self, workflow: Any, session: Session) -> None:
        self._workflow, self._session = workflow, session
        self._plan, self._estimates = session.plan, session.estimates

    def _each(self, rule: str, value: Callable[[Step], Any]) -> Callable[[Any], Any]:
        return lambda wildcards: value(self._plan.step(rule, wildcards))

    def inputs(self, rule: str) -> Callable[[Any], Any]:
        return self._each(rule, lambda step: step.inputs)

    # These two hold more than what decides results. Snakemake reruns nothing for a change in a
    # parameter whose function takes `output`.

    def launcher(self) -> Callable[..., list[str]]:
        command = ["python" if self._session.uses_conda else sys.executable, "-P", launch.__file__]

        def ready(wildcards: Any, output: Any) -> list[str]:
            self._session.serve_submitted_jobs()
            return command

        return ready

    def request(self, rule: str) -> Callable[..., str]:
        logs = self.log(rule)

        def as_json(wildcards: Any, output: Any) -> str:
            step = self._plan.step(rule, wildcards)
            request = {
                "stage": rule,
                "inputs": {k: path for k, path in step.inputs.items() if isinstance(path, str)},
                "outputs": step.outputs | dict(output.items()),
                "spec": step.spec,
            }
            return json.dumps(request | {k: v.format(**step.wildcards) for k, v in logs.items()})

        return as_json

    def priority(self, rule: str) -> Callable[[Any], Any]:
        return self._each(rule, self._estimates.priority)

    def group(self, rule: str) -> Callable[[Any], Any]:
        """Groups do nothing on one machine, but a dry run would still spend its time on them."""
        workflow = self._workflow

        def name(step: Step) -> str | None:
            if not workflow.non_local_exec:
                return None
            if workflow.is_main_process:
                return self._estimates.group(step)
            # The SLURM plugin does not pass on the size of a bundle. Left at that, a bundle would
            # run its tuples one by one, each in a Snakemake of its own.
            workflow.group_settings.group_components = {_SUBMITTED: len(self._plan.steps)}
            return _SUBMITTED

        return self._each(rule, name)

    def threads(self, rule: str) -> Callable[[Any], Any]:
        local = self._workflow.is_main_process
        return self._each(
            rule, lambda step: self._estimates.threads(step, self._cores()) if local else 1
        )

    def _cores(self) -> int:
        return (self._workflow.resource_settings.cores or 1) if self._workflow.local_exec else 1

    def mem_mb(self, rule: str) -> Callable[..., int]:
        return lambda wildcards, threads, attempt: self._estimates.mem_mb(
            self._plan.step(rule, wildcards), threads, attempt
        )

    def runtime(self, rule: str) -> Callable[..., int]:
        return lambda wildcards, attempt: self._estimates.minutes(
            self._plan.step(rule, wildcards), attempt
        )

    def retries_left(self) -> Callable[..., int]:
        return lambda wildcards, attempt: max(0, self._session.retries + 1 - attempt)

    def log(self, rule: str) -> dict[str, str]:
        """Jobs write their own benchmark record: Snakemake's would time only the launcher."""
        paths = {
            "log": self._plan.pattern(rule, "logs", "log"),
            "benchmark": self._plan.pattern(rule, "benchmarks", "tsv"),
        }
        if rule in ("aggregate", "report"):
            return {name: path.replace("-{key}", "") for name, path in paths.items()}
        return paths

    def outputs(self, rule: str) -> dict[str, str]:
        return self._plan.outputs(rule)

    def checks(self) -> list[str]:
        steps = self._plan.of("audit") + self._plan.of("split")
        return [path for step in steps for path in step.outputs.values()]
