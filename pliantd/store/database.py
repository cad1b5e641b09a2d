"""Opening a private, versioned SQLite file."""

import sqlite3
from collections.abc import Sequence
from pathlib import Path

from pliantd.errors import PliantError


class NewerFormatError(PliantError):
    """The file was written by a later release."""


def open_database(path: Path, migrations: Sequence[str]) -> sqlite3.Connection:
    """Open or create the file and bring it up to date. Its version is the count of scripts run."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    if not path.exists():
        path.touch(mode=0o600)  # SQLite gives its side files the same mode
    # The timer's thread takes over from the one that opened it; they never work at once.
    connection = sqlite3.connect(path, timeout=60, check_same_thread=False)
    try:
        (version,) = connection.execute("PRAGMA user_version").fetchone()
        if version > len(migrations):
            raise NewerFormatError(f"{path} is from a newer pliantd; upgrade pliantd to open it")
        connection.execute("PRAGMA journal_mode = WAL")
        for number, script in enumerate(migrations[version:], start=version + 1):
            connection.executescript(
                f"BEGIN IMMEDIATE; {script}; PRAGMA user_version = {number}; COMMIT"
            )
    except BaseException:
        connection.close()
        raise
    return connection
