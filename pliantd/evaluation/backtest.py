"""Given only what was known then, was the slot that the person took among the first five?"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import groupby
from zoneinfo import ZoneInfo

from pliantd.assistant import MOST_HISTORY, Assistant
from pliantd.config import Settings
from pliantd.errors import WishError
from pliantd.learning.history import creation_order
from pliantd.learning.timeline import rows_of, week_start
from pliantd.model import Event, Option, Participant, Request

TOP = 5
WARM_UP = 30  # one-off meetings that are only learned from
LEARNERS = ("default", "pliant-2005")

_FEWEST_SLOTS = 6
_SCHEDULE = {"hours": "mon-fri 07:00-20:00", "notice": "0m", "step": "30m"}


@dataclass(frozen=True, slots=True)
class Question:
    """A meeting that was about to be placed."""

    event: Event
    request: Request
    calendar: list[Event]  # its week, as it stood


@dataclass(frozen=True, slots=True)
class Week:
    monday: datetime
    history: list[Event]
    questions: list[Question]


def weeks_of(events: Sequence[Event], zone: ZoneInfo, seed: int = 0) -> list[Week]:
    """The weeks that can be scored, each replayed in the order in which it was filled.

    Where that is not known, `seed` shuffles it.
    """
    events = sorted(events, key=lambda event: event.instants)
    made, dated = creation_order(events, rows_of(events, zone), zone, seed)
    mondays = [week_start(event.start, zone) for event in events]
    weeks, one_offs = [], 0
    for monday, rows in groupby(range(len(events)), mondays.__getitem__):
        order = sorted(rows, key=lambda row: (not events[row].recurring, made[row]))
        history = events[max(min(order) - MOST_HISTORY, 0) : min(order)]
        placed = [event for event in history if event.end > monday]
        questions = []
        for row in order:
            event = events[row]
            if _is_one_off(event):
                asked_at = event.created if event.created and dated[row] else monday
                questions.append(Question(event, _request(event, monday, asked_at), [*placed]))
            placed.append(event)
        if questions and one_offs >= WARM_UP:
            weeks.append(Week(monday, history, questions))
        one_offs += len(questions)
    return weeks


def backtest(weeks: Sequence[Week], zone: ZoneInfo) -> Iterator[list[dict[str, float]]]:
    """For each week, each scored meeting's hits by method: 1 or 0, and for "random" the chance."""
    assistants = {learner: backtest_assistant(learner, zone) for learner in LEARNERS}
    for week in weeks:
        for assistant in assistants.values():
            assistant.learn_history(week.history, now=week.monday)
        yield [hits for question in week.questions if (hits := _hits(question, assistants))]


def backtest_assistant(learner: str, zone: ZoneInfo) -> Assistant:
    settings = {"timezone": zone.key, "schedule": _SCHEDULE, "learning": {"learner": learner}}
    return Assistant(Settings.model_validate(settings))


def ranking_for(question: Question, assistant: Assistant) -> tuple[Option, ...]:
    """Nothing if the meeting was off the grid, clashed, or had too few other places to go."""
    request = question.request
    try:
        proposal = assistant.propose_for(
            request, calendar=question.calendar, now=request.asked_at, count=0
        )
    except WishError:  # such as a meeting that was made after its working week had ended
        return ()
    taken = any(option.instants == question.event.instants for option in proposal.ranking)
    return proposal.ranking if taken and len(proposal.ranking) >= _FEWEST_SLOTS else ()


def hit(question: Question, ranking: Sequence[Option]) -> float:
    return float(any(option.instants == question.event.instants for option in ranking[:TOP]))


def _hits(question: Question, assistants: dict[str, Assistant]) -> dict[str, float]:
    hits = {}
    for learner, assistant in assistants.items():
        if not (ranking := ranking_for(question, assistant)):
            return {}
        hits[learner] = hit(question, ranking)
    earliest = sorted(ranking, key=lambda option: option.instants)
    return hits | {"earliest": hit(question, earliest), "random": TOP / len(ranking)}


def _is_one_off(event: Event) -> bool:
    fits = timedelta(minutes=5) <= event.length <= timedelta(hours=13)
    return fits and not (event.recurring or event.all_day or event.booked)


def _request(event: Event, monday: datetime, asked_at: datetime) -> Request:
    return Request(
        event.title,
        asked_at,
        days=(monday.date(), monday.date() + timedelta(days=4)),
        length=event.length,
        people=tuple(Participant(name) for name in event.people[:3]),
    )
