import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from pliantd.daemon.home import Home
from pliantd.errors import ConfigError, PliantError
from pliantd.setup import unit
from pliantd.store.files import write_whole
from tests.setup.reference import ROOT

PACKAGED = ROOT / "systemd" / unit.NAME
needs_systemd = pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="no systemd-analyze")


def verify(path, **environment):
    command = ["systemd-analyze", "--user", "--man=no", "verify", path]
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | environment)
    assert done.returncode == 0, done.stderr
    return done.stdout + done.stderr


@needs_systemd
def test_the_packaged_unit_verifies():
    assert unit.NAME not in verify(PACKAGED)


@needs_systemd
@pytest.mark.parametrize("name", ["plain", "100% of $HOME %h", 'O\'Brien "b" \\ ü'])
def test_systemd_reads_odd_paths_as_they_are(tmp_path, monkeypatch, name):
    (folder := tmp_path / name).mkdir()
    (folder / "python").symlink_to(sys.executable)
    monkeypatch.setattr(sys, "executable", str(folder / "python"))
    monkeypatch.setenv("XDG_STATE_HOME", str(folder))
    unit.install(Home(folder / "config.toml"))
    assert unit.is_installed_for(Home(folder / "config.toml")) and not unit.is_installed_for(Home())
    assert unit.NAME not in verify(unit.unit_path())
    dump = verify(unit.unit_path(), SYSTEMD_LOG_LEVEL="debug")
    assert f"Environment: XDG_STATE_HOME={folder}\n" in dump
    (line,) = [line for line in dump.splitlines() if "Command Line:" in line]
    assert line.replace("\\", "").count(str(folder).replace("\\", "")) == 2


def test_the_installed_unit_differs_only_in_how_it_starts():
    packaged = PACKAGED.read_text().splitlines()
    changed = set(packaged) ^ set(unit.render(Path("config.toml")).splitlines())
    assert {line.partition("=")[0] for line in changed} == {"Environment", "ExecStart"}
    assert f"RestartPreventExitStatus={ConfigError.exit_code}" in packaged


def test_installing_does_not_write_through_a_link(tmp_path):
    (original := tmp_path / unit.NAME).write_text("as shipped")
    unit.unit_path().parent.mkdir(parents=True)
    unit.unit_path().symlink_to(original)
    unit.install(Home())
    assert original.read_text() == "as shipped" and unit.is_installed_for(Home())


def test_only_an_ordinary_file_is_replaced(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with pytest.raises(PliantError, match="not an ordinary file"):
        write_whole(pipe, "", 0o600)


@pytest.fixture
def listener():
    """Where systemd would listen. Its path must be short."""
    with (
        tempfile.TemporaryDirectory() as folder,
        socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as channel,
    ):
        channel.bind(f"{folder}/notify")
        channel.settimeout(60)
        yield channel


def start(config, listener):
    notified = {"NOTIFY_SOCKET": listener.getsockname(), "WATCHDOG_USEC": "300000"}
    command = [sys.executable, "-m", "pliantd", "--config", config, "run"]
    return subprocess.Popen(command, env=os.environ | notified, stderr=subprocess.PIPE, text=True)


def hear(listener, *wanted):
    heard = []
    while not all(any(message.startswith(start) for message in heard) for start in wanted):
        assert len(heard) < 1000, set(heard)
        heard.append(listener.recv(4096).decode())
    return heard


def test_the_daemon_talks_to_its_manager_and_stops_cleanly(live_desk, listener):
    live_desk.configure(daemon='poll = "0.2s"')
    with start(live_desk.config, listener) as daemon:
        try:
            assert hear(listener, "STATUS=Watching for requests", "WATCHDOG=1")[0] == "READY=1"
            hear(listener, "WATCHDOG=1")
        finally:
            daemon.send_signal(signal.SIGTERM)
        hear(listener, "STOPPING=1")
        assert daemon.wait(30) == 0 and "Traceback" not in daemon.stderr.read()


def test_a_refused_password_is_the_status_and_no_exit(live_desk, listener):
    (live_desk.server.folder / "work.password").write_text("wrong")
    with start(live_desk.config, listener) as daemon:
        try:
            hear(listener, "STATUS=account work: the server refused the password")
            hear(listener, "WATCHDOG=1")
        finally:
            daemon.terminate()
        hear(listener, "STOPPING=1")
        assert daemon.wait(30) == 0


def test_a_broken_config_ends_with_the_status_that_is_not_restarted(tmp_path, listener):
    (config := tmp_path / "config.toml").write_text("oops = 1")
    with start(config, listener) as daemon:
        assert daemon.wait(60) == 78
    listener.setblocking(False)
    with pytest.raises(BlockingIOError):
        listener.recv(4096)
