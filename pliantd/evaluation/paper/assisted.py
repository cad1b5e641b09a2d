"""The paper's simulation played through `Assistant`, to compare learners on the paper's ground."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import numpy as np

from pliantd.assistant import Assistant
from pliantd.evaluation.paper.world import COMMITMENTS, Problem, User, make_user
from pliantd.learning.learner import Floats
from pliantd.learning.paper.features import feature_changes
from pliantd.learning.paper.table import DAYS
from pliantd.learning.timeline import rows_of
from pliantd.model import Event, Span

_ZONE = ZoneInfo("UTC")
_FIRST_MONDAY = datetime(2027, 1, 4, tzinfo=_ZONE)
_CONFIG = """
timezone = "UTC"
schedule.hours = "mon-fri 08:00-17:00"
learning.learner = "{learner}"
"""


def regrets(learner: str, number: int, *, seed: int = 0, sessions: int = 50) -> Floats:
    """The regret of the best candidate shown to one user, in each session.

    It is 0 for their best solution and 1 for an average one. Users take the three levels of
    commitment in turn, make a request a week and keep the best that they are shown.
    """
    meetings = list(COMMITMENTS.values())[number % len(COMMITMENTS)]
    user = make_user(seed, number, meetings, sessions)
    assistant = Assistant.from_toml(_CONFIG.format(learner=learner), seed=seed)
    return np.array([_session(assistant, user, week) for week in range(sessions)])


def _session(assistant: Assistant, user: User, week: int) -> float:
    problem = user.problems[week]
    monday = _FIRST_MONDAY + timedelta(weeks=week)
    now = monday - timedelta(days=3)
    calendar = [
        Event(monday + timedelta(minutes=start), monday + timedelta(minutes=end))
        for start, end in problem.calendar.tolist()
    ]
    proposal = assistant.propose("Meeting", _wish(problem), calendar=calendar, now=now)
    shown = [option for option in proposal.candidates if not option.relaxed]
    of_all, of_shown = (
        _utilities(user, options, calendar) for options in (proposal.ranking, shown)
    )
    kept = shown[int(of_shown.argmax())]
    assistant.learn_choice(proposal, kept.start, kept.end, now=now)
    return float((of_all.max() - of_shown.max()) / max(of_all.max() - of_all.mean(), 1e-9))


def _wish(problem: Problem) -> str:
    shortest, longest = problem.lengths[0], problem.lengths[-1]
    length = f"{shortest}m" if shortest == longest else f"{shortest}-{longest}m"
    days = " or ".join(DAYS[day] for day in problem.days)
    return f"{length} next week ({days}) {problem.opening // 60:02}:00-{problem.closing // 60}:00"


def _utilities(user: User, options: Sequence[Span], calendar: Sequence[Event]) -> Floats:
    return feature_changes(rows_of(options, _ZONE), rows_of(calendar, _ZONE)) @ user.target
