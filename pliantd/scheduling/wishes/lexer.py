"""Plain words to the grammar's tokens."""

import re
from dataclasses import dataclass
from functools import cache
from itertools import accumulate

from pliantd.scheduling.wishes.patterns import KEYWORDS, REFUSED, TOKENS
from pliantd.scheduling.wishes.respelling import respell, spelled
from pliantd.scheduling.wishes.words import EXAMPLE, fault, read_words, tidy

CLOCKS = {"CLOCK", "HOUR"}
TIMES = {*CLOCKS, "CLOCKS", "PART"}
DATES = {"DATE", "PERIOD"}
DAYS = {*DATES, "WEEKDAY"}
BOUNDS = {"BEFORE", "BY", "AFTER", "FROM"}
NEGATIONS = {"NOT", "EXCEPT"}


@dataclass(slots=True)
class Lexeme:
    type: str
    plain: str  # its plain words, each followed by a space
    typed: str
    form: str = ""  # of a date: how to read it
    part: str = ""  # of a time: the part of the day that stands beside it, as in "7 in the evening"


@cache
def _scanner() -> re.Pattern[str]:
    patterns = [pattern for pattern, _ in REFUSED] + [pattern for _, _, pattern in TOKENS]
    return re.compile("|".join(f"({pattern})" for pattern in patterns))


def _scan(text: str) -> list[Lexeme]:
    words = respell(read_words(text))
    plain = spelled(words)
    offsets = [0, *accumulate(len(word.plain) + 1 for word in words)]
    lexemes, index = [], 0
    while index < len(words):
        word = words[index]
        match = _scanner().match(plain, offsets[index])
        count = match[0].count(" ") if match else 1
        typed = text[word.start : words[index + count - 1].end]
        if match is None and re.fullmatch(KEYWORDS, word.plain):
            lexemes.append(Lexeme(word.plain.upper(), f"{word.plain} ", typed))
        elif match is None:
            raise fault(typed, misplaced(word.plain))
        elif (rule := (match.lastindex or 0) - 1) < len(REFUSED):
            raise fault(typed, REFUSED[rule][1])
        elif (token := TOKENS[rule - len(REFUSED)])[0]:
            lexemes.append(Lexeme(token[0], match[0], typed, form=token[1]))
        index += count
    return lexemes


def misplaced(plain: str) -> str:
    """What to say of a known word in a place where it means nothing."""
    if re.fullmatch(r"\d+:[\d:]+ ?", plain):
        return 'is not a time of day; write it like "14:30" or "2:30pm"'
    if re.fullmatch(r"[\d.]+ ?", plain):
        return 'could be a length, a time or a date; write it like "45m", "at 3pm" or "jan 12"'
    return f"makes no sense in that place; {EXAMPLE}"


def is_series(lexemes: list[Lexeme]) -> bool:
    return any(lexeme.type == "EVERY" for lexeme in lexemes)


class Neighbours:
    """The types of the tokens around one, by distance; "" beyond either end."""

    def __init__(self, lexemes: list[Lexeme], index: int) -> None:
        self._lexemes, self._index = lexemes, index

    def __getitem__(self, distance: int) -> str:
        index = self._index + distance
        return self._lexemes[index].type if 0 <= index < len(self._lexemes) else ""


def _dash(near: Neighbours) -> str:
    """A range in "mon-wed", a pause in "next week - tue" and "tue - 10-12"."""
    starts_range = near[1] == "HOUR" and near[2] in ("DASH", "TO", "UNTIL")
    if (near[-1] in DAYS and starts_range) or (near[-1], near[1]) == ("PERIOD", "WEEKDAY"):
        return "COMMA"
    is_range = any(near[-1] in kinds and near[1] in kinds for kinds in (TIMES, DAYS))
    spans_days = near[-1] in TIMES and near[1] in DAYS and near[2] in TIMES  # no wish says that
    is_stray = "HOUR" in (near[-1], near[1]) or not near[-1] or not near[1]
    return "TO" if is_range or spans_days or is_stray else "COMMA"


