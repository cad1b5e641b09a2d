"""Reading an explanation as its user would, and recounting it without the explainer's code."""

import calendar
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from pliantd.explaining.topics import Topic
from pliantd.model import Choice, Event, Span

_DAYS = "|".join(calendar.day_name)
_COUNTS = (
    r"picked (?P<what>[^.;]+?) in "
    r"(?:(?P<hits>\d+) of your last (?P<of>\d+) choices|your last choice)"
    r"(?P<similar> with a similar title)?",
    r"(?P<hits>\d+) of your last (?P<of>\d+) one-off meetings(?P<similar> with a similar title)?"
    r" (?P<what>[^.;,]+)",
)
_NO_REASONS = (
    r"Would [^?]*\?|I am also exploring[^.;]*|[Yy]ou told me [^.;]* otherwise"
    r"|(?<=\. )It [^.]*\.|; it [^.]*|I have no picks to go by yet, so this [^.]*\."
    r"|(I ran out of times|Nothing fits|No one thing|This is the only)[^.]*\.|.* is free and fits\."
)
# The first that matches a clause says what it is about.
_SUBJECTS = {
    r"wished|better than most": Topic.WISH,
    r'"|(fits|avoids) that': Topic.STATED,
    r"the full": Topic.LENGTH,
    r"similar title|kind of meeting": Topic.KIND_OF_MEETING,
    r"free|gap": Topic.FREE_TIME,
    rf"({_DAYS}) (morning|afternoon)": Topic.PART_OF_WEEK,
    _DAYS: Topic.WEEKDAY,
    r"lunch|clear of|ran into": Topic.LUNCH,
    r"on the hour|half past": Topic.ROUND_START,
    r"morning|afternoon|at \d\d:": Topic.TIME_OF_DAY,
    r"day's|that day": Topic.ORDER_IN_DAY,
    r"back to back|right|break|nearest|itself": Topic.NEIGHBOURS,
    r"soon|week|notice|three days": Topic.LEAD_TIME,
    r"days?\b": Topic.LOAD,
}


@dataclass(frozen=True, slots=True)
class Seen:
    """A time as it looks in a calendar that is kept in UTC, with working hours of 9 to 17."""

    span: Span
    events: Sequence[Event]
    now: datetime

    @property
    def hour(self) -> float:
        return self.span.start.hour + self.span.start.minute / 60

    @property
    def day(self) -> list[Event]:
        date = self.span.start.date()
        return [e for e in self.events if e.start.date() == date and e is not self.span]

    @property
    def load(self) -> float:
        return sum(event.length / timedelta(hours=1) for event in self.day)

    @property
    def days_ahead(self) -> int:
        return (self.span.start.date() - self.now.date()).days

    @property
    def gaps(self) -> tuple[float, float]:
        """Hours to the meeting before and to the one after; a day if there is none."""
        before = [self.span.start - e.end for e in self.day if e.end <= self.span.start]
        after = [e.start - self.span.end for e in self.day if e.start >= self.span.end]
        first, second = (min(gaps, default=timedelta(1)) for gaps in (before, after))
        return first / timedelta(hours=1), second / timedelta(hours=1)

    @property
    def until(self) -> float:
        return self.hour + self.span.length / timedelta(hours=1)

    @property
    def free(self) -> tuple[float, float]:
        return min(self.gaps[0], self.hour - 9), min(self.gaps[1], 17 - self.until)


_TESTS: dict[str, Callable[..., bool]] = {
    rf"({_DAYS}) (morning|afternoon)": lambda it, day, half: (
        f"{it.span.start:%A}" == day and (it.hour < 12) == (half == "morning")
    ),
    f"({_DAYS})": lambda it, day: f"{it.span.start:%A}" == day,
    r"\(before 10:00\)": lambda it: it.hour < 10,
    r"\(from 16:00\)": lambda it: it.hour >= 16,
    r"\((\d+):00-(\d+):59\)": lambda it, first, last: int(first) <= it.hour < int(last) + 1,
    r"at (\d\d:\d\d)": lambda it, time: f"{it.span.start:%H:%M}" == time,
    r"morning": lambda it: it.hour < 12,
    r"afternoon": lambda it: it.hour >= 12,
    r"clear of (\d\d):00-(\d\d):00": lambda it, a, b: it.until <= int(a) or it.hour >= int(b),
    r"12:00-13:00": lambda it: it.until > 12 and it.hour < 13,
    r"on the hour": lambda it: it.span.start.minute == 0,
    r"half past": lambda it: it.span.start.minute == 30,
    r"right next to|back to back": lambda it: min(it.gaps) <= 1 / 6,
    r"break on both sides": lambda it: min(it.gaps) > 1 / 6,
    r"gap of under two hours": lambda it: sum(it.free) + it.until - it.hour < 2,
    r"edge of a long": lambda it: min(it.free) <= 0.5 and max(it.free) >= 2,
    r"middle of a free": lambda it: min(it.free) > 0.5,
    r"no other meetings": lambda it: it.load == 0,
    r"other meetings in it": lambda it: it.load > 0,
    r"under (two|four) hours": lambda it, hours: it.load < {"two": 2, "four": 4}[hours],
    r"two hours of meetings or more": lambda it: it.load >= 2,
    r"(within|over) (three days|a week)": lambda it, side, time: (
        (it.days_ahead <= (7 if time == "a week" else 3)) == (side == "within")
    ),
    r"ahead of the day's": lambda it: it.gaps[0] == 24 > it.gaps[1],
    r"after the day's": lambda it: it.gaps[1] == 24 > it.gaps[0],
    r"between the day's": lambda it: max(it.gaps) < 24,
}


def has(what: str, it: Seen) -> bool:
    """Whether the time is what the words say."""
    for pattern, test in _TESTS.items():
        if found := re.search(pattern, what):
            return test(it, *found.groups())
    raise ValueError(f"cannot read {what!r}")


def topics_in(explanation: str) -> list[Topic]:
    """What each of the reasons given is about."""
    text = re.sub(_NO_REASONS, "", explanation).replace("first and last", "")
    clauses = re.split(r"[.;]|,? and (?=this one|it |is |has |\w+s )", text)
    about = (
        next((topic for words, topic in _SUBJECTS.items() if re.search(words, clause)), None)
        for clause in clauses
    )
    return list(dict.fromkeys(topic for topic in about if topic is not None))


def recount(
    explanation: str, option: Seen, title: str, choices: Sequence[Choice]
) -> Iterator[bool]:
    """For each count quoted: whether it is exact, and about something that the option has."""
    picks = [(c.request.title, Seen(c.picked, c.calendar, c.proposed_at)) for c in choices]
    past = sorted((e for e in option.events if e.start < option.now), key=lambda e: e.start)
    meetings = [(e.title, Seen(e, option.events, option.now)) for e in past if not e.recurring]
    for pattern, titled in zip(_COUNTS, (picks, meetings), strict=True):
        for claim in re.finditer(pattern, explanation):
            hits, of = int(claim["hits"] or 1), int(claim["of"] or 1)
            words = set(title.lower().split())
            last = [
                seen
                for other, seen in titled
                if not claim["similar"] or words & set(other.lower().split())
            ][-of:]
            found = sum(has(claim["what"], seen) for seen in last)
            yield (found, len(last)) == (hits, of) and has(claim["what"], option)
