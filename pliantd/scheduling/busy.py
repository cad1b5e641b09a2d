"""Busy time as sorted arrays, to test thousands of slots at once."""

from collections.abc import Iterable, Sequence
from datetime import timedelta

import numpy as np

from pliantd.model import Event, Span
from pliantd.scheduling.wall import Ints, Mask


class Busy:
    def __init__(self, intervals: Iterable[tuple[float, float]]) -> None:
        pairs = np.array([pair for pair in intervals if pair[0] <= pair[1]], float).reshape(-1, 2)
        self._starts, self._ends = np.sort(pairs, axis=0).T.copy()

    def count(self, starts: Ints, ends: Ints) -> Ints:
        """How many intervals each slot overlaps: those begun by its end, less those over."""
        count: Ints = self._starts.searchsorted(ends) - self._ends.searchsorted(starts, "right")
        return count

    def hit(self, starts: Ints, ends: Ints) -> Mask:
        return self.count(starts, ends) > 0

    def seconds_in(self, starts: Ints, ends: Ints) -> Ints:
        """How much of each slot is busy. Time that is booked twice counts once."""
        if not self._starts.size:
            return np.zeros_like(starts)
        # With both sides sorted, cutting each interval at the end before it leaves no overlap.
        begins = np.maximum(self._starts, np.append(-np.inf, self._ends[:-1]))
        so_far = np.append(0, (self._ends - begins).cumsum())
        edges = np.column_stack([begins, self._ends]).ravel()
        totals = np.column_stack([so_far[:-1], so_far[1:]]).ravel()
        seconds = np.interp(ends, edges, totals) - np.interp(starts, edges, totals)
        return np.asarray(seconds.round(), np.int64)


class Diary:
    """The user's calendar near a stretch of time, by the way in which each event blocks."""

    def __init__(self, calendar: Sequence[Event], near: Span, buffer: timedelta) -> None:
        margin, pad = timedelta(days=3), buffer.total_seconds()  # days: travel, and zones' offsets
        first, last = near.start - margin, near.end + margin
        events = [event for event in calendar if event.end > first and event.start < last]
        self._meetings = [(event, *event.instants) for event in events if not event.all_day]
        timed = [(start - e.travel.total_seconds(), start, end) for e, start, end in self._meetings]
        self.away = Busy(event.instants for event in events if event.all_day)
        self.meetings = Busy((start, end) for _, start, end in timed)
        self.travel = Busy((leave, start) for leave, start, _ in timed if leave < start)
        self.padded = Busy((leave - pad, end + pad) for leave, _, end in timed)

    def overlapped_by(self, start: float, end: float) -> tuple[Span, ...]:
        """Times only: an option never names another event."""
        return tuple(Span(e.start, e.end) for e, a, b in self._meetings if a < end and start < b)
