"""The days that a date means as seen from today, from "jan 12" to "next week"."""

import re
from collections.abc import Callable
from dataclasses import replace
from datetime import date, timedelta

import numpy as np

from pliantd.scheduling.constraints import Dates, Node, any_of
from pliantd.scheduling.wishes.lexer import Lexeme
from pliantd.scheduling.wishes.patterns import MONTH, WEEKDAY
from pliantd.scheduling.wishes.vocabulary import WEEKDAYS
from pliantd.scheduling.wishes.words import fault
from pliantd.scheduling.wishes.written import (
    BACKWARDS,
    Written,
    days_after,
    every_year,
    first_meaning,
    range_from,
    range_to,
    whole_month,
    written_in,
)
from pliantd.scheduling.wording import describe_day

# A date without a year that passed this recently is a slip, not a plan for next year.
_JUST_PASSED = timedelta(days=45)
_WEEK_PARTS = {"early": (0, 1), "mid": (1, 3), "late": (3, 4), "end": (3, 4), "later": (2, 6)}


def weekdays_in(plain: str) -> list[int]:
    """The weekdays of "mon or wed" and of "fri - mon"."""
    days: list[int] = []
    for joint, name in re.findall(rf"(?<!\S)(to |- |until )?({WEEKDAY})", plain):
        day = WEEKDAYS.index(name.strip())
        steps = range(1, (day - days[-1]) % 7 + 1) if joint and days else None
        days += [day] if steps is None else [(days[-1] + step) % 7 for step in steps]
    return days


def _week(day: date, first: int = 0, last: int = 6) -> Dates:
    return days_after(day - timedelta(day.weekday()), first, last)


def _count(plain: str) -> int:
    return int(found[0]) if (found := re.search(r"\d+", plain)) else 1


