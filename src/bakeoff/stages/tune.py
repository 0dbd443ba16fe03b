"""Every candidate's fold scores for one tuple, and the winners."""

from pathlib import Path

import joblib
import numpy as np

from bakeoff.data.splitting import Split, load_splits
from bakeoff.data.table import Table
from bakeoff.files import Json, write_json
from bakeoff.scoring.predictions import Predictions
from bakeoff.search.store import Store, save_predictions
from bakeoff.search.tuning import Trial
from bakeoff.stages.job import Job


def run(job: Job) -> None:
    table, splits = Table.load(job.inputs["table"]), load_splits(job.inputs["split"])
    trial = Trial(table, job.spec, job.threads)
    # Keyed by content, so an edit that leaves these rows as they were refits nothing.
    content = joblib.hash((table.X, table.y, table.categorical, trial.steps, job.spec["fit"]))
    adjusted = trial.is_adjusted()
    searches: list[list[Json]] = []
    validation: dict[str, Predictions] = {}
    fitted, seconds = 0, 0.0
    for at, split in enumerate(splits):
        if at and len(trial.points) == 1 and not adjusted:  # nothing is left to choose
            searches.append(searches[0])
            continue
        store = Store(Path(job.spec["store"]) / _fingerprint(content, split), trial.n_classes)
        record, predictions = trial.tune(split, store)
        fitted += store.fitted
        if not at:
            main = record
        seconds += sum(c["seconds"] for c in record["candidates"]) / len(
            job.spec["model"]["calibration"]
        )
        winners = [record["winners"][metric] for metric in job.spec["metrics"]]
        searches.append(
            [
                {key: record["candidates"][w][key] for key in ("params", "calibration")}
                for w in winners
            ]
        )
        if adjusted or not at:
            validation |= {f"{at}.{place}": predictions[w] for place, w in enumerate(winners)}
    print(f"Candidates fitted: {fitted}. Any others were stored.")
    save_predictions(job.outputs["validation"], validation, {})
    write_json(
        job.outputs["search"],
        {"status": "ok", **main, "choices": searches, "seconds": seconds},
    )


def _fingerprint(content: str, split: Split) -> str:
    folds = [np.asarray(rows) for fold in split.folds for rows in fold]
    return str(joblib.hash((content, split.train, folds)))[:16]
