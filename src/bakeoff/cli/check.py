"""bakeoff check"""

from argparse import Namespace
from pathlib import Path

from bakeoff.cli.invoking import arguments_for, run_quietly
from bakeoff.errors import BakeoffError, listing
from bakeoff.files import Json, read_json
from bakeoff.report import wording as w
from bakeoff.study.resolving import count_candidates

_KINDS = {"number": "numbers", "category": "categories", "flag": "yes or no", "date": "dates"}


def main(arguments: Namespace) -> None:
    session, _, problem = run_quietly(arguments_for(arguments.study, ["check"]))
    if problem or not session:
        raise BakeoffError(problem)
    plan = session.plan
    for step in plan.of("audit"):
        print(
            *describe_dataset(step.names["dataset"], read_json(Path(step.outputs["audit"]))),
            "",
            sep="\n",
        )
    for name, model in plan.study["models"].items():
        print(f"{name}: {w.count(count_candidates(model), 'candidate')}")
    for name, why in plan.study["skipped"].items():
        print(f"{name}: left out, since {why}")
    if caution := w.rows_not_percent(plan.study["partitions"]):
        print(caution)
    waiting = sum(not step.done for step in plan.steps.values())
    print(
        f"\nThe study is valid: {w.count(len(plan.of('tune')), 'tuple')}, "
        f"{len(plan.steps):,} jobs, {waiting:,} still to run."
    )


def describe_dataset(name: str, summary: Json) -> list[str]:
    counts = [
        f"{label}: {n:,}" for label, n in zip(summary["classes"], summary["counts"], strict=True)
    ]
    lines = [
        f"Target {summary['target']!r}: {'; '.join(counts) or 'a quantity'}",
        *(
            f"As {plural}: {listing(sorted(names))}"
            for kind, plural in _KINDS.items()
            if (names := [name for name, own in summary["kinds"].items() if own == kind])
        ),
        *summary["notes"],
    ]
    for leak in summary["leaks"]:
        state = "Closed by" if leak["closed"] else "To close it, set"
        lines.append(
            f"{'Guarded' if leak['closed'] else 'LEAK'}: {w.leak(leak)}. {state} {w.remedy(leak)}"
        )
    if not summary["leaks"]:
        lines.append(
            "The audit found no leak." if summary["audited"] else "There are too few rows to audit."
        )
    shape = (
        f"{summary['rows']:,} rows, {w.count(summary['columns'], 'feature')}, "
        f"{w.count(summary['missing_cells'], 'empty cell')}"
    )
    return [f"{name}: {shape}", *(f"  {line}" for line in lines)]
