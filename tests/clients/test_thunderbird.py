"""A real Thunderbird against a real Radicale."""

import pytest

from pliantd.demo.server import free_port
from tests.loop.harness import BERLIN, INBOX, PERSONAL, SUGGESTIONS, at

pytestmark = pytest.mark.interop


class App:
    """Thunderbird, subscribed to the account of the present one."""

    def __init__(self, thunderbird, desk):
        self.thunderbird, self.desk = thunderbird, desk
        thunderbird.script(
            'for (const each of cal.manager.getCalendars().filter(c => c.type == "caldav"))'
            "  cal.manager.removeCalendar(each, Ci.calICalendarManager.REMOVE_NO_DELETE);"
        )
        for name in (PERSONAL, SUGGESTIONS, INBOX):
            thunderbird.subscribe(name, desk.app.url(name), desk.app.username, desk.app.password)

    def __getattr__(self, name):
        return getattr(self.thunderbird, name)

    def offered(self, notes="when: 45m, not friday\nBring figures"):
        self.create(INBOX, "Budget review", "2030-03-04", "2030-03-09", notes)
        self.desk.run()
        self.refresh()
        candidates = self.desk.candidates()
        assert sorted(e["title"] for e in self.events(SUGGESTIONS)) == [c.title for c in candidates]
        assert len(candidates) == 5
        return candidates

    def assert_booked(self, times):
        booking = self.desk.assert_booked(times)
        assert booking.notes == "Bring figures"
        self.refresh()
        shown = [(e["title"], e["status"]) for e in self.events(PERSONAL)]
        assert ("Budget review", "CONFIRMED") in shown
        assert self.events(SUGGESTIONS) == self.events(INBOX) == []


@pytest.fixture(scope="module")
def thunderbird():
    from tests.clients.thunderbird import Thunderbird

    with Thunderbird(port=free_port()) as running:
        yield running


@pytest.fixture
def desk(live_desk):
    live_desk.now = at(1, 12)
    return live_desk


@pytest.fixture
def app(thunderbird, desk):
    return App(thunderbird, desk)


def local(moment):
    return f"{moment.astimezone(BERLIN):%Y-%m-%dT%H:%M}"


def test_move(app, desk):
    pick = app.offered()[1]
    app.move_to_calendar(SUGGESTIONS, pick.uid, PERSONAL)
    desk.run()
    app.assert_booked(pick.times)


def test_confirm(app, desk):
    pick = app.offered()[2]
    app.confirm(SUGGESTIONS, pick.uid)
    desk.run()
    app.assert_booked(pick.times)


def test_delete_the_others(app, desk):
    *others, pick = app.offered()
    app.delete(SUGGESTIONS, *(other.uid for other in others))
    desk.wait()
    app.assert_booked(pick.times)


@pytest.mark.parametrize("gesture", ["cut_paste", "copy_paste"])
def test_paste(app, desk, gesture):
    pick = app.offered()[0]
    getattr(app, gesture)(SUGGESTIONS, pick.uid, PERSONAL)
    desk.run()
    app.assert_booked(pick.times)


def test_drag_then_move(app, desk):
    pick, times = app.offered()[0], (at(8, 15), at(8, 16, 30))
    app.move_in_time(SUGGESTIONS, pick.uid, *map(local, times))
    desk.wait()
    app.move_to_calendar(SUGGESTIONS, pick.uid, PERSONAL)
    desk.run()
    app.assert_booked(times)
    assert desk.choices()[0].shown_rank is None


def test_undo_of_a_deletion_stops_the_survivor_from_winning(app, desk):
    candidates = app.offered()
    app.delete(SUGGESTIONS, *(other.uid for other in candidates[1:]))
    desk.run()
    app.undo()
    desk.wait()
    assert desk.events(PERSONAL) == [] and len(desk.candidates()) == 5
    app.confirm(SUGGESTIONS, candidates[3].uid)
    desk.run()
    app.assert_booked(candidates[3].times)


def test_a_pick_from_a_stale_view(app, desk):
    pick = app.offered()[0]
    blocker = desk.add(PERSONAL, "Dentist", *pick.times)
    desk.run()
    desk.delete(blocker)
    assert pick.uid not in [c.uid for c in desk.candidates()]
    app.move_to_calendar(SUGGESTIONS, pick.uid, PERSONAL)
    desk.run()
    app.assert_booked(pick.times)


def test_moving_the_request_itself(app, desk):
    request = app.create(INBOX, "Budget review", "2030-03-06T07:00", "2030-03-06T08:00")
    desk.run()
    app.move_to_calendar(INBOX, request["uid"], PERSONAL)
    desk.run()
    assert desk.events(SUGGESTIONS) == [] and desk.choices()[0].picked.start == at(6, 7)
