"""What a person's calendar app does to a server. It shares no code with pliantd."""

import uuid
from datetime import UTC, datetime, timedelta
from html import escape
from urllib.parse import quote, urljoin
from xml.etree import ElementTree

import httpx

NAMESPACES = 'xmlns="DAV:" xmlns:c="urn:ietf:params:xml:ns:caldav"'
CALDAV = "{urn:ietf:params:xml:ns:caldav}"


def event(title, start, end=None, *lines, uid=None):
    """A calendar object. Dates make it all-day; `lines` are more properties, as in the file."""

    def when(moment):
        if isinstance(moment, datetime):
            return f":{moment.astimezone(UTC):%Y%m%dT%H%M%SZ}"
        return f";VALUE=DATE:{moment:%Y%m%d}"

    end = end or start + (timedelta(hours=1) if isinstance(start, datetime) else timedelta(days=1))
    summary = title.replace("\\", "\\\\").replace(",", "\\,").replace(";", "\\;")
    content = [
        *("BEGIN:VCALENDAR", "VERSION:2.0", "PRODID:-//tests//app//EN", "BEGIN:VEVENT"),
        *(f"UID:{uid or uuid.uuid4()}", "DTSTAMP:20260101T000000Z", f"SUMMARY:{summary}"),
        *(f"DTSTART{when(start)}", f"DTEND{when(end)}", *lines, "END:VEVENT", "END:VCALENDAR"),
    ]
    return "".join(f"{line}\r\n" for line in content)


class CalendarApp:
    """Calendars go by name or URL, events by URL. A refusal raises httpx.HTTPStatusError."""

    def __init__(self, url, username, password, address, **client_options):
        self.username, self.password, self.address = username, password, address
        self.http = httpx.Client(
            auth=(username, password), trust_env=False, timeout=60, **client_options
        )
        principal = self._href(url, "{DAV:}current-user-principal")
        self.home = self._href(principal, f"{CALDAV}calendar-home-set")
        self._urls = {}

    def calendars(self):
        """URLs by name."""
        self._urls = {
            found.findtext(".//{DAV:}displayname"): url
            for url, found in self._propfind(self.home, "<resourcetype/><displayname/>", 1)
            if found.find(f".//{{DAV:}}resourcetype/{CALDAV}calendar") is not None
        }
        return dict(self._urls)

    def url(self, calendar):
        if "://" in calendar:
            return calendar
        return self._urls.get(calendar) or self.calendars()[calendar]

    def make_calendar(self, name, url=None):
        url = url or f"{self.home}{uuid.uuid4().hex}/"
        self._send("MKCALENDAR", url, f"<c:mkcalendar {NAMESPACES}>{_named(name)}</c:mkcalendar>")
        self._urls[name] = url
        return url

    def rename_calendar(self, calendar, name):
        body = f"<propertyupdate {NAMESPACES}>{_named(name)}</propertyupdate>"
        self._send("PROPPATCH", self.url(calendar), body)
        self._urls.clear()

    def delete_calendar(self, calendar):
        self._send("DELETE", self.url(calendar))
        self._urls.clear()

    def put(self, calendar, data, name=None):
        """Add an event. Returns its URL."""
        url = self.url(calendar) + quote(name or f"{uuid.uuid4()}.ics", safe="@")
        self.update(url, data)
        return url

    def update(self, url, data):
        self._send("PUT", url, data, {"Content-Type": "text/calendar; charset=utf-8"})

    def get(self, url):
        """The event with its long lines unfolded and CRLF line ends, or None."""
        response = self._send("GET", url, tolerate=404)
        if response.status_code == 404:
            return None
        text = response.content.replace(b"\r\n", b"\n").replace(b"\n ", b"").decode()
        return text.replace("\n", "\r\n")

    def urls(self, calendar):
        folder = self.url(calendar)
        found = self._propfind(folder, "<getetag/>", 1)
        names = (url.rpartition("/")[2] for url, _ in found if url != folder.rstrip("/"))
        return sorted(folder + name for name in names if name)

    def events(self, calendar):
        """Texts by URL."""
        return {url: self.get(url) for url in self.urls(calendar)}

    def delete(self, url):
        self._send("DELETE", url)

    def move(self, url, calendar):
        """Returns the new URL."""
        destination, before = self.url(calendar) + url.rpartition("/")[2], self.urls(calendar)
        self._send("MOVE", url, headers={"Destination": destination, "Overwrite": "F"})
        (arrived,) = set(self.urls(calendar)) - set(before)  # SOGo renames it after its UID
        return arrived

    def _send(self, method, url, body="", headers=None, tolerate=None):
        headers = {"Content-Type": "application/xml; charset=utf-8", **(headers or {})}
        try:
            response = self.http.request(method, url, content=body, headers=headers)
        except (httpx.RemoteProtocolError, httpx.ReadError):  # SOGo drops kept-alive connections
            response = self.http.request(method, url, content=body, headers=headers)
        if response.status_code == 500 and method == "PROPFIND":  # Radicale, racing a deletion
            response = self.http.request(method, url, content=body, headers=headers)
        return response if response.status_code == tolerate else response.raise_for_status()

    def _propfind(self, url, properties, depth):
        body = f"<propfind {NAMESPACES}><prop>{properties}</prop></propfind>"
        reply = self._send("PROPFIND", url, body, {"Depth": str(depth)})
        return [
            (urljoin(url, httpx.URL(found.findtext("{DAV:}href")).raw_path.decode()), found)
            for found in ElementTree.fromstring(reply.content).iter("{DAV:}response")
        ]

    def _href(self, url, wanted):
        ((_, found),) = self._propfind(url, "<current-user-principal/><c:calendar-home-set/>", 0)
        return urljoin(url, found.findtext(f".//{wanted}/{{DAV:}}href"))


def _named(name):
    return f"<set><prop><displayname>{escape(name)}</displayname></prop></set>"
