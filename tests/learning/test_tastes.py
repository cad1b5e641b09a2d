from dataclasses import replace

import numpy as np
import pytest

from pliantd import ConfigError, Event
from pliantd.learning.advice import TASTES
from pliantd.learning.history import creation_order
from pliantd.learning.timeline import rows_of
from tests.learning.helpers import (
    ZONE,
    ask,
    assistant_with,
    at,
    habit,
    hour_of,
    keep,
    meeting,
    teach,
)

BUSY = [meeting(day, 11 + day) for day in range(4)]
CLIENTS = [meeting(2 * n, 14, title=name) for n, name in enumerate(("Acme", "Globex", "Initech"))]


def first_hour(assistant, week=0, **more):
    return hour_of(ask(assistant, week, **more).candidates[0])


def touches(option):
    return any(option.start == each.end or option.end == each.start for each in BUSY)


def test_with_no_evidence_it_keeps_off_lunch_and_the_edges_of_the_day():
    proposal = ask(assistant_with('schedule.hours = "mon-fri 06:00-22:00"'))
    assert all(
        9 <= hour_of(each) <= 11 or 13 <= hour_of(each) <= 17 for each in proposal.ranking[:10]
    )


@pytest.mark.parametrize("past", [[], habit(10), habit(16)])
@pytest.mark.parametrize(
    ("title", "hours"),
    [("Lunch with Ana", (12, 12.5)), ("Team BREAKFAST", (7.5, 8, 8.5)), ("Dinner", (18.5, 19))],
)
def test_a_meal_is_offered_at_its_time(title, hours, past):
    assistant = assistant_with('schedule.hours = "mon-fri 06:00-22:00"')
    assistant.learn_history(past, now=at(-3))
    assert first_hour(assistant, title=title) in hours


@pytest.mark.parametrize("title", ["Sync after lunch", "Pre-lunch walk", "Launch", "Lunchbox"])
def test_what_is_no_meal_is_ranked_like_any_meeting(title):
    assert ask(assistant_with(), title=title).ranking == ask(assistant_with()).ranking


def test_lunches_do_not_draw_other_meetings_into_lunchtime():
    assistant = assistant_with()
    assistant.learn_history(habit(12, title="Lunch") + habit(15)[::2], now=at(-3))
    assert first_hour(assistant, title="Budget") == 15
    assert first_hour(assistant, title="Lunch with Ana") == 12


def test_ones_own_lunchtime_beats_the_usual_one():
    assistant = assistant_with()
    assistant.learn_history(habit(14, title="Lunch") + habit(10), now=at(-3))
    assert first_hour(assistant, title="Lunch with Ana") == 14


@pytest.mark.parametrize(("apart", "touching"), [(1, True), (4, False)])
def test_a_calendar_shows_whether_its_owner_bunches_meetings(apart, touching):
    past = [
        meeting(day, 9 + (hour + turn * apart) % 8)
        for day, _, hour in varied_weeks(8, np.random.default_rng(0))
        for turn in (0, 1)
    ]
    assistant = assistant_with()
    assistant.learn_history(past, now=at(-3))
    assert touches(ask(assistant, calendar=BUSY).candidates[0]) == touching


@pytest.mark.parametrize("hour", [9, 12, 16])
def test_a_few_picks_teach_a_time(hour):
    assistant = assistant_with()
    teach(assistant, hour, range(4))
    assert first_hour(assistant, 4) == hour


def test_kinds_of_meeting_get_their_own_times():
    assistant = assistant_with()
    for week in range(0, 10, 2):
        teach(assistant, 9, [week], title=f"1:1 with person{week}")
        teach(assistant, 16, [week + 1], title=f"Review of topic{week}")
    assert first_hour(assistant, 10, title="1:1 with Zoe") <= 10
    assert first_hour(assistant, 10, title="Review of the budget") >= 15


