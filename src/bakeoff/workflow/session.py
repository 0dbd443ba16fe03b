"""What the Snakefile calls: the study that was asked for, and the hooks of its run."""

import gc
import json
import os
import pickle
import re
import sys
from pathlib import Path
from typing import Any, NoReturn

from filelock import FileLock, Timeout

from bakeoff.errors import BakeoffError
from bakeoff.files import Json, atomic, read_json, sha256
from bakeoff.locations import WORKFLOW
from bakeoff.study.loading import find_study, load_study
from bakeoff.study.resolving import resolve
from bakeoff.workflow.plan import Plan, Step
from bakeoff.workflow.resources import Estimates
from bakeoff.workflow.server import start_server

_FROZEN_PLAN, _RETRIES = "BAKEOFF_PLAN", "BAKEOFF_RETRIES"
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
        self.uses_conda = any(
            m.name == "CONDA" for m in workflow.deployment_settings.deployment_method
        )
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
        environment = sha256(WORKFLOW / "envs" / "requirements.txt") if self.uses_conda else ""
        return make_plan(paths, _typed(config), environment)

    @property
    def is_dry(self) -> bool:
        return bool(self._workflow.dryrun)

    @property
    def retries(self) -> int:
        """Snakemake tells a submitted job its attempt, but not how many the run allows."""
        if self._workflow.is_main_process:
            return int(self._workflow.execution_settings.retries)
        return int(os.environ.get(_RETRIES, 0))

    def serve_submitted_jobs(self) -> None:
        """A submitted bundle runs no hooks, so its server starts when a launcher is asked for."""
        workflow = self._workflow
        if self.started or self.uses_conda or workflow.is_main_process or not workflow.local_exec:
            return
        self.started = True
        keys = {job.wildcards_dict.get("key") for job in workflow.dag_settings.target_jobs}
        if len(keys) > 1:
            start_server([s for s in self.plan.steps.values() if s.wildcards["key"] in keys])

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
            os.environ.update({_FROZEN_PLAN: str(path.absolute()), _RETRIES: str(self.retries)})
            return
        # Snakemake's limit on submissions leaves a timer for each finished job, which wakes the
        # scheduler every second from then on. Its default is meant for clusters.
        limiter = self._workflow.scheduler.job_rate_limiter
        if limiter and limiter.max_jobs / limiter.timespan >= _DEFAULT_JOBS_PER_SECOND:
            self._workflow.scheduler.job_rate_limiter = None
        if not self.uses_conda:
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
