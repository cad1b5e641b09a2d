import random
from datetime import timedelta
from zoneinfo import ZoneInfo

import icalendar
import pytest
import recurring_ical_events

from pliantd.agenda import Viewer, read_item
from tests.agenda.samples import BERLIN, at, busy, calendar, days, event, starts

NINE = ("DTSTART;TZID=Europe/Berlin:20240304T090000", "DURATION:PT1H")
THREE_DAYS = (*NINE, "RRULE:FREQ=DAILY;COUNT=3")
MONDAYS = ("DTSTART;VALUE=DATE:20240304", "RRULE:FREQ=WEEKLY;COUNT=3")


def override(original, start, *lines):
    return event(f"RECURRENCE-ID{original}", f"DTSTART:{start}", "DURATION:PT1H", *lines)


@pytest.mark.parametrize(
    ("until", "count"),
    [
        ("20240306", 3),
        ("20240306T090000", 3),
        ("20240306T085959", 2),
        ("20240306T080000Z", 3),
        ("20240306T075959Z", 2),
        ("20240303", 0),
        ("99991231T235959Z", 303),
    ],
)
def test_until_is_inclusive_in_the_zone_of_the_start(until, count):
    series = event(*NINE, f"RRULE:FREQ=DAILY;UNTIL={until}")
    assert len(starts(series, zone=ZoneInfo("America/Los_Angeles"))) == count


@pytest.mark.parametrize("zone", ["Europe/Berlin", "America/New_York", "Asia/Tokyo"])
@pytest.mark.parametrize(
    ("until", "count"), [("20240310T230000Z", 2), ("20240311T070000Z", 2), ("20240310T235959Z", 1)]
)
def test_utc_until_of_an_all_day_series_names_one_day_everywhere(zone, until, count):
    series = event(MONDAYS[0], f"RRULE:FREQ=WEEKLY;UNTIL={until}")
    assert len(starts(series, zone=ZoneInfo(zone))) == count


@pytest.mark.parametrize(
    "exdate",
    [
        ":20240305T080000Z",
        ":20240305T090000",
        ";VALUE=DATE:20240305",
        ";TZID=America/New_York:20240305T030000",
        ":20240305T080000Z,",
    ],
)
def test_forms_of_exdate(exdate):
    series = event(*THREE_DAYS, "EXDATE:", f"EXDATE{exdate}")
    assert starts(series) == ["03-04 08:00", "03-06 08:00"]


@pytest.mark.parametrize(
    "day",
    [":20240311", ":20240311T000000Z", ":20240310T230000Z", ";TZID=Asia/Tokyo:20240311T000000"],
)
def test_ways_to_name_a_day_of_an_all_day_series(day):
    assert starts(event(*MONDAYS, f"EXDATE{day}")) == ["03-03 23:00", "03-17 23:00"]
    moved = event(f"RECURRENCE-ID{day}", "DTSTART:20240313")
    assert starts(event(*MONDAYS), moved) == ["03-03 23:00", "03-12 23:00", "03-17 23:00"]


def test_added_dates_take_the_time_of_the_series_or_their_own_period():
    series = event(*NINE, "RDATE;VALUE=DATE:20240401", "RDATE;VALUE=PERIOD:20240201T100000Z/PT3H")
    assert busy(calendar(series)) == [
        "02-01 10:00/02-01 13:00",
        "03-04 08:00/03-04 09:00",
        "04-01 07:00/04-01 08:00",
    ]


def test_a_start_that_the_rule_does_not_give_is_busy_too():
    series = event(*NINE, "RRULE:FREQ=WEEKLY;BYDAY=WE;COUNT=2")
    assert starts(series) == ["03-04 08:00", "03-06 08:00", "03-13 08:00"]


def test_several_rules_add_up_and_exrule_takes_away():
    series = event(*THREE_DAYS, "RRULE:FREQ=WEEKLY;COUNT=2", "EXRULE:FREQ=WEEKLY;BYDAY=TU")
    assert starts(series) == ["03-04 08:00", "03-06 08:00", "03-11 08:00"]


def test_an_override_decides_for_itself_whether_it_is_busy():
    series = event(*THREE_DAYS, "TRANSP:TRANSPARENT")
    assert starts(series, override(":20240305T080000Z", "20240305T120000Z")) == ["03-05 12:00"]
    cancelled = event("RECURRENCE-ID:20240305T080000Z", "STATUS:CANCELLED")
    assert starts(event(*THREE_DAYS), cancelled) == ["03-04 08:00", "03-06 08:00"]


def test_overrides_that_were_left_behind():
    moved = override(":20240305T080000Z", "20240305T120000Z")
    assert "03-05 12:00" not in starts(event(*THREE_DAYS, "EXDATE:20240305T080000Z"), moved)
    series = event(*THREE_DAYS, "SEQUENCE:2")
    for original, counts in ((":20240305T080000Z", True), (":20240309T080000Z", False)):
        with_old_rule = override(original, "20240310T120000Z", "RRULE:FREQ=DAILY")
        assert ("03-10 12:00" in starts(series, with_old_rule)) == counts
    assert "03-10 12:00" in starts(series, override(":20240309T080000Z", "20240310T120000Z"))


