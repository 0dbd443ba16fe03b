import warnings
from pathlib import Path

from bakeoff.accelerate.cross_validation import AccelerationWarning
from bakeoff.data.splitting import load_splits
from bakeoff.data.table import Table
from bakeoff.runner.script import Output, run_script
from bakeoff.scoring.metrics import mean
from bakeoff.scoring.predictions import Outcome
from bakeoff.study.slices import FitSettings
from bakeoff.tuning.archive import save_outcomes
from bakeoff.tuning.records import Choice, Search
from bakeoff.tuning.search import Tuner
from bakeoff.tuning.trial import Trial


def tune(
    settings: FitSettings,
    table: Path,
    split: Path,
    search: Output,
    validation: Output,
    cache: Path | None = None,
    threads: int = 1,
) -> None:
    """Score every candidate on the tuning folds of each split, and pick the winners."""
    tuner = Tuner(Trial(Table.load(table), settings, threads), cache)
    choices, scores, seconds = [], [], 0.0
    predictions: dict[str, Outcome] = {}
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", AccelerationWarning)
        for at, each in enumerate(load_splits(split)):
            tuned = tuner.tune(each)
            winners = [tuned.winners[metric] for metric in settings.metrics]
            choices.append([Choice(params=w.params, calibration=w.calibration) for w, _ in winners])
            scores.append(mean(winners[0][0].scores[settings.metrics[0]]))
            seconds += sum(c.seconds for c in tuned.candidates) / len(settings.model.calibration)
            if not at:
                candidates = tuned.candidates
            for place, (winner, outcome) in enumerate(winners):
                predictions[f"{at}.{place}"] = outcome
                predictions[f"{at}.{place}.adjusted"] = tuner.adjusted(each, winner, outcome)
    print(*dict.fromkeys(f"{each.category.__name__}: {each.message}" for each in caught), sep="\n")
    print(f"Candidates fitted: {tuner.n_fitted}. Any others were stored.")
    faults = {
        str(each.message) for each in caught if issubclass(each.category, AccelerationWarning)
    }
    save_outcomes(validation, predictions)
    Search(
        candidates=candidates,
        choices=choices,
        validation_scores=scores,
        seconds=seconds,
        cached_in=list(dict.fromkeys(tuner.cached_in)),
        faults=sorted(faults),
    ).write(search)


def record_failure(cause: str, search: Path, validation: Path) -> None:
    save_outcomes(validation, {})
    Search(status="failed", error=cause).write(search)


if __name__ == "__main__":
    run_script(tune, record_failure)
