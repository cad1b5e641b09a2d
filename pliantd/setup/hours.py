"""Working hours, as a calendar's past suggests them."""

from collections import Counter
from collections.abc import Iterable
from datetime import timedelta
from zoneinfo import ZoneInfo

import numpy as np
from numpy.typing import NDArray

from pliantd.model import Event

LOOK_BACK = timedelta(weeks=26)

_DAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
_CELL = 30  # minutes
_CELLS = 24 * 60 // _CELL
_LONGEST_MEETING = timedelta(hours=4)
_FEWEST_MEETINGS = 30
_SERIES_COUNTS_AS = 3  # meetings, or one weekly choir practice would make its evening work time
_USED = 0.3  # of the level of the busiest times, or days
_LONGEST_BREAK = 3  # cells; past a longer one lies the evening
_SHORTEST_DAY = 12  # cells; meetings that bunch more tightly say little about the working day


def propose_hours(events: Iterable[Event], zone: ZoneInfo) -> str | None:
    """A wish such as "mon-fri 08:30-17:00", or None if the events do not tell."""
    meetings = [e for e in events if not e.all_day and e.length <= _LONGEST_MEETING]
    series = Counter(meeting.uid for meeting in meetings if meeting.recurring)
    week, evidence = np.zeros((7, _CELLS)), 0.0
    for meeting in meetings:
        weight = min(1, _SERIES_COUNTS_AS / series[meeting.uid]) if meeting.recurring else 1
        local = meeting.start.astimezone(zone)
        start = local.hour * 60 + local.minute
        end = start + meeting.length // timedelta(minutes=1)
        week[local.weekday(), start // _CELL : -(-end // _CELL)] += weight
        evidence += weight
    if evidence < _FEWEST_MEETINGS:
        return None
    by_time = week.sum(axis=0)
    used = _used(by_time, busiest=8)
    stretches = np.split(used, np.flatnonzero(np.diff(used) > _LONGEST_BREAK + 1) + 1)
    day = max(stretches, key=lambda cells: by_time[cells].sum())
    first, end = int(day[0]), int(day[-1]) + 1
    if end - first < _SHORTEST_DAY:
        return None
    days = _used(week[:, first:end].sum(axis=1), busiest=3)
    if len(days) == len(_DAYS):
        return None  # with no day of rest, it is the calendar of a private life
    return f"{_name_days(days.tolist())} {_clock(first)}-{_clock(end)}"


def _used(amounts: NDArray[np.float64], busiest: int) -> NDArray[np.intp]:
    return np.flatnonzero(amounts >= _USED * np.sort(amounts)[-busiest:].mean())


def _name_days(days: list[int]) -> str:
    firsts = [day for day in days if (day - 1) % 7 not in days]
    if len(firsts) == 1 and len(days) > 1:
        return f"{_DAYS[firsts[0]]}-{_DAYS[(firsts[0] + len(days) - 1) % 7]}"
    return " or ".join(_DAYS[day] for day in days)


def _clock(cell: int) -> str:
    hour, minute = divmod(cell * _CELL, 60)
    return f"{hour:02}:{minute:02}"
