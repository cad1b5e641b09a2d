"""request, pick, suggest, status and run --once, against a real Radicale."""

import json
from datetime import datetime, timedelta

import pytest

from pliantd.cli import COMMANDS
from pliantd.demo.server import free_port
from tests.loop.harness import INBOX, PERSONAL, SUGGESTIONS, Desk


def parsed(result):
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


def times(shown):
    return datetime.fromisoformat(shown["start"]), datetime.fromisoformat(shown["end"])


def assert_one_line(result, *words):
    (line,) = result.stderr.splitlines()
    assert result.exit_code != 0 and all(word in line for word in words), line


def test_request_then_pick(live_desk):
    desk = live_desk
    asked = desk.cli("request", "Budget review", "45m", "next week", "--notes", "Figures", "--json")
    offered = parsed(asked)["candidates"]
    assert [times(c) for c in offered] == [c.times for c in desk.candidates()]
    assert parsed(asked)["understood"].startswith("45 min, Mon")
    assert len(offered) == 5 and all(c["explanation"] for c in offered)
    status = parsed(desk.cli("status", "--json"))
    assert (status["open_requests"], status["choices_learned"], status["running"]) == (1, 0, False)
    assert "Budget review: 5 candidates" in desk.cli("status").stdout

    assert times(parsed(desk.cli("pick", "2", "--json"))) == times(offered[1])
    assert desk.assert_booked(times(offered[1])).notes == "Figures"
    status = parsed(desk.cli("status", "--json"))
    assert (status["open_requests"], status["choices_learned"]) == (0, 1)


def test_a_request_with_no_dates_has_fourteen_days(live_desk):
    assert live_desk.cli("request", "Call", "morning").exit_code == 0
    (request,) = live_desk.events(INBOX)
    assert (request.end - request.start).days == 14


def test_pick_needs_to_know_which_request_and_takes_a_time_of_ones_own(live_desk):
    desk = live_desk
    desk.cli("request", "Budget review", "1h next week")
    desk.cli("request", "Budget call", "next week")
    assert_one_line(desk.cli("pick", "budget", "1"), "several", "Budget review", "Budget call")
    assert_one_line(desk.cli("pick", "review", "9"), "no candidate 9", "1, 2, 3, 4, 5")
    assert_one_line(desk.cli("pick", "review", "1", "--at", "today 00:00"), "passed")
    day = desk.candidates("Budget review")[0].start.date()
    day += timedelta(days=6 - day.weekday())  # the Sunday of next week, not the coming one
    assert desk.cli("pick", "review", "1", "--at", "sun 18:15").exit_code == 0
    (booking,) = desk.events(PERSONAL)
    assert f"{booking.start:%F %H:%M} {booking.end:%H:%M}" == f"{day} 18:15 19:15"


def test_a_pick_that_clashes_fails_and_leaves_the_candidates_as_they_were(live_desk):
    desk = live_desk
    desk.cli("request", "Budget review", "1h next week")
    candidates = desk.candidates()
    taken = desk.add(PERSONAL, "Dinner", candidates[0].start.replace(hour=19))
    assert_one_line(desk.cli("pick", "1", "--at", f"{candidates[0].start:%F} 19:00"), "clashes")
    assert (desk.events(PERSONAL), desk.candidates(), desk.notices()) == ([taken], candidates, [])


def test_a_request_that_is_not_understood_is_not_added(live_desk):
    assert_one_line(live_desk.cli("request", "Call", "thursady"), "thursady", "thursday")
    assert_one_line(live_desk.cli("request", "Call", "--invite", "kim"), "kim", "address")
    assert live_desk.events(INBOX) == []


def test_suggest_writes_nothing_and_gives_text_for_a_mail(radicale, tmp_path):
    desk = Desk(radicale, tmp_path)
    found = parsed(desk.cli("suggest", "next week at 10am", "--timezone", "asia/tokyo", "--json"))
    assert [times(c)[0].hour for c in found["candidates"]] == [10] * 5
    assert "Asia/Tokyo" in found["mail"] and "10:00" not in found["mail"]
    assert list(desk.app.calendars()) == [PERSONAL]


def test_titles_cannot_steer_the_terminal(live_desk):
    live_desk.request("Call \x9b31m\u202e", "when: next week")
    assert live_desk.cli("run", "--once").exit_code == 0
    shown = live_desk.cli("status").stdout
    assert "Call" in shown and "\x9b" not in shown and "\u202e" not in shown


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"password_file": None, "password_command": ["echo", "wrong"]}, ["password"]),
        ({"url": f"http://127.0.0.1:{free_port()}/"}, ["127.0.0.1"]),
        ({"more": "[schedule]\nlenght = '1h'"}, ["config.toml", "lenght", "length"]),
        ({"more": "[schedule]\nhours = 'mon-fry 9-5'"}, ["config.toml", "hours", "fry"]),
        ({"calendars": 'target = "Persnal"'}, ["Persnal", "Personal"]),
    ],
    ids=["password", "server", "key", "wish", "calendar"],
)
def test_a_fault_is_one_line_and_loses_nothing(live_desk, changes, words):
    live_desk.cli("request", "Budget review", "next week")
    before = live_desk.events(SUGGESTIONS), live_desk.events(INBOX)
    live_desk.configure(**changes)
    assert_one_line(live_desk.cli("run", "--once"), *words)
    assert (live_desk.events(SUGGESTIONS), live_desk.events(INBOX)) == before


@pytest.mark.parametrize(
    ("arguments", "fix"),
    [
        (["request", " "], "name the meeting"),
        (["suggest", "--timezone", "Asia/Tokio"], "Asia/Tokyo"),
        (["run", "--config", "other.toml"], "before the command"),
    ],
)
def test_a_wrong_argument_exits_with_2_and_names_the_fix(live_desk, arguments, fix):
    result = live_desk.cli(*arguments)
    assert result.exit_code == 2 and fix in result.stderr
    assert live_desk.events(INBOX) == []


def test_with_no_config_the_fix_is_init(fake_desk):
    fake_desk.config.unlink()
    assert_one_line(fake_desk.cli("status"), "pliantd init")


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_has_help_with_an_example(fake_desk, name):
    assert f"  pliantd {name}" in fake_desk.cli(name, "--help").stdout.partition("Example")[2]
