"""Keeping the cache in step with the servers, and knowing how far it is behind."""

from collections import Counter
from collections.abc import Iterable, Mapping
from datetime import datetime, timedelta

from pliantd.config import Settings
from pliantd.daemon.mirror.health import Failures, Health
from pliantd.daemon.mirror.layout import COLOURS
from pliantd.daemon.mirror.link import Link
from pliantd.daemon.mirror.roles import Roles
from pliantd.daemon.mirror.sync import Syncer, is_current, is_feed_current
from pliantd.dav.calendars import Calendar
from pliantd.dav.errors import BadReplyError, DavError, RefusedError
from pliantd.errors import ConfigError
from pliantd.store.cache import Cache
from pliantd.store.sources import Sources, SyncState

_SAVE_TIMES_EVERY = timedelta(hours=1)
_MOST_PASSES = 4


class Replica:
    def __init__(
        self, settings: Settings, links: Mapping[str, Link], cache: Cache, syncer: Syncer
    ) -> None:
        self._settings, self._links, self._cache, self._syncer = settings, links, cache, syncer
        self._sources = Sources(cache)
        self.failures = Failures()
        self.fresh: set[str] = set()  # URLs that the last refresh brought up to date
        self.complete = False
        self._roles: Roles | None = None
        self._settled: int | None = None  # the cache's revision after a refresh that succeeded
        self._unchanged_at: dict[str, datetime] = {}  # kept off the disk while idle
        self._times_saved_at: datetime | None = None

    @property
    def roles(self) -> Roles:
        """Before any refresh, as they were when the accounts were last listed."""
        if self._roles is None:
            for link in self._links.values():
                link.recall()
            self._roles = Roles(self._settings, self._links, self._cache)
        return self._roles

    def as_of(self) -> dict[str, datetime | None]:
        return {
            url: state.as_of and max(state.as_of, self._unchanged_at.get(url, state.as_of))
            for url, state in self._sources.states().items()
        }

    def health(self, unreadable: Iterable[tuple[str, str, int]]) -> Health:
        try:
            roles = self.roles
        except ConfigError as error:
            return Health((*self.failures.errors(), error))
        counts: Counter[str] = Counter()
        for url, _, count in unreadable:
            if url in roles.names:
                counts[roles.names[url]] += count
        times, stale = self.as_of(), dict[str, datetime | None]()
        for reading in roles.readings.user:
            as_of = times.get(reading.url)
            if not (reading.bookings_only or (as_of and reading.url in self.fresh)):
                other = stale.get(reading.name, as_of)  # two may share a name
                stale[reading.name] = as_of and other and min(as_of, other)
        errors = (*self.failures.errors(), *roles.readings.errors)
        return Health(errors, self.complete, stale, dict(counts))

    def save_times(self) -> None:
        if self._unchanged_at:
            self._sources.mark_unchanged(self._unchanged_at)
            self._unchanged_at.clear()

    def probe(self, now: datetime, *, expecting: bool) -> bool:
        if self._settled != self._cache.fact("revision"):
            return True
        roles, states = self.roles, self._sources.states()
        watched = [calendar.url for calendar in roles.working[: 2 if expecting else 1]]
        for name, link in self._links.items():
            was_failing = self.failures.of(name)
            if not self.failures.may_try(name, now):
                continue
            with self.failures.recording(name, now):
                if was_failing:
                    link.relist()
                if was_failing or self._has_news(link, watched, states, now):
                    self._settled = None
            if self.failures.of(name) and not was_failing:
                self._lose(name)
            if self._settled is None:
                return True
        self._save_times_if_due(now)
        return any(
            self.failures.may_try(url, now) and not is_feed_current(states[url], now)
            for url in roles.feeds
        )

    def refresh(self, now: datetime, *, verify: bool, read_only: bool) -> None:
        self._settled, self.complete = None, False
        try:
            # An event that has left one calendar may have reached another after that was listed.
            for _ in range(_MOST_PASSES):
                self.fresh = set()
                self._arrange(now, read_only=read_only)
                if not (removed := self._sync_calendars(now, verify=verify, read_only=read_only)):
                    break
                verify = False
        except DavError:
            self.fresh = set()
            self.save_times()
            raise
        self._sync_feeds(now)
        roles = self.roles
        self.failures.keep_only({*self._links, *roles.names})
        reached = not any(self.failures.of(name) for name in self._links)
        synced = self.fresh >= {calendar.url for calendar in roles.calendars}
        self.complete = reached and synced and not removed
        if not (removed or read_only):
            self._settled = self._cache.fact("revision")
        if self.failures.errors():
            self.save_times()
        self._save_times_if_due(now)

    def _has_news(
        self, link: Link, watched: list[str], states: Mapping[str, SyncState], now: datetime
    ) -> bool:
        if (looked := link.look(watched)) is None:
            return True
        for calendar in self.roles.calendars:
            url = calendar.url
            if calendar.account == link.name and url in looked and self.failures.may_try(url, now):
                if url not in self.fresh or not is_current(states[url], link.tag(url), now):
                    return True
                self._unchanged_at[url] = now
        return False

    def _lose(self, account: str) -> None:
        """The probe has found an account newly out of reach."""
        self._settled, self.complete = None, False
        self.fresh -= {calendar.url for calendar in self._links[account].calendars}
        self.save_times()
        if self._is_vital(account):
            self.failures.raise_for(account)

    def _is_vital(self, account: str) -> bool:
        """Nothing can be done without it, so it is always tried. The caller backs off."""
        working = self._roles.working if self._roles else []
        return not working or any(calendar.account == account for calendar in working)

    def _arrange(self, now: datetime, *, read_only: bool) -> None:
        for name, link in self._links.items():
            link.recall()
            if self._is_vital(name) or self.failures.may_try(name, now):
                with self.failures.recording(name, now):
                    link.relist()
        if not any(link.principal for link in self._links.values()):
            self.failures.raise_for(*self._links)
        try:
            roles = Roles(self._settings, self._links, self._cache)
            if not read_only:
                roles = self._with_working_calendars(roles)
        except ConfigError:
            # The name may be right, and its calendar in an account that cannot be listed.
            self.failures.raise_for(*(n for n, link in self._links.items() if not link.principal))
            raise
        roles.remember()
        self._roles = roles

    def _with_working_calendars(self, roles: Roles) -> Roles:
        absent = roles.absent(next(iter(self._links)))
        self.failures.raise_for(*(calendar.account for calendar in roles.working))
        for calendar in absent:
            self.failures.raise_for(calendar.account)
            self._links[calendar.account].create(calendar.name, COLOURS[calendar.role])
        if absent:
            roles = Roles(self._settings, self._links, self._cache)
        _ = roles.layout  # raises if there is none
        return roles

    def _sync_calendars(self, now: datetime, *, verify: bool, read_only: bool) -> bool:
        """Tells whether an item has left any of them."""
        removed, states = False, self._sources.states()
        down = {name for name in self._links if self.failures.of(name)}
        for calendar in self.roles.calendars:
            url = calendar.url
            vital = calendar in self.roles.working and not read_only
            if calendar.account in down or not (vital or self.failures.may_try(url, now)):
                continue
            with self.failures.recording(url, now):
                removed |= self._sync(calendar, states[url], now, verify=verify and vital)
            if vital:
                self.failures.raise_for(url)
            error = self.failures.of(url)
            if error and not isinstance(error, RefusedError | BadReplyError):
                down.add(calendar.account)  # one time-out is enough
        return removed

    def _sync(self, calendar: Calendar, state: SyncState, now: datetime, *, verify: bool) -> bool:
        removed = self._syncer.sync(self._links[calendar.account], calendar, state, verify=verify)
        self.fresh.add(calendar.url)
        self._unchanged_at[calendar.url] = now
        return removed

    def _sync_feeds(self, now: datetime) -> None:
        states = self._sources.states()
        for url in self.roles.feeds:
            if is_feed_current(states[url], now) or self.failures.may_try(url, now):
                with self.failures.recording(url, now):
                    self._syncer.sync_feed(url, states[url], now)
                    self.fresh.add(url)

    def _save_times_if_due(self, now: datetime) -> None:
        self._times_saved_at = self._times_saved_at or now
        if abs(now - self._times_saved_at) >= _SAVE_TIMES_EVERY:
            self._times_saved_at = now
            self.save_times()
