"""Chooses a data set's settings from its table, each with its reason."""

import numpy as np

from bakeoff import wording as w
from bakeoff.data.columns import Columns
from bakeoff.data.preparing import Prepared, prepare
from bakeoff.data.raw import RawTable
from bakeoff.data.spelling import fold, truth
from bakeoff.data.summary import Origin
from bakeoff.data.target import is_quantity, read_target
from bakeoff.files import Json
from bakeoff.leakage.asking import closing, forks, undoing
from bakeoff.leakage.audit import examine
from bakeoff.study.loading import validate
from bakeoff.study.schema import AS_IS, Dataset, Task

_MOST_ROWS = 100_000
_EVENTS = ("positive", "dead", "died", "deceased")
_UNDECIDED = ("pending", "unknown", "not known", "tbc", "tbd", "unclassified", "unlabelled")


class DatasetDraft:
    """`stated` holds the keys that the study will have, and `reasons` why some of them."""

    def __init__(self, raw: RawTable, origin: Origin, stated: Json, task: Task | None) -> None:
        self.raw, self.origin, self.stated = raw, origin, stated
        self.reasons: dict[str, str] = {}
        target = stated["target"] = raw.require("target", stated["target"])
        self._names_classes = bool(self.settings.positive) or self.settings.above is not None
        if task is None and not self._names_classes:
            is_amount = is_quantity(Columns(raw, self.settings), target, self.settings)
            task = "regression" if is_amount else None
        self.task: Task = task or "classification"
        self._choose_labels()
        if (n_rows := len(self._outcomes()[1])) > _MOST_ROWS and "sample" not in stated:
            reason = f"A stratified sample of the {n_rows:,} rows keeps the comparison quick."
            self._choose("sample", _MOST_ROWS, f"{reason} Predictions use all.")
        self.prepared = self._prepare()

    @property
    def settings(self) -> Dataset:
        return validate(Dataset, self.stated, "An option")

    def _prepare(self) -> Prepared:
        return prepare(self.raw, self.origin, self.settings, self.task)

    def _outcomes(self) -> tuple[list[str], np.ndarray]:
        """The classes, and each labelled row's outcome. It reads no other column."""
        settings = self.settings
        target = read_target(
            Columns(self.raw, settings), self.stated["target"], settings, self.task
        )
        return target.classes, target.y[~np.isnan(target.y)]

    def _choose(self, key: str, value: object, reason: str) -> None:
        self.stated[key], self.reasons[key] = value, reason

    def _choose_labels(self) -> None:
        classes, y = self._outcomes()
        undecided = [label for label in classes if fold(label) in _UNDECIDED]
        if undecided and len(classes) - len(undecided) > 1 and not self.settings.unlabelled:
            self._choose("unlabelled", undecided, "This reads as an outcome that is not known yet.")
            classes, y = self._outcomes()
        if len(classes) != 2 or self._names_classes:
            return
        if affirming := [label for label in classes if truth(label) == 1 or fold(label) in _EVENTS]:
            self._choose("positive", affirming[:1], "This label says that the outcome happened.")
        else:
            rarer = classes[int(y.mean() <= 0.5)]
            self._choose("positive", [rarer], "The rarer class is taken as the one to find.")

    def answer_both_ways(self, metric: str) -> None:
        """Close each suspicion, and add a variant that leaves them all open."""
        as_is = self.settings
        closed: Json = {}
        # Closing one suspicion can bring another to light.
        while questions := examine(self.prepared.table, self.settings, metric).questions:
            for question in questions:
                self.reasons |= dict.fromkeys(question.remedy, f"{w.capital(question.sentence)}.")
            closed |= closing(questions, self.settings)
            self.stated |= closed
            self.prepared = self._prepare()
        if (group := self.prepared.summary.group) and "group" not in self.stated:
            self.stated["group"] = group
            self.reasons["group"] = (
                "It names a subject, so its rows stay on one side of every split."
            )
        if closed:
            found = forks(self.settings, as_is)
            lines = "; ".join(dict.fromkeys(fork.as_is_line for fork in found))
            self.stated["variants"] = self.stated.get("variants", {}) | {
                AS_IS: undoing(closed, as_is)
            }
            self.reasons["variants"] = (
                f"Two answers: the data set's own is {w.join(fork.cautious for fork in found)}, "
                f"and as-is is {w.join(fork.as_is for fork in found)}. For the first alone, remove "
                f"this line. For the second, also replace {w.join(closed)} with `{lines}`."
            )