class DateReader:
    """Reads dates as of one day, or with `today=None` for a rule that stands for good."""

    def __init__(self, today: date | None) -> None:
        self._today = today
        self.within: Dates | None = None  # the period that the whole wish speaks of, if it has one

    def today(self, typed: str) -> date:
        if self._today is None:
            raise fault(typed, 'moves with the day; write a date with its year, like "2027-06-30"')
        return self._today

    def read(self, lexeme: Lexeme) -> Node:
        if lexeme.form == "range":
            first, last = written_in(lexeme.plain)
            return self._written_range(first, last, lexeme.typed)
        if lexeme.form == "list":
            return any_of(self._written_range(w, w, lexeme.typed) for w in written_in(lexeme.plain))
        if lexeme.form == "weekdays_of":
            return any_of(self._weekday_of(lexeme, day) for day in weekdays_in(lexeme.plain))
        return self.between(lexeme, lexeme, lexeme.typed)

    def between(self, first: Lexeme, last: Lexeme, typed: str) -> Node:
        if _is_written(first) and _is_written(last):
            dates = self._written_range(
                written_in(first.plain)[0], written_in(last.plain)[0], typed
            )
            if isinstance(dates, Dates):
                _check_weekday(first, dates.first)
                _check_weekday(last, dates.last)
            return dates
        start = self.span(first)
        end = self.span(last, start.first) if last.type == "WEEKDAY" else self.span(last)
        if end.last < start.first:
            raise fault(typed, BACKWARDS)
        return Dates(start.first, end.last)

    def span(self, lexeme: Lexeme, since: date | None = None) -> Dates:
        """One day or period: the first such from `since`, or else from about today."""
        if _is_written(lexeme):
            dates = self._resolve(written_in(lexeme.plain)[0], lexeme.typed, since)
            _check_weekday(lexeme, dates.first)
            return dates
        if lexeme.type == "WEEKDAY":
            since = since or self.today(lexeme.typed)
            return days_after(since, (weekdays_in(lexeme.plain)[0] - since.weekday()) % 7)
        reader: Callable[[Lexeme], Dates] = getattr(self, f"_{lexeme.form}")
        return reader(lexeme)

    def _resolve(self, written: Written, typed: str, since: date | None = None) -> Dates:
        if written.year:
            since = date.min
        elif not written.month and self.within:
            since = self.within.first
        elif since is None:
            since = self.today(typed)
            if written.month and written.day:
                since -= _JUST_PASSED
        return first_meaning(written, since, typed)

    def _written_range(self, first: Written, last: Written, typed: str) -> Node:
        if first.month and not last.month:
            last = replace(first, day=last.day)
        if self._today is None and last.month and not (first.year or last.year):
            return every_year(first, last, typed)
        if first.year or not last.month:
            return range_from(self._resolve(first, typed), last, typed)
        dates = range_to(first, self._resolve(last, typed), typed)
        # "jan 11 to dec 20" is no slip, even in January.
        if dates.last - dates.first > _JUST_PASSED:
            return range_to(first, self._resolve(last, typed, self._today), typed)
        return dates

    def _relative_day(self, lexeme: Lexeme) -> Dates:
        ahead = {"yesterday": -1, "today": 0, "now": 0, "eod": 0, "tomorrow": 1, "day": 2}
        return days_after(self.today(lexeme.typed), ahead[lexeme.plain.split()[0]])

    def _days_ahead(self, lexeme: Lexeme) -> Dates:
        today, plain = self.today(lexeme.typed), lexeme.plain
        weekdays = weekdays_in(plain)
        start = (weekdays[0] - today.weekday()) % 7 if weekdays else int("tomorrow" in plain)
        return days_after(today, start + _count(plain) * (7 if "week" in plain else 1))

    def _ahead(self, lexeme: Lexeme) -> Dates:
        today, count = self.today(lexeme.typed), _count(lexeme.plain)
        if "week" in lexeme.plain:
            return _week(today + timedelta(weeks=count))
        return whole_month(today.year, today.month + count)

    def _coming(self, lexeme: Lexeme) -> Dates:
        today, count = self.today(lexeme.typed), _count(lexeme.plain)
        unit = lexeme.plain.split()[-1]
        if unit == "weekday":
            last = np.busday_offset(today, count - 1, roll="forward")
            return Dates(today, date.fromisoformat(str(last)))
        if unit == "month":
            month = whole_month(today.year, today.month + count)
            return Dates(today, min(month.first + timedelta(today.day - 2), month.last))
        return days_after(today, 0, count * (7 if unit == "week" else 1) - 1)

    def _week(self, lexeme: Lexeme) -> Dates:
        words = lexeme.plain.split()
        ahead = ("next" in words) + ("after" in words) - ("last" in words)
        return _week(self.today(lexeme.typed) + timedelta(weeks=ahead))

    def _numbered_week(self, lexeme: Lexeme) -> Dates:
        since = self.today(lexeme.typed) - _JUST_PASSED
        for day in (since + timedelta(weeks=ahead) for ahead in range(53)):
            if day.isocalendar().week == _count(lexeme.plain):
                return _week(day)
        raise fault(lexeme.typed, 'is not a week of the year; write it like "week of jan 18"')

    def _two_weeks(self, lexeme: Lexeme) -> Dates:
        return _week(self.today(lexeme.typed), 0, 13)

    def _weekend(self, lexeme: Lexeme) -> Dates:
        return _week(self._week(lexeme).first, 5, 6)

    def _part_of_week(self, lexeme: Lexeme) -> Dates:
        week, part = self._week(lexeme), lexeme.plain.split()[0]
        if part == "later" and "this" in lexeme.plain:
            return Dates(self.today(lexeme.typed) + timedelta(1), week.first + timedelta(4))
        return _week(week.first, *_WEEK_PARTS[part])

    def _weekday_of(self, lexeme: Lexeme, weekday: int | None = None) -> Dates:
        weekday = weekdays_in(lexeme.plain)[0] if weekday is None else weekday
        if "next" in lexeme.plain or "week" in lexeme.plain:
            return days_after(self._week(lexeme).first, weekday)
        today = self.today(lexeme.typed)
        return days_after(today, (weekday - today.weekday()) % 7)

    def _week_of(self, lexeme: Lexeme) -> Dates:
        day = self._resolve(written_in(lexeme.plain)[0], lexeme.typed).first
        _check_weekday(lexeme, day)
        return _week(day)

    def _month(self, lexeme: Lexeme) -> Dates:
        if re.search(rf"\b{MONTH}", lexeme.plain):
            return self._resolve(replace(written_in(lexeme.plain)[0], day=0), lexeme.typed)
        today = self.today(lexeme.typed)
        ahead = ("next" in lexeme.plain) - (lexeme.plain == "last month ")
        month = whole_month(today.year, today.month + ahead)
        return replace(month, first=today + timedelta(1)) if "later" in lexeme.plain else month

    def _nth_week(self, lexeme: Lexeme) -> Dates:
        month = self._month(lexeme)
        if lexeme.plain.startswith("last"):
            return days_after(month.last, -6, 0)
        return days_after(month.first + timedelta(weeks=_count(lexeme.plain) - 1), 0, 6)

    def _nth_weekday(self, lexeme: Lexeme) -> Dates:
        first = self._nth_week(lexeme).first
        return days_after(first, (weekdays_in(lexeme.plain)[0] - first.weekday()) % 7)


def _is_written(lexeme: Lexeme) -> bool:
    return lexeme.form == "written" or (lexeme.form == "month" and "month" not in lexeme.plain)


def _check_weekday(lexeme: Lexeme, day: date) -> None:
    if weekdays_in(lexeme.plain) not in ([], [day.weekday()]):
        actual = f"{describe_day(day)} {day.year}"
        raise fault(lexeme.typed, f"does not agree with the calendar, which has {actual}; drop one")
