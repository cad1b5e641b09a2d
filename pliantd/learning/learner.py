"""What a learner is given, and what it gives back. Higher scores are better throughout."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Literal, Protocol

import numpy as np
from numpy.typing import NDArray

from pliantd.model import Choice, Event, Option, Request

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Indices = NDArray[np.intp]


@dataclass(frozen=True, slots=True)
class Situation:
    """All that is known when options are scored, apart from the options."""

    request: Request
    calendar: Sequence[Event]
    now: datetime


@dataclass(frozen=True, slots=True)
class Evidence:
    history: Sequence[Event]  # the user's busy times, past and planned, by start
    choices: Sequence[Choice]  # oldest first
    now: datetime  # when the newest of it was given


@dataclass(frozen=True, slots=True)
class Feature:
    name: str  # "starts around 10:00"
    concept: str  # what it is about, with its kin: "time of day"


@dataclass(frozen=True, eq=False)
class Pairs:
    """Training pairs: row i says that `differences[i]` (picked less rejected) should score 1."""

    differences: Floats
    keys: tuple[str, ...]  # of the Choice that each row came from


@dataclass(frozen=True, eq=False)
class Profile:
    """A fitted linear model. An option's score is its row of `describe` times `weights`."""

    features: tuple[Feature, ...]
    describe: Callable[[Situation, Sequence[Option]], Floats]  # a row an option
    stated: Floats  # weights from `like` and `dislike` alone
    learned: Floats
    alpha: float  # the share of `stated`
    pairs: Pairs  # those from choices
    seen: Floats  # for each feature, how many of the options shown so far had it
    doubts: Floats  # each row is a plausible error of `weights`; no rows if that is not known
    usual: Floats  # `learned` as it would be with neither calendar nor picks
    before_picks: Floats  # and with the calendar, but no picks

    @cached_property
    def weights(self) -> Floats:
        return self.alpha * self.stated + (1 - self.alpha) * self.learned

    @cached_property
    def margins(self) -> Floats:
        """By how much the SVM orders each pair rightly. Up to 1, it is a support vector."""
        return self.pairs.differences @ self.learned


class Learner(Protocol):
    """Made from Settings, with a ConfigError for a `like` or `dislike` that it cannot read."""

    def fit(self, evidence: Evidence) -> Profile: ...


# Why an option was shown: as the best, as the best of the rest, or in spite of its score.
Role = Literal["best", "next best", "exploring"]


@dataclass(frozen=True, eq=False)
class Pool:
    """The options that a selection scheme chooses among, one row each."""

    features: Floats
    scores: Floats
    seen: Floats  # as in Profile
    doubts: Floats

    @cached_property
    def plausible_scores(self) -> Floats:
        """A column for each doubt."""
        return self.scores[:, None] + self.features @ self.doubts.T


# The next option to show, given those chosen so far and those still allowed (at least one is).
Scheme = Callable[[Pool, Sequence[int], Flags, np.random.Generator], int]


def stated_share(picks: int) -> float:
    """The 2006 paper's α: how much what the user stated still counts against what was learned."""
    return 5 / (5 + picks)
