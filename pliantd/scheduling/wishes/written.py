"""Dates as written, such as "jan 12", and the year or month that they leave out."""

import re
from calendar import monthrange
from dataclasses import dataclass, replace
from datetime import date, timedelta

from pliantd.scheduling.constraints import Dates, Yearly
from pliantd.scheduling.wishes.patterns import MONTH
from pliantd.scheduling.wishes.vocabulary import MONTHS
from pliantd.scheduling.wishes.words import fault

_LONGEST_WRAP = timedelta(days=310)  # a school year; anything longer was typed backwards
_LEAP_DAY = date(2000, 2, 29)
_IMPOSSIBLE = 99  # stands in for a typed 0, since 0 means "left out"
_NO_SUCH_DATE = "is not a date; check the day and the month"
BACKWARDS = "runs backwards; put the earlier date first"


@dataclass(frozen=True, slots=True)
class Written:
    """A date or a month with the parts that were typed; the others are 0."""

    year: int
    month: int
    day: int


def written_in(plain: str) -> list[Written]:
    """One for each day: "jan 12 or 14" has two."""
    if iso := re.search(r"(\d{4})[-/.](\d+)[-/.](\d+)", plain):
        return [Written(*(int(part) or _IMPOSSIBLE for part in iso.groups()))]
    year, month = re.search(r"\d{4}", plain), re.search(rf"\b{MONTH}", plain)
    days = [int(day) or _IMPOSSIBLE for day in re.findall(r"\b\d\d?\b", plain)] or [0]
    number = MONTHS.index(month[0].strip()) + 1 if month else 0
    return [Written(int(year[0]) if year else 0, number, day) for day in days]


def whole_month(year: int, month: int) -> Dates:
    """`month` may run past 12."""
    year, month = year + (month - 1) // 12, (month - 1) % 12 + 1
    return Dates(date(year, month, 1), date(year, month, monthrange(year, month)[1]))


def days_after(start: date, first: int, last: int | None = None) -> Dates:
    return Dates(start + timedelta(first), start + timedelta(first if last is None else last))


def _meanings(written: Written, around: date, typed: str) -> list[Dates]:
    """All that it could mean within a year or so, in order."""
    if written.month > 12 or (written.year and not 1970 < written.year < 2200):
        raise fault(typed, _NO_SUCH_DATE)
    if not written.month:
        months = [whole_month(around.year, around.month + ahead) for ahead in range(3)]
    else:
        years = [written.year] if written.year else range(around.year - 1, around.year + 2)
        months = [whole_month(year, written.month) for year in years]
    if written.day:
        months = [days_after(m.first, written.day - 1) for m in months if written.day <= m.last.day]
    if not months:
        raise fault(typed, _NO_SUCH_DATE)
    return months


def first_meaning(written: Written, since: date, typed: str) -> Dates:
    for dates in _meanings(written, since, typed):
        if written.year or dates.last >= since:
            return dates
    raise fault(typed, _NO_SUCH_DATE)


def _checked(found: list[Dates], typed: str, *, is_guess: bool) -> Dates:
    for dates in found:
        wraps = dates.first.year < dates.last.year
        if not (is_guess and wraps and dates.last - dates.first > _LONGEST_WRAP):
            return dates
    raise fault(typed, BACKWARDS)


def range_from(start: Dates, last: Written, typed: str) -> Dates:
    ends = [end for end in _meanings(last, start.first, typed) if end.last >= start.first]
    return _checked(
        [Dates(start.first, end.last) for end in ends[:1]], typed, is_guess=not last.year
    )


def range_to(first: Written, end: Dates, typed: str) -> Dates:
    meanings = _meanings(replace(first, month=first.month or end.last.month), end.last, typed)
    starts = [start for start in meanings if start.first <= end.last]
    return _checked([Dates(start.first, end.last) for start in starts[-1:]], typed, is_guess=True)


def every_year(first: Written, last: Written, typed: str) -> Yearly:
    start, end = (
        first_meaning(
            replace(each, year=_LEAP_DAY.year, month=each.month or last.month), _LEAP_DAY, typed
        )
        for each in (first, last)
    )
    if start.first.month == end.last.month and end.last < start.first:
        raise fault(typed, BACKWARDS)
    return Yearly((start.first.month, start.first.day), (end.last.month, end.last.day))
