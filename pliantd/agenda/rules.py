"""Recurrence rules (RFC 5545, 3.3.10), expanded over a window at a counted cost.

dateutil's rrule always walks from the first occurrence, and cannot be stopped while it searches
for a date that never comes. The tests hold this module to its results. Times here are wall-clock
readings (`times.wall`) and days are ordinals.
"""

import re
from calendar import isleap, monthrange
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import lru_cache

from pliantd.agenda.errors import UnreadableError
from pliantd.agenda.limits import OCCURRENCE_STEPS, RULE_LENGTH, Budget
from pliantd.agenda.times import DAY

WEEKDAYS = ("MO", "TU", "WE", "TH", "FR", "SA", "SU")
_TICKS = {"SECONDLY": 1, "MINUTELY": 60, "HOURLY": 3600}
_FREQUENCIES = {*_TICKS, "DAILY", "WEEKLY", "MONTHLY", "YEARLY"}
_LISTS = {
    "BYSECOND": ("seconds", 0, 60),
    "BYMINUTE": ("minutes", 0, 59),
    "BYHOUR": ("hours", 0, 23),
    "BYMONTHDAY": ("month_days", -31, 31),
    "BYYEARDAY": ("year_days", -366, 366),
    "BYWEEKNO": ("weeks", -53, 53),
    "BYMONTH": ("months", 1, 12),
    "BYSETPOS": ("positions", -366, 366),
}
_LAST_DAY = date(9998, 12, 31).toordinal()


@dataclass(frozen=True, slots=True)
class Rule:
    frequency: str
    interval: int = 1
    count: int = 0  # 0 for no limit
    until: str = ""  # as written: what it means depends on the event's start
    week_start: int = 0
    weekdays: frozenset[tuple[int, int]] = frozenset()  # (which one, or 0 for each; weekday)
    seconds: frozenset[int] = frozenset()
    minutes: frozenset[int] = frozenset()
    hours: frozenset[int] = frozenset()
    month_days: frozenset[int] = frozenset()
    year_days: frozenset[int] = frozenset()
    weeks: frozenset[int] = frozenset()
    months: frozenset[int] = frozenset()
    positions: frozenset[int] = frozenset()


def rule_parts(text: str) -> dict[str, str]:
    """Without the spaces, stray escapes and empty parts that some producers add."""
    parts = (part.partition("=") for part in re.sub(r"[\s\\]", "", text.upper()).split(";"))
    return {key.removeprefix("RRULE:"): value for key, _, value in parts if value}


@lru_cache(maxsize=256)
def parse_rule(text: str) -> Rule:
    parts = rule_parts(text) if len(text) <= RULE_LENGTH else {}
    try:
        lists = {
            field: _numbers(parts.pop(key), low, high)
            for key, (field, low, high) in _LISTS.items()
            if key in parts
        }
        rule = Rule(
            parts.pop("FREQ", ""),
            max(int(parts.pop("INTERVAL", 1)), 1),
            max(int(parts.pop("COUNT", 0)), 0),
            parts.pop("UNTIL", ""),
            WEEKDAYS.index(parts.pop("WKST", "MO")),
            frozenset(
                (int(day[:-2] or 0), WEEKDAYS.index(day[-2:]))
                for day in parts.pop("BYDAY", "").split(",")
                if day
            ),
            **lists,
        )
        unknown = {part for part in parts.items() if not part[0].startswith("X-")}
        if rule.frequency in _FREQUENCIES and unknown <= {
            ("RSCALE", "GREGORIAN"),
            ("SKIP", "OMIT"),
        }:
            return rule
    except ValueError:
        pass
    raise UnreadableError(
        "its repeat rule is not one of RFC 5545; set it again in the calendar app"
    )


def _numbers(text: str, low: int, high: int) -> frozenset[int]:
    numbers = frozenset(int(number) for number in text.split(",") if number)
    if not all(low <= number <= high and (number or low == 0) for number in numbers):
        raise ValueError("out of range")
    return numbers


