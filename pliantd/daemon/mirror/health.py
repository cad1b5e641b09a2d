"""What is failing, and when to try it again."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from pliantd.dav.errors import AuthError, DavError, UnreachableError
from pliantd.errors import PliantError

_FIRST_WAIT = timedelta(seconds=15)
_LONGEST_WAIT = timedelta(minutes=10)


@dataclass(frozen=True, slots=True)
class Health:
    errors: tuple[PliantError, ...] = ()
    complete: bool = False  # every CalDAV calendar was synced in the last refresh
    # Busy calendars and feeds that are used from the cache: as of when, or None if never read.
    stale: Mapping[str, datetime | None] = field(default_factory=dict)
    unreadable: Mapping[str, int] = field(default_factory=dict)  # events, by calendar name


@dataclass(frozen=True, slots=True)
class _Failure:
    error: DavError
    at: datetime
    wait: timedelta


class Failures:
    """By account name or source URL. What fails twice is left alone for ever longer."""

    def __init__(self) -> None:
        self._failures: dict[str, _Failure] = {}

    def of(self, key: str) -> DavError | None:
        return failure.error if (failure := self._failures.get(key)) else None

    def errors(self) -> list[DavError]:
        return list({str(f.error): f.error for f in self._failures.values()}.values())

    def may_try(self, key: str, now: datetime) -> bool:
        failure = self._failures.get(key)
        return not failure or not failure.at <= now < failure.at + failure.wait

    @contextmanager
    def recording(self, key: str, now: datetime) -> Iterator[None]:
        """A DavError ends the block and goes no further."""
        try:
            yield
        except DavError as error:
            last, wait = self._failures.get(key), timedelta(0)
            # A refused password costs no request: the login holds it back until there is another.
            if last and not isinstance(error, AuthError):
                wait = min(max(2 * last.wait, _FIRST_WAIT), _LONGEST_WAIT)
            if isinstance(error, UnreachableError) and error.retry_after:
                wait = max(wait, error.retry_after)
            self._failures[key] = _Failure(error.with_traceback(None), now, wait)
        else:
            self._failures.pop(key, None)

    def raise_for(self, *keys: str) -> None:
        for key in keys:
            if error := self.of(key):
                raise error.with_traceback(None)

    def keep_only(self, keys: Collection[str]) -> None:
        self._failures = {key: f for key, f in self._failures.items() if key in keys}
