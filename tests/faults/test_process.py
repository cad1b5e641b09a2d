"""`pliantd run` as a real process, against a real server."""

import logging
import random
import resource
import stat
from datetime import timedelta

import httpx

from tests.faults.kills import Killer
from tests.faults.real import QUICK, Process, run_for
from tests.loop.harness import INBOX, PERSONAL, SUGGESTIONS


def test_kill_9_at_a_write_loses_and_doubles_nothing(real_desk, proxy):
    killer = Killer(real_desk, proxy, random.Random(1), kills=3)
    killer.run()
    assert killer.kills.total() == 3 and len(real_desk.events(PERSONAL)) == len(killer.bookings)


def test_a_full_disk_is_one_line_and_nothing_is_sent_unlogged(real_desk, proxy):
    desk = real_desk
    desk.configure(daemon=QUICK)
    first = desk.offered(start=desk.now + timedelta(weeks=1))[0]
    proxy.requests.clear()
    with Process(desk) as daemon:
        assert daemon.until(lambda: len(proxy.requests) > 5)
        pid, limit = daemon.popen.pid, resource.RLIMIT_FSIZE
        # As on a full disk, each write to a file then fails. This takes no root.
        before = resource.prlimit(pid, limit, (0, resource.getrlimit(limit)[1]))
        desk.confirm(first)
        assert daemon.until(lambda: "free disk space" in daemon.log)
        assert desk.events(PERSONAL) == []

        resource.prlimit(pid, limit, before)
        assert daemon.until(lambda: desk.app.urls(INBOX) == [])
    desk.assert_booked(first.times)
    assert daemon.log.count("free disk space") == 1


def test_a_second_instance_is_refused_and_the_state_is_private(real_desk):
    desk = real_desk
    desk.state_dir = desk.folder / "made by the daemon"
    desk.configure(daemon=QUICK)
    desk.request("Zebra merger", start=desk.now + timedelta(weeks=1))
    with Process(desk) as daemon:
        assert daemon.until(lambda: len(desk.app.urls(SUGGESTIONS)) == 5)
        with Process(desk, "--once") as second:
            assert second.wait() == 75
        modes = {file.name: stat.S_IMODE(file.stat().st_mode) for file in desk.state_dir.iterdir()}
        daemon.popen.terminate()
        assert daemon.wait() == 0
    assert ["another pliantd is running" in line for line in second.lines] == [True]
    assert "state.sqlite3-wal" in modes and set(modes.values()) == {0o600}
    assert stat.S_IMODE(desk.state_dir.stat().st_mode) == 0o700
    assert "create" in daemon.log and "Zebra" not in daemon.log


def test_no_log_at_any_level_holds_a_password_or_event_text(real_desk, proxy, watch, caplog):
    desk, week = real_desk, timedelta(weeks=1)
    desk.add(PERSONAL, "Zebra doctor", desk.now + week, None, "LOCATION:Zebra street")
    desk.add(PERSONAL, "Zebra trip", desk.now, None, "X-APPLE-TRAVEL-DURATION:Zebra")
    desk.request("Zebra misspelt", "when: zebra o'clock")
    desk.request("Zebra merger", "Zebra notes\nwith: zebra@example.test", start=desk.now + week)
    for logger in (None, *logging.root.manager.loggerDict):
        caplog.set_level(1, logger)
    watcher = watch(desk)
    desk.confirm(desk.candidates()[0])

    def quote_each_write(status):
        def handle(request):
            if request.method != "PUT":
                return proxy.forward(request)
            quoted = request.headers["Authorization"].encode() + request.content
            return httpx.Response(status, content=quoted)

        return handle

    for proxy.intercept in (quote_each_write(403), quote_each_write(500), None):
        desk.now += timedelta(minutes=6)
        run_for(watcher, desk)
    assert len(desk.choices()) == 1 and "HTTP 403" in caplog.text and "HTTP 500" in caplog.text
    login = proxy.requests[-1].headers["Authorization"].split()[1]
    for secret in ("zebra", desk.app.password, login):
        assert secret.lower() not in caplog.text.lower()
