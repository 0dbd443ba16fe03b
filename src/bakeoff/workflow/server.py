"""A process that imports the libraries once per run, and forks a copy of itself for each job.

Importing scikit-learn and loading the kernels takes longer than many jobs do. The server lives as
long as the run: its standard input is a pipe from Snakemake, and when that closes it ends its jobs.
"""

import atexit
import gc
import json
import os
import select
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from contextlib import suppress
from importlib import import_module
from typing import TYPE_CHECKING

from bakeoff.search.families import KERNELS, families_of
from bakeoff.workflow.launch import ONE_THREAD, SERVER

if TYPE_CHECKING:
    from bakeoff.workflow.plan import Step

_AUDITING = ("prepare", "audit")
_SAFE_TO_FORK = ("sklearn", "lightgbm", "xgboost")


def start_server(waiting: "list[Step]") -> None:
    if sys.platform != "linux":  # macOS does not allow a fork once its system libraries are in use
        return
    modules = {f"bakeoff.stages.{step.rule}" for step in waiting}
    for step in waiting:
        path = "sklearn.ensemble.RandomForestClassifier" if step.rule in _AUDITING else None
        path = step.spec["model"]["estimator"] if "model" in step.spec else path
        if path and path.partition(".")[0] in _SAFE_TO_FORK:
            modules.update([path.rpartition(".")[0], *families_of(path)])
    address = os.path.join(tempfile.mkdtemp(prefix="bakeoff-", dir="/tmp"), "socket")
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(address)
        listener.listen(1024)
        server = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, str(listener.fileno()), *sorted(modules)],
            stdin=subprocess.PIPE,
            pass_fds=[listener.fileno()],
            env=os.environ | ONE_THREAD,
        )
    atexit.register(server.communicate)
    os.environ[SERVER] = address


def _serve(listener: socket.socket, modules: list[str]) -> None:
    from bakeoff.workflow.supervising import supervise

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    for name in modules:
        with suppress(Exception):  # the job that needs it will report why it does not load
            module = import_module(name)
            if name in KERNELS:
                module.warm_up()
    gc.freeze()
    while sys.stdin not in select.select([listener, sys.stdin], [], [])[0]:
        with listener.accept()[0] as connection:
            if not os.fork():
                try:
                    request = json.loads(connection.makefile().readline())
                    problem = supervise(request, [connection, sys.stdin])
                    connection.sendall(json.dumps(problem).encode() + b"\n")
                finally:
                    os._exit(0)
        _reap(os.WNOHANG)
    shutil.rmtree(os.path.dirname(listener.getsockname()), ignore_errors=True)
    _reap(0)


def _reap(options: int) -> None:
    with suppress(ChildProcessError):
        while os.waitpid(-1, options)[0]:
            pass


if __name__ == "__main__":
    _serve(socket.socket(fileno=int(sys.argv[1])), sys.argv[2:])
    os._exit(0)  # unloading the libraries would only keep the run waiting
