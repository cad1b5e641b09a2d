"""What the fake server holds, and the mail that it would send."""

import itertools
import re
from dataclasses import dataclass, field
from typing import NamedTuple


@dataclass(frozen=True)
class Quirks:
    url: str = "https://dav.example.test/"
    root: str = "/dav"
    home_host: str = ""  # homes lie on this other host, and hrefs name either
    trash_bin: bool = False  # a deleted calendar keeps its URL and is listed as something else
    one_uid_an_account: bool = False
    omits_missing: bool = False  # multiget leaves out what is not there
    reports_recreated_as_deleted: bool = False
    ignores_conditions: bool = False
    repeats_etags: bool = False  # they count an item's versions, from 0
    accepts_any_token: bool = False
    hides_free_busy: bool = False  # success, and no periods
    has_tokens: bool = True  # without them, a calendar has a resource-id
    has_ctags: bool = True
    page: int = 0  # changes in one reply, if limited


VARIANTS = {
    "fake": Quirks(),
    "nextcloud": Quirks(
        root="/remote.php/dav",
        trash_bin=True,
        omits_missing=True,
        reports_recreated_as_deleted=True,
        page=3,
    ),
    "icloud": Quirks(
        url="https://caldav.example.test/",
        home_host="p42-caldav.example.test:443",
        one_uid_an_account=True,
    ),
    "lax": Quirks(
        ignores_conditions=True, repeats_etags=True, accepts_any_token=True, hides_free_busy=True
    ),
    "tokenless": Quirks(has_tokens=False, has_ctags=False),
}


class Mail(NamedTuple):
    method: str  # REQUEST, CANCEL or REPLY
    sender: str
    recipient: str
    uid: str


class Item(NamedTuple):
    data: str
    uid: str
    version: int

    @property
    def etag(self):
        return f'"{self.version}"'


@dataclass
class Collection:
    name: str
    owner: str
    serial: int
    items: dict = field(default_factory=dict)
    log: list = field(default_factory=list)  # (name, deleted); a token is a position in it
    oldest_token: int = 0
    trashed: bool = False
    readers: dict = field(default_factory=dict)  # other users, and whether each may write
    components: tuple = ("VEVENT", "VTODO")
    source: str = ""  # makes it a subscription

    @property
    def token(self):
        return f"urn:fake:{self.serial}:{len(self.log)}"


def address_of(user):
    return f"{user}@example.test"


def values(data, name):
    unfolded = re.sub(r"\r?\n[ \t]", "", data)
    return re.findall(rf'(?im)^{name}(?:;(?:"[^"]*"|[^:"\n])*)?:([^\r\n]*)', unfolded)


def _addresses(data, name):
    return {value.lower().removeprefix("mailto:") for value in values(data, name)}


def _answer(data, address):
    lines = re.sub(r"\r?\n[ \t]", "", data).lower().splitlines()
    own = [line for line in lines if line.startswith("attendee") and line.endswith(address)]
    return re.findall(r"partstat=([\w-]+)", "".join(own))


class Store:
    def __init__(self, quirks):
        self.quirks = quirks
        self.passwords = {"alice": "alice-pw", "bob": "bob-pw"}
        self.homes = {user: {} for user in self.passwords}
        self.mail = []
        self._counter = itertools.count(1)
        for user in self.homes:
            self.add_calendar(user, "personal", "Personal")

    def add_calendar(self, user, slug, name):
        self.homes[user][slug] = Collection(name, user, next(self._counter))
        return self.homes[user][slug]

    def calendar(self, user, name):
        return next(c for c in self.homes[user].values() if c.name == name and not c.trashed)

    def share(self, owner, name, user, writable=False):
        calendar = self.calendar(owner, name)
        calendar.readers[user] = writable
        self.homes[user][f"shared-{calendar.serial}"] = calendar

    def expire_tokens(self):
        for calendar in (c for home in self.homes.values() for c in home.values()):
            calendar.log.append(("", False))
            calendar.oldest_token = len(calendar.log)

    def uid_is_taken(self, calendar, uid, *allowed):
        """By an item other than the allowed ones."""
        home = self.homes[calendar.owner].values()
        scope = home if self.quirks.one_uid_an_account else [calendar]
        held = (item for c in scope if not c.trashed for item in c.items.values())
        return any(item.uid == uid and all(item is not a for a in allowed) for item in held)

    def write(self, calendar, name, data):
        old, version = calendar.items.get(name), next(self._counter)
        if self.quirks.repeats_etags:
            version = old.version + 1 if old else 0
        return self.place(calendar, name, Item(data, "".join(values(data, "UID")[:1]), version))

    def place(self, calendar, name, item):
        calendar.items[name] = item
        calendar.log.append((name, False))
        return item

    def remove(self, calendar, name):
        calendar.log.append((name, True))
        return calendar.items.pop(name)

    def schedule(self, user, old, new):
        """Record what RFC 6638 sends when the user replaces one item (or None) with another."""
        me, uid = address_of(user), (new or old).uid
        before, after = (item.data if item else "" for item in (old, new))
        invited = [
            _addresses(data, "ATTENDEE") - {me} if me in _addresses(data, "ORGANIZER") else set()
            for data in (before, after)
        ]
        changed = any(values(before, n) != values(after, n) for n in ("DTSTART", "DTEND", "RRULE"))
        for address in sorted(invited[0] - invited[1]):
            self.mail.append(Mail("CANCEL", me, address, uid))
        for address in sorted(invited[1] if changed else invited[1] - invited[0]):
            self.mail.append(Mail("REQUEST", me, address, uid))
            if personal := self.homes.get(address.partition("@")[0], {}).get("personal"):
                self.write(personal, f"{uid}.ics", after)
        for organizer in _addresses(before, "ORGANIZER") - {me}:
            if me in _addresses(before, "ATTENDEE") and (
                not new or _answer(before, me) != _answer(after, me)
            ):
                self.mail.append(Mail("REPLY", me, organizer, uid))
