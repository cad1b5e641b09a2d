"""The default learner: a linear ranking SVM on the picks, around what the calendar says."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from functools import partial
from itertools import islice

import numpy as np

from pliantd.config import Settings
from pliantd.learning.advice import read_advice
from pliantd.learning.beliefs import Picks, Prior, believe
from pliantd.learning.choices import teaches_taste
from pliantd.learning.features import clock
from pliantd.learning.features.space import CORE_PART, TABLE_PART, Kinds, Space
from pliantd.learning.features.terms import Term
from pliantd.learning.history import replay
from pliantd.learning.learner import Evidence, Floats, Pairs, Profile, Situation, stated_share
from pliantd.learning.precedents import TABLE_SCALE, Precedent, Verdict, precedents_of, weigh
from pliantd.learning.schemes import active_features
from pliantd.learning.timeline import HOUR, rows_of
from pliantd.model import Choice, Event, Option

_PICK_COST = 1.3  # of each pair
_FRESH_COST, _FRESH_PICKS = 1.0, 5  # on top for the latest pick, and in how many picks it halves
_MOST_PICKS, _MOST_REJECTED, _MOST_PAIRS = 80, 15, 400
_USUAL_PAIRS = 5  # a pick with more shares the cost of this many among them
_HALF_LIFE_PICKS, _HALF_LIFE = 60, timedelta(days=365)
_DOUBTS = 160
# What a calendar full of evidence takes off the spread of the prior, and off the exploring.
_TOLD, _SETTLED = 0.7, 0.2

# While the history is worth fewer meetings than this, those seen around each pick are added to it.
_THIN_HISTORY = 60
_MOST_SEEN, _MOST_SEEN_A_PICK, _SEEN_RIVALS = 400, 20, 12

_MOST_ALPHA = 0.8  # so that what was learned still orders the times that meet a stated taste


@dataclass(frozen=True, slots=True)
class _Lesson:
    pairs: Floats  # in the columns of a Space
    seen: Floats


class DefaultLearner:
    def __init__(self, settings: Settings, seed: int = 0) -> None:
        self._settings, self._seed = settings, seed
        self._advice = read_advice(settings)
        # What one fit leaves to the next, which mostly differs by a single pick.
        self._history: Sequence[Event] | None = None
        self._lessons: dict[Choice, _Lesson] = {}
        self._seen: dict[Choice, list[Precedent]] = {}

    def fit(self, evidence: Evidence) -> Profile:
        if evidence.history is not self._history:
            self._read_history(evidence)
        choices = _latest(evidence.choices)
        self._lessons = {c: self._lessons.get(c) or self._lesson(c) for c in choices}
        lessons = {c: lesson for c, lesson in self._lessons.items() if len(lesson.pairs)}
        kinds = Kinds.of(choice.request for choice in reversed(lessons))
        terms = self._space.terms + kinds.terms
        usual = Prior(*np.array([(term.mean, term.scale) for term in terms]).T)

        picks = _picks(lessons, kinds, len(terms))
        # Table 1 predicts real calendars badly, so with one of those it must earn its say by picks.
        past = bisect_left(evidence.history, evidence.now, key=lambda event: event.start)
        table_log_odds = max(-0.7 - past / 4, -5)
        priors = _priors(usual, self._verdict_with(choices), len(self._space.terms), table_log_odds)
        belief = believe(picks, priors, usual, _DOUBTS, np.random.default_rng(self._seed))
        alpha = min(stated_share(len(evidence.choices)), _MOST_ALPHA) if self._advice else 0.0
        seen = sum((each.seen for each in self._lessons.values()), np.zeros(len(self._space.terms)))
        return Profile(
            features=terms,
            describe=partial(_describe, self._space, kinds),
            stated=self._stated(terms, belief.weights),
            learned=belief.weights,
            alpha=alpha,
            pairs=Pairs(picks.pairs, tuple(c.key for c in lessons for _ in lessons[c].pairs)),
            seen=np.pad(seen, (0, len(kinds.terms))),
            doubts=belief.doubts * (1 - alpha) * (1 - _SETTLED * self._verdict.certainty),
            usual=usual.mean,
            before_picks=belief.before_picks,
        )

    def _read_history(self, evidence: Evidence) -> None:
        self._history, self._lessons = evidence.history, {}
        self._space = space = Space.of(self._settings, self._advice, evidence)
        precedents = precedents_of(replay(evidence.history, space.week, space.zone, evidence.now))
        self._verdict = weigh(precedents)
        is_thin = sum(each.weight for each in precedents) < _THIN_HISTORY
        self._thin_history = precedents if is_thin else None

    def _lesson(self, choice: Choice) -> _Lesson:
        rejected = [o for o in choice.rejected if teaches_taste(choice.picked, o)][:_MOST_REJECTED]
        situation = Situation(choice.request, choice.calendar, choice.proposed_at)
        rows = self._space.columns(situation, [choice.picked, *rejected])
        return _Lesson(rows[0] - rows[1:], active_features(rows).sum(axis=0))

    def _verdict_with(self, choices: Sequence[Choice]) -> Verdict:
        """The history's verdict, or for a thin one that of all the meetings that were seen."""
        if self._thin_history is None or not choices or not self._settings.learning.history:
            return self._verdict
        picked = rows_of((choice.picked for choice in choices), self._space.zone)
        times = {each.time for each in self._thin_history} | {*map(tuple, picked.tolist())}
        earlier, self._seen = self._seen, {}
        precedents = [*self._thin_history]
        for choice in reversed(choices):
            if len(precedents) >= _MOST_SEEN:
                break
            self._seen[choice] = earlier[choice] if choice in earlier else self._seen_with(choice)
            precedents += [each for each in self._seen[choice] if each.time not in times]
            times |= {each.time for each in self._seen[choice]}
        return weigh(precedents)

    def _seen_with(self, choice: Choice) -> list[Precedent]:
        space = self._space
        decisions = replay(choice.calendar, space.week, space.zone, choice.made_at, _SEEN_RIVALS)
        return precedents_of(islice(decisions, _MOST_SEEN_A_PICK))

    def _stated(self, terms: Sequence[Term], learned: Floats) -> Floats:
        """Each advice is worth three standard deviations of the learned scores of an empty week."""
        stated = np.zeros(len(terms))
        if self._advice:
            slots = self._space.week.free_slots(0, HOUR, np.zeros((0, 2), np.int64))
            scores = clock.columns(slots) @ learned[: len(clock.TERMS)]
            spread = max(scores.std() if len(scores) else 0, 0.4)
            stated[TABLE_PART.stop : len(self._space.terms)] = [
                3 * spread * a.sign for a in self._advice
            ]
        return stated


