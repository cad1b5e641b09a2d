"""How far each cached calendar or feed is synced, and what it still has to fetch."""

import json
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime

from pliantd.store.cache import Cache

SOURCE_ID = "(SELECT id FROM sources WHERE url = :url)"


@dataclass(frozen=True, slots=True)
class SyncState:
    token: str = ""  # where the next list of changes starts
    tag: str = ""  # the server's version that the cache will match once nothing is wanted
    as_of: datetime | None = None  # None until it has been read whole
    audited: datetime | None = None  # when its full list of ETags was last compared
    wanting: bool = False


class Sources:
    def __init__(self, cache: Cache) -> None:
        self._cache = cache

    def states(self) -> dict[str, SyncState]:
        rows = self._cache.db.execute(
            "SELECT url, token, tag, as_of, audited,"
            " EXISTS (SELECT * FROM wanted WHERE source = id) FROM sources"
        )
        return {
            url: SyncState(token, tag, _moment(as_of), _moment(audited), bool(wanting))
            for url, token, tag, as_of, audited, wanting in rows
        }

    def keep_only(self, urls: Collection[str]) -> None:
        """Start on those that are new, and forget the others."""
        held = {url for (url,) in self._cache.db.execute("SELECT url FROM sources")}
        if held != set(urls):
            with self._cache.db as db:
                db.executemany("DELETE FROM sources WHERE url = ?", zip(held - set(urls)))
                db.executemany("INSERT OR IGNORE INTO sources (url) VALUES (?)", zip(urls))
                self._cache.touch()

    def advance(self, url: str, token: str, tag: str, audited: datetime | None) -> None:
        with self._cache.db as db:
            db.execute(
                "UPDATE sources SET token = ?, tag = ?, audited = coalesce(?, audited)"
                " WHERE url = ?",
                (token, tag, audited and audited.timestamp(), url),
            )

    def look_again(self, url: str) -> None:
        """Have the next sync compare its whole list, though the server reports no change."""
        with self._cache.db as db:
            db.execute("UPDATE sources SET audited = NULL WHERE url = ?", (url,))

    def mark_read(self, url: str, now: datetime) -> None:
        with self._cache.db as db:
            db.execute("UPDATE sources SET as_of = ? WHERE url = ?", (now.timestamp(), url))

    def mark_unchanged(self, times: Mapping[str, datetime]) -> None:
        with self._cache.db as db:
            db.executemany(
                "UPDATE sources SET as_of = :at WHERE url = :url AND as_of < :at",
                ({"url": url, "at": at.timestamp()} for url, at in times.items()),
            )

    def distrust(self, url: str) -> None:
        """Within a transaction: the calendar is gone, or another one has taken its place."""
        db, source = self._cache.db, {"url": url}
        db.execute("UPDATE sources SET token = '', tag = '' WHERE url = :url", source)
        if db.execute(
            f"REPLACE INTO wanted SELECT source, name, 0 FROM items WHERE source = {SOURCE_ID}",
            source,
        ).rowcount:
            self._cache.new_epoch()

    def want(self, url: str, names: Iterable[str]) -> int:
        with self._cache.db as db:
            return db.executemany(
                "REPLACE INTO wanted SELECT id, ?, 0 FROM sources WHERE url = ?",
                ((name, url) for name in names),
            ).rowcount

    def want_differences(self, url: str, listing: Iterable[tuple[str, str]]) -> None:
        """Compare with every name and ETag on the server. In SQL, so that memory stays flat."""
        source = {"url": url}
        with self._cache.db as db:
            db.execute(
                "CREATE TEMP TABLE IF NOT EXISTS listed (name TEXT PRIMARY KEY, etag TEXT)"
                " WITHOUT ROWID"
            )
            db.executemany("REPLACE INTO listed VALUES (?, ?)", listing)
            db.execute(
                f"""INSERT OR IGNORE INTO wanted SELECT {SOURCE_ID}, name, 0 FROM listed
                WHERE etag = '' OR etag IS NOT
                    (SELECT etag FROM items WHERE source = {SOURCE_ID} AND name = listed.name)""",
                source,
            )
            db.execute(
                f"""INSERT OR IGNORE INTO wanted SELECT source, name, 1 FROM items
                WHERE source = {SOURCE_ID} AND name NOT IN (SELECT name FROM listed)""",
                source,
            )
            db.execute("DELETE FROM listed")

    def count_wanted(self, url: str, *, only_unlisted: bool = False) -> int:
        """Unlisted ones are missing from the server's list, though no change was reported."""
        query = f"SELECT count(*) FROM wanted WHERE source = {SOURCE_ID} AND unlisted >= :least"
        return int(
            self._cache.db.execute(query, {"url": url, "least": only_unlisted}).fetchone()[0]
        )

    def wanted(self, url: str, size: Callable[[], int]) -> Iterator[list[str]]:
        """In batches, each of the size that is wanted by then."""
        query = f"""SELECT name FROM wanted WHERE source = {SOURCE_ID} AND name > :last
            ORDER BY name LIMIT :size"""
        last = ""
        while rows := self._cache.db.execute(
            query, {"url": url, "last": last, "size": size()}
        ).fetchall():
            (last,) = rows[-1]
            yield [name for (name,) in rows]


def as_list(values: Iterable[str]) -> str:
    """A parameter for `IN (SELECT value FROM json_each(?))`, which takes any number of them."""
    return json.dumps(list(values))


def _moment(timestamp: float | None) -> datetime | None:
    return None if timestamp is None else datetime.fromtimestamp(timestamp, UTC)
