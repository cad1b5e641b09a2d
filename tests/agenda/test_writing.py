from dataclasses import replace
from datetime import UTC, timedelta
from zoneinfo import ZoneInfo

import icalendar
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pliantd.agenda import Attendee, Fields, UnreadableError, compose, read_item, revise
from pliantd.model import Span
from tests.agenda.samples import BERLIN, at, block, busy, calendar, days, event, starts, thunderbird

NOW = at("2024-01-01", UTC)
SLOT = days("2024-03-25T09:00", "2024-03-25T10:00")
BASE = Fields(uid="a", span=SLOT)
HOUR = ("DTSTART:20240304T090000", "DTEND:20240304T100000")


def composed(zone=BERLIN, **fields):
    return compose(replace(BASE, **fields), zone=zone, now=NOW)


def revised(data, inherit=None, **fields):
    return revise(data, Fields(**fields), zone=BERLIN, now=NOW, inherit=inherit)


def parsed(data):
    """By another reader than the one under test."""
    return icalendar.Calendar.from_ical(data).events[0]


def lines_of(data):
    return set(data.replace("\r\n ", "").split("\r\n"))


def alarm(*lines):
    return block("VALARM", "ACTION:DISPLAY", "DESCRIPTION:Reminder", *lines)


HOSTILE = ["\r\nATTENDEE:mailto:x@example.org", "\nEND:VEVENT", "\\", "\\N", ";", ",", "\x00", "😀"]


@given(st.lists(st.sampled_from(HOSTILE) | st.text()).map("".join))
def test_text_stays_text(text):
    fields = dict.fromkeys(("title", "notes", "location", "marker", "status"), f"a{text}")
    data = composed(**fields, attendees=(Attendee(text, text),))
    plain = parsed(composed(**dict.fromkeys(fields, "a"), attendees=(Attendee("a"),)))
    assert parsed(data).keys() == plain.keys()
    assert len(read_item(data, BERLIN).entry.attendees) == 1
    assert all(len(line.encode()) <= 75 for line in data.splitlines())


def test_text_comes_back_as_it_was():
    text = 'C:\\New; "a", b:\n\tÜber 😀 ' * 9
    assert read_item(composed(notes=text), BERLIN).entry.notes == text


@pytest.mark.parametrize("zone", ["Europe/Berlin", "UTC", "Asia/Kolkata"])
def test_times_are_exact_in_any_zone(zone):
    written = parsed(composed(ZoneInfo(zone)))
    assert Span(written.start, written.end) == SLOT


def test_an_all_day_event_is_written_as_dates():
    data = composed(span=days("2024-03-31", "2024-04-01"), all_day=True)
    assert {"DTSTART;VALUE=DATE:20240331", "DTEND;VALUE=DATE:20240401"} <= lines_of(data)
    assert "VTIMEZONE" not in data


@pytest.mark.parametrize("hour", [0, 1])
@pytest.mark.parametrize("rule", [None, "FREQ=DAILY;COUNT=2"])
def test_the_repeated_hour_stays_exact(hour, rule):
    start = at(f"2024-10-27T0{hour}:15", UTC)
    data = composed(span=Span(start, start + timedelta(minutes=30)), rrule=rule)
    expected = [f"10-27 0{hour}:15/10-27 0{hour}:45", "10-28 01:15/10-28 01:45"]
    assert busy(data) == expected[: 2 if rule else 1]


def test_a_series_keeps_its_wall_clock_by_its_own_definition():
    data = composed(rrule="until=20240415;freq=weekly", exdates=(at("2024-04-08T07:00", UTC),))
    assert "RRULE:FREQ=WEEKLY;UNTIL=20240415T215959Z" in data
    found = busy(data.replace("Europe/Berlin", "Office"), zone=ZoneInfo("UTC"))
    assert [span[:11] for span in found] == ["03-25 08:00", "04-01 07:00", "04-15 07:00"]


def test_a_rule_cannot_bring_lines_with_it():
    with pytest.raises(UnreadableError):
        composed(rrule="FREQ=DAILY\r\nATTENDEE:mailto:x@example.org")


