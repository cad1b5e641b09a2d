"""Reading a `like` or `dislike` such as "long free blocks on friday" as weights on Table 1.

`Trait.words` is the way back: every feature's name is a phrase that is read here.
"""

import re
import unicodedata
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from pliantd.learning.learner import Floats
from pliantd.learning.paper.features import PERIOD_EDGES
from pliantd.learning.paper.table import (
    AMOUNTS,
    DAYS,
    FREE_BLOCKS,
    MEETING_BLOCKS,
    MEETINGS,
    PERIODS,
    SIZES,
    TRAITS,
    Trait,
)
from pliantd.learning.timeline import HOUR, merged

# Each meaning, and the ways in which people write it. The first that matches a whole word counts.
_VOCABULARY = {
    "few": r"not (too |so )?(many|much)|(only )?a few|few(er)?|less|little|rarely",
    "no": r"no|not|none|never|zero|without|avoid(ing)?|don'?t",
    "some": r"some|several",
    "many": r"(too )?(many|much)|more|most(ly)?|lots?|plenty",
    "short": r"short(er)?|small(er)?|brief|quick|tiny",
    "medium": r"(medium|mid)( (length|sized?))?",
    "long": r"long(er)?|large(r)?|big(ger)?",
    "monday": r"mon(day)?s?",
    "tuesday": r"tue(sday)?s?",
    "wednesday": r"wed(nesday)?s?",
    "thursday": r"thu(r|rsday)?s?",
    "friday": r"fri(day)?s?",
    "early morning": r"early (in the )?(mornings?|am)|earlyam|first thing( in the morning)?",
    "late morning": r"late (in the )?(mornings?|am)|lateam",
    "early afternoon": r"early (in the )?(afternoons?|pm)|earlypm",
    "late afternoon": r"late (in the )?(afternoons?|pm)|latepm",
    "lunch": r"lunch( ?times?| hours?|es)?|noon|midday",
    "morning": r"mornings?",
    "afternoon": r"afternoons?",
    "free": r"(meeting )?free|empty|open|clear|off|breaks?|uninterrupted",
    "gaps": r"gaps?|holes?",
    "blocks": r"blocks?|stretch(es)?|runs?|chunks?|slots?|periods?",
    "meetings": r"meetings?|appointments?|calls?|events?|busy|between (my )?meetings",
    "to": r"to|through|thru",
    "": r"i|like|prefer|want|keep|have|having|please|my|an?|the|of|on|in|at|during|over|around"
    r"|and|or|time|every|from",
}
_MEANINGS = tuple(_VOCABULARY)
_WORD = re.compile(
    "|".join(rf"(?P<w{i}>{ways})(?![\w'])" for i, ways in enumerate(_VOCABULARY.values())) + r"|\S+"
)
_HALF_DAYS = {"morning": PERIODS[:2], "afternoon": PERIODS[2:]}  # noon divides, as in a wish
_KINDS = {
    **dict.fromkeys(AMOUNTS, "a"),
    **dict.fromkeys(SIZES, "s"),
    **dict.fromkeys(("free", "gaps", "blocks", "meetings"), "n"),
    **dict.fromkeys(DAYS, "d"),
    **dict.fromkeys((*PERIODS, *_HALF_DAYS), "p"),
}

# Weights on (no, few, some, many). A step towards the amount that is liked counts too: rewarding
# "few" alone would draw meetings into an empty morning.
_SHAPES = {
    "no": (1, 0, -0.5, -1),
    "few": (1, 1, 0, -0.5),
    "some": (0, 0.5, 1, 0.5),
    "many": (-1, 0, 0.5, 1),
    "": (-1, 0, 0.5, 1),
}
_AT_LEAST_ONE = (0, 1, 1, 1)
_LEANING = {"no": -1, "few": -0.5, "some": 0, "many": 0.5, "": 1}
_OPPOSITE = {"no": "many", "few": "many", "some": "few", "many": "no", "": "no"}
_COLUMN = {trait: column for column, trait in enumerate(TRAITS)}


@dataclass(frozen=True, slots=True)
class _Phrase:
    subject: str
    amount: str
    sizes: tuple[str, ...]
    days: tuple[str, ...]
    periods: tuple[str, ...]


def read_phrase(text: str) -> Floats | None:
    """The weights that liking the phrase means, or None if Table 1 cannot express it."""
    phrase = _parse(text)
    if phrase is None:
        return None
    weights = np.zeros(len(TRAITS))
    for where in product(*(part or ("",) for part in (phrase.sizes, phrase.days, phrase.periods))):
        liked = _liked(Trait(phrase.subject, phrase.amount, *where))
        if not liked:
            return None
        for trait, weight in liked.items():
            weights[_COLUMN[trait]] += weight
    return weights


