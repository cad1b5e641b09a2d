"""Reading an inbox event as a request."""

from dataclasses import dataclass, replace
from datetime import date, timedelta
from zoneinfo import ZoneInfo

from pliantd.agenda import Entry
from pliantd.config import Settings
from pliantd.errors import WishError
from pliantd.model import Participant, Request
from pliantd.scheduling import Problem, read_directives
from pliantd.scheduling.problem import MAX_PEOPLE
from pliantd.workflow.case import Case
from pliantd.workflow.marks import digest
from pliantd.workflow.world import Places, World

UNTITLED = "Meeting"


@dataclass(frozen=True, slots=True)
class Brief:
    entry: Entry
    title: str  # less the wish
    notes: str  # less the directive lines
    invitation: bool = False  # someone else's
    answered: bool = False
    hold: bool = False
    invite: tuple[tuple[str, str], ...] = ()  # name as written, address
    problem: Problem | None = None
    trouble: str = ""  # why there is no problem to solve

    @property
    def meaning(self) -> str:
        """Candidates are replaced when this changes, and not for a mere change of spelling."""
        if self.problem is None:
            return ""
        window, request = self.problem.window.instants, self.problem.request
        asked = self.problem.understood, window, request.people, request.places
        private = self.entry.privacy not in ("", "PUBLIC")
        return digest(self.title, asked, self.invite, self.hold, private)

    @property
    def sends_mail(self) -> bool:
        return not self.invitation and bool(self.invite or self.entry.attendees)


def is_invitation(entry: Entry, addresses: frozenset[str]) -> bool:
    return bool(entry.organizer) and entry.organizer not in addresses


def read_brief(entry: Entry, case: Case, world: World) -> Brief:
    settings, places = world.settings, world.places
    brief = Brief(entry, entry.title.strip() or UNTITLED, entry.notes)
    request = Request(
        title=brief.title,
        asked_at=entry.modified or world.now,
        days=_days(entry, settings.timezone),
        length=None if entry.all_day else entry.span.length or None,
    )
    try:
        if is_invitation(entry, places.addresses):
            # Its text is someone else's, so it gives no orders.
            answered = _answered(entry, places.addresses)
            brief = replace(brief, notes="", invitation=True, answered=answered)
        else:
            said = read_directives(entry.title, entry.notes)
            hold = settings.schedule.hold if said.hold is None else said.hold
            brief = replace(brief, title=said.title or UNTITLED, notes=said.notes, hold=hold)
            invite = tuple((name, _address(name, settings, places)) for name in said.invite)
            brief = replace(brief, invite=invite)
            request = replace(
                request,
                title=brief.title,
                wish=said.wish,
                people=said.people,
                places=said.places,
                rrule=entry.rrule,
            )
        guests = _guests(entry, places.addresses)[: max(MAX_PEOPLE - len(request.people), 0)]
        request = replace(request, people=(*guests, *request.people))
        if case.request and case.request.wish == request.wish:
            request = replace(request, asked_at=case.request.asked_at)
        return replace(brief, problem=world.scheduler.understand(request))
    except WishError as error:
        return replace(brief, trouble=str(error))


def _days(entry: Entry, zone: ZoneInfo) -> tuple[date, date]:
    first = entry.span.start.astimezone(zone).date()
    if entry.all_day:
        return first, max(first, entry.span.end.astimezone(zone).date() - timedelta(days=1))
    monday = first - timedelta(days=first.weekday())
    return monday, monday + timedelta(days=6)


def _guests(entry: Entry, addresses: frozenset[str]) -> list[Participant]:
    """Whose availability the event itself asks about, the required first."""
    if entry.all_day and not entry.transparent:
        return []  # their own copies of it would fill the whole window
    if is_invitation(entry, addresses):
        return [Participant(entry.organizer)]
    others = [each for each in entry.attendees if each.address not in addresses]
    ordered = sorted(others, key=lambda each: (each.optional, each.address))
    return [Participant(each.address, each.optional) for each in ordered]


def _answered(entry: Entry, addresses: frozenset[str]) -> bool:
    answers = {attendee.answer for attendee in entry.attendees if attendee.address in addresses}
    return entry.status == "CANCELLED" or bool(answers - {"NEEDS-ACTION"})


def _address(name: str, settings: Settings, places: Places) -> str:
    contact = settings.contact(name)
    address = (contact and contact.address) or name
    if "@" not in address:
        fix = f"write a mail address, or set address under [people.{name}]"
        raise WishError(f'I have no address to invite "{name}" at; {fix}', name)
    if not places.organizer[places.target]:
        fix = "set addresses for your account in the config"
        raise WishError(f"I cannot invite anyone without your own mail address; {fix}")
    return address.lower()
