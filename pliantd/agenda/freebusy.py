"""Busy time without the events: merged spans, and VFREEBUSY in and out."""

import hashlib
from collections.abc import Iterable, Iterator
from datetime import datetime
from zoneinfo import ZoneInfo

from pliantd.agenda import limits
from pliantd.agenda.content import Component, parameters_of, parse
from pliantd.agenda.errors import UnreadableError
from pliantd.agenda.times import place_period, split_times, utc, utc_text
from pliantd.agenda.vevent import VEvent
from pliantd.agenda.writing import mailto, new_calendar
from pliantd.agenda.zones import Zones
from pliantd.model import Span


def merge_spans(spans: Iterable[Span], window: Span) -> list[Span]:
    """Clipped to `window`, sorted and in UTC. Spans that touch become one."""
    low, high = window.instants
    merged: list[list[float]] = []
    for start, end in sorted(span.instants for span in spans):
        start, end = max(start, low), min(end, high)
        if start >= end:
            continue
        if merged and start <= merged[-1][1]:
            merged[-1][1] = max(merged[-1][1], end)
        else:
            merged.append([start, end])
    return [Span(utc(start), utc(end)) for start, end in merged]


def read_free_busy(data: str) -> list[Span]:
    """The periods that a server's answer does not call free. Raises if one cannot be read."""
    limits.check_size(len(data), limits.ITEM_SIZE)
    return [
        Span(utc(start), utc(end))
        for calendar in parse(data)
        for answer in calendar.named("VFREEBUSY")
        for start, end in _periods(answer, Zones(calendar, ZoneInfo("UTC")))
    ]


def _periods(answer: Component, zones: Zones) -> Iterator[tuple[float, float]]:
    if not answer.closed:
        raise UnreadableError("the free/busy answer is cut short; ask again")
    # Radicale writes one VFREEBUSY for each period, with FBTYPE as a property.
    if answer.keyword("FBTYPE") not in ("", "FREE"):
        yield VEvent(answer, zones, []).instants
    for tail in answer.tails.get("FREEBUSY", ()):
        if parameters_of(tail).get("FBTYPE", "").upper() == "FREE":
            continue
        tzid, values = split_times(tail)
        for value in values:
            start, length = place_period(
                value, tzid, lambda name: zones.find(name)[0], zones.default
            )
            if length is None:
                raise UnreadableError("a free/busy period has no end; check the server")
            yield start.at.timestamp(), length.after(start.at)


def free_busy_request(organizer: str, attendees: Iterable[str], span: Span, now: datetime) -> str:
    """The body to POST to a scheduling outbox (RFC 6638). It sends nothing to anyone."""
    request = Component("VFREEBUSY")
    request.add("DTSTAMP", f":{utc_text(now)}")
    request.add("DTSTART", f":{utc_text(span.start)}")
    request.add("DTEND", f":{utc_text(span.end)}")
    request.add("ORGANIZER", mailto(organizer))
    request.add("ATTENDEE", *map(mailto, attendees))
    request.add("UID", f":{hashlib.sha256(request.body.encode()).hexdigest()[:32]}")
    calendar = new_calendar(request)
    calendar.add("METHOD", ":REQUEST")
    return calendar.serialize()
