"""What a person does to their calendars. Each gesture is a generator, as in `apps`."""

import itertools
from datetime import timedelta

from tests.faults.apps import APPS
from tests.faults.ledger import USER
from tests.faults.stage import TEAM
from tests.loop.harness import INBOX, PERSONAL, at, stamp
from tests.servers.app import event

_BOB = "ORGANIZER:mailto:alice@example.test", "ATTENDEE:mailto:bob@example.test"
_FROM_BOB = "ORGANIZER:mailto:bob@example.test", "ATTENDEE:mailto:alice@example.test"
REQUESTS = {
    "plain": (),
    "with notes": ("DESCRIPTION:when: mon or tue\\n{word}",),
    "tight": ("DESCRIPTION:when: mon before 12",),
    "held": ("DESCRIPTION:hold: yes",),
    "inviting": ("DESCRIPTION:invite: bob@example.test\\n{word}",),
    "with attendees": _BOB,
    "an invitation": ("DESCRIPTION:invite: kim@example.test", *_FROM_BOB),
    "misspelt": ("DESCRIPTION:when: thursady",),
}
_SLOTS = [at(day, hour) for hour in (10, 9, 11, 13, 12, 15) for day in (4, 5)]


class User:
    def __init__(self, stage):
        self._stage, self._numbers = stage, itertools.count(1)

    def ask(self, dice):
        self._open_app(dice)
        kind = dice.choice(["plain", "with notes", *REQUESTS])
        lines = [line.format(word=self._word()) for line in REQUESTS[kind]]
        title = f"Topic{next(self._numbers)}"
        self._stage.tell("gestures", f"a request, {kind}")
        return self._app.create(INBOX, event(title, at(4, 15), None, *lines, uid="new"))

    def act(self, dice, on=None):
        """Any gesture that the app's view allows, or one on the event of that name."""
        self._open_app(dice)
        stage, self._view = self._stage, self._stage.view()
        aimed_at = [version for version in self._view if version.name == on]
        if not aimed_at and dice.random() < 0.3:
            self._view = dice.choice(stage.views[-3:])
        events = aimed_at or self._view
        kinds = {version.kind for version in events}
        possible = [
            (kind, action) for kind in _GESTURES for action in _GESTURES[kind] if kind in kinds
        ]
        if not possible or dice.random() < 0.06:
            stage.tell("gestures", "undo")
            return self._undo()
        kind, action = dice.choice(possible)
        action = dice.choice([action, User.annotate]) if aimed_at else action
        seen = dice.choice([version for version in events if version.kind == kind])
        stage.tell("gestures", f"{type(self._app).__name__}: {action.__name__} {seen}")
        return iter(action(self, seen))

    def _open_app(self, dice):
        stage, self._dice = self._stage, dice
        self._app = dice.choice(APPS)(
            stage.fake.store, stage.ledger, lambda: stage.now, self._numbers
        )

    def _word(self):
        return f"word{next(self._numbers)}"

    def _calendar(self, seen):
        return self._dice.choice([c for c in (PERSONAL, PERSONAL, TEAM) if c != seen.calendar])

    def move(self, seen):
        return self._app.move(seen, self._calendar(seen))

    def move_to_inbox(self, seen):
        return self._app.move(seen, INBOX) if seen.calendar != INBOX else ()

    def copy(self, seen):
        return self._app.copy(seen, self._calendar(seen))

    def confirm(self, seen):
        return self._app.edit(seen, STATUS="CONFIRMED")

    def drag(self, seen):
        start = self._dice.choice(_SLOTS)
        return self._app.edit(seen, DTSTART=stamp(start), DTEND=stamp(start + timedelta(hours=1)))

    def annotate(self, seen):
        lines = seen["DESCRIPTION"].split("\\n")
        lines.insert(self._dice.randint(0, len(lines)), self._word())
        return self._app.edit(seen, DESCRIPTION="\\n".join(lines))

    def rename(self, seen):
        return self._app.edit(seen, SUMMARY=f"{seen['SUMMARY']} {self._word()}")

    def rewish(self, seen):
        day = self._dice.choice(["mon", "tue", "wed"])
        notes = f"when: {day}\\n{' '.join(sorted(seen.words))}"
        return self._app.edit(seen, DESCRIPTION=notes)

    def add_attendees(self, seen):
        return self._app.edit(seen, **dict(line.split(":", 1) for line in _BOB))

    def dismiss_alarm(self, seen):
        return self._app.edit(seen, X_MOZ_LASTACK=stamp(self._stage.now))

    def delete(self, seen):
        return self._app.delete(seen)

    def delete_others(self, seen):
        siblings = [v for v in self._view if v.kind == "candidate" and v.topic == seen.topic]
        return self._app.delete(*(version for version in siblings if version is not seen))

    def delete_all(self, seen):
        return itertools.chain(self.delete_others(seen), self.delete(seen))

    def take_slot(self, seen):
        return self._app.create(self._calendar(seen), event("Errand", *seen.times, uid="new"))

    def place_by_hand(self, seen):
        title = seen["SUMMARY"] or "Errand"
        return self._app.create(PERSONAL, event(title, self._dice.choice(_SLOTS), uid="new"))

    def _undo(self):
        """Take back the user's last change: what it removed returns, and what it added goes."""
        versions = self._stage.ledger.versions
        if removed := [version for version in versions if version.killer is USER and version.topic]:
            gone = max(removed, key=lambda version: version.died)
            added = [v for v in versions if v.author is USER and abs(v.born - gone.died) <= 1]
            moved = [v for v in added if v.calendar != gone.calendar and v.topic == gone.topic]
            yield from self._app.restore(gone)
            yield from self._app.delete(*moved)


_GESTURES = {
    "candidate": [
        *[User.move, User.confirm, User.delete_others] * 4,
        *(User.copy, User.move_to_inbox, User.delete, User.delete_all, User.take_slot),
        *(User.drag, User.annotate, User.rename, User.add_attendees, User.dismiss_alarm),
    ],
    "request": [
        *(User.annotate, User.rename, User.rewish, User.dismiss_alarm),
        *(User.delete, User.move, User.place_by_hand),
    ],
    "meeting": [User.drag, User.annotate, User.delete, User.move, User.move_to_inbox],
    "errand": [User.drag, User.delete],
    "notice": [User.annotate, User.delete],
}
