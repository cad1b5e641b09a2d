"""A quick run of the state machine. `make soak` is the long one."""

import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis.stateful import run_state_machine_as_test

from tests.faults.machine import STEPS, History, play
from tests.faults.oracle import BrokenPromise
from tests.faults.planted import PLANTED


def test_random_histories_keep_the_promises():
    effort = settings(
        max_examples=40,
        stateful_step_count=STEPS,
        phases=[Phase.generate],  # seeds do not shrink; a failure tells its story in a note
        suppress_health_check=[HealthCheck.too_slow],
    )
    run_state_machine_as_test(History, settings=effort)


@pytest.mark.parametrize("fault", PLANTED)
def test_a_planted_fault_is_found(fault):
    change, promise, step = PLANTED[fault]
    with change, pytest.raises(BrokenPromise, match=f"^[^:]*({promise})"):
        for seed in range(300):
            play(seed, [step] * 2)
