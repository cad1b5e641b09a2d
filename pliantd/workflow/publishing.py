"""Writing new candidates. One that is on the server is never rewritten: an app that holds the old
version would drop the user's pick, or put the old time back.
"""

from dataclasses import replace
from datetime import timedelta
from itertools import count as numbers

from pliantd.agenda import compose
from pliantd.model import Span
from pliantd.workflow import drafts, messages
from pliantd.workflow.actions import Create, Step
from pliantd.workflow.brief import Brief
from pliantd.workflow.case import Case, Offer, State
from pliantd.workflow.marks import part_seal, seal
from pliantd.workflow.turn import Turn

# A restart or a retry is over before most apps refresh, so the round is still seen as one.
_TOGETHER = timedelta(minutes=1)


def publish(turn: Turn, brief: Brief, count: int) -> Step:
    """Start a round, or add replacements to it."""
    assert brief.problem
    world = turn.world
    owed = [offer for offer in turn.case.offers if offer.state == State.LAPSED]
    case = turn.case.with_state(State.WITHDRAWN, owed)
    standing = [seen for seen in turn.scene.candidates if case.offer(seen.serial).live]
    exclude: list[Span] = [seen.entry.span for seen in standing]
    refused = [offer.option for offer in case.offers if offer.state == State.DELETED]
    exclude += refused
    if brief.invitation and not brief.entry.all_day:
        exclude.append(brief.entry.span)

    proposal = world.propose(brief.problem, turn.busy, exclude, count)
    if not proposal.candidates:
        notice = messages.no_other_time() if refused else messages.no_room(proposal.obstacle)
        return Step(case, notice=None if standing else notice)

    earlier = [offer for offer in case.offers if offer.round == case.round]
    in_use = {offer.rank for offer in case.live}
    first = max((offer.rank for offer in earlier), default=0) + 1
    ranks = (rank for rank in numbers(first) if rank not in in_use)
    on_offer = [*(seen.entry.span for seen in standing), *proposal.candidates]
    offers = [
        Offer(
            serial="",
            calendar=world.places.suggestions,
            round=case.round,
            rank=rank,
            option=option,
            title=drafts.candidate_title(rank, brief.title, option),
            notes=drafts.candidate_notes(brief, option, on_offer, world),
            late=bool(earlier),
        )
        for option, rank in zip(proposal.candidates, ranks, strict=False)
    ]
    return _write(turn, brief, replace(case, proposed_at=world.now), offers)


def resume(turn: Turn, brief: Brief) -> Step:
    """Finish a round that was cut short. New names: the old ones may yet turn up on the server."""
    unwritten = [offer for offer in turn.case.offers if offer.state == State.PLANNED]
    case = turn.case.with_state(State.WITHDRAWN, unwritten)
    thinned = turn.case.thinned_by_user
    if thinned and len(unwritten) == 1:  # the last may have arrived, and gone with the others
        return Step(replace(case, thinned_by_user=True), wake_at=turn.world.now)
    assert case.proposed_at
    apart = thinned or turn.world.now - case.proposed_at > _TOGETHER
    calendar = turn.world.places.suggestions  # the one that they were meant for may be gone
    offers = [replace(o, late=o.late or apart, calendar=calendar) for o in unwritten]
    return _write(turn, brief, case, offers)


def _write(turn: Turn, brief: Brief, case: Case, offers: list[Offer]) -> Step:
    world, named, creates = turn.world, [], []
    for offer in offers:
        sealed = seal(offer.title, offer.notes, offer.option.place, span=offer.option)
        parts = part_seal(offer.title) + part_seal(offer.notes)
        named.append(replace(offer, serial=world.nonce + parts + sealed))
        fields = drafts.candidate(case.token, brief, named[-1])
        assert fields.uid
        data = compose(fields, zone=world.zone, now=world.now)
        creates.append(Create(offer.calendar, fields.uid, data, unused=True))
    return Step(replace(case, offers=(*case.offers, *named)), tuple(creates))