def _until(near: Neighbours) -> str:
    """A range in "9 until 11", a bound in "tomorrow until 11" and "tuesdays until june"."""
    if near[1] in ("LENGTH", "LENGTHS"):
        return "MOST"
    if near[-1] in CLOCKS and (near[1] in TIMES or (near[1] in DAYS and near[2] in CLOCKS)):
        return "TO"
    same_kind = near[-1] == "DATE" or near[-1] == near[1] or near[-2] == "FROM"
    is_range = near[-1] in DAYS and near[1] in DAYS and same_kind and near[-2] != "EVERY"
    if near[-1] == "NOT":
        return "BEFORE"  # "not until friday" allows Friday
    return "TO" if is_range else "BY"


def _but(near: Neighbours, earlier: set[str], typed: str) -> str:
    """ "any day but friday" rules Friday out; "not monday but friday" asks for it."""
    target = 2 if near[1] == "ON" else 1
    is_day = near[target] in ("WEEKDAY", "WEEKDAYS", "DATE")
    is_open = bool(earlier & {"ANY", "ANYTIME"})
    if not (is_day or near[target] in ("PART", "PERIOD")) or near[target + 1] == "ONLY":
        return "BUT"
    if near[-1] in ("ANY", "ANYTIME") or (is_day and (is_open or near[-1] == "WEEKDAYS")):
        return "EXCEPT"
    if (is_day or is_open) and not earlier & NEGATIONS:
        raise fault(typed, 'could mean "only" or "except" here; write one of those')
    return "BUT"


def _part_beside(lexemes: list[Lexeme], index: int) -> str:
    """With several days about, only a part right beside the time can be its own."""
    near = {*CLOCKS, *BOUNDS, "AT", "TO"}
    has_one_day = sum(lexeme.type in DAYS for lexeme in lexemes) <= 1
    for step, further in ((-1, {"COMMA", "ON", *DAYS}), (1, {"ON", *DAYS})):
        at = index + step
        while (around := Neighbours(lexemes, at))[0] in (near | further if has_one_day else near):
            at += step
        is_negated = {around[-1], around[-2] if around[-1] in DAYS else ""} & NEGATIONS
        if around[0] == "PART" and around[-1] not in {*BOUNDS, "TO"} and not is_negated:
            return lexemes[at].plain.split()[-1]
    return ""


def _type_in_context(lexemes: list[Lexeme], index: int) -> str:
    lexeme, near = lexemes[index], Neighbours(lexemes, index)
    match lexeme.type:
        case "DASH":
            return _dash(near)
        case "UNTIL":
            return _until(near)
        case "BUT":
            return _but(near, {other.type for other in lexemes[:index]}, lexeme.typed)
        case "PREFERABLY" if near[-1] and near[1] in ("", "COMMA", "CLOSE", "OR"):
            return "PREFERRED"
        case "PREFERRED" if not near[-1] or (near[-1] == "COMMA" and near[1] not in ("", "COMMA")):
            return "PREFERABLY"
        case "CLOCK" if near[-2] in BOUNDS - {"FROM"} and near[-1] in DAYS - {"PERIOD"}:
            is_start = is_series(lexemes) or near[1] in ("TO", "DASH", "UNTIL")
            return "CLOCK" if is_start else "DEADLINE"
        case "HOUR" if near[1] == "PART" and near[-1] not in {*BOUNDS, "TO"}:
            return "CLOCK"  # "7 in the evening"
    return lexeme.type


def _mark_dates(lexemes: list[Lexeme]) -> None:
    """Some words are dates only by their company: "now to friday", "for the next 2 weeks"."""
    for index, lexeme in enumerate(lexemes):
        if lexeme.type == "NOW":
            near = Neighbours(lexemes, index)
            is_day = near[-1] == "FROM" or near[1] in ("TO", "DASH", "UNTIL")
            lexeme.type, lexeme.form = ("DATE", "relative_day") if is_day else ("ASAP", "")
        elif lexeme.plain.startswith("for next") and not is_series(lexemes):
            lexeme.type, lexeme.form = "PERIOD", "coming"


def read_lexemes(text: str) -> list[Lexeme]:
    lexemes = _scan(tidy(text))
    _mark_dates(lexemes)
    for index, lexeme in enumerate(lexemes):
        lexeme.type = _type_in_context(lexemes, index)
    for index, lexeme in enumerate(lexemes):
        if lexeme.type in {*CLOCKS, "CLOCKS"}:
            lexeme.part = _part_beside(lexemes, index)
    return lexemes
