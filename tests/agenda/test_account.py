import json
from datetime import date

from tests.loop.harness import PERSONAL, Desk, at
from tests.servers.app import event


def test_an_account_adds_away_words_and_travel_and_is_not_written_to(radicale, tmp_path):
    desk = Desk(radicale, tmp_path)
    desk.app.put(PERSONAL, event("Dentist", at(4, 9), None, "X-APPLE-TRAVEL-DURATION:PT30M"))
    desk.app.put(PERSONAL, event("Vacation", date(2030, 3, 6), None, "TRANSP:TRANSPARENT"))
    result = desk.cli("busy", "--from", "2030-03-04", "--json")
    assert result.exit_code == 0
    assert json.loads(result.stdout) == [
        ["2030-03-04T07:30:00Z", "2030-03-04T09:00:00Z"],
        ["2030-03-05T23:00:00Z", "2030-03-06T23:00:00Z"],
    ]
    assert [*desk.app.calendars()] == [PERSONAL]
