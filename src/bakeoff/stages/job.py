"""What a stage is given."""

from dataclasses import dataclass
from pathlib import Path

from bakeoff.files import Json


@dataclass
class Job:
    inputs: dict[str, Path]
    outputs: dict[str, Path]
    spec: Json
    threads: int = 1

    def clear_other_stamps(self) -> None:
        """A stage with fixed output names calls this first: they are about to change owner."""
        stamp = self.outputs["stamp"]
        for other in stamp.parent.glob(f"{stamp.name.partition('-')[0]}-*{stamp.suffix}"):
            other.unlink()
