"""The calendars of an account: listing them, and making one."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from urllib.parse import unquote

import httpx

from pliantd.dav import http, xml
from pliantd.dav.discovery import Principal
from pliantd.dav.errors import RefusedError
from pliantd.dav.session import XML, Session
from pliantd.dav.urls import name_of, path_of

_OF_VERSION = ("d:resourcetype", "d:displayname", "d:sync-token")
# Asked for only where there are no sync tokens: some servers read every item for each of the two.
_CTAG = "s:getctag"
_OF_CALENDAR = (
    *_OF_VERSION,
    "d:owner",
    "d:resource-id",
    "d:current-user-privilege-set",
    "c:supported-calendar-component-set",
    "s:source",
)
_WRITING = {"all", "write", "write-content", "bind"}
_NAMES_TO_TRY = 3  # servers limit how many calendars may be made in an hour


@dataclass(frozen=True, slots=True)
class Calendar:
    """Equal to another with the same URL, whatever it is called by now."""

    url: str
    name: str = field(compare=False)
    account: str = field(compare=False)
    writable: bool = field(default=True, compare=False)
    is_default: bool = field(default=False, compare=False)
    own: bool = field(default=True, compare=False)  # neither shared by someone nor subscribed to
    feed: str = field(default="", compare=False)  # the source of a subscription
    identity: str = field(default="", compare=False)  # differs once re-created, where known


@dataclass(frozen=True, slots=True)
class Version:
    """How a collection stands. With neither tag, only its list of ETags can tell."""

    name: str
    token: str
    ctag: str

    @property
    def tag(self) -> str:
        return self.token or self.ctag


@dataclass(frozen=True, slots=True)
class Listing:
    calendars: list[Calendar]  # those that can hold events
    versions: dict[str, Version]  # by URL, for to-do lists too
    taken: set[str]  # every URL in the homes, with calendars in a trash bin


def list_calendars(
    session: Session, principal: Principal, timeout: httpx.Timeout = http.PROMPT
) -> Listing:
    listing = Listing([], {}, set())
    for home in principal.homes:
        itself, members = _members(session, home, _OF_CALENDAR, timeout)
        if _lack_tokens(filter(None, map(_version, members.values()))):
            itself, members = _members(session, home, (*_OF_CALENDAR, _CTAG), timeout)
        owners = {principal.path.lower(), *_owners(itself)}
        listing.taken.update(members)
        for url, member in members.items():
            if version := _version(member):
                listing.versions[url] = version
                if _holds_events(member):
                    calendar = _calendar(session.name, principal, url, member, owners)
                    listing.calendars.append(calendar)
    return listing


def list_versions(
    session: Session, principal: Principal, earlier: Iterable[Version]
) -> dict[str, Version]:
    """The `versions` of a listing, for less work on both sides."""
    names = (*_OF_VERSION, _CTAG) if _lack_tokens(earlier) else _OF_VERSION
    return {
        url: version
        for home in principal.homes
        for url, member in _members(session, home, names, http.PROMPT)[1].items()
        if (version := _version(member))
    }


def version_of(session: Session, url: str) -> Version | None:
    """None if the server says that no calendar is there."""
    try:
        members = list(session.propfind(url, (*_OF_VERSION, _CTAG)))
    except RefusedError as error:
        if error.status in (403, 404, 410):
            return None
        raise
    if not members:
        raise http.not_caldav(session.server)
    return _version(members[0])


def make_calendar(
    session: Session, home: str, name: str, colour: str, taken: Collection[str]
) -> None:
    """The URL follows from the name, so that two processes at once make one calendar."""
    properties = (
        xml.element("d:displayname", name)
        + xml.element("a:calendar-color", colour)
        + '<c:supported-calendar-component-set><c:comp name="VEVENT"/>'
        + "</c:supported-calendar-component-set>"
    )
    body = xml.document("c:mkcalendar", f"<d:set><d:prop>{properties}</d:prop></d:set>")
    stem = home + "-".join(["pliantd", *re.findall("[a-z0-9]+", name.lower())])[:60]
    urls = [f"{stem}/", *(f"{stem}-{n}/" for n in range(2, len(taken) + _NAMES_TO_TRY + 1))]
    for url in [url for url in urls if url not in taken][:_NAMES_TO_TRY]:
        try:
            with session.request("MKCALENDAR", url, body, XML) as response:
                http.read_body(response, session.server)
            return
        except RefusedError as error:
            status = error.status
        if (found := version_of(session, url)) and found.name == name:
            return
    raise RefusedError(
        f'{session.server} refused to create the calendar "{name}" (HTTP {status}); '
        "create it in your calendar app",
        status,
    )


def _members(
    session: Session, home: str, names: tuple[str, ...], timeout: httpx.Timeout
) -> tuple[xml.Member, dict[str, xml.Member]]:
    """The home itself and what it holds, by URLs on the home's host."""
    members = list(session.propfind(home, names, 1, timeout))
    if not members:
        raise http.not_caldav(session.server)
    # By length, since a proxy in front of the server may have changed how paths begin.
    itself = min(members, key=lambda member: len(path_of(member.href)))
    if name_of(itself.href) != name_of(home) and path_of(home):
        itself = xml.Member(home, 200, {})
    elif itself.status != 200:
        raise RefusedError(f"{session.server} has lost its calendars; check the url", itself.status)
    return itself, {f"{home}{name_of(m.href)}/": m for m in members if m is not itself}


def _version(member: xml.Member) -> Version | None:
    if not member.names("resourcetype") & {"calendar", "subscribed"}:
        return None
    return Version(_name(member), member.text("sync-token"), member.text("getctag"))


def _lack_tokens(versions: Iterable[Version]) -> bool:
    return not all(version.token for version in versions)


def _holds_events(member: xml.Member) -> bool:
    kinds = member.within("supported-calendar-component-set", f"{xml.CALDAV}comp")
    names = {kind.get("name", "").upper() for kind in kinds}
    return not names or "VEVENT" in names


def _owners(member: xml.Member) -> set[str]:
    return {path_of(href).lower() for href in member.hrefs("owner")}


def _calendar(
    account: str, principal: Principal, url: str, member: xml.Member, user: set[str]
) -> Calendar:
    kinds = member.names("resourcetype")
    told_rights = "current-user-privilege-set" in member.properties
    may_write = not told_rights or bool(member.names("current-user-privilege-set") & _WRITING)
    return Calendar(
        url=url,
        name=_name(member),
        account=account,
        writable=may_write and "subscribed" not in kinds,
        is_default=path_of(member.href) == principal.default_calendar,
        own=_owners(member) <= user and not kinds & {"shared", "subscribed"},
        feed="" if "calendar" in kinds else "".join(member.hrefs("source")[:1]),
        identity="".join(member.hrefs("resource-id")) or member.text("resource-id"),
    )


def _name(member: xml.Member) -> str:
    return member.text("displayname") or unquote(name_of(member.href))
