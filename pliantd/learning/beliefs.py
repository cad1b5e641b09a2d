"""The ranking SVM on the user's picks, under each account of who they are and when they changed.

People differ in which features matter, and tastes change at a stroke. So the same SVM is solved
under a few priors, and again on only the latest picks. The evidence for each says how much it
counts.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from pliantd.learning import svm
from pliantd.learning.learner import Floats, Indices

# The numbers of picks since a shift that are tried. One odd pick is no shift.
_SINCE_SHIFT = (2, 3, 5, 8, 13, 21, 34)
_SHIFT_CHANCE = 0.025  # at each pick
_KEPT = 0.25  # how much of the former taste a shift leaves
_STALE_CHANCE = 0.02  # that the calendar's taste was already out of date at the first pick
_STRETCH = 0.4  # a prior's mean is often right in direction and wrong in size
_NEGLIGIBLE = 0.02
_HEDGE = 0.5


@dataclass(frozen=True, eq=False)
class Prior:
    mean: Floats
    scales: Floats
    log_odds: float = 0.0

    def standardised(self, pairs: Floats) -> Floats:
        return np.column_stack([pairs * self.scales, pairs @ self.mean * _STRETCH])

    def restored(self, standard: Floats) -> Floats:
        """A departure from the mean, from one in the columns of `standardised`."""
        return standard[..., :-1] * self.scales + standard[..., -1:] * self.mean * _STRETCH


@dataclass(frozen=True, eq=False)
class Picks:
    pairs: Floats
    costs: Floats
    ages: Indices  # for each pair, how many picks came after its own

    def fit(self, prior: Prior, which: slice, start: Floats | None = None) -> svm.Solution:
        pairs = self.pairs[which]
        return svm.solve(
            prior.standardised(pairs), 1 - pairs @ prior.mean, self.costs[which], start
        )


@dataclass(frozen=True, eq=False)
class _Account:
    prior: Prior
    solution: svm.Solution
    log_odds: float
    before_picks: Floats

    @property
    def weights(self) -> Floats:
        return self.prior.mean + self.prior.restored(self.solution.weights)


@dataclass(frozen=True, eq=False)
class Belief:
    weights: Floats
    before_picks: Floats
    doubts: Floats


def believe(
    picks: Picks, priors: Sequence[Prior], afresh: Prior, doubts: int, rng: np.random.Generator
) -> Belief:
    """Only the first prior's taste can shift, and `afresh` is what is left when it does."""
    accounts = []
    for prior in priors:
        solution = picks.fit(prior, slice(None))
        accounts.append(_Account(prior, solution, prior.log_odds + solution.evidence, prior.mean))
    accounts += _shifts(picks, accounts[0], afresh)

    log_odds = np.array([account.log_odds for account in accounts])
    shares = np.exp(log_odds - log_odds.max())
    shares[shares < _NEGLIGIBLE] = 0
    shares /= shares.sum()
    weights = shares @ [account.weights for account in accounts]
    # Unlikely accounts get more than their share, so that a candidate puts them to the test.
    hedged = (shares**_HEDGE).cumsum()
    draws = np.diff(np.round(hedged / hedged[-1] * doubts).astype(int), prepend=0)
    errors = [
        account.weights - weights + account.prior.restored(account.solution.errors(count, rng))
        for account, count in zip(accounts, draws, strict=True)
        if count
    ]
    before_picks = shares @ [account.before_picks for account in accounts]
    return Belief(weights, before_picks, np.vstack(errors))


def _shifts(picks: Picks, steady: _Account, afresh: Prior) -> Iterator[_Account]:
    """Accounts in which the `steady` one held until some picks ago, and then changed."""
    total = int(picks.ages.max(initial=-1)) + 1
    if total < _SINCE_SHIFT[0]:
        return
    counts = [count for count in _SINCE_SHIFT if count < total]
    chances = _SHIFT_CHANCE * np.diff(counts, prepend=1)
    earlier = steady.solution
    for count, chance in [*zip(counts, chances, strict=True), (total, _STALE_CHANCE)]:
        cut = int((picks.ages >= count).sum())
        earlier = picks.fit(steady.prior, slice(cut), earlier.weights)
        log_odds = steady.prior.log_odds + np.log(chance) + earlier.evidence
        former = steady.prior.mean + steady.prior.restored(earlier.weights)
        prior = Prior(afresh.mean + _KEPT * (former - afresh.mean), afresh.scales)
        later = picks.fit(prior, slice(cut, None))
        origin = afresh.mean + _KEPT * (steady.prior.mean - afresh.mean)
        yield _Account(prior, later, log_odds + later.evidence, origin)
