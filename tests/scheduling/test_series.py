from datetime import date, datetime

import pytest
from dateutil.rrule import rrulestr

from pliantd.errors import WishError
from tests.scheduling.world import BERLIN, World, at, busy

WEEK = (date(2027, 1, 11), date(2027, 1, 17))


def starts(spans):
    return [span.start for span in spans]


@pytest.mark.parametrize(
    "wish",
    [
        "every week until jun 30",
        "every 2 weeks 6 times",
        "every mon and thu for 3 weeks",
        "daily 7 times",
        "monthly 5 times",
        "monthly on the 31st, 3 times",
        "last friday of february, monthly until december",
    ],
)
def test_the_rule_of_each_option_yields_the_meetings_that_were_checked(wish):
    world = World(f"{wish}, 9-10", calendar=[busy(day, 9, 10, month=2) for day in range(1, 9)])
    options = world.exact() + world.relaxed()
    assert world.exact()
    for option in options:
        series = option.series
        assert series.occurrences[0].instants == option.instants
        assert list(rrulestr(series.rrule, dtstart=option.start)) == sorted(
            starts(series.occurrences + series.clashes)
        )
        assert max(starts(series.occurrences + series.clashes)) < world.problem.reach.end


def test_clashes_come_from_every_calendar_and_rule():
    [option] = World(
        "at 9, tue, every week until mar 2, not feb 23",
        '[schedule]\nnever = ["2027-02-02"]',
        [busy(19, 9, 10)],
        {
            "bob": [busy(26, 9, 10)],
            "A": [busy(9, 9, 10, month=2)],
            "kim": [busy(16, 9, 10, month=2)],
        },
        ["bob", "kim?"],
        places=("A",),
        days=WEEK,
    ).exact()
    assert [start.day for start in starts(option.series.clashes)] == [19, 26, 2, 9, 23]
    assert [start.day for start in starts(option.series.occurrences)] == [12, 16, 2]


def test_with_no_end_eight_are_checked_and_the_clock_time_survives_a_change():
    [option] = World("weekly, march 8 at 7pm").exact()
    assert option.series.rrule == "FREQ=WEEKLY;BYDAY=MO"
    assert [span.start.hour for span in option.series.occurrences] == [19] * 8


def test_a_time_that_the_clocks_skip_is_a_clash():
    [option] = World("march 21 at 02:30, weekly 3 times").exact()
    assert [start.day for start in starts(option.series.clashes)] == [28]


@pytest.mark.parametrize(
    ("rule", "moved"),
    [
        ("FREQ=WEEKLY;BYDAY=MO;COUNT=4", "FREQ=WEEKLY;BYDAY=WE;COUNT=4"),
        ("rrule:freq=weekly;interval=2;wkst=SU", "FREQ=WEEKLY;INTERVAL=2;BYDAY=WE"),
        ("FREQ=WEEKLY;UNTIL=20270301", "FREQ=WEEKLY;BYDAY=WE;UNTIL=20270301T225959Z"),
        ("FREQ=WEEKLY;UNTIL=20270301T225959Z", "FREQ=WEEKLY;BYDAY=WE;UNTIL=20270301T225959Z"),
        ("FREQ=WEEKLY;BYDAY=MO,WE", "FREQ=WEEKLY;BYDAY=MO,WE"),
        ("FREQ=MONTHLY;BYDAY=MO;BYSETPOS=2", "FREQ=MONTHLY;BYDAY=2WE"),
        ("FREQ=MONTHLY;BYMONTHDAY=11", "FREQ=MONTHLY"),
        ("FREQ=YEARLY", "FREQ=YEARLY"),
    ],
)
def test_a_request_s_own_rule_moves_with_the_option(rule, moved):
    [option] = World("wed at 9", rrule=rule, days=WEEK).exact()
    assert option.series.rrule == moved


@pytest.mark.parametrize(
    "rule",
    [
        "FREQ=SECONDLY",
        "FREQ=DAILY;BYHOUR=1,2",
        "FREQ=MONTHLY;BYMONTHDAY=1,15",
        "FREQ=DAILY;INTERVAL=0",
        "x",
        "FREQ=WEEKLY;UNTIL=20200101",
        "FREQ=DAILY;COUNT=99999999999999",
    ],
)
def test_a_rule_that_cannot_move_is_refused(rule):
    with pytest.raises(WishError):
        World("", rrule=rule, days=WEEK)


def test_a_dragged_option_takes_its_series_along():
    world = World("weekly 3 times", calendar=[busy(8, 20, 21, month=7)])
    series = world.place(at(1, 20, month=7), at(1, 21, month=7)).series
    assert series.rrule == "FREQ=WEEKLY;BYDAY=TH;COUNT=3"
    assert starts(series.clashes) == [datetime(2027, 7, 8, 20, tzinfo=BERLIN)]
