"""What the user states in `like` and `dislike`."""

import difflib
import re
from dataclasses import dataclass

from pliantd.config import Settings
from pliantd.errors import ConfigError, WishError
from pliantd.learning.learner import Floats
from pliantd.learning.paper.phrases import phrase_as_wish, read_phrase
from pliantd.scheduling import Times, parse_times

# For each taste, the default learner's features that it stands for, and other ways to say it.
TASTES = {
    "back to back": {"back to back": 1.0},
    "gaps between meetings": {"back to back": -1.0},
    "focus time": {"uses up focus time": -0.5, "shortens the day's longest free block": -0.5},
    "busy days": {"on a day with more hours of meetings": 1.0},
    "light days": {"on a day with more hours of meetings": -1.0},
    "days without meetings": {"on an empty day": -1.0},
    "on the hour": {"on the hour": 1.0},
    "sooner": {"further ahead": -1.0},
}
_SYNONYMS = {
    "back to back": r"back (to|2) back|b2b|consecutive|clustered|batched|(close )?together",
    "gaps between meetings": r"(a )?(gap|break|pause|buffer|time|space|room)s?( in)?( between)?",
    "focus time": r"focus( time| blocks?)?|deep work|uninterrupted time",
    "busy days": r"(busy|full|packed|heavy) days?",
    "light days": r"(light|quiet|even|balanced) days?|spread out",
    "days without meetings": r"days? without|(free|empty) days?",
    "on the hour": r"(start(ing)? )?on the hour|full hours?",
    "sooner": r"soon(er)?( is better)?|asap|as soon as possible",
}


@dataclass(frozen=True, slots=True)
class Advice:
    """One entry. It is a wish, a phrase of the paper's Table 1, or a key of TASTES."""

    text: str
    sign: int  # 1 for a like, -1 for a dislike
    times: Times | None = None
    table: Floats | None = None
    taste: str | None = None


def read_advice(settings: Settings) -> tuple[Advice, ...]:
    stated = settings.preferences
    return (
        *(_read(text, 1, "like") for text in stated.like),
        *(_read(text, -1, "dislike") for text in stated.dislike),
    )


def _read(text: str, sign: int, key: str) -> Advice:
    words = " ".join(w for w in re.findall(r"\w+", text.casefold()) if not w.startswith("meeting"))
    plain = re.sub(r"^(no|not|avoid) ", "", words)
    for taste, pattern in _SYNONYMS.items():
        if re.fullmatch(pattern, words):
            return Advice(text, sign, taste=taste)
        if re.fullmatch(pattern, plain):
            return Advice(text, -sign, taste=taste)
    try:
        return Advice(text, sign, times=parse_times(text))
    except WishError as error:
        if (table := read_phrase(text)) is not None:
            # Table 1's shares saturate, so a phrase about certain times is also read as a wish.
            wish = phrase_as_wish(text)
            return Advice(text, sign, parse_times(wish) if wish else None, table)
        near = difflib.get_close_matches(text.casefold(), TASTES, n=1)
        fix = f"did you mean {near[0]!r}?" if near else str(error)
        raise ConfigError(f"preferences.{key}: cannot read {text!r}: {fix}") from None
