"""Finding what truly speaks for an option: only what gives it its lead over the average slot."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from pliantd.explaining.record import Count, Record
from pliantd.explaining.stated import Statement
from pliantd.explaining.topics import Source, Split, Topic
from pliantd.explaining.traits import Trait
from pliantd.learning.learner import Floats, Indices
from pliantd.learning.ranking import Ranking

_LARGEST = 3  # only so many of an option's contributions can be given as its reason
_SLIGHT = 0.05  # of the largest: too little to mention
_PART = 0.3  # of a contribution: what a source must supply to be credited with it
_SAMPLE = 100


@dataclass(frozen=True, slots=True)
class Reason:
    topic: Topic
    source: Source
    amount: float
    trait: Trait | None = None
    count: Count | None = None
    statement: Statement | None = None
    wish: str = ""

    @property
    def clarity(self) -> float:
        """How convincing it is to hear: what the user said or can count beats a mere hint."""
        if self.count:
            return 0.6 + self.count.excess + 0.3 * (self.source == Source.PICKS)
        return 1.5 if self.source == Source.STATED else 0.3


def sample_rows(ranking: Ranking, shown: Sequence[int]) -> Indices:
    """The rows to explain, then an even sample of the free slots."""
    free = _free_count(ranking)
    return np.concatenate([shown, np.arange(0, free, -(-free // _SAMPLE))]).astype(np.intp)


def _free_count(ranking: Ranking) -> int:
    """The exact options, which come first; with none of those, all."""
    return sum(not option.relaxed for option in ranking.options) or len(ranking.options)


class Analysis:
    """Why each of some rows of a ranking leads. `at` is a position among those rows."""

    def __init__(
        self,
        ranking: Ranking,
        rows: Indices,
        split: Split,
        record: Record,
        statements: Sequence[Statement],
    ) -> None:
        self.ranking, self.rows, self.record = ranking, rows, record
        self.statements = statements
        self.free = free = _free_count(ranking)
        self.split = split
        self.leads = ranking.features[rows] - ranking.features[:free].mean(axis=0)
        self.parts = self.split.contributions(self.leads)
        wished = ranking.wished[rows] - ranking.wished[:free].mean()
        self.parts[:, Source.STATED, Topic.WISH] = wished
        self.amounts: Floats = self.parts.sum(axis=1)
        # A trait stands for a topic only if the slots that have it gain by that topic, from that
        # source: else "it is on a Friday" could be said of the least bad of several Fridays.
        centred = self.parts - self.parts.mean(axis=0)
        self._favoured = np.einsum("tr,rst->ts", record.holds, centred[:, :, record.topics]) > 1e-9
        slots = record.slots[: record.named]
        self._met = {each: each.met_by(slots, record.zone) for each in statements if slots}
        self._verdicts = {each: each.verdict(self.leads, self.split, record) for each in self._met}
        # For each: the indices of the traits that it has and some free slots lack, and all that
        # may truthfully be said for it, the largest contribution first.
        telling = record.holds[:, : record.named].T & (record.chance < 1)
        self.traits: list[list[int]] = [np.flatnonzero(row).tolist() for row in telling]
        self.reasons = [
            [reason for topic in self._largest(at) for reason in self._about(at, topic)]
            for at in range(record.named)
        ]

    def _largest(self, at: int) -> list[Topic]:
        amounts = self.amounts[at]
        least = max(_SLIGHT * amounts.max(), 1e-6)
        return [Topic(t) for t in np.argsort(-amounts)[:_LARGEST].tolist() if amounts[t] >= least]

    def obedience(self, at: int) -> tuple[list[Statement], list[Statement]]:
        """What was stated that this option follows more than most free slots do, and less."""
        leans = [(each, self.leads[at] @ each.direction) for each in self.statements]
        more = [each for each, lean in leans if lean > 1e-9 and self._meets(at, each)]
        less = [
            each
            for each, lean in leans
            if lean < -1e-9 and not (each.advice.times and self._meets(at, each))
        ]
        return more, less

    def overruled(self, at: int) -> list[tuple[Statement, Source]]:
        """What was stated and this option does not follow, with the evidence against it."""
        against = [(each, source) for each, (lean, source) in self._verdicts.items() if lean < 0]
        return [pair for pair in against if pair[0] in self.obedience(at)[1]]

    def _about(self, at: int, topic: Topic) -> Iterator[Reason]:
        amount, parts = float(self.amounts[at, topic]), self.parts[at, :, topic].tolist()
        if topic == Topic.WISH:
            yield Reason(topic, Source.STATED, amount, wish=self.ranking.situation.request.wish)
            return
        sources = [source for source in Source if parts[source] >= min(_PART * amount, max(parts))]
        told = Source.STATED in sources or (topic == Topic.STATED and parts[Source.STATED] > 0)
        if told and (statement := self._followed(at, topic)):
            yield Reason(topic, Source.STATED, amount, statement=statement)
        indices = [index for index in self.traits[at] if self.record.traits[index].topic == topic]
        for index, source in product(indices, sources):
            if source == Source.STATED or not self._favoured[index, source]:
                continue
            reason = Reason(topic, source, amount, self.record.traits[index])
            count = None if source == Source.DEFAULT else self.record.count(index, source)
            if count and count.telling:
                yield replace(reason, count=count)
            elif (
                not count or not count.of or count.excess > 0
            ):  # never against the user's own count
                yield reason

    def _followed(self, at: int, topic: Topic) -> Statement | None:
        """The entry that does most for the option within that topic."""
        lead = self.leads[at] * (self.split.topics == topic)
        gains = lead * self.ranking.profile.weights
        followed = [
            (gain, each)
            for each in self.statements
            if lead @ each.direction > 1e-9
            and (gain := gains[each.direction != 0].sum()) > 0
            and self._meets(at, each)
        ]
        return max(followed, key=lambda pair: pair[0])[1] if followed else None

    def _meets(self, at: int, statement: Statement) -> bool:
        """The 2005 features only come near a stated time, so the time itself is asked."""
        return bool(self._met[statement][at])