def _latest(choices: Sequence[Choice]) -> Sequence[Choice]:
    """As many as one fit can afford."""
    pairs = np.cumsum(
        [min(len(c.rejected), _MOST_REJECTED) for c in choices[: -_MOST_PICKS - 1 : -1]]
    )
    return choices[len(choices) - int((pairs <= _MOST_PAIRS).sum()) :]


def _describe(
    space: Space, kinds: Kinds, situation: Situation, options: Sequence[Option]
) -> Floats:
    return kinds.appended(situation.request, space.columns(situation, options))


def _picks(lessons: dict[Choice, _Lesson], kinds: Kinds, width: int) -> Picks:
    blocks = [kinds.appended(choice.request, lesson.pairs) for choice, lesson in lessons.items()]
    sizes = [len(block) for block in blocks]
    ages = np.arange(len(blocks))[::-1]
    made = np.array([choice.made_at.timestamp() for choice in lessons])
    halvings = ages / _HALF_LIFE_PICKS + (made.max(initial=0) - made) / _HALF_LIFE.total_seconds()
    pairs = np.vstack([np.zeros((0, width)), *blocks])
    costs = (_PICK_COST + _FRESH_COST * 0.5 ** (ages / _FRESH_PICKS)) * 0.5**halvings
    costs *= _USUAL_PAIRS / np.maximum(sizes, _USUAL_PAIRS)
    return Picks(pairs, costs.repeat(sizes), ages.repeat(sizes))


def _priors(
    usual: Prior, verdict: Verdict, kinds_from: int, table_log_odds: float
) -> tuple[Prior, Prior]:
    """For someone with everyday tastes, and for someone who minds the shares of Table 1."""
    mean, scales = usual.mean.copy(), usual.scales.copy()
    mean[CORE_PART] = verdict.core
    # The more the calendar has told, the less is left to find out.
    scales[CORE_PART] *= 1 - _TOLD * verdict.certainty
    everyday = Prior(mean, scales)

    mean, scales = usual.mean.copy(), usual.scales.copy()
    mean[CORE_PART], mean[TABLE_PART] = 0, verdict.table
    scales[CORE_PART], scales[TABLE_PART] = scales[CORE_PART] / 10, TABLE_SCALE
    scales[kinds_from:] = 0
    return everyday, Prior(mean, scales, table_log_odds)
