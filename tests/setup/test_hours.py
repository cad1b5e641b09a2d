import random
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from pliantd import Assistant, Event
from pliantd.setup.hours import propose_hours

ZONE = ZoneInfo("Asia/Jerusalem")
MONDAY = datetime(2030, 1, 7, tzinfo=ZONE)


def meeting(day, hour, **more):
    start = (MONDAY + timedelta(days=day, hours=hour)).astimezone(UTC)
    return Event(start, start + timedelta(hours=1), **more)


def work(days, hours, count=200):
    rng = random.Random(1)
    return [meeting(7 * (n % 26) + rng.choice(days), rng.choice(hours)) for n in range(count)]


@pytest.mark.parametrize(
    ("days", "hours", "proposed"),
    [
        (range(5), [8.5, 9, 10, 11, 13, 14, 15, 16], "mon-fri 08:30-17:00"),
        ([6, 0, 1, 2, 3], range(7, 15), "sun-thu 07:00-15:00"),
        ([0, 1, 3], range(10, 18), "mon or tue or thu 10:00-18:00"),
        (range(5), range(16, 24), "mon-fri 16:00-24:00"),
    ],
)
def test_the_proposal_is_the_working_week_and_is_a_wish(days, hours, proposed):
    assert propose_hours(work(days, hours), ZONE) == proposed
    assistant = Assistant.from_toml(f'timezone = "{ZONE}"\n[schedule]\nhours = "{proposed}"')
    slots = assistant.propose("Tea", "1h next week", now=MONDAY).ranking
    assert {slot.start.astimezone(ZONE).weekday() for slot in slots} == set(days)


def test_private_life_does_not_widen_the_hours():
    choir = [meeting(7 * week + 5, 17, recurring=True, uid="choir") for week in range(26)]
    dinners = [meeting(7 * week + 3, 19.5) for week in range(26)]
    trips = [meeting(7 * week + 6, 0, all_day=True) for week in range(26)]
    events = [*work(range(5), range(9, 17)), *choir, *dinners, *trips]
    assert propose_hours(events, ZONE) == "mon-fri 09:00-17:00"


@pytest.mark.parametrize(
    "events",
    [
        [],
        work(range(5), range(9, 17), count=10),
        work(range(5), [10, 11]),
        work(range(7), range(10, 22)),
        [meeting(day, 9, recurring=True, uid="stand-up") for day in range(180)],
    ],
)
def test_a_calendar_that_does_not_tell(events):
    assert propose_hours(events, ZONE) is None
