"""One request's state machine. It looks at the state, not at how it came about, so it can be
stopped after any write and asked again.
"""

from dataclasses import replace

from pliantd.agenda import read_item
from pliantd.workflow import by_hand, closing, notices, offering, picking
from pliantd.workflow.actions import Step
from pliantd.workflow.brief import read_brief
from pliantd.workflow.case import Case
from pliantd.workflow.marks import title_key
from pliantd.workflow.observe import follow_offers, observe
from pliantd.workflow.turn import Turn
from pliantd.workflow.world import World


def decide(case: Case, world: World) -> Step:
    turn = look(case, world)
    return notices.post(_apply_gestures(turn), turn)


def look(case: Case, world: World) -> Turn:
    uids = [uid for uid in (case.request_uid, case.booking and case.booking.uid) if uid]
    found = world.find(uids=uids, tokens=[case.token])
    entry = None
    if request := observe(case, found, world.places).request:
        case = replace(case, request_data=request.data, inbox=request.calendar)
        entry = request.entry
    elif case.request_data:
        entry = read_item(case.request_data, world.zone).entry
    brief = read_brief(entry, case, world) if entry else None

    titles = [offer.title for offer in case.offers]
    titles += [case.booking.title] if case.booking else []
    titles += [brief.title, brief.entry.title] if brief else []
    namesakes = world.find(titles=[*{title_key(title) for title in titles if title}])
    scene = observe(case, {r.url: r for r in (*found, *namesakes)}.values(), world.places)
    live = {offer.serial for offer in case.live}
    case = follow_offers(case, scene, world)
    missed = [offer for offer in case.offers if offer.serial in live and not offer.live]
    changed = scene.fingerprint != case.fingerprint
    if changed:
        case = replace(case, fingerprint=scene.fingerprint, quiet_since=world.now)
    return Turn(case, scene, brief, world, changed, missed)


def _apply_gestures(turn: Turn) -> Step:
    """Where several gestures apply, the first here wins."""
    if turn.scene.bookings:
        return closing.close(turn)
    if turn.case.booking:
        return closing.miss_booking(turn)
    picks = picking.explicit_picks(turn)
    attempts = [picking.book(turn, pick) for pick in picks]
    if booked := next((step for step in attempts if not step.notice), None):
        return booked
    if placed := by_hand.placed_by_hand(turn):
        return closing.close_by_hand(turn, placed)
    step = offering.keep_offering(replace(turn, case=by_hand.note_namesakes(turn)))
    return replace(step, notice=attempts[0].notice) if attempts else step
