"""New calendar objects, and changes to the user's that leave all other lines as they are."""

import re
from datetime import datetime, timedelta
from math import inf
from urllib.parse import quote
from zoneinfo import ZoneInfo

from pliantd.agenda.content import Component, escape
from pliantd.agenda.entry import MARKER_PROPERTY, Attendee, Fields
from pliantd.agenda.inheritance import PLACE_DETAILS, inherit_details, rearm
from pliantd.agenda.item import open_item, read_item
from pliantd.agenda.rules import parse_rule, rule_parts
from pliantd.agenda.series import aligned, last_start
from pliantd.agenda.times import (
    Time,
    from_wall,
    local_text,
    place_time,
    split_times,
    utc,
    utc_text,
    wall,
)
from pliantd.agenda.vevent import VEvent, read_attendee
from pliantd.agenda.vtimezone import describe_zone, tzid_of
from pliantd.agenda.zones import Zones
from pliantd.model import Span

# Other forms of a text, which would contradict a new one.
_DEPENDENTS = {"DESCRIPTION": ("X-ALT-DESC",), "LOCATION": PLACE_DETAILS}
_ALL_DAY_FLAGS = ("X-MICROSOFT-CDO-ALLDAYEVENT", "X-MICROSOFT-MSNCALENDAR-ALLDAYEVENT")


def new_calendar(content: Component) -> Component:
    calendar = Component("VCALENDAR", "\nVERSION:2.0\nPRODID:-//pliantd//pliantd//EN")
    calendar.children.append(content)
    return calendar


def mailto(address: str) -> str:
    return f":mailto:{quote(address, safe='@+=&!$*/', errors='replace')}"


def compose(fields: Fields, *, zone: ZoneInfo, now: datetime) -> str:
    """A new object with one event. `fields` must have a UID and a span."""
    if not fields.uid or not fields.span:
        raise ValueError("a new event needs a UID and a span")
    event = Component("VEVENT", f"\nCREATED:{utc_text(now)}\nSEQUENCE:0")
    calendar = new_calendar(event)
    _write_details(event, fields, now)
    start = Time(fields.span.start.astimezone(zone), fields.all_day)
    _write_times(event, fields, start, fields.span, zone)
    _define_zone(calendar, zone, start)
    return calendar.serialize()


def revise(
    data: str, fields: Fields, *, zone: ZoneInfo, now: datetime, inherit: str | None = None
) -> str:
    """`data` with `fields` written to its main event, and what it lacks of `inherit` added."""
    calendars, item = open_item(data, zone)
    calendar, old, event = calendars[0], item.main, item.main.lines
    calendar.children = [child for each in calendars for child in each.children]
    calendar.remove("METHOD")  # CalDAV stores no iTIP message
    event.put("SEQUENCE", f":{old.sequence + 1}")
    span = fields.span or item.entry.span
    start = Time(span.start.astimezone(zone), fields.all_day if fields.span else old.is_date)
    if (span.instants, start.is_date) != (item.entry.span.instants, old.is_date):
        rearm(old)
    if fields.span or fields.rrule is not None or fields.exdates is not None:
        _move_exceptions(calendar, old, start, zone)
        _write_times(event, fields, start, span, zone)
    _write_details(event, fields, now)
    if inherit is not None:
        inherit_details(event, read_item(inherit, zone).main, event.text("LOCATION"))
        _write_details(event, fields, now)  # what was to be removed stays removed
    if fields.uid:
        for sibling in calendar.named("VEVENT"):
            sibling.put("UID", f":{escape(fields.uid)}")
    _define_zone(calendar, zone, start)
    return calendar.serialize()


def _write_details(event: Component, fields: Fields, now: datetime) -> None:
    event.put("DTSTAMP", f":{utc_text(now)}")
    event.put("LAST-MODIFIED", f":{utc_text(now)}")
    texts = {
        "UID": fields.uid,
        "SUMMARY": fields.title,
        "DESCRIPTION": fields.notes,
        "LOCATION": fields.location,
        "STATUS": fields.status,
        "CLASS": fields.privacy,
        MARKER_PROPERTY: fields.marker,
    }
    for name, text in texts.items():
        if text is not None and text != event.text(name):
            event.remove(name, *_DEPENDENTS.get(name, ()))
            if value := escape(text):
                event.add(name, f":{value}")
    if fields.transparent is not None:
        event.put("TRANSP", ":TRANSPARENT" if fields.transparent else ":OPAQUE")
        if fields.transparent != (event.keyword("X-MICROSOFT-CDO-BUSYSTATUS") == "FREE"):
            event.remove("X-MICROSOFT-CDO-BUSYSTATUS")
    _write_people(event, fields)


