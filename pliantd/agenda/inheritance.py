"""What a booking takes over from its request, and what a new time does to alarms."""

from pliantd.agenda.content import Component, escape, parameters_of, text_list, value_of
from pliantd.agenda.errors import UnreadableError
from pliantd.agenda.times import parse_length, parse_time
from pliantd.agenda.vevent import VEvent

PLACE_DETAILS = ("GEO", "X-APPLE-STRUCTURED-LOCATION", "X-APPLE-TRAVEL-DURATION")
_SINGLE = ("URL", "CLASS", "PRIORITY", "COLOR")
_REPEATED = ("ATTACH", "CONFERENCE", "CONTACT", "COMMENT", "RESOURCES", "IMAGE")


def inherit_details(event: Component, source: VEvent, location: str) -> None:
    """Add what `source` has and `event` lacks. `location` is where the event will be."""
    theirs = source.lines.tails
    same_place = location == source.lines.text("LOCATION")
    for name in _SINGLE + PLACE_DETAILS * same_place:
        if name not in event.tails and source.lines.value(name):
            event.add(name, theirs[name][0])
    for name in _REPEATED:
        known = {"", *map(value_of, event.tails.get(name, ()))}
        event.add(name, *(tail for tail in theirs.get(name, ()) if value_of(tail) not in known))
    known = set(text_list(event.tails.get("CATEGORIES", [])))
    categories = dict.fromkeys(text_list(theirs.get("CATEGORIES", [])))
    event.add("CATEGORIES", *(f":{escape(each)}" for each in categories if each not in known))

    rearm(source)
    ringing = {_signature(alarm) for alarm in event.named("VALARM")}
    for alarm in source.lines.named("VALARM"):
        if alarm.keyword("ACTION") != "NONE" and _signature(alarm) not in ringing:
            alarm.remove("UID", "X-WR-ALARMUID")
            event.children.append(alarm)


def rearm(event: VEvent) -> None:
    """Make the alarms of an event ring afresh, as long before its next start as before this."""
    lines = event.lines
    lines.remove("X-MOZ-LASTACK", *(name for name in lines.tails if "X-MOZ-SNOOZE" in name))
    lines.children = [child for child in lines.children if not _is_snooze(child)]
    for alarm in lines.named("VALARM"):
        # Apple's ACTION:NONE, dated 1976, only says that no default alarm is wanted.
        if alarm.keyword("ACTION") != "NONE" and "PROXIMITY" not in "".join(alarm.tails):
            alarm.remove("ACKNOWLEDGED", "X-MOZ-LASTACK")
            if (lead := _new_lead(alarm, event)) is not None:
                alarm.put("TRIGGER", f":-PT{lead // 60}M")


def _new_lead(alarm: Component, event: VEvent) -> int | None:
    """Seconds before the start, for a trigger that would ring at a senseless time if kept."""
    trigger = alarm.keyword("TRIGGER")
    try:
        if "P" not in trigger:
            rings = parse_time(trigger, event.start.tzinfo).at.timestamp()
            return max(int(event.start.timestamp() - rings), 0)
        # "At 09:00 on the day" of an all-day event would ring nine hours into a meeting.
        return 0 if event.is_date and parse_length(trigger).nominal > 0 else None
    except UnreadableError:
        return None


def _is_snooze(alarm: Component) -> bool:
    relations = map(parameters_of, alarm.tails.get("RELATED-TO", ()))
    return alarm.name == "VALARM" and any(
        relation.get("RELTYPE", "SNOOZE").upper() == "SNOOZE" for relation in relations
    )


def _signature(alarm: Component) -> tuple[str, object]:
    try:
        return alarm.keyword("ACTION"), parse_length(alarm.value("TRIGGER")).nominal
    except UnreadableError:
        return alarm.keyword("ACTION"), alarm.keyword("TRIGGER")
