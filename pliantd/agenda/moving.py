"""When a series moves, all that names its occurrences moves with it."""

from datetime import MAXYEAR, MINYEAR, date, datetime
from zoneinfo import ZoneInfo

from pliantd.agenda.content import Component
from pliantd.agenda.errors import UnreadableError
from pliantd.agenda.rules import WEEKDAYS, parse_rule, rule_parts, rule_text
from pliantd.agenda.series import aligned, last_start
from pliantd.agenda.times import (
    DAY,
    Time,
    from_wall,
    local_text,
    place_period,
    split_times,
    utc,
    utc_text,
    wall,
)
from pliantd.agenda.vevent import VEvent
from pliantd.agenda.vtimezone import local_tail

_DAY_PARTS = frozenset({"BYDAY", "BYMONTHDAY", "BYYEARDAY", "BYWEEKNO", "BYMONTH"})
_NAMING_OCCURRENCES = frozenset({"EXDATE", "RDATE", "RECURRENCE-ID"})


class Move:
    """Of the series of `old` to a new start, which is a time in `zone`."""

    def __init__(self, old: VEvent, start: Time, zone: ZoneInfo) -> None:
        self._old, self._start, self._zone = old, start, zone
        self._parts = rule_parts(old.lines.value("RRULE"))
        before, after = _parts_of(old.start), _parts_of(start.at)
        self._restated = {key: after[key] for key in after if self._parts.get(key) == before[key]}

    def rule(self) -> str:
        """The old rule. "Every Monday" becomes "every Tuesday"; "every weekday" stays."""
        parts = self._parts | self._restated
        if "UNTIL" in parts:
            parts["UNTIL"] = local_text(max(self._moved(self._latest_start()), self._start.at))
        return rule_text(parts)

    def apply(self, calendar: Component) -> None:
        """To the exclusions, added dates and overrides."""
        for event in calendar.named("VEVENT"):
            for name in sorted(event.tails.keys() & _NAMING_OCCURRENCES):
                tails = [moved for tail in event.tails[name] for moved in self._moved_tails(tail)]
                event.put(name, *tails)

    def _latest_start(self) -> datetime:
        """The last one that UNTIL allows. UNTIL may end a day, and would move into the next."""
        first = self._old.first
        until = utc(last_start(parse_rule(rule_text(self._parts)), first))
        reading = wall(until.astimezone(first.at.tzinfo))
        return from_wall(reading - (reading - wall(first.at)) % DAY, first.at.tzinfo)

    def _moved_tails(self, tail: str) -> list[str]:
        old, (tzid, texts) = self._old, split_times(tail)
        try:
            periods = [place_period(text, tzid, old.zone, old.start.tzinfo) for text in texts]
        except UnreadableError:
            return [tail]
        reach = ";RANGE=THISANDFUTURE" * ("THISANDFUTURE" in tail.upper())
        tails = []
        for time, length in periods:
            moved = self._moved(aligned(time, old.first))
            if length:
                end = utc(length.after(moved))
                tails.append(f";VALUE=PERIOD:{utc_text(moved)}/{utc_text(end)}")
            else:
                tails.append(reach + local_tail(moved, self._start.is_date, self._zone))
        return tails

    def _moved(self, moment: datetime) -> datetime:
        before, after = self._old.start, self._start.at
        clock = moment.astimezone(before.tzinfo)
        hours = wall(after) % DAY - wall(before) % DAY
        return from_wall(wall(clock) + self._days_moved(clock) * DAY + hours, self._zone)

    def _days_moved(self, clock: datetime) -> int:
        before, after = self._old.start, self._start.at
        days = after.toordinal() - before.toordinal()
        by_month = self._parts.get("FREQ") in ("MONTHLY", "YEARLY")
        if (self._parts.keys() - self._restated.keys()) & _DAY_PARTS:  # the rule keeps its days
            return 0 if by_month else days + before.weekday() - after.weekday()
        if not by_month:
            return days
        months = (after.year - before.year) * 12 + after.month - before.month
        year, month = divmod(clock.year * 12 + clock.month - 1 + months, 12)
        opening = date(min(max(year, MINYEAR), MAXYEAR), month + 1, 1)
        return (opening - clock.date().replace(day=1)).days + after.day - before.day


def _parts_of(start: datetime) -> dict[str, str]:
    """What a rule may repeat of its start."""
    return {
        "BYMONTH": str(start.month),
        "BYMONTHDAY": str(start.day),
        "BYDAY": WEEKDAYS[start.weekday()],
        "BYHOUR": str(start.hour),
        "BYMINUTE": str(start.minute),
    }
