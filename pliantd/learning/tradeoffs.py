"""What to give up when there is no room: the 2006 paper's Choquet integral over six criteria."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from pliantd.learning import svm
from pliantd.learning.learner import Floats, stated_share
from pliantd.model import CRITERIA, Choice, Criterion, Option

_FIRST, _SECOND = np.array([*combinations(range(len(CRITERIA)), 2)]).T
_MOST_CHOICES = 60
_HALF_LIFE = 15  # choices
# In margins: what giving up everything loses at first, and how far one weight may be from that.
_TOTAL, _SCALE, _PAIR_SCALE = 5.0, 4.0, 1.0


@dataclass(frozen=True, eq=False)
class Tradeoffs:
    weights: Floats  # of each criterion, then of each pair's minimum; monotone, with a sum of 1
    picks: int  # how many choices involved a relaxation

    def values(self, options: Sequence[Option]) -> Floats:
        """1 for an exact option, less for one that gives something up."""
        return _terms(options) @ self.weights

    @property
    def importance(self) -> dict[Criterion, float]:
        """Each criterion's Shapley value."""
        alone, together = np.split(self.weights, [len(CRITERIA)])
        return dict(zip(CRITERIA, (alone + _by_criterion(together) / 2).tolist(), strict=True))


def fit_tradeoffs(importance: Sequence[Criterion], choices: Sequence[Choice]) -> Tradeoffs:
    stated = _TOTAL * _centroid(importance)
    relaxed = [c for c in choices if c.picked.relaxed and c.rejected][-_MOST_CHOICES:]
    if not relaxed:
        return Tradeoffs(stated / _TOTAL, 0)
    blocks = [_terms([choice.picked]) - _terms(choice.rejected) for choice in relaxed]
    ages = np.repeat(np.arange(len(blocks))[::-1], [len(block) for block in blocks])
    pairs = np.vstack(blocks)
    # A pair that is better or worse in every way was settled by something else, such as its time.
    traded = (pairs > 0).any(axis=1) & (pairs < 0).any(axis=1)
    pairs, costs = pairs[traded], 0.5 ** (ages[traded] / _HALF_LIFE)
    scales = np.repeat([_SCALE, _PAIR_SCALE], [len(CRITERIA), len(_FIRST)])
    learned = stated + scales * svm.solve(pairs * scales, 1 - pairs @ stated, costs).weights
    alpha = stated_share(len(relaxed))
    weights = _monotone(alpha * stated + (1 - alpha) * learned)
    return Tradeoffs(weights / weights.sum(), len(relaxed))


def _terms(options: Sequence[Option]) -> Floats:
    utilities = np.ones((len(options), len(CRITERIA)))
    for row, option in zip(utilities, options, strict=True):
        for relaxation in option.relaxed:
            row[CRITERIA.index(relaxation.criterion)] *= relaxation.utility
    return np.hstack([utilities, np.minimum(utilities[:, _FIRST], utilities[:, _SECOND])])


def _centroid(importance: Sequence[Criterion]) -> Floats:
    """Rank-order centroid weights. Criteria that were left out follow in their usual order."""
    order = list(dict.fromkeys([*importance, *CRITERIA]))
    by_rank = np.cumsum(1 / np.arange(len(order), 0, -1))[::-1] / len(order)
    return np.concatenate([by_rank[[order.index(c) for c in CRITERIA]], np.zeros(len(_FIRST))])


def _by_criterion(together: Floats) -> Floats:
    one_hot = np.eye(len(CRITERIA))
    return together @ (one_hot[_FIRST] + one_hot[_SECOND])


def _monotone(weights: Floats) -> Floats:
    """Raise single weights until giving up more always scores less: aᵢ + Σⱼ min(0, aᵢⱼ) > 0."""
    alone, together = np.split(weights, [len(CRITERIA)])
    floor = 0.01 * _TOTAL - _by_criterion(np.minimum(together, 0))
    return np.concatenate([np.maximum(alone, floor), together])
