"""The two small files that tie a job to a run: its settings, and its receipt."""

from pathlib import Path
from typing import Self

from bakeoff.files import digest, sha256, write_text
from bakeoff.records import Record


class Job[S](Record):
    """A settings file. To run a script by hand, `settings` is all that it needs."""

    # Differs each time that a job must run again, since Snakemake goes by content.
    written: int = 0
    # Of all that decides the job's outputs.
    fingerprint: str = ""
    # What to call the job's data set in a message.
    dataset: str | None = None
    # The receipts of the jobs whose outputs it reads.
    upstream: list[str] = []
    # Folders that hold the user's estimators.
    import_paths: list[str] = []
    # The hash of each of the user's files that must not change while the study runs.
    guarded: dict[str, str] = {}
    # Modules that the warm launcher can load once for all jobs.
    preload: list[str] = []
    time_limit: float | None = None
    settings: S

    def about_its_data(self, message: str) -> str:
        return f"Data set {self.dataset!r}: {message}" if self.dataset else message


class Receipt(Record):
    """Written last. It alone says whether a job's outputs are current."""

    fingerprint: str
    failed: bool
    # Of the outputs.
    sizes: dict[str, int]
    content: str
    # The `content` of each upstream job when this one read it.
    made_from: dict[str, str | None]

    @classmethod
    def of[S](cls, job: Job[S], outputs: list[Path], failed: bool) -> Self:
        files = [path for path in outputs if path.is_file()]
        upstream = {path: cls.find(path) for path in job.upstream}
        return cls(
            fingerprint=job.fingerprint,
            failed=failed,
            sizes={str(path): path.stat().st_size for path in files},
            content=digest([sha256(path) for path in files]),
            made_from={path: found.content if found else None for path, found in upstream.items()},
        )

    @classmethod
    def find(cls, path: str | Path) -> Self | None:
        try:
            return cls.read(Path(path))
        except OSError, ValueError:
            return None


class Tries:
    """Counts the tries of this run that began and never ended, as when a scheduler kills a job."""

    def __init__(self, receipt: Path | None, run: int) -> None:
        self._path, self._line = receipt.with_suffix(".tries") if receipt else None, f"{run}\n"

    def unfinished(self) -> int:
        return (
            self._path.read_text().count(self._line) if self._path and self._path.is_file() else 0
        )

    def begin(self) -> None:
        if self._path:
            write_text(self._path, self._line * (self.unfinished() + 1))

    def end(self) -> None:
        if self._path:
            self._path.unlink(missing_ok=True)
