"""bakeoff predict"""

from argparse import Namespace
from collections import Counter
from pathlib import Path

import joblib

from bakeoff.analysis.results import Results
from bakeoff.analysis.standings import Standings
from bakeoff.cli.advice import with_options
from bakeoff.data.preparing import prepare
from bakeoff.data.reading import read_table
from bakeoff.errors import BakeoffError, listing, nearest
from bakeoff.files import atomic, canonical, digest, read_json, slug
from bakeoff.models.final import FinalModel
from bakeoff.report import wording as w
from bakeoff.search.finalising import fit_final_model
from bakeoff.spreadsheet import write_csv
from bakeoff.stages.prepare import read_download
from bakeoff.study.loading import find_study
from bakeoff.workflow import fingerprints
from bakeoff.workflow.plan import Plan
from bakeoff.workflow.session import make_plan


def main(arguments: Namespace) -> None:
    path = find_study(arguments.study)
    plan = make_plan([path])
    sources = [Path(s["location"]) for d in plan.study["datasets"].values() for s in d["source"]]
    if arguments.output.resolve() in {each.resolve() for each in (arguments.table, path, *sources)}:
        raise BakeoffError(
            f"{arguments.output} is an input, and would be overwritten. Choose another name."
        )
    if arguments.output.suffix.lower() != ".csv":
        raise BakeoffError(
            f"Predictions are written as CSV. Name the output {arguments.output.stem}.csv."
        )
    if not arguments.table.is_file():
        raise BakeoffError(f"There is no file {arguments.table}.")
    dataset = _choose("dataset", arguments.dataset, list(plan.study["datasets"]))
    results = Results(Path(plan.folder))
    if environment := next(iter(results.record["causes"]["datasets"].values()))["environment"][0]:
        plan = make_plan([path], environment=environment)  # it ran under conda
    _require_current(plan, results, dataset, arguments.study)
    standings = Standings(results)
    name = arguments.model or standings.best_on_validation(dataset)
    if name is None:
        raise BakeoffError(f"Every model failed on {dataset!r}. See {plan.folder}/report.html.")
    model = _final_model(plan, results, dataset, _choose("model", name, list(plan.study["models"])))
    frame = read_table(
        arguments.table, arguments.table.name, [f.column for f in model.features], arguments.sheet
    )
    overrides = {
        key: value
        for key in ("decimal", "dayfirst")
        if (value := getattr(arguments, key)) is not None
    }
    settings = plan.study["datasets"][dataset] | overrides
    settings["missing"] = settings["missing"] + (arguments.missing or [])
    try:
        predictions, notes = model.predict(frame, settings)
    except BakeoffError as error:
        raise with_options(error, arguments) from error
    given = frame.rename(columns={name: f"{name} (input)" for name in predictions})
    write_csv(arguments.output, given.join(predictions))
    if (cutoff := model.adjustment.threshold) is not None:
        flagged = predictions.predicted == model.classes[1]
        notes.append(
            f"{model.classes[1]!r} is predicted from a probability of {cutoff:.3g}, which is "
            f"{flagged.sum():,} of these rows ({flagged.mean():.0%}). To flag more or fewer, sort "
            "by the probability, or set the model's `cutoff`."
        )
    if not arguments.model and (leader := standings.order(dataset)[0]) != name:
        notes.append(
            f"{leader} leads the report's test scores, but choosing by those would flatter it. "
            f"To use it anyway, add --model {leader}."
        )
    why = "" if arguments.model else ", the best on validation scores"
    print(
        *frame.attrs.get("notes", []),
        *notes,
        f"Scored {w.count(len(frame), 'row')} with {name}{why}: {arguments.output}",
        sep="\n",
    )


def _choose(kind: str, given: str | None, names: list[str]) -> str:
    if given is None and len(names) > 1:
        raise BakeoffError(f"The study has {listing(names)}. Choose one with --{kind}.")
    if given is not None and given not in names:
        raise BakeoffError(f"--{kind}: the study has no {given!r}. {nearest(given, names)}")
    return given or names[0]


def _require_current(plan: Plan, results: Results, dataset: str, study: str) -> None:
    ran = {entry["tuning"] for entry in results.record["tuples"] if entry["dataset"] == dataset}
    if ran != {step.spec["tuning"] for step in plan.of("tune") if step.names["dataset"] == dataset}:
        raise BakeoffError(
            "The study, its data or its software changed since it last ran. First: bakeoff "
            f"run {study}"
        )


def _final_model(plan: Plan, results: Results, dataset: str, name: str) -> FinalModel:
    """The hyperparameters are those that won most seeds at the headline partition."""
    where = {"dataset": dataset, "model": name, "partition": results.headline}
    entries = [entry for entry in results.finished if where.items() <= entry.items()]
    if not entries:
        raise BakeoffError(f"{name!r} failed on {dataset!r}. See {plan.folder}/report.html.")
    winners = [read_json(results.folder / entry["result"])["winners"][0] for entry in entries]
    choices = [{key: winner[key] for key in ("params", "calibration")} for winner in winners]
    votes = Counter(map(canonical, choices))
    choice = max(choices, key=lambda each: votes[canonical(each)])
    spec = next(step.spec for step in plan.of("tune") if where.items() <= step.names.items())
    key = digest(spec["tuning"], choice, fingerprints.code("bakeoff.search.finalising"))
    path = Path(plan.folder, "models", slug(dataset), f"{slug(name)}-{key}.joblib")
    if path.is_file():
        return joblib.load(path)
    step = plan.step("prepare", {"dataset": slug(dataset)})
    remedies = results.record["data"][dataset]["remedies"]
    settings = step.spec["settings"] | remedies | {"sample": None}
    frame = read_download(
        Path(step.inputs["raw"]), read_json(Path(step.inputs["origin"])), settings
    )
    table = prepare(frame, settings, step.spec["task"])
    model = fit_final_model(table, spec, choice, plan.study["folds"])
    with atomic(path) as partial:
        joblib.dump(model, partial)
    print(f"Refitted {name} ({w.settings(choice['params'])}) on {len(table.y):,} rows: {path}")
    return model
