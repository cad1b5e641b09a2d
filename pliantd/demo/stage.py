"""A server, a sample account and a config, all in one temporary folder."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

import tomlkit

from pliantd.config import Settings
from pliantd.daemon.home import Home
from pliantd.demo import server
from pliantd.demo.sample import sample_events

USERNAME = "demo"


@dataclass(frozen=True)
class Stage:
    home: Home
    url: str
    password: str
    this_monday: date


@contextmanager
def set_stage(port: int) -> Iterator[Stage]:
    zone, password = Settings().timezone, secrets.token_hex(4)
    today = datetime.now(zone).date()
    monday = today - timedelta(days=today.weekday())
    with TemporaryDirectory(prefix="pliantd-demo-") as name:
        folder = Path(name)
        server.add_user(folder, USERNAME, password)
        server.add_calendar(folder, USERNAME, "Personal", [*sample_events(monday, zone)])
        (folder / "password").write_text(password)
        with server.radicale(folder, port or server.free_port()) as url:
            account = {"url": url, "username": USERNAME, "password_file": f"{folder}/password"}
            daemon = {"poll": "2s", "quiet_period": "20s", "state_dir": f"{folder}/state"}
            config = folder / "config.toml"
            config.write_text(tomlkit.dumps({"accounts": {"demo": account}, "daemon": daemon}))
            yield Stage(Home(config), url, password, monday)
