"""Every use of Snakemake's private state. Each stands where nothing public gives the same.

`tests/test_private_names.py` fails if one of them changes, or if another module uses one.
"""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from bakeoff.runner.supervising import interrupt_children_during

_DEFAULT_JOBS_PER_SECOND = 100


@dataclass
class Invocation:
    """How Snakemake was called. The executor is not known until the Snakefile has been read."""

    _workflow: Any

    @property
    def is_main(self) -> bool:
        """False in the Snakemake that a cluster job starts."""
        return bool(self._workflow.is_main_process)

    @property
    def is_dry(self) -> bool:
        return bool(self._workflow.dryrun)

    @property
    def executes(self) -> bool:
        """False for a dry run, and for --dag, --lint, --report and their like."""
        return self._workflow.executor_plugin is not None and not self.is_dry

    @property
    def is_local(self) -> bool:
        return bool(self._workflow.local_exec)

    @property
    def uses_conda(self) -> bool:
        return any(m.name == "CONDA" for m in self._workflow.deployment_settings.deployment_method)

    @property
    def cores(self) -> int:
        return self._workflow.resource_settings.cores or 1

    @property
    def retries(self) -> int:
        return int(self._workflow.execution_settings.retries) if self.executes else 0

    @property
    def config_files(self) -> list[str]:
        """Those given with --configfile. Snakemake hands over only what it merged from them."""
        is_own = self._workflow.modifier.is_main_snakefile()
        return [str(path) for path in self._workflow.config_settings.configfiles if is_own]

    @property
    def config_overrides(self) -> dict[str, Any]:
        return dict(self._workflow.config_settings.config)

    @property
    def forces_all(self) -> bool:
        return bool(self._workflow.dag_settings.forceall)

    @property
    def forced(self) -> set[str]:
        """The rules and files named with --forcerun, or as targets with --force."""
        settings = self._workflow.dag_settings
        return {*settings.forcerun, *(settings.targets if settings.forcetargets else [])}

    @property
    def n_submitted_jobs(self) -> int:
        return len(self._workflow.dag_settings.target_jobs)

    @property
    def submit_command(self) -> str:
        """The generic executor's, or else empty."""
        return getattr(self._workflow.executor_settings, "submit_cmd", None) or ""

    def jobs_to_run(self) -> list[tuple[str, list[str]]]:
        """Each one's rule and outputs, once the graph is built."""
        jobs = self._workflow.dag.needrun_jobs(exclude_finished=False)
        return [(job.rule.name, [str(path) for path in job.output]) for job in jobs]

    def default_resource(self, name: str, wildcards: Any, **job: Any) -> Any:
        """What --default-resources gives a job, or None. A rule that names a resource loses it."""
        default = self._workflow.resource_settings._parsed_default_resources.get(name)
        return default.evaluate(wildcards, **job).value

    def default_to_commands(self, status: str, cancel: str) -> None:
        settings = self._workflow.executor_settings
        settings.status_cmd, settings.cancel_cmd = (
            settings.status_cmd or status,
            settings.cancel_cmd or cancel,
        )

    def check_jobs_behind_ancient_inputs(self) -> None:
        """Snakemake skips its checks of all that follows a job which must run, as bound to run too.

        A job behind an ancient input is not, so nothing would notice that it is out of date.
        """
        dag = self._workflow.dag
        update, search = dag.update_needrun, dag.bfs

        async def update_needrun(*arguments: Any, **options: Any) -> None:
            starts: defaultdict[Any, dict[Any, Any]] = defaultdict(dict)
            for job, following in dag.depending.items():
                for later, files in following.items():
                    if not all(file.is_ancient for file in files):
                        starts[job][later] = files
            dag.bfs = lambda _depending, job: search(starts, job)
            try:
                await update(*arguments, **options)
            finally:
                dag.bfs = search

        dag.update_needrun = update_needrun

    def end_local_jobs_on_interrupt(self) -> None:
        """Left alone, Snakemake only waits for them."""
        scheduler = self._workflow.scheduler
        executor, cancel = scheduler._executor, scheduler._executor.cancel
        wait_for_local = (scheduler._local_executor or executor).cancel

        def cancel_all() -> None:
            if not self.is_local:
                cancel()
            interrupt_children_during(wait_for_local)

        executor.cancel = cancel_all

    def cancel_submitted_jobs_on_interrupt(self) -> None:
        """An executor takes jobs off its list while it checks on them, and would leave those."""
        scheduler = self._workflow.scheduler
        executor, submitted = scheduler._executor, {}
        report, cancel = executor.report_job_submission, executor.cancel_jobs

        def record(job_info: Any, **options: Any) -> None:
            submitted[job_info.job] = job_info
            report(job_info, **options)

        def cancel_running(_listed: Any) -> None:
            cancel([info for job, info in list(submitted.items()) if job in scheduler.running])

        executor.report_job_submission, executor.cancel_jobs = record, cancel_running

    def set_bundle_size(self, group: str, size: int) -> None:
        self._workflow.group_settings.group_components = {group: size}

    def lift_default_rate_limit(self) -> None:
        """It is meant for clusters, and leaves a timer per job that keeps waking the scheduler."""
        scheduler = self._workflow.scheduler
        limiter = scheduler.job_rate_limiter
        if limiter and limiter.max_jobs / limiter.timespan >= _DEFAULT_JOBS_PER_SECOND:
            scheduler.job_rate_limiter = None
