"""Times of day, and whether one without am or pm is in the morning."""

import re
from dataclasses import dataclass

from pliantd.scheduling.constraints import At, Between, Node, any_of
from pliantd.scheduling.wall import DAY, HOUR, MINUTE
from pliantd.scheduling.wishes.lexer import Lexeme
from pliantd.scheduling.wishes.patterns import ANY_CLOCK
from pliantd.scheduling.wishes.words import fault

NOON = 12 * HOUR
_PARTS = {
    "morning": (0, 12),
    "am": (0, 12),
    "early morning": (0, 10),
    "mid morning": (9.5, 11.5),
    "late morning": (10, 12),
    "lunch": (12, 13),
    "afternoon": (12, 24),
    "pm": (12, 24),
    "early afternoon": (12, 15),
    "mid afternoon": (14, 16),
    "late afternoon": (15, 24),
    "evening": (17, 21),
    "early evening": (17, 19),
}
# Beside these words, these hours of a 12-hour clock are am (0) or pm (NOON).
_HINTS = {"morning": (4, 12, 0), "afternoon": (0, 8, NOON), "evening": (4, 12, NOON)}
_OFFSETS = {"half past": 30, "quarter past": 15, "quarter to": -15}
_AMBIGUOUS = 'could be morning or evening; add am or pm, or write it like "07:00" or "19:00"'


@dataclass(frozen=True, slots=True)
class _Reading:
    seconds: int  # below NOON if not certain
    is_certain: bool
    has_meridiem: bool = False


def read_part(lexeme: Lexeme) -> Between:
    start, end = _PARTS[lexeme.plain.replace(" in ", " ").strip()]
    return Between(int(start * HOUR), int(end * HOUR), is_closed=start > 0 and end < 24)


def _read(plain: str, lexeme: Lexeme) -> _Reading:
    if "noon" in plain or "midnight" in plain:
        return _Reading(NOON if "noon" in plain else 0, is_certain=True)
    figures, minutes = re.findall(r"(\d\d?)[:. ]?(\d\d)?(?!\d)", plain)[0]
    hour = int(figures)
    offset = sum(shift for words, shift in _OFFSETS.items() if words in plain)
    past = (int(minutes or 0) + offset) * MINUTE
    is_am, is_pm = "am " in plain, "pm " in plain
    if hour * HOUR + past > DAY or (is_am and hour > 12) or (is_pm and hour in (0, 24)):
        raise fault(lexeme.typed, 'is not a time of day; write it like "14:30" or "2:30pm"')
    if is_am or is_pm:
        return _Reading((hour % 12 * HOUR + past + is_pm * NOON) % DAY, True, has_meridiem=True)
    if hour > 12 or figures.startswith("0"):
        return _Reading((hour * HOUR + past) % DAY, is_certain=True)
    seconds = (hour * HOUR + past) % NOON
    first, last, half = _HINTS.get(lexeme.part, (0, 0, 0))
    if first * HOUR <= seconds < last * HOUR:
        return _Reading(seconds + half, is_certain=True)
    return _Reading(seconds, is_certain=False)


def _usual(reading: _Reading, typed: str) -> int:
    """People meet from 8 in the morning to 6 in the evening. Only 7 could well be either."""
    if reading.is_certain or reading.seconds >= 8 * HOUR:
        return reading.seconds
    if reading.seconds >= 7 * HOUR:
        raise fault(typed, _AMBIGUOUS)
    return reading.seconds + NOON


def read_clock(lexeme: Lexeme) -> int:
    return _usual(_read(lexeme.plain, lexeme), lexeme.typed)


def _listed(reading: _Reading, last: _Reading, typed: str) -> int:
    """In "8 or 9pm", the last time's pm goes for the one before it too."""
    start = _start_before(reading, last.seconds)
    borrows = last.has_meridiem and not reading.is_certain and start > 6 * HOUR
    return start if borrows else _usual(reading, typed)


def read_starts(lexeme: Lexeme) -> Node:
    """One start or several: "3pm", "8 or 9pm"."""
    plains = re.findall(ANY_CLOCK, lexeme.plain) if lexeme.type == "CLOCKS" else [lexeme.plain]
    readings = [_read(plain, lexeme) for plain in plains]
    return any_of(At(_listed(reading, readings[-1], lexeme.typed)) for reading in readings)


def read_bound(bound: str, lexeme: Lexeme) -> Between:
    if lexeme.type == "PART":
        part = read_part(lexeme)
        edge = part.end if bound == "AFTER" else part.start
    else:
        edge = read_clock(lexeme)
    return Between(edge, DAY) if bound in ("AFTER", "FROM") else Between(0, edge or DAY)


def _start_before(start: _Reading, end: int) -> int:
    """The last time before `end` at which a 12-hour clock shows `start`."""
    return (end - ((end - start.seconds) % NOON or NOON)) % DAY


def _end_after(start: int, end: _Reading) -> int:
    return start + ((end.seconds - start) % NOON or NOON)


def _start_of(start: _Reading, end: _Reading, typed: str) -> int:
    if start.is_certain:
        return start.seconds
    if end.has_meridiem or (end.is_certain and end.seconds == 0):
        seconds = _start_before(start, end.seconds)
        if seconds < 5 * HOUR and end.seconds >= NOON:  # "4-2pm"
            raise fault(typed, "runs backwards; put the earlier time first")
        return seconds
    if end.is_certain:  # a 24-hour clock: "6-14", "12-13", "2-16:00"
        return start.seconds + NOON * (
            start.seconds < 5 * HOUR and end.seconds > start.seconds + NOON
        )
    if 6 * HOUR <= start.seconds < 8 * HOUR:
        if end.seconds <= start.seconds:  # "7-3", "7-12"
            return start.seconds
        if end.seconds > 8 * HOUR:
            raise fault(typed, _AMBIGUOUS)
    return _usual(start, typed)


def _edge(lexeme: Lexeme, *, is_end: bool) -> _Reading:
    if lexeme.type != "PART":
        return _read(lexeme.plain, lexeme)
    part = read_part(lexeme)
    takes_part_in = is_end and lexeme.plain != "lunch "
    return _Reading(part.end % DAY if takes_part_in else part.start, is_certain=True)


def read_range(first: Lexeme, last: Lexeme, typed: str) -> Between:
    if re.match(r"(?i)(?:five|ten|twenty) to ", typed) and last.type == "HOUR":
        raise fault(typed, 'could be one time or a range; write "at 2:50pm" or "10am-3pm"')
    opening, closing = _edge(first, is_end=False), _edge(last, is_end=True)
    start = _start_of(opening, closing, typed)
    is_24_hour = opening.is_certain and not opening.has_meridiem and start > NOON
    if closing.is_certain or (is_24_hour and closing.seconds + NOON <= start):
        end = closing.seconds or DAY
    elif is_24_hour:  # "18-8"
        raise fault(typed, 'could end that evening or next morning; write it like "18:00-08:00"')
    else:
        end = _end_after(start, closing)
        end = -1 if end - start == NOON or (end > DAY and not opening.is_certain) else end
    if 0 < end <= NOON <= start and end != start:
        end += DAY
    if end <= start:
        raise fault(typed, "runs backwards; put the earlier time first")
    return Between(start, end, is_closed="PART" not in (first.type, last.type))
