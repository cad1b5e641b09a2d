import random
from contextlib import suppress
from datetime import UTC, date, timedelta

import pytest

from pliantd.agenda import (
    Attendee,
    Fields,
    LimitError,
    NotAnEventError,
    UnreadableError,
    Viewer,
    limits,
    read_feed,
    read_item,
    revise,
)
from pliantd.model import Event
from tests.agenda.samples import (
    BERLIN,
    DATA,
    at,
    block,
    busy,
    calendar,
    days,
    event,
    starts,
    thunderbird,
)

HOUR = ("DTSTART:20240304T090000", "DTEND:20240304T100000")
FREE_DAY = ("DTSTART;VALUE=DATE:20240304", "TRANSP:TRANSPARENT")
ME = Viewer(BERLIN, frozenset({"me@example.org"}), ("ooo", "congé", "day off"))


def events(*lines, viewer=ME):
    return read_item(calendar(event(*lines)), BERLIN).events(days(), viewer)


@pytest.mark.parametrize(
    ("lines", "span"),
    [
        ("DTSTART:2024-03-04T09:00:00+02:00 DURATION:P0DT1H0M0S", "03-04 07:00/03-04 08:00"),
        ("DTSTART:20240304T100000Z DTEND:20240304T090000Z", "03-04 09:00/03-04 10:00"),
        ("DTSTART:20240304T100000Z DURATION:-PT1H", "03-04 09:00/03-04 10:00"),
        ("DTSTART:20240304T230000Z DTEND:20240304T240000Z", "03-04 23:00/03-05 00:00"),
        ("DTSTART:20240304T230000Z DTEND:20240304T235960Z", "03-04 23:00/03-05 00:00"),
        ("DTSTART:20240304T0900Z DTEND:20240304T1000Z DURATION:PT0S", "03-04 09:00/03-04 10:00"),
        ("DTSTART;TZID=Asia/Tokyo:20240304T090000Z DURATION:PT1H", "03-04 09:00/03-04 10:00"),
        (
            "DTSTART;TZID=Asia/Tokyo:20240304T090000 DTEND:20240304T100000",
            "03-04 00:00/03-04 01:00",
        ),
        ("DTSTART:20240304T090000 DTEND;VALUE=DATE:20240304", "03-04 08:00/03-04 23:00"),
        ("DTSTART:TZID=Asia/Tokyo:20240304T090000 DURATION:PT1H", "03-04 00:00/03-04 01:00"),
        ("DTSTART:20240304 DTEND:20240304", "03-03 23:00/03-04 23:00"),
        ("DTSTART:20240304 DTEND:20240305T235959", "03-03 23:00/03-05 23:00"),
        ("DTSTART;VALUE=DATE:20240304T000000 DTEND:", "03-03 23:00/03-04 23:00"),
        ("DTSTART:20240331 DURATION:PT24H", "03-30 23:00/03-31 22:00"),
        ("DTSTART:00010101 DTEND:99991231", "12-31 23:00/12-31 23:00"),
    ],
)
def test_starts_and_ends_as_producers_write_them(lines, span):
    assert busy(calendar(event(*lines.split()))) == [span]


@pytest.mark.parametrize(
    "save",
    [
        lambda data: b"\xef\xbb\xbf" + data,
        lambda data: b"\r\n " + data,
        lambda data: data.replace(b"\r\n", b"\n"),
        lambda data: data.replace(b"\r\n", b"\r"),
        lambda data: data.replace(b"\r\n", b"\r\r\n"),
        lambda data: data.replace(b"\r\n", b"\r\n\r\n"),
        lambda data: data.replace(b"\xc3", b"\xc3\r\n "),
        lambda data: data.replace(b"T09", b"T\r\n\t09"),
        lambda data: data.lower(),
        lambda data: data.rstrip() + b"\xef\xbb\xbf" + data,
    ],
)
def test_however_a_file_was_saved(save):
    data = calendar(event(*HOUR, "SUMMARY:café")).encode()
    feed = read_feed(save(data), BERLIN)
    assert not feed.problems
    assert feed.busy(days(), ME) == read_feed(data, BERLIN).busy(days(), ME)
    assert feed.items[0].entry.title == "café"


