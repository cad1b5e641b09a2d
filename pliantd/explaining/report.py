"""What was learned, read off by ranking a blank week and past ones: a heat map, and tastes."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from itertools import compress
from zoneinfo import ZoneInfo

import numpy as np

from pliantd.errors import WishError
from pliantd.explaining.explainer import Explainer
from pliantd.explaining.facts import is_meeting
from pliantd.explaining.reasons import Analysis, sample_rows
from pliantd.explaining.record import Past, Record
from pliantd.explaining.tastes import Taste, Trial, Verdict, tastes, verdicts
from pliantd.explaining.topics import Source, Topic
from pliantd.learning.learner import Profile, Situation
from pliantd.learning.ranking import rank
from pliantd.learning.timeline import DAY, HOUR, WEEK, Ints, minute_of, rows_of
from pliantd.learning.tradeoffs import Tradeoffs
from pliantd.learning.working_week import WorkingWeek
from pliantd.model import Choice, Criterion, Option, Request, Span
from pliantd.scheduling import Scheduler
from pliantd.scheduling.wording import listing

CELL = 30  # minutes
_LAST_CHOICES, _LAST_MEETINGS = 20, 100
# The topics that a place in the week settles, whatever else is in the calendar.
_MAPPED = [Topic.TIME_OF_DAY, Topic.WEEKDAY, Topic.PART_OF_WEEK, Topic.LUNCH, Topic.STATED]
_FULL_COLOUR = 0.75  # in margins; weaker tastes stay pale
_PAST_WEEKS = 8
_NIGHTS = np.array([(day * DAY - 7 * HOUR, day * DAY + 9 * HOUR) for day in range(8)])
_LOSSES: dict[Criterion, str] = {
    "overlap": "a clash-free time",
    "participants": "optional people",
    "window": "the dates and times asked for",
    "length": "the full length",
    "others": "what suits the others",
    "location": "the first choice of place",
}
_Decision = tuple[list[Option], Sequence[Span], Situation]  # what was free, and on offer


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
    zone, week = explainer.settings.timezone, explainer.week(now)
    past = replace(past, last_choices=_LAST_CHOICES, last_meetings=_LAST_MEETINGS)
    split = explainer.split(profile, past)

    def trial(free: Sequence[Option], shown: Sequence[Span], situation: Situation) -> Trial:
        ranking, nothing = rank(free, situation, profile, tradeoffs), Past((), ())
        analysis = explainer.analyse(ranking, sample_rows(ranking, []), split, nothing)
        offered = Record(shown, situation, nothing, zone, week, 0) if shown else analysis.record
        return Trial(analysis, offered.chance)

    trials = {
        Source.PICKS: [
            trial(*each) for each in _choices_again(Scheduler(explainer.settings), past)
        ],
        Source.CALENDAR: [trial(*each) for each in _past_weeks(week, past, zone, now)],
    }
    ranking = rank(
        _blank_week(week, zone, now), Situation(Request("", now), (), now), profile, tradeoffs
    )
    blank = explainer.analyse(ranking, np.arange(len(ranking.options)), split, past)
    found = tastes(blank.record, trials)
    importance = tradeoffs.importance if tradeoffs.picks else {}
    return Report(
        made_at=now,
        zone=zone,
        basis=_basis(blank, past),
        heat=_heat(blank, zone),
        likes=[taste for taste in found if taste.strength > 0],
        dislikes=[taste for taste in found if taste.strength < 0],
        stated=verdicts(blank, [*trials[Source.PICKS], *trials[Source.CALENDAR]]),
        gives_up=[_LOSSES[each] for each in sorted(importance, key=importance.__getitem__)],
        choices=tuple(past.choices),
    )


def _choices_again(scheduler: Scheduler, past: Past) -> Iterator[_Decision]:
    """All that could have been picked. A morning says nothing if the wish was for a morning."""
    for choice in past.choices[-past.last_choices :]:
        now, request = choice.proposed_at, replace(choice.request, people=(), places=())
        with suppress(WishError):  # the rules may have changed since
            problem = scheduler.understand(request)
            free = scheduler.exact(problem, calendar=choice.calendar, availability={}, now=now)
            shown = [choice.picked, *choice.rejected] if choice.shown_rank else []
            yield free or [choice.picked], shown, Situation(choice.request, choice.calendar, now)


def _past_weeks(
    week: WorkingWeek, past: Past, zone: ZoneInfo, now: datetime
) -> Iterator[_Decision]:
    """Where meetings went and could have gone, in the last weeks that had any."""
    rows = rows_of(past.history, zone)
    mondays = np.unique(rows[rows[:, 0] < minute_of(now, zone), 0] // WEEK * WEEK)
    for number, monday in enumerate(mondays[-_PAST_WEEKS:].tolist()):
        if len(slots := week.free_slots(monday, CELL * (1 + number % 2), rows)):
            then, free = _moment(monday, zone), _options(slots, zone)
            taken = compress(past.history, rows[:, 0] // WEEK * WEEK == monday)
            yield (
                free,
                [*free, *filter(is_meeting, taken)],
                Situation(Request("", then), past.history, then),
            )


def _blank_week(week: WorkingWeek, zone: ZoneInfo, now: datetime) -> list[Option]:
    """Each half hour of next week's working time, or of office hours if the rules leave none."""
    monday, free = (minute_of(now, zone) // WEEK + 1) * WEEK, np.zeros((0, 2), np.int64)
    weeks = (replace(week, step=CELL, closed=closed) for closed in (week.closed, _NIGHTS))
    return _options(
        next(filter(len, (each.free_slots(monday, CELL, free) for each in weeks))), zone
    )


def _options(slots: Ints, zone: ZoneInfo) -> list[Option]:
    return [Option(_moment(start, zone), _moment(end, zone)) for start, end in slots.tolist()]


def _moment(minute: int, zone: ZoneInfo) -> datetime:
    return datetime(1, 1, 1, tzinfo=zone) + timedelta(minutes=minute)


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
