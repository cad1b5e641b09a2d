"""The service manager's notification protocol, as in sd_notify(3)."""

import os
import socket
from contextlib import suppress


def notify(message: str) -> None:
    """Does nothing outside systemd."""
    if address := os.environ.get("NOTIFY_SOCKET"):
        abstract = address.startswith("@")
        with suppress(OSError), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as channel:
            channel.sendto(message.encode(), f"\0{address[1:]}" if abstract else address)


def watchdog_interval() -> float | None:
    """Seconds between signs of life: a third of what the unit allows. None with no watchdog."""
    microseconds = int(os.environ.get("WATCHDOG_USEC", 0))
    return microseconds / 3e6 or None
