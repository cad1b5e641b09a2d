"""Busy time from the cache. An item is expanded when first asked about, and the result is kept."""

import hashlib
import json
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime, timedelta
from functools import cache, lru_cache
from importlib.metadata import version
from math import inf
from pathlib import Path
from typing import Any
from zoneinfo import TZPATH

from pliantd.agenda import Feed, UnreadableError, read_feed, read_item
from pliantd.agenda.entry import Viewer
from pliantd.model import Event, Span
from pliantd.store.cache import Cache
from pliantd.store.items import DAY, FEED, SHORT, SLACK
from pliantd.store.sources import SOURCE_ID

_AHEAD = 28 * DAY  # expanded beyond what was asked, so that tomorrow's question needs no work
_LONGEST_BRIDGE = 366 * DAY  # a gap between two questions that is expanded along with them
_LONGEST_TRAVEL = DAY

_NEARBY = f"""
WITH nearby AS (
    SELECT id, start, end FROM items WHERE source = {SOURCE_ID} AND long = 0
        AND start BETWEEN :since - {SLACK + SHORT} AND :until + {SLACK} AND end > :since - {SLACK}
    UNION ALL
    SELECT id, start, end FROM items WHERE source = {SOURCE_ID} AND long = 1
        AND start < :until + {SLACK} AND end > :since - {SLACK}
)"""
_UNEXPANDED = f"""{_NEARBY}
SELECT id, start, end, since, until, partial FROM nearby
LEFT JOIN expansions ON item = id AND viewer = :viewer
WHERE since IS NULL OR since > :since OR until < :until
    OR partial AND 2 * (:until - :since) < until - since"""
_EVENTS = f"""{_NEARBY}
SELECT events.start, events.end, uid, travel, details FROM nearby
CROSS JOIN events ON item = id AND viewer = :viewer
WHERE events.end > :since AND events.start - travel < :until"""

Interval = tuple[float, float]


class Occurrences:
    def __init__(self, cache: Cache) -> None:
        self._cache = cache

    def busy(self, url: str, span: Span, viewer: Viewer) -> list[Event]:
        db, asked = self._cache.db, span.instants
        query = {"url": url, "viewer": _key(viewer), "since": asked[0], "until": asked[1]}
        with db:
            for item, start, end, since, until, partial in db.execute(
                _UNEXPANDED, query
            ).fetchall():
                covered = None if since is None or partial else (since, until)
                self._expand(item, (start, end), covered, asked, viewer)
        return list(_events(db.execute(_EVENTS, query)))

    def keep_only(self, viewers: Iterable[Viewer]) -> None:
        """Forget what was worked out for an earlier time zone, address or list of away words."""
        keys = sorted({_key(viewer) for viewer in viewers})
        if self._cache.fact("viewers") != keys:
            with self._cache.db as db:
                db.execute(
                    "DELETE FROM expansions WHERE viewer NOT IN (SELECT value FROM json_each(?))",
                    (json.dumps(keys),),
                )
                self._cache.note("viewers", keys)
                self._cache.touch()

    def _expand(
        self, item: int, extent: Interval, covered: Interval | None, asked: Interval, viewer: Viewer
    ) -> None:
        """Extend what is `covered` so that it holds what is `asked`, and some more."""
        if covered and max(asked[0] - covered[1], covered[0] - asked[1]) > _LONGEST_BRIDGE:
            covered = None
        since, until = asked[0] - 2 * SLACK, asked[1] + _AHEAD
        gaps = [(since, covered[0]), (covered[1], until)] if covered else [(since, until)]
        events, whole = self._read(item, [gap for gap in gaps if gap[0] < gap[1]], viewer)
        since = -inf if since <= extent[0] - SLACK else since
        until = inf if until >= extent[1] + SLACK else until
        if not whole:
            # Too many occurrences for so long a time, but what was asked for may be few enough.
            events, whole = self._read(item, [(asked[0], asked[1] + _LONGEST_TRAVEL)], viewer)
            (since, until), covered = asked, None
        db, key = self._cache.db, _key(viewer)
        if not covered:
            db.execute("DELETE FROM expansions WHERE item = ? AND viewer = ?", (item, key))
        db.execute(
            "INSERT INTO expansions VALUES (?1, ?2, ?3, ?4, ?5)"
            " ON CONFLICT DO UPDATE SET since = min(since, ?3), until = max(until, ?4)",
            (item, key, since, until, not whole),
        )
        db.executemany(
            "INSERT OR IGNORE INTO events VALUES (?, ?, ?, ?, ?, ?, ?)",
            ((item, key, *_row(event)) for event in events),
        )
        report = "UPDATE items SET unreadable = 1 WHERE id = ? AND NOT unreadable"
        if not whole and db.execute(report, (item,)).rowcount:
            self._cache.touch()

    def _read(
        self, item: int, intervals: list[Interval], viewer: Viewer
    ) -> tuple[list[Event], bool]:
        """Its busy occurrences, and whether they are all there."""
        query = "SELECT name, data FROM items WHERE id = ?"
        name, data = self._cache.db.execute(query, (item,)).fetchone()
        events, whole, zone = [], True, viewer.zone
        try:
            feed = read_feed(data, zone) if name == FEED else Feed((read_item(data, zone),), ())
            for interval in intervals:
                window = Span(*(datetime.fromtimestamp(instant, UTC) for instant in interval))
                found, refused = feed.busy(window, viewer)
                events += found
                whole &= not refused
        except UnreadableError:
            whole = False
        return events, whole


@cache
def _key(viewer: Viewer) -> int:
    # A new release, or new rules for a zone, can give an unchanged event other times.
    rules = version("pliantd"), [p.stat().st_mtime for p in map(Path, TZPATH) if p.exists()]
    whose = str(viewer.zone), sorted(viewer.addresses), viewer.away_words, viewer.all_days_block
    text = repr((rules, whose))
    return int.from_bytes(hashlib.sha256(text.encode()).digest()[:4])


def _row(event: Event) -> tuple[object, ...]:
    details = _encode(
        event.title,
        event.created and event.created.timestamp(),
        event.recurring,
        event.people,
        event.place,
        event.all_day,
        event.by_others,
        event.booked,
    )
    start, end = event.instants
    return end, start, event.uid, event.travel.total_seconds(), details


@lru_cache(8)  # the occurrences of a series share their details
def _encode(*details: object) -> str:
    return json.dumps(details, separators=(",", ":"))


def _events(rows: Iterable[Any]) -> Iterator[Event]:
    last = None
    for start, end, uid, travel, details in rows:
        if details != last:
            title, stamp, recurring, people, place, all_day, by_others, booked = json.loads(details)
            created = None if stamp is None else datetime.fromtimestamp(stamp, UTC)
            people, last = tuple(people), details
        yield Event(
            start=datetime.fromtimestamp(start, UTC),
            end=datetime.fromtimestamp(end, UTC),
            title=title,
            created=created,
            recurring=recurring,
            people=people,
            place=place,
            all_day=all_day,
            travel=timedelta(seconds=travel),
            by_others=by_others,
            booked=booked,
            uid=uid,
        )
