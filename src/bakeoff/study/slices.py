"""The slice of a study that each rule's script is given."""

from typing import Literal

from bakeoff.records import Record
from bakeoff.study.partition import PartitionField
from bakeoff.study.resolved import ResolvedModel, ResolvedStudy
from bakeoff.study.schema import Download, Preparation, Source, Task


class DownloadSettings(Record):
    sources: list[Source]
    patience: Download
    # Where the user can save the table if no source delivers.
    by_hand: str
    # The folder that stored paths are relative to.
    home: str


class PrepareSettings(Record):
    dataset: Preparation
    task: Task


class AuditSettings(Record):
    dataset: Preparation
    # The tuning metric first.
    metrics: list[str]
    has_cutoff: bool
    subgroups: list[str] = []
    # False for an as-is variant, which answers the questions that its data set's audit raised.
    examines: bool


class SplitSettings(Record):
    partition: PartitionField
    seed: int
    folds: int
    validation: float | None


class FitSettings(Record):
    """For the rules that fit a model: tune, evaluate and finalize."""

    model: ResolvedModel
    seed: int
    # The metrics that choose a winner, the tuning metric first.
    metrics: list[str]
    scaling: Literal["fold", "split"]
    search: Literal["fast", "plain"]
    # Of the estimator, its code and its libraries. Cached candidates must have the same.
    fit_fingerprint: str = ""
    # Fit every candidate again, whatever the cache holds.
    refit: bool = False


class FinalizeSettings(FitSettings):
    folds: int
    validation: float | None = None
    # For an ensemble, the settings of each model that it blends.
    members: dict[str, FitSettings] = {}
    # The partition of each result that the job is given.
    partitions: list[PartitionField]


class TupleFiles(Record):
    """A tuple, and its files as paths from the study's results folder."""

    dataset: str
    partition: str
    seed: int
    model: str
    predictions: str
    result: str
    fingerprint: str


class Downloaded(Record):
    raw: str
    origin: str


class DatasetFiles(Record):
    """As paths from the study's results folder. The last three are by test table."""

    source: Downloaded
    table: str
    audit: str
    externals: dict[str, str]
    shifts: dict[str, str]
    downloads: dict[str, Downloaded]


class Causes(Record):
    """By data set and by model, a fingerprint of each thing that decides its results."""

    datasets: dict[str, dict[str, str]]
    models: dict[str, dict[str, str]]


class AggregateSettings(Record):
    study: ResolvedStudy
    tuples: list[TupleFiles]
    files: dict[str, DatasetFiles]
    # The distributions that the models come from.
    libraries: list[str]
    causes: Causes
    # The fingerprint of the conda environment that jobs ran in, if they did.
    environment: str


class ReportSettings(Record):
    templates: str | None
