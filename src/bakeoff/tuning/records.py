"""What the tune and evaluate rules store about a tuple, beside its predictions."""

from typing import Literal

from bakeoff.files import canonical
from bakeoff.records import Record
from bakeoff.study.resolved import Params
from bakeoff.study.schema import Calibration


class Choice(Record):
    params: Params
    calibration: Calibration

    @property
    def identity(self) -> str:
        return canonical([self.params, self.calibration])


class ScoredCandidate(Choice):
    converged: bool = True
    seconds: float = 0
    engine: str = "library"
    # By metric, a score for each fold. Empty if the candidate failed.
    scores: dict[str, list[float]] = {}
    error: str | None = None
    # An adaptive search gave it up after one fold.
    dropped: bool = False


class Winner(Choice):
    cutoff: float | None
    converged: bool


class Attempt(Record):
    status: Literal["ok", "failed"] = "ok"
    error: str | None = None
    # Shortcuts that failed, so that the library had to do their work.
    faults: list[str] = []


class Search(Attempt):
    # Those of the first split.
    candidates: list[ScoredCandidate] = []
    # For each split, the winner under each selecting metric.
    choices: list[list[Choice]] = []
    # For each split, the winner's mean validation score under the tuning metric.
    validation_scores: list[float] = []
    seconds: float = 0
    # The folders of the candidate cache that hold this search's fits.
    cached_in: list[str] = []


class TestFold(Record):
    """What a set of test rows was judged against, all of it from that set's own training rows."""

    training_rows: int
    validation_score: float
    # The class shares, or the mean.
    baseline: list[float]


class Result(Attempt):
    winners: list[Winner] = []
    # By selecting metric, a place in `winners`.
    winner_of: dict[str, int] = {}
    candidates: list[ScoredCandidate] = []
    # For an ensemble, the winner of each model that it blends.
    members: dict[str, Winner] = {}
    test_folds: list[TestFold] = []
    # For each tuning fold of the first split, its number of training rows and their baseline.
    validation_rows: list[int] = []
    validation_baselines: list[list[float]] = []
    # The share of held-out rows that are predicted to be class 1, if there are two.
    flagged_share: float | None = None
    search_seconds: float = 0
    refit_seconds: float = 0
    # As places in the table: the rows that measure importance, and those that lent them values.
    probed_rows: list[int] = []
    donors: list[int] = []
    importance: dict[str, float] = {}
    coefficients: dict[str, float] = {}
