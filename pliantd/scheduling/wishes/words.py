"""Typed text to plain words: "Tues., half-hour" becomes tue , half hour."""

import difflib
import re
import unicodedata
from functools import cache
from typing import NamedTuple
from zoneinfo import available_timezones

from pliantd.errors import WishError
from pliantd.scheduling.wishes.vocabulary import MONTHS, PLAIN_FORMS, ZONES

MAX_CHARACTERS = 500
EXAMPLE = 'write it like "45m next week, tue or thu afternoon"'
_LONGEST_PHRASE = max(phrase.count(" ") for phrase in PLAIN_FORMS) + 1
_PUNCTUATION = str.maketrans(
    dict.fromkeys("‐‑‒–—―−", "-")
    | dict.fromkeys("‘’ʼ`´′", "'")
    | dict.fromkeys('"“”„«»', " ")
    | dict.fromkeys("\u200b\u200c\u200d\u200e\u200f\u2060\ufeff\xad", "")
    | {"½": " 1/2", "¼": " 1/4", "¾": " 3/4"}
)
_MONTH = f"(?:{'|'.join(MONTHS)})"
_PIECE = re.compile(
    rf"""(?P<zone>(?:africa|america|antarctica|asia|atlantic|australia|europe|indian|pacific|etc|us)
            (?:/[a-z_]+(?:[-+][a-z_\d]+)*)+)
      | (?P<offset>(?:utc|gmt)\ ?(?:\+\ ?|-)[0-9:]+)
      | (?P<ordinal>[0-9]+)(?:(?:st|nd|rd|th)\b | \.(?=\ ?{_MONTH}))
      | (?P<onwards>(?<=[m0-9])\+(?!\ ?\w))
      | (?P<number>[0-9]{{4}}-[0-9]{{1,2}}-[0-9]{{1,2}} | [0-9]+h[0-9]{{2}}(?![0-9]|\ ?m)
            | [0-9],[0-9]{{1,2}}(?=\ ?h) | (?:(?<![\w.])\.)?[0-9]+(?:[:./][0-9]+)*)
      | (?P<meridiem>[ap])(?:\.\ ?m\b\.?|(?<=[0-9].)\b)
      | (?P<word>[^\W\d_]+(?:'[a-z]+)?)
      | (?P<dash>-+>?|\.{{2,}}(?=\s*\w)|→)
      | (?P<negation>(?<![\w!?.)])!(?=[\w(]))
      | (?P<stop>[.!?]+(?=\s+\w))
      | [^\s.!?'*]""",
    re.VERBOSE | re.IGNORECASE,
)
# What only glues words together: "45-minute", "half-hour", "12-Jan-2027", "2027-01-12T14:00".
_GLUE = re.compile(
    r"(?<=\w)-(?=(?:min|hour|hr|an?-|and-|week|day\b|time\b|long\b))"
    r"|(?:(?<=half)|(?<=mid)|(?<=next)|(?<=early)|(?<=late)|(?<=ty)|(?<=-of))-(?=[a-z])"
    rf"|(?<=\d)-(?={_MONTH}[a-z]*\b(?!\.? ?\d\d?(?!\d)))|(?<={_MONTH})-(?=\d+\b(?! ?{_MONTH}))"
    r"|(?<=-\d\d)t(?=\d\d:)",
    re.IGNORECASE,
)
# With spaces around it, the dash of "jan 14 - 2pm" joins no range.
_PAUSE = re.compile(
    rf"(?i)(\b{_MONTH}[a-z]*\.? \d\d? )-(?= \d\d?:| [\d.]+ ?(?:[ap]\.?m|m|min\w*|h\w*)\b)"
)
_ABBREVIATION = re.compile("(?!today|week|month|lunch|noon|only)[a-z]{1,5}")
_DECORATION = re.compile("[😀-😊🙂🙏👍☺📅📆🗓⏰\\ufe0f]")  # not ❌ or 👎, which say something


class Word(NamedTuple):
    plain: str
    start: int  # where it stands in the tidied text
    end: int


def tidy(text: str) -> str:
    """The text with a phone's quotes, dashes and spaces made plain."""
    return " ".join(unicodedata.normalize("NFKC", text.translate(_PUNCTUATION)).split())


