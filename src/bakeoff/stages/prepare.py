"""The typed, sampled table of one data set, with its leaks closed."""

from pathlib import Path

import pandas as pd

from bakeoff.data.reading import read_table
from bakeoff.files import Json, read_json
from bakeoff.leakage.closing import prepare_safely, refuse_if_nothing_is_left
from bakeoff.stages.job import Job


def read_download(raw: Path, origin: Json, settings: Json) -> pd.DataFrame:
    frame = read_table(raw, origin["file_name"], [settings["target"]], settings["sheet"])
    frame.attrs["roles"] = origin.get("roles", {})
    return frame


def run(job: Job) -> None:
    origin, settings = read_json(job.inputs["origin"]), job.spec["settings"]
    frame = read_download(job.inputs["raw"], origin, settings)
    table = prepare_safely(frame, settings, job.spec["task"])
    refuse_if_nothing_is_left(table)
    table.summary["origin"] = origin
    table.save(job.outputs["table"])
