from pathlib import Path

from bakeoff.data.splitting import Splitter, save_splits
from bakeoff.data.table import Table
from bakeoff.runner.script import Output, run_script
from bakeoff.study.slices import SplitSettings


def split(settings: SplitSettings, table: Path, split: Output) -> None:
    """Choose the training, validation and test rows of one partition and seed."""
    splitter = Splitter(Table.load(table), settings.seed)
    save_splits(split, splitter.splits(settings.partition, settings.folds, settings.validation))


if __name__ == "__main__":
    run_script(split)
