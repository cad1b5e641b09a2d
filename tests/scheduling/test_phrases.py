import re
from itertools import product
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pliantd.errors import WishError
from pliantd.model import Request
from pliantd.scheduling import parse_times, read_directives
from pliantd.scheduling.wishes.vocabulary import PLAIN_FORMS
from tests.scheduling.meanings import BATCHES, NOW, SCHEDULER, phrases, verdict

BEYOND_THE_GRAMMAR = {
    "9am in New York",
    "two thirty",
    "8-9am america/new york",
    "50min, 2027-01-18..22",
    "Tuesday would be ideal, but any day is fine",
    "A two-hour workshop next month",
}


def understand(wish):
    return SCHEDULER.understand(Request("Review", NOW, wish))


@pytest.mark.parametrize("batch", BATCHES, ids=lambda batch: batch.stem)
def test_phrases_mean_what_they_say(batch):
    verdicts = {wish: verdict(wish, meaning) for wish, meaning in phrases(batch)}
    expected = {wish: "refused" if wish in BEYOND_THE_GRAMMAR else "right" for wish in verdicts}
    assert {wish: found for wish, found in verdicts.items() if found[0] != expected[wish]} == {}


def documented():
    page = (Path(__file__).parents[2] / "docs" / "wishes.md").read_text(encoding="utf-8")
    examples = page.partition("## Examples")[2].partition("\n## ")[0]
    rows = re.findall(r"(?m)^\| (`.+`) \| (.+) \|$", examples)
    return [(wish, said) for wishes, said in rows for wish in re.findall("`(.+?)`", wishes)]


def test_the_manual_shows_what_is_understood():
    def answer(wish):
        try:
            return understand(wish).understood
        except WishError as error:
            return f"Refused: {error}"

    rows = documented()
    assert len(rows) > 40
    assert [(wish, answer(wish)) for wish, _ in rows] == rows


def test_an_offset_is_said_back_with_the_sign_that_was_typed():
    assert understand("3pm GMT+1").understood.endswith("at 15:00 (UTC+1)")


LENGTHS = {"45m": "45m", "1h30": "90m", "1 hour": "60m", "60-90m": "60m,90m", "half an hour": "30m"}
DAYS = {
    "next week": "d11-15",
    "jan 12-15": "d12-15",
    "12 March": "d3.12",
    "jan 12": "d12",
    "week of jan 18": "d18-22",
    "2027-01-11..2027-01-15": "d11-15",
    "in the next 3 days": "d6-8",
    "after jan 12": "d13-26",
    "by friday": "d6-8",
    "next friday": "d15",
    "tue or thu": "d7,12,14,19",
    "mon-wed": "d6,11-13,18,19",
}
TIMES = {
    "morning": "t9-12",
    "after 2pm": "t14-17",
    "before 11": "t9-11",
    "14:00-16:00": "t14-16",
    "10-12": "t10-12",
    "between 2 and 4pm": "t14-16",
    "at 3pm": "@15",
    "at 3": "@15",
    "not morning": "t12-17",
}


@pytest.mark.parametrize(
    "order",
    ["{0} {1} {2}", "{2} {0} {1}", "{1} {2} {0}", "{2} {1} {0}", "{0}, {2}, {1}", "{1}, {0}, {2}"],
)
def test_parts_combine_in_any_order(order):
    wrong = {}
    for length, days, time in list(product(LENGTHS, DAYS, TIMES))[::2]:
        wish = order.format(length, days, time)
        found, said = verdict(wish, f"{LENGTHS[length]} {DAYS[days]} {TIMES[time]}")
        if found != "right" and "put a comma between" not in said:
            wrong[wish] = said
    assert wrong == {}


@pytest.mark.parametrize(
    ("wish", "word", "advice"),
    [
        ("45m next wek", "wek", 'did you mean "week"'),
        ("Tuesdy afternoon", "Tuesdy", 'did you mean "tuesday"'),
        ("1h 3/4", "3/4", "name the month"),
        ("next week 45", "45", '"45m"'),
        ("friday at 7", "7", "am or pm"),
        ("1h Feb 30", "Feb 30", "not a date"),
        ("1h mid February", "mid February", "give its dates"),
        ("3pm London", "London", '"London time"'),
        ("9-11am New York, tue", "New York", '"New York time"'),
        ("tue 9h30", "9h30", '"9 hours 30 min" or "at 09:30"'),
        ("at 9:75", "9:75", "not a time"),
    ],
)
def test_a_refusal_names_the_word_and_a_fix(wish, word, advice):
    with pytest.raises(WishError, match=advice) as refusal:
        understand(wish)
    assert refusal.value.word == word


@pytest.mark.parametrize(
    ("wish", "limit"),
    [
        ("tue or " * 100_000 + "wed", "500 characters"),
        ("(" * 9 + "tue" + ")" * 9, "8 deep"),
        (
            "(mon or tue or wed) (9am or 10am or 11am) (1h or 2h) "
            "(jan 11 or 12 or 13 or 14 or 15 or 18)",
            "100 alt",
        ),
        ("by 2029-01-01", "366 days"),
        ("weekly 9999 times", "3 years"),
        ("30m-8 hours by 2027-12-31", "250,000 slots"),
        ("30m-8 hours daily until 2029-06-30", "3,000,000 meetings"),
    ],
    ids=lambda value: value[:20],
)
def test_limits(wish, limit):
    with pytest.raises(WishError, match=limit):
        understand(wish)


FIGURES = "0 1 2 7 9 12 14 24 31 45 2027 1.5 0/0 1/2 9:30 24:00 1h30 12th 2027-03-28 9999-12-31 utc"
WORDS = st.sampled_from(sorted(set(PLAIN_FORMS.values()) - {""})) | st.sampled_from(FIGURES.split())


@settings(max_examples=600)
@given(st.lists(WORDS, max_size=6).map(" ".join) | st.text(max_size=30))
def test_any_text_gives_a_result_or_one_line(text):
    for read in (understand, parse_times, lambda text: read_directives(f"A [{text}]", text)):
        try:
            read(text)
        except WishError as error:
            assert str(error).isprintable()
