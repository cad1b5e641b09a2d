"""Putting a request's options in order."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pliantd.learning.learner import Floats, Indices, Profile, Situation
from pliantd.learning.tradeoffs import Tradeoffs
from pliantd.model import Option

# Among relaxations, the whole range of the user's taste is worth this much of the Choquet integral.
_TASTE_AMONG_RELAXED = 0.01
# An option that is this much more `preferred` than another wins, whatever the user's taste.
_DECISIVE_PREFERENCE = 0.25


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
    wished = np.array([option.preferred for option in options]) * reach / _DECISIVE_PREFERENCE
    relaxed = np.array([bool(option.relaxed) for option in options])
    given_up = np.zeros(len(options))
    values = tradeoffs.values([option for option in options if option.relaxed])
    given_up[relaxed] = (1 - values) * reach / _TASTE_AMONG_RELAXED
    clashes = np.array([len(option.series.clashes) if option.series else 0 for option in options])
    tiers = relaxed * (clashes.max() + 1) + clashes
    scores = taste + wished - given_up
    order = np.lexsort([-scores, tiers])
    columns = (column[order] for column in (features, tiers, wished, given_up, scores))
    return Ranking(situation, profile, tradeoffs, tuple(options[i] for i in order), *columns)
