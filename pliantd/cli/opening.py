"""Opening the user's calendars for a command."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import click

from pliantd.cli.terminal import printable
from pliantd.daemon.home import Home

if TYPE_CHECKING:
    from pliantd.daemon.service import Service

_MANY_EVENTS = 1000


@contextmanager
def open_service(home: Home) -> Iterator["Service"]:
    """A running daemon waits until the block ends. A long sync shows its progress."""
    from pliantd.daemon.service import Service

    with Service.open(home, _show_progress if sys.stderr.isatty() else None) as service:
        yield service


def _show_progress(calendar: str, done: int, total: int) -> None:
    if total >= _MANY_EVENTS:
        line = f"\rReading {printable(calendar)}: {done:,} of {total:,} events"
        click.echo(line, nl=done >= total, err=True)
