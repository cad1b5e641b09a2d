import re
from pathlib import Path
from zoneinfo import ZoneInfo

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pliantd.learning.paper.features import feature_changes
from pliantd.learning.paper.phrases import phrase_as_wish, read_phrase
from pliantd.scheduling import parse_times
from tests.paper.names import NAMES
from tests.paper.test_features import at


def test_each_of_the_297_features_is_reached_by_its_own_name():
    weights = np.array([read_phrase(name) for name in NAMES])
    assert weights.diagonal().tolist() == weights.max(axis=1).tolist() == [1] * 297
    assert len(np.unique(weights, axis=0)) == 297


@pytest.mark.parametrize(
    ("typed", "plain"),
    [
        ("Long  free-blocks on Fridays.", "long free blocks on friday"),
        ("I like to have long blocks of free time", "long free blocks"),
        ("fri:\u00a0big free stretches", "long free blocks on friday"),
        ("not too many Monday-morning meetings", "few meetings on monday mornings"),
        ("no small gaps between meetings", "no short free blocks"),
        ("lunch", "meetings at lunch"),
        ("keep lunchtime free", "no meetings at lunch"),
        ("meeting-free Wednesdays", "no meetings on wednesday"),
        ("I don’t want meetings on Friday", "no meetings on friday"),
        ("free friday afternoons", "no meetings on friday in the afternoon"),
        ("quick calls", "short meetings"),
        ("meetings Mon–Wed", "meetings on monday, tuesday or wednesday"),
        ("lots of medium-length meeting blocks", "many medium meeting blocks"),
        ("late PM", "meetings in the late afternoon"),
    ],
)
def test_a_phrase_as_people_type_it_means_the_same(typed, plain):
    assert read_phrase(typed).tolist() == read_phrase(plain).tolist()


@pytest.mark.parametrize(
    "text",
    [
        "",
        "meetings",
        "free",
        "long blocks",
        "long fre blocks",
        "gaps between meetings",
        "meetings on saturday",
        "meetings after lunch",
        "long free blocks in the morning",
        "meetings on monday, not friday",
        "meetings on monday morning and friday afternoon",
        "no meetings except friday",
        "long free blocks and short meetings",
    ],
)
def test_what_the_table_cannot_say_is_not_guessed(text):
    assert read_phrase(text) is None


@pytest.mark.parametrize(
    ("phrase", "better", "worse", "meetings"),
    [
        ("long free blocks on friday", at(3, 12), at(4, 12), []),
        ("long free blocks on friday", at(4, 12), at(4, 14), [at(4, 8, 240)]),
        ("few meetings on monday mornings", at(0, 14), at(0, 9), []),
        ("no meetings on friday", at(3, 9), at(4, 9), [at(4, 14)] + [at(1, 9)] * 9),
        ("no short free blocks", at(0, 13), at(0, 14), [at(0, 12)]),
        ("long meeting blocks", at(0, 11), at(0, 14), [at(0, 9, 120)]),
        ("meetings on tuesday afternoons", at(1, 14), at(2, 14), [at(0, 9)]),
    ],
)
def test_a_liked_phrase_favours_the_slot_that_its_writer_means(phrase, better, worse, meetings):
    scores = feature_changes([better, worse], meetings) @ read_phrase(phrase)
    assert scores[0] > scores[1]


@given(st.text() | st.lists(st.sampled_from(" ".join(NAMES).split()), max_size=6).map(" ".join))
def test_any_text_gives_weights_or_nothing(text):
    weights = read_phrase(text)
    assert weights is None or weights.any()


@pytest.mark.parametrize(
    ("phrase", "wish"),
    [
        ("few meetings on monday mornings", "not (monday 8-12)"),
        ("many meetings tue-wed in the afternoon", "(tue or wed) 12:00-17:00"),
        ("keep lunch and late afternoons free", "not 12:00-13:00 and not 15:00-17:00"),
        ("free fridays", "not friday"),
    ],
)
def test_a_phrase_about_times_is_also_a_wish(phrase, wish):
    starts = np.arange(0, 7 * 86400, 1800.0)
    read, meant = (
        parse_times(text).mask(starts, starts + 3600, ZoneInfo("UTC"))
        for text in (phrase_as_wish(phrase), wish)
    )
    assert read.tolist() == meant.tolist()


@pytest.mark.parametrize("phrase", ["some meetings on monday", "long free blocks on friday", "no"])
def test_other_phrases_are_no_wish(phrase):
    assert phrase_as_wish(phrase) is None


def test_the_examples_in_the_manual_are_phrases():
    manual = (Path(__file__).parents[2] / "docs" / "paper.md").read_text(encoding="utf-8")
    examples = re.findall("`(.+?)`", manual[manual.index("| About") : manual.index("| Word")])
    assert examples
    assert [text for text in examples if read_phrase(text) is None] == []
