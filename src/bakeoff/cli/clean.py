"""bakeoff clean"""

import os
from argparse import Namespace
from contextlib import suppress
from pathlib import Path

from bakeoff import wording as w
from bakeoff.runner.cleaning import unused_files
from bakeoff.runner.locking import lock_results
from bakeoff.runner.opening import plan_as_it_ran
from bakeoff.study.loading import find_study


def main(arguments: Namespace) -> None:
    plan = plan_as_it_ran([find_study(arguments.study)])
    if not Path(plan.folder).is_dir():
        print(f"There is no {plan.folder} to clean.")
        return
    with lock_results(plan.folder):
        files = unused_files(plan)
        megabytes = sum(path.stat().st_size for path in files) / 1e6
        for path in files:
            path.unlink()
            with suppress(OSError):  # up to the first folder that holds something
                os.removedirs(path.parent)
    print(f"Removed {w.count(len(files), 'file')} ({megabytes:,.1f} MB) from {plan.folder}.")
