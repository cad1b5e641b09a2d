"""The time zones of one VCALENDAR. A TZID means nothing outside the object that defines it."""

import re
from bisect import bisect_right
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, tzinfo
from functools import cached_property, lru_cache
from typing import NamedTuple
from zoneinfo import ZoneInfo

from pliantd.agenda import limits
from pliantd.agenda.content import Component, unescape, value_of
from pliantd.agenda.errors import LimitError, UnreadableError
from pliantd.agenda.expansion import expand
from pliantd.agenda.rules import Rule, parse_rule
from pliantd.agenda.times import DAY, LATEST, WALL_EPOCH, parse_time, split_times, wall
from pliantd.agenda.zone_names import guess_zone, iana_zone, plain, standard_offset

_OBSERVANCE = re.compile(r"\nBEGIN: *(?:STANDARD|DAYLIGHT)", re.I)
_TZID = re.compile(r"\nTZID([;:].*)", re.I)
_OFFSET = re.compile(r"([+-]?)([01]\d|2[0-3]):?([0-5]\d):?([0-5]\d)?")
_YEAR = 366 * DAY
_TOO_OFTEN = "its time zone changes too often; choose another for it"

_Change = tuple[int, int, int]  # its reading in UTC, and the offsets before and after


class Observance(NamedTuple):
    """Clocks change from one offset to another at each onset, read on the clock before."""

    before: int
    after: int
    onsets: list[int]
    rule: Rule | None
    until: int

    def onsets_near(self, reading: int, budget: limits.Budget) -> list[int]:
        """All in the year after `reading`, and at least the last one before it."""
        if not self.rule:
            return self.onsets
        high = min(self.until, reading + _YEAR + DAY)
        low = high - (self.rule.interval + 2) * _YEAR
        return [*self.onsets, *expand(self.rule, self.onsets[0], low, high, budget)]


@dataclass(frozen=True, slots=True, eq=False)
class _Definition:
    observances: list[Observance]  # the readable ones
    whole: bool


@lru_cache(maxsize=256)
def _changes_in(definition: _Definition, year: int) -> tuple[list[_Change], int]:
    """The changes that matter in a year, or none if there are too many, and the steps taken."""
    budget = limits.Budget(limits.ZONE_YEAR_STEPS)
    try:
        changes = sorted(
            (onset - observance.before, observance.before, observance.after)
            for observance in definition.observances
            for onset in observance.onsets_near(year * _YEAR, budget)
        )
    except LimitError:
        return [], limits.ZONE_YEAR_STEPS
    first = max(bisect_right(changes, (year * _YEAR - 2 * DAY,)) - 1, 0)
    last = bisect_right(changes, ((year + 1) * _YEAR + 2 * DAY,))
    return changes[first : last + 1], limits.ZONE_YEAR_STEPS - budget.left + len(changes)


class DefinedZone(tzinfo):
    """A VTIMEZONE, worked out only for the years asked: dateutil's walks from Outlook's 1601."""

    def __init__(self, definition: _Definition, budget: limits.Budget) -> None:
        self.definition, self._budget = definition, budget
        self._years: dict[int, list[_Change]] = {}

    def _changes(self, reading: int) -> list[_Change]:
        year = reading // _YEAR
        if year not in self._years:
            self._budget.spend(1)  # once it has run out, nothing more is worked out
            self._years[year], steps = _changes_in(self.definition, year)
            self._budget.spend(steps)
        if not self._years[year]:
            raise LimitError(_TOO_OFTEN)
        return self._years[year]

    def utcoffset(self, moment: datetime | None) -> timedelta | None:
        if moment is None:
            return None
        reading, side = wall(moment), min if moment.fold else max
        changes = self._changes(reading)
        passed = bisect_right(changes, reading, key=lambda change: change[0] + side(change[1:]))
        return timedelta(seconds=changes[passed - 1][2] if passed else changes[0][1])

    def fromutc(self, moment: datetime) -> datetime:
        reading = wall(moment)
        changes = self._changes(reading)
        if not (passed := bisect_right(changes, reading, key=lambda change: change[0])):
            return moment + timedelta(seconds=changes[0][1])
        at, before, after = changes[passed - 1]
        return (moment + timedelta(seconds=after)).replace(fold=int(reading < at + before - after))

    def dst(self, moment: datetime | None) -> None:
        return None

    def tzname(self, moment: datetime | None) -> None:
        return None


