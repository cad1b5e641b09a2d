"""File locks in the state folder. The kernel frees them however the process ends."""

import fcntl
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pliantd.errors import PliantError


class AlreadyRunningError(PliantError):
    exit_code = 75  # EX_TEMPFAIL


@contextmanager
def _locked(path: Path, how: int) -> Iterator[None]:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
    try:
        fcntl.flock(descriptor, how)
        yield
    finally:
        os.close(descriptor)


@contextmanager
def working(state_dir: Path) -> Iterator[None]:
    """Wait for a turn at the calendars: commands and the daemon take turns."""
    with _locked(state_dir / "work.lock", fcntl.LOCK_EX):
        yield


def is_running(state_dir: Path) -> bool:
    try:
        with _locked(state_dir / "run.lock", fcntl.LOCK_SH | fcntl.LOCK_NB):
            return False
    except BlockingIOError:
        return True


@contextmanager
def only_instance(state_dir: Path) -> Iterator[None]:
    if is_running(state_dir):
        time.sleep(0.2)  # the last one may be on its way out
        if is_running(state_dir):
            raise AlreadyRunningError(
                f"another pliantd is running on {state_dir}; see `pliantd status`, "
                "or stop it with `systemctl --user stop pliantd`"
            )
    with _locked(state_dir / "run.lock", fcntl.LOCK_EX):
        yield
