"""What a slot gives up, by the six criteria of the 2006 paper, and which such slots to offer."""

from datetime import timedelta

import numpy as np
from numpy.typing import NDArray

from pliantd.model import CRITERIA, Criterion, Option, Relaxation, Span
from pliantd.scheduling.options import Concession, make_options, places_for
from pliantd.scheduling.problem import DAYS_EARLY, DAYS_LATE
from pliantd.scheduling.situation import TRADED, Block, Cause, Situation, blocked_by
from pliantd.scheduling.slots import slots_in
from pliantd.scheduling.wall import DAY, MINUTE, Ints, Mask, Wall
from pliantd.scheduling.wording import describe_length, listing

Floats = NDArray[np.float64]

MAX_RELAXED = 300
_PER_KIND = {1: 60, 2: 15}  # options for each set of criteria, by the size of the set
_PER_RARER_KIND = 6
_PLENTY = 15
_ALMOST = 0.9  # the most that anything given up can score
_HALF_AS_GOOD = 4 * DAY  # this far from the times wished for
_QUARTER_HOUR = 15 * MINUTE


class Shortfalls:
    """Each slot's utility by each criterion, where 1 is "met", and the words for it."""

    def __init__(self, situation: Situation, starts: Ints, ends: Ints, blocks: list[Block]) -> None:
        self._situation, self._starts, self._ends, self._blocks = situation, starts, ends, blocks
        problem, lengths = situation.problem, ends - starts
        self._overlap = situation.diary.meetings.seconds_in(starts, ends)
        self._places = places_for(situation, starts, ends)
        self._days = Wall.read(starts, ends, situation.zone).day
        self._right_time = problem.any_date.mask(starts, ends, situation.zone)
        has_place = np.array([bool(place) for place in self._places], bool)
        self.utilities: dict[Criterion, Floats] = {
            "overlap": np.where(self._any("busy"), _ALMOST * (1 - self._overlap / lengths), 1),
            "participants": self._share_spared("optional", "person", "person_hours"),
            "window": self._nearness(),
            "length": np.minimum(lengths / problem.lengths[0], 1),
            "others": self._share_spared("dislike"),
            "location": np.where(self._any("place"), np.where(has_place, 0.6, 0.2), 1),
        }

    def _any(self, *causes: Cause) -> Mask:
        return blocked_by((block for block in self._blocks if block.cause in causes), self._starts)

    def _names(self, index: int, *causes: Cause) -> list[str]:
        blocks = (block for block in self._blocks if block.cause in causes and block.slots[index])
        return list(dict.fromkeys(block.subject for block in blocks))

    def _share_spared(self, *causes: Cause) -> Floats:
        count = sum(
            (b.slots for b in self._blocks if b.cause in causes), np.zeros(self._starts.shape)
        )
        return np.maximum(1 - count / (len(self._situation.problem.people) + 1), 0)

    def _nearness(self) -> Floats:
        situation, problem = self._situation, self._situation.problem
        starts, ends, zone = self._starts, self._ends, situation.zone
        is_listed = np.isin(ends - starts, problem.lengths)
        met = np.where(
            is_listed,
            problem.wish.mask(starts, ends, zone),
            problem.any_length.mask(starts, ends, zone),
        ) & situation.in_window(starts)
        wished = situation.wished_slots()
        marks = wished[0][~situation.outside_hours(*wished)]
        marks = marks if marks.size else np.array(problem.window.instants)
        after = marks.searchsorted(starts).clip(max=marks.size - 1)
        distance = np.minimum(abs(marks[after] - starts), abs(marks[(after - 1).clip(0)] - starts))
        best = np.where(self._right_time, _ALMOST, 0.7)
        return np.where(met, 1, best / (1 + distance / _HALF_AS_GOOD))

    def _words(self, criterion: Criterion, index: int) -> tuple[str, str]:
        problem, length = self._situation.problem, int(self._ends[index] - self._starts[index])
        match criterion:
            case "overlap":
                amount = describe_length(self._overlap[index])
                return f"overlaps {amount}", f"it overlaps your busy time by {amount}"
            case "participants":
                names = listing(self._names(index, "optional", "person", "person_hours"))
                if self._names(index, "person", "person_hours"):  # only at a time of the user's own
                    return f"{names} not free", f"{names} cannot make it"
                return f"without {names}", f"{names} cannot make it"
            case "length":
                less = describe_length(problem.lengths[0] - length)
                return f"only {describe_length(length)}", f"it is {less} shorter than you asked"
            case "others":
                names = listing(self._names(index, "dislike"))
                return f"bad time for {names}", f"{names} would rather not meet then"
            case "location":
                wanted, place = listing(problem.request.places, "or"), self._places[index]
                instead = f"it is in {place}" if place else "it has no place yet"
                label = f"in {place}" if place else f"without {wanted}"
                return label, f"{instead}, as you cannot have {wanted} then"
        return self._window_words(index)

    def _window_words(self, index: int) -> tuple[str, str]:
        window, day = self._situation.problem.window, int(self._days[index])
        early, late = window.start.toordinal() - day, day - window.end.toordinal() + 1
        if (count := max(early, late)) > 0:
            days = f"{count} day{'s' * (count > 1)}"
            label, side = ("earlier", "before") if early > 0 else ("later", "after")
            return f"{days} {label}", f"it is {days} {side} the dates you asked for"
        if self._right_time[index]:
            return "other day", "it is not on a day that you asked for"
        return "other time", "it is not at a time that you asked for"

    def _concession(self, index: int) -> Concession:
        relaxed = tuple(
            Relaxation(criterion, *self._words(criterion, index), float(utility))
            for criterion in CRITERIA
            if (utility := self.utilities[criterion][index]) < 1
        )
        overlapped: tuple[Span, ...] = ()
        if self.utilities["overlap"][index] < 1:
            overlapped = self._situation.diary.overlapped_by(self._starts[index], self._ends[index])
        return Concession(relaxed, tuple(self._names(index, "optional")), overlapped)

    def options(self, chosen: Ints) -> list[Option]:
        concessions = [self._concession(index) for index in chosen.tolist()]
        return make_options(self._situation, self._starts[chosen], self._ends[chosen], concessions)


