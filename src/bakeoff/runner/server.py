"""A process that imports the libraries once per run, and forks a copy of itself for each script.

Importing scikit-learn and loading the kernels takes longer than many jobs do. The server lives as
long as the run: its standard input is a pipe from Snakemake, and when that closes it ends its jobs.
"""

import atexit
import gc
import json
import marshal
import os
import runpy
import selectors
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import traceback
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import NoReturn

from bakeoff.accelerate.families import KERNELS
from bakeoff.runner.launch import ONE_THREAD, SERVER, collect_rarely
from bakeoff.runner.supervising import kill_tree

# Arrow's allocator would start a thread, and a process that forks should have only one.
_NO_ALLOCATOR_THREAD = {"JE_ARROW_MALLOC_CONF": "background_thread:false"}


def start_server() -> None:
    if sys.platform != "linux":  # macOS does not allow a fork once its system libraries are in use
        return
    address = os.path.join(tempfile.mkdtemp(prefix="bakeoff-", dir="/tmp"), "socket")
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(address)
        listener.listen(1024)
        server = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, str(listener.fileno())],
            stdin=subprocess.PIPE,
            pass_fds=[listener.fileno()],
            env=os.environ | ONE_THREAD | _NO_ALLOCATOR_THREAD,
        )
    atexit.register(server.communicate)
    os.environ[SERVER] = address


@dataclass
class _Running:
    pid: int
    launcher: socket.socket
    # The script's exit status comes through this pipe.
    status: int


@cache
def _load(name: str) -> None:
    with suppress(Exception):  # the job that needs it will report why it does not load
        if name.endswith(".py"):
            runpy.run_path(name)
        elif name in KERNELS:
            import_module(name).warm_up()
        else:
            import_module(name)
    gc.freeze()


@cache
def _rehearse() -> None:
    """scikit-learn imports some modules only when it first meets a DataFrame."""
    import pandas as pd
    from sklearn.preprocessing import StandardScaler

    StandardScaler().fit(pd.DataFrame({"x": [0.0, 1.0]}))


def _start(launcher: socket.socket, inherited: list[int]) -> _Running:
    streams = socket.recv_fds(launcher, 1, 3)[1]
    with launcher.makefile("rb") as request:
        command, folder, environment = marshal.load(request)
    _load(command[0])
    with suppress(OSError, ValueError, KeyError):
        settings = Path(folder, command[command.index("--settings") + 1])
        for name in json.loads(settings.read_bytes())["preload"]:
            _rehearse()
            _load(name)
    reader, writer = os.pipe()
    if not (pid := os.fork()):
        for descriptor in (*inherited, launcher.fileno()):
            os.close(descriptor)
        for own, passed in enumerate(streams):
            os.dup2(passed, own)
        os.environ.update(environment)
        _run(command, folder, writer)
    for descriptor in (*streams, writer):
        os.close(descriptor)
    return _Running(pid, launcher, reader)


def _run(command: list[str], folder: str, writer: int) -> NoReturn:
    status = 1
    try:
        os.chdir(folder)
        sys.argv = command
        runpy.run_path(command[0], run_name="__main__")
        status = 0
    except SystemExit as stop:
        status = int(bool(stop.code))
        if isinstance(stop.code, str):
            print(stop.code, file=sys.stderr)
    except BaseException:
        traceback.print_exc()
    finally:
        with suppress(OSError):
            sys.stdout.flush()
            sys.stderr.flush()
            os.write(writer, bytes([status]))
        os._exit(status)


def _finish(job: _Running, has_ended: bool) -> None:
    if has_ended:
        with suppress(OSError):
            job.launcher.sendall(os.read(job.status, 1) or b"\x01")
    else:
        kill_tree(job.pid)
    job.launcher.close()
    os.close(job.status)
    os.waitpid(job.pid, 0)


def _serve(listener: socket.socket) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    running: list[_Running] = []
    while True:
        watched = [fd for job in running for fd in (job.launcher.fileno(), job.status)]
        with selectors.PollSelector() as selector:
            for descriptor in (0, listener.fileno(), *watched):
                selector.register(descriptor, selectors.EVENT_READ)
            ready = {key.fd for key, _ in selector.select()}
        for job in list(running):
            if ready & {0, job.launcher.fileno(), job.status}:
                running.remove(job)
                _finish(job, has_ended=job.status in ready)
        if 0 in ready:
            return
        if ready == {listener.fileno()}:
            with suppress(OSError, EOFError):  # its launcher was killed
                running.append(_start(listener.accept()[0], [listener.fileno(), *watched]))


if __name__ == "__main__":
    collect_rarely()
    with socket.socket(fileno=int(sys.argv[1])) as listening:
        try:
            _serve(listening)
        finally:
            shutil.rmtree(os.path.dirname(listening.getsockname()), ignore_errors=True)
    os._exit(0)  # unloading the libraries would only keep the run waiting
