"""Gestures, as the requests that each calendar app makes of them.

A gesture is a generator that pauses between requests, so that it can be left half-done.
It acts on the app's own view of an event, which may be stale.
"""

import re

from tests.faults.ledger import USER, unfolded
from tests.loop.harness import INBOX, stamp
from tests.servers.fake_store import Collection


def edited(data, **changes):
    """The text with those properties of its event replaced. None removes one."""
    head, begin, event = unfolded(data).partition("BEGIN:VEVENT\r\n")
    for key, value in changes.items():
        name = key.replace("_", "-")
        event = re.sub(rf"(?m)^{name}[;:].*\n", "", event, count=1)
        event = event if value is None else f"{name}:{value}\r\n{event}"
    return head + begin + event


class Nextcloud:
    """A stale edit fails, a deletion never does, and a move is a MOVE."""

    def __init__(self, store, ledger, clock, numbers):
        self._store, self._ledger, self._clock = store, ledger, clock
        self._numbers = numbers

    def create(self, calendar, data):
        yield self._add(calendar, data)

    def edit(self, seen, **changes):
        if self._may_edit(seen):
            data = edited(seen.data, LAST_MODIFIED=stamp(self._clock()), **changes)
            yield self._put(seen.calendar, seen.name, data)

    def delete(self, *events):
        for seen in events:
            yield self._delete(seen)

    def restore(self, gone):
        if not self._held(gone):
            yield self._put(gone.calendar, gone.name, gone.data)

    def copy(self, seen, calendar):
        yield self._add(calendar, seen.data)

    def move(self, seen, calendar):
        item, there = self._held(seen), self._calendar(calendar)
        free = item and not self._store.uid_is_taken(there, item.uid, item)
        if free and seen.name not in there.items:
            self._store.remove(self._calendar(seen.calendar), seen.name)
            self._store.place(there, seen.name, item)
            yield self._ledger.record(USER)

    def _may_edit(self, seen):
        return (item := self._held(seen)) and item.data == seen.data

    def _calendar(self, name):
        """What is written to one that has been deleted goes nowhere."""
        held = (c for c in self._store.homes["alice"].values() if c.name == name)
        return next(held, Collection(name, "alice", 0))

    def _held(self, seen):
        return self._calendar(seen.calendar).items.get(seen.name)

    def _add(self, calendar, data):
        uid, now = f"uid{next(self._numbers)}", stamp(self._clock())
        data = edited(data, UID=uid, CREATED=now, LAST_MODIFIED=now)
        return self._put(calendar, f"{uid}.ics", data)

    def _put(self, calendar, name, data):
        there, uid = self._calendar(calendar), re.search(r"\nUID:(.*)\r", unfolded(data))[1]
        if self._store.uid_is_taken(there, uid, there.items.get(name)):
            return False
        self._store.write(there, name, data)
        self._ledger.record(USER)
        return True

    def _delete(self, seen):
        if self._held(seen):
            self._store.remove(self._calendar(seen.calendar), seen.name)
            self._ledger.record(USER)


class Thunderbird(Nextcloud):
    """It moves by PUT and then DELETE. Its user answers each conflict with "submit anyway"."""

    def create(self, calendar, data):
        """A request that is dragged out is uploaded before it has a title."""
        if calendar != INBOX:
            yield self._add(calendar, data)
            return
        self._add(calendar, edited(data, SUMMARY=None))
        untitled = self._ledger.versions[-1]
        yield
        yield from self.edit(untitled, SUMMARY=re.search(r"SUMMARY:(.*)\r", data)[1])

    def move(self, seen, calendar):
        taken = seen.name in self._calendar(calendar).items
        if not taken and self._put(calendar, seen.name, seen.data):
            yield
            yield self._delete(seen)

    def _may_edit(self, seen):
        return True


class CutAndPaste(Thunderbird):
    def move(self, seen, calendar):
        yield self._delete(seen)
        yield self._add(calendar, seen.data)


class Android(Nextcloud):
    """A move makes a new event without the markers. A stale change is dropped without a word."""

    def move(self, seen, calendar):
        halves = [
            lambda: self._add(calendar, edited(seen.data, X_PLIANTD=None)),
            lambda: self._delete(seen),
        ]
        # Each calendar syncs on its own, so either half can come first.
        for half in halves[:: 1 if next(self._numbers) % 2 else -1]:
            yield half()

    def _may_edit(self, seen):
        return not self._held(seen) or super()._may_edit(seen)

    def _delete(self, seen):
        if super()._may_edit(seen):
            super()._delete(seen)


APPS = Nextcloud, Thunderbird, CutAndPaste, Android
