import numpy as np
import pytest
from sklearn.svm import LinearSVC

from pliantd.learning import svm


def problem(rows, columns):
    rng = np.random.default_rng(rows)
    pairs = rng.normal(size=(rows, columns))
    pairs *= np.sign(pairs @ rng.normal(size=columns) + rng.normal(size=rows))[:, None]
    return pairs, rng.uniform(0.1, 3, rows)


@pytest.mark.parametrize("shape", [(300, 20), (20, 300), (40, 40)])
def test_agrees_with_scikit_learn(shape):
    pairs, costs = problem(*shape)
    # Mirrored, each pair is there twice; and scikit-learn does not halve the loss.
    reference = LinearSVC(C=0.25, fit_intercept=False, tol=1e-10, dual=False, max_iter=10_000)
    labels = np.repeat([1, -1], len(pairs))
    reference.fit(np.vstack([pairs, -pairs]), labels, sample_weight=np.tile(costs, 2))
    found = svm.solve(pairs, np.ones(len(pairs)), costs)
    assert found.weights == pytest.approx(reference.coef_[0], abs=1e-5)


@pytest.mark.parametrize("shape", [(30, 4), (3, 6)])
def test_errors_have_the_inverse_hessian_as_their_covariance(shape):
    pairs, costs = problem(*shape)
    found = svm.solve(pairs, np.ones(len(pairs)), costs)
    hessian = np.eye(shape[1]) + found.support.T @ found.support
    errors = found.errors(50_000, np.random.default_rng(0))
    assert np.cov(errors.T) == pytest.approx(np.linalg.inv(hessian), abs=0.02)


def test_evidence_is_higher_for_pairs_that_agree():
    pairs, costs = problem(60, 5)
    flipped = pairs * np.resize([1, -1], 60)[:, None]
    agreeing, mixed = (svm.solve(each, np.ones(60), costs) for each in (pairs, flipped))
    assert agreeing.evidence > mixed.evidence + 10


def test_no_pairs_leave_the_prior():
    found = svm.solve(np.zeros((0, 3)), np.zeros(0), np.zeros(0))
    assert (found.weights.tolist(), found.evidence) == ([0, 0, 0], 0)
