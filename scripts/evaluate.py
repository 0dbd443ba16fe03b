from pathlib import Path

from bakeoff.data.splitting import load_splits
from bakeoff.data.table import Table
from bakeoff.runner.script import Output, run_script
from bakeoff.scoring.stored import write_blocks
from bakeoff.study.slices import FitSettings
from bakeoff.tuning.archive import load_outcomes
from bakeoff.tuning.evaluation import evaluate_winners
from bakeoff.tuning.records import Result, Search
from bakeoff.tuning.trial import Trial


def evaluate(
    settings: FitSettings,
    table: Path,
    split: Path,
    search: Path,
    validation: Path,
    predictions: Output,
    result: Output,
    threads: int = 1,
) -> None:
    """Refit a tuple's winners, and store their training, validation and test predictions."""
    searched = Search.read(search)
    if searched.error:
        record_failure(searched.error, predictions, result)
        return
    trial = Trial(Table.load(table), settings, threads)
    held_out = {
        name: outcome.predictions[0]
        for name, outcome in load_outcomes(validation, trial.n_classes).items()
    }
    blocks, record = evaluate_winners(trial, load_splits(split), searched, held_out)
    write_blocks(predictions, blocks, trial.table.classes)
    record.write(result)


def record_failure(cause: str, predictions: Path, result: Path) -> None:
    write_blocks(predictions, [], [])
    Result(status="failed", error=cause).write(result)


if __name__ == "__main__":
    run_script(evaluate, record_failure)
