"""Longer answers, read from stored justifications: why this one, and why it is above that one."""

from dataclasses import dataclass
from typing import Any

from pliantd.explaining.justification import name_of
from pliantd.explaining.sentences import sentence
from pliantd.explaining.topics import Source, Topic
from pliantd.model import Option
from pliantd.scheduling.wording import listing

_MOST_POINTS = 3
_SLIGHT = 0.1  # of the largest difference
_LEVEL = 0.05  # in margins

_SUBJECTS = {
    name_of(Topic.TIME_OF_DAY): "the time of day",
    name_of(Topic.WEEKDAY): "the day of the week",
    name_of(Topic.PART_OF_WEEK): "the part of the week",
    name_of(Topic.KIND_OF_MEETING): "when you hold this kind of meeting",
    name_of(Topic.NEIGHBOURS): "the meetings next to it",
    name_of(Topic.FREE_TIME): "the free time that it leaves",
    name_of(Topic.LOAD): "how full the day is",
    name_of(Topic.LEAD_TIME): "how soon it is",
    name_of(Topic.LUNCH): "lunch",
    name_of(Topic.ORDER_IN_DAY): "its place among the day's meetings",
    name_of(Topic.ROUND_START): "the starting minute",
    name_of(Topic.LENGTH): "the length",
    name_of(Topic.STATED): "your likes and dislikes",
    name_of(Topic.WISH): "what you wished for",
}
_TOLD = "that comes from what you told me"
_ORIGINS = {
    name_of(Source.STATED): _TOLD,
    name_of(Source.PICKS): "I learned that from your picks",
    name_of(Source.CALENDAR): "I read that from your calendar",
    name_of(Source.DEFAULT): "that is my default, not something that you showed me",
}


@dataclass(frozen=True, slots=True)
class Contender:
    name: str  # "number 2"
    option: Option

    def concluded(self, rule: str) -> list[dict[str, Any]]:
        steps = self.option.justification.inferences if self.option.justification else ()
        return [step.conclusion for step in steps if step.rule == rule]

    def one(self, rule: str) -> dict[str, Any]:
        return next(iter(self.concluded(rule)), {})

    @property
    def clashes(self) -> int:
        return len(self.option.series.clashes) if self.option.series else 0

    def on(self, topic: str) -> dict[str, Any]:
        nothing = {"amount": 0.0, "by_source": {}, "standing": "", "grounds": ""}
        found: dict[str, Any] = self.one("hasContributions").get(topic, nothing)
        return found


def why(it: Contender) -> list[str]:
    """Lines that say all that weighed for and against one option."""
    if it.option.justification is None:
        return ["I did not rank this one here, so I cannot say more."]
    amounts = {topic: part["amount"] for topic, part in it.one("hasContributions").items()}
    lines = [_place(it)]
    for heading, sign in (("For it:", 1), ("Against it:", -1)):
        points = [f"- {_point(it, topic, sign)}" for topic in _largest(amounts, sign)]
        lines += [heading, *points] if points else []
    return [*lines, *contradictions(it)]


def why_above(one: Contender, other: Contender) -> list[str]:
    """Lines that say which of two ranks higher, and why."""
    if one.option.justification is None or other.option.justification is None:
        return ["I did not rank both of them here, so I cannot compare them."]
    together = one.one("hasRank")["ranked_at"] == other.one("hasRank")["ranked_at"]

    def standing(each: Contender) -> tuple[float, ...]:
        if together:
            return (each.one("hasRank")["rank"],)
        return bool(each.option.relaxed), each.clashes, -each.one("hasMargin")["margin"]

    upper, lower = sorted((one, other), key=standing)
    lines = [sentence(f"{upper.name} ranks above {lower.name}")]
    if not together:
        lines = [sentence(f"they were ranked at different times; {upper.name} had the larger lead")]
    decisive = _decisive(upper, lower)
    lines += [sentence(decisive)] if decisive else _differences(upper, lower)
    return [*lines, *contradictions(upper)]


def contradictions(it: Contender) -> list[str]:
    said = (sentence(each["says"]) for each in it.concluded("contradictsStated"))
    return [line for line in said if line not in it.option.explanation]


def _place(it: Contender) -> str:
    rank, stated = it.one("hasRank"), it.one("hasInitialRank")["rank"]
    text = f"It ranks {rank['rank']} of the {rank['of']} times that I considered"
    return sentence(
        f"{text}; by what you told me alone, it would rank {stated}" if stated else text
    )


def _largest(amounts: dict[str, float], sign: int) -> list[str]:
    least = _SLIGHT * max(map(abs, amounts.values()), default=0)
    ordered = sorted(amounts, key=lambda topic: -sign * amounts[topic])[:_MOST_POINTS]
    return [topic for topic in ordered if sign * amounts[topic] > least]


def _origin(by_source: dict[str, float], sign: int) -> str:
    return _ORIGINS[max(by_source, key=lambda source: sign * by_source[source])]


def _point(it: Contender, topic: str, sign: int) -> str:
    part = it.on(topic)
    what = f"{_SUBJECTS[topic]}: it {part['standing']}" if part["standing"] else _SUBJECTS[topic]
    return _with_grounds(what, topic, part["grounds"], _origin(part["by_source"], sign))


def _decisive(upper: Contender, lower: Contender) -> str:
    """What settles the order before taste has a say."""
    kept, lost = (listing([r.detail for r in each.option.relaxed]) for each in (upper, lower))
    if lost and not kept:
        return f"{upper.name} meets your request exactly; with {lower.name}, {lost}"
    if upper.clashes != lower.clashes:
        return f"fewer dates of the series clash: {upper.clashes} against {lower.clashes}"
    if upper.one("hasRank")["given_up"] < lower.one("hasRank")["given_up"]:
        if kept == lost:
            return f"with both, {kept}, but {upper.name} stays closer to your request"
        return f"it gives up less, as I weigh things: {kept}; with {lower.name}, {lost}"
    return ""


def _differences(upper: Contender, lower: Contender) -> list[str]:
    gaps = {topic: upper.on(topic)["amount"] - lower.on(topic)["amount"] for topic in _SUBJECTS}
    lines = ["They are almost level."] if abs(sum(gaps.values())) < _LEVEL else []
    for sign, ahead, behind in ((1, upper, lower), (-1, lower, upper)):
        points = [f"- {_contrast(ahead, behind, topic)}" for topic in _largest(gaps, sign)]
        lines += [f"For {ahead.name}:", *points] if points else []
    return lines


def _contrast(ahead: Contender, behind: Contender, topic: str) -> str:
    more, less = ahead.on(topic), behind.on(topic)
    what, grounds = _SUBJECTS[topic], ""
    if more["standing"] and less["standing"] and more["standing"] != less["standing"]:
        what += f": it {more['standing']}, while {behind.name} {less['standing']}"
    if less["amount"] <= 0:  # else the same grounds could speak for both
        grounds = more["grounds"]
    sources = {s: more["by_source"].get(s, 0) - less["by_source"].get(s, 0) for s in _ORIGINS}
    return _with_grounds(what, topic, grounds, _origin(sources, 1))


def _with_grounds(what: str, topic: str, grounds: str, origin: str) -> str:
    if topic in (name_of(Topic.STATED), name_of(Topic.WISH)) and origin == _TOLD:
        return sentence(what)
    return f"{sentence(what)} {sentence(grounds or origin)}"