@pytest.mark.parametrize(
    "bad",
    [
        event("SUMMARY:secret", uid="b"),
        event("DTSTART:secret", uid="b"),
        event("DTSTART:20240230T090000", uid="b"),
        event("DTSTART:20240305100000Z", uid="b"),
        event("DTSTART:20240305T10000Z", uid="b"),
        event("DTSTART:20240305T090000", "DURATION:P1M", uid="b"),
        "BEGIN:VEVENT\r\nUID:b\r\nBEGIN:VALARM",
        event(*["X-A:secret"] * (limits.VALUES + 1), uid="b"),
    ],
    ids=range(8),
)
def test_a_bad_event_is_reported_without_its_text_and_hides_no_other(bad):
    assert starts(bad, event(*HOUR), problems=1) == ["03-04 08:00"]
    with pytest.raises(UnreadableError) as caught:
        read_item(calendar(bad), BERLIN)
    assert "secret" not in str(caught.value)


def test_a_file_that_is_cut_short_is_reported():
    data = calendar(event(*HOUR)).partition("END:VEVENT")[0]
    assert busy(data, problems=2) == ["03-04 08:00/03-04 09:00"]


@pytest.mark.parametrize(
    ("lines", "span"),
    [
        ("DTSTART:20240131 DTEND:20240132", "01-30 23:00/01-31 23:00"),
        ("DTSTART:20240304T090000Z DTEND:null DURATION:PT1H", "03-04 09:00/03-04 10:00"),
    ],
)
def test_a_bad_end_is_reported_and_gives_way_to_another_length(lines, span):
    assert busy(calendar(event(*lines.split())), problems=1) == [span]


@pytest.mark.parametrize(
    "garbled",
    [
        event(*HOUR).replace("\r\n", "\r\n  "),
        event(*HOUR) + event("DTSTART:20240305", uid="b"),
    ],
    ids=["indented", "run together"],
)
def test_events_are_not_lost_in_silence(garbled):
    assert read_feed(calendar(garbled), BERLIN).problems


def test_a_task_is_no_event():
    with pytest.raises(NotAnEventError):
        read_item(calendar(block("VTODO", "UID:a", *HOUR)), BERLIN)


def test_sizes_past_the_limits_are_refused():
    with pytest.raises(LimitError, match="20 MB"):
        read_item(calendar(event(*HOUR, "X-A:" + "a" * limits.ITEM_SIZE)), BERLIN)
    with pytest.raises(LimitError, match="dates"):
        read_item(calendar(event(*HOUR, "RDATE:" + "20240101," * limits.VALUES)), BERLIN)


def test_many_floods_hide_no_ordinary_series(monkeypatch):
    monkeypatch.setattr(limits, "FEED_STEPS", 200_000)
    floods = (event(*HOUR, "RRULE:FREQ=MINUTELY", uid=number) for number in range(30))
    feed = read_feed(calendar(*floods, event(*HOUR, "RRULE:FREQ=WEEKLY")), BERLIN)
    found, refused = feed.busy(days(), ME)
    assert (len(found), len(refused)) == (44, 30)


def test_series_that_are_too_many_together_are_refused(monkeypatch):
    monkeypatch.setattr(limits, "FEED_STEPS", 10_000)
    daily = (event(*HOUR, "RRULE:FREQ=DAILY", uid=number) for number in range(9))
    assert "fewer days" in read_feed(calendar(*daily), BERLIN).busy(days(), ME).refused[0]


def test_an_event_carries_what_the_learner_needs():
    assert events(
        *HOUR,
        "SUMMARY;LANGUAGE=en:Plan\\, then do",
        "CREATED:20240101T000000Z",
        'LOCATION;ALTREP="http://a:b":Room 1',
        'ORGANIZER;CN="Doe; Jo: PhD":MAILTO:Jo@example.org',
        "ATTENDEE;EMAIL=me@example.org:urn:uuid:1",
        "ATTENDEE:mailto:kim@example.org",
        "X-APPLE-TRAVEL-DURATION;VALUE=DURATION:PT30M",
        "X-PLIANTD:b-0123",
        block("VALARM", "ATTENDEE:mailto:alarm@example.org", "DURATION:PT5M"),
    ) == [
        Event(
            at("2024-03-04T09:00"),
            at("2024-03-04T10:00"),
            title="Plan, then do",
            created=at("2024-01-01", UTC),
            people=("jo@example.org", "kim@example.org"),
            place="Room 1",
            travel=timedelta(minutes=30),
            by_others=True,
            booked=True,
            uid="a",
        )
    ]


