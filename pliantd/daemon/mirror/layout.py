"""Which calendar is the inbox, which holds the suggestions, and where bookings go."""

from collections.abc import Collection
from dataclasses import dataclass
from itertools import combinations

from pliantd.config import Calendars
from pliantd.daemon.mirror.directory import Directory
from pliantd.dav.calendars import Calendar
from pliantd.errors import ConfigError
from pliantd.workflow.marks import title_key

COLOURS = {"inbox": "#E8A33DFF", "suggestions": "#3DA58AFF"}
_IMPLIED_TARGET = ""  # among the bindings, where no name can be empty


@dataclass(frozen=True, slots=True)
class Layout:
    inbox: Calendar
    suggestions: Calendar
    target: Calendar
    calendars: tuple[Calendar, ...]
    real: frozenset[str]  # URLs of the writable calendars in which an event is a meeting

    def calendar(self, url: str) -> Calendar:
        return next(calendar for calendar in self.calendars if calendar.url == url)

    def default_of(self, account: str) -> Calendar | None:
        """The account's default calendar, or its only real one."""
        return _obvious([c for c in self.calendars if c.account == account and c.url in self.real])


def working_calendars(names: Calendars, directory: Directory) -> dict[str, Calendar | None]:
    """The inbox and the suggestions calendar by role, with None for one to be created."""
    stated = map(directory.split, filter(None, (names.inbox, names.suggestions, names.target)))
    for (account, name), (other_account, other) in combinations(stated, 2):
        apart = account and other_account and account != other_account
        if title_key(name) == title_key(other) and not apart:
            raise _not_distinct()
    for role in COLOURS:
        if not directory.split(getattr(names, role))[1]:
            raise ConfigError(f"calendars.{role} is empty; give the calendar a name")
    return {role: directory.only(f"calendars.{role}", getattr(names, role)) for role in COLOURS}


def named_target(names: Calendars, directory: Directory) -> Calendar | None:
    if not names.target:
        return None
    if target := directory.only("calendars.target", names.target):
        return target
    raise directory.missing("calendars.target", names.target)


def resolve_layout(names: Calendars, directory: Directory, former: Collection[str]) -> Layout:
    """`former` inboxes and suggestions calendars are not real: what is left there is no pick."""
    working = working_calendars(names, directory)
    inbox, suggestions = working["inbox"], working["suggestions"]
    if not inbox or not suggestions:
        role = "suggestions" if inbox else "inbox"
        raise directory.missing(f"calendars.{role}", getattr(names, role))
    excluded = {inbox.url, suggestions.url, *former}
    real = [c for c in directory.calendars if c.writable and c.url not in excluded]
    target = named_target(names, directory) or _implied_target(directory, real, inbox.account)
    if len({inbox, suggestions, target}) < 3:
        raise _not_distinct()
    urls = frozenset(calendar.url for calendar in (*real, target))
    return Layout(inbox, suggestions, target, directory.calendars, urls)


def _implied_target(directory: Directory, real: list[Calendar], account: str) -> Calendar:
    nearby = [calendar for calendar in real if calendar.account == account]
    # Adding a second calendar should not stop a daemon that has been booking into the first.
    earlier = [c for c in real if c.url == directory.last_url(_IMPLIED_TARGET)]
    target = _obvious(nearby or real) or next(iter(earlier), None)
    if target:
        directory.bindings[_IMPLIED_TARGET] = target.url
        return target
    if not real:
        raise ConfigError("calendars.target: there is no calendar to book into; create one first")
    raise ConfigError(
        f"calendars.target: the server names no default; set it to one of {directory.labels(real)}"
    )


def _obvious(calendars: list[Calendar]) -> Calendar | None:
    own = [calendar for calendar in calendars if calendar.own]
    choices = [calendar for calendar in calendars if calendar.is_default] or own
    return choices[0] if len(choices) == 1 else None


def _not_distinct() -> ConfigError:
    return ConfigError(
        "calendars: inbox, suggestions and target must be three different calendars; rename one"
    )
