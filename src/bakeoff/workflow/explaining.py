"""Says what a run would do and why, by setting the plan beside the last finished run's."""

from collections import Counter, defaultdict
from pathlib import Path

from bakeoff.files import Json, canonical, read_json
from bakeoff.workflow.plan import Plan, Step


def explain(plan: Plan) -> str:
    if plan.report.done and plan.aggregate.done:
        return "Nothing to do: the results are up to date."
    record = Path(plan.folder, "study.json")
    last = read_json(record) if record.is_file() else None
    reasons = Counter(
        (step.names["dataset"], step.names["model"], _reason(plan, step, last))
        for step in plan.of("evaluate")
        if not step.done
    )
    lines = [
        f"Would fit {reasons.total()} of {len(plan.of('evaluate'))} tuples{':' if reasons else '.'}"
    ]
    places = defaultdict(list)
    for (dataset, model, why), count in reasons.items():
        places[model, why].append((dataset, count))
    for (model, why), counts in places.items():
        where = (
            ", ".join(name for name, _ in counts) if len(counts) < 4 else f"{len(counts)} data sets"
        )
        lines.append(f"  {model} on {where} ({sum(n for _, n in counts)}): {why}")
    if reasons and last:
        lines.append("Candidates that were fitted before, on the same folds and code, are reused.")
    if reasons or last is None:
        lines.append("Then it would aggregate and render the report.")
    elif plan.aggregate.done:
        lines.append("It would render the report: a template or the report's code changed.")
    else:
        same_fits = canonical(last["causes"]) == canonical(plan.causes)
        other = "the analysis code" if same_fits else "which stored fits are current"
        changed = _changed(last["study"], plan.study) or other
        lines.append(f"It would aggregate and render the report: {changed} changed.")
    return "\n".join(lines)


def _changed(before: Json, after: Json) -> str:
    return ", ".join(key for key in after if canonical(before.get(key)) != canonical(after[key]))


def _reason(plan: Plan, step: Step, last: Json | None) -> str:
    if step.spec["attempt"]:
        return "it failed last time"
    if last is None:
        return "not run yet"
    for role in ("dataset", "model", "partition", "seed"):
        if str(step.names[role]) not in map(str, last["study"][f"{role}s"]):
            return f"new {role.replace('dataset', 'data set')} {step.names[role]}"
    changes = [
        f"{name}'s {changed} changed"
        for role in ("dataset", "model")
        for name in [step.names[role]]
        if (changed := _changed(last["causes"][f"{role}s"][name], plan.causes[f"{role}s"][name]))
    ]
    return "; ".join(changes) or "its files are missing"
