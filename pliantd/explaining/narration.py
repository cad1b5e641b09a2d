"""Choosing what to say of each option, so that the reasons tell the options apart."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from math import sqrt

from pliantd.explaining import sentences
from pliantd.explaining.reasons import Analysis, Reason
from pliantd.explaining.topics import OF_CLOCK_AND_DAY, Source, Topic
from pliantd.explaining.traits import Trait, particulars
from pliantd.learning.learner import Role
from pliantd.model import Option

_REPEATED = 0.45  # what is left of a reason's worth each time that it is given
# A lead of this many average margins stands out, once there are picks enough to have an average.
_STRONG, _ENOUGH_PICKS = 1.25, 5


class Strategy(StrEnum):
    STATED = "as-you-told-me"
    PICKS = "like-past-picks"
    STRONG = "strongly-preferred"
    EXPLORING = "exploring"
    RELAXATION = "relaxation"
    CALENDAR = "calendar-shows"
    DEFAULT = "default"
    NO_EVIDENCE = "no-evidence"
    UNREMARKABLE = "free-and-fits"


@dataclass(frozen=True, slots=True)
class Account:
    strategy: Strategy
    text: str
    reasons: tuple[Reason, ...]  # those that the text gives


class Narrator:
    """Speaks of the options in turn, and remembers what it has said."""

    def __init__(self, analysis: Analysis, roles: Sequence[Role], picks: int) -> None:
        self._analysis, self._roles, self._picks = analysis, roles, picks
        self._known = picks > 0
        self._shared: list[int] = analysis.record.holds[:, : len(roles)].sum(axis=1).tolist()
        self._said: Counter[object] = Counter()
        self._texts: list[list[str]] = []

    def account(self, at: int) -> Account:
        option = self._analysis.ranking.options[self._analysis.rows[at]]
        details = particulars(self._analysis.record.facts, at)
        reasons = self._choose(at, details)
        if option.relaxed or self._roles[at] == "exploring":
            strategy, clauses, reasons = self._concede(at, option, reasons, details)
        else:
            strategy, clauses = self._recommend(at, reasons, details)
            clauses += self._remarks(at, option)[:1]
        unsaid = (each for each in self._variants(at, clauses, details) if each not in self._texts)
        clauses = next(unsaid, clauses)
        self._texts.append(clauses)
        return Account(strategy, sentences.at_most_two(clauses), tuple(reasons))

    def _variants(
        self, at: int, clauses: list[str], details: sentences.Particulars
    ) -> Iterator[list[str]]:
        """As it is; then with a fact that few of the others share; then with its very time."""
        yield clauses
        record = self._analysis.record
        rarest = sorted(self._analysis.traits[at], key=self._shared.__getitem__)
        facts = [
            record.traits[i].clause for i in rarest if record.traits[i].topic in sentences.UNSEEN
        ]
        for fact in (*facts, "is on a {day} at {start}", "is on {date} at {start}"):
            described = sentences.describing(fact, details)
            if described.removeprefix("it ") not in " ".join(clauses):
                yield [*clauses, described]

    def _choose(self, at: int, details: sentences.Particulars) -> list[Reason]:
        """The best reason that is not worn out, and the one that adds most to it."""
        reasons = self._analysis.reasons[at]
        if not reasons:
            return []
        first = max(reasons, key=self._worth)
        self._said[_gist(first)] += 1
        others = [reason for reason in reasons if _adds_to(reason, first)]
        if not others:
            return [first]

        def novelty(reason: Reason) -> float:
            merit = _merit(reason, details)
            said: int = self._said[merit] + 3 * self._said[_gist(first), merit]
            return reason.amount * sqrt(reason.clarity / self._sharing(reason)) * _REPEATED**said

        second = max(others, key=novelty)
        merit = _merit(second, details)
        self._said.update([merit, (_gist(first), merit)])
        return [first, second]

    def _sharing(self, reason: Reason) -> int:
        """How many of the options it could be said of."""
        traits = self._analysis.record.traits
        return self._shared[traits.index(reason.trait)] if reason.trait else len(self._roles)

    def _worth(self, reason: Reason) -> float:
        return reason.amount * reason.clarity * _REPEATED ** self._said[_gist(reason)]

    def _recommend(
        self, at: int, reasons: Sequence[Reason], details: sentences.Particulars
    ) -> tuple[Strategy, list[str]]:
        if not reasons:
            alone = self._analysis.free == 1
            return Strategy.UNREMARKABLE, [sentences.unremarkable(alone=alone, known=self._known)]
        source, clause = reasons[0].source, sentences.recommending(reasons, details)
        if not (self._known or reasons[0].count or source == Source.STATED):
            read = source == Source.CALENDAR and bool(self._analysis.record.done[Source.CALENDAR])
            strategy = Strategy.CALENDAR if read else Strategy.NO_EVIDENCE
            return strategy, sentences.guessing(reasons, details, from_calendar=read)
        if source == Source.PICKS and reasons[0].count and self._stands_out(at):
            return Strategy.STRONG, [f"this looks like a strong favourite: {clause}"]
        return Strategy[source.name], [clause]

    def _stands_out(self, at: int) -> bool:
        margins = self._analysis.ranking.profile.margins
        if self._roles[at] != "best" or self._picks < _ENOUGH_PICKS or not len(margins):
            return False
        return bool(self._analysis.amounts[at].sum() >= _STRONG * max(margins.mean(), 1))

    def _remarks(self, at: int, option: Option) -> list[str]:
        analysis = self._analysis
        overruled = (sentences.overruling(*pair) for pair in analysis.overruled(at))
        remarks = [each for each in overruled if not any(each in text for text in self._texts)]
        tiers = analysis.ranking.tiers
        if tiers[0] == tiers[analysis.rows[at]] < tiers[analysis.free - 1]:
            remarks.append(sentences.fewest_clashes(option))
        return remarks

    def _concede(
        self, at: int, option: Option, reasons: list[Reason], details: sentences.Particulars
    ) -> tuple[Strategy, list[str], list[Reason]]:
        """For an option that is shown in spite of its rank, or of what it gives up."""
        clauses, strategy = [], Strategy.RELAXATION
        if option.relaxed:
            any_exact = not self._analysis.ranking.options[0].relaxed
            clauses.append(sentences.giving_up(option, any_exact=any_exact))
        if self._roles[at] == "exploring":
            strategy = Strategy.EXPLORING
            tried = self._untried(at)
            if option.relaxed:
                return strategy, [*clauses, sentences.also_exploring(tried)], []
            again = "exploring" in self._roles[:at]
            clauses = sentences.exploring(tried, known=self._known, again=again)
            reasons = [each for each in reasons if not tried or _differ(each.topic, tried.topic)]
        if not reasons:
            return strategy, clauses, []
        return strategy, [*clauses, sentences.in_favour(reasons[0], details)], reasons[:1]

    def _untried(self, at: int) -> Trait | None:
        """What it has that the first option lacks, few others have and little is known of."""
        record = self._analysis.record
        fresh = [
            i
            for i in self._analysis.traits[at]
            if (at == 0 or not record.holds[i, 0])
            and record.traits[i].topic != Topic.KIND_OF_MEETING
            and not self._said["tried", record.traits[i].one]
        ]
        if not fresh:
            return None

        def familiarity(index: int) -> int:
            counts = (record.count(index, source) for source in (Source.PICKS, Source.CALENDAR))
            return self._shared[index] + 2 * any(count.telling for count in counts)

        trait = record.traits[min(fresh, key=familiarity)]
        self._said["tried", trait.one] += 1
        return trait


def _gist(reason: Reason) -> object:
    return reason.statement or reason.topic


def _merit(reason: Reason, details: sentences.Particulars) -> object:
    """The several ways to keep clear of lunch would sound like differences, and are none."""
    return "lunch" if reason.topic == Topic.LUNCH else sentences.merit(reason, details)


def _adds_to(reason: Reason, first: Reason) -> bool:
    timed = any(each.statement and each.statement.advice.times for each in (reason, first))
    repeats_time = timed and {reason.topic, first.topic} <= {Topic.STATED, *OF_CLOCK_AND_DAY}
    return _differ(reason.topic, first.topic) and not repeats_time


def _differ(*pair: Topic) -> bool:
    """Whether they say different things: "a Tuesday" adds nothing to "a Tuesday morning"."""
    topics = set(pair)
    if len(topics) == 1 or topics == {Topic.TIME_OF_DAY, Topic.KIND_OF_MEETING}:
        return False
    return not (Topic.PART_OF_WEEK in topics and topics <= OF_CLOCK_AND_DAY)
