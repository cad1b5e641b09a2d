"""The 2005 system as a learner: one ranking SVM over Table 1, refitted on all that is known."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array, vstack

from pliantd.config import Settings
from pliantd.learning.advice import read_advice
from pliantd.learning.history import replay
from pliantd.learning.learner import Evidence, Floats, Pairs, Profile, Situation
from pliantd.learning.paper.features import FEATURES, feature_changes
from pliantd.learning.paper.stated import stated_weights
from pliantd.learning.paper.svm import PICK_COST, fit_ranking, pseudo_pairs
from pliantd.learning.schemes import active_features
from pliantd.learning.timeline import WEEK, Timeline, rows_of
from pliantd.learning.working_week import WorkingWeek
from pliantd.model import Choice, Event, Option

# For all the pairs of one past meeting together.
_HISTORY_COST = 0.1


class PaperLearner:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._advice = read_advice(settings)
        # Kept between fits, as each new pick repeats all that went before.
        self._history: Sequence[Event] | None = None
        self._shown: dict[Choice, Floats] = {}

    def fit(self, evidence: Evidence) -> Profile:
        if evidence.history is not self._history:
            self._start_from(evidence)
        self._shown = {choice: self._options_of(choice) for choice in evidence.choices}
        nothing = np.zeros((0, len(FEATURES)))
        picks = np.vstack([nothing, *(rows[0] - rows[1:] for rows in self._shown.values())])
        learned = self._before_picks
        if len(picks):
            costs = np.append(self._costs, np.full(len(picks), PICK_COST))
            learned = fit_ranking(vstack([self._pairs, csr_array(picks)]), costs)
        return Profile(
            features=FEATURES,
            describe=self._describe,
            stated=self._stated,
            learned=learned,
            alpha=0.0,  # what was stated is among the pairs
            pairs=Pairs(
                picks, tuple(choice.key for choice in self._shown for _ in choice.rejected)
            ),
            seen=active_features(np.vstack([nothing, *self._shown.values()])).sum(0, float),
            doubts=nothing,
            usual=self._usual,
            before_picks=self._before_picks,
        )

    def _start_from(self, evidence: Evidence) -> None:
        """All that does not depend on the picks."""
        self._history = evidence.history
        self._stated = stated_weights(self._advice, self._settings.timezone, evidence.now)
        advice, advice_costs = pseudo_pairs(self._stated)
        history, history_costs = self._history_pairs(evidence)
        self._pairs = vstack([csr_array(advice), history])
        self._costs = np.append(advice_costs, history_costs)
        self._usual = fit_ranking(advice, advice_costs)
        self._before_picks = fit_ranking(self._pairs, self._costs)

    def _describe(self, situation: Situation, options: Sequence[Option]) -> Floats:
        zone = self._settings.timezone
        events = Timeline.of(situation.calendar, zone)
        return feature_changes(rows_of(options, zone), events.rows[events.meeting]).astype(float)

    def _options_of(self, choice: Choice) -> Floats:
        """The picked option's features, then the others'."""
        if choice in self._shown:
            return self._shown[choice]
        situation = Situation(choice.request, choice.calendar, choice.proposed_at)
        return self._describe(situation, [choice.picked, *choice.rejected])

    def _history_pairs(self, evidence: Evidence) -> tuple[csr_array, Floats]:
        """The decisions that the default learner reads from the calendar, and each pair's cost."""
        week = WorkingWeek.of(self._settings, evidence.now)
        slots, meetings, weights = [], [], []
        for decision in replay(evidence.history, week, self._settings.timezone, evidence.now):
            known = decision.scene.events.rows[decision.scene.events.meeting]
            slots.append(decision.slots)
            meetings.append(known[known[:, 0] // WEEK == decision.slots[0, 0] // WEEK])
            weights.append(decision.weight)
        if not slots:
            return csr_array((0, len(FEATURES))), np.zeros(0)
        cases, sizes = np.arange(len(slots)), np.array([len(each) for each in slots])
        case, meeting_case = cases.repeat(sizes), cases.repeat([len(each) for each in meetings])
        rows = feature_changes(np.vstack(slots), np.vstack(meetings), case, meeting_case)
        taken = sizes.cumsum() - sizes
        pairs = np.delete(rows[taken[case]] - rows, taken, axis=0)
        return csr_array(pairs), (_HISTORY_COST * np.array(weights) / (sizes - 1)).repeat(sizes - 1)
