"""What a person does to their calendars. Each gesture chooses its events by a number, `which`."""

import itertools
from datetime import timedelta

from tests.faults.apps import APPS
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


def _nth(things, which):
    return things[which % len(things)]


class User:
    def __init__(self, stage):
        self._stage, self._numbers = stage, itertools.count(1)

    def begin(self, gesture, app="nextcloud", which=0, staleness=0):
        """The gesture as a generator, on the view of that many polls ago."""
        stage = self._stage
        self._app = APPS[app](stage.fake.store, stage.ledger, lambda: stage.now, self._numbers)
        self._view = list(stage.ledger.present.values())
        if staleness:
            self._view = stage.views[-staleness:][0] or self._view
        self._which = which
        if gesture in REQUESTS:
            return self._ask(gesture)
        action, kind = GESTURES[gesture]
        found = [version for version in self._view if kind in (version.kind, None)]
        if not found:  # a view without candidates is mostly one just after a pick
            found = [version for version in stage.ledger.versions if version.kind == kind]
            found = found if kind == "candidate" else []
        return iter(action(self, _nth(found, which)) if found else ())

    def _word(self):
        return f"word{next(self._numbers)}"

    def _slot(self):
        return _nth(_SLOTS, self._which // 3)

    def _calendar(self, seen):
        return _nth([c for c in (PERSONAL, PERSONAL, TEAM) if c != seen.calendar], self._which // 3)

    def _ask(self, kind):
        lines = [line.format(word=self._word()) for line in REQUESTS[kind]]
        title = f"Topic{next(self._numbers)}"
        return self._app.create(INBOX, event(title, at(4, 15), None, *lines, uid="new"))

    def move(self, seen):
        return self._app.move(seen, self._calendar(seen))

    def move_to_inbox(self, seen):
        return self._app.move(seen, INBOX) if seen.calendar != INBOX else ()

    def copy(self, seen):
        return self._app.copy(seen, self._calendar(seen))

    def confirm(self, seen):
        return self._app.edit(seen, STATUS="CONFIRMED")

    def drag(self, seen):
        start = self._slot()
        return self._app.edit(seen, DTSTART=stamp(start), DTEND=stamp(start + timedelta(hours=1)))

    def annotate(self, seen):
        return self._app.edit(seen, DESCRIPTION=f"{seen['DESCRIPTION']}\\n{self._word()}")

    def rename(self, seen):
        return self._app.edit(seen, SUMMARY=f"{seen['SUMMARY']} {self._word()}")

    def rewish(self, seen):
        notes = f"when: {_nth(['tue', 'mon', 'wed'], self._which)}\\n{' '.join(sorted(seen.words))}"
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
        return self._app.create(PERSONAL, event(title, self._slot(), uid="new"))

    def undo(self, _):
        """Take back the last change of the user's: what it removed returns, what it added goes."""
        versions = self._stage.ledger.versions
        removed = sorted((v for v in versions if v.killer == "user"), key=lambda v: v.died)[-1:]
        for gone in removed:
            added = [v for v in versions if v.author == "user" and abs(v.born - gone.died) <= 1]
            moved = [v for v in added if v.calendar != gone.calendar and v.topic == gone.topic]
            return itertools.chain(self._app.restore(gone), self._app.delete(*moved))
        return ()


GESTURES = {
    **{
        f"{action.__name__} {kind}": (action, kind)
        for kind, actions in {
            "candidate": (
                *(User.move, User.confirm, User.delete_others, User.copy, User.move_to_inbox),
                *(User.drag, User.annotate, User.rename, User.add_attendees, User.dismiss_alarm),
                *(User.delete, User.delete_all, User.take_slot),
            ),
            "request": (
                *(User.annotate, User.rename, User.rewish, User.delete, User.move),
                User.place_by_hand,
            ),
            "meeting": (User.drag, User.delete, User.move, User.annotate, User.move_to_inbox),
            "errand": (User.drag, User.delete),
            "notice": (User.delete, User.annotate),
        }.items()
        for action in actions
    },
    "undo": (User.undo, None),
}
