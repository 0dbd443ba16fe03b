"""Keeps each candidate's validation predictions, so that an edited grid fits only what is new."""

import zipfile
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path

import cloudpickle

from bakeoff.files import atomic, digest
from bakeoff.models.fitted import Fitted
from bakeoff.scoring.predictions import Outcome
from bakeoff.tuning.archive import load_outcomes, save_outcomes


@dataclass
class CandidateCache:
    """The stored candidates of one split. Failures are never stored, so they are tried again."""

    folder: Path
    n_classes: int

    def _files(self) -> list[Path]:
        return sorted(self.folder.glob("[!.]*.zip"))

    def get(self, names: Collection[str] | None) -> dict[str, Outcome]:
        """All of them, if no names are given."""
        found: dict[str, Outcome] = {}
        for path in self._files():
            try:
                found |= load_outcomes(path, self.n_classes, names)
            except Exception as error:  # damage shows as many kinds of error
                print(f"{path} is damaged ({error}). Its candidates are fitted again.")
                path.unlink(missing_ok=True)
        return found

    def add(self, outcomes: Mapping[str, Outcome]) -> None:
        if good := {name: outcome for name, outcome in outcomes.items() if not outcome.error}:
            save_outcomes(self.folder / f"{digest(list(good))}.zip", good)

    def clear(self) -> None:
        for path in self.folder.glob("[!.]*"):
            path.unlink(missing_ok=True)

    def add_fits(self, name: str, fits: list[Fitted]) -> None:
        with (
            atomic(self.folder / f"{digest(name)}.fits") as partial,
            zipfile.ZipFile(partial, "w") as file,
        ):
            file.writestr("fits", cloudpickle.dumps(fits))  # in a zip for its checksum

    def get_fits(self, name: str) -> list[Fitted]:
        try:
            with zipfile.ZipFile(self.folder / f"{digest(name)}.fits") as file:
                return list(cloudpickle.loads(file.read("fits")))
        except Exception:  # they are missing or damaged, and are fitted again
            return []
