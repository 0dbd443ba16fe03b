"""The raw file of one data set, and where it came from."""

from pathlib import Path

from bakeoff.data.sources import download
from bakeoff.errors import BakeoffError
from bakeoff.files import sha256, write_json
from bakeoff.stages.job import Job


def run(job: Job) -> None:
    spec = job.spec
    origin = download(spec["sources"], spec["patience"], spec["by_hand"], job.outputs["raw"])
    planned = spec["local_hashes"].get(origin["location"])
    whole = not any(
        s["member"] or s["columns"] for s in spec["sources"] if s["location"] == origin["location"]
    )
    if planned and planned != (origin["sha256"] if whole else sha256(Path(origin["location"]))):
        raise BakeoffError(
            f"{origin['location']} changed while the study was running. Run it again."
        )
    write_json(job.outputs["origin"], origin)
