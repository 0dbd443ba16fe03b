"""What the Snakefile calls: the study that was asked for, its rules' settings, and run hooks."""

import gc
import json
import os
import pickle
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, NoReturn

from filelock import FileLock, Timeout

from bakeoff.errors import BakeoffError
from bakeoff.files import Json, atomic, read_json, sha256
from bakeoff.locations import WORKFLOW
from bakeoff.study.loading import find_study, load_study
from bakeoff.study.resolving import resolve
from bakeoff.workflow import launch
from bakeoff.workflow.plan import Plan, Step
from bakeoff.workflow.resources import Estimates
from bakeoff.workflow.server import start_server

_FROZEN_PLAN = "BAKEOFF_PLAN"
_DEFAULT_JOBS_PER_SECOND = 100


def make_plan(paths: list[Path], overrides: Json | None = None, environment: str = "") -> Plan:
    folders = [str(path.parent) for path in paths] or [os.getcwd()]
    sys.path += [folder for folder in folders if folder not in sys.path]  # for users' estimators
    plan = Plan(resolve(load_study(paths, overrides)), folders, environment)
    # A model with nothing to fit was checked when it last had, and checking imports its library.
    if unchecked := {step.names["model"] for step in plan.of("tune") if not step.done}:
        from bakeoff.study.hyperparameters import check_model

        for name in sorted(unchecked):
            check_model(name, plan.study["models"][name], plan.study["task"])
    return plan


