"""Features that say how often the user's other meetings have been at a slot's time."""

import numpy as np

from pliantd.learning.features.terms import Scene, Term, as_long_as, bumps
from pliantd.learning.learner import Floats
from pliantd.learning.timeline import DAY, WEEK, Ints

USUAL_TIME, USUAL_SLOT, USUAL_DAY, SIMILAR = (
    "usual time",
    "usual weekly slot",
    "usual day",
    "similar meetings",
)

TERMS = (
    Term("a usual start time", USUAL_TIME, 0.08),
    Term("near a usual start time", USUAL_TIME, 0.1, 0.05),
    Term("a start time of the last weeks", USUAL_TIME, 0.06, 0.02),
    Term("a usual time for about this length", USUAL_TIME, 0.1, 0.08),
    Term("a usual time for this very length", USUAL_TIME, 0.1, 0.1),
    Term("a usual slot of the week", USUAL_SLOT, 0.07, 0.05),
    Term("near a usual slot of the week", USUAL_SLOT, 0.07, 0.05),
    Term("a usual slot of the week for this length", USUAL_SLOT, 0.07, 0.05),
    Term("a usual weekday", USUAL_DAY, 0.08, 0.05),
    Term("the time of similar meetings", SIMILAR, 0.1, 0.1),
    Term("near the time of similar meetings", SIMILAR, 0.2, 0.2),
    Term("the weekly slot of similar meetings", SIMILAR, 0.1, 0.1),
    Term("the weekday of similar meetings", SIMILAR, 0.1, 0.1),
)

_BIN = 15
_BINS = DAY // _BIN
_NEARBY = bumps(np.arange(_BINS, dtype=float), np.arange(_BINS, dtype=float), 45 / _BIN)
_MONTHS, _WEEKS = 20 * WEEK, 2 * WEEK


def columns(slots: Ints, scene: Scene) -> Floats:
    starts = scene.events.rows[:, 0]
    distance = np.abs(starts - scene.now)
    lasting = scene.events.voice * np.exp(-distance / _MONTHS)
    recent = scene.events.voice * np.exp(-distance / _WEEKS)
    as_long = as_long_as(slots, scene.events.rows)
    likeness = _likeness(scene)
    cells = starts % WEEK // _BIN
    day, time = np.divmod(slots[:, 0] % WEEK // _BIN, _BINS)

    def tally(weights: Floats) -> Floats:
        return np.bincount(cells, weights, 7 * _BINS).reshape(7, _BINS).astype(float)

    usual, latest = tally(lasting), tally(recent)
    of_length, of_kind = tally(lasting * as_long), tally(lasting * likeness**2)

    def at_time(counts: Floats) -> Floats:
        return _lift(counts.sum(0)[time], counts.sum() / 18)

    def near_time(counts: Floats) -> Floats:
        return _lift((counts.sum(0) @ _NEARBY)[time], counts.sum() / 5)

    def at_slot(counts: Floats) -> Floats:
        return _lift(counts[day, time], counts.sum(0)[time] / 5)

    def on_day(counts: Floats) -> Floats:
        return _lift(counts.sum(1)[day], counts.sum() / 5)

    nearby = usual @ _NEARBY
    return np.column_stack(
        [
            at_time(usual),
            near_time(usual),
            at_time(latest),
            at_time(of_length),
            at_time(tally(2 * lasting * as_long**12)),
            at_slot(usual),
            at_slot(nearby),
            at_slot(of_length),
            on_day(usual),
            at_time(of_kind),
            near_time(tally(lasting * likeness)),
            at_slot(of_kind),
            on_day(of_kind),
        ]
    )


def _lift(found: Floats, expected: Floats | float) -> Floats:
    """The log of how much more often than by chance, drawn towards 0 while counts are small."""
    slack = 1 + 0.1 * expected
    return np.log((found + slack) / (expected + slack))


def _likeness(scene: Scene) -> Floats:
    """For each event, how much of the meeting's title and people it shares, rare words most."""
    words = np.array([code for code in scene.words if code], np.uint32)
    shared = (scene.events.words[:, :, None] == words).any(axis=1)
    uses = shared.sum(axis=0)
    rarity = np.log((len(shared) + 1) / (uses + 1)) * (uses > 0)
    likeness: Floats = shared @ rarity / max(rarity.sum(), 1)
    return likeness
