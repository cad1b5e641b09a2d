"""Likes and dislikes in words. Each is both in the model and borne out by a count."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from zoneinfo import ZoneInfo

import numpy as np

from pliantd.explaining.reasons import Analysis
from pliantd.explaining.record import Count, Past
from pliantd.explaining.sentences import counted, sentence
from pliantd.explaining.stated import Statement
from pliantd.explaining.topics import Source, Topic
from pliantd.model import Span

_MOST = 4  # likes, and dislikes
_WEAKEST = 0.04  # the spread of scores that a taste must cause, in margins
_OF_STRONGEST = 0.2
_SURPRISE = 1.6  # standard deviations between a count and chance
_SAME = 0.6  # the correlation at which two traits say one thing
_VERDICTS = {1: "borne out", -1: "contradicted", 0: "open"}
# A taste for mornings is also learned for each weekday's morning, and so on.
_ALSO_IN = {
    Topic.TIME_OF_DAY: [Topic.PART_OF_WEEK, Topic.STATED],
    Topic.WEEKDAY: [Topic.PART_OF_WEEK, Topic.STATED],
}


@dataclass(frozen=True, slots=True)
class Taste:
    words: str
    strength: float  # against the strongest, from -1 to 1
    evidence: str

    @property
    def heading(self) -> str:
        return sentence(self.words).removesuffix(".")


@dataclass(frozen=True, slots=True)
class Verdict:
    stated: str
    verdict: str  # one of _VERDICTS
    evidence: str


def tastes(trials: Sequence[Analysis]) -> list[Taste]:
    """The strongest first. All trials have the same traits and counts, and differ in calendar."""
    record = trials[0].record
    holds = np.hstack([trial.record.holds for trial in trials])
    parts = np.vstack([trial.parts for trial in trials])
    chance, spread = holds.mean(axis=1), holds.std(axis=1)
    standard = (holds - chance[:, None]) / np.maximum(spread, 1e-9)[:, None]
    by_topic = np.einsum("tr,rsp->tsp", standard, parts) / len(parts)
    found: list[tuple[float, int, Count]] = []
    for index, trait in enumerate(record.traits):
        by_source = by_topic[index][:, [trait.topic, *_ALSO_IN.get(trait.topic, [])]].sum(axis=1)
        effect = float(by_source.sum())
        counts = [
            replace(record.count(index, source), chance=chance[index])
            for source in (Source.PICKS, Source.CALENDAR)
            if by_source[source] * effect > 0
        ]
        telling = [count for count in counts if count.surprise * np.sign(effect) >= _SURPRISE]
        if telling and abs(effect) >= _WEAKEST and trait.topic != Topic.KIND_OF_MEETING:
            found.append((effect, index, telling[0]))
    # Of a like and the dislike that mirrors it, the like is kept.
    found.sort(key=lambda each: (-round(abs(each[0]), 6), each[0] < 0))
    kept: list[tuple[float, int, Count]] = []
    for effect, index, count in found:
        alike = (abs(standard[index] @ standard[other]) / len(parts) for _, other, _ in kept)
        room = sum(other * effect > 0 for other, _, _ in kept) < _MOST
        strong = abs(effect) >= _OF_STRONGEST * abs(found[0][0])
        if room and strong and max(alike, default=0) < _SAME:
            kept.append((effect, index, count))
    return [
        Taste(
            record.traits[index].many,
            round(effect / abs(found[0][0]), 2),
            sentence(counted(record.traits[index], count)),
        )
        for effect, index, count in kept
    ]


def verdicts(analysis: Analysis, past: Past, zone: ZoneInfo) -> list[Verdict]:
    """What was stated, against what was learned."""
    picks = [choice.picked for choice in past.choices[-past.last_choices :]]
    found = []
    for statement, (lean, source) in zip(analysis.statements, analysis.verdicts, strict=True):
        count = _following(statement, picks, analysis.ranking.options, zone)
        if not lean and count.surprise >= _SURPRISE:
            lean, source = 1, Source.PICKS  # picks that agree give the learner nothing to correct
        who = "Your picks" if source == Source.PICKS else "The meetings in your calendar"
        words = {
            1: f"{who} agree.",
            -1: f"{who} say otherwise.",
            0: "Nothing shows it either way yet.",
        }
        tally = (
            f" {count.hits} of your last {count.of} choices followed it." if count.of > 1 else ""
        )
        verdict = _VERDICTS[lean]
        found.append(Verdict(sentence(statement.words), verdict, words[lean] + tally))
    return found


def _following(
    statement: Statement, picks: Sequence[Span], slots: Sequence[Span], zone: ZoneInfo
) -> Count:
    if statement.advice.times is None or not picks:
        return Count(Source.PICKS, 0, 0, 0.0)
    hits, chance = statement.met_by(picks, zone).sum(), statement.met_by(slots, zone).mean()
    return Count(Source.PICKS, int(hits), len(picks), float(chance))
