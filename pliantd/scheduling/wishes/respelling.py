"""Plain words whose meaning depends on their neighbours, put the way that the lexer knows."""

import re
from collections.abc import Callable
from functools import cache

from pliantd.scheduling.wishes.patterns import (
    MEASURED,
    MONTH,
    TO,
    UNIT,
    WEEKDAY,
    behind,
    not_behind,
)
from pliantd.scheduling.wishes.vocabulary import MONTHS, WEEKDAYS
from pliantd.scheduling.wishes.words import Word, fault

Replacement = str | Callable[[re.Match[str]], str]

_ALIKE = (
    {*WEEKDAYS, "today", "tomorrow"},
    {"morning", "afternoon", "evening"},
    {"this", "next"},
    {"week", "next"},
)
_PREPOSITIONS = ("at", "after", "before", "by", "from", "between", "until")
# "14h" and "8h30" are how much of Europe writes a time. Below 7 they are only ever lengths.
_HOUR_FROM_7 = r"(?:0?[7-9]|1\d|2[0-4])"
_WITH_H = rf"{_HOUR_FROM_7}(?:h[0-5]\d| h) (?!\d\d? min )"


def _as_clocks(match: re.Match[str]) -> str:
    return re.sub(r"(\d+)(?: ?h(\d\d)?)?", lambda m: f"{m[1]:0>2}:{m[2] or '00'}", match[0])


def _as_date(match: re.Match[str]) -> str:
    """Figures such as "25/1" are a date if they can be one in only one way."""
    first, second = int(match["first"]), int(match["second"])
    month, day = sorted([first, second])
    if not 1 <= month <= 12 or month < day <= 12:
        return match[0]
    if match["year"]:
        return f"20{match['year']}-{month}-{day}"
    if "." in match[0]:  # "2.20" and "14.10" may be times
        is_unclear = first <= 12 or (first <= 24 and match["second"] in ("05", "10"))
    else:  # "12/13" may be two days, and "24/7" is an idiom
        is_unclear = (month, day) in ((12, 13), (7, 24))
    return match[0] if is_unclear else f"{MONTHS[month - 1]} {day} th"


# Each pattern matches whole words, each followed by one space. They apply in this order.
_RULES: tuple[tuple[str, Replacement], ...] = (
    # A comma where nothing can end, and brackets that group nothing.
    (f"{not_behind('or', 'and')}({'|'.join(_PREPOSITIONS)}|of|every) , ", r"\1"),
    (f"{behind('this', 'next')}, (?=week |month )", ""),
    (rf"{behind(*MONTHS)}, (?=\d\d? (?:th (?!of |{MONTH})|$))", ""),
    (rf"(?<=\d ), (?={UNIT})|{behind('hour')}, (?=\d\d? min )", ""),
    (r"\( (preferred|preferably|only) \) ", r"\1"),
    # A word with two meanings.
    ("we (?=chatter |not |preferably )", "chatter"),
    ("we ", "wed"),
    ("during week (?!of |after next )", "weekday"),
    ("during ", ""),
    (f"{behind('tomorrow', *WEEKDAYS)}night ", "evening"),
    (f"(?:^|{behind(',', 'min', 'h', 'hour')})latest (?:on |by |(?={WEEKDAY}|{MONTH}))", "by"),
    (r"^latest (?:at )?(?=\d|tomorrow )", "by"),
    # A word that is left out.
    ("^hour (?!and )", "1 hour"),
    (f"{behind('hour', 'h')}and half ", "and a half"),
    ("^([a2] week) (today|tomorrow) ", r"\1 from \2"),
    ("tomorrow or day after (?=$|,)", "tomorrow or day after tomorrow"),
    # Times with an h.
    (rf"(?:{_WITH_H}|{_HOUR_FROM_7} ){TO}(?![78] h){_WITH_H}", _as_clocks),
    (rf"between (?:{_WITH_H}|{_HOUR_FROM_7} )and {_WITH_H}", _as_clocks),
    (rf"(?:{behind(*_PREPOSITIONS)}|(?=1[3-9]|2[0-3])){_WITH_H}", _as_clocks),
    (rf"({_HOUR_FROM_7}:\d\d) h ", r"\1"),
    # Dates in figures.
    (rf"^(20\d\d) ({MONTH}\d\d? (?:th )?)(?!{MEASURED}|{TO})", r"\2\1"),
    (rf"(\d\d?) , (?={TO}\d\d? th {MONTH})", r"\1 th"),  # "12. to 15. jan"
    (rf"(?:{behind(*MONTHS)}|(?=\S+ {MONTH}))(\d\d?)/(\d\d?) (?!{MEASURED})", r"\1 or \2"),
    (
        rf"{not_behind('at', *MONTHS)}(?P<first>\d\d?)[/.](?P<second>\d\d?)"
        rf"(?:[/.](?:20)?(?P<year>\d\d))? (?!{UNIT}|of |a |{MONTH})",
        _as_date,
    ),
)


@cache
def _compiled() -> list[tuple[re.Pattern[str], Replacement]]:
    return [(re.compile(rf"(?<!\S)(?:{pattern})"), new) for pattern, new in _RULES]


def spelled(words: list[Word]) -> str:
    return "".join(f"{word.plain} " for word in words)


def _joints_spelled_out(words: list[Word]) -> list[Word]:
    """The "and" of "between 2 and 4" means "to". A slash means "or", or else just a pause."""
    result, is_open = list[Word](), False
    for index, word in enumerate(words):
        plain = word.plain
        if plain == "and" and is_open:
            plain = "to"
            if result[-1].plain == ",":
                result.pop()
        elif plain == "/":
            sides = {other.plain for other in words[max(index - 1, 0) : index + 2]} - {"/"}
            plain = "or" if any(sides <= alike for alike in _ALIKE) else ","
        result.append(word._replace(plain=plain))
        is_open = plain == "between" or (is_open and plain not in ("to", "-"))
    if is_open:
        raise fault("between", 'needs two ends, as in "between 2 and 4pm"')
    return result


def respell(words: list[Word]) -> list[Word]:
    words = list(words)
    for pattern, new in _compiled():
        plain = spelled(words)
        for match in reversed([*pattern.finditer(plain)]):
            first, last = (plain.count(" ", 0, edge) for edge in match.span())
            start, end = words[first].start, words[last - 1].end
            text = match.expand(new) if isinstance(new, str) else new(match)
            words[first:last] = [Word(part, start, end) for part in text.split()]
    return _joints_spelled_out(words)
