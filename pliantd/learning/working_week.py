"""The times at which the user's rules allow a meeting, in an ordinary week."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Self

import numpy as np

from pliantd.config import Settings
from pliantd.learning.learner import Flags
from pliantd.learning.timeline import DAY, HOUR, WEEK, Ints, merged, week_start
from pliantd.scheduling import parse_times

_CELL = 5  # minutes
_OFFICE_DAY = (9 * HOUR, 17 * HOUR)


@dataclass(frozen=True, slots=True)
class WorkingWeek:
    closed: Ints  # rows of minutes since Monday, sorted
    days: Ints  # for each weekday, its first and last working minute since midnight
    step: int

    @classmethod
    def of(cls, settings: Settings, now: datetime) -> Self:
        """The rules as they stand in the week of `now`."""
        zone, schedule = settings.timezone, settings.schedule
        noons = [week_start(now, zone) + timedelta(days=day, hours=12) for day in range(7)]
        cells = np.arange(0, DAY, _CELL)
        starts = np.concatenate([noon.timestamp() + (cells - 12 * HOUR) * 60 for noon in noons])

        def inside(wishes: tuple[str, ...]) -> Flags:
            found = np.zeros(len(starts), bool)
            for wish in wishes:
                found |= parse_times(wish).mask(starts, starts + _CELL * 60, zone)
            return found

        working = inside(schedule.hours) & ~inside(schedule.never)
        days = [
            (cells[day][0], cells[day][-1] + _CELL) if day.any() else _OFFICE_DAY
            for day in working.reshape(7, -1)
        ]
        closed = np.flatnonzero(~working)[:, None] * _CELL + np.array([0, _CELL], np.int64)
        return cls(merged(closed), np.array(days), schedule.step // timedelta(minutes=1))

    def allows(self, start: int, end: int) -> bool:
        """Whether any of that time is working time. A Sunday match says nothing about Tuesdays."""
        monday = start // WEEK * WEEK
        within = (self.closed[:, 0] <= start - monday) & (end - monday <= self.closed[:, 1])
        return not within.any()

    def free_slots(self, monday: int, length: int, busy: Ints, offset: int = 0) -> Ints:
        """Rows on the grid of that week that lie in working time and clear of `busy`."""
        taken = merged(np.vstack([self.closed + monday, busy]))
        starts = np.arange(monday + offset, monday + WEEK, self.step)
        following = np.searchsorted(taken[:, 1], starts, "right")
        starts = starts[starts + length <= np.append(taken[:, 0], monday + WEEK)[following]]
        return np.column_stack([starts, starts + length])
