"""Times, lengths and constraint trees in plain words. English, whatever the locale."""

import re
from collections.abc import Iterable, Sequence
from datetime import date, timedelta
from zoneinfo import ZoneInfo

from pliantd.model import Span
from pliantd.scheduling import constraints as c
from pliantd.scheduling.wall import DAY, HOUR, MINUTE

WEEKDAY_NAMES = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")
MONTH_NAMES = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_ORDER = (c.Length, c.Dates, c.Weekdays, c.Between, c.At)  # in which a wish is said back


def describe_day(day: date) -> str:
    return f"{WEEKDAY_NAMES[day.weekday()]} {day.day} {MONTH_NAMES[day.month - 1]}"


def describe_span(span: Span, zone: ZoneInfo) -> str:
    """Such as "Tue 12 Jan, 14:00-14:45"."""
    start, end = span.start.astimezone(zone), span.end.astimezone(zone)
    if (end - timedelta(seconds=1)).date() > start.date():
        return f"{describe_day(start)}, {start:%H:%M} to {describe_day(end)}, {end:%H:%M}"
    return f"{describe_day(start)}, {start:%H:%M}-{end:%H:%M}"


def describe_zone(zone: ZoneInfo) -> str:
    """The zone named Etc/GMT-2 is the one that people call UTC+2."""
    offset = re.fullmatch(r"Etc/GMT([+-]\d+)", str(zone))
    return f"UTC{-int(offset[1]):+}" if offset else f"{zone} time"


def mail_text(options: Iterable[Span], zone: ZoneInfo) -> str:
    """The options in order of time, as lines to paste into a mail."""
    ordered = sorted(options, key=lambda option: option.instants)
    lines = [f"- {describe_span(option, zone)}" for option in ordered]
    return "\n".join([f"Would one of these times suit you? ({describe_zone(zone)})", *lines])


def describe_length(seconds: float) -> str:
    hours, minutes = divmod(round(seconds / MINUTE), 60)
    if hours and minutes:
        return f"{hours} h {minutes} min"
    return f"{hours} h" if hours else f"{minutes} min"


def listing(words: Sequence[str], conjunction: str = "and") -> str:
    return f"{', '.join(words[:-1])} {conjunction} {words[-1]}" if words[1:] else "".join(words)


def describe_clock(seconds: int) -> str:
    seconds = seconds if seconds == DAY else seconds % DAY
    return f"{seconds // HOUR:02}:{seconds % HOUR // MINUTE:02}"


def describe_dates(dates: c.Dates) -> str:
    first, last = (f"{describe_day(day)} {day.year}" for day in (dates.first, dates.last))
    if not dates.is_closed:
        return f"by {last}" if dates.first == date.min else f"from {first}"
    if dates.first == dates.last:
        return last
    return f"{first.removesuffix(f' {dates.last.year}')} to {last}"


def _weekdays(days: frozenset[int]) -> str:
    if len(days) > 2 and max(days) - min(days) == len(days) - 1:
        return f"{WEEKDAY_NAMES[min(days)]}-{WEEKDAY_NAMES[max(days)]}"
    return listing([WEEKDAY_NAMES[day] for day in sorted(days)], "or")


def _between(start: int, end: int) -> str:
    if start == 0:
        return "at any time" if end == DAY else f"before {describe_clock(end)}"
    if end == DAY:
        return f"after {describe_clock(start)}"
    return f"{describe_clock(start)}-{describe_clock(end)}"


def _leaf(node: c.Node) -> str:
    match node:
        case c.Weekdays(days):
            return _weekdays(days)
        case c.Dates():
            return describe_dates(node)
        case c.Between(start, end):
            return _between(start, end)
        case c.At(start):
            return f"at {describe_clock(start)}"
        case c.Length(shortest, longest):
            ends = dict.fromkeys(describe_length(end) for end in (shortest, longest) if end)
            return " to ".join(ends)
    raise TypeError(f"{type(node).__name__} is not part of a request")


def describe_tree(node: c.Node) -> str:
    """Such as "Tue or Thu, after 12:00, not Tue 12 Jan 2027"."""
    if isinstance(node, c.Not):
        return f"not {_bracketed(node.part)}"
    if isinstance(node, c.And):
        ordered = sorted(node.parts, key=lambda part: _ORDER.index(type(next(c.leaves(part)))))
        ordered.sort(key=lambda part: isinstance(part, c.Not))
        return ", ".join(map(describe_tree, ordered)) or "any time"
    if isinstance(node, c.Or):
        return " or ".join(map(_bracketed, node.parts))
    return _leaf(node)


def _bracketed(node: c.Node) -> str:
    text = describe_tree(node)
    return f"({text})" if isinstance(node, c.And | c.Or) else text
