import subprocess
import sys
from dataclasses import replace
from datetime import UTC, datetime
from itertools import combinations
from pathlib import Path
from typing import get_args

import pytest

from pliantd import Event, Span
from pliantd.config import Selection
from tests.learning.helpers import ask, assistant_with, at, habit, hour_of, keep, meeting, teach


def times(options):
    return [option.instants for option in options]


def overlap(options):
    return any(one.overlaps(other) for one, other in combinations(options, 2))


@pytest.mark.parametrize("learner", ["default", "pliant-2005"])
@pytest.mark.parametrize("selection", get_args(Selection))
def test_every_scheme_works_with_either_learner(learner, selection):
    assistant = assistant_with(f'[learning]\nlearner = "{learner}"\nselection = "{selection}"')
    for week in range(2):
        proposal = ask(assistant, week)
        ranks = [times(proposal.ranking).index(each) for each in times(proposal.candidates)]
        assert len(ranks) == 5
        assert ranks == sorted(ranks)
        assert ranks[0] == 0 or "best" not in selection
        assert not overlap(proposal.candidates)
        assert ask(assistant, week) == proposal
        keep(assistant, proposal, proposal.candidates[-1])


def test_candidates_leave_room_for_each_other():
    busy = [meeting(0, 15, 2)]
    proposal = ask(assistant_with('preferences.like = "at 10am"'), wish="1h mon", calendar=busy)
    assert [each.relaxed for each in proposal.candidates] == [()] * 5


def test_avoided_times_are_used_last_and_excluded_ones_never():
    avoid, exclude = [Span(at(0, 9), at(0, 14))], [Span(at(0, 16), at(0, 17))]
    proposal = ask(assistant_with(), wish="1h mon", avoid=avoid, exclude=exclude, count=3)
    assert sorted(map(hour_of, proposal.candidates))[1:] == [14, 15]
    assert 16 in map(hour_of, proposal.ranking)


def test_no_room_at_all_names_the_obstacle():
    proposal = ask(assistant_with(), calendar=[Event(at(-30), at(60), all_day=True)])
    assert (proposal.ranking, proposal.candidates) == ((), ())
    assert proposal.obstacle


@pytest.mark.parametrize(
    ("wish", "wanted"),
    [("1h preferably morning", lambda o: hour_of(o) < 12), ("1h asap", lambda o: o.start < at(1))],
)
def test_a_soft_wish_beats_a_strong_taste(wish, wanted):
    assistant = assistant_with('preferences.like = "thu or fri after 3pm"')
    teach(assistant, 16, range(-5, 0))
    assert all(map(wanted, ask(assistant, wish=wish).candidates))


def test_picks_that_follow_a_soft_wish_teach_no_taste():
    assistant = assistant_with()
    proposal = ask(assistant, wish="1h asap")
    keep(assistant, proposal, min(proposal.candidates, key=lambda option: option.start))
    assert assistant.profile(at(0)).pairs.keys == ()


def test_series_rank_by_fewest_clashes():
    busy = [meeting(7 * week + day, 9, 3) for week in (2, 3) for day in range(5)]
    assistant = assistant_with('preferences.like = "morning"')
    proposal = assistant.propose("1:1", "1h every week 6 times", calendar=busy, now=at(0))
    clashes = [len(option.series.clashes) for option in proposal.ranking]
    assert clashes == sorted(clashes)
    assert (clashes[-1], {each.series.clashes for each in proposal.candidates}) == (2, {()})


def test_a_range_of_lengths_starts_long_and_follows_picks():
    assistant = assistant_with()
    assert ask(assistant, wish="30-90m").candidates[0].length.seconds == 90 * 60
    for week in range(4):
        proposal = ask(assistant, week, "30-90m")
        keep(assistant, proposal, next(o for o in proposal.ranking if o.length.seconds == 1800))
    assert ask(assistant, 4, "30-90m").candidates[0].length.seconds == 1800


def test_a_choice_records_facts_but_no_text():
    assistant = assistant_with()
    busy = [meeting(0, 9, title="Secret", people=("kim@example.org",), uid="u"), meeting(-40, 9)]
    proposal = ask(assistant, calendar=busy)
    assert proposal.calendar == (meeting(0, 9),)
    choice = keep(assistant, replace(proposal, calendar=tuple(busy)), proposal.candidates[2])
    assert (choice.shown_rank, len(choice.rejected)) == (3, 4)
    assert choice.calendar == (meeting(0, 9),)


def test_a_time_of_ones_own_beats_all_shown_and_its_key_corrects_an_earlier_pick():
    assistant = assistant_with()
    proposal = ask(assistant)
    key = keep(assistant, proposal, proposal.candidates[0]).key
    start, end = at(19, 20.25).astimezone(UTC), at(19, 21).astimezone(UTC)
    choice = assistant.learn_choice(replace(proposal, ranking=()), start, end, now=at(0), key=key)
    assert (choice.shown_rank, len(choice.rejected), choice.picked.start) == (None, 5, start)
    assert assistant.choices == (choice,)


def test_the_same_pick_made_again_is_another_lesson():
    assistant = assistant_with()
    teach(assistant, 12, [0, 0, 0, 0])
    assert len(assistant.choices) == 4
    assert hour_of(ask(assistant).ranking[0]) == 12


def test_the_profile_depends_on_the_evidence_and_not_on_its_order():
    one, other = assistant_with(), assistant_with()
    one.learn_history(habit(11, weeks=3), now=at(-3))
    teach(one, 15, range(4))
    other.learn(reversed(one.choices))
    other.learn_history(reversed(habit(11, weeks=3)), now=at(-3))
    assert ask(other, 4) == ask(one, 4)
    other.learn([])
    other.learn_history([], now=at(0))
    assert ask(other, 4) == ask(assistant_with(), 4)


def test_bad_arguments_are_named():
    assistant = assistant_with()
    with pytest.raises(ValueError, match="time zone"):
        assistant.propose("Chat", now=datetime(2027, 3, 1))  # noqa: DTZ001
    with pytest.raises(ValueError, match="end after it starts"):
        assistant.learn_choice(ask(assistant), at(0, 10), at(0, 9), now=at(0))


def test_the_default_learner_imports_neither_scikit_learn_nor_scipy():
    script = """
import sys
from tests.learning.helpers import *
assistant = assistant_with('preferences.like = "long free blocks on friday"')
assistant.learn_history(habit(10), now=at(0))
teach(assistant, 14, range(2))
print({"sklearn", "scipy"} & set(sys.modules))
"""
    root = Path(__file__).parents[2]
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, cwd=root)
    assert done.stdout == "set()\n", done.stderr
