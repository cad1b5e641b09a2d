"""A scheduler with a calendar, for tests that read like a diary."""

from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from pliantd.config import parse_settings
from pliantd.model import Event, Participant, Request, Span
from pliantd.scheduling import Scheduler

BERLIN = ZoneInfo("Europe/Berlin")


def at(day, hour=0, month=1):
    """A time in 2027. 11 January is a Monday."""
    return datetime(2027, month, day, tzinfo=BERLIN) + timedelta(hours=hour)


def busy(day, start, end, month=1, **fields):
    return Event(at(day, start, month), at(day, end, month), title="Secret", **fields)


def hours_of(options):
    return [option.start.hour + option.start.minute / 60 for option in options]


def given_up(options):
    return {tuple(each.criterion for each in option.relaxed) for option in options}


class World:
    def __init__(self, wish, config="", calendar=(), availability=None, people=(), **request):
        self.scheduler = Scheduler(parse_settings(f'timezone = "Europe/Berlin"\n{config}'))
        now = request.pop("now", at(6, 5))
        people = tuple(Participant(name.rstrip("?"), name.endswith("?")) for name in people)
        self.problem = self.scheduler.understand(
            Request("Review", now, wish, people=people, **request)
        )
        self._facts = {"calendar": calendar, "availability": availability or {}, "now": now}

    def exact(self):
        return self.scheduler.exact(self.problem, **self._facts)

    def relaxed(self):
        return self.scheduler.relaxed(self.problem, **self._facts)

    def obstacle(self):
        return self.scheduler.obstacle(self.problem, **self._facts)

    def place(self, start, end):
        return self.scheduler.place(self.problem, Span(start, end), **self._facts)

    def objections(self, start, end):
        return self.scheduler.objections(self.problem, Span(start, end), **self._facts)
