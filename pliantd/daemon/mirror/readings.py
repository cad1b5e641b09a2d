"""Which calendars and feeds say when the user, or someone else, is busy."""

from collections.abc import Collection
from dataclasses import dataclass, replace

from pliantd.agenda.entry import Viewer
from pliantd.config import Person, Settings
from pliantd.daemon.mirror.directory import Directory
from pliantd.dav.calendars import Calendar
from pliantd.dav.feeds import feed_name, is_feed
from pliantd.errors import ConfigError
from pliantd.workflow.marks import title_key


@dataclass(frozen=True, slots=True)
class Reading:
    """A source of busy time, and through whose eyes it is read."""

    name: str  # for messages
    url: str  # empty if its account was never reached
    viewer: Viewer
    is_feed: bool = False
    bookings_only: bool = False


class Readings:
    def __init__(
        self,
        settings: Settings,
        directory: Directory,
        addresses: frozenset[str],
        working: Collection[str],
        real: Collection[str],
        target: str,
    ) -> None:
        """`working` has the URLs of inbox and suggestions, `real` those that bookings can be in."""
        self._directory = directory
        self.errors: list[ConfigError] = []  # named calendars that were there and are no longer
        names = settings.calendars
        user = Viewer(settings.timezone, addresses, names.away_words)
        self.others: dict[Person, list[Reading]] = {}
        for table, contacts in (("people", settings.people), ("rooms", settings.rooms)):
            for name, person in contacts.items():
                if person.calendar:
                    theirs = frozenset([person.address.lower()] if person.address else [])
                    viewer = Viewer(person.timezone or user.zone, theirs, names.away_words)
                    self.others[person] = self._of_other(f"{table}.{name}", person.calendar, viewer)

        if names.busy is None:
            # A room's calendar is not the user's time. A person's, such as "Family", may well be.
            rooms = (self.others.get(room, ()) for room in settings.rooms.values())
            lent = {reading.url for some in rooms for reading in some} - {target}
            mine = [self._of(c, user) for c in directory.calendars if c.own and c.url not in lent]
            mine += [Reading(f"account {name}", "", user) for name in directory.unreached()]
        else:
            mine = [r for name in names.busy for r in self._named("calendars.busy", name, user)]
        # What pliantd booked is busy wherever it lies, or the slot would be booked twice.
        unread = set(real) - {reading.url for reading in mine}
        booked = [self._of(c, user) for c in directory.calendars if c.url in unread]
        mine += [replace(reading, bookings_only=True) for reading in booked]
        on_leave = replace(user, all_days_block=True)
        for name in names.days_off:
            mine += self._named("calendars.days_off", name, on_leave)
        self.user = [reading for reading in dict.fromkeys(mine) if reading.url not in working]

    @property
    def all(self) -> list[Reading]:
        return [*self.user, *(reading for some in self.others.values() for reading in some)]

    def _of(self, calendar: Calendar, viewer: Viewer) -> Reading:
        url = calendar.feed or calendar.url
        return Reading(self._directory.label(calendar), url, viewer, bool(calendar.feed))

    def _named(self, key: str, name: str, viewer: Viewer) -> list[Reading]:
        directory = self._directory
        if found := directory.matches(name):
            return [self._of(calendar, viewer) for calendar in found]
        if url := directory.last_url(name):
            directory.bindings[title_key(name)] = url
            self.errors.append(directory.missing(key, name))
            return [Reading(name, url, viewer)]
        if is_feed(name):
            return [Reading(feed_name(name), name, viewer, is_feed=True)]
        if directory.unreached(name):
            return [Reading(name, "", viewer)]
        raise directory.missing(key, name)

    def _of_other(self, key: str, name: str, viewer: Viewer) -> list[Reading]:
        """Someone may stop sharing at any time, which only makes their availability unknown."""
        try:
            return self._named(f"{key}.calendar", name, viewer)
        except ConfigError as error:
            self.errors.append(error)
            return []
