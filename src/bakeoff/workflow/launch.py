"""Hands a rule's job to the run's warm server, or supervises it here if there is none."""

import json
import os
import socket
import sys
from typing import Any

SERVER = "BAKEOFF_SERVER"
# Marks a job's message in Snakemake's output, for `bakeoff run` to pick out.
MESSAGE_PREFIX = "bakeoff: "
# One thread per process, whatever the core count: a sum split across threads rounds differently.
ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)


def run_stage(stage: str, snakemake: Any) -> None:
    stamp = snakemake.log.get("stamp")
    request = {
        "stage": stage,
        "inputs": {name: path for name, path in snakemake.input.items() if isinstance(path, str)},
        "outputs": {**dict(snakemake.output.items()), **({"stamp": stamp} if stamp else {})},
        "spec": vars(snakemake.params.spec),
        "threads": snakemake.threads,
        "log": snakemake.log.log,
        "benchmark": snakemake.log.benchmark,
        "retries_left": snakemake.resources.get("retries_left", 0),
    }
    if address := os.environ.get(SERVER):
        with socket.socket(socket.AF_UNIX) as connection:
            connection.connect(address)
            connection.sendall(json.dumps(request).encode() + b"\n")
            problem = json.loads(connection.makefile().readline() or '"The job was interrupted."')
    else:
        from bakeoff.workflow.supervising import supervise

        os.environ.update(ONE_THREAD)
        problem = supervise(request)
    if problem:
        sys.exit("\n".join(MESSAGE_PREFIX + line for line in problem.splitlines()))
