"""The demo's user, whose calendar app talks to the server and never to pliantd."""

import uuid
from datetime import UTC, date, datetime, timedelta

from pliantd.agenda import Fields, Resource, compose, revise
from pliantd.daemon.mirror import Mirror
from pliantd.demo.sample import span_at
from pliantd.demo.stage import Stage
from pliantd.model import Event, Span
from pliantd.workflow.marks import rank_in


class User:
    def __init__(self, stage: Stage) -> None:
        self.zone = stage.home.settings.timezone
        self._app = Mirror(stage.home.settings, stage.home.config_path.with_name("app"))
        self.refresh()

    def close(self) -> None:
        self._app.close()

    def refresh(self) -> None:
        self._app.refresh(datetime.now(UTC))

    def events(self, monday: date) -> list[Event]:
        return self._app.busy(span_at(monday, 0, 7 * 24 * 60, self.zone))

    def candidates(self) -> list[Resource]:
        shown = self._app.contents(self._app.layout.suggestions)
        return sorted(shown, key=lambda resource: rank_in(resource.entry.title))

    def request(self, title: str, wish: str, day: date) -> None:
        uid, span = str(uuid.uuid4()), span_at(day, 0, 24 * 60, self.zone)
        fields = Fields(uid=uid, title=title, notes=f"when: {wish}", span=span, all_day=True)
        data = compose(fields, zone=self.zone, now=datetime.now(UTC))
        self._app.create(self._app.layout.inbox.url, uid, data)

    def drag(self, candidate: Resource, span: Span) -> Resource:
        data = revise(candidate.data, Fields(span=span), zone=self.zone, now=datetime.now(UTC))
        self._app.replace(candidate, data)
        self.refresh()
        return next(each for each in self.candidates() if each.url == candidate.url)

    def keep(self, candidate: Resource) -> None:
        self._app.move(candidate, self._app.layout.target.url)

    def late_slot(self, monday: date, length: timedelta) -> Span:
        """The first free 16:00 of that week, from Tuesday on."""
        days = (monday + timedelta(days=weekday) for weekday in range(1, 5))
        slots = (span_at(day, 16, length // timedelta(minutes=1), self.zone) for day in days)
        busy = self.events(monday)
        return next(slot for slot in slots if not any(slot.overlaps(event) for event in busy))
