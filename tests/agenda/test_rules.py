import random
from datetime import UTC, datetime, timedelta
from itertools import islice

import pytest
from dateutil.rrule import rrulestr

from pliantd.agenda import LimitError, UnreadableError
from pliantd.agenda.expansion import expand
from pliantd.agenda.limits import Budget
from pliantd.agenda.rules import WEEKDAYS, parse_rule
from pliantd.agenda.times import DAY, from_wall, wall
from tests.agenda.samples import at


def expanded(rule, first, low, high, budget=None):
    readings = expand(parse_rule(rule), wall(first), wall(low), wall(high), budget or Budget())
    return [from_wall(reading, UTC) for reading in readings]


# From RFC 5545, 3.8.5.3, and then the cases in which dateutil departs from it.
@pytest.mark.parametrize(
    ("rule", "dates"),
    [
        ("FREQ=DAILY;INTERVAL=10;COUNT=5", "970902 970912 970922 971002 971012"),
        ("FREQ=WEEKLY;INTERVAL=2;WKST=MO;BYDAY=TU,SU", "970805 970810 970819 970824"),
        ("FREQ=WEEKLY;INTERVAL=2;WKST=SU;BYDAY=TU,SU", "970805 970817 970819 970831"),
        ("FREQ=MONTHLY;INTERVAL=2;BYDAY=1SU,-1SU", "970907 970928 971102 971130 980104"),
        ("FREQ=MONTHLY;BYMONTHDAY=-3", "970928 971029 971128 971229 980129 980226"),
        ("FREQ=YEARLY;INTERVAL=3;BYYEARDAY=1,100,200", "970101 970410 970719 000101 000409"),
        ("FREQ=YEARLY;BYDAY=20MO", "970519 980518 990517"),
        ("FREQ=YEARLY;BYWEEKNO=20;BYDAY=MO", "970512 980511 990517"),
        ("FREQ=MONTHLY;BYDAY=FR;BYMONTHDAY=13", "980213 980313 981113 990813 001013"),
        ("FREQ=MONTHLY;BYDAY=TU,WE,TH;BYSETPOS=3", "970904 971007 971106"),
        ("FREQ=MONTHLY;BYMONTHDAY=15,30", "070115 070130 070215 070315 070330"),
        ("FREQ=YEARLY;BYWEEKNO=20", "970512 980511 990517"),
        ("FREQ=MONTHLY;BYDAY=1MO,FR", "240101 240105 240112 240119 240126 240202 240205"),
        ("FREQ=WEEKLY;BYDAY=MO,WE,FR;BYSETPOS=2", "240103 240110"),
        ("FREQ=YEARLY;BYMONTHDAY=4", "240304 250304"),
        ("RSCALE=GREGORIAN;FREQ=MONTHLY;SKIP=BACKWARD", "240131 240229 240331 240430"),
        ("RSCALE=GREGORIAN;FREQ=YEARLY;SKIP=FORWARD", "240229 250301 260301 270301 280229"),
    ],
)
def test_known_series(rule, dates):
    expected = [datetime.strptime(f"{text}Z", "%y%m%d%z") for text in dates.split()]
    assert expanded(rule, expected[0], expected[0], expected[-1]) == expected
    assert expanded(rule, expected[0], expected[1], expected[1]) == expected[1:2]


def random_rule(dice):
    """One that is sure to match, as dateutil would otherwise search for thousands of years."""

    def some(values):
        return ",".join(map(str, dice.sample(list(values), dice.randint(1, 3))))

    weekdays, months = f"BYDAY={some(WEEKDAYS)}", f"BYMONTH={some(range(1, 13))}"
    month_days = f"BYMONTHDAY={some([1, 13, 28, -1, -20])}"
    nth = f"BYDAY={some(f'{n}{day}' for n in (1, 2, 5, -1, -2) for day in WEEKDAYS)}"
    choices = {
        "MINUTELY": ["", weekdays, "BYHOUR=9,10", "BYSECOND=0,30"],
        "HOURLY": ["", weekdays, "BYMINUTE=0,20,40;BYSETPOS=-1", "BYHOUR=3,9;BYMINUTE=5"],
        "DAILY": ["", weekdays, months, month_days, "BYHOUR=9,16;BYMINUTE=0,30;BYSETPOS=1,-2"],
        "WEEKLY": ["", weekdays, f"{weekdays};{months}", f"{weekdays};BYHOUR=8,20"],
        "MONTHLY": ["", weekdays, month_days, nth, f"{weekdays};BYSETPOS={some([1, 2, -1, -3])}"],
        "YEARLY": [
            *(
                "",
                months,
                f"{months};{month_days}",
                nth,
                f"{months};{nth}",
                f"{weekdays};BYSETPOS=-1,40",
            ),
            f"BYYEARDAY={some([1, 60, 366, -1, -300])}",
            f"BYWEEKNO={some([1, 2, 20, -1, -5])};{weekdays}",
        ],
    }
    frequency = dice.choice([*choices])
    parts = [f"FREQ={frequency}", dice.choice(choices[frequency]), f"WKST={dice.choice(WEEKDAYS)}"]
    parts += [f"INTERVAL={dice.choice([1, 1, 5, 11])}", dice.choice(["", "COUNT=7", "COUNT=25"])]
    return ";".join(filter(None, parts))


def test_any_window_agrees_with_dateutil():
    dice = random.Random(5545)
    for _ in range(600):
        rule = random_rule(dice)
        first = at("2000-01-01", UTC) + timedelta(seconds=dice.randrange(9000 * DAY))
        expected = list(islice(rrulestr(rule, dtstart=first), 30))
        skipped = dice.randrange(len(expected))
        high = expected[-1] + timedelta(days=400 * ("COUNT" in rule))
        assert expanded(rule, first, expected[skipped], high) == expected[skipped:], (rule, first)


@pytest.mark.parametrize("rule", ["FREQ=DAILY", "FREQ=DAILY;COUNT=999999"])
def test_an_old_series_is_not_walked_from_its_start(rule):
    found = expanded(rule, at("1700-01-01"), at("2024-01-01"), at("2024-01-14"), Budget(200))
    assert len(found) == 14


def test_a_search_that_finds_nothing_is_paid_for():
    rule = "FREQ=DAILY;BYMONTH=2;BYMONTHDAY=30;COUNT=1"
    with pytest.raises(LimitError):
        expanded(rule, at("1700-01-01"), at("2024-01-01"), at("2024-01-14"), Budget(1000))


@pytest.mark.parametrize(
    "text",
    [
        "freq=weekly;byday=mo, tu;",
        "RRULE:FREQ=WEEKLY;BYDAY=MO\\,TU",
        "FREQ=WEEKLY;BYDAY=MO,TU;BYMONTHDAY=0;BYMONTH=0;BYSETPOS=0",
        "BYDAY=MO,TU,;INTERVAL=0;COUNT=-1;FREQ=WEEKLY;BYMONTH=;X-EVOLUTION-ENDDATE=20240101",
    ],
)
def test_spellings_of_one_rule(text):
    assert parse_rule(text) == parse_rule("FREQ=WEEKLY;BYDAY=MO,TU")


@pytest.mark.parametrize(
    "text",
    ["W1 MO #0", "FREQ=DAILY;BYDAY=XX", "FREQ=YEARLY;BYMONTH=13", "FREQ=YEARLY;RSCALE=HEBREW"],
)
def test_rules_that_are_not_guessed_at(text):
    with pytest.raises(UnreadableError, match="repeat rule"):
        parse_rule(text)
