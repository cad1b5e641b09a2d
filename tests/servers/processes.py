"""Starting and stopping the real servers."""

import itertools
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

SCRIPTED = ("xandikos", "cyrus", "davical", "sogo")

_RADICALE_CONFIG = """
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


def free_port():
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        return listener.getsockname()[1]


@contextmanager
def _running(command, folder, **options):
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, text=True, **options) as process:
        try:
            yield process
        finally:
            process.terminate()
    shutil.rmtree(folder, ignore_errors=True)


@contextmanager
def scripted(name):
    """One of the servers that the scripts here install. Yields its URL and its folder."""
    folder = tempfile.mkdtemp()  # short, and within reach of the server's own account
    command = [Path(__file__).with_name(name), "run", folder, str(free_port())]
    with _running(command, folder, stdout=subprocess.PIPE) as process:
        ready, _, url = process.stdout.readline().strip().partition(" ")
        assert ready == "ready", f"{name} did not start; run `{command[0]} install`"
        yield url, Path(folder)


@contextmanager
def radicale():
    """Radicale from this environment. Yields its URL and a function that adds a user."""
    folder, port, numbers = Path(tempfile.mkdtemp()), free_port(), itertools.count(1)
    (folder / "config").write_text(_RADICALE_CONFIG.format(port=port, folder=folder))
    (folder / "users").touch()

    def add_user(name):
        username = f"{name}{next(numbers)}"
        with (folder / "users").open("a") as users:
            users.write(f"{username}:{name}-pw\n")
        return username

    with _running([sys.executable, "-m", "radicale", "-C", folder / "config"], folder) as process:
        while not _listens(port):
            assert process.poll() is None, "Radicale did not start"
            time.sleep(0.05)
        yield f"http://127.0.0.1:{port}/", add_user


def _listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
