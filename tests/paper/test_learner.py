import json
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from pliantd import Assistant, Event
from pliantd.evaluation.paper.assisted import regrets
from pliantd.learning.schemes import SCHEMES

ZONE = ZoneInfo("Pacific/Auckland")
NOW = datetime(2027, 3, 5, 18, tzinfo=ZONE)  # a Friday


def baseline(like=(), dislike=(), selection="best-n"):
    return Assistant.from_toml(f"""
        timezone = "{ZONE}"
        learning = {{ learner = "pliant-2005", selection = "{selection}" }}
        preferences = {{ like = {json.dumps(like)}, dislike = {json.dumps(dislike)} }}
    """)


def propose(assistant, calendar=(), now=NOW):
    return assistant.propose("Review", "1h next week", calendar=calendar, now=now)


def first(assistant, **given):
    start = propose(assistant, **given).candidates[0].start.astimezone(ZONE)
    return start.strftime("%a"), start.hour


def hour_on(days_ahead, hour):
    start = NOW.replace(hour=hour) + timedelta(days=days_ahead)
    return Event(start, start + timedelta(hours=1))


def keep_thursday_at_three(assistant, weeks):
    for week in range(weeks):
        now, kept = NOW + timedelta(weeks=week), hour_on(7 * week + 6, 15)
        assistant.learn_choice(propose(assistant, now=now), kept.start, kept.end, now=now)


@pytest.mark.parametrize(
    ("stated", "days", "hours"),
    [
        ({"like": ["wed afternoon"]}, "Wed", range(12, 17)),
        ({"like": ["meetings on thursday", "meetings at lunch"]}, "Thu", [12]),
        ({"dislike": ["mon-thu", "before 15:00"]}, "Fri", [15, 16]),
        ({"like": ["free mon-wed", "no meetings on friday"]}, "Thu", range(9, 17)),
    ],
)
def test_stated_preferences_decide_the_first_proposal(stated, days, hours):
    day, hour = first(baseline(**stated))
    assert day == days
    assert hour in hours


def test_a_taste_for_back_to_back_becomes_one_for_longer_blocks():
    assert first(baseline(["back to back"]), calendar=[hour_on(5, 16)]) == ("Wed", 15)


def test_a_phrase_about_times_still_counts_when_the_share_would_not_change():
    calendar = [hour_on(day, hour) for day in range(3, 8) for hour in (10, 14)]
    ranking = propose(baseline(["few meetings on monday mornings"]), calendar).ranking
    last = {option.start.astimezone(ZONE).strftime("%a %H:%M") for option in ranking[-3:]}
    assert last == {"Mon 09:00", "Mon 11:00", "Mon 11:30"}


def test_the_profile_keeps_what_was_stated_and_the_calendar_apart_from_the_picks():
    assistant = baseline(["lunch"])
    stated_alone = assistant.profile(NOW).learned.tolist()
    assistant.learn_history([hour_on(-7 * week - 2, 13) for week in range(5)], now=NOW)
    with_calendar = assistant.profile(NOW).learned.tolist()
    keep_thursday_at_three(assistant, 1)
    profile = assistant.profile(NOW)
    assert profile.usual.tolist() == stated_alone != with_calendar
    assert profile.before_picks.tolist() == with_calendar != profile.learned.tolist()


def test_picks_are_learned():
    assistant = baseline()
    keep_thursday_at_three(assistant, 6)
    assert first(assistant) == ("Thu", 15)


def test_enough_picks_overwhelm_what_was_stated():
    assistant = baseline(dislike=["thursday"])
    keep_thursday_at_three(assistant, 12)
    assert first(assistant) == ("Thu", 15)


def test_history_is_learned():
    assistant = baseline()
    assistant.learn_history([hour_on(-7 * week - 2, 13) for week in range(20)], now=NOW)
    assert first(assistant) in (("Wed", 13), ("Wed", 14))


@pytest.mark.parametrize("selection", SCHEMES)
def test_every_scheme_offers_five_times_that_do_not_overlap(selection):
    assistant = baseline(selection=selection)
    keep_thursday_at_three(assistant, 1)
    shown = propose(assistant).candidates
    assert [sum(one.overlaps(other) for other in shown) for one in shown] == [1] * 5


def test_regret_falls_in_the_papers_simulation():
    regret = sum(regrets("pliant-2005", user, sessions=30) for user in range(3)) / 3
    assert 0 <= regret[-10:].mean() < regret[:5].mean() / 2
