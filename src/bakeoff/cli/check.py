"""bakeoff check"""

import os
from argparse import Namespace
from functools import partial
from pathlib import Path

from tabulate import tabulate

from bakeoff import wording as w
from bakeoff.analysis.shift import External
from bakeoff.data.table import Table
from bakeoff.errors import BakeoffError, listing
from bakeoff.leakage.findings import Audited
from bakeoff.runner.direct import prepare_data
from bakeoff.runner.locking import lock_results
from bakeoff.runner.opening import make_plan
from bakeoff.runner.plan import Plan
from bakeoff.runner.supervising import supervise
from bakeoff.study.loading import find_study
from bakeoff.tuning.rehearsal import rehearse

# A trial fit that takes longer is given the benefit of the doubt.
_SECONDS = 20
_KINDS = {
    "number": "numbers",
    "category": "categories",
    "flag": "yes or no",
    "date": "dates",
    "duration": "durations",
    "text": "text",
}


def main(arguments: Namespace) -> None:
    plan = make_plan([find_study(arguments.study)])
    with lock_results(plan.folder):
        refusals = prepare_data(plan)
    for step in (each for each in plan.of("audit") if not each.is_waiting):
        summary = Audited.read(Path(step.outputs["audit"]))
        print(*describe_dataset(str(step.place.dataset), summary), "", sep="\n")
    if refusals:
        raise BakeoffError("\n".join(refusals))
    for step in plan.of("prepare_external"):
        found = External.read(Path(step.outputs["shift"]))
        heading = f"{step.place.dataset}, test table {step.place.test}: {found.rows:,} rows"
        print(heading, *(f"  {note}" for note in found.notes), "", sep="\n")
    for name, model in plan.study.models.items():
        what = (
            f"blends {w.join(model.members)}"
            if model.members
            else w.count(model.n_candidates, "candidate")
        )
        print(f"{name}: {what}")
    _rehearse(plan)
    for name, why in plan.study.skipped.items():
        print(f"{name}: left out, since {why}")
    if caution := w.rows_not_percent(plan.study.partitions):
        print(caution)
    n_jobs = len(plan.steps) - len(plan.of("finalize"))
    print(
        f"\nThe study is valid: {w.count(len(plan.tuples), 'tuple')}, "
        f"{n_jobs:,} jobs, {len(plan.waiting()):,} still to run."
    )


def _rehearse(plan: Plan) -> None:
    """Each model that has work to do, on the first data set that it has it on."""
    problems = []
    for name, step in {s.place.model: s for s in plan.of("tune")[::-1] if s.is_waiting}.items():
        table = Table.load(Path(step.upstream[0].outputs["table"]))
        ending = supervise(partial(rehearse, table, step.job.settings), Path(os.devnull), _SECONDS)
        if ending.kind in ("error", "crash"):
            problems.append(
                f"models.{name}: a trial fit on a few rows of {step.place.dataset!r} failed: "
                f"{ending.cause}"
            )
    if problems:
        raise BakeoffError("\n".join(problems))


def describe_dataset(name: str, summary: Audited) -> list[str]:
    counts = [f"{label}: {n:,}" for label, n in zip(summary.classes, summary.counts, strict=True)]
    if len(counts) == 2:
        counts[1] += ", the positive class"
    header, *rows = ([w.shorten(" ".join(c.split()), 19) for c in row] for row in summary.preview)
    lines = [
        f"Target {summary.target!r}: {'; '.join(counts) or 'a quantity'}",
        *(
            f"As {plural}: {listing(sorted(names))}"
            for kind, plural in _KINDS.items()
            if (names := [name for name, own in summary.kinds.items() if own == kind])
        ),
        *tabulate(rows, header, disable_numparse=True).splitlines(),
        *summary.notes,
    ]
    for leak in summary.leaks:
        label, state = ("Guarded", "Closed by") if leak.closed else ("LEAK", "To close it, set")
        lines.append(f"{label}: {leak.sentence}. {state} {w.line(leak.remedy)}")
    shape = (
        f"{summary.rows:,} rows, {w.count(summary.columns, 'feature')}, "
        f"{w.count(summary.missing_cells, 'empty cell')}"
    )
    return [f"{name}: {shape}", *(f"  {line}" for line in [*lines, summary.scope] if line)]
