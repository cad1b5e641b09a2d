"""A server that fails or lies: never an empty calendar, and never hammered."""

import re
from datetime import timedelta

import httpx
import pytest

from pliantd.dav import items
from pliantd.dav.errors import AuthError, ConflictError, RefusedError, UnreachableError
from tests.mirror.helpers import INBOX, NOW, answering, at, busy_titles, requests_in, titles
from tests.servers import fake_replies as replies
from tests.servers.app import event

PAGE = "<!DOCTYPE html><html><body>Accept the terms of this hotel's network</body></html>"
FAULTS = {
    "server error": httpx.Response(500),
    "all not found": httpx.Response(404),
    "all forbidden": httpx.Response(403),
    "bad gateway": httpx.Response(502, html=PAGE),
    "captive portal": httpx.Response(200, html=PAGE),
    "cut reply": httpx.Response(207, text='<multistatus xmlns="DAV:"><response><href>/dav'),
    "empty multistatus": replies.multistatus(),
    "empty reply": httpx.Response(200),
    "time-out": httpx.ReadTimeout("slow"),
    "dropped": httpx.RemoteProtocolError("dropped"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_from_any_request_on_loses_nothing(open_server, connect, fault):
    server = open_server("fake")
    fake, app = server.transport, server.alice
    app.put("Personal", event("Lunch", at(4)))
    mirror, hook = connect(server), answering(FAULTS[fault])
    url = app.put(INBOX, event("Request", at(2), uid="r"))
    mirror.refresh(NOW)
    epoch = mirror.epoch
    for good in range(7):
        now = at(good)
        app.update(url, event("Request", at(good), uid="r"))
        app.put("Personal", event("More", at(-50)))
        fake.requests.clear()
        fake.before[:] = [lambda r, good=good: hook(r) if len(fake.requests) > good else None]
        try:
            mirror.refresh(now)
        except (UnreachableError, RefusedError):
            assert not mirror.health.complete
        else:
            failed = len(fake.requests) > good
            assert list(mirror.health.stale) == ["Personal"] * failed
            assert bool(mirror.health.errors) == failed
        assert (titles(requests_in(mirror)), busy_titles(mirror)) == (["Request"], ["Lunch"])
        fake.before.clear()
        mirror.refresh(now)
        assert (mirror.health.complete, mirror.health.errors, mirror.epoch) == (True, (), epoch)
        assert requests_in(mirror)[0].entry.span.start == at(good)


def test_an_item_that_the_server_cannot_produce_stops_no_sync(fake, connect):
    fake.alice.put("Personal", event("Lunch", at(4)))
    fake.alice.put("Personal", event("Broken", at(5)), "broken.ics")

    def fail_that_item(request, response):
        if b"broken.ics" in request.content:
            entry = r"(broken\.ics</href>)<propstat>.*?</propstat>"
            text = re.sub(entry, r"\1<status>HTTP/1.1 500 No</status>", response.text, flags=re.S)
            return httpx.Response(207, text=text)
        return httpx.Response(500) if "broken.ics" in request.url.path else None

    fake.transport.after.append(fail_that_item)
    mirror = connect(fake)
    assert (busy_titles(mirror), mirror.health.unreadable) == (["Lunch"], {"Personal": 1})


def test_a_server_that_limits_a_multiget_is_asked_in_parts(fake, connect):
    for number in range(100):
        fake.alice.put("Personal", event("One of many", at(number)))
    fake.transport.before.append(
        lambda request: httpx.Response(413) if request.content.count(b"<d:href>") > 20 else None
    )
    assert len(busy_titles(connect(fake))) == 100
    assert len(fake.transport.requests) < 30


def test_an_item_past_the_size_limit_is_reported_and_not_kept(fake, connect, monkeypatch):
    monkeypatch.setattr(items, "ITEM_SIZE", 5000)
    fake.alice.put("Personal", event("Lunch", at(4)))
    fake.alice.put("Personal", event("Huge", at(5), None, "DESCRIPTION:" + "x" * 5000))
    mirror = connect(fake)
    assert (busy_titles(mirror), mirror.health.unreadable) == (["Lunch"], {"Personal": 1})


def test_one_failed_read_goes_unnoticed(fake, connect):
    mirror, replies_to_come = connect(fake), [httpx.Response(500)]
    fake.transport.before.append(lambda _: replies_to_come.pop() if replies_to_come else None)
    assert not mirror.probe(NOW, expecting=True)
    assert replies_to_come == []


def test_a_web_page_is_no_successful_write(fake, connect):
    mirror = connect(fake)
    fake.transport.before.append(answering(FAULTS["captive portal"], "PUT"))
    with pytest.raises(UnreachableError, match="web page"):
        mirror.create(mirror.layout.inbox.url, "x", event("Lost", at(1)))


def test_what_lists_leave_out_is_kept_while_the_server_has_it(fake, connect):
    fake.alice.put("Personal", event("Lunch", at(4)))
    mirror = connect(fake)
    only_itself = {
        "/personal/": "/dav/calendars/alice/personal/",
        "/alice/": "/dav/calendars/alice/",
    }

    def forgetful(request):
        for ending, path in only_itself.items():
            if request.url.path.endswith(ending) and request.headers["Depth"] == "1":
                return replies.multistatus(replies.found(path, ""))
        return None

    fake.transport.before.append(forgetful)
    fake.alice.put("Personal", event("Tea", at(8)))
    mirror.refresh(NOW)
    assert busy_titles(mirror) == ["Lunch", "Tea"]
    assert len(fake.alice.calendars()) == 3


def test_an_expired_token_costs_a_listing_and_no_download(fake, connect):
    urls = [fake.alice.put("Personal", event(title, at(4))) for title in ("Kept", "Deleted")]
    mirror = connect(fake)
    epoch = mirror.epoch
    fake.alice.delete(urls[1])
    fake.transport.store.expire_tokens()
    fake.transport.requests.clear()
    mirror.refresh(NOW)
    assert (busy_titles(mirror), mirror.epoch) == (["Kept"], epoch)
    kept = urls[0].rpartition("/")[2].encode()
    assert not any(kept in request.content for request in fake.transport.requests)


def test_a_change_that_no_token_shows_is_found_by_verify_and_within_a_day(fake, connect):
    mirror = connect(fake)
    for name in (INBOX, "Personal"):
        fake.alice.put(name, event("Unannounced", at(4)))
        fake.transport.store.calendar("alice", name).log.clear()
    assert not mirror.probe(NOW, expecting=True)
    mirror.refresh(NOW, verify=True)
    assert titles(requests_in(mirror)) == ["Unannounced"]
    assert mirror.probe(at(24), expecting=False)
    mirror.refresh(at(24))
    assert busy_titles(mirror) == ["Unannounced"]


def test_an_event_moved_during_a_refresh_is_never_nowhere(fake, connect):
    mirror = connect(fake)
    url = fake.alice.put(INBOX, event("Moving", at(2), uid="moving"))
    mirror.refresh(NOW)
    fake.alice.put(INBOX, event("Other", at(3)))

    def move_after_the_listing(request, response):
        fake.transport.after.clear()
        fake.alice.move(url, "Personal")

    fake.transport.after.append(move_after_the_listing)
    mirror.refresh(NOW)
    assert [r.calendar for r in mirror.find(uids=["moving"], since=NOW)] == [
        mirror.layout.target.url
    ]


def test_an_edit_between_the_look_and_the_write_survives(fake, connect):
    mirror = connect(fake)
    url = fake.alice.put(INBOX, event("Request", at(2), uid="r"))
    mirror.refresh(NOW)
    fake.transport.after.append(lambda *_: fake.alice.update(url, event("Edited", at(2), uid="r")))
    with pytest.raises(ConflictError):
        mirror.delete(*requests_in(mirror))
    assert "Edited" in fake.alice.get(url)


def test_a_dropped_write_is_sent_again_only_if_it_did_not_arrive(fake, connect):
    mirror, server = connect(fake), fake.transport

    def drop_once(request, response=None):
        if request.method == "PUT":
            server.before.clear()
            server.after.clear()
            raise httpx.RemoteProtocolError("dropped")

    server.before.append(drop_once)
    mirror.create(mirror.layout.inbox.url, "a", event("Sent again", at(1)))
    server.after.append(drop_once)
    with pytest.raises(UnreachableError):
        mirror.create(mirror.layout.inbox.url, "b", event("Arrived", at(1)))
    assert [request.method for request in server.writes].count("PUT") == 3
    mirror.refresh(NOW)
    assert titles(requests_in(mirror)) == ["Arrived", "Sent again"]


def test_unreadable_items_are_counted_and_hide_nothing(fake, connect):
    store = fake.transport.store
    personal = store.calendar("alice", "Personal")
    store.write(personal, "bad.ics", "BEGIN:VCALENDAR\nBEGIN:VEVENT\nEND:VEVENT\nEND:VCALENDAR\n")
    store.write(personal, "task.ics", event("Task", at(1)).replace("VEVENT", "VTODO"))
    store.write(personal, "not-xml.ics", event("Bell \x07", at(2)))
    store.write(personal, "secret.ics", event("Secret", at(3)))
    fake.transport.before.append(answering(httpx.Response(403), "GET", "secret.ics"))
    mirror = connect(fake)
    assert len(busy_titles(mirror)) == 1
    assert mirror.health.unreadable == {"Personal": 2}
    assert mirror.health.complete
    mirror.refresh(NOW)  # what is withheld is asked for once more
    assert not mirror.probe(NOW, expecting=True)


@pytest.mark.parametrize(
    ("status", "header"), [(429, "120"), (503, "Mon, 06 Jan 2031 08:02:00 GMT")]
)
def test_retry_after_is_honoured(fake, connect, status, header):
    mirror, server = connect(fake), fake.transport
    server.requests.clear()
    server.before.append(answering(httpx.Response(status, headers={"Retry-After": header})))
    for seconds in (0, 119):
        with pytest.raises(UnreachableError) as raised:
            mirror.refresh(NOW + timedelta(seconds=seconds))
        assert raised.value.retry_after == timedelta(seconds=120 - seconds)
        server.before.clear()
    assert len(server.requests) == 1
    mirror.refresh(NOW + timedelta(seconds=120))
    assert mirror.health.complete


def test_a_refused_password_is_rarely_offered_and_a_new_one_at_once(fake, connect):
    mirror, server = connect(fake), fake.transport
    server.store.passwords["alice"] = "changed"
    server.requests.clear()
    for minute in range(120):
        with pytest.raises(AuthError):
            mirror.refresh(NOW + timedelta(minutes=minute))
    assert len(server.requests) == 5
    (fake.folder / "work.password").write_text("changed\n")
    mirror.refresh(at(2))
    assert mirror.health.complete


def test_a_failing_second_account_is_used_as_of_its_last_poll_and_backs_off(fake, connect):
    server = fake.transport
    fake.bob.put("Personal", event("Family", at(30)))
    mirror = connect(fake, fake.account("home", fake.bob))
    assert not mirror.probe(at(0.5), expecting=False)
    server.before.append(answering(httpx.ConnectTimeout("down"), path="/bob/"))
    server.requests.clear()
    cycles = 0
    for poll in range(240):
        now = at(1) + timedelta(seconds=15 * poll)
        if mirror.probe(now, expecting=False):
            mirror.refresh(now)
            cycles += 1
    assert cycles == 1
    assert sum("/bob/" in request.url.path for request in server.requests) < 15
    assert (mirror.health.stale, mirror.health.complete) == ({"home/Personal": at(0.5)}, False)
    assert busy_titles(mirror) == ["Family"]
    assert connect(fake, fake.account("home", fake.bob)).health.stale == {"home/Personal": at(0.5)}
    server.before.clear()
    assert mirror.probe(at(3), expecting=False)
    mirror.refresh(at(3))
    assert (mirror.health.stale, mirror.health.errors) == ({}, ())


def test_an_account_that_was_never_reached_is_never_read_rather_than_free(fake, connect):
    account = fake.account("home", fake.bob)
    fake.transport.store.passwords["bob"] = "changed"
    assert connect(fake, account).health.stale == {"account home": None}
    named = connect(fake, f'{account}[calendars]\nbusy = ["Personal", "home/Family"]')
    assert named.health.stale == {"home/Family": None}
    assert isinstance(named.health.errors[0], AuthError)


def test_the_probe_raises_when_the_inbox_is_out_of_reach(fake, connect):
    mirror = connect(fake)
    fake.transport.before.append(answering(httpx.ConnectError("down")))
    with pytest.raises(UnreachableError, match="cannot reach"):
        mirror.probe(NOW, expecting=False)
    fake.transport.before.clear()
    assert mirror.probe(NOW, expecting=False)
