"""The array arithmetic against a search that walks through each slot five minutes at a time."""

import random
from datetime import UTC, date, datetime, timedelta
from functools import cache
from zoneinfo import ZoneInfo

import pytest

from pliantd.config import Settings
from pliantd.model import Event, Participant, Request, Span
from pliantd.scheduling import Scheduler

TICK = 300
# Each with a Wednesday shortly before its clocks change, if they do.
ZONES = [
    ("Europe/Berlin", date(2027, 3, 24)),
    ("Europe/Berlin", date(2027, 10, 27)),
    ("America/New_York", date(2027, 11, 3)),
    ("America/St_Johns", date(2027, 3, 10)),
    ("Australia/Lord_Howe", date(2027, 3, 31)),
    ("Australia/Lord_Howe", date(2027, 9, 29)),
    ("America/Santiago", date(2027, 9, 1)),
    ("America/Santiago", date(2027, 3, 31)),
    ("Asia/Kathmandu", date(2027, 12, 29)),
]
# Texts, each with its meaning for one moment: weekday and hour.
HOURS = {
    "mon-fri 9-17": lambda d, h: d < 5 and 9 <= h < 17,
    "mon-thu 08:30-18:00, fri-sun 9-13": lambda d, h: 8.5 <= h < 18 if d < 4 else 9 <= h < 13,
    "00:00-24:00": lambda d, h: True,
    "mon-sat 22:00-06:00": lambda d, h: (d < 6 and h >= 22) or (d > 0 and h < 6),
}
NEVER = {
    "12-13": lambda d, h: 12 <= h < 13,
    "friday afternoon": lambda d, h: d == 4 and h >= 12,
    "sat 23:00-01:00": lambda d, h: (d == 5 and h >= 23) or (d == 6 and h < 1),
    "thu except 10-12": lambda d, h: d == 3 and not 10 <= h < 12,
    "mon": lambda d, h: d == 0,
}


def inside(moments, days, start, end):
    """Every moment lies on one and the same of those days, between those hours."""
    return all(d == moments[0][0] and d in days and start <= h < end for d, h in moments)


WISHES = {
    "": lambda m: True,
    "morning": lambda m: inside(m, range(7), 0, 12),
    "not fri": lambda m: all(d != 4 for d, _ in m),
    "thu-sun not 11:00-14:30": lambda m: m[0][0] > 2 and all(not 11 <= h < 14.5 for _, h in m),
    "thu-mon after 02:30 before 16:00": lambda m: inside(m, (3, 4, 5, 6, 0), 2.5, 16),
}


