"""A simulated person's working life, and how well an Assistant serves them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta

import numpy as np

from pliantd.assistant import Assistant
from pliantd.evaluation.people import (
    CELL,
    CELLS,
    CLOSING,
    FIRST_MONDAY,
    KINDS,
    OPENING,
    Person,
    cell_of,
    occupancy,
    regret,
)
from pliantd.learning.learner import Flags, Floats, Indices
from pliantd.model import Event, Proposal

HISTORY_WEEKS = 20
REQUESTS = 20  # before the person's tastes change, and again after

_REQUESTS_A_WEEK = 2
_WEEK = 7 * CELLS
_CHANGE_WEEK = HISTORY_WEEKS + REQUESTS // _REQUESTS_A_WEEK
_WEEKS = _CHANGE_WEEK + REQUESTS // _REQUESTS_A_WEEK + 3
_TOPICS = ("Ana", "Bo", "Chen", "Dara", "Eli", "budget", "launch", "hiring", "Q3", "roadmap")
_WINDOWS = ("next week", "next week", "", "next week tue-thu", "in the next 7 days")


@dataclass(frozen=True, slots=True)
class Session:
    """One request, and the calendar as it stood."""

    person: Person
    kind: int
    title: str
    wish: str
    now: datetime
    calendar: list[Event]

    def utilities(self, proposal: Proposal) -> Floats:
        starts = np.array([cell_of(option.start) for option in proposal.ranking])
        busy = occupancy(self.calendar, 7 * _WEEKS)
        return self.person.utilities(starts, self.kind, busy, cell_of(self.now))


class Life:
    """Twenty weeks of calendar, then twenty requests, a change of tastes, and twenty more."""

    def __init__(self, seed: int) -> None:
        self._rng = rng = np.random.default_rng(seed)
        self._people = Person.random(rng), Person.random(rng)
        self._busy = np.zeros(_WEEKS * _WEEK, bool)
        self._keeps_dates = rng.random() < 0.5  # whether the calendar tells when events were made
        self._events: list[tuple[int, Event]] = []  # each with the cell in which it was made
        for _ in range(rng.integers(0, 5)):
            self._add_series()
        meetings = rng.uniform(4, 18)
        for week in range(_WEEKS):
            for made in np.sort(rng.integers(-3 * _WEEK, 2 * CELLS, rng.poisson(meetings))):
                self._add_meeting(week, week * _WEEK + made)

    def sessions(self, *, history: bool) -> Iterator[Session]:
        """Without `history`, each calendar begins on the day of the request."""
        rng = np.random.default_rng(len(self._events))
        for number in range(2 * REQUESTS):
            week, turn = divmod(number, _REQUESTS_A_WEEK)
            day = 7 * (HISTORY_WEEKS + week) + 2 * turn + int(rng.integers(2))
            now = _moment(day * CELLS + OPENING)
            kind = int(rng.integers(len(KINDS)))
            calendar = [
                event
                for made, event in self._events
                if made < day * CELLS and (history or event.start.date() >= now.date())
            ]
            wish = f"{KINDS[kind][1] * 15}m {rng.choice(_WINDOWS)}"
            yield Session(
                self._people[number // REQUESTS], kind, _title(kind, rng), wish, now, calendar
            )

    def _add_series(self) -> None:
        first = self._rng.choice(self._free(0, 4))
        for start in range(first, len(self._busy), _WEEK):
            self._busy[start : start + 4] = True
            event = Event(_moment(start), _moment(start + 4), "Weekly sync", recurring=True)
            self._events.append((0, event))

    def _add_meeting(self, week: int, made: int) -> None:
        """Half of them are arranged by others, at any free time, and nothing says which."""
        rng = self._rng
        kind = int(rng.integers(len(KINDS)))
        length = KINDS[kind][1]
        free = self._free(week, length)
        free = free[free > made]
        if not len(free):
            return
        if rng.random() < 0.5:
            start = rng.choice(free)
        else:
            person = self._people[int(made >= _CHANGE_WEEK * _WEEK)]
            utilities = person.utilities(free, kind, self._busy, made)
            start = free[person.pick(utilities, np.arange(len(free)), rng)]
        self._busy[start : start + length] = True
        created = _moment(made) if self._keeps_dates else None
        event = Event(_moment(start), _moment(start + length), _title(kind, rng), created)
        self._events.append((made, event))

    def _free(self, week: int, length: int) -> Indices:
        days = week * _WEEK + np.arange(5)[:, None] * CELLS
        starts = (days + np.arange(OPENING, CLOSING - length + 1, 2)).ravel()
        taken: Flags = np.any(self._busy[starts[:, None] + np.arange(length)], axis=1)
        return starts[~taken]


def regrets(
    make_assistant: Callable[[], Assistant], seed: int, *, history: bool, requests: int
) -> Floats:
    """The regret of the first candidate at each request of one life."""
    assistant, rng = make_assistant(), np.random.default_rng(seed)
    found: list[float] = []
    for session in Life(seed).sessions(history=history):
        if history and not found:
            assistant.learn_history(session.calendar, now=session.now)
        proposal = assistant.propose(
            session.title, session.wish, calendar=session.calendar, now=session.now
        )
        utilities = session.utilities(proposal)
        rows = {option.start: row for row, option in enumerate(proposal.ranking)}
        shown = np.array([rows[each.start] for each in proposal.candidates if not each.relaxed])
        found.append(regret(utilities, shown[:1]))
        if len(found) == requests:
            break
        picked = proposal.ranking[session.person.pick(utilities, shown, rng)]
        assistant.learn_choice(
            proposal, picked.start, picked.end, now=session.now + timedelta(minutes=5)
        )
    return np.array(found)


def _moment(cell: int) -> datetime:
    return FIRST_MONDAY + int(cell) * CELL


def _title(kind: int, rng: np.random.Generator) -> str:
    return f"{KINDS[kind][0]} {rng.choice(_TOPICS)}"
