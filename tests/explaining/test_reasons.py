import json
import re
from dataclasses import asdict, replace
from datetime import UTC, timedelta
from typing import get_args

import numpy as np
import pytest

from pliantd.config import Selection
from pliantd.explaining.questions import Contender, why, why_above
from pliantd.explaining.topics import TOPIC_OF_CONCEPT, Split
from pliantd.model import Event
from tests.explaining.people import NOW, afternoons, assistant, at, meeting, teach

WEEK = [meeting(0, 10), meeting(1, 9, 3), meeting(3, 14, 2), meeting(4, 11)]
LEARNERS = ["default", "pliant-2005"]


def candidates(learner, wish="1h next week", calendar=(), **more):
    return learner.propose("Review", wish, calendar=calendar, now=NOW, **more).candidates


def concluded(option, rule):
    return Contender("", option).concluded(rule)


@pytest.fixture(scope="module")
def taught():
    return teach(assistant(), afternoons)


@pytest.mark.parametrize("learner", LEARNERS)
@pytest.mark.parametrize("calendar", [[], WEEK])
def test_with_no_evidence_it_says_so_and_claims_nothing(learner, calendar):
    for option in candidates(assistant(f'[learning]\nlearner = "{learner}"'), calendar=calendar):
        assert re.search("I have no picks to go by yet|exploring that too", option.explanation)
        assert not re.search("told me|picked|calendar|your picks", option.explanation)


@pytest.mark.parametrize("learner", LEARNERS)
def test_a_stated_like_is_quoted_only_for_times_that_follow_it(learner):
    config = f'[learning]\nlearner = "{learner}"\n[preferences]\nlike = ["tue 14:00-16:00"]'
    options = candidates(assistant(config))
    inside = [at(1, 14) <= option.start and option.end <= at(1, 16) for option in options]
    assert any(inside)
    for option, follows in zip(options, inside, strict=True):
        assert follows == ('You told me you like "tue 14:00-16:00"' in option.explanation)
        assert follows == (option.justification.strategy == "as-you-told-me")


def test_picks_are_counted_on_the_users_clock_whatever_zone_they_were_stored_in(taught):
    def in_utc(span):
        return replace(span, start=span.start.astimezone(UTC), end=span.end.astimezone(UTC))

    other = assistant()
    other.learn(replace(choice, picked=in_utc(choice.picked)) for choice in taught.choices)
    texts = [option.explanation for option in candidates(other)]
    assert texts == [option.explanation for option in candidates(taught)]
    assert re.search(r"ou picked .* in \d+ of your last 12 choices", texts[0])


def test_the_calendar_is_counted_without_series_days_off_or_titles():
    past = [meeting(-day, 15) for day in range(4, 60) if -day % 7 < 5]
    series = [meeting(-day, 9, recurring=True) for day in range(4, 60)]
    events = [*past, *series, meeting(-6, 0, 24, all_day=True)]
    learner = assistant()
    learner.learn_history(events, now=NOW)
    first, *_ = options = candidates(learner, calendar=events)
    assert "Your calendar shows that 30 of your last 30 one-off meetings" in first.explanation
    assert "merger" not in json.dumps([asdict(option) for option in options], default=str)


def test_it_says_when_picks_contradict_what_was_stated():
    learner = teach(assistant('[preferences]\nlike = ["mornings"]'), afternoons, picks=16)
    first = candidates(learner)[0]
    assert afternoons(first.start)
    assert 'You told me you like "mornings", but your picks say otherwise.' in first.explanation
    assert concluded(first, "hasInitialRank")[0]["rank"] > 1


def test_a_like_that_picks_follow_is_not_called_contradicted():
    learner = teach(assistant('[preferences]\nlike = ["afternoons"]'), afternoons)
    assert not any("otherwise" in option.explanation for option in candidates(learner))


def test_a_relaxation_says_what_it_gives_up(taught):
    options = candidates(taught, "1h on 2030-03-04", [meeting(0, 9, 7.25)])
    assert options
    for option in options:
        assert option.explanation.startswith("Nothing fits exactly, so ")
        assert all(given.detail in option.explanation for given in option.relaxed)


def test_the_only_free_time_is_called_that(taught):
    first, second, *_ = candidates(taught, "1h on 2030-03-04", [meeting(0, 10, 7)])
    assert first.explanation == "This is the only free time that fits."
    assert second.explanation.startswith("I ran out of times that fit exactly")


def test_a_soft_wish_is_given_as_the_reason(taught):
    first = candidates(taught, "1h next week preferably morning")[0]
    assert 'wished for "1h next week preferably morning"' in first.explanation


def test_a_series_that_wins_by_its_clashes_says_so(taught):
    busy = [meeting(day, 9, 8) for day in (7, 8, 9, 10)]
    first = candidates(taught, "1h next week, every week 3 times", busy)[0]
    assert first.start.weekday() == 4
    assert "free on every date" in first.explanation


@pytest.mark.parametrize("selection", get_args(Selection))
@pytest.mark.parametrize("learner", LEARNERS)
def test_every_scheme_gets_short_different_reasons(taught, learner, selection):
    other = assistant(f'[learning]\nlearner = "{learner}"\nselection = "{selection}"')
    other.learn(taught.choices[:6])
    options = candidates(other, calendar=WEEK, count=8)
    assert len({option.explanation for option in options}) == 8
    for option in options:
        exploring = concluded(option, "wasShown") == [{"scheme": selection, "role": "exploring"}]
        assert exploring == ("exploring" in option.explanation)
        assert exploring == (option.justification.strategy == "exploring")
        assert 1 <= sum(map(option.explanation.count, ".?")) <= 2


