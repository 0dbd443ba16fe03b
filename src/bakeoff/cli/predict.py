"""bakeoff predict"""

from argparse import Namespace
from pathlib import Path

from bakeoff import wording as w
from bakeoff.cli.advice import with_options
from bakeoff.cli.final_model import choose, current_scores, final_model
from bakeoff.data.reading import read_table
from bakeoff.errors import BakeoffError
from bakeoff.runner.opening import plan_as_it_ran
from bakeoff.runner.plan import Plan
from bakeoff.spreadsheet import write_csv
from bakeoff.study.loading import find_study, validate
from bakeoff.study.schema import Reading


def main(arguments: Namespace) -> None:
    path = find_study(arguments.study)
    plan = plan_as_it_ran(path)
    _check_files(arguments, plan, path)
    chosen = choose(current_scores(plan, arguments.study), arguments.dataset, arguments.model)
    model = final_model(plan, arguments.study, chosen)
    reading = _reading(model.schema.reading, arguments)
    try:
        expected = [feature.column for feature in model.schema.features]
        raw = read_table(arguments.table, arguments.table.name, reading, expected)
        predictions, notes = model.score_table(raw, reading)
    except BakeoffError as error:
        raise with_options(error, arguments) from error
    given = raw.cells.rename(columns={name: f"{name} (input)" for name in predictions})
    write_csv(arguments.output, given.join(predictions))
    if model.cutoff is not None:
        flagged = predictions.predicted == (positive := model.schema.classes[1])
        notes.append(
            f"{positive!r} is predicted from a probability of {model.cutoff:.3g}, which is "
            f"{flagged.sum():,} of these rows ({flagged.mean():.0%}). To flag more or fewer, sort "
            "by the probability, or set the model's `cutoff`."
        )
    why = "" if arguments.model else ", the recommended model"
    scored = f"Scored {w.count(len(given), 'row')} with {chosen.name}{why}: {arguments.output}"
    print(*filter(None, [*raw.notes, *notes, chosen.reason, scored]), sep="\n")


def _check_files(arguments: Namespace, plan: Plan, study: Path) -> None:
    sources = [Path(s.location) for dataset in plan.study.datasets.values() for s in dataset.source]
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
