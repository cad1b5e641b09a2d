"""What is written must be accepted by real servers, and mean the same when it comes back."""

from dataclasses import replace
from datetime import UTC, timedelta
from zoneinfo import ZoneInfo

import pytest

from pliantd.agenda import Fields, compose, read_item, revise
from pliantd.model import Span
from tests.agenda.samples import BERLIN, at, busy, days, thunderbird
from tests.servers.processes import SCRIPTED

NOW = at("2027-01-01", UTC)
YEAR = days("2027-01-01", "2028-01-01")
SLOT = days("2027-03-22T09:00", "2027-03-22T10:00")
REPEATED = at("2027-10-31T01:15", UTC)
TEXT = 'Q1, "plan"; C:\\Plans <b>&amp; Über 😀\x00\nEND:VEVENT\n' + "many  words " * 20 + "end"
SERIES = Fields(span=SLOT, rrule="FREQ=WEEKLY;UNTIL=20270419", exdates=(at("2027-04-05T09:00"),))


def written():
    odd_hour = Span(REPEATED, REPEATED + timedelta(minutes=30))
    new = [
        (BERLIN, Fields(span=SLOT, notes=TEXT, location="A, B", marker="c-01", status="TENTATIVE")),
        (BERLIN, Fields(span=days("2027-03-22", "2027-03-23"), all_day=True, transparent=True)),
        (BERLIN, Fields(span=odd_hour)),
        (BERLIN, Fields(span=odd_hour, rrule="FREQ=DAILY;COUNT=2")),
        *(
            (ZoneInfo(key), SERIES)
            for key in ("Europe/Berlin", "UTC", "Asia/Kolkata", "Asia/Jerusalem", "Africa/Cairo")
        ),
    ]
    for number, (zone, fields) in enumerate(new):
        yield compose(replace(fields, uid=f"new-{number}", title="⚠ A; b"), zone=zone, now=NOW)
    for name in ("create-with-notes", "create-all-day", "snooze-alarm"):
        fields = replace(SERIES, uid=name, status="CONFIRMED", transparent=False)
        inherit = thunderbird("default-alarm")
        yield revise(thunderbird(name), fields, zone=BERLIN, now=NOW, inherit=inherit)


def meaning(data):
    entry = read_item(data, BERLIN).entry
    return entry.title, entry.notes, entry.location, entry.marker, entry.status, busy(data, YEAR)


@pytest.mark.parametrize(
    "name", ["radicale", *(pytest.param(name, marks=pytest.mark.interop) for name in SCRIPTED)]
)
def test_written_events_survive_the_server(open_server, name):
    app = open_server(name).alice
    for data in written():
        assert meaning(app.get(app.put("Personal", data))) == meaning(data)
