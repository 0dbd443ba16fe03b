"""What the audit stores."""

from typing import Any, Literal

from bakeoff import wording as w
from bakeoff.data.summary import Summary
from bakeoff.records import Record
from bakeoff.scoring.catalogue import describe

Kind = Literal["repeats", "giveaway", "group", "time", "order"]


class Finding(Record):
    kind: Kind
    detail: str
    # The data set's keys that close it.
    remedy: dict[str, Any]
    # Whether the study has them already.
    closed: bool
    # It is open, and the study does not say that it should be.
    is_question: bool
    # A quick forest's score with the leak open, and with it closed.
    metric: str
    as_split: float
    kept_apart: float
    material: bool

    @property
    def sentence(self) -> str:
        before, after = (w.score(each, self.metric) for each in (self.as_split, self.kept_apart))
        ways = {
            "giveaway": ("with every column", "without"),
            "time": ("on random rows", "on later rows"),
        }.get(self.kind, ("on random rows", "with such rows kept together"))
        return (
            f"{self.detail}; a quick forest's {describe(self.metric).title} is {before} {ways[0]} "
            f"and {after} {ways[1]}"
        )


class Examination(Record):
    leaks: list[Finding] = []
    # What was looked for, and what was not. An as-is variant has neither.
    examined: list[str] = []
    not_examined: list[str] = []

    @property
    def questions(self) -> list[Finding]:
        return [leak for leak in self.leaks if leak.is_question]


class Audited(Summary, Examination):
    @property
    def scope(self) -> str:
        """The audit says what it examined, never that there is no leak."""
        looked = f"The audit looked for {w.join(self.examined)}." if self.examined else ""
        skipped = f"Not examined: {'; '.join(self.not_examined)}." if self.not_examined else ""
        return " ".join(filter(None, [looked, skipped]))