def test_one_odd_pick_changes_nothing_and_three_change_the_taste():
    assistant = assistant_with()
    assistant.learn_history(habit(9), now=at(-3))
    teach(assistant, 9, range(15))
    teach(assistant, 16, [15])
    assert first_hour(assistant, 16) == 9
    teach(assistant, 9, range(16, 20))
    teach(assistant, 15, range(20, 23))
    assert first_hour(assistant, 23) == 15


@pytest.mark.parametrize("way", ["learn_history", "calendar", "both"])
@pytest.mark.parametrize("created", [None, at(-1), at(-400)])
def test_history_counts_however_it_is_given(way, created):
    assistant, past = assistant_with(), habit(12.5, created=created)
    if way != "calendar":
        assistant.learn_history(past, now=at(-3))
    assert first_hour(assistant, calendar=past * (way != "learn_history")) == 12.5


@pytest.mark.parametrize(
    ("config", "fields"), [("learning.history = false", {}), ("", {"booked": True})]
)
def test_history_that_must_not_count(config, fields):
    assistant, past = assistant_with(config), habit(12.5, **fields)
    assistant.learn_history(past, now=at(-3))
    assert ask(assistant, calendar=past).ranking == ask(assistant_with()).ranking


def test_planned_meetings_are_evidence_too():
    planned = [meeting(7 * week + day, 16) for week in (1, 2, 3) for day in range(4)]
    assistant = assistant_with()
    assistant.learn_history(planned, now=at(-3))
    assert first_hour(assistant) == 16


