"""What the user's calendar says about their taste, before any pick."""

from collections.abc import Iterable

import numpy as np

from pliantd.learning import svm
from pliantd.learning.features import placement
from pliantd.learning.features.space import CORE, core_columns
from pliantd.learning.history import Decision
from pliantd.learning.learner import Floats

_MEANS = np.array([term.mean for term in CORE])
_SCALES = np.array([term.scale for term in CORE])
_LEAD = np.array([term.concept == placement.LEAD for term in CORE])
_COST = 1.0


def fit_calendar(decisions: Iterable[Decision]) -> Floats:
    """Weights for CORE."""
    blocks, costs = [], []
    for decision in decisions:
        rows = core_columns(decision.slots, decision.scene)
        blocks.append((rows[0] - rows[1:]) * (decision.dated | ~_LEAD))
        costs.append(np.full(len(rows) - 1, _COST * decision.weight / (len(rows) - 1)))
    if not blocks:
        return _MEANS
    pairs = np.vstack(blocks)
    solution = svm.solve(pairs * _SCALES, 1 - pairs @ _MEANS, np.concatenate(costs))
    return _MEANS + _SCALES * solution.weights
