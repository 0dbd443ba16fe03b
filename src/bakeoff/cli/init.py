"""bakeoff init"""

import os
import re
import tempfile
from argparse import Namespace
from pathlib import Path

from bakeoff.cli.advice import with_options
from bakeoff.data.preparing import read_download
from bakeoff.data.sources import download
from bakeoff.drafting.dataset import DatasetDraft
from bakeoff.drafting.writing import Wishes, write_study
from bakeoff.errors import BakeoffError
from bakeoff.files import write_text
from bakeoff.locations import is_remote
from bakeoff.study.loading import validate
from bakeoff.study.schema import Dataset, Download


def main(arguments: Namespace) -> None:
    output, source = arguments.output, arguments.table
    if output.exists() and not arguments.force:
        raise BakeoffError(
            f"{output} exists. Choose another name with -o, or replace it with --force."
        )
    for table in filter(None, (source, arguments.test)):
        if not is_remote(table) and not Path(table).is_file():
            raise BakeoffError(f"There is no file {table}.")
        if output.resolve() == Path(table).resolve():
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
            raw = Path(folder, "download.raw")
            settings = validate(Dataset, {"source": source, **given}, "An option")
            origin = download(settings.source, Download(), "a local file", raw)
            cells = read_download(raw, origin, settings)
        stated = {"source": source, **given}
        for key in stated.keys() & {"source", "test"}:
            if not is_remote(stated[key]):
                stated[key] = os.path.relpath(Path(stated[key]).resolve(), output.resolve().parent)
        keys = {key: value for key in ("task", "metric") if (value := getattr(arguments, key))}
        wishes = Wishes(arguments.effort, keys)
        text, summary = write_study(name, DatasetDraft(cells, origin, stated, wishes.task), wishes)
    except BakeoffError as error:
        raise with_options(error, arguments) from error
    write_text(output, text)
    print(*summary, sep="\n")
    print(f"\nWrote {output}. Next: bakeoff run {output}")