def _write_people(event: Component, fields: Fields) -> None:
    """The line of someone who stays is kept, with their name and the server's notes on it."""
    if fields.organizer is not None:
        known = {read_attendee(tail).address: tail for tail in event.tails.get("ORGANIZER", ())}
        event.remove("ORGANIZER")
        if fields.organizer:
            event.add("ORGANIZER", known.get(fields.organizer) or mailto(fields.organizer))
    if fields.attendees is not None:
        known = {read_attendee(tail).address: tail for tail in event.tails.get("ATTENDEE", ())}
        tails = (known.get(each.address) or _attendee(each) for each in fields.attendees)
        event.put("ATTENDEE", *tails)


def _attendee(attendee: Attendee) -> str:
    role = "OPT-PARTICIPANT" if attendee.optional else "REQ-PARTICIPANT"
    answer = re.sub("[^A-Z-]", "", attendee.answer.upper())
    reply = ";RSVP=TRUE" if answer == "NEEDS-ACTION" else ""
    return f";ROLE={role};PARTSTAT={answer}{reply}{mailto(attendee.address)}"


def _local(moment: datetime, is_date: bool, zone: ZoneInfo) -> str:
    """A property's tail that gives this reading of the clock in `zone`."""
    text = local_text(moment.astimezone(zone))
    if is_date:
        return f";VALUE=DATE:{text[:8]}"
    return f":{text}Z" if zone.key == "UTC" else f";TZID={tzid_of(zone)}:{text}"


def _is_repeated(local: datetime) -> bool:
    return local.replace(fold=0).utcoffset() != local.replace(fold=1).utcoffset()


def _exact(moment: datetime, is_date: bool, zone: ZoneInfo) -> str:
    """In UTC where the clock reads the same twice: apps disagree on which one is meant."""
    if not is_date and _is_repeated(moment.astimezone(zone)):
        return f":{utc_text(moment)}"
    return _local(moment, is_date, zone)


def _write_times(event: Component, fields: Fields, start: Time, span: Span, zone: ZoneInfo) -> None:
    first, is_date = start
    end = span.end
    if is_date:
        end = max(end.astimezone(zone), first + timedelta(days=1))
    if fields.exdates is not None:
        event.put("EXDATE", *(_local(each, is_date, zone) for each in fields.exdates))
    rule = event.keyword("RRULE") if fields.rrule is None else fields.rrule
    if fields.rrule is not None or len(event.tails.get("RRULE", ())) == 1:
        event.put("RRULE", *([_rule(rule, start)] if rule else []))
    event.remove("DTEND", "DURATION", *_ALL_DAY_FLAGS)
    event.put("DTSTART", (_local if rule else _exact)(first, is_date, zone))
    if is_date or not rule or not _is_repeated(first):
        event.add("DTEND", _exact(end, is_date, zone))
        return
    # A series needs its zone. These lines are right whichever of the two hours an app takes.
    event.add("DURATION", f":PT{span.length.total_seconds():.0f}S")
    if first.fold:
        event.add("EXDATE", f":{utc_text(first.replace(fold=0))}")
        event.add("RDATE", f":{utc_text(first)}")


def _rule(text: str, start: Time) -> str:
    """With UNTIL in the form that RFC 5545 wants for this start; servers refuse others."""
    parts = {key: value for key, value in rule_parts(text).items() if not key.startswith("X-")}
    until = last_start(parse_rule(text), start)
    if until < inf:
        last = utc(until).astimezone(start.at.tzinfo)
        parts["UNTIL"] = local_text(last)[:8] if start.is_date else utc_text(last)
    parts = {"FREQ": parts["FREQ"], **parts}
    return ":" + ";".join(f"{key}={value}" for key, value in parts.items())


def _move_exceptions(calendar: Component, old: VEvent, start: Time, zone: ZoneInfo) -> None:
    """Keep exclusions and overrides on the occurrences that they name when a series moves."""
    if old.is_override:
        return
    home = old.start.tzinfo
    shift = wall(start.at) - wall(old.start)

    def moved(text: str, tzid: str) -> str:
        time = place_time(text, tzid, old.zone, home)
        reading = wall(aligned(time, old.first).astimezone(home))
        return _local(from_wall(reading + shift, zone), start.is_date, zone)

    for event in calendar.named("VEVENT"):
        for name in event.tails.keys() & {"EXDATE", "RECURRENCE-ID"}:
            tails = [
                ";RANGE=THISANDFUTURE" * ("THISANDFUTURE" in tail.upper()) + moved(text, tzid)
                for tail in event.tails[name]
                for tzid, texts in [split_times(tail)]
                for text in texts
            ]
            event.put(name, *tails)


def _define_zone(calendar: Component, zone: ZoneInfo, start: Time) -> None:
    tzid = tzid_of(zone)
    used = any(f";TZID={tzid}:" in event.body for event in calendar.named("VEVENT"))
    if used and not Zones(calendar, zone).defines(tzid):
        calendar.children.insert(0, Component("VTIMEZONE", describe_zone(zone, start.at.year)))
