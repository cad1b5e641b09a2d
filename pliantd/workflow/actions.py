"""What a decision asks for. The executor in the daemon is the only thing that carries it out."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import date, datetime
from typing import TYPE_CHECKING

from pliantd.model import Choice
from pliantd.workflow.case import Case

if TYPE_CHECKING:  # `pliantd status` opens the store, and should not wait for iCalendar code
    from pliantd.agenda import Resource


@dataclass(frozen=True, slots=True)
class Create:
    calendar: str
    name: str
    data: str
    unused: bool = False  # the name has a fresh nonce, so nobody need look whether it is taken


@dataclass(frozen=True, slots=True)
class Replace:
    resource: Resource
    data: str


@dataclass(frozen=True, slots=True)
class Move:
    resource: Resource
    calendar: str


@dataclass(frozen=True, slots=True)
class Delete:
    resource: Resource


@dataclass(frozen=True, slots=True)
class Learn:
    choice: Choice


@dataclass(frozen=True, slots=True)
class Correct:
    """Replace the lesson, unless the user has had it forgotten."""

    choice: Choice


@dataclass(frozen=True, slots=True)
class Retract:
    key: str


Write = Create | Replace | Move | Delete
Lesson = Learn | Correct | Retract


@dataclass(frozen=True, slots=True)
class Notice:
    cause: str  # short: it goes into the title
    detail: str  # the cause in full, and the fix
    essential: bool = False  # all that the request has, so it comes back if it is deleted
    subject: str = "pliantd"
    privacy: str = ""
    day: date | None = None  # today, if that is later


@dataclass(frozen=True, slots=True)
class Step:
    """The case and its lesson are stored together, and only then are the writes sent, in order."""

    case: Case
    writes: tuple[Write, ...] = ()
    lesson: Lesson | None = None
    notice: Notice | None = None
    wake_at: datetime | None = None  # when to decide again, even if nothing changes
    waiting: bool = False  # for the quiet period, and until then its notices stay as they are
