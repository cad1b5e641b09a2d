"""A calendar as decisions: each one-off meeting beat the slots of its week that were free then."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from zoneinfo import ZoneInfo

import numpy as np

from pliantd.learning.features.terms import Scene
from pliantd.learning.learner import Flags, Floats
from pliantd.learning.timeline import WEEK, Ints, Timeline, minute_of
from pliantd.learning.working_week import WorkingWeek
from pliantd.model import Event

_MOST_DECISIONS = 600
_RIVALS = 24
# A meeting counts half once it is both this old and this many have been made since.
_HALF_LIFE, _HALF_LIFE_DECISIONS = 26 * WEEK, 100
_IMPORT_SIZE = 6  # this many meetings made in one minute were copied in, not arranged


@dataclass(frozen=True, slots=True)
class Decision:
    slots: Ints  # the one taken, then its rivals
    scene: Scene
    rest_of_week: Ints  # its other meetings, made earlier or later
    dated: bool  # whether `scene.now` is when the meeting was made, or only the start of its week
    weight: float


def replay(
    events: Sequence[Event], week: WorkingWeek, zone: ZoneInfo, now: datetime, rivals: int = _RIVALS
) -> Iterator[Decision]:
    """The newest decisions, each against a sample of the slots that were open to it."""
    timeline = Timeline.of(events, zone)
    made, dated = creation_order(events, timeline.rows, zone)
    one_off = np.array([not event.recurring for event in events], bool)
    decided = np.flatnonzero(one_off & (timeline.voice > 0))
    newest = decided[np.argsort(-made[decided], kind="stable")][:_MOST_DECISIONS]
    today = minute_of(now, zone)
    rng = np.random.default_rng(0)
    weeks = np.where(timeline.meeting, timeline.rows[:, 0] // WEEK, -1)
    for later, index in enumerate(newest):
        start, end = timeline.rows[index]
        monday = start // WEEK * WEEK
        scene = Scene(
            timeline[made < made[index]], int(made[index]), tuple(timeline.words[index]), week
        )
        rows = scene.events.rows
        busy = rows[(rows[:, 1] > monday) & (rows[:, 0] < monday + WEEK)]
        # Rivals share its offset from the grid, or a start at 10:05 would seem the attraction.
        free = week.free_slots(monday, end - start, busy, offset=(start - monday) % week.step)
        free = free[(free[:, 0] >= scene.now) & (free[:, 0] != start)]
        if len(free) and week.allows(start, end):
            sample = free[rng.permutation(len(free))[:rivals]]
            fading = 0.5 ** min(max(today - start, 0) / _HALF_LIFE, later / _HALF_LIFE_DECISIONS)
            rest = timeline.rows[(weeks == weeks[index]) & (made != made[index])]
            slots = np.vstack([timeline.rows[index], sample])
            yield Decision(slots, scene, rest, dated[index], fading * timeline.voice[index])


def creation_order(
    events: Sequence[Event], rows: Ints, zone: ZoneInfo, seed: int = 0
) -> tuple[Floats, Flags]:
    """The minute at which each event entered the calendar, and whether that is known.

    Where it is not, a series or time away was there weeks before, and the week's other meetings
    came in a seeded shuffle just as it began.
    """
    starts = rows[:, 0]
    created = np.array([minute_of(e.created or e.end, zone) for e in events], np.int64)
    standing = np.array([event.recurring or event.all_day for event in events], bool)
    together = Counter(created[~standing].tolist())
    imported = np.array([together[minute] >= _IMPORT_SIZE for minute in created.tolist()], bool)
    dated = (created < starts) & ~imported
    shuffle = np.random.default_rng(seed).random(len(events))
    guessed = starts // WEEK * WEEK - 4 * WEEK * standing - 1
    return np.where(dated, created, guessed) + shuffle, dated
