"""make bench [ARGS="PART ..."]. Both sides of a comparison run on one core, in turn."""

import os
import sys
import tempfile
import warnings
from importlib import import_module
from pathlib import Path

from bakeoff.accelerate.families import KERNELS
from bakeoff.runner.launch import ONE_THREAD

PARTS = {
    "slice": "paper.paper_slice",
    "paper": "paper.whole_paper",
    "grids": "grids.other_tables",
    "studies": "studies.other_studies",
    "tenfold": "scaling.tenfold",
    "limits": "scaling.limits",
    "start": "scaling.start_up",
    "suite": "suite.against_autogluon",
    "suite-stored": "suite.against_stored_scores",
}

if set(sys.argv[1:]) - PARTS.keys():
    sys.exit(f"The parts are: {', '.join(PARTS)}")
os.environ.update(ONE_THREAD)  # before NumPy is loaded
for kernel in KERNELS:
    import_module(kernel).warm_up()  # compiling happens once per installation
warnings.simplefilter("ignore")
print("| Work | Peer, CPU | Bakeoff, CPU | Ratio | Scores |\n|---|--:|--:|--:|---|")
for part in sys.argv[1:] or [part for part in PARTS if part != "suite-stored"]:
    module, function = PARTS[part].split(".")
    with tempfile.TemporaryDirectory() as folder:
        getattr(import_module(f"benchmarks.{module}"), function)(Path(folder))
