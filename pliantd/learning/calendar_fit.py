"""The ranking SVM on a calendar's meetings, around what other people's calendars have in common."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from pliantd.learning import svm
from pliantd.learning.features import clock, habits, placement
from pliantd.learning.features.space import CORE
from pliantd.learning.learner import Floats

SINGLE: type = np.float32  # a year's pairs are the daemon's peak of memory
MEANS: Floats = np.array([term.mean for term in CORE])

# Fitted to eight real calendars together. Their owners bunch meetings and keep to their habits.
_TYPICAL = {
    "on the hour": 0.11,
    "over 12:00-13:00": -0.25,
    "over 13:00-14:00": -0.07,
    "back to back": -0.06,
    "right after a meeting": 0.04,
    "right before a meeting": 0.04,
    "a short break from a meeting": 0.03,
    "close to other meetings": 0.19,
    "next to a meeting of this length": 0.01,
    "fits an odd gap before a meeting": 0.43,
    "in a long run of meetings": -0.01,
    "on a day that gets very full": -0.04,
    "on a day with meetings of this length": 0.09,
    "on an empty day": -0.09,
    "in an empty half-day": 0.04,
    "uses up focus time": -0.04,
    "shortens the day's longest free block": 0.02,
    "near a usual start time": 0.17,
    "a start time of the last weeks": 0.08,
    "a usual time for about this length": 0.13,
    "a usual time for this very length": 0.12,
    "a usual slot of the week": 0.02,
    "near a usual slot of the week": 0.07,
    "a usual slot of the week for this length": 0.15,
    "near a usual slot of the week for this length": 0.17,
    "a usual weekday": -0.05,
}
# Real calendars are noisy in these, and the habit features say much the same with few weights.
_NOISY_CLOCK = {clock.TIME_OF_DAY, clock.LENGTH_TIME, clock.WEEKDAY, clock.HALF_DAY}
_NOISY = _NOISY_CLOCK | {placement.FOCUS, placement.LOAD, placement.DAY_SHAPE}
# Calendars differ widely in these, and show it plainly. A few picks would only add noise.
_TELLING = {habits.REPEAT: 16.0, placement.TOGETHER: 12.0}
_WIDTHS = dict.fromkeys(_NOISY, 0.4) | _TELLING
SCALES: Floats = np.array([term.scale * _WIDTHS.get(term.concept, 1) for term in CORE])

_COST = 2.2  # of all the pairs of one meeting together
_ROUNDS = 3
_SHARPNESS = 4.0  # log odds for each margin of lead
_UNTYPICAL = 0.8  # how far a calendar may lie from typical, in lengths of _TO_TYPICAL
_WIDENING = 4.0  # the evidence alone would leave a strong taste too weak


def _to_typical() -> Floats:
    weights = {t.name: t.mean * (0.45 if t.concept in _NOISY_CLOCK else 1) for t in CORE}
    return np.asarray([*(weights | _TYPICAL).values()] - MEANS)


_TO_TYPICAL = _to_typical()
# The last column moves all weights together, so that a calendar soon shows if it is not typical.
_, _CONCEPTS = np.unique([*(term.concept for term in CORE), "typical"], return_inverse=True)


def fit_calendar(blocks: Sequence[NDArray[np.float32]], weights: Floats) -> Floats:
    """Weights for CORE, from each meeting's pairs and how much that meeting counts."""
    sizes = np.array([len(block) for block in blocks])
    basis: Floats = np.column_stack([np.diag(SCALES), _UNTYPICAL * _TO_TYPICAL]).astype(SINGLE)
    typical: Floats = (MEANS + _TO_TYPICAL).astype(SINGLE)
    pairs: Floats = np.vstack([block @ basis for block in blocks])
    needed = 1 - np.concatenate([block @ typical for block in blocks])
    costs = np.repeat(_COST * weights / sizes, sizes)
    widths: Floats = np.ones(len(_CONCEPTS), SINGLE)
    solution = svm.solve(pairs, needed, costs)
    for _ in range(_ROUNDS):
        trust = _trust(1 - needed + pairs @ solution.weights, sizes)
        growth = _widths(solution, widths) / widths
        start = solution.weights / growth
        del solution  # its support is nearly as large as the pairs
        widths *= growth
        pairs *= growth
        solution = svm.solve(pairs, needed, costs * trust, start)
    return np.asarray(typical + basis @ (widths * solution.weights), np.float64)


def _trust(margins: Floats, sizes: NDArray[np.intp]) -> Floats:
    """How much each pair should count, given how well the last fit ordered them."""

    def by_meeting(values: Floats) -> Floats:
        return np.repeat(np.add.reduceat(values, sizes.cumsum() - sizes) / sizes, sizes)

    margins = margins.clip(-5, 5)
    # Many meetings were placed by someone else. Trust each by how much likelier the user is to
    # have taken its slot than chance is.
    choices = np.repeat(sizes + 1, sizes)
    odds = choices / (1 + (choices - 1) * by_meeting(np.exp(-_SHARPNESS * margins)))
    # Only the top of a ranking is ever shown, so the close rivals matter most.
    closeness = np.exp(np.maximum(1 - margins, 0))
    return np.asarray(odds / (odds + 1) * closeness / by_meeting(closeness))


def _widths(solution: svm.Solution, widths: Floats) -> Floats:
    """A wider prior for the concepts that this person minds, and a narrower one for the rest.

    This is MacKay's update, with one more weight of the usual size in each concept.
    """
    sizes = np.bincount(_CONCEPTS, (widths * solution.weights) ** 2)
    variances = (1 + _WIDENING * sizes) / (1 + np.bincount(_CONCEPTS, solution.determined))
    return np.sqrt(variances, dtype=SINGLE)[_CONCEPTS]
