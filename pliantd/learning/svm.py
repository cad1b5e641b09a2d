"""A ranking SVM with the squared hinge, solved by Newton's method.

It minimises (|w|² + Σ costᵢ·max(0, neededᵢ - pairᵢ·w)²) / 2. For a prior mean, a caller takes that
mean's margins off `needed`; for prior scales, it multiplies them into the columns. Read as a log
posterior, the objective also gives the evidence for a prior and the spread around the weights.
"""

from dataclasses import dataclass

import numpy as np

from pliantd.learning.learner import Floats

_MOST_STEPS = 40
_SHORTEST_STEP = 1e-3
_TOLERANCE = 1e-6


@dataclass(frozen=True, eq=False)
class Solution:
    weights: Floats
    objective: float
    support: Floats  # the pairs that fall short of their margin, each times the root of its cost

    @property
    def evidence(self) -> float:
        """The log probability of the pairs under the prior, by Laplace's approximation."""
        half_log_volume = np.log(np.linalg.cholesky(_gram(self.support)).diagonal()).sum()
        return float(-self.objective - half_log_volume)

    def errors(self, count: int, rng: np.random.Generator) -> Floats:
        """Rows drawn from N(0, H⁻¹), where H is the objective's Hessian."""
        pairs, width = self.support.shape
        prior = rng.standard_normal((width, count))
        noise = rng.standard_normal((pairs, count))
        return (prior - _ridge(self.support, self.support @ prior + noise)).T


def solve(pairs: Floats, needed: Floats, costs: Floats, start: Floats | None = None) -> Solution:
    """The large arrays keep the precision of `pairs`."""
    root = np.sqrt(costs, dtype=pairs.dtype)
    pairs, needed = pairs * root[:, None], (needed * root).astype(pairs.dtype)

    def objective(weights: Floats) -> float:
        short = np.maximum(needed - pairs @ weights, 0)
        return float(weights @ weights + short @ short) / 2

    weights = np.zeros(pairs.shape[1], pairs.dtype) if start is None else start
    for _ in range(_MOST_STEPS):
        # With the support fixed the problem is a ridge regression, so this step is often the last.
        support = pairs @ weights < needed
        target = _ridge(pairs[support], needed[support])
        if np.array_equal(support, pairs @ target < needed):
            weights = target
            break
        step, reached = 1.0, objective(weights)
        while step > _SHORTEST_STEP and objective(weights + step * (target - weights)) > reached:
            step /= 2
        weights = weights + step * (target - weights)
        if reached - objective(weights) <= _TOLERANCE * reached:
            break
    return Solution(weights, objective(weights), pairs[support])


def _gram(rows: Floats) -> Floats:
    """I + RRᵀ or I + RᵀR, whichever is smaller."""
    gram = rows @ rows.T if len(rows) < rows.shape[1] else rows.T @ rows
    return gram + np.eye(len(gram), dtype=gram.dtype)


def _ridge(rows: Floats, targets: Floats) -> Floats:
    if len(rows) < rows.shape[1]:
        return rows.T @ np.linalg.solve(_gram(rows), targets)
    return np.asarray(np.linalg.solve(_gram(rows), rows.T @ targets))
