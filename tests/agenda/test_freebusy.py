import icalendar
import pytest

from pliantd.agenda import UnreadableError, free_busy_request, merge_spans, read_free_busy
from pliantd.model import Span
from tests.agenda.samples import at, block, calendar, days, short


def test_periods_of_every_type_but_free_are_busy():
    answer = block(
        "VFREEBUSY",
        *("DTSTART:20240301T000000Z", "DTEND:20240401T000000Z"),
        "FREEBUSY:20240304T090000Z/PT1H,20240305T090000Z/20240305T093000Z",
        "FREEBUSY;FBTYPE=FREE:20240306T090000Z/PT1H",
        "FREEBUSY;FBTYPE=BUSY-TENTATIVE:20240307T090000Z/PT1H",
    )
    assert short(read_free_busy(calendar(answer))) == [
        "03-04 09:00/03-04 10:00",
        "03-05 09:00/03-05 09:30",
        "03-07 09:00/03-07 10:00",
    ]


def test_radicale_writes_a_component_for_each_period():
    hour = "DTSTART;TZID=Europe/Berlin:20240304T090000", "DTEND:20240304T090000Z"
    answer = calendar(*(block("VFREEBUSY", *hour, f"FBTYPE:{kind}") for kind in ("BUSY", "FREE")))
    assert short(read_free_busy(answer)) == ["03-04 08:00/03-04 09:00"]


@pytest.mark.parametrize(
    "data",
    [
        "<html>",
        "BEGIN:VCALENDAR\nBEGIN:VFREEBUSY\n",
        calendar(block("VFREEBUSY", "FREEBUSY:20240304T090000Z")),
    ],
)
def test_a_bad_answer_is_not_taken_for_free_time(data):
    with pytest.raises(UnreadableError):
        read_free_busy(data)


def test_request():
    people = ["bo@example.org", "kim@example.org"]
    data = free_busy_request("me@example.org", people, days(), at("2024-01-01"))
    request = icalendar.Calendar.from_ical(data)
    asked = request.subcomponents[0]
    assert (request["METHOD"], Span(asked.DTSTART, asked.DTEND)) == ("REQUEST", days())
    assert asked["ATTENDEE"] == [f"mailto:{address}" for address in people]


def test_spans_merge_by_instant_in_the_repeated_hour():
    early, late = at("2024-10-27T02:15"), at("2024-10-27T02:30")
    spans = [Span(early.replace(fold=1), late.replace(fold=1)), Span(early, late)]
    assert short(merge_spans(spans, days())) == [
        "10-27 00:15/10-27 00:30",
        "10-27 01:15/10-27 01:30",
    ]
