"""Dates as written ("jan 12") and as seen from today ("next week")."""

import re
from calendar import monthrange
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import date, timedelta

import numpy as np

from pliantd.scheduling.constraints import Dates, Node, Yearly, any_of
from pliantd.scheduling.wishes.lexer import Lexeme
from pliantd.scheduling.wishes.patterns import MONTH, WEEKDAY
from pliantd.scheduling.wishes.vocabulary import MONTHS, WEEKDAYS
from pliantd.scheduling.wishes.words import fault
from pliantd.scheduling.wording import describe_day

# A date without a year that passed this recently is a slip, not a plan for next year.
_JUST_PASSED = timedelta(days=60)
_LONGEST_WRAP = timedelta(days=310)  # a school year; anything longer was typed backwards
_LEAP_YEAR = 2000
_WEEK_PARTS = {"early": (0, 1), "mid": (1, 3), "late": (3, 4), "end": (3, 4), "later": (2, 6)}
_NO_SUCH_DATE = "is not a date; check the day and the month"


@dataclass(frozen=True, slots=True)
class Written:
    """A date or a month with the parts that were typed; the others are 0."""

    year: int
    month: int
    day: int


def weekdays_in(plain: str) -> list[int]:
    """The weekdays of "mon or wed" and of "fri - mon"."""
    days: list[int] = []
    for joint, name in re.findall(rf"\b(to |- |until )?({WEEKDAY})", plain):
        day = WEEKDAYS.index(name.strip())
        steps = range(1, (day - days[-1]) % 7 + 1) if joint and days else None
        days += [day] if steps is None else [(days[-1] + step) % 7 for step in steps]
    return days


def _written(plain: str) -> list[Written]:
    if iso := re.search(r"(\d{4})[-/.](\d+)[-/.](\d+)", plain):
        return [Written(int(iso[1]), int(iso[2]) or 99, int(iso[3]) or 99)]
    year, month = re.search(r"\d{4}", plain), re.search(rf"\b{MONTH}", plain)
    days = [int(day) or 99 for day in re.findall(r"\b\d\d?\b", plain)] or [0]
    number = MONTHS.index(month[0].strip()) + 1 if month else 0
    return [Written(int(year[0]) if year else 0, number, day) for day in days]


def _month(year: int, month: int) -> Dates:
    """`month` may run past 12."""
    year, month = year + (month - 1) // 12, (month - 1) % 12 + 1
    return Dates(date(year, month, 1), date(year, month, monthrange(year, month)[1]))


def _days(start: date, first: int, last: int | None = None) -> Dates:
    return Dates(start + timedelta(first), start + timedelta(first if last is None else last))


def _week(day: date, first: int = 0, last: int = 6) -> Dates:
    return _days(day - timedelta(day.weekday()), first, last)


def _count(plain: str) -> int:
    return int(found[0]) if (found := re.search(r"\d+", plain)) else 1


