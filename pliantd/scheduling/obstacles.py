"""Why a time will not do, and why none will. Nothing here names another event."""

import numpy as np

from pliantd.scheduling.situation import Block, Cause, Situation, blocked_by
from pliantd.scheduling.wall import Ints
from pliantd.scheduling.wording import describe_length

# For each cause: what is wrong with one time, what blocks a whole request, and the fix.
_WORDS: dict[Cause, tuple[str, str, str]] = {
    "notice": (
        "it is past or within your {notice} of notice",
        "its times are past or within your {notice} of notice",
        "give it later dates",
    ),
    "hours": (
        "it is outside your hours ({hours})",
        "it does not fit into your hours ({hours})",
        "shorten it, ask for other times, or widen schedule.hours",
    ),
    "never": (
        'it breaks your rule never "{subject}"',
        'your rule never "{subject}" blocks most',
        "ask for other times, or change schedule.never",
    ),
    "away": ("you are away that day", "you are away on those days", "give it other dates"),
    "busy": (
        "you are busy then",
        "your calendar is too full",
        "give it more days or a shorter length, or free some time",
    ),
    "travel": (
        "you are travelling to an event then",
        "your travel time blocks most",
        "give it more days or a shorter length",
    ),
    "buffer": (
        "it leaves less than your {buffer} buffer",
        "your {buffer} buffer blocks most",
        "give it more days, or lower schedule.buffer",
    ),
    "max_per_day": (
        "that day would have over {max_per_day} of meetings",
        "your limit of {max_per_day} a day blocks most",
        "give it more days, or raise schedule.max_per_day",
    ),
    "person": (
        "{subject} is busy then",
        "{subject} is busy whenever you are free",
        'give it more days, or write "{subject} (optional)"',
    ),
    "person_hours": (
        "it is outside {subject}'s hours",
        "{subject}'s hours block most",
        'ask for a time within them, or write "{subject} (optional)"',
    ),
    "optional": (
        "{subject}, who is optional, cannot make it",
        "{subject} cannot make it",
        "give it more days",
    ),
    "dislike": (
        "{subject} would rather not meet then",
        "{subject} would rather not meet then",
        "ask for other times",
    ),
    "place": (
        "no place that you listed is free then",
        "no place that you listed is free",
        "add another place, or give it more days",
    ),
}


def _fill(text: str, block: Block, situation: Situation) -> str:
    schedule = situation.rules.schedule
    lengths = {
        key: describe_length(length.total_seconds())
        for key in ("notice", "buffer", "max_per_day")
        if (length := getattr(schedule, key)) is not None
    }
    return text.format(subject=block.subject, hours=situation.rules.hours.text, **lengths)


def objections(situation: Situation, starts: Ints, ends: Ints) -> list[str]:
    """All that speaks against the one slot given."""
    problem, length = situation.problem, int(ends[0] - starts[0])
    found = [_fill(_WORDS[b.cause][0], b, situation) for b in situation.blocks(starts, ends)]
    if not situation.in_window(starts)[0]:
        found.append("it is outside the dates you asked for")
    elif not problem.any_length.mask(starts, ends, situation.zone)[0]:
        found.append(f"it does not meet your wish ({problem.understood.partition(';')[0]})")
    if not problem.lengths[0] <= length <= problem.lengths[-1]:
        found.append(
            f"it is {'shorter' if length < problem.lengths[0] else 'longer'} than you asked"
        )
    return found


def obstacle(situation: Situation) -> str:
    """The constraint whose removal would free the most slots, or else that blocks the most."""
    starts, ends = situation.wished_slots()
    blocks = situation.blocks(starts, ends)
    # Nights and the past outnumber everything else, so they are named only if nothing is left.
    left = np.ones(starts.shape, bool)
    for cause in ("hours", "notice"):
        for block in (block for block in blocks if block.cause == cause):
            if not (left := left & ~block.slots).any():
                return _sentence(block, situation)
    blocks = [block._replace(slots=block.slots & left) for block in blocks]
    if not starts.size or (left & ~blocked_by(blocks, starts)).any():
        return "No other time is left on those days; give it more days."
    alone = np.sum([block.slots for block in blocks], axis=0) == 1
    return _sentence(max(blocks, key=lambda b: ((b.slots & alone).sum(), b.slots.sum())), situation)


def _sentence(block: Block, situation: Situation) -> str:
    _, cause, fix = _WORDS[block.cause]
    return _fill(f"No room: {cause}; {fix}.", block, situation)
