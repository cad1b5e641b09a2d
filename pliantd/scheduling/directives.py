"""What a request's title and notes tell pliantd, apart from the user's own text."""

import re
from collections import defaultdict
from dataclasses import dataclass

from pliantd.model import Participant
from pliantd.scheduling.situation import needs_no_room
from pliantd.scheduling.wishes.grammar import parse
from pliantd.scheduling.wishes.prose import brackets_hold_wish, line_is_wish
from pliantd.scheduling.wishes.words import MAX_CHARACTERS, fault, tidy

_DIRECTIVE = re.compile(
    r"[\s\ufeff\u200b]*((?a:when|with|invite|where|hold))\s*[:：](.*)", re.I | re.S
)
_BRACKETS = re.compile(r"[\[［]([^\[\]［］]*)[\]］][\s.\u200b]*$")
_OPTIONAL = re.compile(
    r"(?i)[(\[] ?opt(?:ional|\.)? ?[)\]]|(?:^| -? ?)optional(?:ly)?(?::? |$)|\?$"
)
_ADDRESS = re.compile(r"[^\s<>(),;:\"]+@[^\s<>(),;:\"]+")
_NAME_SEPARATOR = re.compile(r"(?i)[,;]| (?:and|&|\+) ")
_HOLD = dict.fromkeys(("yes", "y", "true", "on", "1"), True) | dict.fromkeys(
    ("no", "n", "false", "off", "0"), False
)
_MAX_LINE = 5000


@dataclass(frozen=True, slots=True)
class Directives:
    title: str  # less the wish
    notes: str  # less the wish and the directive lines
    wish: str = ""
    people: tuple[Participant, ...] = ()  # of `with:` and `invite:`
    invite: tuple[str, ...] = ()
    places: tuple[str, ...] = ()
    hold: bool | None = None


def _split_title(title: str) -> tuple[str, list[str]]:
    wishes: list[str] = []
    while sum(map(len, wishes)) <= MAX_CHARACTERS:
        found = _BRACKETS.search(title, max(0, len(title) - _MAX_LINE))
        if not (found and brackets_hold_wish(found[1])):
            break
        title = title[: found.start()].rstrip()
        wishes.insert(0, found[1].strip())
    return title, wishes


def _participants(line: str) -> list[Participant]:
    # The display name of "Kim, Lee <kim@example.org>" may hold a comma if it is quoted.
    line = tidy(re.sub(r'["“][^"“”]*["”]\s*(?=<)', "", line))
    people = []
    for entry in _NAME_SEPARATOR.split(line):
        name, marks = _OPTIONAL.subn(" ", entry.strip(" ."))
        names = [address.rstrip(".") for address in _ADDRESS.findall(name)] or [name.strip(" .")]
        people += [Participant(name, optional=marks > 0) for name in names if name]
    return people


def _is_list_of_places(text: str, *, ends_in_or: bool) -> bool:
    """An address has commas too."""
    parts = [part.strip() for part in text.split(", ")]
    if len({part.partition(" ")[0].casefold() for part in parts}) == 1:  # "Room A, Room B"
        return True
    has_number = any(re.fullmatch(r"\d.*|.*\d{3}.*", part) for part in parts)
    return not has_number and (ends_in_or or any(map(needs_no_room, parts)))


def _places(line: str) -> list[str]:
    stretches = re.split(r"(?i),? or |; | [|/] ", " ".join(line.split()))
    places: list[str] = []
    for index, text in enumerate(stretches, 1):
        is_list = _is_list_of_places(text, ends_in_or=index < len(stretches))
        places += text.split(", ") if is_list else [text]
    return [place for place in (place.strip(" .") for place in places) if place]


def _hold(values: list[str]) -> bool | None:
    answers = {_HOLD.get(tidy(value).lower().strip(" .!")) for value in values}
    if None in answers or len(answers) > 1:
        raise fault(f"hold: {values[-1]}", 'is not clear; write "hold: yes" or "hold: no", once')
    return answers.pop() if answers else None


def _split_notes(lines: list[str]) -> tuple[list[str], dict[str, list[str]]]:
    """The user's own lines, and the values of each directive."""
    kept, values, awaits_wish = list[str](), defaultdict[str, list[str]](list), False
    for line in lines:
        key, value = "", line.strip()
        if found := _DIRECTIVE.match(line):
            key, value = found[1].casefold(), found[2].strip()
        elif awaits_wish and line_is_wish(value):  # on the line below "when:"
            key = "when"
        awaits_wish = key == "when" and not value
        if not key:
            kept.append(line)
        elif len(line) > _MAX_LINE:
            raise fault(f"{key}:", f"starts a line of over {_MAX_LINE} characters; shorten it")
        elif value:
            values[key].append(value)
    return kept, values


def read_directives(title: str, notes: str) -> Directives:
    """Raises WishError if a `when:` line, or brackets that speak of time, do not parse."""
    lines = notes.splitlines(keepends=True)
    kept, values = _split_notes(lines)
    title, wishes = _split_title(title)
    wishes += values["when"]
    first = next((line for line in lines if line.strip()), "")
    if not wishes and first in kept and line_is_wish(first.strip()):
        wishes.append(first.strip())
        kept.remove(first)
    wishes = list(dict.fromkeys(wishes))
    wish = " ".join(f"({each})" for each in wishes) if len(wishes) > 1 else "".join(wishes)
    parse(wish)
    invited = [person for line in values["invite"] for person in _participants(line)]
    others = [person for line in values["with"] for person in _participants(line)]
    return Directives(
        title,
        notes if len(kept) == len(lines) else "".join(kept).strip("\r\n"),
        wish,
        people=tuple(dict.fromkeys([*others, *invited])),
        invite=tuple(dict.fromkeys(person.name for person in invited)),
        places=tuple(dict.fromkeys(place for line in values["where"] for place in _places(line))),
        hold=_hold(values["hold"]),
    )
