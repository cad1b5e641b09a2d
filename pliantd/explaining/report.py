"""What was learned, read off by ranking made-up weeks: a heat map, and tastes in words."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import numpy as np

from pliantd.explaining.explainer import Explainer
from pliantd.explaining.reasons import Analysis
from pliantd.explaining.record import Past
from pliantd.explaining.tastes import Taste, Verdict, tastes, verdicts
from pliantd.explaining.topics import Source, Topic
from pliantd.learning.learner import Profile, Situation
from pliantd.learning.ranking import rank
from pliantd.learning.timeline import DAY, HOUR, WEEK, Ints, minute_of, rows_of
from pliantd.learning.tradeoffs import Tradeoffs
from pliantd.learning.working_week import WorkingWeek
from pliantd.model import Choice, Criterion, Event, Option, Request
from pliantd.scheduling.wording import listing

CELL = 30  # minutes
_LAST_CHOICES, _LAST_MEETINGS = 20, 100
# The topics that a place in the week settles, whatever else is in the calendar.
_MAPPED = [Topic.TIME_OF_DAY, Topic.WEEKDAY, Topic.PART_OF_WEEK, Topic.LUNCH, Topic.STATED]
_FULL_COLOUR = 0.75  # in margins; weaker tastes stay pale
_TRIAL_WEEKS = 6  # calendars to try, each of two weeks
_NIGHTS = np.array([(day * DAY - 7 * HOUR, day * DAY + 9 * HOUR) for day in range(8)])
_LOSSES: dict[Criterion, str] = {
    "overlap": "a clash-free time",
    "participants": "optional people",
    "window": "the dates and times asked for",
    "length": "the full length",
    "others": "what suits the others",
    "location": "the first choice of place",
}


@dataclass(frozen=True, slots=True)
class Report:
    made_at: datetime
    zone: ZoneInfo
    basis: str  # what it was all learned from, as a sentence
    heat: dict[tuple[int, int], float]  # by weekday and starting minute, from -1 to 1
    likes: list[Taste]
    dislikes: list[Taste]
    stated: list[Verdict]
    gives_up: list[str]  # with no room, the first to go first; empty until picks have shown it
    choices: tuple[Choice, ...]

    @property
    def days(self) -> list[int]:
        return sorted({day for day, _ in self.heat})

    @property
    def minutes(self) -> range:
        """Whole hours that cover the working day."""
        starts = [minute for _, minute in self.heat] or [0]
        return range(min(starts) // 60 * 60, (max(starts) // 60 + 1) * 60, CELL)


def make_report(
    explainer: Explainer, profile: Profile, tradeoffs: Tradeoffs, past: Past, now: datetime
) -> Report:
    zone, week = explainer.settings.timezone, replace(explainer.week(now), step=CELL)
    past = replace(past, last_choices=_LAST_CHOICES, last_meetings=_LAST_MEETINGS)
    today = minute_of(now, zone)

    def analyse(busy: Ints, first: int, days: int) -> Analysis:
        # Marked as booked, so that no habit is read from them.
        calendar = [Event(_moment(a, zone), _moment(b, zone), booked=True) for a, b in busy]
        slots = _free_slots(week, busy, first, days)
        options = [Option(_moment(a, zone), _moment(b, zone)) for a, b in slots]
        ranking = rank(options, Situation(Request("", now), calendar, now), profile, tradeoffs)
        return explainer.analyse(ranking, np.arange(len(options)), past)

    tomorrow, rng = (today // DAY + 1) * DAY, np.random.default_rng(0)
    empty = analyse(np.zeros((0, 2), np.int64), tomorrow, 7)
    trials = [analyse(_meetings(week, tomorrow, rng), tomorrow, 14) for _ in range(_TRIAL_WEEKS)]
    found = tastes(trials)
    importance = tradeoffs.importance
    return Report(
        made_at=now,
        zone=zone,
        basis=_basis(empty, past),
        heat=_heat(empty, zone),
        likes=[taste for taste in found if taste.strength > 0],
        dislikes=[taste for taste in found if taste.strength < 0],
        stated=verdicts(trials[0], past, zone),
        gives_up=[
            _LOSSES[c] for c in sorted(importance, key=importance.__getitem__) if tradeoffs.picks
        ],
        choices=tuple(past.choices),
    )


def _moment(minute: int, zone: ZoneInfo) -> datetime:
    return datetime(1, 1, 1, tzinfo=zone) + timedelta(minutes=int(minute))


def _free_slots(week: WorkingWeek, busy: Ints, first: int, days: int) -> Ints:
    """Half hours within working hours; if the rules leave none, any of the working day."""
    until = first + days * DAY
    mondays = range(first // WEEK * WEEK, until, WEEK)
    slots = np.vstack([week.free_slots(monday, CELL, busy) for monday in mondays])
    slots = slots[(slots[:, 0] >= first) & (slots[:, 0] < until)]
    return slots if len(slots) else _free_slots(replace(week, closed=_NIGHTS), busy, first, days)


def _meetings(week: WorkingWeek, first: int, rng: np.random.Generator) -> Ints:
    """Two weeks with empty, light and full days."""

    def of_day(midnight: int) -> Iterator[tuple[int, int]]:
        opening, closing = week.days[midnight // DAY % 7] // CELL
        for cell in rng.integers(opening, max(closing, opening + 1), rng.choice([0, 1, 2, 3, 5])):
            yield midnight + cell * CELL, midnight + (cell + rng.integers(1, 4)) * CELL

    days = range(first, first + 2 * WEEK, DAY)
    return np.array([row for midnight in days for row in of_day(midnight)]).reshape(-1, 2)


def _heat(analysis: Analysis, zone: ZoneInfo) -> dict[tuple[int, int], float]:
    values = analysis.amounts[:, _MAPPED].sum(axis=1)
    values /= max(np.abs(values).max(), _FULL_COLOUR)
    days, minutes = np.divmod(rows_of(analysis.ranking.options, zone)[:, 0] % WEEK, DAY)
    cells = zip(days.tolist(), minutes.tolist(), strict=True)
    return dict(sorted(zip(cells, values.round(2).tolist(), strict=True)))


def _basis(analysis: Analysis, past: Past) -> str:
    picks = len(past.choices)
    sources = {
        f"your {picks} choices" if picks > 1 else "your one choice": picks,
        "your calendar": analysis.parts[:, Source.CALENDAR].any(),
        "what you told me": analysis.statements,
    }
    if known := [words for words, present in sources.items() if present]:
        return f"From {listing(known)}, on top of my defaults."
    return "I have nothing to go by yet, so this shows only my defaults."
