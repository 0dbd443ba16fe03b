from pathlib import Path

from bakeoff.data import sources
from bakeoff.locations import portable
from bakeoff.runner.script import Output, run_script
from bakeoff.study.slices import DownloadSettings


def download(settings: DownloadSettings, raw: Output, origin: Output) -> None:
    """Fetch a data set's raw file, and record where it came from."""
    found = sources.download(settings.sources, settings.patience, settings.by_hand, raw)
    location = portable(found.location, Path(settings.home).resolve())
    found.model_copy(update={"location": location}).write(origin)


if __name__ == "__main__":
    run_script(download)
