"""From the address that the user gave to the user's principal (RFC 6764, RFC 4791, RFC 6638)."""

from collections.abc import Sequence
from dataclasses import dataclass
from urllib.parse import unquote

import httpx

from pliantd.dav import xml
from pliantd.dav.errors import BadReplyError, DavError, RefusedError
from pliantd.dav.session import Session, at_depth
from pliantd.dav.urls import as_collection, path_of

_DEFAULT = "schedule-default-calendar-URL"
_OF_PRINCIPAL = (
    "d:current-user-principal",
    "c:calendar-home-set",
    "c:calendar-user-address-set",
    "c:schedule-inbox-URL",
    "c:schedule-outbox-URL",
    f"c:{_DEFAULT}",
)


@dataclass(frozen=True, slots=True)
class Principal:
    path: str
    homes: Sequence[str]
    addresses: Sequence[str]  # the preferred one first
    outbox: str | None
    default_calendar: str | None  # a path


def discover(session: Session) -> Principal:
    """The url may be a server's, a principal's or a calendar's."""
    starts = [session.url, session.url.join("/.well-known/caldav"), session.url.join("/")]
    telling: list[DavError] = []  # failures that say more than "no CalDAV server here"
    for start in dict.fromkeys(starts):
        try:
            if principal := _principal_from(session, start):
                return principal
        except BadReplyError as error:
            telling.append(error)
        except RefusedError as error:
            if not error.status:  # the password guard's refusal, which names the fix
                telling.insert(0, error)
    if telling:
        raise telling[0]
    raise RefusedError(
        f"{session.server} shows no calendars of {session.account.username}; "
        "set url to the CalDAV address that your provider names"
    )


def _principal_from(session: Session, start: httpx.URL) -> Principal | None:
    url, found = _describe(session, start, _OF_PRINCIPAL)
    for href in found.hrefs("current-user-principal")[:1]:
        if path_of(href) != path_of(found.href) or not found.hrefs("calendar-home-set"):
            url, found = _describe(session, session.resolve(url, href), _OF_PRINCIPAL)
    homes = [as_collection(session.resolve(url, h)) for h in found.hrefs("calendar-home-set")]
    if not homes:
        return None
    outboxes = found.hrefs("schedule-outbox-URL")
    return Principal(
        path=path_of(found.href),
        homes=homes,
        addresses=_addresses(found),
        outbox=str(session.resolve(url, outboxes[0])) if outboxes else None,
        default_calendar=_default_calendar(session, url, found),
    )


def _describe(
    session: Session, url: httpx.URL, names: Sequence[str]
) -> tuple[httpx.URL, xml.Member]:
    """The properties of one resource, and its URL after redirects."""
    body = xml.document("d:propfind", xml.prop(names))
    with session.request("PROPFIND", url, body, at_depth(0)) as response:
        members = [xml.member(n) for n in session.children(response, "multistatus", "response")]
    return response.url, members[0] if members else xml.Member("", 404, {})


def _addresses(principal: xml.Member) -> list[str]:
    hrefs = principal.within("calendar-user-address-set", f"{xml.DAV}href")
    preferred_first = sorted(hrefs, key=lambda href: href.get("preferred") != "1")
    texts = (unquote(href.text or "").strip().lower() for href in preferred_first)
    return [text.removeprefix("mailto:") for text in texts if text.startswith("mailto:")]


def _default_calendar(session: Session, url: httpx.URL, principal: xml.Member) -> str | None:
    """RFC 6638 puts it on the scheduling inbox; some servers have it on the principal."""
    hrefs, inboxes = principal.hrefs(_DEFAULT), principal.hrefs("schedule-inbox-URL")
    if inboxes and not hrefs:
        try:
            _, inbox = _describe(session, session.resolve(url, inboxes[0]), [f"c:{_DEFAULT}"])
        except RefusedError:
            return None
        hrefs = inbox.hrefs(_DEFAULT)
    return path_of(hrefs[0]) if hrefs else None
