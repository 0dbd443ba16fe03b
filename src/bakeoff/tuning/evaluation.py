"""A tuple's stored predictions and result, from its winners' refits."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy.stats import rankdata

from bakeoff.data.splitting import Split, fitting_rows
from bakeoff.data.table import Table
from bakeoff.scoring.predictions import Outcome, Predictions, concatenate
from bakeoff.scoring.stored import Block, write_blocks
from bakeoff.tuning.archive import save_outcomes
from bakeoff.tuning.importance import by_column, coefficients, donors, importance, probed_rows
from bakeoff.tuning.records import Choice, Result, Search, TestFold, Winner
from bakeoff.tuning.refit import Refit, refit
from bakeoff.tuning.search import Tuner
from bakeoff.tuning.trial import Trial

# A lone test set of later rows is cut into this many periods, whose scores show its noise.
_PERIODS = 10


@dataclass
class Evaluation:
    blocks: list[Block]
    result: Result
    # By split, the first winner's predictions for the rows that measure importance.
    probes: dict[str, Predictions]
    classes: list[str]

    def save(self, predictions: Path, result: Path, probes: Path) -> None:
        write_blocks(predictions, self.blocks, self.classes)
        save_outcomes(probes, {name: Outcome([said]) for name, said in self.probes.items()})
        self.result.write(result)


def _distinct_places(search: Search) -> tuple[list[int], list[int]]:
    """Metrics that chose alike on every split share one set of predictions.

    Returns the places of the first of each kind, and for each metric which of those it is.
    """
    histories = [[c.identity for c in history] for history in zip(*search.choices, strict=True)]
    firsts = [histories.index(history) for history in histories]
    places = sorted(set(firsts))
    return places, [places.index(first) for first in firsts]


def refit_winners(
    tuner: Tuner,
    splits: list[Split],
    search: Search,
    held_out: dict[str, Predictions],
    external: list[Table],
) -> list[list[Refit]]:
    """`held_out` has validation predictions by "split.metric", both as places."""
    table, places = tuner.trial.table, _distinct_places(search)[0]
    probes = probed_rows(tuner.trial, splits)

    def queries(at: int, split: Split) -> list[tuple[str, pd.DataFrame]]:
        tested = [("test", X) for X in (table.X.take(split.test), *(each.X for each in external))]
        if at:
            return tested
        is_tested = len(splits) > 1 or len(split.test) or external
        trained = table.X.take(split.train[fitting_rows(split)] if is_tested else [])
        return [*tested, ("train", trained), ("unlabelled", table.unlabelled)]

    return list(
        Parallel(tuner.trial.threads if len(splits) > 1 else 1)(
            delayed(refit)(
                tuner,
                split,
                [(search.choices[at][place], held_out[f"{at}.{place}"]) for place in places],
                queries(at, split),
                probes[at],
            )
            for at, split in enumerate(splits)
        )
    )


def assemble(
    trial: Trial,
    splits: list[Split],
    search: Search,
    held_out: dict[str, Predictions],
    external: list[Table],
    refits: list[list[Refit]],
) -> Evaluation:
    table, main = trial.table, splits[0]
    places, winner_of = _distinct_places(search)
    blocks, winners = [], []
    for winner, place in enumerate(places):
        own, choice = [each[winner] for each in refits], search.choices[0][place]
        blocks += _blocks(trial, splits, external, own, held_out[f"0.{place}"], choice, winner)
        converged = all(each.converged for each in own)
        winners.append(Winner(**dict(choice), cutoff=own[0].threshold, converged=converged))
    primary = [each[0] for each in refits]
    probes = {
        str(at): said for at, each in enumerate(primary) for said in each.parts.get("probe", [])
    }
    probed = [
        (split, rows)
        for split, rows in zip(splits, probed_rows(trial, splits), strict=True)
        if len(rows)
    ]
    rows = [row for _, own in probed for row in own.tolist()]
    result = Result(
        probed_rows=rows,
        donors=[row for split, own in probed for row in donors(trial, split, own).tolist()],
        faults=search.faults,
        winners=winners,
        winner_of=dict(zip(trial.settings.metrics, winner_of, strict=True)),
        candidates=search.candidates,
        test_folds=[
            TestFold(
                training_rows=len(fitting_rows(split)),
                validation_score=score,
                baseline=_baseline(table, split.train[fitting_rows(split)]),
            )
            for split, score in zip(splits, search.validation_scores, strict=True)
            for _ in range(len(external) or bool(len(split.test)))
        ],
        validation_rows=[len(fit) for fit, _ in main.folds],
        validation_baselines=[_baseline(table, main.train[fit]) for fit, _ in main.folds],
        flagged_share=_flagged_share(blocks) if trial.n_classes == 2 else None,
        search_seconds=search.seconds,
        refit_seconds=sum(each.seconds for each in primary),
        importance=importance(trial, by_column(list(probes.values()), len(table.features)), rows),
        coefficients=coefficients(trial, main, primary[0].coefficients, winners[0].params),
    )
    return Evaluation(blocks, result, probes, table.classes)


def record_failure(cause: str, predictions: Path, result: Path, probes: Path) -> None:
    Evaluation([], Result(status="failed", error=cause), {}, []).save(predictions, result, probes)


def _baseline(table: Table, rows: np.ndarray) -> list[float]:
    if not table.classes:
        return [table.y[rows].mean()]
    return list(np.bincount(table.y[rows], minlength=len(table.classes)) / len(rows))


def _flagged_share(blocks: list[Block]) -> float:
    test, val = ([b for b in blocks if (b.winner, b.part) == (0, part)] for part in ("test", "val"))
    return float(concatenate([b.predictions for b in test or val]).responses["predict"].mean())


def _units(table: Table, rows: np.ndarray, fold: int, n_folds: int) -> np.ndarray | None:
    """Codes for the rows whose errors go together."""
    if not len(table.times):
        return table.groups[rows] if len(table.groups) else None
    if n_folds > 2:
        return np.full(len(rows), fold)
    return np.asarray(
        fold * _PERIODS + (rankdata(table.times[rows], "min") - 1) * _PERIODS // len(rows)
    )


def _blocks(
    trial: Trial,
    splits: list[Split],
    external: list[Table],
    refits: list[Refit],
    raw: Predictions,
    choice: Choice,
    winner: int,
) -> list[Block]:
    table, main = trial.table, splits[0]
    held = [main.train[rows] for _, rows in main.folds]
    truth, sizes = table.y[np.concatenate(held)], [len(rows) for rows in held]
    validated = trial.adjusted_folds(raw, truth, sizes, choice.calibration)
    tested = [(table, split.test) for split in splits if len(split.test)]
    tested += [(other, np.arange(len(other.y))) for other in external]
    parts = {
        "train": ([(table, main.train[fitting_rows(main)])], refits[0].parts.get("train", [])),
        "val": ([(table, rows) for rows in held], validated),
        "test": (tested, [said for each in refits for said in each.parts.get("test", [])]),
    }
    blocks = [
        Block(winner, part, at, own.rows[rows], own.y[rows], said, _units(own, rows, at, len(sets)))
        for part, (sets, predictions) in parts.items()
        for at, ((own, rows), said) in enumerate(zip(sets, predictions, strict=False))
    ]
    for said in refits[0].parts.get("unlabelled", []):
        blocks.append(
            Block(winner, "unlabelled", 0, np.asarray(table.unlabelled.index), None, said)
        )
    return blocks