def phrase_as_wish(text: str) -> str | None:
    """The times that a phrase about when to meet favours, as a wish.

    Shares are coarse: in a full week, one more meeting on Monday morning is still "few".
    """
    phrase = _parse(text)
    if not phrase or phrase.subject != MEETINGS or phrase.sizes or not _LEANING[phrase.amount]:
        return None
    rows = [PERIOD_EDGES[PERIODS.index(period) :][:2] for period in phrase.periods]
    hours = merged(np.array(rows, np.int64).reshape(-1, 2)) // HOUR
    parts = (phrase.days, [f"{start:02}:00-{end:02}:00" for start, end in hours])
    wish = " and ".join(f"({' or '.join(part)})" for part in parts if part)
    if not wish:
        return None
    return wish if _LEANING[phrase.amount] > 0 else f"not ({wish})"


def _liked(trait: Trait) -> dict[Trait, float]:
    """Each feature that `trait` speaks of, directly or not, with its weight."""
    plain, leaning = replace(trait, amount=""), _LEANING[trait.amount]
    liked: dict[Trait, float] = {plain: leaning} if plain in _COLUMN else {}
    if trait in liked:
        return liked
    shape: tuple[float, ...] = _SHAPES[trait.amount]
    if trait.subject == FREE_BLOCKS and trait.size == "long" and trait.day and not trait.amount:
        # Cutting one long block in two makes more of them, which nobody means by this.
        shape, liked = _AT_LEAST_ONE, {Trait(day=trait.day): -0.5}
    shares = {replace(trait, amount=a): weight for a, weight in zip(AMOUNTS, shape, strict=True)}
    return liked | {share: weight for share, weight in shares.items() if share in _COLUMN}


def _meanings(text: str) -> list[str] | None:
    text = unicodedata.normalize("NFKC", text).casefold().replace("’", "'")
    text = re.sub(
        r"(mon|tues?|wed|thu|thurs?|day)s?\s*[-–—]\s*(?=tue|wed|thu|fri)", r"\1 to ", text
    )
    text = " ".join(re.sub(r"[^\w']|_|'s\b", " ", text).split())
    groups = [match.lastgroup for match in _WORD.finditer(text)]
    if None in groups:
        return None
    return [meaning for group in groups if group and (meaning := _MEANINGS[int(group[1:])])]


def _days(words: list[str]) -> tuple[str, ...]:
    days = {word for word in words if word in DAYS}
    for first, link, last in zip(words, words[1:], words[2:], strict=False):
        if link == "to" and first in DAYS and last in DAYS:
            low, high = DAYS.index(first), DAYS.index(last)
            days.update(DAYS[low:high] if low <= high else DAYS[low:] + DAYS[:high])
    return tuple(day for day in DAYS if day in days)


def _is_one_statement(words: list[str]) -> bool:
    """Not "monday, not friday" or "monday morning and friday afternoon": those are two."""
    kinds = "".join(_KINDS.get(word, "") for word in words)
    return not re.search(r"a.*a|[dp]n*an*[dp]|sn+.*s|([dp])n*(?!\1)[dps].*\1", kinds)


def _parse(text: str) -> _Phrase | None:
    words = _meanings(text)
    if not words or not _is_one_statement(words):
        return None
    named = {period for word in words for period in _HALF_DAYS.get(word, (word,))}
    phrase = _Phrase(
        subject=MEETINGS,
        amount=next((word for word in words if word in AMOUNTS), ""),
        sizes=tuple(size for size in SIZES if size in words),
        days=_days(words),
        periods=tuple(period for period in PERIODS if period in named),
    )
    return _with_subject(phrase, set(words))


def _with_subject(phrase: _Phrase, words: set[str]) -> _Phrase | None:
    if words & {"free", "gaps"}:
        if phrase.sizes:
            return replace(phrase, subject=FREE_BLOCKS)
        if "gaps" in words:
            return None
        if "blocks" in words and not phrase.periods:
            return replace(phrase, subject=FREE_BLOCKS, sizes=("long",))
        return replace(phrase, amount=_OPPOSITE[phrase.amount])  # "free fridays"
    if "blocks" in words and "meetings" not in words:
        return None  # of meetings, or of free time?
    if "blocks" in words or (phrase.sizes and phrase.days):
        return replace(phrase, subject=MEETING_BLOCKS, sizes=phrase.sizes or ("long",))
    return phrase
