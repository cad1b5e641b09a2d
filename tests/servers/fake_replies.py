"""The XML with which the fake server answers."""

from datetime import datetime
from html import escape
from urllib.parse import quote
from zoneinfo import ZoneInfo

import httpx

from pliantd.agenda import Viewer, read_item
from pliantd.model import Span
from tests.servers.fake_store import address_of, values

_NAMESPACES = (
    'xmlns="DAV:" xmlns:c="urn:ietf:params:xml:ns:caldav" xmlns:s="http://calendarserver.org/ns/"'
)


def document(status, root, content):
    body = f'<?xml version="1.0" encoding="utf-8"?><{root} {_NAMESPACES}>{content}</{root}>'
    return httpx.Response(status, content=body, headers={"Content-Type": "application/xml"})


def multistatus(*parts):
    return document(207, "multistatus", "".join(parts))


def error(status, condition):
    return document(status, "error", f"<{condition}/>")


def href(path, tag=""):
    link = f"<href>{quote(path, safe='/:@')}</href>"
    return f"<{tag}>{link}</{tag}>" if tag else link


def found(path, properties):
    propstat = f"<propstat><prop>{properties}</prop><status>HTTP/1.1 200 OK</status></propstat>"
    return f"<response>{href(path)}{propstat}</response>"


def failed(path, status):
    return f"<response>{href(path)}<status>HTTP/1.1 {status} No</status></response>"


def item(path, stored, with_data=False):
    data = f"<c:calendar-data>{escape(stored.data)}</c:calendar-data>" if with_data else ""
    return found(path, f"<getetag>{stored.etag}</getetag>{data}")


def principal(user, path, home):
    return (
        href(path, "current-user-principal")
        + href(home, "c:calendar-home-set")
        + href(f"mailto:{address_of(user)}", "c:calendar-user-address-set")
        + href(f"{home}inbox/", "c:schedule-inbox-URL")
        + href(f"{home}outbox/", "c:schedule-outbox-URL")
    )


def calendar(collection, user, quirks, request):
    kind = "s:subscribed" if collection.source else "c:calendar"
    kind = "deleted-calendar" if collection.trashed else kind
    right = "write" if collection.readers.get(user, True) else "read"
    components = "".join(f'<c:comp name="{name}"/>' for name in collection.components)
    token = f"<sync-token>{collection.token}</sync-token>"
    with_ctag = quirks.has_ctags and b"getctag" in request.content
    return (
        f"<resourcetype><collection/><{kind}/></resourcetype>"
        f"<displayname>{escape(collection.name)}</displayname>"
        f"<current-user-privilege-set><privilege><{right}/></privilege>"
        "</current-user-privilege-set>"
        f"<c:supported-calendar-component-set>{components}</c:supported-calendar-component-set>"
        + href(f"{quirks.root}/principals/{collection.owner}/", "owner")
        + (href(collection.source, "s:source") if collection.source else "")
        + (f"<s:getctag>{collection.token}</s:getctag>" if with_ctag else "")
        + (token if quirks.has_tokens else href(f"urn:fake:{collection.serial}", "resource-id"))
    )


def free_busy(store, query):
    span = Span(*(datetime.fromisoformat(values(query, n)[0]) for n in ("DTSTART", "DTEND")))
    answers = []
    for attendee in values(query, "ATTENDEE"):
        user = attendee.removeprefix("mailto:").removesuffix("@example.test")
        answer = "<c:request-status>3.7;Invalid calendar user</c:request-status>"
        if user in store.homes:
            periods = "" if store.quirks.hides_free_busy else _periods(store, user, span)
            answer = (
                "<c:request-status>2.0;Success</c:request-status><c:calendar-data>BEGIN:VCALENDAR\n"
                f"BEGIN:VFREEBUSY\n{periods}END:VFREEBUSY\nEND:VCALENDAR\n</c:calendar-data>"
            )
        answers.append(f"<c:response>{href(attendee, 'c:recipient')}{answer}</c:response>")
    return document(200, "c:schedule-response", "".join(answers))


def _periods(store, user, span):
    viewer = Viewer(ZoneInfo("UTC"), frozenset([address_of(user)]))
    return "".join(
        f"FREEBUSY:{event.start:%Y%m%dT%H%M%SZ}/{event.end:%Y%m%dT%H%M%SZ}\n"
        for collection in store.homes[user].values()
        for stored in collection.items.values()
        for event in read_item(stored.data, viewer.zone).events(span, viewer)
    )
