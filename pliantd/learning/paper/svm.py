"""The ranking SVM of the paper's section 4.2, and the pseudo-pairs of 4.3."""

import warnings

import numpy as np
from scipy.sparse import csr_array
from sklearn import config_context
from sklearn.exceptions import ConvergenceWarning
from sklearn.svm import LinearSVC

from pliantd.learning.learner import Floats

# The paper gives no costs. With these, the experiment comes close to its tables.
PICK_COST = 0.1
_STATED_COST = 0.4


def pseudo_pairs(stated: Floats) -> tuple[Floats, Floats]:
    """Pairs and their costs: for each stated feature, a schedule with it against one without."""
    named = np.flatnonzero(stated)
    return np.diag(np.sign(stated))[named], _STATED_COST * np.abs(stated[named])


def fit_ranking(differences: Floats | csr_array, costs: Floats) -> Floats:
    """Minimise ½ w·w + Σ costs[i] · max(0, 1 − w·differences[i])."""
    pairs = csr_array(differences, dtype=float, copy=True)
    count, width = pairs.shape
    if count == 0:
        return np.zeros(width)
    if count == 1:
        return fit_ranking(pairs[[0, 0]], np.repeat(costs / 2, 2))
    # A classifier needs two classes. With no intercept, a mirrored pair is the same constraint.
    labels = np.resize([1, -1], count)
    pairs.data *= np.repeat(labels, np.diff(pairs.indptr))
    svm = LinearSVC(loss="hinge", fit_intercept=False, tol=0.05, random_state=0)
    with config_context(skip_parameter_validation=True), warnings.catch_warnings():
        # Pairs that contradict each other settle slowly, long after the ranking has.
        warnings.simplefilter("ignore", ConvergenceWarning)
        weights: Floats = svm.fit(pairs, labels, sample_weight=costs).coef_[0]
    return weights
