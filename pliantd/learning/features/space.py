"""All of the default learner's features, side by side."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property
from typing import Self
from zoneinfo import ZoneInfo

import numpy as np

from pliantd.config import Settings
from pliantd.learning.advice import TASTES, Advice
from pliantd.learning.features import clock, habits, meals, placement
from pliantd.learning.features.terms import Scene, Term
from pliantd.learning.learner import Evidence, Floats, Situation
from pliantd.learning.paper import features as paper
from pliantd.learning.timeline import (
    DAY,
    WEEK,
    Ints,
    Timeline,
    minute_of,
    rows_of,
    word_codes,
    words_of,
)
from pliantd.learning.working_week import WorkingWeek
from pliantd.model import Option, Request

CORE = (*clock.TERMS, *placement.TERMS, *habits.TERMS, *meals.TERMS)
TABLE = tuple(Term(feature.name, feature.concept, 0.05) for feature in paper.FEATURES)
CORE_PART, TABLE_PART = slice(len(CORE)), slice(len(CORE), len(CORE) + len(TABLE))
KIND, STATED = "time of day for this kind of meeting", "stated"

_MOST_WORDS = 20
_LONG_AGO, _PLANNED = 8 * WEEK, 4 * WEEK  # how much of a calendar is read for habits


def core_columns(slots: Ints, scene: Scene) -> Floats:
    in_scene = (group.columns(slots, scene) for group in (placement, habits, meals))
    return np.hstack([clock.columns(slots), *in_scene])


@dataclass(frozen=True, eq=False)
class Space:
    """The features that do not depend on the choices: CORE, TABLE, and one for each advice."""

    zone: ZoneInfo
    week: WorkingWeek
    advice: tuple[Advice, ...]
    history: Timeline
    history_until: int  # up to which it is complete
    reads_habits: bool

    @classmethod
    def of(cls, settings: Settings, advice: tuple[Advice, ...], evidence: Evidence) -> Self:
        zone = settings.timezone
        history = Timeline.of(evidence.history, zone)
        until = min(minute_of(evidence.now, zone), int(history.rows[:, 0].max(initial=0)) + 1)
        week = WorkingWeek.of(settings, evidence.now)
        return cls(zone, week, advice, history, until, settings.learning.history)

    @cached_property
    def terms(self) -> tuple[Term, ...]:
        # The SVM starts from what was stated, so that it fades only where picks speak against it.
        stated = (Term(each.text, STATED, 0.5, 0.5 * each.sign) for each in self.advice)
        return (*CORE, *TABLE, *stated)

    def columns(self, situation: Situation, options: Sequence[Option]) -> Floats:
        slots = rows_of(options, self.zone)
        scene = self._scene(situation, slots)
        core = core_columns(slots, scene)
        table = paper.feature_changes(slots, scene.events.rows[scene.events.meeting]).astype(float)
        stated = [self._follows(each, options, core, table) for each in self.advice]
        return np.column_stack([core, table, *stated])

    def _scene(self, situation: Situation, slots: Ints) -> Scene:
        """The history up to the slots' first week, then the situation's own, fresher calendar."""
        now = minute_of(situation.now, self.zone)
        seam = min(int(slots.min()) // WEEK * WEEK, self.history_until)
        since, until = (
            situation.now + timedelta(minutes=minute - now)
            for minute in (max(seam, now - _LONG_AGO) - DAY, int(slots.max()) + _PLANNED)
        )
        present = Timeline.of([e for e in situation.calendar if since < e.start < until], self.zone)
        present = present.worded_by(self.history)  # a stored pick keeps no titles
        present.voice[:] *= self.reads_habits
        past = self.history[self.history.rows[:, 0] < seam]
        request = situation.request
        words = word_codes(request.title, tuple(person.name for person in request.people))
        return Scene(past + present[present.rows[:, 0] >= seam], now, words, self.week)

    def _follows(
        self, advice: Advice, options: Sequence[Option], core: Floats, table: Floats
    ) -> Floats:
        if advice.times is not None:
            starts, ends = np.array([option.instants for option in options]).T
            meets = advice.times.mask if advice.sign > 0 else advice.times.touches
            return meets(starts, ends, self.zone).astype(float)
        if advice.table is not None:
            return table @ advice.table
        weights = TASTES[advice.taste or ""]
        return core @ np.array([weights.get(term.name, 0) for term in CORE], np.float64)


@dataclass(frozen=True, slots=True)
class Kinds:
    """Time of day again for each of the commonest words in the user's requests."""

    words: tuple[str, ...]

    @classmethod
    def of(cls, requests: Iterable[Request]) -> Self:
        """From requests, newest first, so that a new word wins a tie."""
        counts = Counter(word for request in requests for word in _words(request))
        return cls(tuple(word for word, _ in counts.most_common(_MOST_WORDS)))

    @property
    def terms(self) -> tuple[Term, ...]:
        return tuple(
            Term(f'"{word}" near {hour:02.0f}:00', KIND, 0.4)
            for word in self.words
            for hour in clock.WIDE_HOURS
        )

    def appended(self, request: Request, general: Floats) -> Floats:
        """Rows of a Space, or differences between them, with these features after theirs."""
        words = _words(request)
        shares = np.array([word in words for word in self.words]) / np.sqrt(max(len(words), 1))
        by_time = general[:, None, : len(clock.WIDE_HOURS)]
        return np.hstack([general, (shares[:, None] * by_time).reshape(len(general), -1)])


def _words(request: Request) -> tuple[str, ...]:
    return words_of(request.title, [person.name for person in request.people])
