"""The winner's training, out-of-fold and test predictions for one tuple."""

import numpy as np
from joblib import Parallel, delayed

from bakeoff.analysis.stored import Block, write_blocks
from bakeoff.data.splitting import Split, load_splits
from bakeoff.data.table import Table
from bakeoff.files import Json, canonical, read_json, write_json
from bakeoff.scoring import metrics
from bakeoff.scoring.predictions import Predictions, concatenate
from bakeoff.search.evaluating import Refit, fitting_rows, probed_columns, probed_rows, refit
from bakeoff.search.store import load_predictions
from bakeoff.search.tuning import Trial
from bakeoff.stages.job import Job


def run(job: Job) -> None:
    search = read_json(job.inputs["search"])
    if search["status"] != "ok":
        job.outputs["predictions"].touch()
        write_json(job.outputs["result"], search)
        return
    table, splits = Table.load(job.inputs["table"]), load_splits(job.inputs["split"])
    trial = Trial(table, job.spec)
    validation, _ = load_predictions(job.inputs["validation"], trial.n_classes)
    # Metrics that chose alike on every split share one set of predictions.
    histories = [canonical(history) for history in zip(*search["choices"], strict=True)]
    places = sorted({histories.index(history) for history in histories})
    chosen = probed_rows(trial, splits)
    probes = [split.test[np.isin(split.test, chosen)] for split in splits]
    refits = Parallel(job.threads if len(splits) > 1 else 1)(
        delayed(refit)(
            trial,
            split,
            [search["choices"][at][place] for place in places],
            [validation.get(f"{at}.{place}") for place in places],
            probes[at],
            is_main=not at,
        )
        for at, split in enumerate(splits)
    )
    blocks, winners = [], []
    for winner, place in enumerate(places):
        own = [each[winner] for each in refits]
        choice = search["choices"][0][place]
        blocks += _blocks(trial, splits, own, validation[f"0.{place}"], choice, winner)
        winners.append(
            choice | {"cutoff": own[0].threshold, "converged": all(r.converged for r in own)}
        )
    write_blocks(job.outputs["predictions"], blocks, table.classes)
    primary = [each[0] for each in refits]
    result = {
        "status": "ok",
        "winners": winners,
        "winner_of": {
            m: places.index(histories.index(h))
            for m, h in zip(job.spec["metrics"], histories, strict=True)
        },
        "candidates": search["candidates"],
        "search_seconds": search["seconds"],
        "refit_seconds": sum(each.seconds for each in primary),
        "importance": _importance(trial, primary, probes),
        "coefficients": _coefficients(table, primary[0], job.spec["model"], winners[0]),
    }
    write_json(job.outputs["result"], result)


def _blocks(
    trial: Trial,
    splits: list[Split],
    refits: list[Refit],
    raw: Predictions,
    choice: Json,
    winner: int,
) -> list[Block]:
    table, main = trial.table, splits[0]

    def block(part: str, fold: int, rows: np.ndarray, predictions: Predictions) -> Block:
        return Block(winner, part, fold, table.rows[rows], table.y[rows], predictions)

    held = [main.train[rows] for _, rows in main.folds]
    truth, sizes = table.y[np.concatenate(held)], [len(rows) for rows in held]
    folds = trial.adjusted_folds(raw, truth, sizes, choice["calibration"])
    blocks = [block("train", 0, main.train[fitting_rows(trial, main)], refits[0].parts["train"])]
    blocks += [block("val", at, *pair) for at, pair in enumerate(zip(held, folds, strict=True))]
    tested = [(s.test, r.parts["test"]) for s, r in zip(splits, refits, strict=True) if len(s.test)]
    blocks += [block("test", at, *pair) for at, pair in enumerate(tested)]
    if unlabelled := refits[0].parts.get("unlabelled"):
        blocks.append(Block(winner, "unlabelled", 0, table.unlabelled_rows, None, unlabelled))
    return blocks


def _importance(trial: Trial, refits: list[Refit], probes: list[np.ndarray]) -> dict[str, float]:
    """How much worse the test score gets when a column's values are taken from other rows."""
    used = [
        (r.parts["probe"], len(rows)) for r, rows in zip(refits, probes, strict=True) if len(rows)
    ]
    if not used:
        return {}
    metric, names = trial.spec["metrics"][0], probed_columns(trial)
    truth = trial.table.y[np.concatenate(probes)]
    intact, *shuffled = (
        metrics.score(
            metric, concatenate([p.take(slice(at * n, (at + 1) * n)) for p, n in used]), truth
        )
        for at in range(len(names) + 1)
    )
    return {
        name: metrics.direction(metric) * (intact - s)
        for name, s in zip(names, shuffled, strict=True)
    }


def _coefficients(table: Table, fitted: Refit, model: Json, winner: Json) -> dict[str, float]:
    """A linear model's weight for each numeric column; these come first in its input."""
    settings = model["params"] | winner["params"]
    if (
        fitted.coefficients is None
        or len(table.classes) > 2
        or settings.get("pca")
        or settings.get("polynomial")
    ):
        return {}
    names = [feature.name for feature in table.features if feature.kind != "category"]
    return dict(zip(names, np.ravel(fitted.coefficients).tolist(), strict=False))
