"""Says what a run would do and why, by setting the plan beside the last finished run's."""

from collections import Counter, defaultdict
from pathlib import Path

from bakeoff.files import Json, canonical, read_json
from bakeoff.runner.plan import Plan
from bakeoff.runner.step import Step

_ASKED = "Snakemake's options or your own rules call for it"


def explain_graph(plan: Plan, jobs: list[tuple[str, list[str]]]) -> str:
    """Of the rules and outputs that Snakemake would run, after its targets and other options."""
    outputs = {path for _, paths in jobs for path in paths}
    steps = {step for step in plan.steps.values() if step.receipt_path in outputs}
    if not (counts := Counter(rule for rule, paths in jobs if paths)):
        return "Nothing to do: what was asked for is up to date."
    by_rule = ", ".join(f"{rule} {count:,}" for rule, count in sorted(counts.items()))
    return "\n".join([*_lines(plan, steps), f"Jobs by rule: {by_rule}."])


def explain(plan: Plan) -> str:
    """Of a run of the whole study."""
    if not (steps := set(plan.waiting())):
        return "Nothing to do: the results are up to date."
    return "\n".join(_lines(plan, steps))


def _lines(plan: Plan, steps: set[Step]) -> list[str]:
    record = Path(plan.folder, "study.json")
    # Plain data, since an earlier release may have written it.
    last = read_json(record) if record.is_file() else None
    reasons = Counter(
        (str(step.place.dataset), step.place.model, _reason(plan, step, last))
        for step in plan.tuples
        if step in steps or any(each.rule == "tune" and each in steps for each in step.upstream)
    )
    lines = [f"Would fit {reasons.total()} of {len(plan.tuples)} tuples{':' if reasons else '.'}"]
    places = defaultdict(list)
    for (dataset, model, why), count in reasons.items():
        places[model, why].append((dataset, count))
    for (model, why), counts in places.items():
        where = (
            ", ".join(name for name, _ in counts) if len(counts) < 4 else f"{len(counts)} data sets"
        )
        lines.append(f"  {model} on {where} ({sum(n for _, n in counts)}): {why}")
    if last and any(why != _ASKED for *_, why in reasons):
        lines.append("Candidates that were fitted before, on the same folds and code, are reused.")
    if plan.report not in steps:
        return lines
    if reasons or last is None:
        lines.append("Then it would aggregate and render the report.")
    elif not plan.report.is_waiting:
        lines.append(f"It would render the report: {_ASKED}.")
    elif not plan.aggregate.is_waiting:
        lines.append("It would render the report: a template or the report's code changed.")
    else:
        study = plan.aggregate.job.settings.study.model_dump(mode="json")
        changed = _changed(last["study"], study) or "the analysis code or a stored file"
        lines.append(f"It would aggregate and render the report: {changed} changed.")
    return lines


def _changed(before: Json, after: Json) -> str:
    return ", ".join(key for key in after if canonical(before.get(key)) != canonical(after[key]))


def _reason(plan: Plan, step: Step, last: Json | None) -> str:
    if not step.is_waiting:
        return _ASKED
    if any(each.has_failed for each in (step, *step.upstream)):
        return "it failed last time"
    if last is None:
        return "not run yet"
    for role, name in vars(step.place).items():
        if name is not None and str(name) not in map(str, last["study"][f"{role}s"]):
            return f"new {role.replace('dataset', 'data set')} {name}"
    if "environment" not in last:
        return "the fitting code changed with this release"
    dataset, model = str(step.place.dataset), str(step.place.model)
    changes = [
        f"{name}'s {changed} changed"
        for name, before, after in (
            (dataset, last["causes"]["datasets"], plan.causes.datasets),
            (model, last["causes"]["models"], plan.causes.models),
        )
        if (changed := _changed(before[name], after[name]))
    ]
    return "; ".join(changes) or "its files are missing, damaged or older than its inputs"
