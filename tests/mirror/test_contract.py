"""What holds on every server, real or fake."""

import time
from datetime import timedelta

import pytest

from pliantd.dav.errors import AuthError, ConflictError
from pliantd.model import Span
from tests.mirror.helpers import (
    INBOX,
    NOW,
    SUGGESTIONS,
    WEEK,
    at,
    busy_titles,
    requests_in,
    titles,
)
from tests.servers.app import event


def invitation(server, title, start, uid=None):
    people = f"ORGANIZER:mailto:{server.alice.address}", f"ATTENDEE:mailto:{server.bob.address}"
    return event(title, start, None, *people, uid=uid)


def test_a_first_refresh_finds_the_account_and_creates_two_calendars(server, connect):
    mirror = connect(server)
    layout = mirror.layout
    assert set(server.alice.calendars()) == {"Personal", INBOX, SUGGESTIONS}
    assert (layout.inbox.name, layout.target.name) == (INBOX, "Personal")
    assert layout.real == {layout.target.url}
    assert all(calendar.own and calendar.writable for calendar in layout.calendars)
    assert mirror.address_of("work") == server.alice.address
    assert layout.target.is_default == (server.name != "radicale")
    assert mirror.health.complete
    assert not mirror.health.stale


def test_the_url_may_be_that_of_the_home_or_of_a_calendar(server, connect):
    for url in (server.alice.home, server.alice.url("Personal")):
        assert connect(server, url=url).layout.target.name == "Personal"
    assert len(server.alice.calendars()) == 3


def test_a_wrong_password_is_named(server, connect):
    mirror = connect(server, refresh=False)
    (server.folder / "work.password").write_text("not-her-password")
    with pytest.raises(AuthError, match="refused the password"):
        mirror.refresh(NOW)


def test_additions_edits_moves_and_deletions_are_noticed(server, connect):
    mirror, app = connect(server), server.alice

    def seen():
        assert mirror.probe(NOW, expecting=True) or changed_within_a_second()
        mirror.refresh(NOW)
        return titles(requests_in(mirror)), busy_titles(mirror)

    def changed_within_a_second():
        time.sleep(1)
        return mirror.probe(NOW, expecting=True)

    url = app.put(INBOX, event("Café, <1:1> & more", at(2), uid="one"))
    assert seen() == (["Café, <1:1> & more"], [])
    app.update(url, event("Edited", at(2), uid="one"))
    assert seen() == (["Edited"], [])
    url = app.move(url, "Personal")
    assert seen() == ([], ["Edited"])
    app.delete(url)
    assert seen() == ([], [])


def test_it_comes_to_rest(server, connect):
    mirror = connect(server)
    server.alice.put("Personal", event("Lunch", at(4)))
    deadline = time.monotonic() + 5  # SOGo's tokens count seconds
    while mirror.probe(NOW, expecting=True):
        assert time.monotonic() < deadline
        mirror.refresh(NOW)
    revision = mirror.revision
    mirror.refresh(NOW, verify=True)
    assert (mirror.revision, busy_titles(mirror)) == (revision, ["Lunch"])


@pytest.mark.parametrize("name", ["a b.ics", "a@b.ics", "é+ü=.ics", "50%25.ics"])
def test_any_file_name_can_be_read_and_changed(server, connect, name):
    mirror = connect(server)
    server.alice.put(INBOX, event("Odd", at(2)), name)
    mirror.refresh(NOW, verify=True)
    (request,) = requests_in(mirror)
    mirror.delete(request)
    assert server.alice.urls(INBOX) == []


def test_its_own_writes_are_seen_at_the_next_refresh(server, connect):
    mirror = connect(server)
    layout = mirror.layout

    def the_event():
        mirror.refresh(NOW)
        (found,) = mirror.find(uids=["mine"], since=NOW)
        return found

    mirror.create(layout.suggestions.url, "mine", event("Draft", at(2), uid="mine"))
    mirror.replace(the_event(), event("Final", at(2), uid="mine"))
    mirror.move(the_event(), layout.target.url)
    assert (the_event().calendar, the_event().entry.title) == (layout.target.url, "Final")
    mirror.delete(the_event())
    mirror.refresh(NOW)
    assert mirror.find(uids=["mine"], since=NOW) == []


@pytest.mark.parametrize("meanwhile", ["edited", "deleted", "made again"])
def test_no_write_goes_over_what_the_user_did(server, connect, meanwhile):
    mirror, app = connect(server), server.alice
    url = app.put(INBOX, event("Theirs", at(2), uid="raced"))
    mirror.refresh(NOW)
    (stale,) = requests_in(mirror)
    if meanwhile != "edited":
        app.delete(url)
    if meanwhile != "deleted":
        app.update(url, event("Newer", at(3), uid="raced"))
    before = app.events(INBOX)
    for write in (
        lambda: mirror.replace(stale, event("Ours", at(2), uid="raced")),
        lambda: mirror.move(stale, mirror.layout.target.url),
        lambda: mirror.delete(stale),
    ):
        with pytest.raises(ConflictError):
            write()
    assert (app.events(INBOX), app.urls("Personal")) == (before, [])
    mirror.refresh(NOW)
    assert titles(requests_in(mirror)) == ["Newer"] * (meanwhile != "deleted")


