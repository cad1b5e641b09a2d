"""Whether explanations are true, checked from their text alone on simulated people."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import timedelta
from itertools import islice

import numpy as np

from pliantd.assistant import Assistant
from pliantd.evaluation.claims import Seen, recount, topics_in
from pliantd.evaluation.simulation import Life, Session
from pliantd.explaining.topics import TOPIC_OF_CONCEPT, Topic
from pliantd.learning.learner import Situation
from pliantd.model import Proposal


@dataclass
class Scores:
    """For each check, how often it passed and how often it was made."""

    passed: Counter[str] = field(default_factory=Counter)
    made: Counter[str] = field(default_factory=Counter)

    def note(self, check: str, passed: bool) -> None:
        self.passed[check] += passed
        self.made[check] += 1

    def share(self, check: str) -> float:
        return self.passed[check] / self.made[check]


def make_assistant(learner: str, selection: str, preferences: str = "") -> Assistant:
    learning = f'learner = "{learner}"\nselection = "{selection}"'
    return Assistant.from_toml(
        f'timezone = "UTC"\n[learning]\n{learning}\n[preferences]\n{preferences}'
    )


def live(
    assistant: Assistant, sessions: list[Session], seed: int
) -> Iterator[tuple[Session, Proposal]]:
    """Each request with its proposal. The person picks when the next is asked for."""
    rng = np.random.default_rng(seed)
    for session in sessions:
        proposal = _propose(assistant, session)
        yield session, proposal
        rows = {option.start: row for row, option in enumerate(proposal.ranking)}
        shown = [rows[each.start] for each in proposal.candidates if not each.relaxed]
        if shown:
            row = session.person.pick(session.utilities(proposal), np.array(shown), rng)
            picked, now = proposal.ranking[row], session.now + timedelta(minutes=5)
            assistant.learn_choice(proposal, picked.start, picked.end, now=now)


def check_life(scores: Scores, seed: int, learner: str, selection: str, requests: int) -> None:
    """Every second person has a calendar with a past, and every third states something."""
    history = seed % 2 == 0
    stated = 'like = ["mornings"]\ndislike = ["friday", "back to back"]' * (seed % 3 == 0)
    assistant, greedy = (make_assistant(learner, each, stated) for each in (selection, "best-n"))
    sessions = list(islice(Life(seed).sessions(history=history), requests))
    for each in (assistant, greedy) if history else ():
        each.learn_history(sessions[0].calendar, now=sessions[0].now)
    for session, proposal in live(assistant, sessions, seed):
        greedy.learn(assistant.choices)
        _check_reasons(scores, assistant, session, proposal)
        _check_exploring(scores, proposal, _propose(greedy, session))
        texts = [option.explanation for option in proposal.candidates]
        scores.note("all reasons differ", len(set(texts)) == len(texts))
        for option in proposal.candidates:
            seen, text = Seen(option, session.calendar, session.now), option.explanation
            for exact in recount(text, seen, session.title, assistant.choices):
                scores.note("count is exact", exact)
            scores.note("has one or two sentences", len(re.findall(r"[.?](?: |$)", text)) in (1, 2))
            scores.note("quotes a count", " your last " in text)
            scores.note("names no event", not any(e.title in text for e in session.calendar))


def _propose(assistant: Assistant, session: Session) -> Proposal:
    return assistant.propose(
        session.title, session.wish, calendar=session.calendar, now=session.now
    )


def _check_reasons(
    scores: Scores, assistant: Assistant, session: Session, proposal: Proposal
) -> None:
    if not proposal.ranking:
        return
    profile = assistant.profile(session.now)
    situation = Situation(proposal.request, session.calendar, session.now)
    average = profile.describe(situation, proposal.ranking).mean(axis=0)
    leads = (profile.describe(situation, proposal.candidates) - average) * profile.weights
    for option, lead in zip(proposal.candidates, leads.tolist(), strict=True):
        by_topic: defaultdict[Topic, float] = defaultdict(float)
        by_concept: defaultdict[str, float] = defaultdict(float)
        for feature, amount in zip(profile.features, lead, strict=True):
            by_topic[TOPIC_OF_CONCEPT[feature.concept]] += amount
            by_concept[feature.concept] += amount
        topics = sorted(by_topic, key=by_topic.__getitem__)[-3:]
        concepts = sorted(by_concept, key=by_concept.__getitem__)[-3:]
        # What was stated is among the 2005 learner's pairs, and has no feature of its own.
        stated = {
            TOPIC_OF_CONCEPT[f.concept]
            for f, w in zip(profile.features, profile.stated, strict=True)
            if w
        }
        given = [stated if t == Topic.STATED else {t} for t in topics_in(option.explanation)]
        if not option.relaxed and "exploring" not in option.explanation:
            scores.note("gives a reason", bool(given))
        for meant in given:
            scores.note(
                "reason is in the top three", any(by_topic[t] > 0 for t in meant & set(topics))
            )
        if given:
            narrow = {TOPIC_OF_CONCEPT[concept] for concept in concepts}
            scores.note("first reason is in the top three concepts", bool(given[0] & narrow))


def _check_exploring(scores: Scores, proposal: Proposal, greedy: Proposal) -> None:
    """An exact option explores if it ranks below all that would be shown without exploring."""
    ranks = {option.instants: rank for rank, option in enumerate(proposal.ranking)}
    last = max((ranks[o.instants] for o in greedy.candidates if not o.relaxed), default=0)
    for option in proposal.candidates:
        if not option.relaxed:
            explores = ranks[option.instants] > last
            scores.note(
                "exploring is labelled rightly", explores == ("exploring" in option.explanation)
            )
