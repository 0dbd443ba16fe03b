"""CPU time of whole commands, and the studies that they run."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from bakeoff.study.loading import find_study

ROOT = Path(__file__).parents[1]
OFFLINE = ROOT.parent / "shared" / "studies"
BAKEOFF = [sys.executable, "-m", "bakeoff"]


@dataclass
class Cost:
    cpu: float
    wall: float
    megabytes: float
    output: str


def measure(command, cwd=None):
    """User and system time of a command and all its children, and the largest one's memory."""
    started = time.monotonic()
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        process = subprocess.Popen(list(map(str, command)), cwd=cwd, stdout=output, stderr=errors)
        _, status, usage = os.wait4(process.pid, 0)
        output.seek(0)
        errors.seek(0)
        if status:
            raise RuntimeError(f"{command} failed:\n{errors.read()[-2000:]}")
        cpu = usage.ru_utime + usage.ru_stime
        return Cost(cpu, time.monotonic() - started, usage.ru_maxrss / 1024, output.read())


def base_of(name):
    """The study on local copies of its data if there are any; otherwise it downloads them."""
    offline = OFFLINE / f"{name}-offline.yaml"
    return str(offline if offline.is_file() else find_study(name))


def write_study(folder, settings):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "study.yaml").write_text(json.dumps({"name": "s"} | settings))
    return folder / "study.yaml"


def run_study(folder, settings, cores=1):
    """The cost of `bakeoff run` from nothing to the report, and the folder of its results."""
    cost = measure([*BAKEOFF, "run", write_study(folder, settings), "--cores", cores], folder)
    return cost, folder / "results" / "s"


def job_records(results):
    """The kind, CPU seconds and megabytes of each job."""
    for path in (results / "benchmarks").rglob("*.tsv"):
        rule = path.stem.partition("-")[0]
        kind = f"{rule} {path.parent.name}" if rule in ("tune", "evaluate") else rule
        yield kind, *map(float, path.read_text().split()[-2:])


def print_profile(results, total):
    """Where a run's CPU time went, down to 1% of it."""
    seconds = Counter()
    for kind, cpu, _ in job_records(results):
        seconds[kind] += cpu
    seconds["outside the jobs"] = total - seconds.total()
    print(", ".join(f"{k} {cpu:.0f} s" for k, cpu in seconds.most_common() if cpu > total / 100))


def table_file(results, dataset):
    return next((results / "jobs" / dataset).glob("prepare-*.npz"))


def report(work, peer, ours, equal=True):
    """Print one comparison, and stop if the scores differ where they should not."""
    scores = {True: "equal", False: "DIFFERENT", None: "not compared"}[equal]
    print(f"| {work} | {peer:.1f} s | {ours:.1f} s | {peer / ours:.2f} | {scores} |", flush=True)
    if equal is False:
        raise SystemExit(f"{work}: the scores differ")
