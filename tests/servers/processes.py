"""Starting and stopping the real servers."""

import itertools
import subprocess
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from pliantd.demo import server as embedded

SCRIPTED = ("xandikos", "cyrus", "davical", "sogo")


@contextmanager
def scripted(name, parent=None):
    """One of the servers that the scripts here install. Yields its URL and its folder."""
    script = Path(__file__).with_name(name)
    # Not pytest's tmp_path: it must be short, and within reach of the server's own account.
    with TemporaryDirectory(dir=parent) as folder:
        command = [script, "run", folder, str(embedded.free_port())]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
            try:
                ready, _, url = process.stdout.readline().strip().partition(" ")
                assert ready == "ready", f"{name} did not start; run `{script} install`"
                yield url, Path(folder)
            finally:
                process.terminate()


@contextmanager
def radicale():
    """Radicale from this environment. Yields its URL and a function that adds a user."""
    numbers = itertools.count(1)

    def add_user(name):
        username = f"{name}{next(numbers)}"
        embedded.add_user(Path(folder), username, f"{name}-pw")
        return username

    with (
        TemporaryDirectory() as folder,
        embedded.radicale(Path(folder), embedded.free_port()) as url,
    ):
        yield url, add_user
