"""bakeoff predict"""

from argparse import Namespace
from pathlib import Path

import numpy as np

from bakeoff import wording as w
from bakeoff.analysis.fold_scores import score_if_defined
from bakeoff.cli.advice import with_options
from bakeoff.data.new_rows import read_truth
from bakeoff.data.raw import RawTable
from bakeoff.data.reading import read_table
from bakeoff.data.spelling import find_column
from bakeoff.data.table import Schema
from bakeoff.errors import BakeoffError
from bakeoff.runner.final_model import choose, current_scores, final_model
from bakeoff.runner.opening import plan_as_it_ran
from bakeoff.runner.plan import Plan
from bakeoff.scoring.catalogue import describe
from bakeoff.scoring.predictions import Predictions
from bakeoff.spreadsheet import write_csv
from bakeoff.study.loading import find_study, validate
from bakeoff.study.schema import Reading


def main(arguments: Namespace) -> None:
    path = find_study(arguments.study)
    plan = plan_as_it_ran([path])
    _check_files(arguments, plan, path)
    chosen = choose(current_scores(plan, arguments.study), arguments.dataset, arguments.model)
    model, fitted = final_model(plan, arguments.study, chosen)
    reading = _reading(model.schema.reading, arguments)
    try:
        raw = read_table(
            arguments.table, arguments.table.name, reading, list(model.feature_names_in_)
        )
        given = raw.cells[[raw.require("--id", arguments.id)]] if arguments.id else raw.cells
        said, notes = model.respond(raw, reading)
    except BakeoffError as error:
        raise with_options(error, arguments) from error
    # Statistics packages and workbooks store an ID as a float.
    floats = given.select_dtypes(float).fillna(0)
    is_whole = ((floats % 1 == 0) & (floats.abs() < 2**53)).all()
    given = given.astype(dict.fromkeys(floats.columns[is_whole], "Int64"))
    columns = model.as_columns(said)
    if arguments.id:
        columns = {"predicted": columns["predicted"]}
    write_csv(
        arguments.output,
        given.rename(columns={n: f"{n} (input)" for n in columns}).assign(**columns),
    )
    if model.cutoff is not None:
        flagged = said.responses["predict"] == 1
        notes.append(
            f"{model.schema.classes[1]!r} is predicted from a probability of {model.cutoff:.3g}, "
            f"which is {flagged.sum():,} of these rows ({flagged.mean():.0%}). To flag more or "
            "fewer, sort by the probability, or set the model's `cutoff`."
        )
    why = "" if arguments.model else ", the recommended model"
    scored = f"Scored {w.count(len(given), 'row')} with {chosen.name}{why}: {arguments.output}"
    scores = _scores(raw, model.schema, reading, said, plan.study.metrics)
    print(*filter(None, [fitted, *raw.notes, *notes, chosen.reason, scored, scores]), sep="\n")


def _scores(
    raw: RawTable, schema: Schema, reading: Reading, said: Predictions, names: list[str]
) -> str:
    """If the table has the target."""
    if not find_column(schema.target.column, raw.cells.columns):
        return ""
    try:
        y = read_truth(raw, schema, reading)
    except BakeoffError as error:
        return f"The predictions were not compared with the target. {error}"
    if not (known := ~np.isnan(y)).any():
        return ""
    truth = y[known].astype(int if schema.classes else float)
    shown = [
        f"{describe(n).title} {w.score(score_if_defined(n, said.take(known), truth), n)}"
        for n in names
    ]
    return (
        f"On the {w.count(len(truth), 'row')} with {schema.target.column!r}: {', '.join(shown)}. "
        "That is too good if the model was fitted on any of them."
    )


def _check_files(arguments: Namespace, plan: Plan, study: Path) -> None:
    sources = [Path(source) for step in plan.of("download") for source in step.job.guarded]
    if arguments.output.resolve() in {
        each.resolve() for each in (arguments.table, study, *sources)
    }:
        raise BakeoffError(
            f"{arguments.output} is an input, and would be overwritten. Choose another name."
        )
    if arguments.output.suffix.lower() != ".csv":
        raise BakeoffError(
            f"Predictions are written as CSV. Name the output {arguments.output.stem}.csv."
        )
    if not arguments.table.is_file():
        raise BakeoffError(f"There is no file {arguments.table}.")


def _reading(trained: Reading, arguments: Namespace) -> Reading:
    """As the training table was read, but for its sheet and for what the options say."""
    given = {
        k: v for k, v in vars(arguments).items() if k in Reading.model_fields and v is not None
    }
    own = {"sheet": arguments.sheet, "missing": trained.missing + (arguments.missing or [])}
    return validate(Reading, trained.model_dump() | given | own, "An option")