@pytest.mark.parametrize("name", ["create-with-notes", "add-attendees", "snooze-alarm"])
def test_revising_changes_nothing_else(name):
    before = thunderbird(name)
    after = revised(before, title="New")
    lost = {line.partition(":")[0] for line in lines_of(before) - lines_of(after)}
    assert lost == {"SUMMARY", "DTSTAMP", "LAST-MODIFIED"}
    assert parsed(revised(after))["SEQUENCE"] == 2


def test_other_forms_of_the_notes_go_with_new_notes_only():
    data = calendar(event(*HOUR, 'DESCRIPTION;ALTREP="data:,old":old', "X-ALT-DESC:old"))
    assert revised(data, notes="old").count("old") == 3
    assert "old" not in revised(data, notes="new")
    assert "DESCRIPTION" not in revised(data, notes="")


@pytest.mark.parametrize(("zone", "tzid"), [(BERLIN, "Europe/Berlin"), (ZoneInfo("UTC"), None)])
def test_a_meeting_with_attendees_gains_no_zone_that_their_copies_lack(zone, tzid):
    later = days("2024-03-26T09:00", "2024-03-26T10:00")
    event = parsed(revised(composed(zone, attendees=(Attendee("kim@example.org"),)), span=later))
    assert (event.start, event["DTSTART"].params.get("TZID")) == (later.start, tzid)


def test_attendees_who_stay_keep_their_lines():
    people = (Attendee("ada@example.org"), Attendee("kim@example.org", optional=True))
    data = revised(thunderbird("add-attendees"), attendees=people, organizer="ada@example.org")
    assert read_item(data, BERLIN).entry.attendees == (
        Attendee(people[0].address, "ACCEPTED"),
        people[1],
    )
    assert data.count("CN=Ada") == 2


def test_a_free_all_day_request_becomes_a_busy_hour():
    request = calendar(event("DTSTART:20240304", "DURATION:P5D", "X-MICROSOFT-CDO-BUSYSTATUS:FREE"))
    data = revised(request, span=SLOT, transparent=False)
    assert busy(data) == ["03-25 08:00/03-25 09:00"]
    assert data.count("BEGIN:VTIMEZONE") == revised(data, span=SLOT).count("BEGIN:VTIMEZONE") == 1


def test_exceptions_move_with_their_series():
    data = calendar(
        event(*HOUR, "RRULE:FREQ=WEEKLY;COUNT=4", "EXDATE:20240311T080000Z"),
        event("RECURRENCE-ID:20240318T080000Z", "DTSTART:20240501T120000Z", "DURATION:PT1H"),
    )
    assert starts(revised(data, span=SLOT, uid="b")) == [
        "03-25 08:00",
        "04-15 07:00",
        "05-01 12:00",
    ]


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ("RDATE:20240306T090000", "03-12 10:00, 03-14 10:00"),
        ("RDATE;VALUE=PERIOD:20240306T080000Z/PT2H", "03-12 10:00, 03-14 10:00"),
        (
            "RRULE:FREQ=WEEKLY;BYDAY=MO;UNTIL=20240318T080000Z EXDATE:20240311T090000",
            "03-12 10:00, 03-26 10:00",
        ),
        ("RRULE:FREQ=DAILY;UNTIL=20240305", "03-12 10:00, 03-13 10:00"),
        (
            "RRULE:FREQ=WEEKLY;BYDAY=MO,TU,TH,FR;COUNT=3 EXDATE:20240307T090000",
            "03-12 10:00, 03-15 10:00",
        ),
        ("RRULE:FREQ=MONTHLY;BYMONTHDAY=4;COUNT=2", "03-12 10:00, 04-12 09:00"),
    ],
)
def test_a_moved_series_keeps_its_shape(lines, expected):
    tuesday = days("2024-03-12T11:00", "2024-03-12T12:00")
    data = revised(calendar(event(*HOUR, *lines.split())), span=tuesday)
    assert [span[:11] for span in busy(data)] == expected.split(", ")


