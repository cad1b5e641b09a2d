"""Everything that `pliantd experiment` measures, a user to a process."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from joblib import Parallel, cpu_count, delayed

from pliantd.evaluation.backtest import LEARNERS
from pliantd.evaluation.paper.assisted import regrets
from pliantd.evaluation.paper.protocol import Curves, simulate
from pliantd.evaluation.paper.tables import CONDITIONS


class Outcome(NamedTuple):
    curves: Curves
    regret: dict[str, float]  # by learner, over all sessions


def run_users(users: int, *, seed: int, sessions: int, jobs: int | None) -> Iterator[Outcome]:
    """Each user's outcome in turn, the same for any number of jobs. None is one job a core."""
    tasks = (delayed(_run_user)(number, seed, sessions) for number in range(users))
    yield from Parallel(min(jobs or cpu_count(), users), return_as="generator")(tasks)


def _run_user(number: int, seed: int, sessions: int) -> Outcome:
    played = {name: regrets(name, number, seed=seed, sessions=sessions) for name in LEARNERS}
    return Outcome(
        simulate(CONDITIONS, number, seed=seed, sessions=sessions),
        {name: float(each.mean()) for name, each in played.items()},
    )


def average(users: Sequence[Outcome]) -> Outcome:
    return Outcome(
        {key: np.mean([user.curves[key] for user in users], axis=0) for key in CONDITIONS},
        {name: float(np.mean([user.regret[name] for user in users])) for name in LEARNERS},
    )
