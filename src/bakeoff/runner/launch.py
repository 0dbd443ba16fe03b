"""An optional prefix for a rule's command, which saves the script its imports.

    python launch.py scripts/tune.py --settings ...

does what `python scripts/tune.py --settings ...` does, in a fork of the run's warm server if there
is one. It starts once per job, so it imports next to nothing.
"""

import atexit
import gc
import marshal
import os
import socket
import sys

SERVER = "BAKEOFF_SERVER"
# With this variable set, each update of progress is a line with this prefix, for `compare` to show.
PROGRESS, PROGRESS_PREFIX = "BAKEOFF_PROGRESS", "progress: "
# One thread per process, whatever the core count: a sum split across threads rounds differently.
ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)


def collect_rarely() -> None:
    """Imports and graphs of jobs are millions of live objects, which collections would rescan."""
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)


def _hand_over(address: str, command: list[str]) -> int | str:
    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect(address)
        socket.send_fds(connection, [b"."], [0, 1, 2])
        connection.sendall(marshal.dumps((command, os.getcwd(), dict(os.environ))))
        status = connection.recv(1)
    return status[0] if status else "The job server stopped. The same command resumes."


def _run_here(command: list[str]) -> None:
    import runpy

    collect_rarely()
    # A conda environment has the libraries but not Bakeoff; its own come first.
    sys.path.append(__file__.removesuffix("/bakeoff/runner/launch.py"))
    sys.argv = command
    runpy.run_path(command[0], run_name="__main__")


if __name__ == "__main__":
    os.environ.update(ONE_THREAD)
    if os.path.exists(os.environ.get(SERVER, "")):
        sys.exit(_hand_over(os.environ[SERVER], sys.argv[1:]))
    _run_here(sys.argv[1:])
