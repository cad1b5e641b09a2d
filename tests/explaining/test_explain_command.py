"""Against a real server, on the real clock."""

import json
import shlex
from datetime import datetime, time, timedelta

import httpx
import pytest

from tests.loop.harness import BERLIN, PERSONAL


@pytest.fixture
def monday(live_desk):
    today = live_desk.now.astimezone(BERLIN).date()
    return datetime.combine(today + timedelta(days=14 - today.weekday()), time(), BERLIN)


@pytest.fixture
def shown(live_desk, monday):
    live_desk.configure('[schedule]\nnever = ["wed"]\n[preferences]\nlike = ["mornings"]')
    live_desk.add(PERSONAL, "Secret merger", monday.replace(hour=15))
    return live_desk.offered("Budget review", "when: not friday", start=monday.replace(hour=10))


def test_explain_repeats_the_notes_and_goes_deeper(live_desk, shown):
    everything = json.loads(live_desk.cli("explain", "--json").output)["candidates"]
    for candidate, event in zip(everything, shown, strict=True):
        assert candidate["explanation"] in event.notes
        assert "hasRank" in [step["rule"] for step in candidate["justification"]["inferences"]]
    assert 'respects your liking for "mornings"' in live_desk.cli("explain", "budget", "1").output
    assert "Number 1 ranks above number 4." in live_desk.cli("explain", "4", "#1").output
    assert "those on offer: 1, 2, 3, 4, 5" in live_desk.cli("explain", "9").output
    assert "no open request matches" in live_desk.cli("explain", "lunch").output


def test_why_not_names_the_cause(live_desk, shown):
    def why_not(moment):
        return live_desk.cli("explain", "--not", moment).output

    assert "busy" in why_not("mon 15:00") and "merger" not in why_not("mon 15:00")
    assert "never" in why_not("wed 10:00")
    assert "your wish" in why_not("fri 10:00")
    assert "outside the dates" in why_not("tomorrow 10:00")
    assert "as number 2" in why_not(f"{shown[1].start.astimezone(BERLIN):%Y-%m-%d %H:%M}")
    assert "is not one time" in why_not("tuesday")
    answer = why_not("tue 12:10")
    assert "Number 1 ranks above that time." in answer and '"mornings"' in answer
    taken = live_desk.cli(*shlex.split(answer.rpartition("To take it: pliantd")[2]))
    assert "12:10-13:10" in taken.output and len(live_desk.choices()) == 1


def test_forgetting_reaches_a_running_service_and_profile_works_offline(
    live_desk, shown, monkeypatch
):
    live_desk.move(shown[2])
    live_desk.run()
    service = live_desk.service()
    assert len(service.assistant.choices) == 1
    assert "your one choice" in live_desk.cli("profile").output
    live_desk.cli("forget", "--last")
    assert service.assistant.choices == ()
    service.close()
    live_desk.run()
    assert live_desk.choices() == []

    def unplugged(*_):
        raise httpx.ConnectError("the network is down")

    monkeypatch.setattr(httpx.HTTPTransport, "handle_request", unplugged)
    result = live_desk.cli("profile")
    assert result.exit_code == 0 and "as last synced" in result.stderr
    assert "your calendar" in result.stdout
