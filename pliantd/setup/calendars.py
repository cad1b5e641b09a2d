"""The questions about which calendar plays which part."""

from contextlib import closing

from pliantd.daemon.mirror.directory import Directory
from pliantd.daemon.mirror.layout import COLOURS
from pliantd.dav.calendars import Calendar, list_calendars, make_calendar
from pliantd.dav.discovery import discover
from pliantd.dav.errors import DavError
from pliantd.dav.session import Session
from pliantd.setup.account import calendars_of
from pliantd.setup.dialogue import AnswerError, Dialogue
from pliantd.setup.draft import Draft
from pliantd.workflow.marks import title_key

_TARGET_COLOUR = "#3D7BE8FF"
_IN_USE = {
    "inbox": "Each event in it would be a request, and be deleted once it is booked.",
    "suggestions": "Its events would not count as busy time.",
}


def ask_calendars(
    dialogue: Dialogue, draft: Draft, account: str, calendars: list[Calendar], *, first: bool
) -> None:
    """`account` is the one just set up, with its `calendars`. `first` if no other came before."""
    listings = _listings(dialogue, draft, account, calendars)
    directory = Directory(listings, {})
    for role in COLOURS:
        _ask_working(dialogue, draft, directory, role, first=first)
    names = draft.settings.calendars
    working = [*directory.matches(names.inbox), *directory.matches(names.suggestions)]
    choices = [c for c in directory.calendars if c.writable and c not in working]
    if names.target and directory.unreached(names.target) and "target" not in dialogue.flags:
        return
    if choices:
        _ask_target(dialogue, draft, directory, choices)
    else:
        _create_target(dialogue, draft, account)


def _listings(
    dialogue: Dialogue, draft: Draft, account: str, calendars: list[Calendar]
) -> dict[str, list[Calendar] | None]:
    listings: dict[str, list[Calendar] | None] = {}
    for name, other in draft.settings.accounts.items():
        try:
            found = calendars if name == account else calendars_of(name, other)
            listings[name] = sorted(found, key=lambda c: (not c.own, c.name.casefold()))
        except DavError as error:
            dialogue.say(f"  ! {error}")
            listings[name] = None
    return listings


def _ask_working(
    dialogue: Dialogue, draft: Draft, directory: Directory, role: str, *, first: bool
) -> None:
    """It has a usual name, so there is a question only if a calendar of the user's has it too."""
    name = getattr(draft.settings.calendars, role)

    def read(text: str) -> None:
        if not text:
            raise AnswerError("a calendar needs a name")
        found = directory.matches(text)
        if any(calendar.is_default for calendar in found) and text != name:
            raise AnswerError(f'"{text}" is your default calendar; give a new name')
        if len({calendar.account for calendar in found}) > 1:
            text = directory.label(found[0])  # a new account has one of the same name
        draft.set(("calendars", role), text)

    if role in dialogue.flags or (first and directory.matches(name)):
        preface = f'There is a calendar "{name}" already. {_IN_USE[role]}'
        dialogue.ask(role, "Use it, or give another name", read, name, preface=preface)
    else:
        read(name)


def _ask_target(
    dialogue: Dialogue, draft: Draft, directory: Directory, choices: list[Calendar]
) -> None:
    present = draft.settings.calendars.target
    numbered = {str(number): calendar for number, calendar in enumerate(choices, 1)}

    def read(text: str) -> None:
        named = [calendar for calendar in directory.matches(text) if calendar in choices]
        if not (chosen := [numbered[text]] if text in numbered else named):
            raise AnswerError(f'there is no "{text}"; name one of {directory.labels(choices)}')
        if len(chosen) > 1:
            raise AnswerError(f'{len(chosen)} calendars are called "{text}"; give the number')
        spellings = filter(None, (present, directory.label(chosen[0])))
        clear = (name for name in spellings if directory.matches(name) == chosen)
        draft.set(("calendars", "target"), next(clear, chosen[0].url))

    usual = [c for c in directory.matches(present or "") if c in choices]
    own = [calendar for calendar in choices if calendar.own]
    usual = usual or [c for c in choices if c.is_default] or (own if len(own) == 1 else [])
    lines = [f"  {number}. {directory.label(calendar)}" for number, calendar in numbered.items()]
    default = str(choices.index(usual[0]) + 1) if usual else None
    if not dialogue.interactive and not default and "target" not in dialogue.flags:
        raise AnswerError(f"--target is needed; name one of {directory.labels(choices)}")
    preface = "\n".join(["\nYour calendars:", *lines])
    dialogue.ask("target", "Book meetings into", read, default, preface=preface)


def _create_target(dialogue: Dialogue, draft: Draft, account: str) -> None:
    names = draft.settings.calendars

    def read(text: str) -> str:
        if title_key(text) in ("", title_key(names.inbox), title_key(names.suggestions)):
            raise AnswerError("it needs a name of its own")
        return text

    preface = "\nThere is no calendar to book meetings into yet."
    default = names.target or "Personal"
    name = dialogue.ask("target", "Create one called", read, default, preface=preface)
    with closing(Session(account, draft.settings.accounts[account])) as session:
        principal = discover(session)
        taken = list_calendars(session, principal).taken
        make_calendar(session, principal.homes[0], name, _TARGET_COLOUR, taken)
    draft.set(("calendars", "target"), name)
