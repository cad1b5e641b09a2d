"""Features of a slot alone: its time of day, its weekday and its length."""

import numpy as np

from pliantd.learning.features.terms import Term, bumps
from pliantd.learning.learner import Floats
from pliantd.learning.timeline import DAY, HOUR, Ints

TIME_OF_DAY, WEEKDAY, HALF_DAY, LUNCH = "time of day", "day of the week", "half-day", "lunch"
EXACT_START, ROUND_START, LENGTH, LENGTH_TIME = (
    "exact start",
    "round start",
    "length",
    "time of day for this length",
)

WIDE_HOURS = np.arange(7.0, 22.0, 2)
_NARROW_HOURS = np.arange(6.0, 22.0)
_HALF_HOURS = np.arange(12, 44)
_DAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
# Most people would rather not meet at the edges of the day.
_USUAL_HOURS = {
    6: -0.3,
    7: -0.35,
    8: -0.25,
    10: 0.1,
    14: 0.05,
    17: -0.1,
    18: -0.15,
    19: -0.15,
    20: -0.15,
    21: -0.2,
}
_USUAL_HALF_DAYS = {"Monday morning": -0.05, "Friday afternoon": -0.1}
_HALF_DAYS = [f"{day} {half}" for day in _DAYS for half in ("morning", "afternoon")]

TERMS = (
    *(Term(f"within two hours of {hour:02.0f}:00", TIME_OF_DAY, 0.5) for hour in WIDE_HOURS),
    *(
        Term(f"around {hour:02.0f}:00", TIME_OF_DAY, 0.3, _USUAL_HOURS.get(int(hour), 0))
        for hour in _NARROW_HOURS
    ),
    *(Term(f"at {half // 2:02}:{half % 2 * 30:02}", EXACT_START, 0.1) for half in _HALF_HOURS),
    *(Term(f"longer meetings near {hour:02.0f}:00", LENGTH_TIME, 0.1) for hour in WIDE_HOURS),
    *(Term(f"on {day}", WEEKDAY, 0.2) for day in _DAYS),
    *(Term(f"on {half}", HALF_DAY, 0.15, _USUAL_HALF_DAYS.get(half, 0)) for half in _HALF_DAYS),
    Term("on the hour", ROUND_START, 0.15, 0.07),
    Term("on the hour or half hour", ROUND_START, 0.15, 0.15),
    Term("over 12:00-13:00", LUNCH, 0.55, -0.45),
    Term("over 13:00-14:00", LUNCH, 0.35, -0.1),
    Term("longer", LENGTH, 0.6, 0.5),
)


def columns(slots: Ints) -> Floats:
    start, length = slots[:, 0] % DAY, np.maximum(slots[:, 1] - slots[:, 0], 1)
    weekday = slots[:, 0] // DAY % 7
    longer = np.log2(length / HOUR).clip(-3, 3)
    wide = bumps(start / HOUR, WIDE_HOURS, 1.7)

    def over(hour: int) -> Floats:
        shared = np.minimum(start + length, (hour + 1) * HOUR) - np.maximum(start, hour * HOUR)
        share: Floats = np.maximum(shared, 0) / np.minimum(length, HOUR)
        return np.sqrt(share)

    return np.column_stack(
        [
            wide,
            bumps(start / HOUR, _NARROW_HOURS, 0.75),
            start[:, None] // 30 == _HALF_HOURS,
            wide * longer[:, None],
            weekday[:, None] == np.arange(7),
            (2 * weekday + (start >= 12 * HOUR))[:, None] == np.arange(14),
            start % HOUR == 0,
            start % 30 == 0,
            over(12),
            over(13),
            longer,
        ]
    )
