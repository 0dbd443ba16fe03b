"""Rough seconds of fitting, to order jobs, to ask a scheduler for time and to forecast a run."""

from bakeoff.data.summary import Summary
from bakeoff.study.partition import Partition, Scheme
from bakeoff.study.resolved import ResolvedModel, ResolvedStudy

_SECONDS_PER_JOB, _SECONDS_PER_RUN = 0.2, 8


def cells_of(summary: Summary) -> int:
    """A boosted model grows a tree for each class."""
    n_outputs = len(summary.classes) if len(summary.classes) > 2 else 1
    return round(summary.rows * (summary.columns + 5) * n_outputs**0.7)


def search_seconds(
    model: ResolvedModel, partition: Partition, cells: float, n_units: float
) -> float:
    """`n_units` is the number of rows, or of groups if the table has any."""
    repeats = {
        Scheme.SHARE: partition.size,
        Scheme.FOLDS: partition.size,
        Scheme.LEAVE_ONE_OUT: min(2000, n_units),
    }.get(partition.scheme, 1)
    # Boosting has a cost per round that no small table escapes.
    millions = (cells + (40_000 if model.stop_early else 0)) / 1e6
    return _SECONDS_PER_JOB + repeats * model.n_candidates * (0.02 + millions * model.effort)


def study_seconds(study: ResolvedStudy, summary: Summary) -> float:
    """If every data set is like this one."""
    searches = sum(
        search_seconds(model, partition, cells_of(summary), summary.n_groups or summary.rows)
        for model in study.models.values()
        for partition in study.partitions
    )
    return _SECONDS_PER_RUN + 1.15 * searches * len(study.seeds) * len(study.datasets)
