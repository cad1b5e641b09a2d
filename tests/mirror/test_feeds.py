"""ICS feeds, and other people's calendars."""

from datetime import date

import httpx
import pytest

from pliantd.dav import feeds
from pliantd.model import Span
from tests.mirror.helpers import NOW, WEEK, answering, at, busy_titles
from tests.servers.app import event

FEED = "https://feeds.example.test/secret-key.ics"
DAYS_OFF = f'[calendars]\ndays_off = ["{FEED.replace("https", "webcal")}"]'
FEAST = event("Feast", date(2031, 1, 8), None, "TRANSP:TRANSPARENT")


def fetches(server):
    return [request for request in server.transport.requests if request.url == FEED]


def test_a_feed_is_fetched_hourly_by_all_processes_together(fake, connect):
    fake.transport.feeds[FEED] = FEAST
    connect(fake, DAYS_OFF)
    mirror = connect(fake, DAYS_OFF)
    assert (busy_titles(mirror), mirror.health.stale) == (["Feast"], {})
    assert not mirror.probe(at(0.9), expecting=False)
    assert len(fetches(fake)) == 1
    fake.transport.feeds[FEED] = FEAST.replace("Feast", "Fair")
    assert mirror.probe(at(1), expecting=False)
    mirror.refresh(at(1))
    assert busy_titles(mirror) == ["Fair"]


def test_an_unchanged_feed_is_not_downloaded_again(fake, connect):
    def with_etag(request):
        if request.url != FEED:
            return None
        if request.headers.get("If-None-Match") == '"1"':
            return httpx.Response(304)
        return httpx.Response(200, text=FEAST, headers={"ETag": '"1"'})

    fake.transport.before.append(with_etag)
    mirror = connect(fake, DAYS_OFF)
    mirror.refresh(at(2))
    assert fetches(fake)[-1].headers["If-None-Match"] == '"1"'
    assert (busy_titles(mirror), mirror.health.stale) == (["Feast"], {})


@pytest.mark.parametrize(
    "fault",
    [
        httpx.Response(404),
        httpx.Response(200, html="<html>Log in</html>"),
        httpx.Response(200, text=FEAST[:60]),
        httpx.Response(200, content=iter([FEAST.encode()] * 1000)),
        httpx.Response(302, headers={"Location": FEED}),
        httpx.ConnectError("down"),
    ],
)
def test_a_failing_feed_is_stale_and_its_address_stays_secret(fake, connect, monkeypatch, fault):
    monkeypatch.setattr(feeds, "FEED_SIZE", 100_000)
    fake.transport.feeds[FEED] = FEAST
    mirror = connect(fake, DAYS_OFF)
    fake.transport.before.append(answering(fault, path="secret-key"))
    mirror.refresh(at(2))
    health = mirror.health
    assert (health.stale, health.complete) == ({"the feed at feeds.example.test": NOW}, True)
    assert "secret" not in str(health.errors[0])
    assert busy_titles(mirror) == ["Feast"]


def test_a_feed_that_asks_for_a_pause_gets_it(fake, connect):
    pause = httpx.Response(429, headers={"Retry-After": "3600"})
    fake.transport.before.append(answering(pause, path="secret-key"))
    mirror = connect(fake, DAYS_OFF)
    mirror.refresh(at(0.9))
    assert len(fetches(fake)) == 1


def test_a_subscription_on_the_server_is_read_from_its_source_if_named(fake, connect):
    fake.transport.store.add_calendar("alice", "feasts", "Feasts").source = FEED
    fake.transport.feeds[FEED] = FEAST
    connect(fake)
    assert fetches(fake) == []
    assert busy_titles(connect(fake, '[calendars]\ndays_off = ["Feasts"]')) == ["Feast"]


def test_a_person_is_known_from_a_feed_only_while_it_is_recent(fake, connect):
    fake.transport.feeds[FEED] = event("Dentist", at(2))
    mirror = connect(fake, f'[people.Kim]\ncalendar = "{FEED}"')
    assert mirror.availability(["kim"], WEEK, NOW) == {"kim": [Span(at(2), at(3))]}
    fake.transport.before.append(answering(httpx.Response(404), path="secret-key"))
    mirror.refresh(at(5))
    assert mirror.availability(["kim"], WEEK, at(5)) == {"kim": None}
    assert (busy_titles(mirror), mirror.health.stale) == ([], {})


def test_a_feed_of_which_nothing_can_be_read_is_not_free_time(fake, connect):
    fake.transport.feeds[FEED] = event("Dentist", at(2)).replace("VEVENT", "VFREEBUSY")
    mirror = connect(fake, f'[people.Kim]\ncalendar = "{FEED}"')
    assert mirror.availability(["kim"], WEEK, NOW) == {"kim": None}


def test_a_room_is_known_from_a_shared_calendar_until_it_is_withdrawn(fake, connect):
    fake.bob.rename_calendar("Personal", "Room A")
    fake.bob.put("Room A", event("Taken", at(2)))
    fake.transport.store.share("bob", "Room A", "alice")
    mirror = connect(fake, '[rooms."Room A"]\ncalendar = "room a"')
    assert mirror.availability(["Room A"], WEEK, NOW) == {"Room A": [Span(at(2), at(3))]}
    home = fake.transport.store.homes["alice"]
    del home[next(slug for slug in home if slug.startswith("shared"))]
    mirror.refresh(at(5))
    assert mirror.availability(["Room A"], WEEK, at(5)) == {"Room A": None}
    assert "rooms.Room A.calendar" in str(mirror.health.errors[0])


def test_a_failed_free_busy_query_is_unknown(fake, connect):
    fake.bob.put("Personal", event("Dentist", at(2)))
    mirror = connect(fake)
    fake.transport.before.append(answering(httpx.Response(500), "POST"))
    assert mirror.availability([fake.bob.address], WEEK, NOW) == {fake.bob.address: None}
