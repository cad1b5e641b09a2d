"""The standing times in the settings, parsed once."""

from collections.abc import Iterable
from dataclasses import dataclass
from zoneinfo import ZoneInfo

import numpy as np

from pliantd.config import Person, Settings
from pliantd.errors import ConfigError, WishError
from pliantd.scheduling.constraints import Length, Not, Times, any_of, branches, leaves
from pliantd.scheduling.wall import Ints, Mask
from pliantd.scheduling.wishes.lexer import read_lexemes
from pliantd.scheduling.wishes.meaning import parse_times


def _parsed(texts: Iterable[str], key: str, *, allow_length: bool = False) -> dict[str, Times]:
    try:
        parsed = {text: parse_times(text) for text in texts}
    except WishError as error:
        raise ConfigError(f"{key}: {error}") from None
    for text, times in parsed.items():
        if not allow_length and any(isinstance(leaf, Length) for leaf in leaves(times.tree)):
            raise ConfigError(f'{key}: "{text}" holds a length; name days and times only')
    return parsed


def _unwanted(texts: Iterable[str], key: str, *, allow_length: bool = False) -> dict[str, Times]:
    """Taken at its word, never "no mondays" would leave only Mondays."""
    parsed = _parsed(texts, key, allow_length=allow_length)
    for text, times in parsed.items():
        is_negative = all(isinstance(node, Not) for each in branches(times.tree) for node in each)
        if is_negative and any(lexeme.type == "NOT" for lexeme in read_lexemes(text)):
            raise ConfigError(
                f'{key}: "{text}" makes a double negative; name the time to keep free, '
                'as in "mondays" or "outside 10-16"'
            )
    return parsed


class Hours:
    """Someone's working hours. Entries that touch are one stretch; no entry means any time."""

    def __init__(self, texts: Iterable[str], key: str, zone: ZoneInfo) -> None:
        entries = _parsed(texts, key)
        self.text = ", ".join(entries)
        self._zone = zone
        self.times = [
            Times(any_of(times.tree for times in entries.values() if times.zone == own), own)
            for own in dict.fromkeys(times.zone for times in entries.values())
        ]

    def exclude(self, starts: Ints, ends: Ints) -> Mask:
        """Which meetings have some part outside these hours."""
        outside = np.full(starts.shape, bool(self.times))
        for times in self.times:
            outside &= Times(Not(times.tree), times.zone).touches(starts, ends, self._zone)
        return outside

    def touch(self, starts: Ints, ends: Ints) -> bool:
        return not self.times or any(t.touches(starts, ends, self._zone).any() for t in self.times)


@dataclass(frozen=True, slots=True)
class Habits:
    """What the settings say of another person or of a room."""

    zone: ZoneInfo
    hours: Hours
    likes: tuple[Times, ...]
    dislikes: tuple[Times, ...]


def _habits(person: Person, key: str, own_zone: ZoneInfo) -> Habits:
    zone = person.timezone or own_zone
    return Habits(
        zone,
        Hours(person.hours, f"{key}.hours", zone),
        tuple(_parsed(person.like, f"{key}.like", allow_length=True).values()),
        tuple(_unwanted(person.dislike, f"{key}.dislike", allow_length=True).values()),
    )


class Rules:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.schedule = settings.schedule
        self.zone = settings.timezone
        self.hours = Hours(self.schedule.hours, "schedule.hours", self.zone)
        self.never = _unwanted(self.schedule.never, "schedule.never")
        self._habits = {
            person: _habits(person, f"{section}.{name}", self.zone)
            for section, people in (("people", settings.people), ("rooms", settings.rooms))
            for name, person in people.items()
        }

    def habits_of(self, name: str) -> Habits | None:
        person = self.settings.contact(name)
        return self._habits[person] if person else None
