"""Every reported score of one tuple, and of the baseline, from stored predictions."""

from collections import defaultdict
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from bakeoff.scoring import metrics
from bakeoff.scoring.predictions import Predictions, from_probabilities
from bakeoff.scoring.stored import Block, pooled
from bakeoff.study.partition import Partition, Scheme
from bakeoff.tuning.records import Result

PARTS = ("train", "val", "test")


class FoldScore(NamedTuple):
    metric: str
    part: str
    fold: int
    score: float
    rows: int
    training_rows: int


def scored_together(
    blocks: list[Block], result: Result, metric: str, part: str, partition: Partition
) -> list[tuple[list[Block], int]]:
    """The blocks behind each of a part's scores, and the number of rows that they trained on."""
    winner = result.winner_of.get(metric, 0)
    own = [block for block in blocks if (block.winner, block.part) == (winner, part)]
    sizes = {
        "train": [len(block.rows) for block in own],
        "val": result.validation_rows,
        "test": [fold.training_rows for fold in result.test_folds],
    }[part]
    if partition.scheme is Scheme.LEAVE_ONE_OUT and part == "test":
        return [(own, round(np.mean(sizes)))]
    return [([block], size) for block, size in zip(own, sizes, strict=True)]


def fold_scores(
    blocks: list[Block], result: Result, names: list[str], partition: Partition
) -> list[FoldScore]:
    """One per metric, part and fold. Leave-one-out is scored once, over all its rows."""
    parts = ["val"] if partition.scheme is Scheme.ALL else PARTS
    scores = []
    for metric in names:
        for part in parts:
            folds = scored_together(blocks, result, metric, part, partition)
            for fold, (members, n_trained) in enumerate(folds):
                predictions, truth = pooled(members)
                score = score_if_defined(metric, predictions, truth)
                scores.append(FoldScore(metric, part, fold, score, len(truth), n_trained))
    return scores


def score_if_defined(metric: str, predictions: Predictions, truth: np.ndarray) -> float:
    try:
        return metrics.score(metric, predictions, truth)
    except AttributeError, ValueError:  # such as AUROC for a model that only gives labels
        return np.nan


def baseline_scores(
    blocks: list[Block], result: Result, names: list[str], partition: Partition
) -> list[FoldScore]:
    """Of predicting the class shares, or the mean, of each fold's own training rows."""
    first = [block for block in blocks if block.winner == 0 and block.truth is not None]
    predictions, truth = pooled(
        [block for block in first if block.part == ("train" if result.test_folds else "val")]
    )
    classes = predictions.classes_
    n_classes = 0 if classes is None else len(classes)
    overall = np.bincount(truth, minlength=n_classes) / len(truth) if n_classes else [truth.mean()]
    by_fold: dict[str, list[Any]] = {
        "train": [overall],
        "val": result.validation_baselines,
        "test": [fold.baseline for fold in result.test_folds],
    }

    def constant(block: Block, is_ranked: bool) -> Block:
        # Pooled folds that differ in their constants would seem to rank the rows, and wrongly.
        values = np.tile(
            overall if is_ranked else by_fold[block.part][block.fold], (len(block.rows), 1)
        )
        if classes is None:
            return replace(block, predictions=Predictions({"predict": values[:, 0]}))
        return replace(block, predictions=from_probabilities(values, classes))

    plain = result.model_copy(update={"winner_of": {}})
    return [
        score
        for name in names
        for is_ranked in [metrics.needs(name, min(n_classes, 2)) == "scores"]
        for score in fold_scores([constant(b, is_ranked) for b in first], plain, [name], partition)
    ]


def means(scores: list[FoldScore]) -> dict[str, float]:
    """Over folds, under the names of runs.csv's columns."""
    by_column = defaultdict(list)
    for each in scores:
        by_column[f"{each.part}_{each.metric}"].append(each.score)
    return {column: metrics.mean(values) for column, values in by_column.items()}
