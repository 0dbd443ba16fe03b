from pathlib import Path

from bakeoff.data.splitting import load_splits
from bakeoff.data.table import Table
from bakeoff.runner.script import Output, run_script
from bakeoff.study.slices import FitSettings
from bakeoff.tuning.archive import load_outcomes
from bakeoff.tuning.evaluation import assemble, record_failure, refit_winners
from bakeoff.tuning.records import Search
from bakeoff.tuning.search import Tuner
from bakeoff.tuning.trial import Trial


def evaluate(
    settings: FitSettings,
    table: Path,
    split: Path,
    search: Path,
    validation: Path,
    predictions: Output,
    result: Output,
    probes: Output,
    external: list[Path] | None = None,
    cache: Path | None = None,
    threads: int = 1,
) -> None:
    """Refit a tuple's winners, and store their training, validation and test predictions."""
    searched = Search.read(search)
    if searched.error:
        record_failure(searched.error, predictions, result, probes)
        return
    trial = Trial(Table.load(table), settings, threads)
    held_out = {
        name: outcome.predictions[0]
        for name, outcome in load_outcomes(validation, trial.n_classes).items()
    }
    splits, others = load_splits(split), [Table.load(path) for path in external or []]
    refits = refit_winners(Tuner(trial, cache), splits, searched, held_out, others)
    assemble(trial, splits, searched, held_out, others, refits).save(predictions, result, probes)


if __name__ == "__main__":
    run_script(evaluate, record_failure)
