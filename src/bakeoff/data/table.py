"""A prepared table: numbers only, so that no header or spelling ever reaches a model."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

import numpy as np

from bakeoff.files import Json, atomic


@dataclass
class Feature:
    """One column of `Table.X`. A category is a code into `levels`, which is encoded per fold."""

    column: str
    kind: str  # "number", "flag", "category", or the part of a date: "date", "month", "weekday"
    levels: list[str] = field(default_factory=list)

    @property
    def name(self) -> str:
        return f"{self.column} ({self.kind})" if self.kind in ("month", "weekday") else self.column


@dataclass
class Table:
    X: np.ndarray
    y: np.ndarray  # class codes, or quantities
    rows: np.ndarray  # each row's number in the file
    groups: np.ndarray  # a code per row, or empty
    linked: np.ndarray  # the same without `blocks`
    times: np.ndarray  # a number per row, or empty
    unlabelled_X: np.ndarray
    unlabelled_rows: np.ndarray
    identifiers: np.ndarray  # codes of the columns in summary["identifiers"], for the audit
    features: list[Feature]
    classes: list[str]  # empty for a quantity
    summary: Json

    @property
    def categorical(self) -> np.ndarray:
        return np.array([feature.kind == "category" for feature in self.features])

    def save(self, path: Path) -> None:
        arrays = {k: v for k, v in vars(self).items() if isinstance(v, np.ndarray)}
        features = [asdict(feature) for feature in self.features]
        text = json.dumps({"features": features, "classes": self.classes, "summary": self.summary})
        with atomic(path) as partial:
            np.savez(
                partial,
                allow_pickle=False,
                description=np.frombuffer(text.encode(), np.uint8),
                **arrays,
            )

    @classmethod
    def load(cls, path: Path) -> "Table":
        with np.load(path) as stored:
            fields = dict(stored)
        fields |= json.loads(fields.pop("description").tobytes())
        fields["features"] = [Feature(**feature) for feature in fields["features"]]
        return cls(**fields)
