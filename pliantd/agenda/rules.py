"""Recurrence rules (RFC 5545, 3.3.10) as producers write them, which dateutil often refuses."""

import re
from dataclasses import dataclass
from functools import lru_cache

from pliantd.agenda.errors import UnreadableError
from pliantd.agenda.limits import RULE_LENGTH

WEEKDAYS = ("MO", "TU", "WE", "TH", "FR", "SA", "SU")
TICKS = {"SECONDLY": 1, "MINUTELY": 60, "HOURLY": 3600, "DAILY": 86400}
_FREQUENCIES = {*TICKS, "WEEKLY", "MONTHLY", "YEARLY"}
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
_SKIPS = {"OMIT": None, "BACKWARD": 0, "FORWARD": 1}


@dataclass(frozen=True, slots=True)
class Rule:
    frequency: str
    interval: int = 1
    count: int = 0  # 0 for no limit
    until: str = ""  # as written: what it means depends on the event's start
    week_start: int = 0
    weekdays: frozenset[tuple[int, int]] = frozenset()  # (which one, or 0 for each; weekday)
    skip: int | None = None  # a missing 31st falls this many days after its month (RFC 7529)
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


def rule_text(parts: dict[str, str]) -> str:
    return ";".join(f"{key}={value}" for key, value in parts.items())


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
            _SKIPS[parts.pop("SKIP", "OMIT")],
            **lists,
        )
        unknown = {part for part in parts.items() if not part[0].startswith("X-")}
        if rule.frequency in _FREQUENCIES and unknown <= {("RSCALE", "GREGORIAN")}:
            return rule
    except (KeyError, ValueError):
        pass
    raise UnreadableError(
        "its repeat rule is not one of RFC 5545; set it again in the calendar app"
    )


def _numbers(text: str, low: int, high: int) -> frozenset[int]:
    numbers = frozenset(int(number) for number in text.split(",") if number)
    if not all(low <= number <= high for number in numbers - {0}):
        raise ValueError("out of range")
    # Where no 0 exists it is a producer's empty field, like INTERVAL=0.
    return numbers - {0} if low else numbers