def test_this_and_future_moves_the_rest_on_the_wall_clock():
    series = event(*NINE, "RRULE:FREQ=WEEKLY;COUNT=5")
    moved = override(";RANGE=THISANDFUTURE:20240318T080000Z", "20240328T100000Z")
    window = days("2024-04-08", "2024-04-15")
    assert starts(series, moved, window=window) == ["04-11 09:00"]
    assert read_item(calendar(series, moved), BERLIN).extent[1] >= at("2024-04-11T12:00")


def test_a_higher_sequence_replaces_and_an_equal_one_adds():
    later = ("DTSTART:20240305T080000Z", "DURATION:PT1H")
    assert starts(event(*later, "SEQUENCE:1"), event(*NINE)) == ["03-05 08:00"]
    assert starts(event(*later), event(*NINE)) == ["03-04 08:00", "03-05 08:00"]


def test_of_two_copies_of_a_series_the_later_counts():
    old = event(*THREE_DAYS, "DTSTAMP:20240101T000000Z")
    new = event(*THREE_DAYS, "DTSTAMP:20240201T000000Z", "EXDATE:20240305T080000Z")
    assert starts(old, new) == starts(new, old) == ["03-04 08:00", "03-06 08:00"]


def test_an_override_with_no_time_keeps_that_of_its_occurrence():
    renamed = event("RECURRENCE-ID:20240305T080000Z", "SUMMARY:Retro")
    assert busy(calendar(event(*THREE_DAYS), renamed)) == busy(calendar(event(*THREE_DAYS)))


@pytest.mark.parametrize(
    ("lines", "count"),
    [
        ("RECURRENCE-ID:20240304T080000Z", 1),
        ("RECURRENCE-ID;RANGE=THISANDFUTURE:20240304T080000Z", 3),
        ("RECURRENCE-ID:20240304T070000Z X-MICROSOFT-CDO-INSTTYPE:1", 3),
    ],
)
def test_an_override_with_no_series_repeats_only_if_it_says_so(lines, count):
    assert len(starts(event(*THREE_DAYS, *lines.split()))) == count


def test_the_last_second_of_a_day_in_the_west_is_not_the_next_day():
    series = event(MONDAYS[0], "RRULE:FREQ=WEEKLY;UNTIL=20240311T035959Z")
    assert starts(series, zone=ZoneInfo("America/New_York")) == ["03-04 05:00"]


def test_a_bad_part_of_a_series_is_reported_and_the_rest_counts():
    series = event(*THREE_DAYS, "EXDATE:never,20240305T080000Z")
    assert starts(series, problems=1) == ["03-04 08:00", "03-06 08:00"]
    assert starts(event(*NINE, "RRULE:FREQ=OFTEN"), problems=1) == ["03-04 08:00"]
    assert len(starts(event(*THREE_DAYS), override(":20240305T080000Z", "noon"), problems=1)) == 3
    assert len(starts(event(*THREE_DAYS), override(":noon", "20240305T120000Z"), problems=1)) == 4


@pytest.mark.parametrize(
    ("rule", "last"),
    [("COUNT=3", "2024-03-06T10:00"), ("UNTIL=20240306", "2024-03-06T10:00"), ("INTERVAL=2", None)],
)
def test_extent(rule, last):
    start, end = read_item(calendar(event(*NINE, f"RRULE:FREQ=DAILY;{rule}")), BERLIN).extent
    assert start == at("2024-03-04T09:00")
    assert at(last) <= end <= at(last) + timedelta(days=1) if last else end is None


def random_series(dice):
    """In the daytime and with a UTC UNTIL, where recurring-ical-events is right."""
    zone = dice.choice(["Europe/Berlin", "America/New_York", "Australia/Sydney"])
    first = at("2023-06-01T09:00", ZoneInfo(zone)) + timedelta(days=dice.randrange(400))
    rule = dice.choice(["DAILY;INTERVAL=7", "WEEKLY;BYDAY=MO,TH", "WEEKLY;INTERVAL=2", "MONTHLY"])
    rule += dice.choice(["", ";COUNT=20", ";UNTIL=20240801T120000Z"])

    def week(number, hours=0):
        return f";TZID={zone}:{first + timedelta(weeks=number, hours=hours):%Y%m%dT%H%M%S}"

    excluded, added, moved, target = dice.sample(range(40), 4)
    lines = [f"RRULE:FREQ={rule}", f"EXDATE{week(excluded)}", f"RDATE{week(added, 3)}"]
    return calendar(
        event(f"DTSTART{week(0)}", f"DTEND{week(0, 2)}", *lines),
        event(f"RECURRENCE-ID{week(moved)}", f"DTSTART{week(target, 5)}", "DURATION:PT30M"),
    )


def test_generated_series_agree_with_recurring_ical_events():
    dice = random.Random(1)
    window = days()
    for _ in range(100):
        data = random_series(dice)
        theirs = recurring_ical_events.of(icalendar.Calendar.from_ical(data))
        expected = sorted(
            (each.start, each.end) for each in theirs.between(window.start, window.end)
        )
        item = read_item(data, BERLIN)
        found = [(each.start, each.end) for each in item.events(window, Viewer(BERLIN))]
        assert found == expected, data
        low, high = item.extent
        assert all(low <= start and end <= (high or end) for start, end in found)
