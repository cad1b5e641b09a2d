"""The basic experiment of the paper's Table 3, and its metrics (section 6.2)."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Literal

import numpy as np
from scipy.sparse import csr_array, vstack

from pliantd.evaluation.paper.world import COMMITMENTS, Problem, make_user
from pliantd.learning.learner import Floats, Pool, Scheme
from pliantd.learning.paper.features import boolean_features
from pliantd.learning.paper.svm import PICK_COST, fit_ranking, pseudo_pairs
from pliantd.learning.schemes import SCHEMES

METRICS = ("distance", "cosine", "spearman", "average_rank", "best_rank")
STATED = {"none": 0.0, "some": 0.25, "many": 0.5}  # the share of the features that the user states

# The user keeps the best shown, or the best of all solutions, or puts all those shown in order.
Feedback = Literal["present", "candidate", "rank"]


@dataclass(frozen=True, slots=True)
class Condition:
    commitment: str = "moderate"
    scheme: str = "best-n"
    stated: str = "none"
    shown: int = 5
    feedback: Feedback = "present"


Curves = dict[Condition, Floats]  # the METRICS, a row a session


def simulate(conditions: Sequence[Condition], number: int, *, seed: int, sessions: int) -> Curves:
    """One user under each condition. Conditions share their problems, so they compare closely."""
    curves = {}
    for commitment, meetings in COMMITMENTS.items():
        user = make_user(seed, number, meetings, sessions)
        rng = np.random.default_rng([seed, number, meetings, 1])
        solutions = [_shuffled_solutions(problem, rng) for problem in user.problems]
        for condition in conditions:
            if condition.commitment == commitment:
                rng = np.random.default_rng([seed, number, meetings, 2])
                curves[condition] = learn_online(user.target, solutions, condition, rng)
    return curves


def _shuffled_solutions(problem: Problem, rng: np.random.Generator) -> Floats:
    """Shuffled, so that a tie between scores falls to chance."""
    return boolean_features(rng.permutation(problem.solutions()), problem.calendar).astype(float)


def learn_online(
    target: Floats, sessions: Sequence[Floats], condition: Condition, rng: np.random.Generator
) -> Floats:
    """`sessions` holds the feature vectors of each problem's solutions."""
    advice, costs = pseudo_pairs(_stated(target, STATED[condition.stated]))
    pairs = csr_array(advice)
    seen = np.zeros(len(target))
    rows = []
    for features in sessions:
        weights = fit_ranking(pairs, costs)
        scores, utilities = _score(features, weights), _score(features, target)
        pool = Pool(features, scores, seen, doubts=features[:0])
        shown = present(SCHEMES[condition.scheme], pool, condition.shown, rng)
        rows.append(measure(weights, target, scores, utilities, shown))
        better, worse = preferences(utilities, shown, condition.feedback)
        pairs = vstack([pairs, csr_array(features[better] - features[worse])])
        costs = np.append(costs, np.full(len(better), PICK_COST))
        seen = seen + features[shown].sum(axis=0)
    return np.array(rows)


def _score(features: Floats, weights: Floats) -> Floats:
    """Rounded, so that equal vectors tie in whatever order their sums were taken."""
    return (features @ weights).round(9)


def _stated(target: Floats, share: float) -> Floats:
    """Whether the user likes or dislikes each of the features that they feel most about."""
    weakest = np.argsort(-np.abs(target))[round(share * len(target)) :]
    signs = np.sign(target)
    signs[weakest] = 0
    return signs


def present(scheme: Scheme, pool: Pool, count: int, rng: np.random.Generator) -> list[int]:
    allowed = np.ones(len(pool.scores), bool)
    shown: list[int] = []
    for _ in range(min(count, len(allowed))):
        shown.append(scheme(pool, shown, allowed, rng))
        allowed[shown[-1]] = False
    return shown


def preferences(
    utilities: Floats, shown: list[int], feedback: Feedback
) -> tuple[list[int], list[int]]:
    """The better and the worse solution of each pair that the user's feedback implies."""
    ranked = sorted(shown, key=lambda index: -utilities[index])
    kept = int(utilities.argmax()) if feedback == "candidate" else ranked[0]
    implied = combinations(ranked, 2) if feedback == "rank" else ((kept, other) for other in ranked)
    strict = [(better, worse) for better, worse in implied if utilities[better] > utilities[worse]]
    return [better for better, _ in strict], [worse for _, worse in strict]


def measure(
    weights: Floats, target: Floats, scores: Floats, utilities: Floats, shown: list[int]
) -> tuple[float, ...]:
    """The METRICS. The distance is from the learned weights scaled to length 1."""
    true_ranks = _ranks(utilities)
    better_than_shown = (utilities > utilities[shown].max()).sum()
    return (
        float(np.linalg.norm(target - _unit(weights))),
        float(_unit(target) @ _unit(weights)),
        float(_centred(true_ranks) @ _centred(_ranks(scores))),
        float(true_ranks[shown].mean()),
        float(better_than_shown),
    )


def _ranks(values: Floats) -> Floats:
    """0 for the highest; equal values share their mean rank."""
    ordered = np.sort(-values)
    return (ordered.searchsorted(-values, "left") + ordered.searchsorted(-values, "right") - 1) / 2


def _unit(vector: Floats) -> Floats:
    return vector / (float(np.linalg.norm(vector)) or 1)


def _centred(vector: Floats) -> Floats:
    return _unit(vector - vector.mean())
