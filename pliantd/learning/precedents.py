"""What the meetings in the user's calendar say about their taste, before any pick."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pliantd.learning import svm
from pliantd.learning.features import clock, habits, placement
from pliantd.learning.features.space import CORE, TABLE, core_columns
from pliantd.learning.history import Decision
from pliantd.learning.learner import Floats
from pliantd.learning.paper.features import feature_changes
from pliantd.learning.timeline import WEEK, Ints

_MEANS: Floats = np.array([term.mean for term in CORE])
# Real calendars are noisy in these, and the habit features say much the same with few weights.
_NOISY = {clock.TIME_OF_DAY, clock.LENGTH_TIME, clock.WEEKDAY, clock.HALF_DAY}
_NOISY |= {placement.FOCUS, placement.LOAD, placement.DAY_SHAPE}
# Calendars differ widely in these, and show it plainly. A few picks would only add noise.
_TELLING = {habits.REPEAT: 16.0, placement.TOGETHER: 12.0}
_WIDTHS = dict.fromkeys(_NOISY, 0.4) | _TELLING
_SCALES: Floats = np.array([term.scale * _WIDTHS.get(term.concept, 1) for term in CORE])
_IS_LEAD = np.array([term.concept == placement.LEAD for term in CORE])

_SINGLE: type = np.float32  # a year's pairs are the daemon's peak of memory
_COST = 4.0  # of all the pairs of one meeting together
_ROUNDS = 3
_SHARPNESS = 4.0  # log odds for each margin of lead
TABLE_SCALE = 0.2
_TABLE_RIVALS = 8
_TABLE_GAIN = 1.5  # picks follow a taste more closely than a calendar does
_EVEN_ODDS = 1.5  # standard deviations of agreement at which a pattern is as likely as chance


@dataclass(frozen=True, slots=True)
class Precedent:
    """A meeting less each of its rivals, in the default features and in the paper's."""

    time: tuple[int, int]
    weight: float
    core: NDArray[np.float32]
    table: NDArray[np.int8]


@dataclass(frozen=True, slots=True)
class Verdict:
    """The weights that the precedents suggest, in each set of features."""

    core: Floats
    table: Floats
    strength: float  # how many fresh precedents they are worth

    @property
    def certainty(self) -> float:
        """From 0 with no precedents towards 1."""
        return self.strength / (self.strength + 50)


def precedents_of(decisions: Iterable[Decision]) -> list[Precedent]:
    found, slots, others = [], [], []
    for decision in decisions:
        rows = core_columns(decision.slots, decision.scene)
        pairs = (rows[0] - rows[1:]) * (decision.dated | ~_IS_LEAD)
        found.append((tuple(decision.slots[0].tolist()), decision.weight, pairs.astype(np.float32)))
        slots.append(_still_free(decision)[: 1 + _TABLE_RIVALS])
        others.append(decision.rest_of_week)
    if not found:
        return []
    # The paper's features are shares of the whole week, so they see it as it ended up.
    cases, sizes = np.arange(len(found)), [len(each) for each in slots]
    other_cases = cases.repeat([len(each) for each in others])
    changes = feature_changes(np.vstack(slots), np.vstack(others), cases.repeat(sizes), other_cases)
    tables = np.split(changes, np.cumsum(sizes)[:-1])
    return [Precedent(*each, rows[0] - rows[1:]) for each, rows in zip(found, tables, strict=True)]


def _still_free(decision: Decision) -> Ints:
    """The slot taken, and the rivals that no later meeting took."""
    slots, rest = decision.slots, decision.rest_of_week
    clear = ((slots[1:, 1:] <= rest[:, 0]) | (slots[1:, :1] >= rest[:, 1])).all(axis=1)
    return np.vstack([slots[0], slots[1:][clear]])


def weigh(precedents: Sequence[Precedent]) -> Verdict:
    if not precedents:
        return Verdict(_MEANS, np.zeros(len(TABLE)), 0.0)
    weights = np.array([precedent.weight for precedent in precedents])
    core = _fit_core([precedent.core for precedent in precedents], weights)
    sizes = np.array([len(precedent.table) for precedent in precedents])
    pairs: Floats = np.vstack([precedent.table for precedent in precedents], dtype=_SINGLE)
    pairs *= TABLE_SCALE
    table = svm.solve(pairs, np.ones(len(pairs)), np.repeat(_COST * weights / sizes.clip(1), sizes))
    # Shares of a week make its meetings agree by construction, so only other weeks count there.
    weeks = np.array([precedent.time[0] // WEEK for precedent in precedents])
    in_core = _credence(
        (each.core * _SCALES for each in precedents), weights, np.arange(len(weeks))
    )
    in_table = _credence((each.table for each in precedents), weights, weeks)
    return Verdict(
        _MEANS + in_core * (core - _MEANS),
        in_table * table.weights * TABLE_SCALE * _TABLE_GAIN,
        in_core * weights.sum(),
    )


def _credence(blocks: Iterable[NDArray[Any]], weights: Floats, groups: Ints) -> float:
    """How likely the meetings are to follow a pattern at all, rather than to lie where they fell.

    By chance, the lead of one meeting over its rivals says nothing of another's, so the sum of
    their products is about normal around 0.
    """
    leads = (
        np.array([block.sum(axis=0) / max(len(block), 1) for block in blocks]) * weights[:, None]
    )
    products = (leads @ leads.T)[groups[:, None] < groups]
    agreement = products.sum() / max(float(np.linalg.norm(products)), 1e-9)
    return float(1 + np.tanh(agreement - _EVEN_ODDS)) / 2


def _fit_core(blocks: Sequence[NDArray[np.float32]], weights: Floats) -> Floats:
    sizes = np.array([len(block) for block in blocks])
    pairs: Floats = np.vstack(blocks, dtype=_SINGLE)
    needed = 1 - pairs @ _MEANS.astype(_SINGLE)
    pairs *= _SCALES
    costs = np.repeat(_COST * weights / sizes, sizes)
    fitted = svm.solve(pairs, needed, costs).weights

    def by_meeting(values: Floats) -> Floats:
        return np.repeat(np.add.reduceat(values, sizes.cumsum() - sizes) / sizes, sizes)

    for _ in range(_ROUNDS):
        margins = (1 - needed + pairs @ fitted).clip(-5, 5)
        # Many meetings were placed by someone else. Trust each by how much likelier the user is
        # to have taken its slot than chance is.
        choices = np.repeat(sizes + 1, sizes)
        odds = choices / (1 + (choices - 1) * by_meeting(np.exp(-_SHARPNESS * margins)))
        # Only the top of a ranking is ever shown, so the close rivals matter most.
        closeness = np.exp(np.maximum(1 - margins, 0))
        trust = odds / (odds + 1) * closeness / by_meeting(closeness)
        fitted = svm.solve(pairs, needed, costs * trust, fitted).weights
    return _MEANS + _SCALES * fitted
