"""One problem amid everyone's calendars: what stands in the way of each slot."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from itertools import pairwise
from typing import Literal, NamedTuple

import numpy as np

from pliantd.model import Event, Span
from pliantd.scheduling.busy import Busy, Diary
from pliantd.scheduling.constraints import NEVER
from pliantd.scheduling.problem import Problem
from pliantd.scheduling.rules import Rules
from pliantd.scheduling.slots import slots_in
from pliantd.scheduling.wall import Ints, Mask, Wall, instants_of

Availability = Mapping[str, Sequence[Span] | None]
Cause = Literal[
    "notice",
    "hours",
    "never",
    "away",
    "busy",
    "travel",
    "buffer",
    "max_per_day",
    "person",
    "person_hours",
    "optional",
    "dislike",
    "place",
]
# What a relaxation may give up. A slot that anything else blocks is never offered.
TRADED: frozenset[Cause] = frozenset({"busy", "optional", "dislike", "place"})

_NEEDS_NO_ROOM = re.compile(
    r"(?i)://|^(?:online|remote(?:ly)?|virtual|video|(?:tele)?phone|call|zoom|teams"
    r"|(?:google )?meet|jitsi|webex|skype|slack)(?: call)?$"
)


def needs_no_room(place: str) -> bool:
    return bool(_NEEDS_NO_ROOM.search(place))


class Block(NamedTuple):
    cause: Cause
    subject: str  # the rule or the person, where the cause has several
    slots: Mask


def blocked_by(blocks: Iterable[Block], starts: Ints) -> Mask:
    mask = np.zeros(starts.shape, bool)
    for block in blocks:
        mask |= block.slots
    return mask


class Situation:
    def __init__(
        self,
        rules: Rules,
        problem: Problem,
        calendar: Sequence[Event],
        availability: Availability,
        now: datetime,
    ) -> None:
        self.rules, self.problem, self.zone, self.now = rules, problem, rules.zone, now
        self.diary = Diary(calendar, problem.reach, rules.schedule.buffer)
        self._busy = {
            name.casefold(): Busy(span.instants for span in spans)
            for name, spans in availability.items()
            if spans is not None
        }

    def is_unknown(self, name: str) -> bool:
        return name.casefold() not in self._busy

    def is_busy(self, name: str, starts: Ints, ends: Ints) -> Mask:
        busy = self._busy.get(name.casefold())
        return busy.hit(starts, ends) if busy else np.zeros(starts.shape, bool)

    def is_off_work(self, name: str, starts: Ints, ends: Ints) -> Mask:
        habits = self.rules.habits_of(name)
        return habits.hours.exclude(starts, ends) if habits else np.zeros(starts.shape, bool)

    def is_taken(self, name: str, starts: Ints, ends: Ints) -> Mask:
        return self.is_busy(name, starts, ends) | self.is_off_work(name, starts, ends)

    def wished_slots(self) -> tuple[Ints, Ints]:
        """The starts and ends that meet the wish, free or not."""
        problem = self.problem
        starts, ends = slots_in(self.rules, problem.wish, problem.window, problem.lengths)
        wished = problem.wish.mask(starts, ends, self.zone)
        return starts[wished], ends[wished]

    def in_window(self, starts: Ints) -> Mask:
        first, last = self.problem.window.instants
        return (starts >= first) & (starts < last)

    def outside_hours(self, starts: Ints, ends: Ints) -> Mask:
        outside = self.rules.hours.exclude(starts, ends)
        if self.problem.overtime.tree != NEVER:
            outside &= ~self.problem.overtime.mask(starts, ends, self.zone)
        return outside

    def blocks(self, starts: Ints, ends: Ints) -> list[Block]:
        """Everything but the wish itself that speaks against any of the slots."""
        found = [*self._own_blocks(starts, ends), *self._others_blocks(starts, ends)]
        return [block for block in found if block.slots.any()]

    def _own_blocks(self, starts: Ints, ends: Ints) -> Iterator[Block]:
        schedule, diary = self.rules.schedule, self.diary
        yield Block("notice", "", starts < self.now.timestamp() + schedule.notice.total_seconds())
        yield Block("hours", "", self.outside_hours(starts, ends))
        for text, times in self.rules.never.items():
            yield Block("never", text, times.touches(starts, ends, self.zone))
        yield Block("away", "", diary.away.hit(starts, ends))
        overlapped, travelling = diary.meetings.count(starts, ends), diary.travel.hit(starts, ends)
        yield Block("busy", "", overlapped > 0)
        yield Block("travel", "", travelling)
        yield Block("buffer", "", (diary.padded.count(starts, ends) > overlapped) & ~travelling)
        if schedule.max_per_day is not None:
            load = self._fullest_day(starts, ends)
            yield Block("max_per_day", "", load > schedule.max_per_day.total_seconds())

    def _fullest_day(self, starts: Ints, ends: Ints) -> Ints:
        """The meeting time, with the slot's own, of the day or two that each slot lies in."""
        day = Wall.read(starts, ends, self.zone).day
        midnights = [instants_of(day + ahead, 0, self.zone)[0] for ahead in range(3)]
        load = np.zeros_like(starts)
        for first, last in pairwise(midnights):
            own = np.minimum(ends, last) - np.maximum(starts, first)
            load = np.maximum(load, (own > 0) * (own + self.diary.meetings.seconds_in(first, last)))
        return load

    def _others_blocks(self, starts: Ints, ends: Ints) -> Iterator[Block]:
        for person in self.problem.people:
            name = person.name
            busy, off = self.is_busy(name, starts, ends), self.is_off_work(name, starts, ends)
            if person.optional:
                yield Block("optional", name, busy | off)
            else:
                yield from (Block("person", name, busy), Block("person_hours", name, off))
            if (habits := self.rules.habits_of(name)) and habits.dislikes:
                disliked = [times.touches(starts, ends, habits.zone) for times in habits.dislikes]
                yield Block("dislike", name, np.any(disliked, axis=0) & ~busy & ~off)
        if places := self.problem.request.places:
            yield Block("place", "", self.first_free(places, starts, ends) == len(places))

    def first_free(self, places: Sequence[str], starts: Ints, ends: Ints) -> Ints:
        """For each slot the index of the first place not known to be taken, or their number."""
        free = [~self.is_taken(place, starts, ends) for place in places]
        return np.asarray(np.argmax([*free, np.ones(starts.shape, bool)], axis=0))
