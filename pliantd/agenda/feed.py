"""A whole .ics file or feed, in which one bad event hides no other."""

from dataclasses import dataclass
from typing import NamedTuple
from zoneinfo import ZoneInfo

from pliantd.agenda import limits
from pliantd.agenda.content import decode, parse
from pliantd.agenda.entry import Viewer
from pliantd.agenda.errors import LimitError, UnreadableError
from pliantd.agenda.item import Item, Source, sources_in
from pliantd.model import Event, Span


class Busy(NamedTuple):
    events: list[Event]
    refused: list[str]  # one line for each series that is past the limits, and missing above


@dataclass(frozen=True, slots=True)
class Feed:
    items: tuple[Item, ...]  # one for each UID
    problems: tuple[str, ...]  # what was left out or guessed, the items' own problems included

    def busy(self, window: Span, viewer: Viewer) -> Busy:
        """The events of all items, under one limit for the whole feed.

        Cheap items come first, so that the costly ones are those refused.
        """
        events: list[Event] = []
        left = limits.FEED_STEPS + limits.FEED_STEPS_PER_ITEM * len(self.items)
        waiting = dict.fromkeys(self.items, "")
        for allowance in limits.ALLOWANCES:
            too_costly = {}
            for item in waiting:
                granted = min(allowance, left)
                budget = limits.Budget(granted)
                try:
                    events += item.events(window, viewer, budget)
                except LimitError as error:
                    too_costly[item] = str(error)
                left -= granted - max(budget.left, 0)
            waiting = too_costly
        refused = [f"the event of {item.main.start.date()}: {why}" for item, why in waiting.items()]
        return Busy(events, refused)


def read_feed(data: str | bytes, zone: ZoneInfo) -> Feed:
    """Pass bytes where there are any: only they can be mended if folded inside a character."""
    limits.check_size(len(data), limits.FEED_SIZE)
    calendars = parse(decode(data) if isinstance(data, bytes) else data)
    problems = []
    groups: dict[str | int, tuple[int, list[Source]]] = {}
    for number, source in enumerate(sources_in(calendars, zone), 1):
        try:
            uid = source[0].text("UID").strip()
        except LimitError:
            uid = ""  # reported with the item
        groups.setdefault(uid or number, (number, []))[1].append(source)
    items = []
    for number, sources in groups.values():
        try:
            items.append(Item(sources))
            found = items[-1].problems
        except UnreadableError as error:
            found = (str(error),)
        problems += [f"event {number}: {problem}" for problem in found]
    if not calendars[-1].closed:
        problems.append("the file does not end with END:VCALENDAR; export it again")
    if any("\nBEGIN:VEVENT" in calendar.body for calendar in calendars):
        problems.append("the lines of some events are indented or run together; export it again")
    if not groups and any(calendar.named("VFREEBUSY") for calendar in calendars):
        problems.append("the file holds free/busy times, not events; export the calendar itself")
    return Feed(tuple(items), tuple(problems))
