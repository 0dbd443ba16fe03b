"""The estimated directives of the rules, as functions of a job's wildcards."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from bakeoff.runner import messages
from bakeoff.runner.session import Session
from bakeoff.runner.step import Step

_SUBMITTED = "submitted"


def _escalation(step: Step, attempt: int) -> int:
    """A bundle that stopped over its data gains nothing from more memory or time."""
    if attempt > 1 and not step.place.model and any(m.is_final for m in messages.collected()):
        return 1
    return attempt


@dataclass
class Estimated:
    session: Session

    def priority(self, rule: str) -> Callable[..., float]:
        session = self.session
        return lambda wildcards: session.estimates.priority(session.step(rule, wildcards))

    def group(self, rule: str) -> Callable[..., str | None]:
        """Groups do nothing on one machine, but a dry run would still spend its time on them."""
        session, invocation = self.session, self.session.invocation

        def name(wildcards: Any) -> str | None:
            if invocation.is_local:
                return None
            if invocation.is_main:
                return session.estimates.group(session.step(rule, wildcards))
            # The SLURM plugin does not pass on the size of a bundle. Left at that, a bundle would
            # run its tuples one by one, each in a Snakemake of its own.
            invocation.set_bundle_size(_SUBMITTED, len(session.plan.steps))
            return _SUBMITTED

        return name

    def threads(self, rule: str) -> Callable[..., int]:
        session, invocation = self.session, self.session.invocation

        def count(wildcards: Any) -> int:
            cores = invocation.cores if invocation.is_main and invocation.is_local else 1
            return session.estimates.threads(session.step(rule, wildcards), cores)

        return count

    def mem_mb(self, rule: str) -> Callable[..., int]:
        session = self.session

        def amount(wildcards: Any, threads: int, attempt: int) -> int:
            step = session.step(rule, wildcards)
            return session.estimates.mem_mb(step, threads, _escalation(step, attempt))

        return amount

    def runtime(self, rule: str) -> Callable[..., int]:
        session = self.session

        def minutes(wildcards: Any, attempt: int) -> int:
            step = session.step(rule, wildcards)
            return session.estimates.minutes(step, _escalation(step, attempt))

        return minutes

    def requested(self, rule: str) -> dict[str, Callable[..., Any]]:
        """Any further resources that the study's models ask for."""
        session = self.session

        def amount(name: str) -> Callable[..., Any]:
            def of_job(wildcards: Any, **job: Any) -> Any:
                own = session.estimates.requested(session.step(rule, wildcards))
                return own.get(name, session.invocation.default_resource(name, wildcards, **job))

            return of_job

        names = {name for model in session.plan.study.models.values() for name in model.resources}
        return {name: amount(name) for name in sorted(names - {"mem_mb", "runtime"})}

    def attempt(self) -> Callable[..., int]:
        return lambda wildcards, attempt: attempt

    def retries_left(self) -> Callable[..., int]:
        return lambda wildcards, attempt: max(0, self.session.retries + 1 - attempt)