def _occurrences(written: Written, around: date, typed: str) -> list[Dates]:
    """All that it could mean within a few years, in order."""
    if written.month > 12 or (written.year and not 1970 < written.year < 2200):
        raise fault(typed, _NO_SUCH_DATE)
    if not written.month:
        months = [_month(around.year, around.month + ahead) for ahead in range(3)]
    else:
        years = [written.year] if written.year else range(around.year - 1, around.year + 2)
        months = [_month(year, written.month) for year in years]
    if written.day:
        months = [_days(m.first, written.day - 1) for m in months if written.day <= m.last.day]
    if not months:
        raise fault(typed, _NO_SUCH_DATE)
    return months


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
            first, last = _written(lexeme.plain)
            return self._written_range(first, last, lexeme.typed)
        if lexeme.form == "list":
            return any_of(self._written_range(w, w, lexeme.typed) for w in _written(lexeme.plain))
        if lexeme.form == "weekdays_of":
            return any_of(self._weekday_of(lexeme, day) for day in weekdays_in(lexeme.plain))
        return self.between(lexeme, lexeme, lexeme.typed)

    def between(self, first: Lexeme, last: Lexeme, typed: str) -> Node:
        if _is_written(first) and _is_written(last):
            dates = self._written_range(_written(first.plain)[0], _written(last.plain)[0], typed)
            if isinstance(dates, Dates):
                _check_weekday(first, dates.first)
                _check_weekday(last, dates.last)
            return dates
        start = self.span(first)
        end = self.span(last, start.first) if last.type == "WEEKDAY" else self.span(last)
        if end.last < start.first:
            raise fault(typed, "runs backwards; put the earlier date first")
        return Dates(start.first, end.last)

    def span(self, lexeme: Lexeme, since: date | None = None) -> Dates:
        """One day or period. A weekday is the first such day from `since`, or else from today."""
        if _is_written(lexeme):
            dates = self._resolve(_written(lexeme.plain)[0], lexeme.typed)
            _check_weekday(lexeme, dates.first)
            return dates
        if lexeme.type == "WEEKDAY":
            since = since or self.today(lexeme.typed)
            return _days(since, (weekdays_in(lexeme.plain)[0] - since.weekday()) % 7)
        reader: Callable[[Lexeme], Dates] = getattr(self, f"_{lexeme.form}")
        return reader(lexeme)

    def _resolve(self, written: Written, typed: str) -> Dates:
        if written.year:
            return _occurrences(written, date(_LEAP_YEAR, 1, 1), typed)[0]
        since = self.today(typed)
        if written.month:
            since -= _JUST_PASSED
        elif self.within:
            since = self.within.first
        found = [dates for dates in _occurrences(written, since, typed) if dates.last >= since]
        if not found:
            raise fault(typed, _NO_SUCH_DATE)
        return found[0]

    def _written_range(self, first: Written, last: Written, typed: str) -> Node:
        if first.month and not last.month:
            last = replace(first, day=last.day)
        if self._today is None and first.month and not (first.year or last.year):
            start, end = (self._resolve(replace(w, year=_LEAP_YEAR), typed) for w in (first, last))
            dates = Dates(start.first, end.last)
            if dates.first.month == dates.last.month and dates.last < dates.first:
                raise fault(typed, "runs backwards; put the earlier date first")
            return Yearly((dates.first.month, dates.first.day), (dates.last.month, dates.last.day))
        if first.year or not last.month:
            start = self._resolve(first, typed)
            ends = [
                end for end in _occurrences(last, start.first, typed) if end.last >= start.first
            ]
            found = [Dates(start.first, end.last) for end in ends[:1]]
        else:
            end = self._resolve(last, typed)
            starts = _occurrences(replace(first, month=first.month or last.month), end.last, typed)
            found = [Dates(start.first, end.last) for start in starts if start.first <= end.last][
                -1:
            ]
        is_guessed = (
            found and not (first.year and last.year) and found[0].first.year < found[0].last.year
        )
        if not found or (is_guessed and found[0].last - found[0].first > _LONGEST_WRAP):
            raise fault(typed, "runs backwards; put the earlier date first")
        return found[0]

    def _relative_day(self, lexeme: Lexeme) -> Dates:
        ahead = {"yesterday": -1, "today": 0, "now": 0, "tomorrow": 1, "day": 2}
        return _days(self.today(lexeme.typed), ahead[lexeme.plain.split()[0]])

    def _days_ahead(self, lexeme: Lexeme) -> Dates:
        today, plain = self.today(lexeme.typed), lexeme.plain
        start = sum((day - today.weekday()) % 7 for day in weekdays_in(plain)) + (
            "tomorrow" in plain
        )
        return _days(today, start + _count(plain) * (7 if "week" in plain else 1))

    def _ahead(self, lexeme: Lexeme) -> Dates:
        today, count = self.today(lexeme.typed), _count(lexeme.plain)
        if "week" in lexeme.plain:
            return _week(today + timedelta(weeks=count))
        return _month(today.year, today.month + count)

    def _coming(self, lexeme: Lexeme) -> Dates:
        today, count = self.today(lexeme.typed), _count(lexeme.plain)
        unit = lexeme.plain.split()[-1]
        if unit == "weekday":
            last = np.busday_offset(today, count - 1, roll="forward")
            return Dates(today, date.fromisoformat(str(last)))
        if unit == "month":
            month = _month(today.year, today.month + count)
            return Dates(today, min(month.first + timedelta(today.day - 2), month.last))
        return _days(today, 0, count * (7 if unit == "week" else 1) - 1)

    def _week(self, lexeme: Lexeme) -> Dates:
        words = lexeme.plain.split()
        ahead = ("next" in words) + ("after" in words) - ("last" in words)
        return _week(self.today(lexeme.typed) + timedelta(weeks=ahead))

    def _two_weeks(self, lexeme: Lexeme) -> Dates:
        return _week(self.today(lexeme.typed), 0, 13)

    def _weekend(self, lexeme: Lexeme) -> Dates:
        return _week(self._week(lexeme).first, 5, 6)

    def _part_of_week(self, lexeme: Lexeme) -> Dates:
        week, part = self._week(lexeme), lexeme.plain.split()[0]
        if part == "later" and "this" in lexeme.plain:
            return Dates(self.today(lexeme.typed) + timedelta(1), week.last)
        return _week(week.first, *_WEEK_PARTS[part])

    def _weekday_of(self, lexeme: Lexeme, weekday: int | None = None) -> Dates:
        weekday = weekdays_in(lexeme.plain)[0] if weekday is None else weekday
        if "next" in lexeme.plain or "week" in lexeme.plain:
            return _days(self._week(lexeme).first, weekday)
        today = self.today(lexeme.typed)
        return _days(today, (weekday - today.weekday()) % 7)

    def _week_of(self, lexeme: Lexeme) -> Dates:
        day = self._resolve(_written(lexeme.plain)[0], lexeme.typed).first
        _check_weekday(lexeme, day)
        return _week(day)

    def _month(self, lexeme: Lexeme) -> Dates:
        if re.search(rf"\b{MONTH}", lexeme.plain):
            return self._resolve(replace(_written(lexeme.plain)[0], day=0), lexeme.typed)
        today = self.today(lexeme.typed)
        ahead = ("next" in lexeme.plain) - (lexeme.plain == "last month ")
        return _month(today.year, today.month + ahead)

    def _nth_week(self, lexeme: Lexeme) -> Dates:
        month = self._month(lexeme)
        if lexeme.plain.startswith("last"):
            return _days(month.last, -6, 0)
        return _days(month.first + timedelta(weeks=_count(lexeme.plain) - 1), 0, 6)

    def _nth_weekday(self, lexeme: Lexeme) -> Dates:
        first = self._nth_week(lexeme).first
        return _days(first, (weekdays_in(lexeme.plain)[0] - first.weekday()) % 7)


def _is_written(lexeme: Lexeme) -> bool:
    return lexeme.form == "written" or (lexeme.form == "month" and "month" not in lexeme.plain)


def _check_weekday(lexeme: Lexeme, day: date) -> None:
    if weekdays_in(lexeme.plain) not in ([], [day.weekday()]):
        actual = f"{describe_day(day)} {day.year}"
        raise fault(lexeme.typed, f"does not agree with the calendar, which has {actual}; drop one")