def fault(word: str, problem: str) -> WishError:
    word = "".join(filter(str.isprintable, word))
    return WishError(f'"{word[:60]}" {problem}', word)


def _offset_zone(typed: str) -> str:
    """ "UTC+2" is Etc/GMT-2: those names count the other way."""
    found = re.fullmatch(r"\w+([+-])0?(\d\d?)(?::?00)?", typed := typed.replace(" ", ""))
    return f"Etc/GMT{'-' if found[1] == '+' else '+'}{found[2]}" if found else typed


def _pieces(text: str) -> list[Word]:
    pieces: list[Word] = []
    for match in _PIECE.finditer(_GLUE.sub(" ", _PAUSE.sub(r"\1,", text))):
        typed = match[0].lower()
        previous = pieces[-1].plain if pieces else ""
        if (match["stop"] == "." and _ABBREVIATION.fullmatch(previous)) or _DECORATION.match(typed):
            continue
        plain = {
            "zone": f"zone={match[0]}",
            "offset": f"zone={_offset_zone(typed)}",
            "onwards": "onwards",
            "ordinal": f"{match['ordinal']} th",
            "number": typed.replace(",", "."),
            "meridiem": f"{typed[0]}m",
            "word": typed.removesuffix("'s").replace("'", ""),
            "dash": "-",
            "negation": "not",
            "stop": ",",
        }.get(match.lastgroup or "", typed)
        pieces.append(Word(plain, *match.span()))
    return pieces


@cache
def _cities() -> dict[str, str]:
    zones = sorted(zone for zone in available_timezones() if zone.count("/") == 1)
    return {zone.partition("/")[2].replace("_", " ").lower(): zone for zone in zones}


def _look_up(ahead: list[str]) -> tuple[str, int] | None:
    """The plain form of the longest phrase that starts here, and how many pieces it takes."""
    for count in range(len(ahead), 0, -1):
        if (plain := PLAIN_FORMS.get(" ".join(ahead[:count]))) is not None:
            return plain, count
    if re.match(r"\.?[0-9]|zone=", ahead[0]):
        return ahead[0], 1
    if ahead[0] in ZONES:
        return f"zone={ZONES[ahead[0]]}", 1
    if "time" in ahead and (zone := _cities().get(" ".join(ahead[: ahead.index("time")]))):
        return f"zone={zone}", ahead.index("time") + 1
    return None


def _unknown(text: str, ahead: list[Word], previous: str) -> WishError:
    if re.fullmatch(r"[ap]m|noon|\d+:\d\d", previous):  # leaving out a city would shift the time
        for count in range(len(ahead), 0, -1):
            if " ".join(piece.plain for piece in ahead[:count]) in _cities():
                city = text[ahead[0].start : ahead[count - 1].end]
                return fault(city, f'could be a place or a zone; for the zone write "{city} time"')
    typed = text[ahead[0].start : ahead[0].end]
    spellings = [
        word
        for word, plain in PLAIN_FORMS.items()
        if word.isalpha() and word[0] == typed[0].lower() and word[2:] and plain != "chatter"
    ]
    close = difflib.get_close_matches(typed.lower(), spellings, n=1, cutoff=0.72)
    advice = f'did you mean "{close[0]}"?' if close else f"leave it out, or {EXAMPLE}"
    return fault(typed, f"is not a word that a wish can use; {advice}")


def read_words(text: str) -> list[Word]:
    """The plain words of a tidied text."""
    if len(text) > MAX_CHARACTERS:
        raise WishError(f"the wish is over {MAX_CHARACTERS} characters long; shorten it")
    pieces, words, index = _pieces(text), list[Word](), 0
    while index < len(pieces):
        ahead = pieces[index : index + _LONGEST_PHRASE]
        found = _look_up([piece.plain for piece in ahead])
        if found is None:
            raise _unknown(text, ahead, words[-1].plain if words else "")
        plain, count = found
        start, end = pieces[index].start, pieces[index + count - 1].end
        words += [Word(part, start, end) for part in plain.split()]
        index += count
    return words
