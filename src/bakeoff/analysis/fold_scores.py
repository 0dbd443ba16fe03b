"""Every reported score of one tuple, and of the baseline, from stored predictions."""

from dataclasses import replace

import numpy as np

from bakeoff.analysis.stored import Block, pooled
from bakeoff.files import Json
from bakeoff.scoring import metrics
from bakeoff.scoring.predictions import Predictions, from_probabilities

PARTS = ("train", "val", "test")


def fold_scores(
    blocks: list[Block], names: list[str], winner_of: Json, partition: str
) -> list[Json]:
    """One row per metric, part and fold. Leave-one-out is scored once, over all its rows."""
    rows = []
    for metric in names:
        own = [block for block in blocks if block.winner == winner_of.get(metric, 0)]
        sizes = {part: sum(len(b.rows) for b in own if b.part == part) for part in PARTS}
        for part in ["val"] if partition == "all" else PARTS:
            folds = [[block] for block in own if block.part == part]
            if (partition, part) == ("loo", "test"):
                folds = [[block for (block,) in folds]]
            for fold, members in enumerate(folds):
                predictions, truth = pooled(members)
                # The training set has every row wherever folds are held out of it in turn.
                whole = sizes["train"] > len(truth) and (
                    part == "val" or partition.startswith("cv")
                )
                rows.append(
                    {
                        "metric": metric,
                        "part": part,
                        "fold": fold,
                        "score": _score(metric, predictions, truth),
                        "rows": len(truth),
                        "training_rows": sizes["train"] - whole * len(truth),
                    }
                )
    return rows


def _score(metric: str, predictions: Predictions, truth: np.ndarray) -> float:
    try:
        return metrics.score(metric, predictions, truth)
    except (AttributeError, ValueError):  # such as AUROC for a model that only gives labels
        return np.nan


def baseline(blocks: list[Block]) -> list[Block]:
    """The same rows, predicted by the training rows' class shares or mean."""
    first = [block for block in blocks if block.winner == 0 and block.truth is not None]
    predictions, truth = pooled([block for block in first if block.part == "train"])

    def constant(size: int) -> Predictions:
        if predictions.classes_ is None:
            return Predictions({"predict": np.full(size, truth.mean())})
        shares = np.bincount(truth, minlength=len(predictions.classes_)) / len(truth)
        return from_probabilities(np.tile(shares, (size, 1)), predictions.classes_)

    return [replace(block, predictions=constant(len(block.rows))) for block in first]
