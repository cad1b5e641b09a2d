"""The names of the 297 Boolean features in the paper's Table 1, in column order."""

from dataclasses import dataclass
from itertools import product

DAYS = ("monday", "tuesday", "wednesday", "thursday", "friday")
PERIODS = ("early morning", "late morning", "lunch", "early afternoon", "late afternoon")
SIZES = ("short", "medium", "long")
AMOUNTS = ("no", "few", "some", "many")

MEETINGS, MEETING_BLOCKS, FREE_BLOCKS = "meetings", "meeting blocks", "free blocks"


@dataclass(frozen=True, slots=True)
class Trait:
    """With no `amount`, a property of the new meeting; with one, a share of its whole week."""

    subject: str = MEETINGS
    amount: str = ""
    size: str = ""
    day: str = ""
    period: str = ""

    @property
    def words(self) -> str:
        """As a user would write it in `like`: "few meetings on monday in the late morning"."""
        day = self.day and f"on {self.day}"
        period = self.period and ("at lunch" if self.period == "lunch" else f"in the {self.period}")
        return " ".join(filter(None, (self.amount, self.size, self.subject, day, period)))

    @property
    def concept(self) -> str:
        """What it has in common with its kin: "free blocks on friday"."""
        if self.amount:
            return Trait(self.subject, day=self.day).words + (
                " by time of day" if self.period else ""
            )
        return "day of the week" if self.day else "time of day" if self.period else "length"


LOCAL = (
    *(Trait(day=day) for day in DAYS),
    *(Trait(period=period) for period in PERIODS),
    *(Trait(size=size) for size in SIZES),
)
_SHARES = (
    *((MEETING_BLOCKS, size, "", "") for size in SIZES),
    *((FREE_BLOCKS, size, "", "") for size in SIZES),
    *((MEETINGS, "", "", period) for period in PERIODS),
    *((MEETINGS, "", day, "") for day in DAYS),
    *((MEETINGS, "", day, period) for day, period in product(DAYS, PERIODS)),
    *((MEETING_BLOCKS, size, day, "") for day, size in product(DAYS, SIZES)),
    *((FREE_BLOCKS, size, day, "") for day, size in product(DAYS, SIZES)),
)
GLOBAL = tuple(Trait(subject, amount, *rest) for subject, *rest in _SHARES for amount in AMOUNTS)
TRAITS = LOCAL + GLOBAL