def test_creating_never_overwrites(server, connect):
    mirror = connect(server)
    url = server.alice.put(SUGGESTIONS, event("First", at(2), uid="taken"), "taken.ics")
    with pytest.raises(ConflictError):
        mirror.create(mirror.layout.suggestions.url, "taken", event("Second", at(2), uid="taken"))
    assert "First" in server.alice.get(url)


def test_a_move_never_overwrites_a_twin(server, connect):
    if server.one_uid_an_account:
        pytest.skip("it cannot hold twins")
    mirror = connect(server)
    for calendar in (INBOX, "Personal"):
        server.alice.put(calendar, event(calendar, at(2), uid="twin"))
    mirror.refresh(NOW)
    with pytest.raises(ConflictError):
        mirror.move(*requests_in(mirror), mirror.layout.target.url)
    assert len(server.alice.urls(INBOX)) == 1


def test_a_uid_that_the_account_holds_elsewhere_is_a_conflict_or_allowed(server, connect):
    mirror, data = connect(server), event("Twice", at(2), uid="twice")
    server.alice.put(SUGGESTIONS, data)
    try:
        mirror.create(mirror.layout.target.url, "twice", data)
    except ConflictError:
        assert server.one_uid_an_account
    assert len(server.alice.urls("Personal")) == (not server.one_uid_an_account)


def test_a_move_invites_nobody_again(server, connect):
    mirror = connect(server)
    server.alice.put(INBOX, invitation(server, "Review", at(2)))
    mirror.refresh(NOW)
    mirror.move(*requests_in(mirror), mirror.layout.target.url)
    assert len(server.alice.urls("Personal")) == 1
    received = server.bob.events("Personal").values()
    assert ["CANCELLED" in data for data in received] == [False] * server.sends_invitations


def test_a_deleted_calendar_is_made_again_in_a_new_epoch(server, connect):
    mirror = connect(server)
    server.alice.put(SUGGESTIONS, event("1. Review", at(2)))
    mirror.refresh(NOW)
    epoch = mirror.epoch
    server.alice.delete_calendar(SUGGESTIONS)
    assert mirror.probe(NOW, expecting=True)
    mirror.refresh(NOW)
    assert mirror.epoch != epoch
    assert mirror.contents(mirror.layout.suggestions) == []
    assert SUGGESTIONS in server.alice.calendars()


def test_a_calendar_replaced_between_two_looks_starts_a_new_epoch(server, connect):
    app = server.alice
    url = app.make_calendar("Team")
    for hour in (2, 3):
        app.put("Team", event("Old", at(hour)))
    mirror = connect(server, '[calendars]\ntarget = "Personal"')
    epoch = mirror.epoch
    app.delete_calendar("Team")
    app.make_calendar("Team", None if server.name == "nextcloud" else url)
    app.put("Team", event("New", at(4)))
    mirror.refresh(NOW)
    assert (busy_titles(mirror), mirror.epoch != epoch) == (["New"], True)


def test_deleting_every_event_is_no_new_epoch(server, connect):
    mirror = connect(server)
    urls = [server.alice.put(SUGGESTIONS, event("Option", at(hour))) for hour in range(5)]
    mirror.refresh(NOW)
    epoch = mirror.epoch
    for url in urls:
        server.alice.delete(url)
    mirror.refresh(NOW, verify=True)
    assert (mirror.contents(mirror.layout.suggestions), mirror.epoch) == ([], epoch)


def test_someone_else_is_busy_free_or_unknown(server, connect):
    server.bob.put("Personal", event("Dentist", at(2)))
    mirror = connect(server, f'[people.Bob]\naddress = "{server.bob.address}"')
    known = server.tells_free_busy
    assert mirror.availability(["bob", "kim@example.test", "Room 9"], WEEK, NOW) == {
        "bob": [Span(at(2), at(3))] if known else None,
        "kim@example.test": None,
        "Room 9": None,
    }
    free_week = Span(WEEK.end, WEEK.end + timedelta(days=7))
    assert mirror.availability(["bob"], free_week, NOW) == {"bob": [] if known else None}


def test_a_bare_name_is_a_colleague_unless_the_config_says_otherwise(server, connect):
    server.bob.put("Personal", event("Dentist", at(2)))
    assert connect(server).availability(["Bob", "kim"], WEEK, NOW) == {
        "Bob": [Span(at(2), at(3))] if server.tells_free_busy else None,
        "kim": None,
    }
    mirror = connect(server, '[people.bob]\naddress = "bob@elsewhere.test"')
    assert mirror.availability(["bob"], WEEK, NOW) == {"bob": None}
