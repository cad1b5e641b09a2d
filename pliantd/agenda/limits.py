"""What one object or file may cost. Work is counted, not timed, so that results repeat."""

from pliantd.agenda.errors import LimitError

ITEM_SIZE = 20_000_000
FEED_SIZE = 100_000_000
COMPONENTS = 500_000
DEPTH = 8
VALUES = 100_000  # lines of one component, or dates of one event
RULE_LENGTH = 10_000
ZONE_RULES = 100
ZONE_ONSETS = 2_000

# A step is one day or time that a rule looks at.
ITEM_STEPS = 1_000_000
FEED_STEPS = 5_000_000
FEED_STEPS_PER_ITEM = 200  # on top, so that a large calendar is not refused for its size
ALLOWANCES = (FEED_STEPS_PER_ITEM, 5_000, ITEM_STEPS)  # what an item of a feed gets, try by try
ZONE_YEAR_STEPS = 50_000
ZONE_STEPS = 3_000_000  # for all VTIMEZONEs of one object or file
EXTENT_STEPS = 20_000  # to find where a COUNT ends; past them, the series is taken as endless
OCCURRENCE_STEPS = 10

_TOO_OFTEN = (
    f"it repeats too often (the limit is about {ITEM_STEPS // OCCURRENCE_STEPS:,} times, and "
    f"{FEED_STEPS // OCCURRENCE_STEPS:,} in a file); end the series or ask for fewer days"
)


class Budget:
    """Steps left for a piece of work, and what to say when they run out."""

    def __init__(self, steps: int = ITEM_STEPS, refusal: str = _TOO_OFTEN) -> None:
        self.left, self._refusal = steps, refusal

    def spend(self, steps: int) -> None:
        self.left -= steps
        if self.left < 0:
            raise LimitError(self._refusal)


def check_size(size: int, limit: int) -> None:
    if size > limit:
        raise LimitError(f"it is larger than {limit // 1_000_000} MB; export a part of it")
