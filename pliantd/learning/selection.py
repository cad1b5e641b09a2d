"""Choosing which few options to show."""

from collections.abc import Sequence

import numpy as np

from pliantd.learning import schemes
from pliantd.learning.learner import Flags, Floats, Pool, Role, Scheme
from pliantd.learning.ranking import Ranking, given_up_by
from pliantd.model import Span

_PICK_NOISE = 0.3  # in margins: options this close are both picked now and then


def best_set(pool: Pool, chosen: Sequence[int], allowed: Flags, rng: np.random.Generator) -> int:
    """The best, and after it whichever most raises the expected utility of the user's pick."""
    if not chosen or not len(pool.doubts):
        return schemes.best(pool, chosen, allowed, rng)
    rows = np.flatnonzero(allowed)
    so_far = np.logaddexp.reduce(pool.plausible_scores[list(chosen)] / _PICK_NOISE, axis=0)
    leads = (pool.plausible_scores[rows] / _PICK_NOISE - so_far).clip(-500, 500)
    gains = np.log1p(np.exp(leads)).mean(axis=1)
    return int(rows[gains.argmax()])


SCHEMES: dict[str, Scheme] = {"best-set": best_set, **schemes.SCHEMES}


def select(
    ranking: Ranking,
    scheme: Scheme,
    count: int,
    *,
    avoid: Sequence[Span],
    exclude: Sequence[Span],
    rng: np.random.Generator,
) -> dict[int, Role]:
    """Up to `count` rows of the ranking without overlaps, best first, and why each is shown."""
    shelf = _Shelf(ranking, count, avoid, exclude)
    greedy = shelf.fill(schemes.best, rng)
    shown = sorted(greedy if scheme is schemes.best else shelf.fill(scheme, rng))

    def role(row: int) -> Role:
        return "best" if row == min(greedy) else "next best" if row <= max(greedy) else "exploring"

    return {row: role(row) for row in shown}


class _Shelf:
    """The rules that hold whatever the scheme."""

    def __init__(
        self, ranking: Ranking, count: int, avoid: Sequence[Span], exclude: Sequence[Span]
    ) -> None:
        profile = ranking.profile
        self.pool = Pool(ranking.features, ranking.scores, profile.seen, profile.doubts)
        self.count, self.tiers = count, ranking.tiers
        self.starts, self.ends = np.array([option.instants for option in ranking.options]).T
        self.open, self.avoided = self._clear_of(exclude), ~self._clear_of(avoid)
        # Options that give up the same things share a number; exact ones have 0.
        kinds: dict[frozenset[str], int] = {frozenset(): 0}
        given_up = map(given_up_by, ranking.options)
        self.kinds = np.array([kinds.setdefault(kind, len(kinds)) for kind in given_up])

    def fill(self, scheme: Scheme, rng: np.random.Generator) -> list[int]:
        chosen: list[int] = []
        left = self.open.copy()
        while left.any() and len(chosen) < self.count:
            allowed = self._narrow(left, self.kinds == 0)
            if self.kinds[allowed].any():
                # A pick can only teach a trade-off between the kinds that it was offered.
                allowed = self._narrow(allowed, ~np.isin(self.kinds, self.kinds[chosen]))
            allowed &= self.tiers == self.tiers[allowed].min()
            allowed = self._narrow(allowed, ~self.avoided)
            if chosen:
                allowed = self._leaving_room(allowed, self.count - len(chosen))
            row = scheme(self.pool, chosen, allowed, rng)
            chosen.append(row)
            left &= (self.ends <= self.starts[row]) | (self.starts >= self.ends[row])
        return chosen

    @staticmethod
    def _narrow(allowed: Flags, wanted: Flags) -> Flags:
        return allowed & wanted if (allowed & wanted).any() else allowed.copy()

    def _clear_of(self, spans: Sequence[Span]) -> Flags:
        starts, ends = np.array([span.instants for span in spans]).reshape(-1, 2).T
        apart = (self.ends[:, None] <= starts) | (self.starts[:, None] >= ends)
        return np.asarray(apart.all(axis=1))

    def _leaving_room(self, allowed: Flags, wanted: int) -> Flags:
        """Those that belong to a largest set without overlaps: 9:30 would spoil 9:00 and 10:00."""
        earliest = _packed_ends(self.starts[allowed], self.ends[allowed], wanted)
        latest = _packed_ends(-self.ends[allowed], -self.starts[allowed], wanted)
        before = np.searchsorted(earliest, self.starts, "right")
        after = np.searchsorted(latest, -self.ends, "right")
        fits: Flags = before + 1 + after >= len(earliest)
        return allowed & fits


def _packed_ends(starts: Floats, ends: Floats, most: int) -> list[float]:
    """The ends of up to `most` spans without overlaps, packed as early as can be."""
    packed = [float(ends.min())]
    while len(packed) < most and (later := starts >= packed[-1]).any():
        packed.append(float(ends[later].min()))
    return packed
