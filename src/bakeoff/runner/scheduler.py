#!/usr/bin/env python3
"""The generic profile's status and cancel commands, for SLURM, PBS and LSF.

    scheduler.py status ID    prints running, success or failed
    scheduler.py ID ...       cancels them

An ID is whatever the submit command printed. Snakemake gives the cancel command no arguments of
its own, so the scheduler's name is in the environment.
"""

import os
import re
import subprocess
import sys

SCHEDULER = "BAKEOFF_SCHEDULER"
# By submit command: how to ask about a job, how to cancel one, and what an answer says of one that
# has succeeded, has failed, or has been forgotten.
COMMANDS = {
    "sbatch": (
        ["squeue", "--noheader", "--states=all", "--format=%T", "--job"],
        "scancel",
        (r"COMPLETED", r"FAIL|CANCELLED|TIMEOUT|OUT_OF_MEMORY|DEADLINE|PREEMPTED", r"Invalid job"),
    ),
    "qsub": (
        ["qstat", "-f"],
        "qdel",
        (r"(?i)exit_status = 0", r"(?i)exit_status = ", r"Unknown Job|has finished|do not exist"),
    ),
    "bsub": (["bjobs", "-noheader", "-o", "stat"], "bkill", (r"DONE", r"EXIT", r"is not found")),
}


def job_number(printed: str) -> str:
    found = re.search(r"\d[\w.\[\]-]*", printed)
    return found[0] if found else printed


def status(scheduler: str, job: str) -> str:
    """A forgotten job counts as a success, since Snakemake then looks for its outputs."""
    ask, _, patterns = COMMANDS[scheduler]
    done = subprocess.run([*ask, job_number(job)], capture_output=True, text=True, check=False)
    for pattern, state in zip(patterns, ("success", "failed", "success"), strict=True):
        if re.search(pattern, done.stdout + done.stderr):
            return state
    return "running"  # also if the scheduler does not answer just now


if __name__ == "__main__":
    if sys.argv[1] == "status":
        print(status(os.environ[SCHEDULER], sys.argv[2]))
    else:
        sys.exit(
            subprocess.call([COMMANDS[os.environ[SCHEDULER]][1], *map(job_number, sys.argv[1:])])
        )
