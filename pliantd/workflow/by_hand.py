"""Recognising a meeting that the user has placed without a candidate."""

from dataclasses import replace

from pliantd.agenda import Entry, Resource, read_item
from pliantd.workflow.brief import Brief, is_invitation, read_brief
from pliantd.workflow.case import Case
from pliantd.workflow.marks import title_key
from pliantd.workflow.observe import is_known_booking
from pliantd.workflow.turn import Turn
from pliantd.workflow.world import World


def placed_by_hand(turn: Turn) -> Resource | None:
    """The request itself in a real calendar, or a new event of the user's with its title."""
    if turn.scene.moved_request and not turn.scene.request:
        return turn.scene.moved_request
    return next((found for found in _new_namesakes(turn) if not _contested(turn, found)), None)


def note_namesakes(turn: Turn) -> Case:
    """Remember the same-titled events that were there first, or fit another request too."""
    case, namesakes = turn.case, turn.scene.namesakes
    if _knows_namesakes(turn):
        contested = [found.entry.uid for found in _new_namesakes(turn) if _contested(turn, found)]
        return replace(case, namesakes=(*(case.namesakes or ()), *contested))
    if None in turn.world.sight.stale.values():
        return replace(case, namesakes=None)  # an unread calendar may hold more
    return replace(case, namesakes=tuple(found.entry.uid for found in namesakes))


def _knows_namesakes(turn: Turn) -> bool:
    same_request = turn.brief is not None and turn.brief.meaning == turn.case.meaning
    return same_request and turn.case.namesakes is not None


def _new_namesakes(turn: Turn) -> list[Resource]:
    brief = turn.brief
    if not brief or brief.invitation:
        return []
    return [
        found
        for found in turn.scene.namesakes
        if _fits(found.entry, brief)
        and not found.entry.recurring
        and found.entry.status != "CANCELLED"
        and not is_invitation(found.entry, turn.world.places.addresses)
        and _came_after_request(turn, found)
    ]


def _came_after_request(turn: Turn, found: Resource) -> bool:
    assert turn.brief
    request, created = turn.brief.entry, found.entry.created
    if _knows_namesakes(turn):
        older = created and request.created and created < request.created
        return not older and found.entry.uid not in (turn.case.namesakes or ())
    # Both arrived, or the request changed, while pliantd was not looking: only stamps can tell.
    asked = request.modified or request.created
    return bool(created and asked and created > asked)


def _contested(turn: Turn, found: Resource) -> bool:
    return any(_belongs_to(found.entry, *other, turn.world) for other in turn.world.other_cases())


def _belongs_to(entry: Entry, case: Case, request: Entry | None, world: World) -> bool:
    """Is it that case's request or booking, or might it become its booking?"""
    if entry.uid == case.request_uid or is_known_booking(entry, case):
        return True
    if request is None and case.live and case.request_data:  # it may be on its way somewhere
        request = read_item(case.request_data, world.zone).entry
    if request is None or case.booking:
        return False
    return _fits(entry, read_brief(request, case, world))


def _fits(entry: Entry, brief: Brief) -> bool:
    titles = {title_key(brief.title), title_key(brief.entry.title)}
    in_window = brief.problem is not None and entry.span.overlaps(brief.problem.window)
    return in_window and title_key(entry.title) in titles
