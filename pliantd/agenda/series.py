"""The occurrences of a repeating event: its rules and dates, less exclusions, with overrides."""

from collections.abc import Iterator
from datetime import datetime
from math import inf
from typing import NamedTuple

from pliantd.agenda.content import parameters_of, value_of
from pliantd.agenda.entry import Viewer
from pliantd.agenda.errors import LimitError, UnreadableError
from pliantd.agenda.limits import Budget
from pliantd.agenda.rules import Rule, expand, parse_rule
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
# A series whose COUNT takes longer than this to run out is indexed as endless.
_STEPS_TO_FIND_END = 20_000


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
        self._first = Time(master.start, master.is_date)
        self._rules = list(self._read_rules("RRULE"))
        self._exclusion_rules = list(self._read_rules("EXRULE"))
        self._dates = {
            start.timestamp(): (start, length)
            for time, length in self._read_dates("RDATE")
            for start in [self._aligned(time)]
        }
        first = master.start.timestamp()
        # A series that was ended before its start has no first occurrence either.
        if not self._rules or any(first <= until for _, until in self._rules):
            self._dates.setdefault(first, (master.start, None))
        self._gone: set[float] = set()
        self._gone_days: set[int] = set()
        for time, _ in self._read_dates("EXDATE"):
            self._drop(time)
        self._stretches = [_Stretch(-inf, master, 0)]
        self.overrides = self._apply(overrides)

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
        for tzid, values in map(split_times, master.lines.tails.get(name, ())):
            for value in values:
                try:
                    yield place_period(value, tzid, master.zone, self._zone)
                except UnreadableError as error:
                    master.problems.append(str(error))

    def _aligned(self, time: Time) -> datetime:
        return aligned(time, self._first)

    def _drop(self, time: Time) -> None:
        if time.is_date or self._master.is_date:
            self._gone_days.add(self._aligned(time).toordinal())
        else:
            self._gone.add(time.at.timestamp())

    def _is_gone(self, start: datetime) -> bool:
        if self._gone_days and start.astimezone(self._zone).toordinal() in self._gone_days:
            return True
        return start.timestamp() in self._gone

    def _apply(self, overrides: list[VEvent]) -> list[VEvent]:
        """Take out the occurrences that are overridden. Returns the overrides in force."""
        newest: dict[float, tuple[Time, VEvent]] = {}
        kept = []
        for override in sorted(overrides, key=lambda override: override.version):
            if time := override.original_start(self._zone):
                newest[self._aligned(time).timestamp()] = time, override
            else:
                kept.append(override)
        # Some apps delete an edited occurrence by EXDATE alone, and leave its override behind.
        kept += [each for time, each in newest.values() if not self._is_gone(self._aligned(time))]
        for since, (time, override) in sorted(newest.items()):
            self._drop(time)
            tail = override.lines.tails["RECURRENCE-ID"][0]
            if parameters_of(tail).get("RANGE", "").upper() == "THISANDFUTURE":
                original = self._aligned(time).astimezone(self._zone)
                moved = override.start if override.is_date else self._local(override.start)
                self._stretches.append(_Stretch(since, override, wall(moved) - wall(original)))
        return kept

    def _local(self, moment: datetime) -> datetime:
        return moment.astimezone(self._zone)

    def _expanded(
        self, rules: list[tuple[Rule, float]], low: float, high: float, budget: Budget
    ) -> Iterator[datetime]:
        first = wall(self._master.start)
        for rule, until in rules:
            bounds = (wall(self._local(utc(instant))) for instant in (low, min(high, until)))
            earliest, latest = bounds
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
        budget.spend(len(self._dates) + len(self._rules))
        ruled = self._expanded(self._rules, low, high, budget)
        starts = {start.timestamp(): (start, None) for start in ruled} | self._dates
        for start in self._expanded(self._exclusion_rules, low, high, budget):
            starts.pop(start.timestamp(), None)
        return starts

    def times(
        self, low: float, high: float, viewer: Viewer, budget: Budget
    ) -> Iterator[tuple[VEvent, list[tuple[float, float]]]]:
        """The busy occurrences that no override holds, at least those touching `low` to `high`."""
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

    def extent(self) -> tuple[float, float]:
        """Bounds of the occurrences that no override holds; infinite if there is no end."""
        first = self._master.start.timestamp()
        last = max([first, *self._dates, *(self._last(*rule) for rule in self._rules)])
        lengths = [length.nominal for _, length in self._dates.values() if length]
        longest = max(lengths + [stretch.model.length.nominal for stretch in self._stretches])
        shifts = [stretch.shift for stretch in self._stretches]
        earliest = min([first, *self._dates]) + min(shifts)
        return earliest - _SLACK * any(shifts), last + max(shifts) + longest + _SLACK

    def _last(self, rule: Rule, until: float) -> float:
        if until < inf or not rule.count:
            return until
        first, end = wall(self._master.start), int(LATEST) + WALL_EPOCH
        try:
            readings = expand(rule, first, first, end, Budget(_STEPS_TO_FIND_END))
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
