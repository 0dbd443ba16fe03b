"""The base of every typed value that one job stores for another."""

from pathlib import Path
from typing import Self

from pydantic import BaseModel, ConfigDict

from bakeoff.files import write_text


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True, ser_json_inf_nan="constants")

    def write(self, path: Path, indent: int | None = None) -> None:
        write_text(path, self.model_dump_json(indent=indent))

    @classmethod
    def read(cls, path: Path) -> Self:
        return cls.model_validate_json(path.read_bytes())
