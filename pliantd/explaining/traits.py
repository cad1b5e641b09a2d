"""The things that can be said of a time, each with a test and the words for it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from datetime import date
from functools import cache
from math import inf

import numpy as np

from pliantd.explaining.facts import Facts
from pliantd.explaining.topics import Topic
from pliantd.learning.learner import Flags
from pliantd.learning.timeline import DAY, HOUR
from pliantd.scheduling.wording import describe_clock, describe_day, describe_length

DAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
HALVES = ("morning", "afternoon")
_GOOD_HOUR = "is at a good hour for this kind of meeting"
_TOUCHING = 10  # minutes
_LONG = 2 * HOUR


@dataclass(frozen=True, eq=False)
class Trait:
    topic: Topic
    one: str  # "You picked ..."
    many: str  # "You like ..."
    clause: str  # "This one ...", with the fields of `particulars`
    holds: Callable[[Facts], Flags]
    past: str = ""  # "8 of your meetings ...", if a calendar shows it afterwards too


def clock(minutes: int) -> str:
    return describe_clock(int(minutes) * 60)


def _starting(part: str, hours: str, first: int, until: int) -> Trait:
    """A part of the day. Where its name leaves doubt, `hours` says which starts count."""
    article = "an" if part[0] in "aeiou" else "a"
    return Trait(
        Topic.TIME_OF_DAY,
        f"{article} {part}{hours}",
        f"{part}s{hours}",
        f"is in the {part}",
        lambda facts: (facts.start >= first * HOUR) & (facts.start < until * HOUR),
        f"started in the {part}{hours}",
    )


@cache
def _at(minute: int) -> Trait:
    when = f"at {clock(minute)}"
    return Trait(
        Topic.TIME_OF_DAY,
        f"a start {when}",
        f"starts {when}",
        f"starts {when}",
        lambda facts: facts.start == minute,
        f"started {when}",
    )


def _on(day: int) -> Trait:
    name = DAYS[day]
    return Trait(
        Topic.WEEKDAY,
        f"a {name}",
        f"{name}s",
        f"is on a {name}",
        lambda facts: facts.weekday == day,
        f"were on a {name}",
    )


def _in_half(day: int, half: int) -> Trait:
    name = f"{DAYS[day]} {HALVES[half]}"
    return Trait(
        Topic.PART_OF_WEEK,
        f"a {name}",
        f"{name}s",
        f"is on a {name}",
        lambda facts: (facts.weekday == day) & (facts.afternoon == half),
        f"were on a {name}",
    )


def _over(facts: Facts, first: int, until: int) -> Flags:
    return (facts.start < until * HOUR) & (facts.end > first * HOUR)


def _clear_of(first: int, until: int, clause: str) -> Trait:
    hours = f"clear of {first}:00-{until}:00"
    return Trait(
        Topic.LUNCH,
        f"a time {hours}",
        f"times {hours}",
        clause,
        lambda facts: ~_over(facts, first, until),
        f"kept {hours}",
    )


def _in_short_gap(facts: Facts) -> Flags:
    stretch = facts.free_before + facts.end - facts.start + facts.free_after
    return (stretch < _LONG) & ~facts.clashing


def _at_edge(facts: Facts) -> Flags:
    sides = facts.free_before, facts.free_after
    return (np.minimum(*sides) <= 30) & (np.maximum(*sides) >= _LONG)


def _ahead(when: str, many: str, clause: str, least: int, most: float) -> Trait:
    return Trait(
        Topic.LEAD_TIME,
        f"a date {when}",
        many,
        clause,
        lambda facts: (facts.days_ahead >= least) & (facts.days_ahead <= most),
    )


def _loaded(day: str, many: str, least: int, most: int) -> Trait:
    return Trait(
        Topic.LOAD,
        f"a day {day}",
        many,
        "is on a day with {load}",
        lambda facts: (facts.load >= least) & (facts.load <= most),
    )


def _placed(where: str, *, first: bool, last: bool) -> Trait:
    def holds(facts: Facts) -> Flags:
        there: Flags = ((facts.gap_before == DAY) == first) & ((facts.gap_after == DAY) == last)
        return there & ~facts.clashing

    return Trait(Topic.ORDER_IN_DAY, f"a time {where}", f"times {where}", f"comes {where}", holds)


def _lasting(minutes: int) -> Trait:
    """Where a wish gives a range. It is never counted, as each wish has a range of its own."""
    words = "the full length that a wish allows"
    clause = "gives you the full {length}"
    return Trait(Topic.LENGTH, words, words, clause, lambda f: f.end - f.start == minutes)


_TIMES = (
    _starting("morning", "", 0, 12),
    _starting("afternoon", "", 12, 24),
    _starting("early morning", " (before 10:00)", 0, 10),
    _starting("late morning", " (10:00-11:59)", 10, 12),
    _starting("early afternoon", " (12:00-13:59)", 12, 14),
    _starting("mid-afternoon", " (14:00-15:59)", 14, 16),
    _starting("late afternoon", " (from 16:00)", 16, 24),
)

# Within a topic, the plainest come first.
TRAITS = (
    *_TIMES,
    *map(_on, range(7)),
    *(_in_half(day, half) for day in range(7) for half in range(2)),
    *(replace(trait, topic=Topic.KIND_OF_MEETING, clause=_GOOD_HOUR) for trait in _TIMES),
    Trait(
        Topic.NEIGHBOURS,
        "a slot right next to another meeting",
        "meetings back to back",
        "comes {touching}",
        lambda facts: facts.gap <= _TOUCHING,
        "were back to back with another",
    ),
    Trait(
        Topic.NEIGHBOURS,
        "a slot with a break on both sides",
        "breaks between meetings",
        "{distance}",
        lambda facts: (facts.gap > _TOUCHING) & ~facts.clashing,
        "had a break on both sides",
    ),
    Trait(
        Topic.FREE_TIME,
        "a gap of under two hours",
        "times that fill a short gap",
        "fills a gap too short for long work",
        _in_short_gap,
    ),
    Trait(
        Topic.FREE_TIME,
        "the edge of a long free stretch",
        "times that keep a long free stretch whole",
        "keeps {day} free {free}",
        _at_edge,
    ),
    Trait(
        Topic.FREE_TIME,
        "the middle of a free stretch",
        "times in the middle of a free stretch",
        "has over half an hour free on each side",
        lambda facts: np.minimum(facts.free_before, facts.free_after) > 30,
    ),
    _loaded("with no other meetings", "days with no other meetings", 0, 0),
    _loaded("with under two hours of meetings", "light days", 0, _LONG - 1),
    _loaded("with two hours of meetings or more", "busy days", _LONG, DAY),
    _loaded("with other meetings in it", "days that already have meetings", 1, DAY),
    _loaded("with under four hours of meetings", "days that are not full", 0, 2 * _LONG - 1),
    _ahead("within three days", "dates within three days", "comes soon", 0, 3),
    _ahead("over a week away", "dates over a week away", "gives you over a week's notice", 8, inf),
    _ahead("within a week", "dates within a week", "is at most a week away", 0, 7),
    _ahead("over three days away", "a few days' notice", "gives you a few days' notice", 4, inf),
    _clear_of(12, 14, "leaves lunchtime alone"),
    _clear_of(12, 13, "stays out of the lunch hour"),
    _clear_of(13, 14, "leaves room for a late lunch"),
    Trait(
        Topic.LUNCH,
        "a time in the lunch hour (12:00-13:00)",
        "meetings over lunch (12:00-13:00)",
        "is at lunchtime",
        lambda facts: _over(facts, 12, 13),
        "ran into 12:00-13:00",
    ),
    _placed("ahead of the day's other meetings", first=True, last=False),
    _placed("after the day's other meetings", first=False, last=True),
    _placed("between the day's first and last meeting", first=False, last=False),
    Trait(
        Topic.ROUND_START,
        "a start on the hour",
        "starts on the hour",
        "starts on the hour",
        lambda facts: facts.start % HOUR == 0,
        "started on the hour",
    ),
    Trait(
        Topic.ROUND_START,
        "a start at half past",
        "starts at half past",
        "starts at half past",
        lambda facts: facts.start % HOUR == 30,
        "started at half past",
    ),
)


def traits_for(starts: Iterable[int], longest: int) -> tuple[Trait, ...]:
    """The standing traits, one for the longest option, and one for each of those times of day."""
    return (*TRAITS, _lasting(longest), *map(_at, sorted(set(starts))))


def particulars(facts: Facts, row: int) -> dict[str, str]:
    """The values that a trait's clause can name."""
    start, end, gap, load = (int(a[row]) for a in (facts.start, facts.end, facts.gap, facts.load))
    after, before = facts.gap_before[row] <= _TOUCHING, facts.gap_after[row] <= _TOUCHING
    side = "after" if after else "before"
    earlier, later = facts.free_before[row], facts.free_after[row]
    free = (end, end + later) if later >= earlier else (start - earlier, start)
    return {
        "day": DAYS[facts.weekday[row]],
        "date": describe_day(date.fromordinal(facts.day[row])),
        "start": clock(start),
        "length": describe_length((end - start) * 60),
        "touching": "right between two meetings" if after and before else f"right {side} a meeting",
        "distance": "has the day to itself"
        if gap == DAY
        else f"is {describe_length(gap * 60)} away from your nearest meeting",
        "load": f"{describe_length(load * 60)} of meetings" if load else "no other meetings",
        "free": f"from {clock(free[0])} to {clock(free[1])}",
    }
