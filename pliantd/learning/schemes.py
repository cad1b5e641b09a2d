"""The eight ways of choosing what to show in Table 2 of the 2005 paper.

Each names one more option, so that a caller can rule options out between calls.
"""

from collections.abc import Sequence

import numpy as np

from pliantd.learning.learner import Flags, Floats, Pool, Scheme

EPSILON = 0.2  # the paper gives no value


def _highest(values: Floats, allowed: Flags) -> int:
    return int(np.where(allowed, values, -np.inf).argmax())


def _any_highest(values: Floats, allowed: Flags, rng: np.random.Generator) -> int:
    """Ties are common among counts, and taking the first would favour Monday morning."""
    return _any(allowed & (values == values[allowed].max()), rng)


def _any(allowed: Flags, rng: np.random.Generator) -> int:
    indices = np.flatnonzero(allowed)
    return int(indices[rng.integers(len(indices))])


def best(pool: Pool, chosen: Sequence[int], allowed: Flags, rng: np.random.Generator) -> int:
    return _highest(pool.scores, allowed)


def random(pool: Pool, chosen: Sequence[int], allowed: Flags, rng: np.random.Generator) -> int:
    return _any(allowed, rng)


def greedy(pool: Pool, chosen: Sequence[int], allowed: Flags, rng: np.random.Generator) -> int:
    return (random if rng.random() < EPSILON else best)(pool, chosen, allowed, rng)


def diverse(pool: Pool, chosen: Sequence[int], allowed: Flags, rng: np.random.Generator) -> int:
    """The option furthest, in total, from those chosen."""
    distance = np.zeros(len(allowed))
    for index in chosen:
        distance += np.abs(pool.features - pool.features[index]).sum(axis=1)
    return _any_highest(distance, allowed, rng)


def novel(pool: Pool, chosen: Sequence[int], allowed: Flags, rng: np.random.Generator) -> int:
    """The option whose features were shown least. As the paper words it, it would be the most."""
    active = active_features(pool.features)
    shown = pool.seen + active[list(chosen)].sum(axis=0)
    return _any_highest(-(active @ shown), allowed, rng)


def active_features(features: Floats) -> Flags:
    return features > 0.5


def _with_best(scheme: Scheme) -> Scheme:
    def seeded(pool: Pool, chosen: Sequence[int], allowed: Flags, rng: np.random.Generator) -> int:
        return (scheme if chosen else best)(pool, chosen, allowed, rng)

    return seeded


SCHEMES: dict[str, Scheme] = {
    "best-n": best,
    "epsilon-greedy": greedy,
    "random": random,
    "random+best": _with_best(random),
    "max-diversity": diverse,
    "max-diversity+best": _with_best(diverse),
    "max-novelty": novel,
    "max-novelty+best": _with_best(novel),
}
