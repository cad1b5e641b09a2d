"""Reading the items of a calendar. An item goes by its name, the last part of its URL."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import urlsplit

import httpx

from pliantd.agenda.content import decode
from pliantd.agenda.limits import ITEM_SIZE
from pliantd.dav import http, xml
from pliantd.dav.calendars import version_of
from pliantd.dav.errors import BadReplyError, RefusedError
from pliantd.dav.session import Session, at_depth
from pliantd.dav.urls import name_of

_GONE = (404, 410)
_PARTS = 8


@dataclass(frozen=True, slots=True)
class Stored:
    etag: str
    data: str

    @property
    def is_whole(self) -> bool:
        return "END:VCALENDAR" in self.data[-1000:].upper()


WITHHELD = Stored("", "")  # the server has the item but will not hand it over, or it is too large


def list_etags(session: Session, calendar: str) -> Iterator[tuple[str, str]]:
    answered = False
    for member in session.propfind(calendar, ["d:getetag"], 1, http.PATIENT):
        if name := _item_name(calendar, member):
            yield name, member.text("getetag")
        elif member.status != 200:
            break
        answered = True
    if not answered:
        raise BadReplyError(f"{session.server} did not list a calendar; try again later")


class Changes:
    """Names and ETags of what changed since a token, with None for "removed" (RFC 6578).

    With an empty token it is every item. After the iteration, `token` is the one for next time.
    """

    def __init__(self, session: Session, calendar: str, token: str) -> None:
        self._session = session
        self._calendar = calendar
        self.token = token

    def __iter__(self) -> Iterator[tuple[str, str | None]]:
        more = True
        while more:
            # No `limit` is sent: some servers cut the list there and lose the rest.
            since, more = self.token, False
            query = xml.element("d:sync-token", since) + xml.element("d:sync-level", "1")
            body = xml.document("d:sync-collection", query + xml.prop(["d:getetag"]))
            self.token = ""
            for node in self._session.multistatus("REPORT", self._calendar, body, 0, http.PATIENT):
                if node.tag == f"{xml.DAV}sync-token":
                    self.token = (node.text or "").strip()
                elif name := _item_name(self._calendar, member := xml.member(node)):
                    yield name, None if member.status in _GONE else member.text("getetag")
                elif member.status == 507:
                    more = True
            if more and self.token in (since, ""):
                raise RefusedError(f"{self._session.server} cuts its list of changes short", 507)


def fetch(session: Session, calendar: str, names: Sequence[str]) -> dict[str, Stored | None]:
    """Every one of those items. None means that the server said "not found" of that very item."""
    try:
        found = _multiget(session, calendar, names)
    except (BadReplyError, RefusedError):
        return _fetch_apart(session, calendar, names)
    for name in [name for name, item in found.items() if item == WITHHELD]:
        with suppress(BadReplyError):  # a working server has failed twice on this one item
            found[name] = get(session, calendar + name)
    return {name: found[name] if name in found else get(session, calendar + name) for name in names}


def get(session: Session, url: str) -> Stored | None:
    try:
        # Compression turns the ETag into a weak one, which no condition can use.
        with session.request("GET", url, headers={"Accept-Encoding": "identity"}) as response:
            item = read_stored(response, session.server, ITEM_SIZE)
    except RefusedError as error:
        if error.status in _GONE:
            return None
        if error.status in (403, 413):
            return WITHHELD
        raise
    if not item.etag and not item.is_whole:
        raise http.not_caldav(session.server)
    return item


def read_stored(response: httpx.Response, server: str, limit: int) -> Stored:
    return Stored(response.headers.get("ETag", ""), decode(http.read_body(response, server, limit)))


def _fetch_apart(session: Session, calendar: str, names: Sequence[str]) -> dict[str, Stored | None]:
    """They are too many at once, or one of them, with a control character say, spoils the reply."""
    if len(names) > _PARTS:
        parts = (fetch(session, calendar, names[part::_PARTS]) for part in range(_PARTS))
        return {name: item for part in parts for name, item in part.items()}
    found = {name: get(session, calendar + name) for name in names}
    # A proxy whose server is restarting may call everything missing or forbidden.
    if {None, WITHHELD} & set(found.values()) and not version_of(session, calendar):
        raise BadReplyError(f"{session.server} has lost sight of a calendar; try again later")
    return found


def _multiget(session: Session, calendar: str, names: Sequence[str]) -> dict[str, Stored | None]:
    path = urlsplit(calendar).path
    hrefs = "".join(xml.element("d:href", path + name) for name in names)
    body = xml.document("c:calendar-multiget", xml.prop(["d:getetag", "c:calendar-data"]) + hrefs)
    found: dict[str, Stored | None] = {}
    with session.request("REPORT", calendar, body, at_depth(1), http.PATIENT) as response:
        for node in session.children(response, "multistatus", "response", limit=ITEM_SIZE):
            member = xml.member(node)
            if member.status in _GONE:
                found.setdefault(name_of(member.href), None)
            else:
                data = member.text("calendar-data")
                found[name_of(member.href)] = (
                    Stored(member.text("getetag"), data) if data else WITHHELD
                )
    return {name: found[name] for name in names if name in found}


def _item_name(calendar: str, member: xml.Member) -> str | None:
    """None for the calendar itself, which listings include, and for collections within it."""
    name = name_of(member.href)
    if member.href.endswith("/") or calendar.endswith(f"/{name}/"):
        return None
    return name or None
