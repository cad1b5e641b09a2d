import json
from datetime import UTC, datetime

import pytest
from click.testing import CliRunner

from pliantd.cli import main
from pliantd.evaluation.backtest import weeks_of
from pliantd.learning.timeline import week_start
from tests.learning.helpers import ZONE, at, habit, meeting
from tests.loop import harness

EVENTS = habit(14.5, weeks=8)


def as_csv(events):
    return "start,end\n" + "".join(f"{e.start:%F %R},{e.end:%F %R}\n" for e in events)


def as_ics(events):
    def stamp(moment):
        return f"{moment.astimezone(UTC):%Y%m%dT%H%M%SZ}"

    items = (
        f"BEGIN:VEVENT\nUID:{number}\nDTSTART:{stamp(e.start)}\nDTEND:{stamp(e.end)}\nEND:VEVENT\n"
        for number, e in enumerate(events)
    )
    return f"BEGIN:VCALENDAR\n{''.join(items)}END:VCALENDAR\n"


def backtest(text, *more):
    return CliRunner().invoke(main, ["backtest", "-", "--timezone", ZONE.key, *more], input=text)


@pytest.mark.parametrize("written", [as_csv, as_ics])
def test_a_habit_is_found_in_either_kind_of_file(written):
    found = json.loads(backtest(written(EVENTS), "--json").stdout)
    assert (found["meetings"], found["weeks"]) == (10, 2)
    assert (found["top_five"]["default"], found["top_five"]["earliest"]) == (1, 0)
    assert found["top_five"]["random"] == pytest.approx(5 / 119, abs=0.002)


def test_the_table_covers_the_latest_weeks():
    lines = backtest(as_csv(EVENTS), "--weeks", "1").stdout.splitlines()
    assert "5 meetings" in lines[0]
    assert lines[1].split() == ["pliantd's", "learner", "100.0%"]


@pytest.mark.parametrize(
    ("events", "cause"),
    [(EVENTS[:30], "use a longer calendar"), (habit(22, weeks=8), "check --timezone")],
)
def test_with_nothing_to_score_it_names_the_cause(events, cause):
    result = backtest(as_csv(events))
    assert result.exit_code == 1
    assert f"nothing to score among {len(events)} events" in result.stderr
    assert cause in result.stderr


def test_a_meeting_sees_only_what_came_before_it():
    late, early = meeting(1, 9, created=at(-1)), meeting(3, 9, created=at(-5))
    series = meeting(2, 9, recurring=True)
    *_, week = weeks_of([late, early, series, *EVENTS], ZONE)
    assert set(week.history) == set(EVENTS)
    assert [(q.event, q.request.asked_at, q.calendar) for q in week.questions] == [
        (early, at(-5), [series]),
        (late, at(-1), [series, early]),
    ]


def test_the_seed_shuffles_only_meetings_whose_order_is_unknown():
    def order(events, seed):
        return [question.event for question in weeks_of(events, ZONE, seed)[-1].questions]

    dated = [meeting(day, 9, created=at(day - 9)) for day in range(5)]
    assert order(EVENTS + dated, 0) == order(EVENTS + dated, 1) == dated
    assert order(EVENTS, 0) != order(EVENTS, 1)
    assert set(order(EVENTS, 0)) == set(order(EVENTS, 1))


def test_with_no_file_it_reads_the_account(live_desk):
    back = week_start(datetime.now(UTC), ZONE) - at(0)
    for event in EVENTS:
        live_desk.add(harness.PERSONAL, "Chat", event.start + back, event.end + back)
    result = live_desk.cli("backtest", "--json")
    assert json.loads(result.stdout)["top_five"]["default"] == 1
