"""CPU time of whole commands, and the studies that they run."""

import json
import subprocess
import sys
import time
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from bakeoff.data.table import Table
from bakeoff.study.loading import find_study

ROOT = Path(__file__).parents[1]
OFFLINE = ROOT.parent / "shared" / "studies"
BAKEOFF = [sys.executable, "-m", "bakeoff"]
# A child's peak memory starts at its parent's, so a small process stands between.
_METER = """
import resource, subprocess, sys
status = subprocess.call(sys.argv[1:])
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print("", used.ru_utime + used.ru_stime, used.ru_maxrss, file=sys.stderr)
sys.exit(status)
"""


@dataclass
class Cost:
    cpu: float
    wall: float
    megabytes: float
    output: str


def measure(command, cwd=None):
    """User and system time of a command and all its children, and the largest one's memory."""
    started = time.monotonic()
    done = subprocess.run(
        [sys.executable, "-c", _METER, *map(str, command)], cwd=cwd, capture_output=True, text=True
    )
    if done.returncode:
        raise RuntimeError(f"{command} failed:\n{done.stderr[-2000:]}")
    cpu, kilobytes = map(float, done.stderr.split()[-2:])
    return Cost(cpu, time.monotonic() - started, kilobytes / 1024, done.stdout)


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
        rule = path.stem
        kind = f"{rule} {path.parent.name}" if rule in ("tune", "evaluate") else rule
        yield kind, *map(float, path.read_text().split()[-2:])


def print_profile(results, total):
    """Where a run's CPU time went, down to 1% of it."""
    seconds = Counter()
    for kind, cpu, _ in job_records(results):
        seconds[kind] += cpu
    seconds["outside the jobs"] = total - seconds.total()
    print(", ".join(f"{k} {cpu:.0f} s" for k, cpu in seconds.most_common() if cpu > total / 100))


def table_of(results, dataset):
    return Table.load(results / "jobs" / dataset / "table.parquet")


def table_file(results, dataset):
    """A table of numbers as plain arrays, for a peer that has no Bakeoff."""
    table, path = table_of(results, dataset), results / f"{dataset}.npz"
    np.savez(path, X=np.ascontiguousarray(table.X), y=table.y)
    return path


def report(work, peer, ours, equal=True):
    """Print one comparison, and stop if the scores differ where they should not."""
    scores = {True: "equal", False: "DIFFERENT", None: "not compared"}[equal]
    print(f"| {work} | {peer:.1f} s | {ours:.1f} s | {peer / ours:.2f} | {scores} |", flush=True)
    if equal is False:
        raise SystemExit(f"{work}: the scores differ")
