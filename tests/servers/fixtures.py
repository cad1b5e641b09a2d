"""The `server` fixture: every real and fake server. Alice and Bob each have one empty calendar."""

import json
import ssl
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import pytest

from tests.servers import processes
from tests.servers.app import CalendarApp
from tests.servers.fake import FakeServer
from tests.servers.fake_store import VARIANTS, address_of

SERVERS = [
    "radicale",
    *VARIANTS,
    *(pytest.param(name, marks=pytest.mark.interop) for name in processes.SCRIPTED),
]


@dataclass
class Server:
    name: str
    url: str
    folder: Path  # for the password files
    transport: FakeServer | None = None  # to pass to Mirror or Service
    ca_file: Path | None = None
    usernames: tuple = ("alice", "bob")

    @cached_property
    def alice(self):
        return self._app("alice", self.usernames[0])

    @cached_property
    def bob(self):
        return self._app("bob", self.usernames[1])

    @property
    def sends_invitations(self):
        return self.name != "radicale"

    @property
    def tells_free_busy(self):
        return self.name not in ("radicale", "xandikos", "sogo", "lax")

    @property
    def one_uid_an_account(self):
        return self.name in ("cyrus", "icloud")

    def account(self, name="work", app=None, **keys):
        """The `[accounts.NAME]` table for Alice, or for another app's user."""
        app = app or self.alice
        password_file = self.folder / f"{name}.password"
        password_file.write_text(f"{app.password}\n")
        table = {"url": self.url, "username": app.username, "password_file": str(password_file)}
        table |= {"ca_file": str(self.ca_file)} if self.ca_file else {}
        table |= {"addresses": [app.address]} if self.name == "radicale" else {}
        lines = (f"{k} = {json.dumps(v)}\n" for k, v in (table | keys).items() if v is not None)
        return f"[accounts.{name}]\n{''.join(lines)}"

    def _app(self, user, username):
        transport = self.transport and self.transport.direct
        options = {"transport": transport, "verify": _trusting(self.ca_file)}
        url = self.url + (self.transport.quirks.root[1:] if self.transport else "")
        app = CalendarApp(url, username, f"{user}-pw", address_of(user), **options)
        if self.name == "radicale":
            app.make_calendar("Personal")
        elif not self.transport:
            _clean(app)
        return app

    def close(self):
        for user in ("alice", "bob"):
            if app := vars(self).get(user):
                app.http.close()


def fake_server(folder, variant="fake"):
    """Without a fixture, as a Hypothesis state machine needs it."""
    return Server(variant, VARIANTS[variant].url, folder, FakeServer(VARIANTS[variant]))


@cache
def _trusting(ca_file):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    if ca_file:
        context.load_verify_locations(ca_file)
    return context


def _clean(app):
    """Leave only the calendar that the account came with, empty and called "Personal"."""
    while extra := [url for url in app.calendars().values() if not _is_original(url)]:
        for url in extra:
            app.delete_calendar(url)
    (original,) = app.calendars().values()
    for url in app.urls(original):
        app.delete(url)
    app.rename_calendar(original, "Personal")


def _is_original(url):
    return url.endswith(("/calendar/", "/Default/", "/personal/"))


@pytest.fixture(scope="session")
def _started():
    """Starts a real server the first time that it is asked for."""
    with ExitStack() as stack:
        yield cache(
            lambda name: stack.enter_context(
                processes.radicale() if name == "radicale" else processes.scripted(name)
            )
        )


@pytest.fixture
def open_server(_started, tmp_path_factory):
    """A function from a server's name to that server, for tests that want a certain one."""
    opened = []

    def open_(name):
        folder = tmp_path_factory.mktemp("server")
        if name in VARIANTS:
            opened.append(fake_server(folder, name))
        elif name == "radicale":
            url, add_user = _started(name)
            opened.append(Server(name, url, folder, usernames=(add_user("alice"), add_user("bob"))))
        else:
            url, state = _started(name)
            ca_file = state / "ca.pem" if url.startswith("https") else None
            opened.append(Server(name, url, folder, ca_file=ca_file))
            # Alice first: deleting her events sends Bob cancellations.
            _ = opened[-1].alice, opened[-1].bob
        return opened[-1]

    yield open_
    for server in opened:
        server.close()


@pytest.fixture(params=SERVERS)
def server(request, open_server):
    return open_server(request.param)


@pytest.fixture
def radicale(open_server):
    return open_server("radicale")


@pytest.fixture
def fake(open_server):
    return open_server("fake")
