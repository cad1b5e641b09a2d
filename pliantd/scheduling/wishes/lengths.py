"""Lengths, from "45m" to "an hour and a half"."""

import re
from fractions import Fraction

from pliantd.scheduling.constraints import Length, Node, any_of
from pliantd.scheduling.wall import DAY, HOUR, MINUTE
from pliantd.scheduling.wishes.lexer import Lexeme
from pliantd.scheduling.wishes.words import fault

_FRACTIONS = {"half": Fraction(1, 2), "quarter": Fraction(1, 4)}


def _hours(words: list[str]) -> Fraction:
    """The words before the unit: "1.5", "1 1/2", "3 quarter of a", "2 and a half", "a"."""
    figures = sum((Fraction(word) for word in words if word[-1].isdigit()), Fraction(0))
    amount = figures if any(word[-1].isdigit() for word in words) else Fraction(1)
    part = next((_FRACTIONS[word] for word in words if word in _FRACTIONS), None)
    if part is None:
        return amount
    return amount + part if "and" in words else amount * part


def _seconds(plain: str, typed: str) -> int:
    plain = re.sub(r"^(\d+)(?:h(\d\d)|:(\d\d) h\w*)", r"\1 h \2\3", plain.strip())
    if re.search(r"\.(?:15|30|45) h", plain):
        raise fault(typed, 'could be a decimal or minutes; write it like "1h30" or "90m"')
    hours, *minutes = re.split(r"\b(?:hour|h)\b", plain)
    if not minutes:
        seconds = _hours(plain.split()) * MINUTE
    elif part := re.search("half|quarter", minutes[0]):
        seconds = (_hours(hours.split()) + _FRACTIONS[part[0]]) * HOUR
    else:
        seconds = _hours(hours.split()) * HOUR + int(re.sub(r"\D", "", minutes[0]) or 0) * MINUTE
    if not MINUTE <= seconds <= DAY:
        raise fault(typed, "is not a length for one meeting; give 1 minute to 24 hours")
    if seconds >= 9 * HOUR and re.search(r"\bh\b", plain):
        whole, rest = divmod(round(seconds / MINUTE), 60)
        length = f"{whole} hours {rest} min" if rest else f"{whole} hours"
        fix = f'write "{length}" or "at {whole:02}:{rest:02}"'
        raise fault(typed, f"could be a length or a time of day; {fix}")
    return round(seconds / MINUTE) * MINUTE


def read_length(lexeme: Lexeme, limit: str = "") -> Node:
    """`limit` is LEAST or MOST if the length is only a bound."""
    if lexeme.type == "LENGTH":
        seconds = _seconds(lexeme.plain, lexeme.typed)
        return Length(None if limit == "MOST" else seconds, None if limit == "LEAST" else seconds)
    first, joint, second = re.split(r" (to|-|or) ", lexeme.plain)
    if not re.search("[a-z]", first):  # "60-90m" shares its unit
        first += " min" if "h" not in second else " hour"
    low, high = _seconds(first, lexeme.typed), _seconds(second, lexeme.typed)
    if joint == "or":
        return any_of([Length(low, low), Length(high, high)])
    if low > high:
        raise fault(lexeme.typed, 'runs backwards; put the shorter first, as in "60-90m"')
    return Length(low, high)
