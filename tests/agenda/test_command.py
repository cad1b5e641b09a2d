import json

import pytest
from click.testing import CliRunner

from pliantd.cli import main
from tests.agenda.samples import DATA, calendar, event

WEEK = ["--from", "2024-03-04", "--to", "2024-03-11", "--timezone", "Europe/Berlin"]
MEETING = event("DTSTART:20240304T090000", "DTEND:20240304T100000")
MEETING_JSON = [["2024-03-04T08:00:00Z", "2024-03-04T09:00:00Z"]]


def run(data, *arguments):
    return CliRunner().invoke(main, ["busy", "--ics", "-", *arguments], input=data)


def answer(folder, case):
    arguments = ["busy", "--ics", str(folder / case["file"]), "--json"]
    for key in case.keys() & {"from", "to", "timezone", "me"}:
        arguments += [f"--{key}", case[key]]
    result = CliRunner().invoke(main, arguments)
    assert (result.exit_code, result.stderr) == (0, ""), case["file"]
    return json.loads(result.stdout)


OWN_CASES = json.loads((DATA / "calendars/cases.json").read_text())


@pytest.mark.parametrize("case", OWN_CASES, ids=lambda case: case["file"])
def test_own_calendars(case):
    assert answer(DATA / "calendars", case) == case["busy"]


def test_calendars_of_other_producers(shared):
    cases = json.loads((shared / "calendars/cases.json").read_text())
    assert cases
    for case in cases:
        assert answer(shared / "calendars", case) == case["busy"], case["file"]


def test_plain_output_is_by_day_in_the_zone():
    data = calendar(
        MEETING,
        event("DTSTART:20240304T130000Z", "DURATION:PT30M", uid="b"),
        event("DTSTART:20240305", uid="c"),
        event("DTSTART:20240307", "DTEND:20240309", uid="d"),
    )
    assert run(data, *WEEK).stdout.splitlines() == [
        "Busy from 2024-03-04 through 2024-03-10 (Europe/Berlin)",
        "Mon 2024-03-04  09:00-10:00, 14:00-14:30",
        "Tue 2024-03-05  00:00-24:00",
        "Thu 2024-03-07  00:00 to Fri 2024-03-08 24:00",
    ]


def test_the_default_is_the_coming_week():
    data = calendar(event("DTSTART:20200101T120000", "DURATION:PT1H", "RRULE:FREQ=DAILY"))
    assert len(json.loads(run(data, "--json").stdout)) == 7


def test_an_unreadable_event_is_named_on_stderr():
    result = run(calendar(MEETING, event("DTSTART:soon", uid="b")), *WEEK, "--json")
    assert (result.exit_code, json.loads(result.stdout)) == (0, MEETING_JSON)
    assert "event 2: a date or time in it is not valid" in result.stderr


def test_a_series_past_the_limit_fails_the_command_but_hides_nothing():
    flood = event("DTSTART:20240101T000000", "DURATION:PT1S", "RRULE:FREQ=SECONDLY", uid="b")
    result = run(calendar(flood, MEETING), *WEEK, "--json")
    assert (result.exit_code, json.loads(result.stdout)) == (1, MEETING_JSON)
    assert "the event of 2024-01-01: it repeats too often" in result.stderr


@pytest.mark.parametrize(
    ("data", "arguments", "cause"),
    [
        ("<html>Sign in</html>", WEEK, "not iCalendar"),
        ("", WEEK, "empty"),
        (calendar(MEETING).encode("utf-16"), WEEK, "UTF-8"),
        (calendar(), ["--timezone", "Europe/Berlim"], "did you mean 'Europe/Berlin'"),
        (calendar(), ["--from", "2024-03-04", "--to", "2024-03-04"], "must be after 2024-03-04"),
        (calendar(), ["--from", "9999-12-31"], "years"),
        (calendar(), ["--from", "3/4"], "--from"),
    ],
)
def test_bad_input_names_the_cause(data, arguments, cause):
    result = run(data, *arguments)
    assert result.exit_code != 0
    assert cause in result.stderr
