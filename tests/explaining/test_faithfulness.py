import pytest

from pliantd.evaluation.claims import Seen, has, recount, topics_in
from pliantd.evaluation.faithfulness import Scores, check_life, make_assistant
from pliantd.evaluation.planted import check_planted
from pliantd.evaluation.simulation import Life
from pliantd.explaining.facts import Facts, Setting
from pliantd.explaining.topics import Topic
from pliantd.explaining.traits import particulars, traits_for
from tests.explaining.people import NOW, afternoons, assistant, meeting, teach


@pytest.mark.parametrize(
    ("learner", "selection", "seeds"),
    [("default", "best-set", (0, 1, 2)), ("pliant-2005", "max-diversity+best", (3,))],
)
def test_reasons_are_true_of_simulated_people(learner, selection, seeds):
    scores = Scores()
    for seed in seeds:
        check_life(scores, seed, learner, selection, requests=8)
    assert scores.share("reason is in the top three") >= 0.95
    for check in (
        "count is exact",
        "exploring is labelled rightly",
        "all reasons differ",
        "names no event",
        "has one or two sentences",
    ):
        assert scores.share(check) == 1, check


def test_planted_tastes_are_named():
    scores = Scores()
    for seed in range(8):
        check_planted(scores, seed)
    assert scores.passed["planted taste is named"] >= 6
    assert scores.share("its opposite is not") == 1


def test_every_trait_means_what_its_words_say():
    session, learner = next(Life(5).sessions(history=True)), make_assistant("default", "best-n")
    events, now = session.calendar, session.now
    slots = learner.propose("", "45m", calendar=events, now=now).ranking
    week = learner.explainer.week(now)
    facts = Facts.of([Setting(slots, events, now)], learner.settings.timezone, week)
    for trait in traits_for([600], 45):
        if trait.topic == Topic.LENGTH:
            continue  # never counted
        holds = trait.holds(facts)
        for words in filter(None, (trait.one, trait.past)):
            assert holds.tolist() == [has(words, Seen(slot, events, now)) for slot in slots], words
        topic = Topic.TIME_OF_DAY if trait.topic == Topic.KIND_OF_MEETING else trait.topic
        clauses = [trait.clause.format_map(particulars(facts, row)) for row in holds.nonzero()[0]]
        assert topics_in(trait.one) == topics_in(trait.many) == [topic], trait.one
        for clause in clauses:
            assert topics_in(clause) == [trait.topic], clause


@pytest.mark.parametrize(
    ("claim", "true"),
    [
        ("an afternoon in 3 of your last 3", True),
        ("an afternoon in 2 of your last 3", False),
        ("an afternoon in 3 of your last 4", False),
        ("a morning in 0 of your last 3", False),  # exact, but not about this option
    ],
)
def test_the_check_catches_a_false_count(claim, true):
    choices = teach(assistant(), afternoons, picks=3).choices
    option = Seen(meeting(0, 15), [], NOW)
    assert list(recount(f"You picked {claim} choices.", option, "", choices)) == [true]