class Case:
    def __init__(self, seed):
        pick = random.Random(seed)
        name, first = ZONES[seed % len(ZONES)]
        self.zone, self.their_zone = ZoneInfo(name), ZoneInfo(pick.choice(ZONES)[0])
        self.hours, self.never = pick.choice([*HOURS]), pick.sample([*NEVER], pick.randrange(3))
        self.their_hours, self.dislike = pick.choice([*HOURS][1:]), pick.choice([*NEVER])
        self.wish, self.length = pick.choice([*WISHES]), pick.choice([20, 30, 45, 90]) * 60
        self.wish_zone = (
            pick.choice([self.zone, self.zone, self.their_zone]) if self.wish else self.zone
        )
        self.step, self.buffer = pick.choice([30, 45, 60]), pick.choice([0, 0, 10]) * 60
        self.limit, self.overlap = pick.choice([3, 5, 48]) * 3600, pick.random() < 0.5
        self.days = (first, first + timedelta(6))
        self.now = datetime(first.year, first.month, first.day, 7, 10, tzinfo=self.zone)
        self.events = [
            Event(
                *self._span(pick),
                travel=timedelta(minutes=pick.choice([0, 0, 25])),
                all_day=pick.random() < 0.1,
            )
            for _ in range(pick.randrange(30))
        ]
        self.others = {
            who: [Span(*self._span(pick)) for _ in range(8)] for who in ("bob", "kim", "A")
        }
        self.has_people = pick.random() < 0.5
        self.wall = cache(lambda instant, zone: datetime.fromtimestamp(instant, zone))

    def _span(self, pick):
        start = self.now.astimezone(UTC) + timedelta(minutes=5 * pick.randrange(8 * 288))
        return start, start + timedelta(minutes=pick.choice([15, 30, 60, 200]))

    def options(self):
        schedule = {"hours": self.hours, "never": self.never, "step": f"{self.step}m"}
        schedule |= {"buffer": f"{self.buffer}s", "max_per_day": f"{self.limit}s"}
        bob = {"timezone": self.their_zone.key, "hours": self.their_hours, "dislike": self.dislike}
        scheduler = Scheduler(
            Settings(
                timezone=self.zone.key,
                schedule=schedule,
                people={"bob": bob},
                preferences={"allow_overlap": self.overlap},
            )
        )
        people = (Participant("bob"), Participant("kim", optional=True)) * self.has_people
        wish = f"{self.wish} {self.wish_zone.key}" if self.wish else ""
        length = timedelta(seconds=self.length)
        problem = scheduler.understand(
            Request("A", self.now, wish, self.days, length, people, ("A",))
        )
        facts = {"calendar": self.events, "availability": self.others, "now": self.now}
        return scheduler.exact(problem, **facts), scheduler.relaxed(problem, **facts)

    def moments(self, start, end, zone):
        walls = [self.wall(instant, zone) for instant in range(start, end, TICK)]
        return [(wall.weekday(), wall.hour + wall.minute / 60) for wall in walls]

    def grid(self):
        now = int(self.now.timestamp())
        for instant in range(now, now + 8 * 86400, TICK):
            wall = self.wall(instant, self.zone)
            on_grid = (wall.hour * 60 + wall.minute) % self.step == 0 and not wall.fold
            if on_grid and wall.date() <= self.days[1]:
                yield instant, instant + self.length

    def is_busy(self, who, start, end):
        return any(a < end and start < b for a, b in (span.instants for span in self.others[who]))

    def keeps_clear(self, event, start, end, may_overlap):
        begin, finish = event.instants
        leave, overlaps = begin - event.travel.total_seconds(), begin < end and start < finish
        if event.all_day:
            return not overlaps
        if overlaps:
            return may_overlap and (leave == begin or start >= begin)
        return end <= leave - self.buffer or start >= finish + self.buffer

    def within_limit(self, start, end):
        own = set(range(start, end, TICK))
        spans = [map(int, event.instants) for event in self.events if not event.all_day]
        taken = own.union(*(range(a, b, TICK) for a, b in spans))
        dates = [self.wall(instant, self.zone).date() for instant in taken]
        return all(
            dates.count(day) * TICK <= self.limit
            for day in {self.wall(i, self.zone).date() for i in own}
        )

    def keeps_rules(self, start, end, may_overlap=False):
        mine, theirs = (
            self.moments(start, end, self.zone),
            self.moments(start, end, self.their_zone),
        )
        bob_can = all(HOURS[self.their_hours](*m) for m in theirs) and not self.is_busy(
            "bob", start, end
        )
        return (
            start >= self.now.timestamp() + 7200
            and all(HOURS[self.hours](*moment) for moment in mine)
            and not any(NEVER[rule](*moment) for rule in self.never for moment in mine)
            and (bob_can or not self.has_people)
            and all(self.keeps_clear(event, start, end, may_overlap) for event in self.events)
            and self.within_limit(start, end)
        )

    def gives_up_nothing(self, start, end):
        disliked = any(NEVER[self.dislike](*m) for m in self.moments(start, end, self.their_zone))
        return (
            WISHES[self.wish](self.moments(start, end, self.wish_zone))
            and not self.is_busy("A", start, end)
            and not (self.has_people and (disliked or self.is_busy("kim", start, end)))
        )


@pytest.mark.parametrize("seed", range(72))
def test_slots_equal_a_brute_force_search_and_none_breaks_a_rule(seed):
    case = Case(seed)
    exact, relaxed = case.options()
    wanted = [
        slot for slot in case.grid() if case.gives_up_nothing(*slot) and case.keeps_rules(*slot)
    ]
    assert [option.instants for option in exact] == wanted
    assert not {option.instants for option in relaxed} & set(wanted)
    for option in relaxed:
        start, end = map(int, option.instants)
        assert case.keeps_rules(start, end, may_overlap=case.overlap)
        assert option.relaxed
        assert all(0 <= each.utility < 1 for each in option.relaxed)
        assert bool(option.overlapped) == any(option.overlaps(event) for event in case.events)
        assert not any(
            case.is_busy(who, start, end) for who in (*option.people, option.place) if who
        )
