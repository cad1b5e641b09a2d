"""The config's names resolved against the accounts' calendars, and remembered once they are."""

from collections.abc import Mapping
from dataclasses import dataclass

from pliantd.config import Settings
from pliantd.daemon.mirror.directory import Directory
from pliantd.daemon.mirror.layout import Layout, named_target, resolve_layout, working_calendars
from pliantd.daemon.mirror.link import Link
from pliantd.daemon.mirror.readings import Readings
from pliantd.dav.calendars import Calendar
from pliantd.errors import ConfigError
from pliantd.store.cache import Cache
from pliantd.store.occurrences import Occurrences
from pliantd.store.sources import Sources


@dataclass(frozen=True, slots=True)
class Absent:
    """An inbox or suggestions calendar that has to be created."""

    role: str
    account: str
    name: str


class Roles:
    """Raises ConfigError for a name that is wrong, before anything is created or forgotten."""

    def __init__(self, settings: Settings, links: Mapping[str, Link], cache: Cache) -> None:
        self._names, self._cache = settings.calendars, cache
        self.directory = directory = Directory(
            {name: link.calendars if link.principal else None for name, link in links.items()},
            cache.fact("bindings") or {},
        )
        self.addresses = frozenset(a for link in links.values() for a in link.addresses)
        self._by_role = working_calendars(self._names, directory)
        self._target = named_target(self._names, directory)
        self.working = [calendar for calendar in self._by_role.values() if calendar]
        urls = {calendar.url for calendar in self.working}
        self._used: list[str] = cache.fact("used") or []
        self._layout: Layout | ConfigError
        try:
            self._layout = resolve_layout(self._names, directory, self._used)
            real, target = self._layout.real, self._layout.target.url
        except ConfigError as error:
            self._layout, real = error, frozenset()
            target = self._target.url if self._target else ""
        self.searched = urls | real
        self.readings = Readings(settings, directory, self.addresses, urls, real, target)

        wanted = real | {reading.url for reading in self.readings.all}
        others = [c for c in directory.calendars if c.url in wanted - urls and not c.feed]
        self.calendars: list[Calendar] = [*self.working, *others]  # in the order of syncing
        self.feeds = list(dict.fromkeys(r.url for r in self.readings.all if r.is_feed))
        self.names = {c.url: directory.label(c) for c in self.calendars}
        self.names |= {reading.url: reading.name for reading in self.readings.all if reading.url}

    @property
    def layout(self) -> Layout:
        if isinstance(self._layout, ConfigError):
            raise self._layout.with_traceback(None)
        return self._layout

    def absent(self, first_account: str) -> list[Absent]:
        """They go beside the target, since an event can be moved only within its account."""
        neighbours = filter(None, (*self.working, self._target))
        usual = next((calendar.account for calendar in neighbours), first_account)
        return [
            Absent(role, account or usual, name)
            for role, found in self._by_role.items()
            if not found
            for account, name in [self.directory.split(getattr(self._names, role))]
        ]

    def mark_used(self) -> None:
        """From the first write on, this inbox and suggestions can never pass for real calendars."""
        with self._cache.db:
            self._cache.note("used", sorted({*self._used, *(c.url for c in self.working)}))

    def remember(self) -> None:
        """Make the cache hold what these roles need, and nothing else."""
        with self._cache.db:
            self._cache.note("bindings", dict(sorted(self.directory.bindings.items())))
        Sources(self._cache).keep_only(self.names)
        Occurrences(self._cache).keep_only(reading.viewer for reading in self.readings.all)
