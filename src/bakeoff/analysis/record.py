"""study.json, as this release writes it."""

from bakeoff.analysis.shift import External
from bakeoff.leakage.findings import Audited
from bakeoff.records import Record
from bakeoff.study.resolved import ResolvedStudy
from bakeoff.study.slices import Causes, DatasetFiles, TupleFiles


class Failure(Record):
    dataset: str
    partition: str
    seed: int
    model: str
    error: str


class StudyRecord(Record):
    format: int
    study: ResolvedStudy
    versions: dict[str, str]
    data: dict[str, Audited]
    external: dict[str, dict[str, External]]
    files: dict[str, DatasetFiles]
    tuples: list[TupleFiles]
    causes: Causes
    environment: str
    failures: list[Failure]
