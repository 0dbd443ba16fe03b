"""bakeoff init"""

import os
import re
import tempfile
from argparse import Namespace
from pathlib import Path

from bakeoff.cli.advice import with_options
from bakeoff.cli.drafting import draft
from bakeoff.data.sources import download
from bakeoff.errors import BakeoffError
from bakeoff.files import write_text
from bakeoff.locations import is_remote
from bakeoff.stages.prepare import read_download
from bakeoff.study.schema import Dataset, Download


def main(arguments: Namespace) -> None:
    output, source = arguments.output, arguments.table
    if output.exists() and not arguments.force:
        raise BakeoffError(
            f"{output} exists. Choose another name with -o, or replace it with --force."
        )
    if not is_remote(source) and not Path(source).is_file():
        raise BakeoffError(f"There is no file {source}.")
    if output.resolve() == Path(source).resolve():
        raise BakeoffError("The study would overwrite the table. Choose another name with -o.")
    if arguments.positive and arguments.above is not None:
        raise BakeoffError("Give either --positive or --above, not both.")
    given = {
        k: v for k, v in vars(arguments).items() if k in Dataset.model_fields and v is not None
    }
    stem = Path(source.rpartition(":")[2]).name.partition(".")[0]
    name = re.sub(r"\W+", "-", stem).strip("-").lower()[:40] or "table"
    try:
        with tempfile.TemporaryDirectory() as folder:
            raw = Path(folder, "raw")
            sources = Dataset(source=source, target="").model_dump()["source"]
            origin = download(sources, Download().model_dump(), "a local file", raw)
            frame = read_download(raw, origin, vars(arguments))
        stated = (
            source
            if is_remote(source)
            else os.path.relpath(Path(source).resolve(), output.resolve().parent)
        )
        text, summary = draft(name, frame, {"source": stated, **given}, arguments.task)
    except BakeoffError as error:
        raise with_options(error, arguments) from error
    write_text(output, text)
    print(*summary, sep="\n")
    print(f"\nWrote {output}. Next: bakeoff run {output}")
