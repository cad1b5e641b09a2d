"""A Radicale on loopback. It runs as a process of its own, which also keeps its GPL apart."""

import json
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path

from pliantd.errors import PliantError

_CONFIG = """
[server]
hosts = 127.0.0.1:{port}
[auth]
type = htpasswd
htpasswd_filename = {folder}/users
htpasswd_encryption = plain
delay = 0
[storage]
filesystem_folder = {folder}/data
[web]
type = none
[logging]
level = error
"""


def free_port() -> int:
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        return int(listener.getsockname()[1])


def add_user(folder: Path, username: str, password: str) -> None:
    with (folder / "users").open("a") as users:
        users.write(f"{username}:{password}\n")


def add_calendar(folder: Path, username: str, name: str, events: Sequence[str]) -> None:
    """Straight into Radicale's storage, which is much quicker than a request for each event."""
    calendar = folder / "data" / "collection-root" / username / name.lower()
    calendar.mkdir(parents=True)
    properties = {"tag": "VCALENDAR", "D:displayname": name, "ICAL:calendar-color": "#3f6fb5"}
    (calendar / ".Radicale.props").write_text(json.dumps(properties))
    for number, data in enumerate(events):
        (calendar / f"{number}.ics").write_bytes(data.encode())


@contextmanager
def radicale(folder: Path, port: int) -> Iterator[str]:
    """Serve what is in `folder`, and yield the URL."""
    if not find_spec("radicale"):
        raise PliantError(
            "the demo needs Radicale; run `pip install radicale` or `pipx inject pliantd radicale`"
        )
    if _listens(port):
        raise PliantError(f"port {port} is in use; choose another with --port")
    (folder / "config").write_text(_CONFIG.format(port=port, folder=folder))
    (folder / "users").touch()
    command = [sys.executable, "-m", "radicale", "--config", str(folder / "config")]
    log = folder / "radicale.log"
    with (
        log.open("w") as errors,
        subprocess.Popen(command, stdin=subprocess.DEVNULL, stderr=errors) as process,
    ):
        try:
            while not _listens(port):
                if process.poll() is not None:
                    raise PliantError(f"Radicale did not start: {log.read_text()[-200:].strip()}")
                time.sleep(0.05)
            yield f"http://127.0.0.1:{port}/"
        finally:
            process.terminate()


def _listens(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
