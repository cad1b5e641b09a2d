from datetime import UTC, timedelta
from zoneinfo import ZoneInfo

import icalendar
import pytest
from icalendar.timezone.windows_to_olson import WINDOWS_TO_OLSON

from pliantd.agenda import limits, read_feed
from pliantd.agenda.content import Component, parse
from pliantd.agenda.vtimezone import describe_zone
from pliantd.agenda.zone_names import guess_zone
from pliantd.agenda.zones import Zones
from tests.agenda.samples import BERLIN, at, block, calendar, event, starts, thunderbird


def noon_in_july(tzid):
    return event(f"DTSTART;TZID={tzid}:20240701T120000", "DURATION:PT1H")


def observance(kind, before, after, *lines):
    offsets = f"TZOFFSETFROM:{before}", f"TZOFFSETTO:{after}"
    return block(kind, "DTSTART:16010101T020000", *offsets, *lines)


def eastern(tzid, *more):
    return block(
        "VTIMEZONE",
        f"TZID:{tzid}",
        observance("STANDARD", "-0400", "-0500", "RRULE:FREQ=YEARLY;BYDAY=1SU;BYMONTH=11"),
        observance("DAYLIGHT", "-0500", "-0400", "RRULE:FREQ=YEARLY;BYDAY=2SU;BYMONTH=3"),
        *more,
    )


@pytest.mark.parametrize(
    ("tzid", "time"),
    [
        ("america/new_york", "16:00"),
        ('"America/New York"', "16:00"),
        ("US-Eastern", "16:00"),
        ("Eastern", "16:00"),
        ("/citadel.org/20190914_1/America/Argentina/Buenos_Aires", "15:00"),
        ("Pacific Standard Time", "19:00"),
        ("Pacific Daylight Time", "19:00"),
        ("Central Standard Time (Mexico)", "18:00"),
        ("Central European Time", "10:00"),
        ("GMT Standard Time", "11:00"),
        ("Romance Standard Time 1", "10:00"),
        ('"(UTC-06:00) Central Time (US & Canada)"', "17:00"),
        ('"(UTC-07:00) Arizona"', "19:00"),
        ("(UTC+01:00) Amsterdam, Berlin, Bern, Rome, Stockholm, Vienna", "10:00"),
        ('"(GMT) Greenwich Mean Time : Dublin, Edinburgh, Lisbon, London"', "11:00"),
        ('"(UTC+00:00) Dublin, Edinburgh, Lisbon, London"', "11:00"),
        ("(GMT+01.00) Sarajevo/Warsaw/Zagreb", "10:00"),
        ('"(UTC+05:30) Chennai, Kolkata, Mumbai, New Delhi"', "06:30"),
        ('"(UTC) Coordinated Universal Time"', "12:00"),
        ('"tzone://Microsoft/Utc"', "12:00"),
        ("Russia Time Zone 11", "00:00"),
        ("British Summer Time", "11:00"),
        ("GMT+05:30", "06:30"),
        ("UTC-3", "15:00"),
        ("GMT+0200", "10:00"),
        ("Etc/GMT+2", "14:00"),
    ],
)
def test_names_without_a_definition(tzid, time):
    assert starts(noon_in_july(tzid), zone=ZoneInfo("Asia/Tokyo")) == [f"07-01 {time}"]


@pytest.mark.parametrize(
    ("tzid", "time"),
    [
        ("Atlantis", "10:00"),
        ("../../etc/passwd", "10:00"),
        ('"(UTC-02:00) Atlantis"', "14:00"),
        ('"(UTC+01:00) Brüssel, Kopenhagen"', "10:00"),
    ],
)
def test_an_unknown_zone_is_guessed_and_reported(tzid, time):
    assert starts(noon_in_july(tzid), problems=1) == [f"07-01 {time}"]


@pytest.mark.parametrize(
    ("defined", "used"),
    [("EST", "EST"), ("Tokyo Standard Time",) * 2, ("A\\, B", '"A, B"'), ("Büro", "BÜRO")],
)
def test_a_definition_outweighs_a_guess(defined, used):
    assert starts(noon_in_july(used), eastern(defined)) == ["07-01 16:00"]


