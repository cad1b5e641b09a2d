"""What anyone can see of a time by looking at a calendar. No learner has a part in this."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Self
from zoneinfo import ZoneInfo

import numpy as np

from pliantd.learning.learner import Flags
from pliantd.learning.timeline import DAY, HOUR, WEEK, Ints, merged, minute_of, rows_of
from pliantd.learning.working_week import WorkingWeek
from pliantd.model import Event, Span

_LONGEST_MEETING = timedelta(hours=12)
_APART = 2**20 * WEEK  # more than all the minutes of the calendar


def is_meeting(event: Event) -> bool:
    return not event.all_day and timedelta(0) < event.end - event.start <= _LONGEST_MEETING


@dataclass(frozen=True, slots=True)
class Setting:
    """Some times, and the calendar as it stood when they were considered."""

    spans: Sequence[Span]
    calendar: Sequence[Event]
    now: datetime

    def nearby(self) -> list[Event]:
        first = min((span.start for span in self.spans), default=self.now) - timedelta(days=1)
        last = max((span.end for span in self.spans), default=self.now) + timedelta(days=1)
        return [event for event in self.calendar if event.start < last and event.end > first]


@dataclass(frozen=True, eq=False)
class Facts:
    """One value for each time. Times of day and lengths are minutes on the user's wall clock."""

    start: Ints
    end: Ints
    day: Ints  # the date's ordinal
    weekday: Ints
    days_ahead: Ints
    gap_before: Ints  # since the last meeting that day ended, or DAY if there is none
    gap_after: Ints
    clashing: Flags  # whether it overlaps another meeting
    load: Ints  # the day's other meetings, overlaps counted once
    free_from: Ints  # the free stretch of working hours around it
    free_until: Ints

    @classmethod
    def of(cls, settings: Sequence[Setting], zone: ZoneInfo, week: WorkingWeek) -> Self:
        """All settings in one pass: each is moved to an age of its own, so none meets another."""
        events = [setting.nearby() for setting in settings]
        ages = np.arange(1, len(settings) + 1) * _APART
        sizes = [len(setting.spans) for setting in settings]
        spans = [span for each in settings for span in each.spans]
        slots = rows_of(spans, zone)
        start, end = (slots + ages.repeat(sizes)[:, None]).T
        today = (ages + [minute_of(each.now, zone) for each in settings]).repeat(sizes) // DAY
        flat = [event for nearby in events for event in nearby]
        busy = rows_of(flat, zone) + ages.repeat([len(nearby) for nearby in events])[:, None]
        edges = [[0, 0], [ages[-1] + _APART] * 2]
        meetings = np.vstack([busy[np.array([is_meeting(e) for e in flat], bool)], edges])
        busy[:, 0] -= np.array([event.travel.total_seconds() // 60 for event in flat], np.int64)

        midnight = start // DAY * DAY
        weekday = start // DAY % 7
        starts, ends = np.sort(meetings, axis=0).T
        over, begun = np.searchsorted(ends, start, "right"), np.searchsorted(starts, end)
        ended, begins = ends[over - 1], starts[begun]
        blocks = merged(np.vstack([busy, edges]))
        following = np.searchsorted(blocks[:, 0], start, "right")
        opening, closing = week.days[weekday].T
        return cls(
            start=start - midnight,
            end=end - midnight,
            day=slots[:, 0] // DAY + 1,
            weekday=weekday,
            days_ahead=start // DAY - today,
            gap_before=np.where(ended > midnight, start - ended, DAY),
            gap_after=np.where(begins < midnight + DAY, begins - end, DAY),
            clashing=begun - over > [isinstance(span, Event) for span in spans],  # besides itself
            load=_covered(merged(meetings), midnight),
            free_from=np.maximum(blocks[following - 1, 1] - midnight, opening),
            free_until=np.minimum(blocks[following, 0] - midnight, closing),
        )

    @property
    def gap(self) -> Ints:
        nearest: Ints = np.minimum(self.gap_before, self.gap_after)
        return nearest

    @property
    def free_before(self) -> Ints:
        return (self.start - self.free_from).clip(0)

    @property
    def free_after(self) -> Ints:
        return np.where(self.free_from < self.end, np.maximum(self.free_until - self.end, 0), 0)

    @property
    def afternoon(self) -> Ints:
        return (self.start >= 12 * HOUR).astype(np.int64)


def _covered(blocks: Ints, midnight: Ints) -> Ints:
    """How many minutes of each day the sorted, separate blocks cover."""
    so_far = np.cumsum(blocks[:, 1] - blocks[:, 0])
    marks = np.stack([midnight, midnight + DAY])
    last = np.searchsorted(blocks[:, 0], marks, "right") - 1
    before, after = so_far[last] - np.maximum(blocks[last, 1] - marks, 0)
    covered: Ints = after - before
    return covered
