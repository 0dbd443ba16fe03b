"""Makes a command of a rule's function: an option for each parameter, and a supervised run."""

import argparse
import os
import sys
from collections.abc import Callable
from inspect import Parameter, signature
from pathlib import Path
from typing import Annotated, Any, NoReturn

from bakeoff.errors import BakeoffError
from bakeoff.files import sha256
from bakeoff.runner import messages
from bakeoff.runner.job import Job, Receipt, Tries
from bakeoff.runner.launch import ONE_THREAD
from bakeoff.runner.messages import Message
from bakeoff.runner.supervising import Ending, supervise

# A file that the script writes.
Output = Annotated[Path, "output"]
_PATHS = {"type": Path, "nargs": "*"}
_KINDS: dict[Any, dict[str, Any]] = {
    int: {"type": int},
    list[Path]: _PATHS,
    list[Path] | None: _PATHS,
}


def run_script(rule: Callable[..., None], on_failure: Callable[..., None] | None = None) -> None:
    """`rule` takes its typed `settings`, and then paths.

    A rule that fits a model has `on_failure`, which is given the cause and the outputs to write.
    """
    parameters = signature(rule).parameters
    options = _parser(rule, list(parameters.values())).parse_args()
    given = {name: getattr(options, name) for name in parameters}
    outputs = {name: given[name] for name, each in parameters.items() if each.annotation == Output}
    messages.withdraw(options.settings)
    try:
        job: Job[Any] = Job[parameters["settings"].annotation].read(options.settings)  # type: ignore[misc]
    except (OSError, ValueError) as error:
        text = f"{options.settings} is no settings file for {rule.__name__}: {error}"
        _stop(options.settings, Message(text=text))

    def work() -> None:
        sys.path += job.import_paths
        _use_one_thread()
        _refuse_edits(job)
        _run(rule, given | {"settings": job.settings})
        _refuse_edits(job)

    tries = Tries(options.receipt if on_failure else None, job.written)
    if not options.retries_left and 0 < options.attempt - 1 <= tries.unfinished():
        ending = Ending("time limit", "the scheduler ended it on every try", 0, 0, 0)
    else:
        tries.begin()
        ending = supervise(work, options.log, job.time_limit)
    if ending.kind != "interruption":
        tries.end()
    if options.benchmark:
        ending.write_benchmark(options.benchmark)
    if on_failure and _is_the_models_failure(ending, options.retries_left):
        on_failure(ending.cause, **outputs)
    elif ending.kind != "done":
        _stop(options.settings, _explain(ending, rule.__name__, job, options.log))
    if options.receipt:
        Receipt.of(job, list(outputs.values()), bool(ending.cause)).write(options.receipt)


def _parser(rule: Callable[..., None], parameters: list[Parameter]) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=rule.__doc__)
    for each in parameters:
        parser.add_argument(
            f"--{each.name.replace('_', '-')}",
            required=each.default is Parameter.empty,
            default=each.default,
            help="is written" if each.annotation == Output else None,
            **_KINDS.get(each.annotation, {"type": Path}),
        )
    parser.add_argument("--log", type=Path, help="where output goes, if not to the terminal")
    parser.add_argument("--benchmark", type=Path, help="records seconds and peak memory")
    parser.add_argument("--receipt", type=Path, help="marks the outputs as current")
    parser.add_argument("--retries-left", type=int, default=0, help="if any, a crash is not final")
    parser.add_argument("--attempt", type=int, default=1, help="which try this is")
    return parser


def _use_one_thread() -> None:
    if not ONE_THREAD.items() <= os.environ.items():
        from threadpoolctl import threadpool_limits

        os.environ.update(ONE_THREAD)
        threadpool_limits(1)


def _run(rule: Callable[..., None], arguments: dict[str, Any]) -> None:
    if arguments.get("threads", 1) == 1:
        rule(**arguments)
        return
    import multiprocessing

    from joblib import parallel_config

    multiprocessing.set_start_method("fork", force=True)  # so that workers import nothing again
    with parallel_config("multiprocessing"):
        rule(**arguments)


def _refuse_edits(job: Job[Any]) -> None:
    for name, planned in job.guarded.items():
        if not os.path.isfile(name) or sha256(Path(name)) != planned:
            raise BakeoffError(f"{name} changed while the study was running. Run it again.")


def _is_the_models_failure(ending: Ending, retries_left: int) -> bool:
    """A crash may be for lack of memory, which a retry has more of."""
    return ending.kind in ("error", "time limit") or (ending.kind == "crash" and not retries_left)


def _explain(ending: Ending, rule: str, job: Job[Any], log: Path | None) -> Message:
    if ending.kind == "refusal":
        return Message(text=job.about_its_data(ending.cause))
    text = f"The {rule} job failed: {ending.cause}.{f' See {log}' if log else ''}"
    return Message(text=text, is_final=ending.kind == "error")


def _stop(settings: Path, message: Message) -> NoReturn:
    messages.leave(settings, message)
    sys.exit(message.text)