def expand(rule: Rule, first: int, low: int, high: int, budget: Budget) -> Iterator[int]:
    """The times from `low` to `high`, both included, of a series that starts at `first`.

    UNTIL is the caller's to apply. Only a rule whose COUNT matters is walked from its start.
    """
    low = max(low, first)
    if low > high:
        return
    rule = _completed(rule, date.fromordinal(first // DAY))
    tick = _TICKS.get(rule.frequency, DAY)
    offsets = _offsets(rule, first, tick)
    budget.spend(len(offsets))
    if rule.count > ((high - first) // tick + 2) * len(offsets):  # it cannot run out this soon
        rule = replace(rule, count=0)
    left = rule.count
    for day, times in _days(rule, first, offsets, first if rule.count else low, high, budget):
        midnight = day * DAY
        if midnight < first:
            times = [time for time in times if midnight + time >= first]
        if rule.count:
            times = times[:left] if left < len(times) else times
            left -= len(times)
        if midnight + DAY > low:
            budget.spend(len(times))
            for time in times:
                if low <= midnight + time <= high:
                    budget.spend(OCCURRENCE_STEPS - 1)
                    yield midnight + time
        if rule.count and not left:
            return


def _completed(rule: Rule, first: date) -> Rule:
    """What a rule leaves unsaid about the day is taken from the first one."""
    if rule.frequency not in ("MONTHLY", "YEARLY") and any(nth for nth, _ in rule.weekdays):
        rule = replace(rule, weekdays=frozenset((0, day) for _, day in rule.weekdays))
    if rule.weekdays or rule.month_days or rule.year_days:
        return rule
    if rule.frequency == "WEEKLY" or rule.weeks:
        return replace(rule, weekdays=frozenset({(0, first.weekday())}))
    if rule.frequency == "YEARLY":
        rule = replace(rule, months=rule.months or frozenset({first.month}))
    if rule.frequency in ("MONTHLY", "YEARLY"):
        rule = replace(rule, month_days=frozenset({first.day}))
    return rule


def _days(
    rule: Rule, first: int, offsets: list[int], low: int, high: int, budget: Budget
) -> Iterator[tuple[int, Sequence[int]]]:
    """Each day that the rule picks, in order, with its times as seconds after midnight."""
    tick = _TICKS.get(rule.frequency, DAY)
    if tick < DAY and rule.positions:
        offsets = [offsets[at] for at in _chosen(rule, len(offsets))]
    weekdays = {day for _, day in rule.weekdays} or range(7)
    by_phase: dict[int, list[int]] = {}
    for period in _periods(rule, first // DAY, low // DAY, min(high // DAY, _LAST_DAY)):
        budget.spend(len(period))
        days = [day for day in period if (day - 1) % 7 in weekdays and _matches(rule, day)]
        if tick < DAY:
            for day in days:
                phase = (first - first % tick - day * DAY) % (tick * rule.interval)
                if phase not in by_phase:
                    by_phase[phase] = _ticks(rule, phase, offsets, budget)
                yield day, by_phase[phase]
        elif rule.positions:
            budget.spend(len(rule.positions))
            for at in _chosen(rule, len(days) * len(offsets)):
                yield days[at // len(offsets)], [offsets[at % len(offsets)]]
        else:
            for day in days:
                yield day, offsets


def _offsets(rule: Rule, first: int, tick: int) -> list[int]:
    """Where occurrences lie within one day or, for a faster rule, one tick."""
    offsets = [0]
    for unit, base, given in (
        (3600, 24, rule.hours),
        (60, 60, rule.minutes),
        (1, 60, rule.seconds),
    ):
        if unit < tick:
            values = sorted({min(value, base - 1) for value in given}) or [first // unit % base]
            offsets = [offset + value * unit for offset in offsets for value in values]
    return offsets


def _ticks(rule: Rule, phase: int, offsets: list[int], budget: Budget) -> list[int]:
    """One day's times of an hourly or faster rule, whose first tick is at `phase`."""
    tick = _TICKS[rule.frequency]
    ticks: Sequence[int] = range(phase, DAY, tick * rule.interval)
    budget.spend(len(ticks) * max(len(offsets), 1))
    for unit, base, given in (
        (3600, 24, rule.hours),
        (60, 60, rule.minutes),
        (1, 60, rule.seconds),
    ):
        if given and unit >= tick:
            ticks = [time for time in ticks if time // unit % base in given]
    return [time + offset for time in ticks for offset in offsets]


def _chosen(rule: Rule, size: int) -> list[int]:
    return sorted({at - 1 if at > 0 else size + at for at in rule.positions if abs(at) <= size})


def _periods(rule: Rule, first: int, low: int, high: int) -> Iterator[Sequence[int]]:
    """The days of each of the rule's years, months, weeks or days that touch `low` to `high`."""
    interval = 1 if rule.frequency in _TICKS else rule.interval
    if low > high:
        return
    origin, start, stop = (_period_of(rule, day) for day in (first, low, high))
    for period in range(start + (origin - start) % interval, stop + 1, interval):
        if rule.frequency == "YEARLY":
            months = sorted(rule.months) or range(1, 13)
            yield [day for month in months for day in _month(period, month)]
        elif rule.frequency == "MONTHLY":
            yield _month(period // 12, period % 12 + 1)
        elif rule.frequency == "WEEKLY":
            opening = period * 7 + 1 + rule.week_start
            yield range(opening, opening + 7)
        else:
            yield (period,)


def _period_of(rule: Rule, day: int) -> int:
    if rule.frequency == "WEEKLY":
        return (day - 1 - rule.week_start) // 7
    if rule.frequency not in ("MONTHLY", "YEARLY"):
        return day
    when = date.fromordinal(day)
    return when.year if rule.frequency == "YEARLY" else when.year * 12 + when.month - 1


@lru_cache(maxsize=512)
def _month(year: int, month: int) -> range:
    first = date(year, month, 1).toordinal()
    return range(first, first + monthrange(year, month)[1])


def _year(year: int) -> range:
    first = date(year, 1, 1).toordinal()
    return range(first, first + 365 + isleap(year))


def _places(day: int, days: range) -> tuple[int, int]:
    """Which day of `days` it is, counted from 1 at the start and from -1 at the end."""
    return day - days.start + 1, day - days.stop


def _matches(rule: Rule, day: int) -> bool:
    when = date.fromordinal(day)
    if rule.months and when.month not in rule.months:
        return False
    month = _month(when.year, when.month)
    if rule.month_days and rule.month_days.isdisjoint(_places(day, month)):
        return False
    if rule.year_days and rule.year_days.isdisjoint(_places(day, _year(when.year))):
        return False
    if rule.weeks and rule.weeks.isdisjoint(_week_numbers(day, rule.week_start)):
        return False
    weekday = when.weekday()
    if not rule.weekdays or (0, weekday) in rule.weekdays:
        return True
    within = month if rule.frequency == "MONTHLY" or rule.months else _year(when.year)
    return any((nth, weekday) in rule.weekdays for nth in _sevenths(day, within))


def _sevenths(day: int, days: range) -> tuple[int, int]:
    """Which of its weekday in `days` it is, counted from both ends."""
    forwards, backwards = _places(day, days)
    return (forwards + 6) // 7, backwards // 7


def _week_numbers(day: int, week_start: int) -> tuple[int, int]:
    # A week belongs to the year that holds its fourth day.
    fourth = day - (day - 1 - week_start) % 7 + 3
    return _sevenths(fourth, _year(date.fromordinal(fourth).year))
