"""A progress bar, weighted by each job's estimated time and driven by the files that appear."""

import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from statistics import fmean
from typing import IO

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

from bakeoff.runner.launch import PROGRESS, PROGRESS_PREFIX
from bakeoff.runner.session import Session
from bakeoff.runner.step import Step

_PLAIN_EVERY = 30
# A step and its estimated seconds.
Estimate = tuple[Step, float]


@contextmanager
def show_progress(terminal: IO[str]) -> Iterator[None]:
    finished = threading.Event()
    # Left to itself, it would take the FORCE_COLOR that notebooks set for a terminal.
    console = Console(file=terminal, force_terminal=terminal.isatty())
    watcher = threading.Thread(target=_watch, args=(console, finished), daemon=True)
    watcher.start()
    try:
        yield
    finally:
        finished.set()
        watcher.join()


def _is_done(step: Step, began: float) -> bool:
    try:
        return os.path.getmtime(step.receipt_path) > began
    except OSError:
        return False


def share_done(waiting: list[Estimate], planned: list[Estimate]) -> float:
    """Small tables fit more slowly than their size suggests, so the count of fits has a say too."""

    def sizes(steps: list[Estimate]) -> tuple[float, int]:
        return sum(seconds for _, seconds in steps), sum(bool(s.place.model) for s, _ in steps)

    pairs = zip(sizes(waiting), sizes(planned), strict=True)
    return fmean([1 - left / total for left, total in pairs if total] or [0])


def time_left(forecast: float, since: float) -> str:
    """The forecast is made when a job ends, and counts down. Once overdue, it is not guessed at."""
    if since < forecast:
        return f", about {timedelta(seconds=round(forecast - since))} left"
    return f", the last of which ended {timedelta(seconds=round(since))} ago"


def _watch(console: Console, finished: threading.Event) -> None:
    while not ((session := Session.current) and session.started):
        if finished.wait(0.05):
            return
    waiting = planned = [(step, session.estimates.seconds(step)) for step in session.waiting]
    started = printed = advanced = time.monotonic()
    done = 0.0
    began = session.opened_at
    columns = (
        TextColumn(session.name),
        BarColumn(),
        TextColumn("{task.description}"),
        TimeElapsedColumn(),
    )
    with Progress(
        *columns,
        console=console,
        transient=True,
        refresh_per_second=2,
        redirect_stdout=False,
        redirect_stderr=False,
        disable=not console.is_terminal,
    ) as bar:
        task = bar.add_task("starting", total=1)
        while not finished.wait(0.5 + len(waiting) / 2000):
            waiting = [(step, seconds) for step, seconds in waiting if not _is_done(step, began)]
            now = time.monotonic()
            if (share := share_done(waiting, planned)) > done:
                done, advanced = share, now
            status = f"{len(planned) - len(waiting)} of {len(planned)} steps"
            if waiting and done > 0.03:
                status += time_left((advanced - started) * (1 - done) / done, now - advanced)
            bar.update(task, completed=done, description=status)
            if os.environ.get(PROGRESS):
                console.print(PROGRESS_PREFIX + status, highlight=False, soft_wrap=True)
            elif waiting and not console.is_terminal and now - printed > _PLAIN_EVERY:
                console.print(status, highlight=False)
                printed = now
