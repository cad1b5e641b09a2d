"""Whether a text that nobody marked as a wish is one, or is the user's own words."""

import difflib
import re

from pliantd.errors import WishError
from pliantd.scheduling.wishes.grammar import parse
from pliantd.scheduling.wishes.lexer import DAYS, TIMES
from pliantd.scheduling.wishes.meaning import lexemes_of
from pliantd.scheduling.wishes.vocabulary import TIME_WORDS
from pliantd.scheduling.wishes.words import MAX_CHARACTERS, read_words, tidy

_SAYS_WHEN = {*DAYS, *TIMES, "DATES", "WEEKDAYS", "LENGTH", "LENGTHS", "EVERY", "ASAP", "ALLDAY"}
# On their own, these are more often a name, initials, a greeting, a topic or a label than a wish.
_LABEL = re.compile(
    r"(?i)(?:[a-z]{2}|may|eve|lunch|urgent(?:ly)?|now|soon|first|second|third|\d+(?:st|nd|rd|th))\W*"
    r"|\w+,|morning!|\d{4}"
)
_ALSO_PROSE = {"may", "eve", "lunch", "urgent", "urgently", "soon"}
_TIME_FIGURES = re.compile(
    r"(?<![\w.#-])(?:\d+(?:[.,]\d+)?[ -]?(?:[ap]\.?m|m|mins?|minutes?|h(?:\d\d)?|hrs?|hours?|days?)"
    r"|\d\d?:\d\d|\d\d?/\d\d?(?:/\d+)?|\d{4}-\d\d?-\d\d?|(?:an|one|half)[ -]hour|may \d\d?"
    r"|(?:at|before|after|between) \d\d?|\d\d?-\d\d? ?(?:[ap]m|m|min|h))\b"
)
_OFTEN_MISTYPED = (
    *("monday", "tuesday", "wednesday", "thursday", "friday", "saturday"),
    *("week", "tomorrow", "morning", "afternoon"),
)


def _has_time_word(text: str) -> bool:
    """Whether the text seems to be about time, even if it is no wish."""
    text = tidy(text[:MAX_CHARACTERS]).lower()
    words = set(re.findall(r"[^\W\d_]{3,}", text)) - _ALSO_PROSE
    return bool(_TIME_FIGURES.search(text)) or any(
        word in TIME_WORDS or difflib.get_close_matches(word, _OFTEN_MISTYPED, cutoff=0.82)
        for word in words
    )


def _says_when(text: str) -> bool:
    types = {lexeme.type for lexeme in lexemes_of(parse(text))}
    return bool(types & _SAYS_WHEN) and not _LABEL.fullmatch(tidy(text))


def brackets_hold_wish(text: str) -> bool:
    """Raises WishError if the text speaks of time and does not parse."""
    try:
        return _says_when(text)
    except WishError:
        if _has_time_word(text):
            raise
        return False


def line_is_wish(text: str) -> bool:
    """A sentence such as "Call tomorrow" is none, even though it parses."""
    try:
        return _says_when(text) and all(word.plain != "chatter" for word in read_words(tidy(text)))
    except WishError:
        return False