def _shorter_lengths(length: int) -> set[int]:
    """Down to half, in quarters of an hour."""
    rounded = (
        -(-int(length * share) // _QUARTER_HOUR) * _QUARTER_HOUR for share in (0.5, 0.66, 0.75)
    )
    return {shorter for shorter in rounded if shorter < length}


def _allowed_slots(situation: Situation) -> tuple[Ints, Ints, list[Block]]:
    """Slots that break no hard rule and keep to the wish's dates or else to its times."""
    problem, zone = situation.problem, situation.zone
    days = Span(
        problem.window.start - timedelta(DAYS_EARLY), problem.window.end + timedelta(DAYS_LATE)
    )
    if problem.repeat and problem.repeat.until:
        last = problem.repeat.until.toordinal() + 1
        days = Span(days.start, days.end - timedelta(max(0, days.end.toordinal() - last)))
    lengths = [*problem.lengths, *_shorter_lengths(problem.lengths[0])]
    starts, ends = slots_in(situation.rules, problem.wish, days, lengths)
    keep = ~situation.outside_hours(starts, ends)
    starts, ends = starts[keep], ends[keep]
    traded = TRADED if situation.rules.settings.preferences.allow_overlap else TRADED - {"busy"}
    blocks = situation.blocks(starts, ends)
    keep = situation.in_window(starts) | problem.any_date.mask(starts, ends, zone)
    keep &= ~problem.ruled_out.touches(starts, ends, zone)
    keep &= ~blocked_by((block for block in blocks if block.cause not in traded), starts)
    if problem.repeat and problem.repeat.weekdays:
        keep &= np.isin(Wall.read(starts, ends, zone).weekday, list(problem.repeat.weekdays))
    return starts[keep], ends[keep], [block._replace(slots=block.slots[keep]) for block in blocks]


def _mildest(kinds: Ints, losses: Floats, starts: Ints) -> list[int]:
    """A slot's kind has a bit for each criterion that it gives up."""
    # Equal losses are taken in a scattered order, or they would all lie on the first days.
    order = np.lexsort((starts // MINUTE * 7919 % 1009, losses))
    kinds, losses = kinds[order], losses[order]
    chosen: list[int] = []
    for kind in sorted(set(kinds.tolist()) - {0}, key=lambda kind: (kind.bit_count(), kind)):
        # Giving up two things is pointless while plenty of milder slots give up only one of them.
        simpler = losses[(kinds > 0) & (kinds != kind) & (kinds | kind == kind)]
        worthwhile = losses < (simpler[_PLENTY] if simpler.size > _PLENTY else np.inf)
        count = _PER_KIND.get(kind.bit_count(), _PER_RARER_KIND)
        chosen += order[(kinds == kind) & worthwhile][:count].tolist()
    return chosen[:MAX_RELAXED]


def relaxed_options(situation: Situation) -> list[Option]:
    """The mildest few of each kind, so that the learner has every trade-off to choose from."""
    starts, ends, blocks = _allowed_slots(situation)
    shortfalls = Shortfalls(situation, starts, ends, blocks)
    utilities = np.array([shortfalls.utilities[criterion] for criterion in CRITERIA])
    kinds = (1 << np.arange(len(CRITERIA))) @ (utilities < 1)
    # Shortening is pointless where the next longer slot from that start gives up nothing more.
    shortened = 1 << CRITERIA.index("length")
    gains_nothing = (np.diff(starts) == 0) & (np.diff(kinds | shortened) == 0)
    kinds[:-1][gains_nothing & (kinds[:-1] & shortened > 0)] = 0
    chosen = _mildest(kinds, (1 - utilities).sum(axis=0).round(2), starts)
    return shortfalls.options(np.array(sorted(chosen), np.int64))
