"""Where passwords and event text go, over real sockets between servers of the test's own."""

import hashlib
import logging
import re
from contextlib import ExitStack

import httpx
import pytest

from pliantd.dav.errors import DavError, RefusedError, UnreachableError
from pliantd.errors import ConfigError
from tests.mirror.helpers import INBOX, NOW, answering, at, busy_titles
from tests.servers import fake_replies as replies
from tests.servers.app import event
from tests.servers.fixtures import Server
from tests.servers.loopback import serving


@pytest.fixture
def listening(fake):
    """The fake on a port, and a bystander on another that records what it is sent."""
    overheard = []

    def bystander(request):
        overheard.append(request)
        return httpx.Response(200, text=event("Feed", at(1)))

    with ExitStack() as stack:
        url = stack.enter_context(serving(fake.transport.handle_request))
        server = Server("listening", url, fake.folder)
        server.alice = fake.alice
        yield server, stack.enter_context(serving(bystander)), overheard


@pytest.mark.parametrize("status", [301, 302, 307])
def test_a_redirect_elsewhere_is_not_followed(fake, listening, connect, status):
    server, elsewhere, overheard = listening
    mirror = connect(server)
    fake.transport.before.append(answering(httpx.Response(status, headers={"Location": elsewhere})))
    with pytest.raises(RefusedError, match="password may not go"):
        mirror.refresh(NOW)
    with pytest.raises(RefusedError, match="password may not go"):
        mirror.create(mirror.layout.inbox.url, "x", event("Secret", at(1)))
    assert overheard == []


def test_a_home_elsewhere_is_not_visited(fake, listening, connect):
    server, elsewhere, overheard = listening
    principal = replies.found("/me/", replies.principal("alice", "/me/", elsewhere))
    fake.transport.before.append(answering(replies.multistatus(principal)))
    with pytest.raises(RefusedError, match=re.escape(elsewhere.rstrip("/"))):
        connect(server)
    assert overheard == []


def test_a_feed_gets_no_password_or_cookie_even_on_the_accounts_server(fake, listening, connect):
    server, elsewhere, overheard = listening
    redirect = httpx.Response(302, headers={"Location": elsewhere})
    fake.transport.before.append(answering(redirect, path="feed.ics"))
    fake.transport.after.append(lambda _, response: response.headers.update({"Set-Cookie": "s=1"}))
    mirror = connect(server, f'[calendars]\nbusy = ["{server.url}feed.ics"]')
    assert busy_titles(mirror) == ["Feed"]
    for request in (fake.transport.requests[-1], *overheard):
        assert not {"authorization", "cookie"} & set(request.headers)


def test_loopback_never_goes_through_a_proxy(listening, connect, monkeypatch):
    server, elsewhere, overheard = listening
    monkeypatch.setenv("http_proxy", elsewhere)
    assert connect(server).health.complete
    assert overheard == []


@pytest.mark.parametrize(
    ("url", "message"),
    [
        ("http://dav.example.test/", "use https"),
        ("https://dav.example.test:99999/", "write it like"),
        ("https://a:hunter2@dav.example.test/", "password"),
    ],
)
def test_an_unsafe_url_is_refused_before_any_request(fake, connect, url, message):
    with pytest.raises(ConfigError, match=message) as raised:
        connect(fake, url=url)
    assert (fake.transport.requests, "hunter2" in str(raised.value)) == ([], False)


def test_a_server_that_takes_itself_for_plain_http_is_still_asked_over_tls(fake, connect):
    redirect = httpx.Response(301, headers={"Location": "http://dav.example.test/dav/"})
    fake.transport.before.append(answering(redirect, path="well-known"))
    connect(fake)
    assert {request.url.scheme for request in fake.transport.requests} == {"https"}


def test_digest_is_used_where_the_server_asks_for_it(fake, connect):
    def md5(*parts):
        return hashlib.md5(":".join(parts).encode()).hexdigest()

    def digest_only(request):
        given = dict(re.findall(r'(\w+)="([^"]*)"', request.headers.get("Authorization", "")))
        where = md5(request.method, request.url.raw_path.decode())
        if given.get("response") != md5(md5("alice", "dav", "alice-pw"), "n", where):
            return httpx.Response(
                401, headers={"WWW-Authenticate": 'Digest realm="dav", nonce="n"'}
            )
        next(httpx.BasicAuth("alice", "alice-pw").auth_flow(request))
        return None

    fake.transport.before.append(digest_only)
    assert connect(fake).health.complete


def test_entities_in_a_reply_are_not_expanded(fake, connect, tmp_path):
    (tmp_path / "private").write_text("leaked")
    doctype = f'<!DOCTYPE multistatus [<!ENTITY x SYSTEM "file://{tmp_path}/private">]>'

    def with_entity(request, response):
        text = response.text.replace("?>", f"?>{doctype}").replace(">Personal<", ">Personal&x;<")
        return httpx.Response(response.status_code, text=text, headers=response.headers)

    fake.transport.after.append(with_entity)
    assert connect(fake).layout.target.name == "Personal"


def test_logs_and_errors_hold_no_password_or_event_text(fake, listening, connect, caplog):
    caplog.set_level(logging.DEBUG)
    server, _, _ = listening
    mirror = connect(server)
    fake.alice.put(INBOX, event("Oncologist", at(1)), "Oncologist.ics")
    mirror.refresh(NOW)
    messages = []
    for status, extra in ((403, 0), (500, 0), (207, 0), (207, 50), (401, 0)):
        body = "<a>Oncologist alice-pw</b>"
        headers = {"Content-Length": str(len(body) + extra)}
        fake.transport.before[:] = [answering(httpx.Response(status, text=body, headers=headers))]
        with pytest.raises(DavError) as raised:
            mirror.refresh(NOW)
        messages.append(str(raised.value))
    assert not re.search("Oncologist|alice-pw|YWxpY2U6", caplog.text + "".join(messages))


def test_a_closed_port_is_one_line(listening, connect):
    server, _, _ = listening
    with serving(print) as closed:
        pass
    with pytest.raises(UnreachableError, match="connection refused; check the url"):
        connect(server, url=closed)


@pytest.mark.interop
def test_an_unknown_certificate_is_not_trusted(open_server, connect):
    with pytest.raises(UnreachableError, match=r"certificate is not trusted.*ca_file"):
        connect(open_server("xandikos"), ca_file=None)
