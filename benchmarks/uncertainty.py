"""False alarms, coverage and power in simulated studies: python -m benchmarks.uncertainty

A study has 300 rows with two sets of five columns, and compares least squares on one set with the
same on the other. The sets are equally informative, or with `lead` the first is more so. Grouped
rows come in 60 groups of five that share most of their columns' values and of their noise.
"""

from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy import stats

from bakeoff.analysis import paired
from bakeoff.scoring import metrics
from bakeoff.scoring.predictions import Predictions, from_probabilities
from bakeoff.scoring.stored import Block

ROWS, GROUP, FRESH_ROWS = 300, 5, 2000
DESIGNS = ("3 seeds", "1 seed", "cv5")


@dataclass
class Rates:
    # The share of studies with p < 0.05, by Bakeoff's test and by Nadeau and Bengio's alone.
    called: float
    called_between: float
    # The share in which the interval holds the first model's score on fresh rows.
    covered: float


def _table(random, n_rows, size, metric, lead):
    def draw(*shape):
        shared = random.normal(size=(*shape, n_rows // size)).repeat(size, axis=-1)
        return 0.8 * shared + 0.6 * random.normal(size=(*shape, n_rows))

    X = draw(2, 5)
    y = (
        (0.52 if lead else 0.4) * X[0].sum(axis=0)
        + (0.3 if lead else 0.4) * X[1].sum(axis=0)
        + draw()
    )
    X = np.concatenate([X, np.ones((2, 1, n_rows))], axis=1).transpose(0, 2, 1)
    return X, y if metric == "rmse" else (y > 0).astype(int)


def _predictions(values, metric):
    if metric == "rmse":
        return Predictions({"predict": values})
    chances = 1 / (1 + np.exp(2 - 4 * values))
    return from_probabilities(np.column_stack([1 - chances, chances]), np.arange(2))


def _test_sets(random, units, design):
    n_units = units.max() + 1
    if design == "cv5":
        folds = random.permutation(n_units)[units] % 5
        return [folds == fold for fold in range(5)]
    return [random.permutation(n_units)[units] % 5 == 0 for _ in range(int(design.split()[0]))]


def simulate(metric, grouped, design, lead, n_studies=1000):
    random, size = np.random.default_rng(0), GROUP if grouped else 1
    units, found = np.arange(ROWS) // size, []
    for _ in range(n_studies):
        X, y = _table(random, ROWS, size, metric, lead)
        fresh_X, fresh_y = _table(random, FRESH_ROWS, 1, metric, lead)
        resamples, fresh = ([], []), []
        for test, model in product(_test_sets(random, units, design), (0, 1)):
            weights = np.linalg.lstsq(X[model][~test], y[~test])[0]
            said = _predictions(X[model][test] @ weights, metric)
            block = Block(0, "test", 0, np.flatnonzero(test), y[test], said, units[test])
            resamples[model].append(paired.Resample.of(metric, [block], (~test).sum()))
            if not model:
                fresh.append(
                    metrics.score(metric, _predictions(fresh_X[0] @ weights, metric), fresh_y)
                )
        gaps = paired.differences(*resamples)
        low, high = paired.estimate(resamples[0]).score_interval(metric)
        p = paired.estimate(gaps).compare(1, 0).p
        found.append(
            [p < 0.05, _between([g.score for g in gaps]) < 0.05, low <= np.mean(fresh) <= high]
        )
    return Rates(*np.mean(found, axis=0))


def _between(gaps):
    if len(gaps) < 3 or not np.ptp(gaps):
        return 1
    error = np.sqrt(np.var(gaps, ddof=1) * (1 / len(gaps) + 1 / 4))
    return 2 * stats.t.sf(abs(np.mean(gaps)) / error, len(gaps) - 1)


if __name__ == "__main__":
    print("| Design | Metric | Rows | False alarms | Coverage | Lead found | Between sets alone |")
    for design, metric, grouped in product(DESIGNS, ("accuracy", "roc_auc", "rmse"), (False, True)):
        equal, ahead = (
            simulate(metric, grouped, design, False),
            simulate(metric, grouped, design, True, 500),
        )
        rates = (equal.called, equal.covered, ahead.called, ahead.called_between)
        cells = [
            design,
            metric,
            "grouped" if grouped else "independent",
            *map("{:.1%}".format, rates),
        ]
        print(f"| {' | '.join(cells)} |", flush=True)