@pytest.mark.parametrize("learner", LEARNERS)
def test_every_feature_has_a_topic_and_the_sources_add_up(taught, learner):
    other = assistant(f'[learning]\nlearner = "{learner}"\n[preferences]\ndislike = ["friday"]')
    other.learn_history([meeting(-day, 10) for day in range(4, 30)], now=NOW)
    other.learn(taught.choices)
    profile = other.profile(NOW)
    assert {feature.concept for feature in profile.features} <= TOPIC_OF_CONCEPT.keys()
    assert np.allclose(Split.of(profile, saw_calendar=True).by_source.sum(axis=0), profile.weights)


def test_the_justification_holds_the_papers_rules_as_plain_json(taught):
    option = candidates(taught, calendar=WEEK)[0]
    steps = json.loads(json.dumps(asdict(option.justification), allow_nan=False))["inferences"]
    rules = [step["rule"] for step in steps]
    for number, step in enumerate(steps):
        assert set(step["antecedents"]) <= set(rules[:number])
    keys = [choice.key for choice in taught.choices]
    assert concluded(option, "learnedSource")[0]["choices"] == keys
    assert set(concluded(option, "hasSupportVectors")[0]["by_choice"]) <= set(keys)
    support, others = (concluded(option, f"hasClose{r}") for r in ("SupportVector", "DataPoint"))
    assert 1 <= len(support) <= 5 and all(point["margin"] <= 1 for point in support)
    assert len(others) <= 5 and all(point["margin"] >= 1 for point in others)
    amounts = [part["amount"] for part in concluded(option, "hasContributions")[0].values()]
    assert sum(amounts) == pytest.approx(concluded(option, "hasMargin")[0]["margin"], abs=0.01)


def test_two_options_are_compared_the_same_whichever_is_named_first(taught):
    options = candidates(taught, "1h on 2030-03-04", count=8)
    best, worst = Contender("number 1", options[0]), Contender("number 8", options[-1])
    answer = why_above(worst, best)
    assert answer == why_above(best, worst)
    assert answer[:2] == ["Number 1 ranks above number 8.", "For number 1:"]
    assert "Against it:" in why(worst)


def test_an_exact_option_is_above_a_relaxed_one_for_that_reason(taught):
    first, second, *_ = candidates(taught, "1h on 2030-03-04", [meeting(0, 10, 7)])
    assert (
        "meets your request exactly" in why_above(Contender("a", first), Contender("b", second))[1]
    )


def test_an_option_from_another_store_is_not_explained_by_guessing(taught):
    option = candidates(taught)[0]
    adopted = Contender("b", replace(option, justification=None))
    assert "did not rank" in why(adopted)[0]
    assert "did not rank" in why_above(Contender("a", option), adopted)[0]


def test_free_time_that_is_promised_is_free():
    """Travel and time away are no meetings, and they are not free either."""
    busy = [meeting(0, 16, travel=timedelta(hours=1)), Event(at(1, 14), at(3, 11))]
    learner = assistant('[preferences]\nlike = ["focus time"]')
    promises = 0
    for option in candidates(learner, "30m 2030-03-04..2030-03-07", busy, count=25):
        standing = Contender("", option).on("free time")["standing"]
        if kept := re.search(r"from (\d+):(\d+) to (\d+):(\d+)", standing):
            a, b, c, d = map(int, kept.groups())
            start, end = (
                option.start.replace(hour=a, minute=b),
                option.start.replace(hour=c, minute=d),
            )
            assert not any(e.start - e.travel < end and start < e.end for e in busy)
            promises += 1
    assert promises


def test_the_longest_of_a_range_is_said_to_be_that():
    assert "gives you the full 2 h" in candidates(assistant(), "30-120m next week")[0].explanation


def test_a_double_booking_has_no_break_and_no_day_to_itself():
    learner = assistant("[preferences]\nallow_overlap = true")
    options = candidates(learner, "1h on 2030-03-04", [meeting(0, 9, 8)])
    overlapping = [option for option in options if option.overlapped]
    assert overlapping
    for option in overlapping:
        assert not re.search("to itself|away from|a gap|free from", str(option))


def test_a_taste_for_soon_is_not_taken_for_a_taste_for_today():
    """It is Friday, the user has never picked one, and always picks the soonest afternoon."""
    learner = teach(assistant('[preferences]\ndislike = ["friday"]'), afternoons, picks=7)
    assert not any("otherwise" in option.explanation for option in candidates(learner, "asap"))


def test_a_stated_taste_that_names_no_time_can_be_contradicted_too():
    learner = assistant('[preferences]\ndislike = ["back to back"]')
    ends = {event.end for event in WEEK}
    for number in range(15):
        proposal = learner.propose("Review", "1h next week", calendar=WEEK, now=NOW)
        picked = [option for option in proposal.ranking if option.start in ends][number % 4]
        learner.learn_choice(proposal, picked.start, picked.end, now=NOW, key=str(number))
    first = candidates(learner, calendar=WEEK)[0]
    assert 'you dislike "back to back", but your picks say otherwise' in first.explanation