@pytest.mark.parametrize(
    ("lines", "blocks"),
    [
        ((*FREE_DAY, "SUMMARY:Ada (OOO)"), True),
        ((*FREE_DAY, "SUMMARY:CONGE d'été"), True),
        ((*FREE_DAY, "SUMMARY:Day  off"), True),
        ((*FREE_DAY, "SUMMARY:Zooom"), False),
        ((*FREE_DAY, "SUMMARY:OOO", "ORGANIZER:mailto:jo@example.org"), False),
        ((*FREE_DAY, "SUMMARY:OOO", "STATUS:CANCELLED"), False),
        ((*HOUR, "SUMMARY:OOO", "TRANSP:TRANSPARENT"), False),
    ],
)
def test_away_words(lines, blocks):
    assert bool(events(*lines)) == blocks


def test_in_a_days_off_calendar_only_whole_days_block():
    viewer = Viewer(BERLIN, all_days_block=True)
    assert [each.all_day for each in events(*FREE_DAY, viewer=viewer)] == [True]
    assert not events(*HOUR, viewer=viewer)


def test_entries_from_thunderbird():
    def entry(name):
        return read_item(thunderbird(name), BERLIN).entry

    assert entry("create-with-notes").notes.startswith(
        "duration: 45m\nwith: Bo <bo@example.org>, Cy"
    )
    assert entry("create-by-dragging").title == ""
    assert entry("add-attendees").organizer == "ada@example.org"
    assert entry("add-attendees").attendees[0] == Attendee("ada@example.org", "ACCEPTED")
    week = entry("create-all-day")
    assert (week.all_day, week.transparent, week.span) == (
        True,
        True,
        days("2030-03-04", "2030-03-09"),
    )


def test_outlooks_whole_day_is_that_day_for_a_request():
    lines = ("DTSTART;TZID=Asia/Tokyo:20240304T000000", "DURATION:P1D")
    entry = read_item(calendar(event(*lines, "X-MICROSOFT-CDO-ALLDAYEVENT:TRUE")), BERLIN).entry
    assert (entry.all_day, entry.span.start.date()) == (True, date(2024, 3, 4))


def test_the_entry_is_the_master_or_else_the_first_override():
    overrides = [event(*HOUR, f"RECURRENCE-ID:2024030{n}T090000", f"SUMMARY:{n}") for n in (5, 6)]
    master = event(*HOUR, "RRULE:FREQ=DAILY", "SUMMARY:master")
    assert read_item(calendar(*overrides, master), BERLIN).entry.title == "master"
    entry = read_item(calendar(*overrides), BERLIN).entry
    assert (entry.title, entry.recurring) == ("5", True)


SPLINTERS = [
    *'\n ;:,"=/\\-09TZ\x00٣²',
    *("9999", "0001", "99999999999", ";VALUE=DATE"),
    *(";COUNT=99999", ";INTERVAL=99999999999", ";BYSETPOS=-1", ";BYWEEKNO=53", ";TZID=/"),
    *("\nBEGIN:VEVENT\n", "\nEND:VEVENT\n", "\nRRULE:FREQ=YEARLY\n", "\nRDATE:99991231/P9W\n"),
    *("\nDURATION:-P999999999999W\n", "\nDTSTART:00010101T000000Z\n", "\nDTEND:99991231\n"),
    "\nRECURRENCE-ID;RANGE=THISANDFUTURE:00010101\n",
]


def mutated(data, dice):
    for _ in range(dice.randint(1, 5)):
        place = dice.randrange(len(data))
        if dice.random() < 0.5:
            place = max(data.find("\n", place) - 1, 0)
        data = data[:place] + dice.choice(SPLINTERS) + data[place + dice.choice([0, 0, 1, 4]) :]
    return data


def exercise(data):
    with suppress(UnreadableError):
        for item in read_feed(data, BERLIN).items:
            low, high = item.extent
            assert item.entry.span.length >= timedelta(0)
            for found in item.events(days(), ME):
                assert low <= found.start < found.end <= (high or found.end)
    with suppress(UnreadableError):
        fields = Fields(title="New", span=days("2027-03-01T09:00", "2027-03-01T10:00"))
        revised = revise(data, fields, zone=BERLIN, now=at("2027-01-01"), inherit=data)
        assert "SUMMARY:New" in revised


def test_damaged_files_give_a_result_or_a_clear_error():
    dice = random.Random(6)
    samples = [path.read_bytes().decode() for path in sorted(DATA.glob("calendars/*.ics"))]
    for _ in range(1500):
        exercise(mutated(dice.choice(samples), dice))
