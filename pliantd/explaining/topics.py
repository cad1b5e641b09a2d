"""Scores split by what they are about and by where they came from."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cache
from typing import Self

import numpy as np

from pliantd.learning.features import clock, habits, meals, placement, space
from pliantd.learning.learner import Feature, Floats, Indices, Profile
from pliantd.learning.paper import table


class Topic(IntEnum):
    """The learners' many features overlap. A topic is all those about one thing a user can see."""

    TIME_OF_DAY = 0
    WEEKDAY = 1
    PART_OF_WEEK = 2
    KIND_OF_MEETING = 3
    NEIGHBOURS = 4
    FREE_TIME = 5
    LOAD = 6
    LEAD_TIME = 7
    LUNCH = 8
    ORDER_IN_DAY = 9
    ROUND_START = 10
    LENGTH = 11
    STATED = 12
    WISH = 13  # "preferably ..." and "asap", which are no features


class Source(IntEnum):
    STATED = 0
    PICKS = 1
    CALENDAR = 2
    DEFAULT = 3  # built in, so nothing that the user said or did


OF_CLOCK_AND_DAY = {Topic.TIME_OF_DAY, Topic.KIND_OF_MEETING, Topic.WEEKDAY, Topic.PART_OF_WEEK}

_HABITS = {
    habits.USUAL_TIME: Topic.TIME_OF_DAY,
    habits.USUAL_DAY: Topic.WEEKDAY,
    habits.USUAL_SLOT: Topic.PART_OF_WEEK,
    habits.SIMILAR: Topic.KIND_OF_MEETING,
    habits.REPEAT: Topic.KIND_OF_MEETING,
}


def _topic_in_table(trait: table.Trait) -> Topic:
    if trait.subject != table.MEETINGS:
        return Topic.FREE_TIME if trait.subject == table.FREE_BLOCKS else Topic.NEIGHBOURS
    if trait.day:
        return Topic.PART_OF_WEEK if trait.period else Topic.WEEKDAY
    return Topic.TIME_OF_DAY if trait.period else Topic.LENGTH


TOPIC_OF_CONCEPT = {
    **{trait.concept: _topic_in_table(trait) for trait in table.TRAITS},
    **_HABITS,
    clock.TIME_OF_DAY: Topic.TIME_OF_DAY,
    clock.EXACT_START: Topic.TIME_OF_DAY,
    clock.LENGTH_TIME: Topic.TIME_OF_DAY,
    clock.WEEKDAY: Topic.WEEKDAY,
    clock.HALF_DAY: Topic.PART_OF_WEEK,
    clock.LUNCH: Topic.LUNCH,
    clock.ROUND_START: Topic.ROUND_START,
    clock.LENGTH: Topic.LENGTH,
    placement.NEIGHBOURS: Topic.NEIGHBOURS,
    placement.TOGETHER: Topic.NEIGHBOURS,
    placement.FOCUS: Topic.FREE_TIME,
    placement.LOAD: Topic.LOAD,
    placement.LEAD: Topic.LEAD_TIME,
    placement.DAY_SHAPE: Topic.ORDER_IN_DAY,
    meals.MEAL: Topic.KIND_OF_MEETING,
    space.KIND: Topic.KIND_OF_MEETING,
    space.STATED: Topic.STATED,
}


@cache
def _membership(concept: str) -> tuple[int, bool]:
    return int(TOPIC_OF_CONCEPT[concept]), concept in _HABITS


@dataclass(frozen=True, eq=False)
class Split:
    """A profile's weights, which are the sum of `by_source`."""

    topics: Indices  # of each feature
    by_source: Floats  # a row for each Source

    @classmethod
    def of(cls, profile: Profile, *, saw_calendar: bool) -> Self:
        topics, is_habit = _memberships(profile.features)
        before_picks, kept = profile.before_picks, 1 - profile.alpha
        # A learner may blend its priors, which moves the weights with no calendar to thank for it.
        usual = profile.usual if saw_calendar else before_picks
        # Before any evidence, a weight on something stated is there because it was stated. A habit
        # has a built-in weight too, but all that it weighs is read from the calendar.
        origin = np.where(is_habit, Source.CALENDAR, Source.DEFAULT)
        origin[profile.stated != 0] = Source.STATED
        by_source = kept * usual * (origin == np.arange(len(Source))[:, None])
        by_source[Source.STATED] += profile.alpha * profile.stated
        by_source[Source.CALENDAR] += kept * (before_picks - usual)
        by_source[Source.PICKS] += kept * (profile.learned - before_picks)
        return cls(topics, by_source)

    @property
    def members(self) -> Floats:
        """1 where a feature (row) belongs to a topic (column)."""
        return np.eye(len(Topic))[self.topics]

    def contributions(self, features: Floats) -> Floats:
        """Indexed by option, then source, then topic."""
        members = self.members
        return np.stack([features @ (members * part[:, None]) for part in self.by_source], axis=1)


def _memberships(features: Sequence[Feature]) -> Indices:
    return np.array([_membership(feature.concept) for feature in features], np.intp).T
