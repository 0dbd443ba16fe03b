"""What the Snakefile calls: the study that was asked for, and the hooks of its run."""

import os
import pickle
import re
import shlex
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from typing import IO, Any, NoReturn

from bakeoff.errors import BakeoffError, nearest
from bakeoff.files import Json, atomic, read_json
from bakeoff.locations import WORKFLOW
from bakeoff.runner import launch, messages, scheduler
from bakeoff.runner._snakemake_compat import Invocation
from bakeoff.runner.locking import lock_results
from bakeoff.runner.opening import plan_for
from bakeoff.runner.plan import Plan
from bakeoff.runner.resources import Estimates
from bakeoff.runner.server import start_server
from bakeoff.runner.settings_files import forced_steps, write_settings
from bakeoff.runner.step import Step

_FROZEN_PLAN, _RETRIES, _LAUNCHER = "BAKEOFF_PLAN", "BAKEOFF_RETRIES", "BAKEOFF_LAUNCHER"
_ROLES = ("dataset", "partition", "seed", "model", "test")


class Session:
    """One invocation of Snakemake on one study. `ancient` is Snakemake's function of that name."""

    # The last one opened in this process, for the command line's progress display.
    current: Session | None = None

    def __init__(self, workflow: Any, config: Json, ancient: Callable[[str], str]) -> None:
        launch.collect_rarely()
        self.invocation, self._ancient = Invocation(workflow), ancient
        self._held = ExitStack()
        self.opened_at = time.time()
        self.started = self.reported = self._has_graph = self._is_open = False
        frozen = None if self.invocation.is_main else os.environ.get(_FROZEN_PLAN)
        try:
            # A cluster job works to the plan that submitted it, whatever was edited since.
            self.plan: Plan = (
                pickle.loads(Path(frozen).read_bytes())
                if frozen
                else plan_for(self.invocation, dict(config))
            )
        except BakeoffError as error:
            stop(str(error))
        self.name, self.folder = self.plan.study.name, self.plan.folder
        self.estimates = Estimates(self.plan)
        self.waiting = self.plan.waiting()
        Session.current = self

    def step(self, rule: str, wildcards: Any) -> Step:
        given = dict(wildcards.items())
        values = [given[role] for role in _ROLES if role in given]
        if (step := self.plan.steps.get((rule, *values))) is None:
            known = ["/".join(each.wildcards.values()) for each in self.plan.of(rule)]
            stop(f"The study has no {'/'.join(values)}. {nearest('/'.join(values), known)}")
        return step

    def settings(self, rule: str) -> Callable[[Any], str]:
        """A job's settings file: new if the job must run, and otherwise of no account."""

        def path(wildcards: Any) -> str:
            step = self.step(rule, wildcards)
            if not self._has_graph:
                self._begin_graph()
            if not self.invocation.is_main:
                return self._ancient(step.settings_path)
            is_written = self._is_open or (not step.is_stale and os.path.isfile(step.settings_path))
            file = step.settings_path if is_written else self._stand_in.name
            return file if step.is_stale else self._ancient(file)

        return path

    def after_audit(self, rule: str) -> Callable[[Any], str]:
        """A fit waits for the audit, but a new audit is no reason to fit again."""

        def path(wildcards: Any) -> str:
            dataset = self.step(rule, wildcards).wildcards["dataset"]
            return self._ancient(self.plan.steps["audit", dataset].outputs["audit"])

        return path

    @cached_property
    def _stand_in(self) -> IO[bytes]:
        """A dry run changes nothing in the results, and yet needs a new file."""
        return tempfile.NamedTemporaryFile(prefix="unwritten-settings-", suffix=".json")

    def upstream(self, rule: str, *names: str) -> Callable[[Any], list[str]]:
        """The outputs of these names from the jobs that a rule's job follows."""
        return lambda wildcards: [
            step.outputs[name]
            for step in self.step(rule, wildcards).upstream
            for name in names
            if name in step.outputs
        ]

    def models(self, *, ensembles: bool) -> str:
        """A pattern for the `model` wildcard, which decides the rule that makes a tuple's files."""
        names = "|".join(
            re.escape(step.wildcards["model"])
            for step in self.plan.of("blend")[: len(self.plan.study.models)]
        )
        if not names:
            return "(?!)" if ensembles else "[^/]+"
        return f"(?:{names})" if ensembles else f"(?!(?:{names})/)[^/]+"

    def for_each_tuple(self, pattern: str) -> list[str]:
        """`pattern` with {dataset}, {partition}, {seed} and {model} filled in for each tuple."""
        return [pattern.format(**step.wildcards) for step in self.plan.tuples]

    def for_each(self, rule: str, pattern: str) -> list[str]:
        return list(dict.fromkeys(pattern.format(**step.wildcards) for step in self.plan.of(rule)))

    # Snakemake reruns nothing for a change in a parameter whose function takes `output`.

    @property
    def python(self) -> Callable[..., list[str]]:
        command = ["python" if self.invocation.uses_conda else sys.executable, "-P"]
        if self._wants_launcher or self.invocation.uses_conda:
            command.append(launch.__file__)
        return lambda wildcards, output: command

    @property
    def home(self) -> Callable[..., str]:
        """The folder that holds scripts/."""
        return lambda wildcards, output: str(WORKFLOW)

    @property
    def _wants_launcher(self) -> bool:
        return os.environ.get(_LAUNCHER) != "off"

    @property
    def retries(self) -> int:
        """Snakemake tells a submitted job its attempt, but not how many the run allows."""
        if self.invocation.is_main:
            return self.invocation.retries
        return int(os.environ.get(_RETRIES, 0))

    def _begin_graph(self) -> None:
        """Done as Snakemake begins on its graph of jobs, which is before any hook runs."""
        self._has_graph = True
        self.invocation.check_jobs_behind_ancient_inputs()
        if self.invocation.executes:
            self._open()

    def _open(self) -> None:
        invocation, self._is_open = self.invocation, True
        if invocation.is_main:
            try:
                self._held.enter_context(lock_results(self.folder))
            except BakeoffError as error:
                stop(str(error))
            self.plan.note_origin()
            messages.collect_in(Path(self.folder, "jobs", "messages"))
            forced = forced_steps(self.plan, invocation.forced)
            write_settings(
                self.plan, set(self.plan.steps.values()) if invocation.forces_all else forced
            )
        if invocation.is_main and not invocation.is_local:
            path = Path(self.folder, "jobs", "plan.pickle")
            with atomic(path) as partial:
                partial.write_bytes(pickle.dumps(self.plan))
            os.environ.update({_FROZEN_PLAN: str(path.absolute()), _RETRIES: str(self.retries)})
            self._watch_the_scheduler()
        has_many_jobs = invocation.is_main or invocation.n_submitted_jobs > 1
        if (
            invocation.is_local
            and has_many_jobs
            and self._wants_launcher
            and not invocation.uses_conda
        ):
            start_server()

    def _watch_the_scheduler(self) -> None:
        """These must suit the submit command, which users replace, so no profile has them."""
        program = Path(next(iter(self.invocation.submit_command.split()), "")).name
        if program in scheduler.COMMANDS:
            os.environ[scheduler.SCHEDULER] = program
            status = shlex.join([sys.executable, "-I", scheduler.__file__, "status"])
            self.invocation.default_to_commands(status, scheduler.__file__)

    def start(self) -> None:
        self.started = True
        if self.invocation.is_local:
            self.invocation.lift_default_rate_limit()
        else:
            self.invocation.cancel_submitted_jobs_on_interrupt()
        self.invocation.end_local_jobs_on_interrupt()

    def show_messages(self) -> None:
        """A submitted job's own output goes to the scheduler's log."""
        if not self.invocation.is_local:
            print(messages.summary(), file=sys.stderr)

    def finish(self) -> None:
        """Sets the exit status to 1 if any model failed."""
        self.reported = True
        self.plan.look_again()
        if not (self.plan.report.is_intact and self.plan.aggregate.is_intact):
            return
        if failures := read_json(Path(self.folder, "study.json"))["failures"]:
            causes = dict.fromkeys(
                f"  {f['model']} on {f['dataset']}: {f['error']}" for f in failures
            )
            heading = f"{len(failures)} of {len(self.plan.tuples)} runs failed."
            advice = f"{self.folder}/report.html shows the rest. Running again retries only these."
            stop("\n".join([heading, *list(causes)[:10], advice]))


def stop(message: str) -> NoReturn:
    """End Snakemake with a message. For any other exception it would print a traceback."""
    raise SystemExit(message)
