"""Runs Snakemake inside this process, so that ending the command ends the run."""

import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from snakemake import cli

from bakeoff.cli.progress import show_progress
from bakeoff.errors import BakeoffError
from bakeoff.locations import WORKFLOW
from bakeoff.runner import messages
from bakeoff.runner.opening import STUDY
from bakeoff.runner.session import Session
from bakeoff.study.loading import find_study

_SETS_CORES = ("-c", "--cores", "-j", "--jobs", "--profile")
# The second is how Snakemake reports Ctrl-C during one of a rule's functions.
_INTERRUPTED = ("Terminating processes on user request", "KeyboardInterrupt")


def arguments_for(study: str, options: list[str]) -> list[str]:
    options = [
        part
        for option in options
        for part in (option.split("=", 1) if option.startswith("--profile=") else [option])
    ]
    for at, option in enumerate(options[:-1]):
        built_in = WORKFLOW / "profiles" / options[at + 1]
        if option == "--profile" and not Path(options[at + 1]).exists() and built_in.is_dir():
            options[at + 1] = str(built_in)
    os.environ[STUDY] = str(find_study(study))
    ours = []
    if not any(option.startswith(_SETS_CORES) for option in options):
        ours += ["--cores", "all"]
    if "--workflow-profile" not in options:  # or a profiles/default in this folder would win
        ours += ["--workflow-profile", str(WORKFLOW / "profiles" / "default")]
    return [*ours, "--snakefile", str(WORKFLOW / "Snakefile"), *options]


@contextmanager
def _diverted(log: IO[str]) -> Iterator[IO[str]]:
    """Send this process's and its children's output to `log`, and yield the real terminal."""
    originals = {descriptor: os.dup(descriptor) for descriptor in (1, 2)}
    for descriptor in originals:
        os.dup2(log.fileno(), descriptor)
    try:
        with open(originals[2], "w", closefd=False) as terminal:
            yield terminal
    finally:
        sys.stdout.flush()
        sys.stderr.flush()
        for descriptor, original in originals.items():
            os.dup2(original, descriptor)


def run_quietly(arguments: list[str]) -> tuple[Session | None, str | None]:
    """The session, and what went wrong if anything did."""
    # With both quiet, a dry run does not step through its jobs.
    quiet = ["rules", "progress"] if {"-n", "--dry-run"} & set(arguments) else ["rules"]
    with tempfile.TemporaryFile("a+", errors="replace") as log:
        with _diverted(log) as terminal, show_progress(terminal):
            try:
                cli.main(["--quiet", *quiet, *arguments])
            except SystemExit as exit:
                status = exit.code
        log.seek(0)
        output = log.read()
    if not status or isinstance(status, str):
        return Session.current, status or None
    if any(words in output for words in _INTERRUPTED):
        raise BakeoffError("Interrupted. The same command resumes.")
    return Session.current, messages.summary() or "\n".join(output.splitlines()[-25:])
