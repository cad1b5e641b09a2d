"""Small calendars written in place, and their busy time in a short form."""

from datetime import UTC, datetime
from pathlib import Path
from zoneinfo import ZoneInfo

from pliantd.agenda import Viewer, merge_spans, read_feed
from pliantd.model import Span

BERLIN = ZoneInfo("Europe/Berlin")
DATA = Path(__file__).parents[1] / "data"


def block(name, *lines):
    return "\r\n".join([f"BEGIN:{name}", *lines, f"END:{name}"])


def event(*lines, uid="a"):
    return block("VEVENT", f"UID:{uid}", *lines)


def calendar(*components):
    return block("VCALENDAR", "VERSION:2.0", *components) + "\r\n"


def at(text, zone=BERLIN):
    return datetime.fromisoformat(text).replace(tzinfo=zone)


def days(first="2024-01-01", stop="2025-01-01", zone=BERLIN):
    return Span(at(first, zone), at(stop, zone))


def thunderbird(name):
    return (DATA / "thunderbird" / f"{name}.ics").read_bytes().decode()


def short(spans):
    """In UTC, as "03-04 09:00/03-04 10:00"."""
    return [
        f"{span.start.astimezone(UTC):%m-%d %H:%M}/{span.end.astimezone(UTC):%m-%d %H:%M}"
        for span in spans
    ]


def busy(data, window=None, zone=BERLIN, problems=0):
    window = window or days(zone=zone)
    feed = read_feed(data, zone)
    assert len(feed.problems) == problems, feed.problems
    events, refused = feed.busy(window, Viewer(zone))
    assert not refused
    return short(merge_spans(events, window))


def starts(*components, **options):
    return [span.partition("/")[0] for span in busy(calendar(*components), **options)]