def test_the_system_knows_a_place_better_than_an_old_definition():
    assert starts(eastern("Europe/Berlin"), noon_in_july("Europe/Berlin")) == ["07-01 10:00"]


def test_a_broken_definition_gives_way_to_its_name_or_its_sound_parts():
    broken = observance("STANDARD", "+0100", "+9999")
    for tzid, time, problems in (("Tokyo Standard Time", "03:00", 0), ("Office", "16:00", 1)):
        found = starts(eastern(tzid, broken), noon_in_july(tzid), problems=problems)
        assert found == [f"07-01 {time}"]


def test_a_definition_with_no_end_hides_no_event():
    unclosed = eastern("Office").removesuffix("END:VTIMEZONE")
    assert starts(unclosed, noon_in_july("Office")) == ["07-01 16:00"]


def test_no_windows_name_is_taken_for_another():
    for name, key in WINDOWS_TO_OLSON.items():
        for day in ("2027-01-15", "2027-07-15"):
            assert at(day, guess_zone(name)[0]) == at(day, ZoneInfo(key)), name


def test_a_zone_that_changes_every_hour_hides_no_other():
    hours = f"RRULE:FREQ=YEARLY;BYDAY=MO,TU;BYHOUR={','.join(map(str, range(24)))}"
    restless = eastern("Restless", observance("STANDARD", "-0400", "-0500", hours))
    bad = event("DTSTART;TZID=Restless:20240101T000000", "DTEND:20240101T010000", uid="b")
    found = starts(restless, eastern("Office"), bad, noon_in_july("Office"), problems=1)
    assert found == ["07-01 16:00"]


def test_the_zones_of_a_file_share_one_limit(monkeypatch):
    monkeypatch.setattr(limits, "ZONE_STEPS", 5_000)
    years = (
        event(f"DTSTART;TZID=Office:{year}0701T120000", f"DTEND:{year}0701T130000", uid=year)
        for year in range(2000, 2100)
    )
    problems = read_feed(calendar(eastern("Office"), *years), BERLIN).problems
    assert "time zone changes too often" in problems[-1]


def assert_same_clocks(defined, known, first, years):
    moment = at(first, UTC)
    for _ in range(years * 365):
        moment += timedelta(days=1)
        changes = moment.astimezone(known).utcoffset() != (
            (moment + timedelta(days=1)).astimezone(known).utcoffset()
        )
        for step in range(48 if changes else 1):
            instant = moment + timedelta(minutes=30 * step)
            ours, theirs = instant.astimezone(defined), instant.astimezone(known)
            assert (ours.isoformat(), ours.fold) == (theirs.isoformat(), theirs.fold)


def test_thunderbirds_long_definition_matches_the_system():
    data = thunderbird("create-with-notes").replace("Europe/Berlin", "Office")
    zone, sure = Zones(parse(data)[0], BERLIN).find("Office")
    assert sure
    assert_same_clocks(zone, BERLIN, "1975-01-01", 55)


@pytest.mark.parametrize(
    ("key", "years"),
    [
        *[(key, 30) for key in ("Europe/Dublin", "America/New_York", "Australia/Lord_Howe")],
        *[(key, 30) for key in ("Asia/Jerusalem", "America/Santiago", "Asia/Kolkata")],
        *[(key, 10) for key in ("Africa/Casablanca", "Africa/Cairo")],
    ],
)
def test_written_definitions_match_the_system(key, years):
    known = ZoneInfo(key)
    text = Component("VTIMEZONE", describe_zone(known, 2027).replace(key, "Office")).serialize()
    zone, _ = Zones(parse(calendar(text))[0], BERLIN).find("Office")
    assert_same_clocks(zone, known, "2027-01-01", years)
    others = icalendar.Timezone.from_ical(text).to_tz(lookup_tzid=False)
    for day in ("2027-01-15", "2030-07-15"):
        assert at(day, others).utcoffset() == at(day, known).utcoffset()
