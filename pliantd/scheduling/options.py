"""Slots to Options: who attends, where, how well it suits, and the rest of its series."""

from collections.abc import Sequence
from datetime import date, datetime
from functools import cache
from itertools import compress, pairwise
from typing import NamedTuple

import numpy as np

from pliantd.model import Option, Relaxation, Series, Span
from pliantd.scheduling.series import days_checked, rule_for
from pliantd.scheduling.situation import Situation, blocked_by, needs_no_room
from pliantd.scheduling.wall import DAY, Ints, Mask, Wall, instants_of
from pliantd.scheduling.wishes.repeats import Repeat

_OTHERS_LIKES = 0.5  # all that the others like weighs half of one "preferably"
_ASAP_HALF_LIFE = 2 * DAY


class Concession(NamedTuple):
    """How one option departs from the request."""

    relaxed: tuple[Relaxation, ...] = ()
    absent: tuple[str, ...] = ()
    overlapped: tuple[Span, ...] = ()


def places_for(situation: Situation, starts: Ints, ends: Ints) -> list[str]:
    """The first listed place that is free, else another room that is known to be, else none."""
    if not (listed := situation.problem.request.places):
        return [""] * starts.size
    others = [room for room in situation.rules.settings.rooms if not situation.is_unknown(room)]
    places = [*listed, *others]
    names = [*places, ""]
    return [names[index] for index in situation.first_free(places, starts, ends).tolist()]


def _preferred(situation: Situation, starts: Ints, ends: Ints) -> list[float]:
    problem = situation.problem
    scores = [times.mask(starts, ends, situation.zone) * 1.0 for times in problem.preferred]
    if problem.asap:
        soonest = max(situation.now.timestamp(), problem.window.start.timestamp())
        scores.append(0.5 ** (np.maximum(starts - soonest, 0) / _ASAP_HALF_LIFE))
    weights = [1.0] * len(scores)
    liked = [
        np.any([times.mask(starts, ends, habits.zone) for times in habits.likes], axis=0)
        for person in problem.people
        if (habits := situation.rules.habits_of(person.name)) and habits.likes
    ]
    if liked:
        scores.append(np.mean(liked, axis=0))
        weights.append(_OTHERS_LIKES)
    total = np.dot(weights, scores) / max(sum(weights), 1) if scores else np.zeros(starts.shape)
    return list(np.asarray(total).tolist())


def _clashes(
    situation: Situation, starts: Ints, ends: Ints, first: Ints, places: list[str]
) -> Mask:
    """Which meetings cannot take place. `first` has the index of each one's first meeting."""
    blocks = situation.blocks(starts, ends)
    clash = blocked_by(
        (b for b in blocks if b.cause not in ("hours", "optional", "dislike", "place")), starts
    )
    # A series that begins outside the hours or the wish is meant to go on that way.
    off_wish = ~situation.problem.any_date.mask(starts, ends, situation.zone)
    for outside in (situation.rules.hours.exclude(starts, ends), off_wish):
        clash |= outside & ~outside[first]
    for place in set(places) - {""}:
        is_there = np.zeros(starts.shape, bool)
        is_there[np.unique(first)] = [each == place for each in places]
        clash |= is_there[first] & situation.is_taken(place, starts, ends)
    return clash


def _series(
    situation: Situation, repeat: Repeat, starts: Ints, ends: Ints, places: list[str]
) -> list[Series]:
    zone, wall = situation.zone, Wall.read(starts, ends, situation.zone)
    first_days = {day: date.fromordinal(day) for day in set(wall.day.tolist())}
    days = {day: np.array(days_checked(repeat, first)) for day, first in first_days.items()}
    rows = [days[day] for day in wall.day.tolist()]
    counts = np.array([row.size for row in rows])
    bounds = np.append(0, counts.cumsum())
    begins, exist = instants_of(np.concatenate(rows), wall.start.repeat(counts), zone)
    begins[bounds[:-1]] = starts
    lengths = wall.length.repeat(counts)
    clash = (
        _clashes(situation, begins, begins + lengths, bounds[:-1].repeat(counts), places) | ~exist
    )
    clash[bounds[:-1]] = False
    # Options a week apart share most of their meetings, so make each Span once.
    keys, index = np.unique(
        np.column_stack([begins, lengths]).view("i8,i8").ravel(), return_inverse=True
    )
    moment = cache(lambda instant: datetime.fromtimestamp(instant, zone))
    made = [Span(moment(start), moment(start + length)) for start, length in keys.tolist()]
    spans, clashing, free = [made[i] for i in index.tolist()], clash.tolist(), (~clash).tolist()
    return [
        Series(
            rule_for(repeat, first_days[day], zone),
            tuple(compress(spans[a:b], free[a:b])),
            tuple(compress(spans[a:b], clashing[a:b])),
        )
        for day, (a, b) in zip(wall.day.tolist(), pairwise(bounds.tolist()), strict=True)
    ]


def make_options(
    situation: Situation, starts: Ints, ends: Ints, concessions: Sequence[Concession] = ()
) -> list[Option]:
    if not starts.size:
        return []
    problem, places = situation.problem, places_for(situation, starts, ends)
    series: Sequence[Series | None] = [None] * starts.size
    if problem.repeat:
        series = _series(situation, problem.repeat, starts, ends, places)

    @cache
    def company(absent: tuple[str, ...], place: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
        people = tuple(person.name for person in problem.people if person.name not in absent)
        room = (place,) if place and not needs_no_room(place) else ()
        return people, tuple(filter(situation.is_unknown, (*people, *room)))

    moment = cache(lambda instant: datetime.fromtimestamp(instant, situation.zone))
    return [
        Option(
            moment(start),
            moment(end),
            *company(absent, place),
            place,
            own_series,
            relaxed,
            overlapped,
            preferred,
        )
        for start, end, place, own_series, preferred, (relaxed, absent, overlapped) in zip(
            starts.tolist(),
            ends.tolist(),
            places,
            series,
            _preferred(situation, starts, ends),
            concessions or [Concession()] * starts.size,
            strict=True,
        )
    ]
