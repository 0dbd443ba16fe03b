"""What every rule runs: hands the job on standard input to the run's warm server, or supervises
it here if there is none. It starts once per job, so it imports next to nothing.

    python launch.py [THREADS RETRIES_LEFT] < request.json
"""

import json
import os
import socket
import sys

SERVER = "BAKEOFF_SERVER"
# Marks a job's message in Snakemake's output, for `bakeoff run` to pick out.
MESSAGE_PREFIX = "bakeoff: "
# One thread per process, whatever the core count: a sum split across threads rounds differently.
ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)


def _launch(threads: int = 1, retries_left: int = 0) -> str | None:
    request = json.load(sys.stdin) | {"threads": threads, "retries_left": retries_left}
    if address := os.environ.get(SERVER):
        with socket.socket(socket.AF_UNIX) as connection:
            connection.connect(address)
            connection.sendall(json.dumps(request).encode() + b"\n")
            answer = connection.makefile().readline()
        return json.loads(answer) if answer else "The job server stopped. The same command resumes."
    os.environ.update(ONE_THREAD)
    # A conda environment has the libraries but not Bakeoff; its own come first.
    sys.path.append(__file__.removesuffix("/bakeoff/workflow/launch.py"))
    from bakeoff.workflow.supervising import supervise

    return supervise(request)


if __name__ == "__main__" and (problem := _launch(*map(int, sys.argv[1:]))):
    sys.exit("\n".join(MESSAGE_PREFIX + line for line in problem.splitlines()))
