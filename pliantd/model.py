"""The frozen values that every layer shares. All datetimes are aware; ends are exclusive."""

from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from typing import Any, Literal, get_args

Criterion = Literal["overlap", "participants", "window", "length", "others", "location"]
CRITERIA: tuple[Criterion, ...] = get_args(Criterion)


@dataclass(frozen=True, slots=True)
class Span:
    """A stretch of time."""

    start: datetime
    end: datetime

    def __post_init__(self) -> None:
        if self.start.tzinfo is None or self.end.tzinfo is None:
            raise ValueError(f"{type(self).__name__} needs datetimes with a time zone")

    # Python compares and subtracts datetimes of one zone by wall clock, which is wrong on the
    # nights when clocks change. Timestamps are not.
    @property
    def instants(self) -> tuple[float, float]:
        return self.start.timestamp(), self.end.timestamp()

    @property
    def length(self) -> timedelta:
        start, end = self.instants
        return timedelta(seconds=end - start)

    def overlaps(self, other: "Span") -> bool:
        (start, end), (other_start, other_end) = self.instants, other.instants
        return start < other_end and other_start < end


@dataclass(frozen=True, slots=True)
class Event(Span):
    """One busy occurrence in the user's calendar."""

    title: str = ""
    created: datetime | None = None
    recurring: bool = False
    people: tuple[str, ...] = ()
    place: str = ""
    all_day: bool = False  # a day off, a trip: blocks time, but is no meeting and never overlapped
    travel: timedelta = timedelta(0)  # blocked before the start
    by_others: bool = False  # someone else chose its time
    booked: bool = False  # pliantd booked it, so it was learned as a choice, not as history
    uid: str = ""


@dataclass(frozen=True, slots=True)
class Participant:
    name: str  # a key of [people], or a mail address
    optional: bool = False


@dataclass(frozen=True, slots=True)
class Request:
    """A meeting to find a time for. The wish overrides `days` and `length` where it speaks."""

    title: str
    asked_at: datetime  # relative dates resolve against this, so "next week" does not drift
    wish: str = ""
    days: tuple[date, date] | None = None  # first and last
    length: timedelta | None = None
    people: tuple[Participant, ...] = ()
    places: tuple[str, ...] = ()  # most wanted first
    rrule: str = ""  # RFC 5545 rule of a request that repeats


@dataclass(frozen=True, slots=True)
class Relaxation:
    """Something that an option gives up."""

    criterion: Criterion
    label: str  # for a title: "30 min", "without Kim"
    detail: str  # a clause for the notes: "it is 15 minutes shorter than you asked"
    utility: float  # in [0, 1), where 1 would be "met"


@dataclass(frozen=True, slots=True)
class Series:
    rrule: str  # for the booking; the option is its first occurrence
    occurrences: tuple[Span, ...]  # those that were checked and are free, the first included
    clashes: tuple[Span, ...] = ()  # those to leave out of the booking


@dataclass(frozen=True, slots=True)
class Inference:
    """One step of a justification: `rule` draws `conclusion` from the steps or sources named."""

    rule: str
    conclusion: dict[str, Any] = field(hash=False)  # plain JSON values
    antecedents: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Justification:
    """Why an option was shown, as it stood when the ranking was made."""

    strategy: str
    inferences: tuple[Inference, ...] = ()


@dataclass(frozen=True, slots=True)
class Option(Span):
    """One way to hold the meeting."""

    people: tuple[str, ...] = ()  # names of those who attend
    unknown: tuple[str, ...] = ()  # people and rooms whose availability could not be checked
    place: str = ""
    series: Series | None = None
    relaxed: tuple[Relaxation, ...] = ()  # empty if it meets the request exactly
    overlapped: tuple[Span, ...] = ()  # the user's busy times that it knowingly overlaps
    preferred: float = 0.0  # in [0, 1]: how well it meets "preferably ..." and "asap"
    explanation: str = ""  # candidates only, as is the justification
    justification: Justification | None = None


@dataclass(frozen=True, slots=True)
class Proposal:
    request: Request
    made_at: datetime
    window: Span  # the days searched
    understood: str  # the request in plain words
    ranking: tuple[Option, ...]  # every exact option, best first
    candidates: tuple[Option, ...]  # the ones to show, best first
    calendar: tuple[Event, ...]  # busy times around the options, without titles or people
    obstacle: str = ""  # with no candidates: the constraint that blocks most, and the fix


@dataclass(frozen=True, slots=True)
class Choice:
    """What the user picked over what. Facts, not vectors: features change, choices are kept."""

    key: str  # learning a key again replaces the lesson
    made_at: datetime
    request: Request
    proposed_at: datetime
    picked: Option
    rejected: tuple[Option, ...]  # shown and not picked, best first
    shown_rank: int | None  # 1 if the first suggestion was kept; None for a time of the user's own
    calendar: tuple[Event, ...]  # as in Proposal
