"""Simulated people. Their tastes share no code with the learner, nor its features."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Self

import numpy as np

from pliantd.learning.learner import Flags, Floats, Indices
from pliantd.model import Span

FIRST_MONDAY = datetime(2027, 1, 4, tzinfo=UTC)
CELL = timedelta(minutes=15)
CELLS = 96  # in a day
OPENING, CLOSING = 9 * 4, 17 * 4
KINDS = (("1:1", 2), ("Design review", 4), ("Customer call", 2), ("Interview", 4), ("Planning", 6))
TASTES = ("time", "lunch", "neighbours", "focus", "load", "days", "kinds", "sooner", "round")

_STRENGTHS = np.array([1.0, 1.0, 0.6, 0.6, 0.6, 0.5, 0.7, 0.6, 0.15])
_SHARE_WITH = np.array([0.9, 0.8, 0.75, 0.6, 0.6, 0.6, 0.5, 0.5, 0.4])


def cell_of(moment: datetime) -> int:
    return (moment - FIRST_MONDAY) // CELL


def occupancy(spans: Iterable[Span], days: int) -> Flags:
    """Which quarter hours since FIRST_MONDAY are taken."""
    busy = np.zeros(days * CELLS, bool)
    for span in spans:
        busy[cell_of(span.start) : cell_of(span.end)] = True
    return busy


@dataclass(frozen=True, eq=False)
class Person:
    strengths: Floats  # of each of TASTES
    favourite: float  # hour
    tolerance: float  # hours
    not_before: float
    lunch: int  # its first cell
    likes_back_to_back: bool
    focus_cells: int  # the shortest stretch that is of use
    most_cells: int  # of meetings in a day; 0 for one who would rather fill some days
    half_days: Floats
    kind_hours: Floats
    noise: float  # of a pick, as a share of the spread of utilities
    patience: float  # the regret beyond which they place a meeting by hand

    @classmethod
    def random(cls, rng: np.random.Generator) -> Self:
        has = rng.random(len(TASTES)) < _SHARE_WITH
        has[0] |= not has.any()
        return cls(
            strengths=has * _STRENGTHS * rng.lognormal(0, 0.5, len(TASTES)),
            favourite=rng.uniform(9, 16.5),
            tolerance=rng.uniform(0.8, 2.5),
            not_before=rng.choice([0, 0, 9.5, 10]),
            lunch=rng.choice([46, 48, 48, 48, 50, 52]),
            likes_back_to_back=rng.random() < 0.5,
            focus_cells=rng.choice([8, 12, 16]),
            most_cells=rng.choice([0, 8, 12, 16]),
            half_days=(rng.normal(0, 0.4, (7, 1)) - (rng.random((7, 2)) < 0.15)),
            kind_hours=rng.uniform(9, 16.5, len(KINDS)),
            noise=rng.uniform(0.05, 0.3),
            patience=rng.uniform(0.35, 0.9),
        )

    def utilities(self, starts: Indices, kind: int, busy: Flags, now: int) -> Floats:
        """Of a meeting of that kind at each of the starts, which are cells like `now`."""
        length = KINDS[kind][1]
        day, start = np.divmod(starts, CELLS)
        hour, end = start / 4, start + length
        days = busy.reshape(-1, CELLS)[day]
        cells, rows = np.arange(CELLS), np.arange(len(starts))
        booked = days | ((cells >= start[:, None]) & (cells < end[:, None]))
        touching = days[rows, start - 1].astype(float) + days[rows, end]
        load = booked.sum(axis=1)
        values = {
            "time": np.exp(-(((hour - self.favourite) / self.tolerance) ** 2) / 2)
            - 0.5 * (hour < self.not_before),
            "lunch": -1.0 * ((start < self.lunch + 4) & (end > self.lunch)),
            "neighbours": np.sqrt(touching) * (1 if self.likes_back_to_back else -1),
            "focus": (self._focus(booked) - self._focus(days)) / self.focus_cells,
            "load": -np.maximum(load - self.most_cells, 0) / 8
            if self.most_cells
            else np.tanh((load - length) / 8),
            "days": self.half_days[day % 7, (hour >= 12.5).astype(int)],
            "kinds": -np.minimum(np.abs(hour - self.kind_hours[kind]) / 3, 1.3),
            "sooner": -np.log1p((starts - now) / CELLS / 2),
            "round": 1.0 * (start % 4 == 0),
        }
        return self.strengths @ np.array([values[taste] for taste in TASTES], np.float64)

    def pick(self, utilities: Floats, shown: Indices, rng: np.random.Generator) -> int:
        """An index into `utilities`: one of `shown`, unless they are all poor."""
        if regret(utilities, shown) > self.patience:
            shown = np.arange(len(utilities))
        noise = rng.gumbel(0, self.noise * utilities.std(), len(shown))
        return int(shown[(utilities[shown] + noise).argmax()])

    def _focus(self, days: Flags) -> Indices:
        """For each day, the free working cells that lie in a stretch long enough to use."""
        working, cells = days[:, OPENING:CLOSING], np.arange(CLOSING - OPENING)
        last_busy = np.maximum.accumulate(np.where(working, cells, -1), axis=1)
        next_busy = np.minimum.accumulate(np.where(working, cells, len(cells))[:, ::-1], axis=1)
        usable: Indices = (next_busy[:, ::-1] - last_busy > self.focus_cells).sum(axis=1)
        return usable


def regret(utilities: Floats, shown: Indices) -> float:
    """Of the best shown: 0 for the person's best free slot, 1 for an average one."""
    best = utilities.max()
    return float((best - utilities[shown].max()) / max(best - utilities.mean(), 1e-9))
