"""Everything that `like` and `dislike` can say, as weights on the features of Table 1."""

from collections.abc import Iterable
from datetime import datetime, timedelta
from itertools import product
from zoneinfo import ZoneInfo

import numpy as np

from pliantd.learning.advice import Advice
from pliantd.learning.learner import Floats
from pliantd.learning.paper.features import CLOSING, OPENING, PERIOD_EDGES
from pliantd.learning.paper.phrases import read_phrase
from pliantd.learning.paper.table import DAYS, LOCAL, PERIODS, TRAITS, Trait
from pliantd.learning.timeline import week_start
from pliantd.scheduling import Times

# The nearest that Table 1 comes to the default learner's tastes. It cannot express the others.
_PHRASES = {
    "back to back": "few short meeting blocks",
    "gaps between meetings": "many short meeting blocks",
    "focus time": "many long free blocks",
}
_STEP = 30
_LENGTHS = (30, 60, 120)  # short, medium, long


def stated_weights(advice: Iterable[Advice], zone: ZoneInfo, now: datetime) -> Floats:
    weights = np.zeros(len(TRAITS))
    for each in advice:
        if each.times is not None:
            weights += each.sign * _nearest_to(each.times, zone, now)
        if each.table is not None:
            weights += each.sign * each.table
        if each.taste in _PHRASES:
            weights += each.sign * _weights_of(_PHRASES[each.taste])
    return weights.round(3)  # so that no rounding error becomes a pair


def _weights_of(phrase: str) -> Floats:
    weights = read_phrase(phrase)
    assert weights is not None
    return weights


def _nearest_to(times: Times, zone: ZoneInfo, now: datetime) -> Floats:
    """A wish as effects of day, period and length, and what is left for each day's periods."""
    monday = week_start(now, zone)
    minutes = range(OPENING, CLOSING, _STEP)
    grid = product(range(len(DAYS)), minutes)
    starts = np.array([(monday + timedelta(day, minutes=at)).timestamp() for day, at in grid])
    holds = np.array([times.mask(starts, starts + 60 * length, zone) for length in _LENGTHS])

    by_start = holds.any(axis=0).reshape(len(DAYS), -1)
    periods = np.split(by_start, np.searchsorted(minutes, PERIOD_EDGES[1:-1]), axis=1)
    cells = np.column_stack([period.mean(axis=1) for period in periods])
    cells -= cells.mean()
    by_day, by_period, by_length = cells.mean(axis=1), cells.mean(axis=0), holds.any(axis=1)

    weights = np.zeros(len(TRAITS))
    weights[: len(LOCAL)] = np.concatenate([by_day, by_period, by_length - by_length.mean()])
    left = cells - by_day[:, None] - by_period
    for (day, period), weight in zip(product(DAYS, PERIODS), left.flat, strict=True):
        weights += weight * _weights_of(Trait(day=day, period=period).words)
    return weights
