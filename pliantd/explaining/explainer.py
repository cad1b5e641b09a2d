"""The door to explaining."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import date, datetime

from pliantd.config import Settings
from pliantd.explaining.justification import Justifier
from pliantd.explaining.narration import Narrator
from pliantd.explaining.reasons import Analysis, sample_rows
from pliantd.explaining.record import Past, Record
from pliantd.explaining.stated import statements
from pliantd.explaining.topics import Split
from pliantd.learning.advice import read_advice
from pliantd.learning.learner import Indices, Profile, Role
from pliantd.learning.ranking import Ranking
from pliantd.learning.working_week import WorkingWeek
from pliantd.model import Option


class Explainer:
    def __init__(self, settings: Settings, scheme: str) -> None:
        self.settings, self._scheme = settings, scheme
        self._advice = read_advice(settings)
        self._week: tuple[date, WorkingWeek] | None = None

    def explain(
        self, ranking: Ranking, roles: Mapping[int, Role], past: Past
    ) -> tuple[Option, ...]:
        """The options in those rows, each with its explanation and justification."""
        if not roles:
            return ()
        rows, split = sample_rows(ranking, list(roles)), self.split(ranking.profile, past)
        analysis = self.analyse(ranking, rows, split, past, len(roles))
        narrator = Narrator(analysis, list(roles.values()), len(past.choices))
        justifier = Justifier(analysis, self._scheme, past)
        explained = []
        for at, (row, role) in enumerate(roles.items()):
            account = narrator.account(at)
            why = justifier.justify(at, role, account)
            explained.append(
                replace(ranking.options[row], explanation=account.text, justification=why)
            )
        return tuple(explained)

    def analyse(
        self, ranking: Ranking, rows: Indices, split: Split, past: Past, named: int = 0
    ) -> Analysis:
        situation, zone = ranking.situation, self.settings.timezone
        slots = [ranking.options[row] for row in rows]
        record = Record(slots, situation, past, zone, self.week(situation.now), named)
        stated = statements(self._advice, ranking.profile, self.settings, situation.now)
        return Analysis(ranking, rows, split, record, stated)

    def split(self, profile: Profile, past: Past) -> Split:
        seen = bool(past.history) or any(choice.calendar for choice in past.choices)
        return Split.of(profile, saw_calendar=seen and self.settings.learning.history)

    def week(self, now: datetime) -> WorkingWeek:
        if self._week is None or self._week[0] != now.date():
            self._week = now.date(), WorkingWeek.of(self.settings, now)
        return self._week[1]
