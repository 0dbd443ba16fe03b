"""One run at a time in a study's folder."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from bakeoff.errors import BakeoffError


@contextmanager
def lock_results(folder: str) -> Iterator[None]:
    """The system frees the lock when this process ends, however it ends."""
    lock = FileLock(Path(folder, "jobs", "lock").absolute(), thread_local=False)
    try:
        lock.acquire(blocking=False)
    except Timeout as error:
        raise BakeoffError(
            f"Another run is using {folder}. Wait for it to finish, or stop it."
        ) from error
    except OSError as error:
        if error.errno != errno.ENOLCK:  # as on NFS without its lock service
            raise
        print(f"This file system has no locks. Make sure that no other run is using {folder}.")
    try:
        yield
    finally:
        lock.release()
