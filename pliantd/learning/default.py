"""The default learner: one ranking SVM on the user's picks, around a prior from their calendar."""

from collections.abc import Sequence

import numpy as np

from pliantd.config import Settings
from pliantd.learning import svm
from pliantd.learning.advice import read_advice
from pliantd.learning.calendar_prior import fit_calendar
from pliantd.learning.features.space import CORE, Kinds, Space
from pliantd.learning.history import replay
from pliantd.learning.learner import Evidence, Floats, Pairs, Profile, Situation, stated_share
from pliantd.learning.schemes import active_features
from pliantd.learning.timeline import Timeline, minute_of
from pliantd.learning.working_week import WorkingWeek
from pliantd.model import Choice, Event, Option

_MOST_CHOICES = 120
_DOUBTS = 64


class DefaultLearner:
    def __init__(self, settings: Settings, seed: int = 0) -> None:
        self._settings, self._seed = settings, seed
        self._advice = read_advice(settings)
        self._history: Sequence[Event] | None = None
        self._rows: dict[Choice, Floats] = {}

    def fit(self, evidence: Evidence) -> Profile:
        if evidence.history is not self._history:
            zone = self._settings.timezone
            week = WorkingWeek.of(self._settings, evidence.now)
            past = Timeline.of(evidence.history, zone)
            until = min(minute_of(evidence.now, zone), past.rows[:, 0].max(initial=0) + 1)
            self._space = Space(zone, week, self._advice, past, int(until))
            self._from_calendar = fit_calendar(replay(evidence.history, week, zone, evidence.now))
            self._history, self._rows = evidence.history, {}
        space = self._space
        choices = evidence.choices[-_MOST_CHOICES:]
        kinds = Kinds.of(choice.request for choice in reversed(choices))
        terms = space.terms + kinds.terms
        self._rows = {
            c: self._rows[c]
            if c in self._rows
            else space.columns(
                Situation(c.request, c.calendar, c.proposed_at), [c.picked, *c.rejected]
            )
            for c in choices
        }
        blocks = [
            np.hstack([self._rows[c], kinds.columns(c.request, self._rows[c])]) for c in choices
        ]
        pairs = np.vstack([np.zeros((0, len(terms))), *(b[0] - b[1:] for b in blocks)])
        means = np.array([term.mean for term in terms])
        means[: len(CORE)] = self._from_calendar
        scales = np.array([term.scale for term in terms])
        solution = svm.solve(pairs * scales, 1 - pairs @ means, np.ones(len(pairs)))
        stated = np.zeros(len(terms))
        stated[len(space.terms) - len(self._advice) : len(space.terms)] = [
            a.sign for a in self._advice
        ]

        def describe(situation: Situation, options: Sequence[Option]) -> Floats:
            general = space.columns(situation, options)
            return np.hstack([general, kinds.columns(situation.request, general)])

        return Profile(
            features=terms,
            describe=describe,
            stated=stated,
            usual=np.array([term.mean for term in terms]),
            before_picks=means,
            learned=means + scales * solution.weights,
            alpha=0.8 * stated_share(len(evidence.choices)) if self._advice else 0.0,
            pairs=Pairs(pairs, tuple(c.key for c in choices for _ in c.rejected)),
            seen=sum((active_features(b).sum(axis=0) for b in blocks), np.zeros(len(terms))),
            doubts=scales * solution.errors(_DOUBTS, np.random.default_rng(self._seed)),
        )
