"""bakeoff check"""

from argparse import Namespace
from pathlib import Path

from tabulate import tabulate

from bakeoff import wording as w
from bakeoff.cli.snakemake_run import arguments_for, run_quietly
from bakeoff.errors import BakeoffError, listing
from bakeoff.leakage.findings import Audited

_KINDS = {
    "number": "numbers",
    "category": "categories",
    "flag": "yes or no",
    "date": "dates",
    "duration": "durations",
    "text": "text",
}


def main(arguments: Namespace) -> None:
    session, _, problem = run_quietly(arguments_for(arguments.study, ["check"]))
    if problem or not session:
        raise BakeoffError(problem)
    plan = session.plan
    plan.look_again()
    for step in plan.of("audit"):
        summary = Audited.read(Path(step.outputs["audit"]))
        print(*describe_dataset(str(step.place.dataset), summary), "", sep="\n")
    for name, model in plan.study.models.items():
        print(f"{name}: {w.count(model.n_candidates, 'candidate')}")
    for name, why in plan.study.skipped.items():
        print(f"{name}: left out, since {why}")
    if caution := w.rows_not_percent(plan.study.partitions):
        print(caution)
    n_jobs = len(plan.steps) - len(plan.of("finalize"))
    print(
        f"\nThe study is valid: {w.count(len(plan.of('tune')), 'tuple')}, "
        f"{n_jobs:,} jobs, {len(plan.waiting()):,} still to run."
    )


def describe_dataset(name: str, summary: Audited) -> list[str]:
    counts = [f"{label}: {n:,}" for label, n in zip(summary.classes, summary.counts, strict=True)]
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
