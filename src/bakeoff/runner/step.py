"""One job of a study, and whether its outputs are current."""

import os
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from bakeoff.runner.job import Job, Receipt
from bakeoff.study.partition import Partition

# What each rule writes, by the name of its script's option. The rules spell out the same paths.
# These are in the job's own folder:
OUTPUTS = {
    "download": {"raw": "download.raw", "origin": "origin.json"},
    "prepare": {
        "table": "table.parquet",
        "unsampled": "unsampled.parquet",
        "summary": "summary.json",
    },
    "prepare_external": {"external": "external.parquet", "shift": "shift.json"},
    "audit": {"audit": "audit.json"},
    "split": {"split": "split.npz"},
    "tune": {"search": "search.json", "validation": "validation.zip"},
    "evaluate": {
        "predictions": "predictions.parquet",
        "result": "result.json",
        "probes": "probes.zip",
    },
    "blend": {
        "predictions": "predictions.parquet",
        "result": "result.json",
        "probes": "probes.zip",
    },
}
# A tuple has one receipt, whichever rule made its predictions.
_RECEIPTS = {"blend": "evaluate"}
# And these in the results folder:
_RESULTS = {
    "aggregate": {name: f"{name}.csv" for name in ("runs", "scores", "baseline", "timings")}
    | {"record": "study.json"},
    "report": {
        "html": "report.html",
        "pdf": "paper.pdf",
        "word": "paper.docx",
        "summary": "summary.txt",
    }
    | {"tables": "tables", "figures": "figures"},
    "finalize": {"model": "models/{dataset}/{model}.joblib"},
}


@dataclass(frozen=True)
class Place:
    """What a job is for, under the names that the study gives."""

    dataset: str | None = None
    partition: Partition | None = None
    seed: int | None = None
    model: str | None = None
    # The name of one of the data set's test tables.
    test: str | None = None


@dataclass(eq=False)
class Step:
    rule: str
    place: Place
    wildcards: dict[str, str]
    # The study's results folder.
    folder: str
    job: Job[Any]
    upstream: list[Step] = field(default_factory=list)

    def path(self, area: str, name: str) -> str:
        return "/".join([self.folder, area, *self.wildcards.values(), name])

    @cached_property
    def outputs(self) -> dict[str, str]:
        if self.rule in OUTPUTS:
            return {name: self.path("jobs", file) for name, file in OUTPUTS[self.rule].items()}
        patterns = _RESULTS[self.rule].items()
        return {name: f"{self.folder}/{each.format(**self.wildcards)}" for name, each in patterns}

    @cached_property
    def receipt_path(self) -> str:
        return self.path("jobs", f"{_RECEIPTS.get(self.rule, self.rule)}.done")

    @property
    def settings_path(self) -> str:
        return self.path("settings", f"{self.rule}.json")

    @cached_property
    def receipt(self) -> Receipt | None:
        """As it was when it was first asked for. See `Plan.look_again`."""
        return Receipt.find(self.receipt_path)

    @cached_property
    def is_intact(self) -> bool:
        """Its files are whole, and were made with these settings from its inputs as they are."""
        if self.receipt is None or self.receipt.fingerprint != self.job.fingerprint:
            return False
        inputs = {
            each.receipt_path: each.receipt and each.receipt.content for each in self.upstream
        }
        return self.receipt.made_from == inputs and all(
            os.path.isfile(path) and os.path.getsize(path) == size
            for path, size in self.receipt.sizes.items()
        )

    @property
    def has_failed(self) -> bool:
        return self.is_intact and self.receipt is not None and self.receipt.failed

    @property
    def is_stale(self) -> bool:
        return not self.is_intact or self.has_failed

    @cached_property
    def is_waiting(self) -> bool:
        """Whether a run would execute it."""
        return self.is_stale or any(each.is_waiting for each in self.upstream)

    def forget(self) -> None:
        for name in ("receipt", "is_intact", "is_waiting"):
            vars(self).pop(name, None)
