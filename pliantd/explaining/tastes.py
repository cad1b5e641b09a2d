"""Likes and dislikes in words. Each is both in the model and borne out by a count."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from pliantd.explaining.reasons import Analysis
from pliantd.explaining.record import Count, Record
from pliantd.explaining.sentences import counted, sentence
from pliantd.explaining.topics import Source, Topic
from pliantd.learning.learner import Flags, Floats

_MOST = 4  # likes, and dislikes
_WEAKEST = 0.03  # the spread of scores that a taste must cause, in margins
# Standard deviations between a count and chance. Of so many traits, a few reach the first by luck.
_LIKELY, _SURE = 1.2, 2.5
_CHOSEN, _SURELY_CHOSEN = 0.7, 1.7  # the same, against the suggestions alone
_ADDED = 0.15  # a share of the effect
_VOICE = {Source.PICKS: 1.0, Source.CALENDAR: 0.5}  # a calendar is partly the doing of others
_RARELY = 1 / 3  # nobody avoids what they do more often than this
_SAME = 0.6  # the correlation at which two traits say one thing
_VERDICTS = {
    1: ("borne out", "{} agree."),
    -1: ("contradicted", "{} say otherwise."),
    0: ("open", "Nothing speaks clearly for or against it yet."),
}
# A taste for mornings is also learned for each weekday's morning, and so on.
_ALSO_IN = {
    Topic.TIME_OF_DAY: [Topic.PART_OF_WEEK, Topic.KIND_OF_MEETING, Topic.STATED],
    Topic.WEEKDAY: [Topic.PART_OF_WEEK, Topic.STATED],
}


@dataclass(frozen=True, slots=True)
class Taste:
    words: str
    strength: float  # against the strongest, from -1 to 1
    sure: bool  # else chance could still explain it
    evidence: str

    @property
    def heading(self) -> str:
        return sentence(self.words if self.sure else f"perhaps {self.words}").removesuffix(".")


@dataclass(frozen=True, slots=True)
class Verdict:
    stated: str
    verdict: str  # one of _VERDICTS
    evidence: str


class Trial(NamedTuple):
    """The free slots from which a pick or some meetings were chosen."""

    analysis: Analysis
    offered: Floats  # for each trait, the share of the suggestions, or of the week's slots


class _Finding(NamedTuple):
    at: int  # among the traits
    weight: float  # the effect on scores, times how hard chance finds it to explain the count
    tally: Count
    sure: bool


def tastes(record: Record, trials: Mapping[Source, Sequence[Trial]]) -> list[Taste]:
    """The strongest first, and no two that say the same."""
    found = [each for source in trials for each in _borne_out(record, source, trials[source])]
    if not found:
        return []
    holds = [trial.analysis.record.holds for each in trials.values() for trial in each]
    standard = _standardised(np.hstack(holds))

    def repeats(one: _Finding, other: _Finding) -> bool:
        alike = abs(np.mean(standard[one.at] * standard[other.at])) >= _SAME
        return bool(alike and record.topics[one.at] == record.topics[other.at])

    # Of a like and the dislike that about mirrors it, the like is kept.
    found.sort(key=lambda each: -max(each.weight, -0.8 * each.weight))
    strongest = max(abs(each.weight) for each in found)
    kept: list[_Finding] = []
    for each in found:
        room = sum(other.weight * each.weight > 0 for other in kept) < _MOST
        if room and not any(repeats(each, other) for other in kept):
            kept.append(each)
    return [
        Taste(
            words=record.traits[at].many,
            strength=round(weight / strongest, 3),
            sure=sure,
            evidence=sentence(counted(record.traits[at], count)),
        )
        for at, weight, count, sure in kept
    ]


def _borne_out(record: Record, source: Source, trials: Sequence[Trial]) -> Iterator[_Finding]:
    """The traits that move the score the way that their count in that source leans."""
    if not trials:
        return
    free = np.mean([trial.analysis.record.chance for trial in trials], axis=0).tolist()
    offered = np.mean([trial.offered for trial in trials], axis=0).tolist()
    if source == Source.CALENDAR:
        free = offered  # what is still free is what the user's taste left over
    effects = np.mean([_effects(trial.analysis) for trial in trials], axis=0)
    for index, trait in enumerate(record.traits):
        by_source = effects[index][:, [trait.topic, *_ALSO_IN.get(trait.topic, [])]].sum(axis=1)
        effect = float(by_source.sum())
        if abs(effect) < _WEAKEST or trait.topic == Topic.KIND_OF_MEETING:
            continue
        # Picking what was on offer shows less of the user than of the assistant. So a default
        # becomes their taste only if they added to it, or chose it over suggestions without it.
        count = replace(record.count(index, source), chance=(free[index] + offered[index]) / 2)
        surprise = count.surprise * np.sign(effect)
        chose = replace(count, chance=offered[index]).surprise * np.sign(effect)
        shown = chose >= _CHOSEN or by_source[source] / effect >= _ADDED
        plain = effect > 0 or count.hits <= _RARELY * count.of
        if shown and plain and surprise >= _LIKELY:
            sure = bool(surprise >= _SURE and chose >= _SURELY_CHOSEN)
            yield _Finding(index, float(effect * surprise * _VOICE[source]), count, sure)


def _effects(analysis: Analysis) -> Floats:
    """The spread of scores that goes with each trait, by source and topic."""
    spread = np.tensordot(_standardised(analysis.record.holds), analysis.parts, 1)
    return spread / len(analysis.parts)


def _standardised(holds: Flags) -> Floats:
    centred = holds - holds.mean(axis=1, keepdims=True)
    scaled: Floats = centred / np.maximum(centred.std(axis=1, keepdims=True), 1e-9)
    return scaled


def verdicts(analysis: Analysis, trials: Sequence[Trial]) -> list[Verdict]:
    """What was stated, against what was learned."""
    leads = np.vstack([each.analysis.leads for each in trials] or [analysis.leads])
    found = []
    for statement in analysis.statements:
        lean, source = statement.verdict(leads, analysis.split, analysis.record)
        count = statement.followed(analysis.record, Source.PICKS)
        if not lean and count.surprise >= _LIKELY:
            lean, source = 1, Source.PICKS  # picks that agree give the learner nothing to correct
        verdict, words = _VERDICTS[lean]
        evidence = words.format("Your picks" if source == Source.PICKS else "Your past meetings")
        if count.of > 1:
            evidence += f" {count.hits} of your last {count.of} choices followed it."
        found.append(Verdict(sentence(statement.words), verdict, evidence))
    return found
