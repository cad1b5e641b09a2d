"""Which days a request is about."""

from dataclasses import replace
from datetime import date, timedelta
from zoneinfo import ZoneInfo

from pliantd.errors import WishError
from pliantd.model import Span
from pliantd.scheduling.constraints import Branch, Dates, Node, Weekdays
from pliantd.scheduling.wall import midnight
from pliantd.scheduling.wishes.repeats import Repeat
from pliantd.scheduling.wording import describe_dates

DEFAULT_DAYS = 14
MAX_WINDOW_DAYS = 366
UNIT_DAYS = {"day": 1, "week": 7, "month": 31, "year": 366}


def days_from(first: date, count: int = DEFAULT_DAYS) -> Dates:
    return Dates(first, first + timedelta(count - 1))


def dates_of(branch: Branch) -> Dates | None:
    """What the dates of one alternative have in common."""
    dates = [node for node in branch if isinstance(node, Dates)]
    return Dates(max(d.first for d in dates), min(d.last for d in dates)) if dates else None


def with_dates(branch: Branch, dates: Dates | None) -> Branch:
    rest = tuple(node for node in branch if not isinstance(node, Dates))
    return (dates, *rest) if dates else rest


def _closed(dates: Dates, today: date) -> Dates:
    first = max(dates.first, today)
    return days_from(first) if dates.last == date.max else Dates(first, dates.last)


def close_dates(branches: list[Branch], default: Dates, today: date) -> list[Branch]:
    """If any alternative has dates, give each a first and a last day, from today on."""
    dates = [dates_of(branch) for branch in branches]
    if not any(dates):
        return branches
    possible = [each for each in dates if each is None or each.first <= each.last]
    if not possible:
        raise WishError('the wish\'s dates have no day in common; drop one, or join them with "or"')
    if all(each and each.last < today for each in possible):
        passed = describe_dates(max(filter(None, possible), key=lambda each: each.last))
        raise WishError(f"the wish's dates are in the past ({passed}); give later ones")
    closed = []
    for branch, own in zip(branches, dates, strict=True):
        if own is None and any(isinstance(node, Weekdays) for node in branch):
            own = days_from(max(default.first, today), 7)  # "tomorrow or friday": the coming one
        if (days := _closed(own or default, today)).first <= days.last:
            closed.append(with_dates(branch, days))
    return closed


def hull(branches: list[Branch]) -> Dates | None:
    dates = [each for branch in branches if (each := dates_of(branch))]
    return Dates(min(d.first for d in dates), max(d.last for d in dates)) if dates else None


def whole_days(dates: Dates, zone: ZoneInfo, own_zone: ZoneInfo) -> Span:
    """The user's own days that cover those dates in `zone`."""
    if (dates.last - dates.first).days >= MAX_WINDOW_DAYS:
        raise WishError(f"the request covers over {MAX_WINDOW_DAYS} days; give nearer dates")
    start = midnight(dates.first, zone).astimezone(own_zone)
    end = (midnight(dates.last + timedelta(1), zone) - timedelta(seconds=1)).astimezone(own_zone)
    return Span(midnight(start.date(), own_zone), midnight(end.date() + timedelta(1), own_zone))


def _first_round(repeat: Repeat, first: date, today: date) -> Dates:
    """The days on which a series can begin without leaving out a meeting."""
    if not repeat.weekdays:
        return days_from(max(first, today), UNIT_DAYS[repeat.unit] * repeat.interval)
    since = max(first, today + timedelta(1))  # today may be too late already
    wait = min((day - since.weekday()) % 7 for day in repeat.weekdays)
    return Dates(max(first, today), since + timedelta(wait))


def _is_deadline(node: Node) -> bool:
    return isinstance(node, Dates) and node.first == date.min


def split_series_end(
    branches: list[Branch], repeat: Repeat, today: date
) -> tuple[list[Branch], Repeat]:
    """In "weekly until jun 30" and "weekly in march", the dates say when the series ends."""
    has_end = repeat.count or repeat.lasting
    ends = {dates_of(tuple(filter(_is_deadline, branch))) for branch in branches}
    if end := max(filter(None, ends), key=lambda each: each.last, default=None):
        if has_end or len(ends) > 1:
            raise WishError('the series has two ends; keep one "until" or one number of times')
        if end.last < today:
            raise WishError(f"the series ends in the past ({describe_dates(end)}); end it later")
        rest = [tuple(node for node in branch if not _is_deadline(node)) for branch in branches]
        return rest, replace(repeat, until=end.last)
    dates, *others = {dates_of(branch) for branch in branches}
    if has_end or others or dates is None or not max(today, dates.first) < dates.last < date.max:
        return branches, repeat
    start = _first_round(repeat, dates.first, today)
    if start.last >= dates.last:
        return branches, repeat
    return [with_dates(branch, start) for branch in branches], replace(repeat, until=dates.last)
