"""Whether the profile names a taste that was planted in a simulated person."""

import calendar
import re
from dataclasses import replace
from itertools import islice

import numpy as np

from pliantd.evaluation.faithfulness import Scores, live, make_assistant
from pliantd.evaluation.people import KINDS, TASTES, Person
from pliantd.evaluation.simulation import Life
from pliantd.explaining.report import Report, make_report

PLANTED = ("time", "days", "neighbours", "load", "focus", "sooner", "lunch", "round")
PICKS = 15
_OTHER_TASTES = 0.15  # what is left of them
_HOURS = {
    "mornings": (9, 12),
    "afternoons": (12, 17),
    "early mornings": (9, 10),
    "late mornings": (10, 12),
    "early afternoons": (12, 14),
    "mid-afternoons": (14, 16),
    "late afternoons": (16, 17),
}
_WORDS = {
    "focus": ("times that (fill a short gap|keep a long)", "times in the middle"),
    "sooner": ("dates within", "dates over|a few days"),
    "round": ("starts on the hour", "starts at half past"),
}


def check_planted(scores: Scores, seed: int) -> None:
    """One person with no past in their calendar, and one taste that outweighs their others."""
    rng, taste = np.random.default_rng(seed), PLANTED[seed % len(PLANTED)]
    person = Person.random(rng)
    strengths = np.where(np.array(TASTES) == taste, 1, _OTHER_TASTES * person.strengths)
    person = replace(person, strengths=strengths)
    if taste == "load":  # a limit that the calendar never reaches would never show
        person = replace(person, most_cells=min(person.most_cells, KINDS[0][1]))
    if taste == "days":
        one_day = np.arange(7)[:, None] == [rng.integers(5)] * 2
        person = replace(person, half_days=one_day * rng.choice([-1.0, 1.0]))
    report = _report_on(person, seed)
    liked, disliked = _right_words(taste, person)
    named = _says(report, liked, disliked)
    scores.note("planted taste is named", named)
    scores.note(f"planted taste is named: {taste}", named)
    scores.note("its opposite is not", not _says(report, disliked, liked))
    firm = ([t for t in tastes if t.sure] for tastes in (report.likes, report.dislikes))
    sure = replace(report, likes=next(firm), dislikes=next(firm))
    scores.note('it is named without "perhaps"', _says(sure, liked, disliked))


def check_tasteless(scores: Scores, seed: int) -> None:
    """The control: someone who takes any of the suggestions, at random."""
    person = replace(Person.random(np.random.default_rng(seed)), noise=1e6, patience=np.inf)
    report = _report_on(person, seed)
    tastes = [*report.likes, *report.dislikes]
    scores.note("a random picker gets no taste", not tastes)
    scores.note('a random picker gets none without "perhaps"', not any(t.sure for t in tastes))


def _report_on(person: Person, seed: int) -> Report:
    sessions = islice(Life(seed).sessions(history=False), PICKS)
    assistant = make_assistant("default", "best-set")
    *_, (last, _) = live(assistant, [replace(each, person=person) for each in sessions], seed)
    learned = assistant.profile(last.now), assistant.tradeoffs(last.now)
    return make_report(assistant.explainer, *learned, assistant.past, last.now)


def _says(report: Report, liked: str, disliked: str) -> bool:
    pairs = ((liked, report.likes), (disliked, report.dislikes))
    return any(re.match(words, taste.words) for words, tastes in pairs for taste in tastes)


def _right_words(taste: str, person: Person) -> tuple[str, str]:
    """Patterns for the likes, and for the dislikes, that would name it."""
    if taste == "time":
        hour = max(person.favourite, person.not_before)
        near = [part for part, (a, b) in _HOURS.items() if a - 0.75 <= hour <= b + 0.25]
        return "|".join(near), "|".join(_HOURS.keys() - near)
    if taste == "days":
        day = int(np.abs(person.half_days[:, 0]).argmax())
        pair, positive = (f"{calendar.day_name[day]}s", "$^"), person.half_days[day, 0] > 0
    elif taste == "neighbours":
        pair, positive = ("meetings back to back", "breaks"), person.likes_back_to_back
    elif taste == "load":
        pair = "light days|days with no other|days that are not full", "busy days|days that already"
        positive = person.most_cells > 0
    elif taste == "lunch":
        during = "late mornings" if person.lunch < 48 else "early afternoons"
        pair, positive = ("times clear of", f"meetings over lunch|{during}"), True
    else:
        pair, positive = _WORDS[taste], True
    return pair if positive else (pair[1], pair[0])
