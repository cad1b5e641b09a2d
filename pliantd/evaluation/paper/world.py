"""The paper's synthetic users and their scheduling problems (section 6.1).

The paper gives the sizes of its solution sets, but not the generator. This one has about the same.
"""

from dataclasses import dataclass

import numpy as np

from pliantd.learning.learner import Floats
from pliantd.learning.paper.features import CLOSING, OPENING, feature_changes
from pliantd.learning.paper.table import DAYS, TRAITS
from pliantd.learning.timeline import DAY, HOUR, Ints

COMMITMENTS = {"light": 3, "moderate": 9, "heavy": 18}  # meetings a week
STEP = 30

_LENGTHS = (30, 60, 90, 120)
_MEETING_LENGTHS = (30, 30, 60, 60, 60, 120)
_TRIES = 40  # an existing meeting is the best of so many random free slots
# A request draws one of each.
_DAY_COUNTS = (3, 4, 5, 5)
_HOURS_CUT = (0, 0, 0, 1, 2)  # from each end of the day
_EXTRA_LENGTHS = (0, 0, 0, 1)
_FEWEST_SOLUTIONS = 6


def _grid(days: Ints, opening: int, closing: int, lengths: range) -> Ints:
    return np.array(
        [
            (day * DAY + start, day * DAY + start + length)
            for day in days.tolist()
            for start in range(opening, closing, STEP)
            for length in lengths
            if start + length <= closing
        ]
    ).reshape(-1, 2)


def _free(slots: Ints, calendar: Ints) -> Ints:
    clashes = (slots[:, :1] < calendar[:, 1]) & (calendar[:, 0] < slots[:, 1:])
    free: Ints = slots[~clashes.any(axis=1)]
    return free


@dataclass(frozen=True, eq=False)
class Problem:
    """A week's meetings and the constraints on one more, in minutes."""

    calendar: Ints
    days: Ints
    opening: int
    closing: int
    lengths: range

    def solutions(self) -> Ints:
        return _free(_grid(self.days, self.opening, self.closing, self.lengths), self.calendar)


@dataclass(frozen=True, eq=False)
class User:
    target: Floats  # true utility of each feature
    problems: tuple[Problem, ...]


def make_user(seed: int, number: int, meetings: int, sessions: int) -> User:
    """A user keeps their tastes at every level of commitment."""
    target = np.random.default_rng([seed, number]).uniform(-5, 5, len(TRAITS))
    rng = np.random.default_rng([seed, number, meetings])
    calendars = _calendars(target, meetings, sessions, rng)
    return User(target, tuple(_problem(calendar, rng) for calendar in calendars))


def _calendars(target: Floats, meetings: int, count: int, rng: np.random.Generator) -> Ints:
    """Weeks that lean towards the user's tastes, all filled together, a meeting at a time."""
    week = np.arange(len(DAYS))
    grids = [_grid(week, OPENING, CLOSING, range(n, n + 1)) for n in _MEETING_LENGTHS]
    calendars = np.zeros((count, meetings, 2), np.int64)
    cases = np.arange(count)
    for filled in range(meetings):
        so_far = calendars[:, :filled]
        tries = np.array([_some_free(grids, calendar, rng) for calendar in so_far])
        changes = feature_changes(tries, so_far, cases.repeat(_TRIES), cases.repeat(filled))
        calendars[:, filled] = tries[cases, (changes @ target).reshape(count, -1).argmax(axis=1)]
    return calendars


def _some_free(grids: list[Ints], calendar: Ints, rng: np.random.Generator) -> Ints:
    while True:
        free = _free(grids[rng.integers(len(grids))], calendar)
        if len(free):
            return free[rng.integers(len(free), size=_TRIES)]


def _problem(calendar: Ints, rng: np.random.Generator) -> Problem:
    while True:
        days = np.sort(rng.permutation(len(DAYS))[: rng.choice(_DAY_COUNTS)])
        shortest = int(rng.choice(_LENGTHS))
        problem = Problem(
            calendar,
            days,
            opening=OPENING + HOUR * int(rng.choice(_HOURS_CUT)),
            closing=CLOSING - HOUR * int(rng.choice(_HOURS_CUT)),
            lengths=range(shortest, shortest + STEP * int(rng.choice(_EXTRA_LENGTHS)) + 1, STEP),
        )
        if len(problem.solutions()) >= _FEWEST_SOLUTIONS:
            return problem
