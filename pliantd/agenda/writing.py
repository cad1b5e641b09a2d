"""New calendar objects, and changes to the user's that leave all other lines as they are."""

import re
from dataclasses import replace
from datetime import datetime, timedelta
from math import inf
from urllib.parse import quote
from zoneinfo import ZoneInfo

from pliantd.agenda.content import Component, escape
from pliantd.agenda.entry import MARKER_PROPERTY, Attendee, Fields
from pliantd.agenda.inheritance import PLACE_DETAILS, inherit_details, rearm
from pliantd.agenda.item import open_item, read_item
from pliantd.agenda.moving import Move
from pliantd.agenda.rules import parse_rule, rule_parts, rule_text
from pliantd.agenda.series import last_start
from pliantd.agenda.times import Time, local_text, utc, utc_text
from pliantd.agenda.vevent import VEvent, read_attendee
from pliantd.agenda.vtimezone import describe_zone, local_tail, tzid_of
from pliantd.agenda.zones import Zones
from pliantd.model import Span

# Other forms of a text, which would contradict a new one.
_DEPENDENTS = {"DESCRIPTION": ("X-ALT-DESC",), "LOCATION": PLACE_DETAILS}
# A server may pass an address on without decoding it.
_PLAIN_IN_ADDRESSES = "@+=&!$*/'"
_ALL_DAY_FLAGS = ("X-MICROSOFT-CDO-ALLDAYEVENT", "X-MICROSOFT-MSNCALENDAR-ALLDAYEVENT")


def new_calendar(content: Component) -> Component:
    calendar = Component("VCALENDAR", "\nVERSION:2.0\nPRODID:-//pliantd//pliantd//EN")
    calendar.children.append(content)
    return calendar


def mailto(address: str) -> str:
    return f":mailto:{quote(address, safe=_PLAIN_IN_ADDRESSES, errors='replace')}"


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
    # A server may copy new times to the attendees' events without the definition of a new zone.
    is_new_zone = not Zones(calendar, zone).defines(tzid_of(zone))
    is_single_time = fields.span and not (old.recurring or fields.rrule or fields.all_day)
    if is_new_zone and is_single_time and old.attendees:
        zone = ZoneInfo("UTC")
    start = Time(span.start.astimezone(zone), fields.all_day if fields.span else old.is_date)
    retimed = (span.instants, start.is_date) != (item.entry.span.instants, old.is_date)
    if retimed:
        rearm(old)
    # A series that stays where it is keeps its own zone, on which its later times depend.
    rezoned = fields.span and not old.recurring
    if retimed or rezoned or fields.rrule is not None or fields.exdates is not None:
        fields = _move_series(calendar, old, fields, start, zone)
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


def _move_series(
    calendar: Component, old: VEvent, fields: Fields, start: Time, zone: ZoneInfo
) -> Fields:
    """Returns `fields` with the moved rule, unless they have one of their own."""
    if old.is_override:
        return fields
    move = Move(old, start, zone)
    move.apply(calendar)
    keeps_rule = fields.rrule is None and len(old.lines.tails.get("RRULE", ())) == 1
    return replace(fields, rrule=move.rule()) if keeps_rule else fields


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


def _is_repeated(local: datetime) -> bool:
    return local.replace(fold=0).utcoffset() != local.replace(fold=1).utcoffset()


def _exact(moment: datetime, is_date: bool, zone: ZoneInfo) -> str:
    """In UTC where the clock reads the same twice: apps disagree on which one is meant."""
    if not is_date and _is_repeated(moment.astimezone(zone)):
        return f":{utc_text(moment)}"
    return local_tail(moment, is_date, zone)


def _write_times(event: Component, fields: Fields, start: Time, span: Span, zone: ZoneInfo) -> None:
    first, is_date = start
    end = span.end
    if is_date:
        end = max(end.astimezone(zone), first + timedelta(days=1))
    if fields.exdates is not None:
        event.add("EXDATE", *(local_tail(each, is_date, zone) for each in fields.exdates))
    rule = event.keyword("RRULE") if fields.rrule is None else fields.rrule
    if fields.rrule is not None:
        event.put("RRULE", *([_rule(rule, start)] if rule else []))
    event.remove("DTEND", "DURATION", *_ALL_DAY_FLAGS)
    event.put("DTSTART", (local_tail if rule else _exact)(first, is_date, zone))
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
    return ":" + rule_text({"FREQ": parts["FREQ"], **parts})


def _define_zone(calendar: Component, zone: ZoneInfo, start: Time) -> None:
    tzid = tzid_of(zone)
    used = any(f";TZID={tzid}:" in event.body for event in calendar.named("VEVENT"))
    if used and not Zones(calendar, zone).defines(tzid):
        calendar.children.insert(0, Component("VTIMEZONE", describe_zone(zone, start.at.year)))