def test_a_calendar_filled_at_random_mostly_teaches_next_to_nothing():
    def scattered(rng):
        return [
            meeting(monday + cell // 16, 9 + cell % 16 / 2, 0.5)
            for monday in range(-84, 0, 7)
            for cell in rng.choice(5 * 16, 10, replace=False).tolist()
        ]

    def learned(events):
        assistant = assistant_with()
        assistant.learn_history(events, now=at(0))
        profile = assistant.profile(at(0))
        return np.linalg.norm(profile.learned - profile.usual)

    by_chance = [learned(scattered(np.random.default_rng(seed))) for seed in range(5)]
    assert np.median(by_chance) < learned(habit(15)) / 2


def test_meetings_that_start_five_past_teach_their_hour():
    assistant = assistant_with('schedule.step = "15m"')
    assistant.learn_history(habit(15 + 5 / 60), now=at(-3))
    assert first_hour(assistant) == 15


def test_own_meetings_outweigh_invitations():
    assistant = assistant_with()
    assistant.learn_history(habit(10, by_others=True) + habit(16)[::2], now=at(-3))
    assert first_hour(assistant) == 16


def test_history_knows_kinds_by_title_and_by_people():
    assistant = assistant_with()
    past = habit(9, people=("ana@example.org",)) + habit(16, title="Design review")
    assistant.learn_history(past, now=at(-3))
    assert first_hour(assistant, people=["ana@example.org"]) == 9
    assert first_hour(assistant, title="Review") == 16


def varied_weeks(weeks, rng):
    """For each working day, a title that no other has and an hour at random."""
    days = [-7 * (1 + week) + day for week in range(weeks) for day in range(5)]
    return [(day, f"client{-day}", rng.integers(9, 16).item()) for day in days]


def test_a_meeting_that_was_held_once_gets_that_slot_again_if_others_did():
    past = [
        meeting(day - 7 * again, hour, title=name)
        for day, name, hour in varied_weeks(16, np.random.default_rng(0))
        for again in (0, 1)
    ]
    assistant = assistant_with()
    assistant.learn_history([*past, meeting(-10, 16, title="Audit")], now=at(-3))
    assert ask(assistant, title="Audit").candidates[0].start == at(4, 16)


@pytest.fixture
def batcher():
    """Someone who puts the two meetings about a client one after the other."""
    assistant = assistant_with()
    past = [
        meeting(day, hour + turn, title=f"{name} {part}{-day}")
        for day, name, hour in varied_weeks(16, np.random.default_rng(0))
        for turn, part in enumerate(("call", "notes"))
    ]
    assistant.learn_history([*past, *CLIENTS], now=at(-3))
    return assistant


@pytest.mark.parametrize("client", CLIENTS)
def test_similar_meetings_are_put_together_for_one_who_does_that(batcher, client):
    first = ask(batcher, title=f"Visit {client.title}", calendar=CLIENTS).candidates[0]
    assert first.start == client.end or first.end == client.start


def test_a_meeting_is_not_drawn_to_one_of_the_same_name(batcher):
    def pull(title):
        proposal = ask(batcher, title=title, calendar=CLIENTS)
        keep(batcher, proposal, next(o for o in proposal.ranking if o.start == CLIENTS[2].end))
        profile = batcher.profile(at(0))
        column = [each.name for each in profile.features].index("close to a similar meeting")
        return profile.pairs.differences[-1, column]

    assert pull("Initech") == 0 < pull("Visit Initech")


def test_a_meeting_of_an_odd_length_ends_where_the_next_begins():
    busy = [meeting(day, 15.25, 0.25) for day in range(5)]
    assert first_hour(assistant_with(), wish="45m", calendar=busy) == 14.5


def test_odd_events_do_no_harm():
    odd = [meeting(-9, 10, 0), meeting(-20, 22, 60), meeting(-8, 10, -1), meeting(-9000, 10)]
    odd += [Event(at(-15), at(-14), all_day=True), meeting(-10, 9, title="\ud800 " * 999)]
    assistant = assistant_with()
    assistant.learn_history(habit(15) + odd * 2, now=at(-3))
    assert first_hour(assistant) == 15


def test_creation_times_count_only_where_they_can_be_true():
    imported = [meeting(day, 9, created=at(-50)) for day in range(6)]
    others = [meeting(0, 11, created=at(-2)), meeting(0, 13, created=at(5)), meeting(0, 15)]
    events = [*imported, *others, replace(others[-1], recurring=True)]
    made, dated = creation_order(events, rows_of(events, ZONE), ZONE)
    assert dated.nonzero()[0].tolist() == [6]
    assert made.argmin() == len(events) - 1


@pytest.mark.parametrize(
    ("stated", "holds"),
    [
        ('like = "afternoons"', lambda o: hour_of(o) >= 12),
        ('like = "Friday"', lambda o: o.start >= at(4)),
        ('dislike = ["before 11", "mon-wed"]', lambda o: hour_of(o) >= 11 and o.start > at(3)),
        ('like = "Back-to-back meetings"', touches),
        ('like = "gaps between meetings"', lambda o: not touches(o)),
        ('like = "no back to back"', lambda o: not touches(o)),
        ('like = "meeting-free days"', lambda o: o.start < at(4)),
        ('like = "few meetings on monday"', lambda o: o.start > at(1)),
    ],
)
def test_a_stated_taste_shows_at_once_even_against_the_history(stated, holds):
    assistant = assistant_with(f"[preferences]\n{stated}")
    assistant.learn_history(habit(10), now=at(-3))
    assert all(map(holds, ask(assistant, calendar=BUSY).candidates))


@pytest.mark.parametrize("taste", TASTES)
def test_liking_and_disliking_each_taste_differ(taste):
    liked, disliked = (
        ask(assistant_with(f'preferences.{key} = "{taste}"'), calendar=BUSY).ranking[0]
        for key in ("like", "dislike")
    )
    assert liked != disliked


def test_a_stated_taste_lasts_until_picks_speak_against_it():
    assistant = assistant_with('preferences.like = "afternoon"')
    for week in range(20):
        proposal = ask(assistant, week)
        keep(assistant, proposal, proposal.candidates[0])
    assert first_hour(assistant, 20) >= 12
    teach(assistant, 9, range(20, 25))
    assert first_hour(assistant, 25) == 9


@pytest.mark.parametrize(
    ("text", "fix"), [("back to bak", "did you mean 'back to back'"), ("mornign", "morning")]
)
def test_an_unreadable_taste_is_a_config_error(text, fix):
    with pytest.raises(ConfigError, match=f"preferences.dislike: cannot read '{text}'.*{fix}"):
        assistant_with(f'preferences.dislike = "{text}"')
