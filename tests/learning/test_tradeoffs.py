import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pliantd import Choice, Option, Request
from pliantd.learning.tradeoffs import fit_tradeoffs
from pliantd.model import CRITERIA, Relaxation
from tests.learning.helpers import ask, assistant_with, at, keep, meeting


def full_week(week, rng):
    """Each day has one gap, too short for an hour and a half."""
    for day in range(7 * week, 7 * week + 5):
        gap, length = rng.integers(10, 15).item(), rng.choice([0.75, 1, 1.25]).item()
        yield meeting(day, 9, gap - 9)
        yield meeting(day, gap + length, 17 - gap - length)


def gives_up(option):
    return [relaxation.criterion for relaxation in option.relaxed]


def option_with(utilities):
    losses = (Relaxation(c, "", "", u) for c, u in zip(CRITERIA, utilities, strict=True) if u < 1)
    return Option(at(0, 9), at(0, 10), relaxed=tuple(losses))


@pytest.mark.parametrize("importance", [["length", "window"], ["window", "length"]])
def test_importance_says_what_is_given_up_first(importance):
    order = [importance[0], "overlap", "participants", "others", "location", importance[1]]
    assistant = assistant_with(f"preferences.importance = {order}")
    proposal = ask(assistant, wish="90m", calendar=[*full_week(0, np.random.default_rng(0))])
    assert gives_up(proposal.candidates[0]) == importance[1:]


@pytest.mark.parametrize("given_up", ["length", "window"])
@pytest.mark.parametrize("importance", [[], ["length"], ["window"]])
def test_opposite_trade_offs_are_learned_within_ten_picks(given_up, importance):
    assistant, rng = (
        assistant_with(f"preferences.importance = {importance}"),
        np.random.default_rng(1),
    )
    firsts = []
    for week in range(0, 39, 3):
        proposal = ask(assistant, week, "90m", calendar=[*full_week(week, rng)])
        firsts.append(gives_up(proposal.candidates[0]))
        keep(assistant, proposal, next(o for o in proposal.candidates if gives_up(o) == [given_up]))
    assert firsts[6:] == [[given_up]] * 7


def test_an_exact_slot_stays_above_every_relaxation():
    busy = [meeting(0, 9, 3), meeting(0, 13, 4), *(meeting(day, 9, 8) for day in range(1, 5))]
    proposal = ask(assistant_with('preferences.dislike = "11:00-14:00"'), calendar=busy)
    assert [bool(each.relaxed) for each in proposal.candidates] == [False, True, True, True, True]
    assert [each.start for each in proposal.ranking] == [at(0, 12)]


UTILITIES = st.lists(st.sampled_from([0, 0.3, 0.9, 1]), min_size=6, max_size=6)


@given(st.lists(st.tuples(UTILITIES, UTILITIES), max_size=8), UTILITIES, UTILITIES)
def test_whatever_was_picked_giving_up_more_never_scores_higher(picks, one, other):
    request = Request("", at(0))
    choices = [
        Choice("", at(0), request, at(0), option_with(picked), (option_with(rejected),), 1, ())
        for picked, rejected in picks
    ]
    tradeoffs = fit_tradeoffs(CRITERIA, choices)
    worse, better, exact = tradeoffs.values(
        [option_with(each) for each in (np.minimum(one, other), one, [1] * 6)]
    )
    assert worse <= better + 1e-12
    assert exact == pytest.approx(1) == sum(tradeoffs.importance.values())
