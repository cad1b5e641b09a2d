"""A CalDAV server inside the test process, for faults that a real one will not produce on cue."""

import base64
import re
from html import unescape
from typing import NamedTuple
from urllib.parse import unquote

import httpx

from tests.servers import fake_replies as replies
from tests.servers.fake_store import VARIANTS, Collection, Store, values

WRITES = ("PUT", "DELETE", "MOVE", "MKCALENDAR")


class Target(NamedTuple):
    user: str
    folder: str  # the path of the calendar
    slug: str
    calendar: Collection | None
    name: str

    @property
    def item(self):
        return self.calendar.items.get(self.name) if self.calendar else None


class FakeServer(httpx.BaseTransport):
    """As a transport it logs each request and runs the hooks; `direct` does neither.

    Each of `before` is called with the request, and each of `after` with the request and the
    response. A hook may raise, do something as the user, or return a response to use instead.
    """

    def __init__(self, quirks=VARIANTS["fake"]):
        self.quirks, self.store = quirks, Store(quirks)
        self.mail = self.store.mail
        self.requests, self.before, self.after = [], [], []
        self.feeds = {}  # texts by URL
        self.direct = httpx.MockTransport(self.answer)

    @property
    def writes(self):
        return [request for request in self.requests if request.method in WRITES]

    def handle_request(self, request):
        self.requests.append(request)
        for hook in list(self.before):
            if (response := hook(request)) is not None:
                return response
        response = self.answer(request)
        for hook in list(self.after):
            response = hook(request, response) or response
        return response

    def answer(self, request):
        path, root = request.url.path, self.quirks.root
        if str(request.url) in self.feeds:
            return httpx.Response(200, text=self.feeds[str(request.url)])
        if path == "/.well-known/caldav":
            return httpx.Response(301, headers={"Location": f"{root}/"})
        if not path.startswith(root):
            return httpx.Response(405, html="<html><body>Welcome</body></html>")
        login = base64.b64decode(request.headers.get("Authorization", "")[6:]).decode()
        user, _, password = login.partition(":")
        if self.store.passwords.get(user) != password:
            return httpx.Response(401, headers={"WWW-Authenticate": 'Basic realm="fake"'})
        if not path.startswith(f"{root}/calendars/"):
            return self._principal(user, path)
        if not (target := self._target(user, path)):
            return httpx.Response(403)
        calendar = target.calendar
        if request.method in WRITES and calendar and not calendar.readers.get(user, True):
            return replies.error(403, "need-privileges")
        if request.method not in ("PROPFIND", "MKCALENDAR", "POST") and not calendar:
            return httpx.Response(409 if request.method == "PUT" else 404)
        return getattr(self, f"_{request.method.lower()}")(request, target)

    def _home(self, user, absolute=False):
        host = f"https://{self.quirks.home_host}" if absolute and self.quirks.home_host else ""
        return f"{host}{self.quirks.root}/calendars/{user}/"

    def _target(self, user, path):
        home = self._home(user)
        if not path.startswith(home):
            return None
        slug, _, name = path.removeprefix(home).partition("/")
        calendar = self.store.homes[user].get(slug)
        calendar = None if calendar and calendar.trashed else calendar
        return Target(user, f"{home}{slug}/", slug, calendar, name)

    def _principal(self, user, path):
        own = f"{self.quirks.root}/principals/{user}/"
        properties = replies.href(own, "current-user-principal")
        if path == own:
            properties = replies.principal(user, own, self._home(user, absolute=True))
        return replies.multistatus(replies.found(path, properties))

    def _item_path(self, target, name):
        """With two hosts, an item's href names the other one."""
        host = self.quirks.url.rstrip("/") if self.quirks.home_host else ""
        return f"{host}{target.folder}{name}"

    def _propfind(self, request, target):
        user, home, deep = target.user, self._home(target.user), request.headers["Depth"] == "1"
        me = replies.href(f"{self.quirks.root}/principals/{user}/", "current-user-principal")
        if target.slug == "inbox":
            default = replies.href(f"{home}personal/", "c:schedule-default-calendar-URL")
            return replies.multistatus(replies.found(target.folder, default))
        if not target.slug:
            members = [
                replies.found(
                    f"{home}{slug}/", replies.calendar(calendar, user, self.quirks, request)
                )
                for slug, calendar in self.store.homes[user].items()
            ]
            return replies.multistatus(replies.found(home, me), *members * deep)
        if not target.calendar:
            return httpx.Response(404)
        itself = replies.calendar(target.calendar, user, self.quirks, request) + me
        held = target.calendar.items.items() if deep else ()
        members = (replies.item(self._item_path(target, name), item) for name, item in held)
        return replies.multistatus(replies.found(target.folder, itself), *members)

    def _report(self, request, target):
        body = request.content.decode()
        if "sync-collection" in body:
            return self._changes(target, unescape(re.search(r"sync-token>([^<]*)<", body)[1]))
        parts = []
        for link in re.findall(r"href>([^<]+)</", body):
            name = unquote(unescape(link)).rpartition("/")[2]
            if item := target.calendar.items.get(name):
                parts.append(replies.item(self._item_path(target, name), item, with_data=True))
            elif not self.quirks.omits_missing:
                parts.append(replies.failed(self._item_path(target, name), 404))
        return replies.multistatus(*parts)

    def _changes(self, target, token):
        calendar, quirks = target.calendar, self.quirks
        if not quirks.has_tokens:
            return replies.error(403, "supported-report")
        entries, end = [(name, False) for name in calendar.items], len(calendar.log)
        if token:
            serial, position = map(int, token.split(":")[2:])
            known = serial == calendar.serial and position >= calendar.oldest_token
            if not (known or quirks.accepts_any_token):
                return replies.error(403, "valid-sync-token")
            end = min(end, position + quirks.page) if quirks.page else end
            entries = calendar.log[position:end]
        deleted = {name for name, gone in entries if gone and quirks.reports_recreated_as_deleted}
        parts = [replies.found(target.folder.rstrip("/"), "")] if quirks.home_host else []
        for name in filter(None, dict(entries)):
            path, item = self._item_path(target, name), calendar.items.get(name)
            present = item and name not in deleted
            parts.append(replies.item(path, item) if present else replies.failed(path, 404))
        if end < len(calendar.log):
            parts.append(replies.failed(target.folder, 507))
        token = f"<sync-token>urn:fake:{calendar.serial}:{end}</sync-token>"
        return replies.multistatus(*parts, token)

    def _mkcalendar(self, request, target):
        if target.slug in self.store.homes[target.user]:
            return replies.error(405, "resource-must-be-null")
        self.store.add_calendar(target.user, target.slug, _display_name(request))
        return httpx.Response(201)

    def _proppatch(self, request, target):
        target.calendar.name = _display_name(request)
        return replies.multistatus(replies.found(target.folder, "<displayname/>"))

    def _post(self, request, target):
        return replies.free_busy(self.store, request.content.decode())

    def _get(self, request, target):
        if not target.item:
            return httpx.Response(404)
        headers = {"ETag": target.item.etag, "Content-Type": "text/calendar; charset=utf-8"}
        return httpx.Response(200, content=target.item.data, headers=headers)

    def _put(self, request, target):
        old, data = target.item, request.content.decode()
        if not self._conditions_hold(request, old):
            return httpx.Response(412)
        if self.store.uid_is_taken(target.calendar, "".join(values(data, "UID")[:1]), old):
            return self._uid_conflict()
        new = self.store.write(target.calendar, target.name, data)
        self.store.schedule(target.user, old, new)
        return httpx.Response(204 if old else 201, headers={"ETag": new.etag})

    def _delete(self, request, target):
        if not target.name and self.quirks.trash_bin:
            target.calendar.trashed = True
        elif not target.name:
            del self.store.homes[target.user][target.slug]
        elif not target.item:
            return httpx.Response(404)
        elif not self._conditions_hold(request, target.item):
            return httpx.Response(412)
        else:
            self.store.schedule(target.user, self.store.remove(target.calendar, target.name), None)
        return httpx.Response(204)

    def _move(self, request, target):
        there = self._target(target.user, httpx.URL(request.headers["Destination"]).path)
        if not target.item or not there or not there.calendar:
            return httpx.Response(409 if target.item else 404)
        if there.item or not self._conditions_hold(request, target.item):
            return httpx.Response(412)
        if self.store.uid_is_taken(there.calendar, target.item.uid, target.item):
            return self._uid_conflict()
        self.store.place(
            there.calendar, there.name, self.store.remove(target.calendar, target.name)
        )
        return httpx.Response(201)

    def _conditions_hold(self, request, item):
        if self.quirks.ignores_conditions:
            return True
        if "If-None-Match" in request.headers:
            return item is None
        wanted = request.headers.get("If-Match")
        return wanted is None or (item is not None and item.etag == wanted)

    def _uid_conflict(self):
        bare = self.quirks.one_uid_an_account
        return httpx.Response(412) if bare else replies.error(403, "c:no-uid-conflict")


def _display_name(request):
    return unescape(re.search(r"displayname>([^<]*)<", request.content.decode())[1])
