"""The stored tuples of a study, read as typed values and only when they are needed."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path

from bakeoff.analysis.fold_scores import scored_together
from bakeoff.analysis.paired import Resample
from bakeoff.analysis.record import StudyRecord
from bakeoff.scoring.stored import Block, read_blocks
from bakeoff.study.partition import Partition
from bakeoff.tuning.records import Result

_read_blocks = lru_cache(maxsize=64)(lambda path, _: read_blocks(path))


@dataclass(eq=False)
class Run:
    """One tuple that finished."""

    dataset: str
    partition: Partition
    seed: int
    model: str
    predictions_path: Path
    result_path: Path

    def __post_init__(self) -> None:
        self._resamples: dict[str, list[Resample]] = {}

    @cached_property
    def result(self) -> Result:
        return Result.read(self.result_path)

    @property
    def blocks(self) -> list[Block]:
        return _read_blocks(self.predictions_path, self)

    def resamples(self, metric: str) -> list[Resample]:
        if metric not in self._resamples:
            part = self.partition.reported_part
            folds = scored_together(self.blocks, self.result, metric, part, self.partition)
            self._resamples[metric] = [Resample.of(metric, *fold) for fold in folds]
        return self._resamples[metric]


def finished_runs(record: StudyRecord, folder: Path) -> dict[tuple[str, Partition, str], list[Run]]:
    """By data set, partition and model, in the order of the seeds."""
    partitions = {str(each): each for each in record.study.partitions}
    failed = {(f.dataset, f.partition, f.seed, f.model) for f in record.failures}
    found = defaultdict(list)
    for t in record.tuples:
        if (t.dataset, t.partition, t.seed, t.model) not in failed:
            partition = partitions[t.partition]
            run = Run(
                t.dataset, partition, t.seed, t.model, folder / t.predictions, folder / t.result
            )
            found[t.dataset, partition, t.model].append(run)
    return dict(found)
