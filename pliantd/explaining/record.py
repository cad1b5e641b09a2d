"""Counting: how many of the user's last picks and meetings had a trait."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import accumulate, islice, pairwise
from math import sqrt
from zoneinfo import ZoneInfo

import numpy as np

from pliantd.explaining.facts import Facts, Setting, is_meeting
from pliantd.explaining.topics import Source, Topic
from pliantd.explaining.traits import traits_for
from pliantd.learning.learner import Situation
from pliantd.learning.timeline import word_codes
from pliantd.learning.working_week import WorkingWeek
from pliantd.model import Choice, Event, Span

_SEARCHED = 8  # events for each meeting to count; the rest may be series
_FEWEST = 3  # cases, below which nothing is a surprise
# By how much a count must beat chance to be worth quoting. Half of a calendar is others' doing.
_TELLING = {Source.PICKS: 0.12, Source.CALENDAR: 0.08}


@dataclass(frozen=True, slots=True)
class Count:
    source: Source
    hits: int
    of: int
    chance: float  # the share of the free slots that have the trait

    @property
    def excess(self) -> float:
        return self.hits / self.of - self.chance if self.of else 0.0

    @property
    def surprise(self) -> float:
        """How many standard deviations it lies above chance."""
        variance = self.chance * (1 - self.chance)
        return self.excess * sqrt(self.of / variance) if variance and self.of >= _FEWEST else 0.0

    @property
    def telling(self) -> bool:
        least = 3 if self.source == Source.CALENDAR else 2 if self.of > 3 else 1
        return self.hits >= least and self.excess >= _TELLING[self.source]


@dataclass(frozen=True, slots=True)
class Past:
    """What the user did, oldest first, and how much of it is counted."""

    choices: Sequence[Choice]
    history: Sequence[Event]
    last_choices: int = 12
    last_meetings: int = 30

    def settings(self, situation: Situation) -> list[list[Setting]]:
        """The last picks, the last meetings, and those of each that have a similar title."""
        now, title = situation.now, situation.request.title
        events = self._events(situation)
        searched = reversed(events[-_SEARCHED * self.last_meetings :])
        meetings = [e for e in searched if not e.recurring and e.start < now and is_meeting(e)]
        picks = [(choice.request.title, choice.picked) for choice in reversed(self.choices)]
        recent = self.choices[-self.last_choices :]
        return [
            [Setting([choice.picked], choice.calendar, choice.proposed_at) for choice in recent],
            [Setting(meetings[: self.last_meetings], events, now)],
            [Setting(self._similar(title, picks), (), now)],
            [Setting(self._similar(title, [(e.title, e) for e in meetings]), (), now)],
        ]

    def _events(self, situation: Situation) -> list[Event]:
        """Up to tomorrow, by start. As far back as the calendar goes, it is the fresher."""
        tomorrow = situation.now + timedelta(days=1)
        fresh = sorted(
            (event for event in situation.calendar if event.start < tomorrow), key=_start
        )
        since = next((event.start for event in fresh if is_meeting(event)), tomorrow)
        older = self.history[: bisect_left(self.history, since, key=_start)]
        fresh = fresh[bisect_left(fresh, since, key=_start) :]
        # Some more than are searched, so that the oldest of those still have their neighbours.
        return [*older, *fresh][-(_SEARCHED + 1) * self.last_meetings :]

    def _similar(self, title: str, titled: Sequence[tuple[str, Span]]) -> list[Span]:
        """The first few that share a word with the title."""
        words = set(word_codes(title, ())) - {0}
        alike = (span for other, span in titled if not words.isdisjoint(word_codes(other, ())))
        return list(islice(alike, self.last_choices))


class Record:
    """Every trait, tested on some slots and on what the user did before."""

    def __init__(
        self,
        slots: Sequence[Span],
        situation: Situation,
        past: Past,
        zone: ZoneInfo,
        week: WorkingWeek,
        named: int,
    ) -> None:
        """The first `named` slots get a trait for their exact start."""
        self.named = named
        groups = [[Setting(slots, situation.calendar, situation.now)], *past.settings(situation)]
        self.slots, self.zone = slots, zone
        self.done = {
            source: [span for setting in group for span in setting.spans]
            for source, group in zip((Source.PICKS, Source.CALENDAR), groups[1:], strict=False)
        }
        self.facts = Facts.of([setting for group in groups for setting in group], zone, week)
        lengths = (self.facts.end - self.facts.start)[: len(slots)]
        self.traits = traits_for(self.facts.start[:named].tolist(), int(lengths.max()))
        self.topics = np.array([int(trait.topic) for trait in self.traits])
        holds = np.array([trait.holds(self.facts) for trait in self.traits])
        sizes = [sum(len(setting.spans) for setting in group) for group in groups]
        self.holds, *done = (holds[:, a:b] for a, b in pairwise(accumulate(sizes, initial=0)))
        self.chance = self.holds.mean(axis=1)
        self._tallies = [(each.sum(axis=1).tolist(), each.shape[1]) for each in done]

    def count(self, index: int, source: Source) -> Count:
        """Of the trait at that index, among picks or in the calendar."""
        trait, in_calendar = self.traits[index], source == Source.CALENDAR
        hits, of = self._tallies[in_calendar + 2 * (trait.topic == Topic.KIND_OF_MEETING)]
        if trait.topic == Topic.LENGTH or (in_calendar and not trait.past):
            return Count(source, 0, 0, 0.0)
        return Count(source, hits[index], of, float(self.chance[index]))


def _start(event: Event) -> datetime:
    return event.start
