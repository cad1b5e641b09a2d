import json
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import httpx
import pytest

from pliantd.daemon.home import Home
from pliantd.daemon.locks import only_instance
from tests.loop.harness import INBOX, PERSONAL, SUGGESTIONS


@pytest.fixture
def doctor(pliantd):
    """What is neither fine nor skipped, by check."""

    def run(code=0):
        report = json.loads(pliantd("doctor", "--json", code=code))
        assert report["ok"] == (code == 0)
        found = (c for c in report["checks"] if c["status"] in ("failed", "warning"))
        return {check["name"]: check["message"] for check in found}

    return run


@pytest.fixture
def running(fake, init):
    """Set up on the fake server, with the lock held as by a daemon."""
    init(fake)
    with only_instance(Home().state_dir):
        yield fake.transport


def test_a_healthy_set_up_is_left_as_it_was(server, init, pliantd):
    init(server)
    pliantd("request", "Coffee", "30m next week")
    before = [server.alice.events(name) for name in (INBOX, SUGGESTIONS, PERSONAL)]
    with only_instance(Home().state_dir):
        lines = [line.split()[:2] for line in pliantd("doctor").splitlines()]
    passed = {name for verdict, name in lines if verdict == "ok"}
    assert passed >= {"config", "password", "server", "sync", "write", "service"}
    assert ("clock" in passed) == (server.transport is None)  # the fake sends no Date
    pliantd("run", "--once")
    assert [server.alice.events(name) for name in (INBOX, SUGGESTIONS, PERSONAL)] == before


def test_config(doctor, config):
    assert "pliantd init" in doctor(78)["config"]
    config.parent.mkdir(parents=True)
    config.write_text("[schedule]\nhours = 'kittens'")
    assert "schedule.hours" in doctor(78)["config"]


def test_password(running, doctor):
    (file,) = Home().state_dir.glob("*.password")
    file.chmod(0o644)
    assert "chmod 600" in doctor()["password"]
    file.write_text("wrong")
    statuses = []
    running.after.append(lambda request, response: statuses.append(response.status_code))
    assert list(found := doctor(77)) == ["password"] and str(file) in found["password"]
    assert statuses.count(401) == 1  # servers lock an account after a few
    file.unlink()
    assert "put the password there" in doctor(77)["password"]


def test_server(running, doctor):
    running.before.append(lambda request: httpx.Response(502))
    assert list(doctor(75)) == ["server"]


@pytest.mark.parametrize(("minutes", "words"), [(10, "10 min ahead of"), (-60, "60 min behind")])
def test_clock(running, doctor, minutes, words):
    date = format_datetime(datetime.now(UTC) + timedelta(minutes=minutes), usegmt=True)
    running.after.append(lambda request, response: response.headers.update({"Date": date}))
    assert words in doctor(1)["clock"]


@pytest.mark.parametrize(("status", "words"), [(403, "rights"), (201, "did not keep")])
def test_write_access(running, doctor, status, words):
    running.before.append(lambda r: httpx.Response(status) if r.method == "PUT" else None)
    assert words in doctor(1)["write"]


def test_a_write_test_that_is_cut_short_is_cleared_by_the_daemon(fake, init, doctor, pliantd):
    init(fake)
    fake.transport.before.append(lambda r: httpx.Response(502) if r.method == "DELETE" else None)
    assert "write" in doctor(75) and fake.alice.events(SUGGESTIONS)
    fake.transport.before.clear()
    pliantd("run", "--once")
    assert fake.alice.events(SUGGESTIONS) == {}


def test_it_creates_no_calendar(fake, running, doctor, config):
    fake.alice.delete_calendar(INBOX)
    running.requests.clear()
    assert "does not exist yet" in doctor()["sync"]
    config.write_text(config.read_text().replace('\ntarget = "Personal"', '\ntarget = "Gone"'))
    assert "calendars.target" in doctor(78)["sync"]
    assert running.writes == []


def test_service(fake, init, doctor, manager, monkeypatch):
    init(fake, "--no-service")
    assert "pliantd init" in doctor()["service"]
    init(fake)
    assert "journalctl" in doctor(1)["service"]
    with only_instance(Home().state_dir):
        assert doctor() == {}
        monkeypatch.setenv("SSH_CONNECTION", "yes")
        assert "enable-linger" in doctor()["service"]
        manager.fail("is-enabled")
        assert "systemctl --user enable" in doctor()["service"]


def test_what_only_the_daemon_runs_into_is_shown(fake, init, doctor, pliantd):
    init(fake)
    fake.transport.before.append(lambda request: httpx.Response(502))
    pliantd("run", "--once", code=75)
    fake.transport.before.clear()
    with only_instance(Home().state_dir):
        assert "HTTP 502" in doctor(1)["service"]
