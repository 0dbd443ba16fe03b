"""How often two equally good models are called different: python -m benchmarks.false_alarms

Each simulated study draws 300 rows with two sets of five equally informative columns, and compares
a nearest-centroid classifier on one set with the same on the other, over 80/20 splits.
"""

import numpy as np
from scipy import stats

from bakeoff.analysis import paired

ROWS, TRAIN, STUDIES = 300, 240, 1000


def false_alarms(seeds: int) -> tuple[float, float]:
    """The share of studies with p < 0.05, under the corrected and the plain paired t-test."""
    random = np.random.default_rng(0)
    corrected = plain = 0
    for _ in range(STUDIES):
        y = np.arange(ROWS) % 2
        X = random.normal(size=(2, ROWS, 5)) + 0.5 * y[:, None]
        differences = np.empty(seeds)
        for seed in range(seeds):
            train, test = np.split(random.permutation(ROWS), [TRAIN])
            centres = [X[:, train[y[train] == c]].mean(axis=1, keepdims=True) for c in (0, 1)]
            guess = np.argmin(
                [((X[:, test] - centre) ** 2).sum(axis=2) for centre in centres], axis=0
            )
            differences[seed] = np.subtract(*(guess == y[test]).mean(axis=1))
        if result := paired.compare(differences, (ROWS - TRAIN) / TRAIN, 0.01):
            corrected += result.p < 0.05
            plain += stats.ttest_1samp(differences, 0).pvalue < 0.05
    return corrected / STUDIES, plain / STUDIES


if __name__ == "__main__":
    for count in (3, 5, 10, 30):
        print("{} seeds: corrected {:.1%}, plain {:.1%}".format(count, *false_alarms(count)))
