import re
import subprocess
import sys
import time

import httpx
import pytest

from tests.servers.app import CalendarApp

DEMO = sys.executable, "-m", "pliantd", "demo"


def test_the_demo_shows_a_changed_ranking_and_leaves_nothing_behind(private_home, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(private_home))
    played = subprocess.run(DEMO, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    assert (played.returncode, played.stderr) == (0, "")
    assert "▶5. Budget" in played.stdout and "✔Budget" in played.stdout
    before, after = re.search(r"picks\s+1\. .*?, (\d\d):.*?, (\d\d):", played.stdout).groups()
    assert int(before) < 12 and int(after) >= 15
    assert list(private_home.iterdir()) == []


def test_an_app_can_connect_as_told_and_sigterm_stops_the_server():
    with subprocess.Popen([*DEMO, "--serve"], stdout=subprocess.PIPE, text=True) as demo:
        try:
            _, *login = (demo.stdout.readline().split()[-1] for _ in range(4))
            app = CalendarApp(*login, address="")
            for _ in range(600):
                if len(app.urls("Suggestions")) == 5:
                    break
                time.sleep(0.1)
            assert len(app.urls("Suggestions")) == 5
        finally:
            demo.terminate()
    assert demo.returncode == 0
    with pytest.raises(httpx.ConnectError):
        app.calendars()
