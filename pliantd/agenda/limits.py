"""What one object or file may cost. Work is counted, not timed, so that results repeat."""

from pliantd.agenda.errors import LimitError

ITEM_SIZE = 20_000_000
FEED_SIZE = 100_000_000
COMPONENTS = 1_000_000
DEPTH = 8
VALUES = 100_000  # lines of one component, or dates of one event
RULE_LENGTH = 10_000
ZONE_RULES = 100
ZONE_ONSETS = 2_000

# A step is one day or time that a rule looks at.
ITEM_STEPS = 1_000_000
FEED_STEPS = 5_000_000
FEED_STEPS_PER_ITEM = 200  # on top, so that a large calendar is not refused for its size
ZONE_STEPS = 50_000  # for one year of a VTIMEZONE
READING_STEPS = 20_000  # for questions that have a safe answer, such as where a COUNT ends
OCCURRENCE_STEPS = 10
REFUSALS = 10  # series past ITEM_STEPS in one feed


class Budget:
    """Steps left for expanding one object."""

    def __init__(self, steps: int = ITEM_STEPS) -> None:
        self.left = steps

    def spend(self, steps: int) -> None:
        self.left -= steps
        if self.left < 0:
            raise LimitError(
                f"it repeats too often (the limit is about {ITEM_STEPS // OCCURRENCE_STEPS:,} "
                "times); end the series or ask for fewer days"
            )


def check_size(size: int, limit: int) -> None:
    if size > limit:
        raise LimitError(f"it is larger than {limit // 1_000_000} MB; export a part of it")
