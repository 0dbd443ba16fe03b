"""A partition: how a table's rows are divided between training and testing."""

import re
from dataclasses import dataclass
from enum import IntEnum
from typing import Annotated, Any, Self

from pydantic import PlainSerializer, PlainValidator, WithJsonSchema


class Scheme(IntEnum):
    SHARE = 0  # train on a share of the rows, and test on the rest
    ROWS = 1  # the same with a number of rows
    ALL = 2  # tune on all rows, and test on none
    FOLDS = 3  # nested cross-validation
    LEAVE_ONE_OUT = 4
    EXTERNAL = 5  # train on all rows, and test on other tables


_NAMES = {Scheme.ALL: "all", Scheme.LEAVE_ONE_OUT: "loo", Scheme.EXTERNAL: "external"}


@dataclass(frozen=True, order=True)
class Partition:
    scheme: Scheme
    # The share, the number of rows or the number of folds.
    size: float = 0

    @classmethod
    def parse(cls, value: Any) -> Self:
        if isinstance(value, cls):
            return value
        if isinstance(value, float) and 0 < value < 1:
            return cls(Scheme.SHARE, value)
        if type(value) is int and value >= 10:
            return cls(Scheme.ROWS, value)
        for scheme, name in _NAMES.items():
            if value == name:
                return cls(scheme)
        if isinstance(value, str) and (folds := re.fullmatch(r"cv([2-9]|[1-9]\d)", value)):
            return cls(Scheme.FOLDS, int(folds[1]))
        raise ValueError(
            f"{value!r} is not a partition. Write a training share such as 0.8, a number of "
            "training rows (10 or more), cv5, loo, all or external"
        )

    def as_written(self) -> float | int | str:
        return (
            f"cv{self.size}" if self.scheme is Scheme.FOLDS else _NAMES.get(self.scheme, self.size)
        )

    def __str__(self) -> str:
        return str(self.as_written())

    @property
    def is_holdout(self) -> bool:
        return self.scheme in (Scheme.SHARE, Scheme.ROWS)

    @property
    def reported_part(self) -> str:
        """Which rows give the score that is reported."""
        return "val" if self.scheme is Scheme.ALL else "test"

    def training_rows(self, n_rows: int) -> int:
        """Of a holdout on a table of `n_rows`."""
        return int(self.size * n_rows if self.scheme is Scheme.SHARE else self.size)


EXTERNAL = Partition(Scheme.EXTERNAL)


def headline(partitions: list[Partition], n_rows: int) -> Partition:
    """The partition that a report leads with: the one that is honest and trains on most."""

    def merit(partition: Partition) -> tuple[int, float]:
        if partition.is_holdout:
            return 1, partition.training_rows(n_rows)
        order = {Scheme.ALL: -1, Scheme.EXTERNAL: 0, Scheme.LEAVE_ONE_OUT: 2, Scheme.FOLDS: 3}
        return order[partition.scheme], partition.size

    return max(partitions, key=merit)


# A partition as a field of a Pydantic model, read and stored as a study file spells it.
PartitionField = Annotated[
    Partition,
    PlainValidator(Partition.parse),
    PlainSerializer(Partition.as_written),
    WithJsonSchema({"type": ["number", "string"]}),
]
