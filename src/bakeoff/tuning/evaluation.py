"""A tuple's stored predictions and result, from its winners' refits."""

import numpy as np
from joblib import Parallel, delayed
from scipy.stats import rankdata

from bakeoff.data.splitting import Split
from bakeoff.data.table import Table
from bakeoff.scoring.predictions import Predictions, concatenate
from bakeoff.scoring.stored import Block
from bakeoff.tuning.importance import coefficients, importance, probed_rows
from bakeoff.tuning.records import Choice, Result, Search, TestFold, Winner
from bakeoff.tuning.refit import Refit, fitting_rows, refit
from bakeoff.tuning.trial import Trial

# A lone test set of later rows is cut into this many periods, whose scores show its noise.
_PERIODS = 10


def evaluate_winners(
    trial: Trial, splits: list[Split], search: Search, held_out: dict[str, Predictions]
) -> tuple[list[Block], Result]:
    """`held_out` has validation predictions by "split.metric", both as places."""
    table, main = trial.table, splits[0]
    # Metrics that chose alike on every split share one set of predictions.
    histories = [[c.identity for c in history] for history in zip(*search.choices, strict=True)]
    places = sorted({histories.index(history) for history in histories})
    probes = probed_rows(trial, splits)
    refits: list[list[Refit]] = Parallel(trial.threads if len(splits) > 1 else 1)(
        delayed(refit)(
            trial,
            split,
            [(search.choices[at][place], held_out.get(f"{at}.{place}")) for place in places],
            probes[at],
            is_main=not at,
        )
        for at, split in enumerate(splits)
    )
    blocks, winners = [], []
    for winner, place in enumerate(places):
        own, choice = [each[winner] for each in refits], search.choices[0][place]
        blocks += _blocks(trial, splits, own, held_out[f"0.{place}"], choice, winner)
        converged = all(each.outcome.converged for each in own)
        winners.append(Winner(**dict(choice), cutoff=own[0].threshold, converged=converged))
    primary = [each[0] for each in refits]
    result = Result(
        faults=search.faults,
        winners=winners,
        winner_of={
            metric: places.index(histories.index(history))
            for metric, history in zip(trial.settings.metrics, histories, strict=True)
        },
        candidates=search.candidates,
        test_folds=[
            TestFold(
                training_rows=len(fitting_rows(split)),
                validation_score=score,
                baseline=_baseline(table, split.train[fitting_rows(split)]),
            )
            for split, score in zip(splits, search.validation_scores, strict=True)
            if len(split.test)
        ],
        validation_rows=[len(fit) for fit, _ in main.folds],
        validation_baselines=[_baseline(table, main.train[fit]) for fit, _ in main.folds],
        flagged_share=_flagged_share(blocks) if trial.n_classes == 2 else None,
        search_seconds=search.seconds,
        refit_seconds=sum(each.outcome.seconds for each in primary),
        importance=importance(
            trial,
            [
                (r.parts["probe"], rows)
                for r, rows in zip(primary, probes, strict=True)
                if len(rows)
            ],
        ),
        coefficients=coefficients(trial, primary[0].outcome.coefficients, winners[0].params),
    )
    return blocks, result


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
    refits: list[Refit],
    raw: Predictions,
    choice: Choice,
    winner: int,
) -> list[Block]:
    table, main = trial.table, splits[0]
    held = [main.train[rows] for _, rows in main.folds]
    truth, sizes = table.y[np.concatenate(held)], [len(rows) for rows in held]
    parts = {
        "train": [(main.train[fitting_rows(main)], refits[0].parts["train"])],
        "val": list(
            zip(held, trial.adjusted_folds(raw, truth, sizes, choice.calibration), strict=True)
        ),
        "test": [
            (s.test, r.parts["test"]) for s, r in zip(splits, refits, strict=True) if len(s.test)
        ],
    }
    blocks = [
        Block(
            winner,
            part,
            at,
            table.rows[rows],
            table.y[rows],
            said,
            _units(table, rows, at, len(folds)),
        )
        for part, folds in parts.items()
        for at, (rows, said) in enumerate(folds)
    ]
    if unlabelled := refits[0].parts.get("unlabelled"):
        rows = np.asarray(table.unlabelled.index)
        blocks.append(Block(winner, "unlabelled", 0, rows, None, unlabelled))
    return blocks
