"""Runs a job in a child process, so that a crash or a time limit can be told and recorded."""

import os
import select
import signal
import sys
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from math import inf
from pathlib import Path
from threading import Thread
from typing import Literal, NoReturn

import psutil

from bakeoff.errors import BakeoffError, ModelError
from bakeoff.files import write_text

_FAILED, _REFUSED = 1, 2
_LONGEST_MESSAGE = 4096  # fits any pipe, so the child never waits to write it
_SECONDS_BETWEEN_INTERRUPTS = 0.25
Kind = Literal["done", "refusal", "error", "crash", "time limit", "interruption"]


@dataclass
class Ending:
    kind: Kind
    # Empty if the job is done.
    cause: str
    seconds: float
    cpu_seconds: float
    megabytes: float

    def write_benchmark(self, path: Path) -> None:
        figures = f"{self.seconds:.3f}\t{self.cpu_seconds:.3f}\t{self.megabytes:.0f}"
        write_text(path, f"s\tcpu_time\tmax_rss\n{figures}\n")


def supervise(work: Callable[[], None], log: Path | None, limit: float | None) -> Ending:
    sys.stdout.flush()
    reader, writer = os.pipe()
    started = time.monotonic()
    if not (child := os.fork()):
        _work(work, log, writer)
    os.close(writer)
    handlers = {
        signal.SIGINT: signal.signal(signal.SIGINT, signal.SIG_IGN),  # the child gets it too
        signal.SIGTERM: signal.signal(signal.SIGTERM, lambda *_: os.kill(child, signal.SIGTERM)),
    }
    timed_out = False
    # The pipe wakes us when the child leaves, unless a process of its own still holds it.
    while not (ended := os.wait4(child, os.WNOHANG))[0]:
        is_leaving = select.select([reader], [], [], 0.2)[0]
        if timed_out := not is_leaving and time.monotonic() > started + (limit or inf):
            kill_tree(child)
        if is_leaving or timed_out:
            ended = os.wait4(child, 0)
            break
    for number, handler in handlers.items():
        signal.signal(number, handler)
    _, status, usage = ended
    message = os.read(reader, _LONGEST_MESSAGE) if select.select([reader], [], [], 0)[0] else b""
    os.close(reader)
    kind, cause = _verdict(os.waitstatus_to_exitcode(status), message.decode(errors="replace"))
    if timed_out:
        kind, cause = "time limit", f"passed its time limit of {limit:g} s"
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    cpu_seconds = usage.ru_utime + usage.ru_stime
    return Ending(kind, cause, time.monotonic() - started, cpu_seconds, megabytes)


def _verdict(code: int, message: str) -> tuple[Kind, str]:
    if not code:
        return "done", ""
    if code in (-signal.SIGINT, -signal.SIGTERM):
        return "interruption", "it was interrupted"
    if code == -signal.SIGKILL:
        return "crash", "the process died of SIGKILL, probably for lack of memory"
    if code < 0:
        return "crash", f"the process died of {signal.Signals(-code).name}"
    if code == _REFUSED and message:
        return "refusal", message
    return "error", message or f"the process ended with status {code}"


def _work(work: Callable[[], None], log: Path | None, writer: int) -> NoReturn:
    code = 0
    try:
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # scikit-learn's MLP would swallow Ctrl-C
        if log:
            log.parent.mkdir(parents=True, exist_ok=True)
            descriptor = os.open(log, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o666)
            os.dup2(descriptor, 1)
            os.dup2(descriptor, 2)
        work()
    except BaseException as error:
        code = _REFUSED if isinstance(error, BakeoffError) else _FAILED
        if log or code == _FAILED:
            print(error if code == _REFUSED else traceback.format_exc(), file=sys.stderr)
        is_plain = isinstance(error, BakeoffError | ModelError)
        message = str(error) if is_plain else f"{type(error).__name__}: {error}"
        os.write(writer, message.encode()[:_LONGEST_MESSAGE])
    finally:
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(code)


def interrupt_children_during(wait: Callable[[], None]) -> None:
    """Ctrl-C misses a job that starts just after it, so it is repeated until `wait` returns."""
    waiting = Thread(target=wait, daemon=True)
    waiting.start()
    waiting.join(_SECONDS_BETWEEN_INTERRUPTS)
    while waiting.is_alive():
        for process in psutil.Process().children(recursive=True):
            with suppress(psutil.Error):
                process.send_signal(signal.SIGINT)
        waiting.join(_SECONDS_BETWEEN_INTERRUPTS)


def kill_tree(pid: int) -> None:
    """Parents first, so that none lives to record its child's death as a failure."""
    with suppress(psutil.NoSuchProcess):
        root = psutil.Process(pid)
        for process in [root, *root.children(recursive=True)]:
            with suppress(psutil.NoSuchProcess):
                process.kill()
