"""One account: its session, and what is remembered of its principal and calendars."""

import hashlib
import time
from collections import deque
from collections.abc import Collection
from dataclasses import asdict, replace
from datetime import timedelta

from pliantd.agenda import plain_address
from pliantd.dav import http
from pliantd.dav.calendars import (
    Calendar,
    Listing,
    Version,
    list_calendars,
    list_versions,
    make_calendar,
    version_of,
)
from pliantd.dav.discovery import Principal, discover
from pliantd.dav.errors import RefusedError
from pliantd.dav.items import list_etags
from pliantd.dav.session import Session
from pliantd.store.cache import Cache
from pliantd.store.sources import Sources

_REDISCOVER_AFTER = timedelta(days=1)
_SLOW_SECONDS = 0.25
_SLOW_LISTING_EVERY = timedelta(minutes=1)


class Link:
    def __init__(self, session: Session, cache: Cache) -> None:
        self.session, self.name = session, session.name
        self._cache = cache
        self._key = f"account {self.name} {session.account.username} {session.url}"
        self.principal: Principal | None = None
        self.calendars: list[Calendar] = []
        self.versions: dict[str, Version] = {}  # as last seen by this process
        self._taken: set[str] = set()
        self._discovered_at = 0.0
        self._listed_at = session.now
        self._durations: deque[float] = deque(maxlen=3)  # of the last looks at every calendar

    @property
    def addresses(self) -> list[str]:
        account = self.session.account
        stated = [plain_address(address) for address in account.addresses]
        told = list(self.principal.addresses) if self.principal else []
        login = [account.username.lower()] if "@" in account.username else []
        return list(dict.fromkeys([*stated, *told, *login]))

    @property
    def organizer(self) -> str:
        """A server schedules only for an organizer whom it knows by that address."""
        told = self.principal.addresses if self.principal else ()
        known = [address for address in self.addresses if address in told]
        return next(iter(known or self.addresses), "")

    @property
    def outbox(self) -> str | None:
        """Where to ask for others' busy times. That takes an address of one's own."""
        return self.principal.outbox if self.principal and self.addresses else None

    def recall(self) -> None:
        """Take over what any process last found. No principal means it was never listed."""
        if known := self._cache.fact(self._key):
            self.principal = Principal(**known["principal"])
            self.calendars = [Calendar(**calendar) for calendar in known["calendars"]]
            self._discovered_at = known["discovered_at"]

    def relist(self) -> None:
        now = self.session.now
        principal, discovered_at, listing = self.principal, self._discovered_at, None
        if principal and abs(now.timestamp() - discovered_at) < _REDISCOVER_AFTER.total_seconds():
            try:
                started = time.monotonic()
                listing = list_calendars(self.session, principal)
                self._durations.append(time.monotonic() - started)
            except RefusedError:
                pass  # the home may have moved
        if not principal or not listing:
            principal, discovered_at = discover(self.session), now.timestamp()
            listing = list_calendars(self.session, principal, http.PATIENT)
        self._add_overlooked(listing, principal)
        self._remember(principal, listing.calendars, discovered_at)
        self.versions, self._taken, self._listed_at = listing.versions, listing.taken, now

    def create(self, name: str, colour: str) -> None:
        assert self.principal
        make_calendar(self.session, self.principal.homes[0], name, colour, self._taken)
        self.relist()

    def look(self, watched: Collection[str]) -> set[str] | None:
        """Update `versions` cheaply. The URLs looked at, or None if it takes a new listing."""
        assert self.principal
        now = self.session.now
        if self._is_slow() and abs(now - self._listed_at) < _SLOW_LISTING_EVERY:
            urls = {url for url in watched if url in self.versions}
            seen = {url: v for url in urls if (v := version_of(self.session, url))}
        else:
            urls, started = set(self.versions), time.monotonic()
            try:
                seen = list_versions(self.session, self.principal, self.versions.values())
            except RefusedError:
                return None
            self._durations.append(time.monotonic() - started)
            self._listed_at = now
        if {url: v.name for url, v in seen.items()} != {u: self.versions[u].name for u in urls}:
            return None
        self.versions.update(seen)
        return urls

    def tag(self, url: str) -> str:
        """Something that changes whenever the calendar does."""
        if tag := self.versions[url].tag:
            return tag
        started = time.monotonic()
        digests = (hashlib.sha256(repr(item).encode()) for item in list_etags(self.session, url))
        in_any_order = sum(int.from_bytes(digest.digest()[:16]) for digest in digests)
        if self._durations:
            self._durations[-1] += time.monotonic() - started
        return str(in_any_order)

    def _is_slow(self) -> bool:
        return len(self._durations) > 1 and min(self._durations) > _SLOW_SECONDS

    def _add_overlooked(self, listing: Listing, principal: Principal) -> None:
        """A calendar that a listing leaves out is gone only if the server says so when asked."""
        for calendar in self.calendars:
            left_out = calendar.url not in listing.versions
            at_home = calendar.url.startswith(tuple(principal.homes))
            if left_out and at_home and (version := version_of(self.session, calendar.url)):
                listing.calendars.append(replace(calendar, name=version.name))
                listing.versions[calendar.url] = version

    def _remember(
        self, principal: Principal, calendars: list[Calendar], discovered_at: float
    ) -> None:
        calendars = sorted(calendars, key=lambda calendar: calendar.url)
        identities = {calendar.url: calendar.identity for calendar in calendars}
        known = {
            "principal": asdict(principal),
            "calendars": [asdict(calendar) for calendar in calendars],
            "discovered_at": discovered_at,
        }
        with self._cache.db:
            for calendar in self.calendars:
                if identities.get(calendar.url) != calendar.identity:
                    Sources(self._cache).distrust(calendar.url)
            if known["calendars"] != [asdict(calendar) for calendar in self.calendars]:
                self._cache.touch()
            self._cache.note(self._key, known)
        self.principal, self.calendars, self._discovered_at = principal, calendars, discovered_at
