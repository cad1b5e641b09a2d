"""The times that a recurrence rule gives within a window, at a counted cost.

dateutil's rrule always walks from the first occurrence, and cannot be stopped while it searches
for a date that never comes. The tests hold this module to its results. Times here are wall-clock
readings (`times.wall`) and days are ordinals.
"""

from bisect import bisect_left, bisect_right
from calendar import isleap, monthrange
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date
from functools import lru_cache
from math import prod

from pliantd.agenda.limits import OCCURRENCE_STEPS, Budget
from pliantd.agenda.rules import TICKS, Rule
from pliantd.agenda.times import DAY

_LAST_DAY = date(9998, 12, 31).toordinal()
_DAYS_AT_ONCE = 32


def expand(rule: Rule, first: int, low: int, high: int, budget: Budget) -> list[int]:
    """The times from `low` to `high`, both included, of a series that starts at `first`.

    UNTIL is the caller's to apply. Only a rule whose COUNT matters is walked from its start.
    """
    low = max(low, first)
    if low > high:
        return []
    rule = _completed(rule, date.fromordinal(first // DAY))
    offsets = _offsets(rule, first, budget)
    most = ((high - first) // _tick(rule) + 2) * len(offsets)
    counted = 0 < rule.count <= most
    left = rule.count if counted else most
    found: list[int] = []
    for day, times in _days(rule, first, offsets, first if counted else low, high, budget):
        midnight = day * DAY
        start = bisect_left(times, first - midnight)
        stop = min(start + left, len(times))
        left -= stop - start
        if midnight + DAY > low:
            start = bisect_left(times, low - midnight)
            stop = min(stop, bisect_right(times, high - midnight))
            budget.spend(OCCURRENCE_STEPS * max(stop - start, 0))
            found += [midnight + time for time in times[start:stop]]
        if not left:
            break
    return found


def _tick(rule: Rule) -> int:
    return TICKS.get(rule.frequency, DAY)


def _completed(rule: Rule, first: date) -> Rule:
    """What a rule leaves unsaid about the day is taken from the first one."""
    if rule.frequency not in ("MONTHLY", "YEARLY") and any(nth for nth, _ in rule.weekdays):
        rule = replace(rule, weekdays=frozenset((0, day) for _, day in rule.weekdays))
    if rule.weekdays or rule.year_days or (rule.month_days and rule.weeks):
        return rule
    if rule.frequency == "YEARLY" and not rule.weeks:
        # Even with BYMONTHDAY, which dateutil takes for each month, and libical for one.
        rule = replace(rule, months=rule.months or frozenset({first.month}))
    if rule.month_days:
        return rule
    if rule.frequency == "WEEKLY" or rule.weeks:
        return replace(rule, weekdays=frozenset({(0, first.weekday())}))
    if rule.frequency in ("MONTHLY", "YEARLY"):
        rule = replace(rule, month_days=frozenset({first.day}))
    return rule


def _days(
    rule: Rule, first: int, offsets: list[int], low: int, high: int, budget: Budget
) -> Iterator[tuple[int, Sequence[int]]]:
    """Each day that the rule picks, in order, with its times as seconds after midnight."""
    tick = _tick(rule)
    weekdays = {day for _, day in rule.weekdays} or range(7)
    by_phase: dict[int, list[int]] = {}
    opening = max(low // DAY - (rule.skip or 0), first // DAY)
    for period in _periods(rule, first // DAY, opening, min(high // DAY, _LAST_DAY)):
        budget.spend(len(period))
        days = [day for day in period if (day - 1) % 7 in weekdays and _matches(rule, day)]
        if rule.skip is not None and rule.frequency in ("MONTHLY", "YEARLY") and not rule.weekdays:
            days = sorted({*days, *(day + rule.skip for day in period if _ends_early(rule, day))})
        if tick < DAY:
            for day in days:
                phase = (first - first % tick - day * DAY) % (tick * rule.interval)
                if phase not in by_phase:
                    by_phase[phase] = _ticks(rule, phase, offsets, budget)
                yield day, by_phase[phase]
        elif rule.positions and rule.frequency != "DAILY":
            budget.spend(len(rule.positions))
            for at in _chosen(rule, len(days) * len(offsets)):
                yield days[at // len(offsets)], [offsets[at % len(offsets)]]
        else:
            for day in days:
                yield day, offsets


def _clock_parts(rule: Rule) -> tuple[tuple[int, int, frozenset[int]], ...]:
    """The seconds in a unit, how many of it the clock shows, and which the rule names."""
    return (3600, 24, rule.hours), (60, 60, rule.minutes), (1, 60, rule.seconds)


def _offsets(rule: Rule, first: int, budget: Budget) -> list[int]:
    """Where occurrences lie within one day or, for a faster rule, one tick."""
    parts = [part for part in _clock_parts(rule) if part[0] < _tick(rule)]
    budget.spend(prod(len(given) or 1 for _, _, given in parts))
    offsets = [0]
    for unit, base, given in parts:
        values = sorted({min(value, base - 1) for value in given}) or [first // unit % base]
        offsets = [offset + value * unit for offset in offsets for value in values]
    if rule.positions and rule.frequency in TICKS:
        return [offsets[at] for at in _chosen(rule, len(offsets))]
    return offsets


def _ticks(rule: Rule, phase: int, offsets: list[int], budget: Budget) -> list[int]:
    """One day's times of an hourly or faster rule, whose first tick is at `phase`."""
    ticks: Sequence[int] = range(phase, DAY, _tick(rule) * rule.interval)
    budget.spend(len(ticks) * max(len(offsets), 1))
    for unit, base, given in _clock_parts(rule):
        if given and unit >= _tick(rule):
            ticks = [time for time in ticks if time // unit % base in given]
    return [time + offset for time in ticks for offset in offsets]


def _chosen(rule: Rule, size: int) -> list[int]:
    return sorted({at - 1 if at > 0 else size + at for at in rule.positions if abs(at) <= size})


def _periods(rule: Rule, first: int, low: int, high: int) -> Iterator[Sequence[int]]:
    """The days of the rule's years, months, weeks or runs of days that touch `low` to `high`."""
    interval = rule.interval if _tick(rule) == DAY else 1
    if low > high:
        return
    origin, start, stop = (_period_of(rule, day) for day in (first, low, high))
    periods = range(start + (origin - start) % interval, stop + 1, interval)
    if rule.frequency in TICKS:
        yield from (
            periods[at : at + _DAYS_AT_ONCE] for at in range(0, len(periods), _DAYS_AT_ONCE)
        )
        return
    for period in periods:
        if rule.frequency == "YEARLY":
            months = sorted(rule.months) or range(1, 13)
            yield [day for month in months for day in _month(period, month)]
        elif rule.frequency == "MONTHLY":
            yield _month(period // 12, period % 12 + 1)
        else:
            opening = period * 7 + 1 + rule.week_start
            yield range(opening, opening + 7)


def _period_of(rule: Rule, day: int) -> int:
    if rule.frequency == "WEEKLY":
        return (day - 1 - rule.week_start) // 7
    if rule.frequency in TICKS:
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


def _ends_early(rule: Rule, day: int) -> bool:
    """Whether it is the last day of a month that lacks a day which the rule names."""
    when = date.fromordinal(day)
    is_last = day == _month(when.year, when.month)[-1]
    wanted = not rule.months or when.month in rule.months
    return is_last and wanted and when.day < max(rule.month_days, default=0)


def _sevenths(day: int, days: range) -> tuple[int, int]:
    """Which of its weekday in `days` it is, counted from both ends."""
    forwards, backwards = _places(day, days)
    return (forwards + 6) // 7, backwards // 7


def _week_numbers(day: int, week_start: int) -> tuple[int, int]:
    # A week belongs to the year that holds its fourth day.
    fourth = day - (day - 1 - week_start) % 7 + 3
    return _sevenths(fourth, _year(date.fromordinal(fourth).year))
