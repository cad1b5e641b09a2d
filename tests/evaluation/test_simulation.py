import numpy as np

from pliantd import Assistant
from pliantd.evaluation.people import regret
from pliantd.evaluation.simulation import REQUESTS, regrets


def mean_regret(learner):
    def assistant():
        return Assistant.from_toml(f'timezone = "UTC"\nlearning.learner = "{learner}"')

    return np.mean([regrets(assistant, s, history=True, requests=REQUESTS) for s in range(3)])


def test_regret_is_0_for_the_best_slot_and_1_for_an_average_one():
    utilities = np.array([1.0, 5, 3])
    assert [regret(utilities, np.array(shown)) for shown in ([0, 1], [2], [0])] == [0, 1, 2]


def test_the_default_learner_halves_the_regret_of_the_2005_one():
    assert mean_regret("default") < mean_regret("pliant-2005") / 2
