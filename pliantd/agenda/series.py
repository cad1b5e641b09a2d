"""The occurrences of a repeating event: its rules and dates, less exclusions, with overrides."""

from collections.abc import Iterator
from datetime import datetime
from math import inf
from typing import NamedTuple

from pliantd.agenda.content import value_of
from pliantd.agenda.entry import Viewer
from pliantd.agenda.errors import LimitError, UnreadableError
from pliantd.agenda.expansion import expand
from pliantd.agenda.limits import VALUES, Budget
from pliantd.agenda.rules import Rule, parse_rule
from pliantd.agenda.times import (
    DAY,
    LATEST,
    WALL_EPOCH,
    Length,
    Time,
    day_meant,
    from_wall,
    parse_time,
    place_period,
    split_times,
    utc,
    wall,
)
from pliantd.agenda.vevent import VEvent

# More than a change of clocks can move a wall-clock reading.
_SLACK = 3 * 3600


class _Stretch(NamedTuple):
    """From this original start on, occurrences follow `model`, moved by `shift` on the clock."""

    since: float
    model: VEvent
    shift: int


class Series:
    """A part that cannot be read is reported and left out; the rest still counts."""

    def __init__(self, master: VEvent, overrides: list[VEvent]) -> None:
        self._master = master
        self._zone = master.start.tzinfo
        self._first = master.first
        self._rules = list(self._read_rules("RRULE"))
        self._exclusion_rules = list(self._read_rules("EXRULE"))
        self._dates = {
            start.timestamp(): (start, length)
            for time, length in self._read_dates("RDATE")
            for start in [aligned(time, self._first)]
        }
        first = master.start.timestamp()
        # A series that was ended before its start has no first occurrence either.
        if not self._rules or any(first <= until for _, until in self._rules):
            self._dates.setdefault(first, (master.start, None))
        self._gone: set[float] = set()
        self._gone_days: set[int] = set()
        for time, _ in self._read_dates("EXDATE"):
            if time.is_date:
                self._gone_days.add(time.at.toordinal())
            else:
                self._gone.add(aligned(time, self._first).timestamp())
        self._stretches = [_Stretch(-inf, master, 0)]
        self._overrides = self._apply(overrides)

    def _read_rules(self, name: str) -> Iterator[tuple[Rule, float]]:
        for text in dict.fromkeys(map(value_of, self._master.lines.tails.get(name, ()))):
            try:
                if text.strip():
                    rule = parse_rule(text)
                    yield rule, last_start(rule, self._first)
            except UnreadableError as error:
                self._master.problems.append(str(error))

    def _read_dates(self, name: str) -> Iterator[tuple[Time, Length | None]]:
        master = self._master
        tails = master.lines.tails.get(name, ())
        if sum(tail.count(",") for tail in tails) >= VALUES:
            raise LimitError(f"it lists over {VALUES:,} dates; remove some")
        for tzid, values in map(split_times, tails):
            for value in values:
                try:
                    yield place_period(value, tzid, master.zone, self._zone)
                except UnreadableError as error:
                    master.problems.append(str(error))

    def _is_gone(self, start: datetime) -> bool:
        if self._gone_days and self._local(start).toordinal() in self._gone_days:
            return True
        return start.timestamp() in self._gone

    def _apply(self, overrides: list[VEvent]) -> list[tuple[datetime | None, VEvent]]:
        """Take out the occurrences that are overridden. Returns the overrides in force."""
        placed, unplaced = by_original_start(overrides, self._first)
        # Some apps leave an override behind when they delete its occurrence.
        kept = [(start, override) for start, override in placed if not self._is_gone(start)]
        for start, override in placed:
            self._gone.add(start.timestamp())
            override.take_length_from(self._master)
            if override.moves_the_rest:
                moved = override.start if override.is_date else self._local(override.start)
                shift = wall(moved) - wall(self._local(start))
                self._stretches.append(_Stretch(start.timestamp(), override, shift))
        return [*kept, *((None, override) for override in unplaced)]

    def _is_left_over(self, override: VEvent, start: datetime, budget: Budget) -> bool:
        """From before the rule changed. Only one that carries the older rule is sure to be."""
        if override.sequence >= self._master.sequence or "RRULE" not in override.lines.tails:
            return False
        instant = start.timestamp()
        return instant not in self._starts(instant, instant, budget)

    def _local(self, moment: datetime) -> datetime:
        return moment.astimezone(self._zone)

    def _expanded(
        self, rules: list[tuple[Rule, float]], low: float, high: float, budget: Budget
    ) -> Iterator[datetime]:
        first = wall(self._master.start)
        for rule, until in rules:
            earliest, latest = (wall(self._local(utc(bound))) for bound in (low, min(high, until)))
            if self._master.is_date:
                latest += DAY
            for reading in expand(rule, first, earliest - _SLACK, latest + _SLACK, budget):
                if self._master.is_date:  # BYHOUR and the like mean nothing to a date
                    reading -= reading % DAY
                start = from_wall(reading, self._zone)
                if start.timestamp() <= until:
                    yield start

    def _starts(
        self, low: float, high: float, budget: Budget
    ) -> dict[float, tuple[datetime, Length | None]]:
        """At least those from `low` to `high`, by instant, before overrides move them."""
        budget.spend(len(self._dates) + len(self._rules) + len(self._exclusion_rules))
        ruled = self._expanded(self._rules, low, high, budget)
        starts = {start.timestamp(): (start, None) for start in ruled} | self._dates
        for start in self._expanded(self._exclusion_rules, low, high, budget):
            starts.pop(start.timestamp(), None)
        return starts

    def times(
        self, low: float, high: float, viewer: Viewer, budget: Budget
    ) -> Iterator[tuple[VEvent, list[tuple[float, float]]]]:
        """The occurrences and whose details they have; at least the busy ones in the window."""
        for original, override in self._overrides:
            opens, closes = override.instants
            near = opens < high and low < closes
            if near and not (original and self._is_left_over(override, original, budget)):
                yield override, [(opens, closes)]
        ends = [stretch.since for stretch in self._stretches[1:]]
        for (since, model, shift), till in zip(self._stretches, [*ends, inf], strict=True):
            if not model.blocks(viewer):
                continue
            earliest = max(low - shift - model.length.nominal - _SLACK, since)
            starts = self._starts(earliest, min(high - shift + _SLACK, till), budget)
            found = []
            for instant, (start, length) in starts.items():
                if since <= instant < till and not self._is_gone(start):
                    if model is not self._master:
                        zone = model.start.tzinfo if model.is_date else self._zone
                        start = from_wall(wall(self._local(start)) + shift, zone)
                    found.append((start.timestamp(), (length or model.length).after(start)))
            yield model, found

    def extent(self, budget: Budget) -> tuple[float, float]:
        """Bounds of the occurrences; infinite if there is no end."""
        first = self._master.start.timestamp()
        last = max([first, *self._dates, *(self._last(*rule, budget) for rule in self._rules)])
        lengths = [length.nominal for _, length in self._dates.values() if length]
        longest = max(lengths + [stretch.model.length.nominal for stretch in self._stretches])
        shifts = [stretch.shift for stretch in self._stretches]
        earliest = min([first, *self._dates]) + min(shifts) - _SLACK * any(shifts)
        bounds = [earliest, last + max(shifts) + longest + _SLACK]
        bounds += [instant for _, override in self._overrides for instant in override.instants]
        return min(bounds), max(bounds)

    def _last(self, rule: Rule, until: float, budget: Budget) -> float:
        if until < inf or not rule.count:
            return until
        first, end = wall(self._master.start), int(LATEST) + WALL_EPOCH
        try:
            readings = expand(rule, first, first, end, budget)
            return from_wall(max(readings, default=first), self._zone).timestamp()
        except LimitError:
            return inf


def last_start(rule: Rule, first: Time) -> float:
    """UNTIL as an instant. A date or local time is inclusive, in the zone of the start."""
    if not rule.until:
        return inf
    zone = first.at.tzinfo
    until = parse_time(rule.until, zone)
    if until.is_date or first.is_date:
        return Length(1, -1).after(day_meant(until, zone))
    return until.at.timestamp()


def aligned(time: Time, first: Time) -> datetime:
    """The start that a date or time names in a series that may be of the other type."""
    if first.is_date:
        return day_meant(time, first.at.tzinfo)
    if time.is_date:
        return from_wall(wall(time.at) + wall(first.at) % DAY, first.at.tzinfo)
    return time.at


def by_original_start(
    overrides: list[VEvent], first: Time
) -> tuple[list[tuple[datetime, VEvent]], list[VEvent]]:
    """The newest override of each occurrence, in order, and those that name none readably."""
    newest: dict[float, tuple[datetime, VEvent]] = {}
    unplaced = []
    for override in sorted(overrides, key=lambda override: override.version):
        if time := override.original_start(first.at.tzinfo):
            start = aligned(time, first)
            newest[start.timestamp()] = start, override
        else:
            unplaced.append(override)
    return [newest[instant] for instant in sorted(newest)], unplaced
