"""Conditional writes. Each looks first, because some servers ignore the conditions."""

from collections.abc import Callable
from functools import partial

from pliantd.agenda.content import decode
from pliantd.dav import http
from pliantd.dav.errors import ConflictError, DroppedError, RefusedError
from pliantd.dav.items import Stored, fetch, get
from pliantd.dav.session import Session

Headers = dict[str, str]

_CALENDAR = {"Content-Type": "text/calendar; charset=utf-8"}
_ABSENT = {"If-None-Match": "*"}
_CONFLICTS = (404, 409, 410, 412)
_UID_TAKEN = {"no-uid-conflict", "unique-scheduling-object-resource"}


def create(session: Session, calendar: str, name: str, data: str, *, unused: bool) -> None:
    look = partial(_expect_absent, session, calendar + name)
    condition = _ABSENT if unused else None
    _look_and_write(session, look, "PUT", calendar + name, _CALENDAR, data, condition)


def replace(session: Session, calendar: str, name: str, seen: Stored, data: str) -> None:
    look = partial(_expect_unchanged, session, calendar, name, seen)
    _look_and_write(session, look, "PUT", calendar + name, _CALENDAR, data)


def delete(session: Session, calendar: str, name: str, seen: Stored) -> None:
    look = partial(_expect_unchanged, session, calendar, name, seen)
    _look_and_write(session, look, "DELETE", calendar + name, {"Schedule-Reply": "F"})


def move(session: Session, calendar: str, name: str, seen: Stored, destination: str) -> None:
    """Unlike a copy and a deletion, this sends no invitation or cancellation."""
    _expect_absent(session, destination + name)
    look = partial(_expect_unchanged, session, calendar, name, seen)
    headers = {"Destination": destination + name, "Overwrite": "F"}
    _look_and_write(session, look, "MOVE", calendar + name, headers)


def _look_and_write(
    session: Session,
    look: Callable[[], Headers],
    method: str,
    url: str,
    headers: Headers,
    data: str = "",
    condition: Headers | None = None,
) -> None:
    """`look` raises ConflictError, or gives the header that has the server check the same."""
    condition = condition or look()
    try:
        _write(session, method, url, headers | condition, data)
    except DroppedError as dropped:
        try:
            condition = look()
            session.close()  # or the look's connection may be dropped in the same way
            _write(session, method, url, headers | condition, data)
        except ConflictError:
            raise dropped from None  # the difference may be the first attempt's doing


def _expect_absent(session: Session, url: str) -> Headers:
    if get(session, url):
        raise _conflict(session, "exists already")
    return _ABSENT


def _expect_unchanged(session: Session, calendar: str, name: str, seen: Stored) -> Headers:
    current = fetch(session, calendar, [name])[name]
    if current is None:
        raise _conflict(session, "is gone")
    # The text is compared as well: an item that is deleted and made again can get its old ETag.
    if current.etag != seen.etag or _content(current.data) != _content(seen.data):
        raise _conflict(session, "has changed")
    return {"If-Match": seen.etag} if seen.etag and not seen.etag.startswith("W/") else {}


def _content(data: str) -> list[str]:
    """Without what a server may make up each time it hands an item over."""
    unfolded = decode(data.strip().encode())
    return [line for line in unfolded.splitlines() if not line.startswith("DTSTAMP")]


def _write(session: Session, method: str, url: str, headers: Headers, data: str) -> None:
    try:
        with session.request(method, url, data, headers) as response:
            if response.status_code == 207:  # of these methods, it reports a failure
                raise RefusedError(f"{session.server} could not {method} an event; see its log")
            http.read_body(response, session.server)
    except RefusedError as error:
        if error.conditions & _UID_TAKEN:
            raise _conflict(session, "exists already") from None
        if error.status in _CONFLICTS:
            raise _conflict(session, "has changed") from None
        raise


def _conflict(session: Session, what: str) -> ConflictError:
    return ConflictError(f"account {session.name}: the event {what} on the server; try again")
