"""The typed, sampled table of one data set."""

from pathlib import Path

from bakeoff.data.preparing import prepare
from bakeoff.data.reading import read_table
from bakeoff.data.table import Table
from bakeoff.files import Json, read_json
from bakeoff.stages.job import Job


def prepared(raw: Path, origin_file: Path, settings: Json, task: str) -> Table:
    origin = read_json(origin_file)
    frame = read_table(raw, origin["file_name"], [settings["target"]], settings["sheet"])
    table = prepare(frame, settings, task)
    table.summary["origin"] = origin
    return table


def run(job: Job) -> None:
    table = prepared(
        job.inputs["raw"], job.inputs["origin"], job.spec["settings"], job.spec["task"]
    )
    table.save(job.outputs["table"])
