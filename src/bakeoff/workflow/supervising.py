"""Runs one job in a child process, so that a crash or a time limit becomes a recorded failure."""

import os
import select
import signal
import sys
import time
import traceback
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from math import inf
from pathlib import Path
from typing import Any, NoReturn

import psutil

from bakeoff.errors import BakeoffError
from bakeoff.files import Json, write_json, write_text
from bakeoff.stages.job import Job
from bakeoff.workflow import fingerprints

_FAILED, _REFUSED = 1, 2
_LONGEST_MESSAGE = 4096  # fits any pipe, so the child never waits to write it
_INTERRUPTED = "The job was interrupted."


def supervise(request: Json, lifelines: Sequence[Any] = ()) -> str | None:
    """Return what went wrong, if the run must stop. The job is ended when a lifeline closes."""
    fits = request["stage"] in ("tune", "evaluate")
    limit = request["spec"]["model"]["time_limit"] if fits else None
    if limit:  # importing our own code is not the model's time
        import_module(f"bakeoff.stages.{request['stage']}")
    reader, writer = os.pipe()
    started = time.monotonic()
    if not (child := os.fork()):
        _work(request, writer)
    os.close(writer)
    status, usage, stopped_by = _wait(child, reader, lifelines, started + (limit or inf))
    if stopped_by == "lifeline":
        return _INTERRUPTED
    message = os.read(reader, _LONGEST_MESSAGE) if select.select([reader], [], [], 0)[0] else b""
    code, timed_out = os.waitstatus_to_exitcode(status), stopped_by == "deadline"
    _write_benchmark(Path(request["benchmark"]), time.monotonic() - started, usage)
    if not code:
        return None
    if code in (-signal.SIGINT, -signal.SIGTERM):
        return _INTERRUPTED
    cause = message.decode(errors="replace") or f"the process ended with status {code}"
    if timed_out:
        cause = f"passed its time limit of {limit:g} s"
    elif code < 0:
        cause = f"the process died of {signal.Signals(-code).name}"
        cause += ", probably for lack of memory" * (code == -signal.SIGKILL)
    if code == _REFUSED and message:
        dataset = request["spec"].get("dataset")
        return f"Data set {dataset!r}: {cause}" if dataset and not fits else cause
    if fits and (timed_out or code > 0 or not request["retries_left"]):
        _record_failure(request, cause)
        return None
    return f"The {request['stage']} job failed: {cause}. See {request['log']}"


def _wait(
    child: int, reader: int, lifelines: Sequence[Any], deadline: float
) -> tuple[int, Any, str | None]:
    """The child's status and resource use, and why it was killed if it was."""
    while not (ended := os.wait4(child, os.WNOHANG))[0]:
        ready = select.select([reader, *lifelines], [], [], 0.2)[0]
        if reader in ready:  # the child is leaving, with or without a message
            return *os.wait4(child, 0)[1:], None
        if ready or time.monotonic() > deadline:
            _kill(child)
            return *os.wait4(child, 0)[1:], "lifeline" if ready else "deadline"
    return *ended[1:], None


def _work(request: Json, writer: int) -> NoReturn:
    code = 0
    try:
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # scikit-learn's MLP would swallow Ctrl-C
        log = os.open(request["log"], os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o666)
        os.dup2(log, 1)
        os.dup2(log, 2)
        _run(request)
    except BaseException as error:
        refused = isinstance(error, BakeoffError)
        plain = refused or type(error).__name__ == "ModelError"
        print(error if refused else traceback.format_exc(), file=sys.stderr)
        os.write(
            writer,
            (str(error) if plain else f"{type(error).__name__}: {error}").encode()[
                :_LONGEST_MESSAGE
            ],
        )
        code = _REFUSED if refused else _FAILED
    finally:
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(code)


def _run(request: Json) -> None:
    spec = request["spec"]
    if "estimator_code" in spec:
        sys.path += spec["import_paths"]
        if (
            fingerprints.code(*fingerprints.estimator_modules(spec["model"]))
            != spec["estimator_code"]
        ):
            raise BakeoffError(
                f"{spec['model']['estimator']} was edited during the run. Run it again."
            )
    inputs, outputs = (
        {k: Path(v) for k, v in request[side].items()} for side in ("inputs", "outputs")
    )
    stage = import_module(f"bakeoff.stages.{request['stage']}")
    job = Job(inputs, outputs, spec, request["threads"])
    if job.threads == 1:
        stage.run(job)
        return
    from joblib import parallel_config

    with parallel_config("multiprocessing"):  # forked workers need not import anything again
        stage.run(job)


def _kill(pid: int) -> None:
    with suppress(psutil.NoSuchProcess):
        for process in [*psutil.Process(pid).children(recursive=True), psutil.Process(pid)]:
            with suppress(psutil.NoSuchProcess):
                process.kill()


def _record_failure(request: Json, cause: str) -> None:
    write_text(Path(request["spec"]["failure_marker"]), cause)
    for path in map(Path, request["outputs"].values()):
        if path.suffix == ".json":
            write_json(path, {"status": "failed", "error": cause})
        else:
            write_text(path, "")


def _write_benchmark(path: Path, seconds: float, usage: Any) -> None:
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    cpu = usage.ru_utime + usage.ru_stime
    write_text(path, f"s\tcpu_time\tmax_rss\n{seconds:.3f}\t{cpu:.3f}\t{megabytes:.0f}\n")