def _offset(text: str) -> int | None:
    if not (found := _OFFSET.fullmatch(text.strip())):
        return None
    seconds = int(found[2]) * 3600 + int(found[3]) * 60 + int(found[4] or 0)
    return -seconds if found[1] == "-" else seconds


def _observance(lines: Component) -> Observance:
    after, before = _offset(lines.value("TZOFFSETTO")), _offset(lines.value("TZOFFSETFROM"))
    rule = parse_rule(lines.value("RRULE")) if lines.value("RRULE") else None
    if after is None or (rule and rule.frequency != "YEARLY"):
        raise UnreadableError("not a change of clocks")
    before = after if before is None else before

    def reading(text: str) -> int:
        return wall(parse_time(text.partition("/")[0], UTC).at) + before * text.endswith("Z")

    tails = (*lines.tails.get("DTSTART", [":16010101T000000"]), *lines.tails.get("RDATE", ()))
    onsets = [reading(text) for tail in tails for text in split_times(tail)[1]]
    if not onsets:
        raise UnreadableError("not a change of clocks")
    # A day's grace, as UNTIL is written in UTC, in local time or as a date.
    until = reading(rule.until) + DAY if rule and rule.until else int(LATEST) + WALL_EPOCH
    return Observance(before, after, onsets, rule, until)


@lru_cache(maxsize=64)
def _definition(body: str) -> _Definition | None:
    parts = _OBSERVANCE.split(body, limits.ZONE_ONSETS + 1)[1:]
    observances = []
    for part in parts:
        try:
            observances.append(_observance(Component("", part)))
        except UnreadableError:
            continue
    rules = sum(observance.rule is not None for observance in observances)
    onsets = sum(len(observance.onsets) for observance in observances)
    if not observances or rules > limits.ZONE_RULES or onsets > limits.ZONE_ONSETS:
        return None
    return _Definition(observances, len(observances) == len(parts))


def _name(tzid: str) -> str:
    return plain(unescape(tzid)).strip('" ')


class Definitions:
    """The VTIMEZONEs of one object or file, which share one budget."""

    def __init__(self) -> None:
        self._budget = limits.Budget(limits.ZONE_STEPS, _TOO_OFTEN)
        self._zones: dict[str, DefinedZone | None] = {}

    def zone(self, body: str) -> DefinedZone | None:
        if body not in self._zones:
            definition = _definition(body)
            self._zones[body] = DefinedZone(definition, self._budget) if definition else None
        return self._zones[body]


class Zones:
    def __init__(
        self, calendar: Component, default: ZoneInfo, definitions: Definitions | None = None
    ) -> None:
        self._calendar = calendar
        self._definitions = definitions or Definitions()
        self.default = default  # of dates and floating times

    @cached_property
    def _bodies(self) -> dict[str, str]:
        found = ((_TZID.search(zone.body), zone.body) for zone in self._calendar.named("VTIMEZONE"))
        return {_name(value_of(tzid[1])): body for tzid, body in found if tzid}

    def defines(self, tzid: str) -> bool:
        return _name(tzid) in self._bodies

    def find(self, tzid: str) -> tuple[tzinfo, bool]:
        """The zone that a TZID means, and whether that is sure."""
        # The system's rules for a place outlive the copy in an old event. A bare "EST" or "GMT"
        # is in the system's database too, but often defined with a summer time.
        if "/" in tzid and (known := iana_zone(tzid)):
            return known, True
        defined = self._definitions.zone(self._bodies.get(_name(tzid), ""))
        if defined and defined.definition.whole:
            return defined, True
        guessed, sure = guess_zone(unescape(tzid))
        if guessed and sure:
            return guessed, True
        # An offset that the user's zone has most likely means that zone, with its summer time.
        if guessed and guessed.utcoffset(None) == standard_offset(self.default):
            guessed = None
        return defined or guessed or self.default, False
