"""Putting a request's options in order."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pliantd.learning.learner import Floats, Indices, Profile, Situation
from pliantd.learning.tradeoffs import Tradeoffs
from pliantd.model import Criterion, Option

# Among relaxations, the whole range of the user's taste is worth this much of the Choquet integral.
_TASTE_AMONG_RELAXED = 0.01
# An option that is `preferred` by this share of the most more than another wins against any taste.
_DECISIVE_PREFERENCE = 0.1


@dataclass(frozen=True, eq=False)
class Ranking:
    """Options, best first: by tier, then by score. Each array has one row for each of them."""

    situation: Situation
    profile: Profile
    tradeoffs: Tradeoffs
    options: tuple[Option, ...]
    features: Floats
    tiers: Indices  # exact before relaxed, and series with fewer clashes first
    wished: Floats  # the bonus for meeting "preferably ..." or "asap"
    given_up: Floats  # the penalty for what it relaxes
    scores: Floats  # features @ profile.weights + wished - given_up


def rank(
    options: Sequence[Option], situation: Situation, profile: Profile, tradeoffs: Tradeoffs
) -> Ranking:
    features = profile.describe(situation, options)
    taste = features @ profile.weights
    reach = max(float(np.ptp(taste)), 1.0)
    preferred = np.array([option.preferred for option in options])
    wished = preferred / (preferred.max() or 1) * reach / _DECISIVE_PREFERENCE
    relaxed = np.array([bool(option.relaxed) for option in options])
    given_up = np.zeros(len(options))
    values = tradeoffs.values([option for option in options if option.relaxed])
    given_up[relaxed] = (1 - values) * reach / _TASTE_AMONG_RELAXED
    clashes = np.array([clashes_of(option) for option in options])
    tiers = relaxed * (clashes.max() + 1) + clashes
    scores = taste + wished - given_up
    order = np.lexsort([-scores, tiers])
    return Ranking(
        situation,
        profile,
        tradeoffs,
        options=tuple(options[row] for row in order),
        features=features[order],
        tiers=tiers[order],
        wished=wished[order],
        given_up=given_up[order],
        scores=scores[order],
    )


def clashes_of(option: Option) -> int:
    return len(option.series.clashes) if option.series else 0


def given_up_by(option: Option) -> frozenset[Criterion]:
    return frozenset(relaxation.criterion for relaxation in option.relaxed)
