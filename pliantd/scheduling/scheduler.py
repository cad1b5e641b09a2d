"""The door to scheduling: from a request and the calendars to options."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

import numpy as np

from pliantd.config import Settings
from pliantd.model import Event, Option, Request, Span
from pliantd.scheduling import obstacles
from pliantd.scheduling.options import make_options
from pliantd.scheduling.problem import Problem, understand
from pliantd.scheduling.relaxations import Shortfalls, relaxed_options
from pliantd.scheduling.rules import Rules
from pliantd.scheduling.situation import Availability, Situation, blocked_by
from pliantd.scheduling.wall import Ints


def _slot(span: Span) -> tuple[Ints, Ints]:
    start, end = map(int, span.instants)
    return np.array([start]), np.array([max(end, start + 1)])


def _reaching(problem: Problem, span: Span) -> Problem:
    """The problem, with its reach moved to a time that may lie far outside the window."""
    return replace(problem, reach=Span(span.start, span.end + problem.reach.length))


class Scheduler:
    def __init__(self, settings: Settings) -> None:
        self._rules = Rules(settings)

    def understand(self, request: Request) -> Problem:
        """Raises WishError if the wish cannot be read, or if no calendar could meet it."""
        return understand(request, self._rules)

    def exact(
        self,
        problem: Problem,
        *,
        calendar: Sequence[Event],
        availability: Availability,
        now: datetime,
    ) -> list[Option]:
        """Every option that gives up nothing, by start and then by length."""
        situation = Situation(self._rules, problem, calendar, availability, now)
        starts, ends = situation.wished_slots()
        free = ~blocked_by(situation.blocks(starts, ends), starts)
        return make_options(situation, starts[free], ends[free])

    def relaxed(
        self,
        problem: Problem,
        *,
        calendar: Sequence[Event],
        availability: Availability,
        now: datetime,
    ) -> list[Option]:
        """A bounded choice of options that give something up, but never a hard rule."""
        return relaxed_options(Situation(self._rules, problem, calendar, availability, now))

    def obstacle(
        self,
        problem: Problem,
        *,
        calendar: Sequence[Event],
        availability: Availability,
        now: datetime,
    ) -> str:
        """What blocks most, and the fix, as a sentence."""
        return obstacles.obstacle(Situation(self._rules, problem, calendar, availability, now))

    def place(
        self,
        problem: Problem,
        span: Span,
        *,
        calendar: Sequence[Event],
        availability: Availability,
        now: datetime,
    ) -> Option:
        """A time of the user's own as an option, with what it gives up. Refuses nothing."""
        situation = Situation(self._rules, _reaching(problem, span), calendar, availability, now)
        slot = _slot(span)
        [option] = Shortfalls(situation, *slot, situation.blocks(*slot)).options(np.array([0]))
        return option

    def objections(
        self,
        problem: Problem,
        span: Span,
        *,
        calendar: Sequence[Event],
        availability: Availability,
        now: datetime,
    ) -> list[str]:
        """Why that time is no exact option, as clauses; none if nothing speaks against it."""
        situation = Situation(self._rules, _reaching(problem, span), calendar, availability, now)
        return obstacles.objections(situation, *_slot(span))