def test_exclusions_of_a_monthly_series_move_by_months():
    data = calendar(event(*HOUR, "RRULE:FREQ=MONTHLY;COUNT=3", "EXDATE:20240404T090000"))
    moved = revised(data, span=days("2024-04-05T09:00", "2024-04-05T10:00"))
    assert [span[:5] for span in busy(moved)] == ["04-05", "06-05"]


def test_a_series_that_stays_keeps_its_own_zone():
    start = "DTSTART;TZID=America/New_York:20240304T090000"
    data = calendar(event(start, "DURATION:PT1H", "RRULE:FREQ=WEEKLY"))
    assert busy(revised(data, span=read_item(data, BERLIN).entry.span)) == busy(data)


def test_an_unreadable_exclusion_is_kept_and_stops_no_move():
    data = calendar(event(*HOUR, "RRULE:FREQ=WEEKLY", "EXDATE:never"))
    assert "EXDATE:never" in revised(data, span=SLOT)


def test_an_apostrophe_in_an_address_is_written_as_it_is():
    data = composed(attendees=(Attendee("o'neil@example.org"),))
    assert parsed(data)["ATTENDEE"] == "mailto:o'neil@example.org"


def test_a_booking_inherits_what_it_lacks():
    request = calendar(
        event(
            *HOUR,
            *("URL:https://example.org/request", "CLASS:PRIVATE", "CATEGORIES:Work,A\\,B"),
            *("ATTACH:https://example.org/a.pdf", "LOCATION:Room 1", "GEO:1;2"),
            "ATTENDEE:mailto:kim@example.org",
            alarm("TRIGGER:-PT15M"),
            alarm("TRIGGER:-PT1H"),
        )
    )
    own = event(*HOUR, "URL:https://example.org/own", "CATEGORIES:Work", alarm("TRIGGER:-PT60M"))
    data = revised(calendar(own), request)
    entry = read_item(data, BERLIN).entry
    assert (entry.privacy, entry.categories, entry.attendees) == ("PRIVATE", ("Work", "A,B"), ())
    assert entry.attachments == read_item(request, BERLIN).entry.attachments
    assert (parsed(data)["URL"], len(parsed(data).subcomponents)) == ("https://example.org/own", 2)
    assert "GEO" not in data
    assert "GEO" in revised(data, request, location="Room 1")
    assert lines_of(revised(data, request)) ^ lines_of(data) == {"SEQUENCE:1", "SEQUENCE:2"}


@pytest.mark.parametrize(
    ("start", "lines", "minutes"),
    [
        (HOUR[0], [alarm("TRIGGER;VALUE=DATE-TIME:20240304T073000Z")], [-30]),
        (HOUR[0], [alarm("TRIGGER;VALUE=DATE-TIME:20240305T073000Z")], [0]),
        ("DTSTART:20240304", [alarm("TRIGGER:PT9H"), alarm("TRIGGER:-PT15H")], [0, -900]),
        (
            HOUR[0],
            [
                "X-MOZ-LASTACK:20300101T000000Z",
                alarm("UID:1", "TRIGGER:-PT5M", "ACKNOWLEDGED:20300101T000000Z"),
                alarm("RELATED-TO;RELTYPE=SNOOZE:1", "TRIGGER;VALUE=DATE-TIME:20240304T080000Z"),
            ],
            [-5],
        ),
    ],
)
def test_alarms_ring_afresh_at_the_new_time(start, lines, minutes):
    request = calendar(event(start, *lines))
    for data in (revised(composed(), request), revised(request, span=SLOT)):
        triggers = [each.TRIGGER for each in parsed(data).subcomponents]
        assert triggers == [timedelta(minutes=each) for each in minutes]
        assert "2030" not in data


def test_apples_dummy_alarm_is_not_carried():
    dummy = block("VALARM", "ACTION:NONE", "TRIGGER;VALUE=DATE-TIME:19760401T005545Z")
    assert "VALARM" not in revised(composed(), calendar(event(*HOUR, dummy)))