class Session:
    """One invocation of Snakemake on one study."""

    # The last one opened in this process, for the command line's progress display.
    current: "Session | None" = None

    def __init__(self, workflow: Any, config: Json) -> None:
        # A large graph of jobs is millions of live objects, which collections would keep scanning.
        gc.set_threshold(100_000)
        self._workflow = workflow
        self._conda = any(m.name == "CONDA" for m in workflow.deployment_settings.deployment_method)
        self.started = self.reported = False
        self.waiting: list[Step] = []
        try:
            self.plan = self._plan(dict(config))
        except BakeoffError as error:
            stop(str(error))
        self.folder = self.plan.folder
        self.estimates = Estimates(self.plan)
        self._lock = FileLock(Path(self.folder, "jobs", "lock").absolute(), thread_local=False)
        Session.current = self

    def _plan(self, config: Json) -> Plan:
        frozen = os.environ.get(_FROZEN_PLAN)
        if frozen and not self._workflow.is_main_process:
            # A cluster job works to the plan that submitted it, whatever was edited since.
            return pickle.loads(Path(frozen).read_bytes())
        settings = self._workflow.config_settings
        if "study" in config:
            paths = [find_study(str(config.pop("study")))]
        elif settings.configfiles and self._workflow.modifier.is_main_snakefile():
            paths, config = (
                [Path(path).absolute() for path in settings.configfiles],
                dict(settings.config),
            )
        else:
            paths = (
                [] if config.keys() & {"extends", "datasets"} else [find_study("paper", WORKFLOW)]
            )
        environment = sha256(WORKFLOW / "envs" / "requirements.txt") if self._conda else ""
        return make_plan(paths, _typed(config), environment)

    @property
    def is_dry(self) -> bool:
        return bool(self._workflow.dryrun)

    def _each(self, rule: str, value: Callable[[Step], Any]) -> Callable[[Any], Any]:
        return lambda wildcards: value(self.plan.step(rule, wildcards))

    def inputs(self, rule: str) -> Callable[[Any], Any]:
        return self._each(rule, lambda step: step.inputs)

    # These two hold more than what decides results. Snakemake reruns nothing for a change in a
    # parameter whose function takes `output`.

    def launcher(self) -> Callable[..., list[str]]:
        command = ["python" if self._conda else sys.executable, "-P", launch.__file__]
        return lambda wildcards, output: command

    def request(self, rule: str) -> Callable[..., str]:
        logs = self.log(rule)

        def as_json(wildcards: Any, output: Any) -> str:
            step = self.plan.step(rule, wildcards)
            request = {
                "stage": rule,
                "inputs": {k: path for k, path in step.inputs.items() if isinstance(path, str)},
                "outputs": step.outputs | dict(output.items()),
                "spec": step.spec,
            }
            return json.dumps(request | {k: v.format(**step.wildcards) for k, v in logs.items()})

        return as_json

    def priority(self, rule: str) -> Callable[[Any], Any]:
        return self._each(rule, self.estimates.priority)

    def group(self, rule: str) -> Callable[[Any], Any]:
        """Groups do nothing on one machine, but a dry run would still spend its time on them."""
        group = self._each(rule, self.estimates.group)
        return lambda wildcards: group(wildcards) if self._workflow.non_local_exec else None

    def threads(self, rule: str) -> Callable[[Any], Any]:
        local = self._workflow.is_main_process
        return self._each(
            rule, lambda step: self.estimates.threads(step, self._cores()) if local else 1
        )

    def _cores(self) -> int:
        return (self._workflow.resource_settings.cores or 1) if self._workflow.local_exec else 1

    def mem_mb(self, rule: str) -> Callable[..., int]:
        return lambda wildcards, threads, attempt: self.estimates.mem_mb(
            self.plan.step(rule, wildcards), threads, attempt
        )

    def runtime(self, rule: str) -> Callable[..., int]:
        return lambda wildcards, attempt: self.estimates.minutes(
            self.plan.step(rule, wildcards), attempt
        )

    def retries_left(self) -> Callable[..., int]:
        return lambda wildcards, attempt: self._workflow.execution_settings.retries + 1 - attempt

    def log(self, rule: str) -> dict[str, str]:
        """Jobs write their own benchmark record: Snakemake's would time only the launcher."""
        paths = {
            "log": self.plan.pattern(rule, "logs", "log"),
            "benchmark": self.plan.pattern(rule, "benchmarks", "tsv"),
        }
        if rule in ("aggregate", "report"):
            return {name: path.replace("-{key}", "") for name, path in paths.items()}
        return paths

    def checks(self) -> list[str]:
        steps = self.plan.of("audit") + self.plan.of("split")
        return [path for step in steps for path in step.outputs.values()]

    def start(self) -> None:
        """Take the folder. The system frees the lock when this process ends, however it ends."""
        try:
            self._lock.acquire(blocking=False)
        except Timeout:
            stop(f"Another run is using {self.folder}. Wait for it to finish, or stop it.")
        self.waiting = [step for step in self.plan.steps.values() if not step.done]
        self.started = True
        if not self._workflow.local_exec:
            path = Path(self.folder, "jobs", "plans", f"{self.plan.report.wildcards['key']}.pickle")
            with atomic(path) as partial:
                partial.write_bytes(pickle.dumps(self.plan))
            os.environ[_FROZEN_PLAN] = str(path.absolute())
            return
        # Snakemake's limit on submissions leaves a timer for each finished job, which wakes the
        # scheduler every second from then on. Its default is meant for clusters.
        limiter = self._workflow.scheduler.job_rate_limiter
        if limiter and limiter.max_jobs / limiter.timespan >= _DEFAULT_JOBS_PER_SECOND:
            self._workflow.scheduler.job_rate_limiter = None
        if not self._conda:
            start_server(self.waiting)

    def finish(self) -> None:
        self.reported = True
        if self.plan.report.done and (
            failures := read_json(Path(self.folder, "study.json"))["failures"]
        ):
            causes = dict.fromkeys(
                f"  {f['model']} on {f['dataset']}: {f['error']}" for f in failures
            )
            heading = f"{len(failures)} of {len(self.plan.of('tune'))} runs failed."
            advice = f"{self.folder}/report.html shows the rest. Running again retries only these."
            stop("\n".join([heading, *list(causes)[:10], advice]))


def _typed(value: Any) -> Any:
    """Snakemake leaves numbers as text inside a list or mapping given with --config."""
    if isinstance(value, dict):
        return {key: _typed(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_typed(item) for item in value]
    is_literal = isinstance(value, str) and re.fullmatch(
        r"-?(0|[1-9]\d*)(\.\d+)?(e-?\d+)?|null|true|false", value
    )
    return json.loads(value) if is_literal else value


def stop(message: str) -> NoReturn:
    """End Snakemake with a message. For any other exception it would print a traceback."""
    raise SystemExit(message)
