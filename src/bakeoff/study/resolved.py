"""A study with every default stated: what jobs and reports work from."""

from math import prod
from typing import Any, Literal

from bakeoff.records import Record
from bakeoff.study.partition import PartitionField
from bakeoff.study.schema import (
    AS_IS,
    Calibration,
    Dataset,
    Download,
    PipelineStep,
    Published,
    Reaching,
    Task,
)

# Hyperparameters by name. Only the estimator knows their types.
Params = dict[str, Any]


class Estimator(Record):
    """All that decides one candidate's fit, apart from the candidate's own hyperparameters."""

    estimator: str
    params: Params
    scale: bool
    scale_target: bool
    steps: list[PipelineStep] = []
    features: Literal["matrix", "native", "frame"] = "matrix"
    stop_early: int | None = None
    average_folds: bool = False

    @property
    def is_linear(self) -> bool:
        return self.estimator.startswith("sklearn.linear_model.")


class ResolvedModel(Estimator):
    grid: list[dict[str, list[Any]]]
    # For each hyperparameter, a list of values or {distribution: [low, high]}.
    random: dict[str, list[Any] | dict[str, list[Any]]]
    budget: int
    adaptive: bool = False
    # The models that an ensemble blends. Any other model has none.
    members: list[str] = []
    calibration: list[Calibration]
    cutoff: float | Literal["tuned", "balanced"] | Reaching | None
    inputs: list[str]
    time_limit: float | None
    resources: dict[str, int | str] = {}
    title: str
    effort: float

    @property
    def n_candidates(self) -> int:
        points = sum(prod(map(len, grid.values())) for grid in self.grid)
        return points * self.budget if self.random else points


class ResolvedDataset(Dataset):
    """A data set, or one variant of it with the overlay applied."""

    base: str
    variant: str | None = None

    @property
    def is_as_is(self) -> bool:
        return self.variant == AS_IS


class Publication(Published):
    # The settings in which this study differs from the one that the figures go with.
    departures: list[str] = []


class WriteUp(Record):
    """The authors' own words."""

    title: str | None
    subtitle: str | None
    authors: list[str]
    abstract: str | None
    introduction: str | None
    discussion: str | None
    conclusion: str | None
    references: list[str]
    description: str | None


class ResolvedStudy(WriteUp):
    name: str
    format: int
    datasets: dict[str, ResolvedDataset]
    models: dict[str, ResolvedModel]
    # Why each optional model that is not installed was left out.
    skipped: dict[str, str]
    partitions: list[PartitionField]
    seeds: list[int]
    folds: int
    validation: float | None
    task: Task
    metric: str
    # The tuning metric first.
    metrics: list[str]
    select: Literal["metric", "each_metric"]
    calibration: list[Calibration]
    scaling: Literal["fold", "split"]
    search: Literal["fast", "plain"]
    negligible: float | None
    focus: str | None
    download: Download
    templates: str | None
    published: Publication | None

    @property
    def selecting_metrics(self) -> list[str]:
        """The metrics that choose a winner."""
        return self.metrics if self.select == "each_metric" else [self.metric]

    def variants_of(self, base: str) -> list[str]:
        """The names under which one table is run."""
        return [name for name, dataset in self.datasets.items() if dataset.base == base]
