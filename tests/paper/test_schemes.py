from typing import get_args

import numpy as np
import pytest

from pliantd.config import Selection
from pliantd.evaluation.paper.protocol import present
from pliantd.learning.learner import Pool
from pliantd.learning.schemes import EPSILON, SCHEMES

FEATURES = np.array([[1, 1, 0, 0], [1, 1, 1, 0], [1, 0, 0, 0], [0, 0, 1, 1], [0, 1, 0, 1]], float)
SCORES = np.array([5.0, 4, 3, 1, 2])


def pool(seen=(0, 0, 0, 0)):
    return Pool(FEATURES, SCORES, np.array(seen, float), FEATURES[:0])


def shown(scheme, count, seed=0, **given):
    return present(SCHEMES[scheme], pool(**given), count, np.random.default_rng(seed))


def test_every_selection_of_the_paper_is_in_the_config():
    assert {*SCHEMES, "best-set"} == set(get_args(Selection))


@pytest.mark.parametrize("scheme", SCHEMES)
def test_a_scheme_names_only_what_is_allowed(scheme):
    allowed, rng = np.array([False, False, True, False, True]), np.random.default_rng(0)
    assert {SCHEMES[scheme](pool(), [0], allowed, rng) for _ in range(20)} <= {2, 4}
    assert sorted(shown(scheme, 9)) == [0, 1, 2, 3, 4]


@pytest.mark.parametrize("scheme", ["random", "max-diversity", "max-novelty"])
def test_only_the_seeded_form_always_starts_with_the_best(scheme):
    assert {shown(f"{scheme}+best", 1, seed)[0] for seed in range(60)} == {0}
    assert {shown(scheme, 1, seed)[0] for seed in range(60)} == {0, 1, 2, 3, 4}


def test_best_n_follows_the_scores():
    assert shown("best-n", 4) == [0, 1, 2, 4]


def test_epsilon_greedy_explores_at_its_rate():
    others = [shown("epsilon-greedy", 1, seed) != [0] for seed in range(1000)]
    assert np.mean(others) == pytest.approx(EPSILON * 4 / 5, abs=0.03)


def test_max_diversity_adds_the_furthest():
    assert shown("max-diversity+best", 2) == [0, 3]


def test_max_novelty_counts_earlier_sessions_and_this_one():
    assert shown("max-novelty", 1, seen=(1, 9, 9, 9)) == [2]
    assert shown("max-novelty+best", 2) == [0, 3]
