"""Turning a pick into a lesson."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import datetime, timedelta

from pliantd.learning.ranking import clashes_of, given_up_by
from pliantd.learning.timeline import week_start
from pliantd.model import Choice, Event, Option, Proposal, Span
from pliantd.scheduling import Scheduler


def make_choice(
    scheduler: Scheduler,
    proposal: Proposal,
    span: Span,
    *,
    now: datetime,
    key: str,
    option: Option | None = None,
) -> Choice:
    """The user took `span`, shown or not. Pass `option` where a time does not identify it."""
    if span.length.total_seconds() <= 0:
        raise ValueError("a choice must end after it starts")
    picked = option or _option_at(scheduler, proposal, span)
    shown = [_bare(candidate) for candidate in proposal.candidates]
    same = [_identity(candidate) == _identity(picked) for candidate in shown]
    return Choice(
        key=key,
        made_at=now,
        request=proposal.request,
        proposed_at=proposal.made_at,
        picked=_bare(picked),
        rejected=tuple(candidate for candidate, it in zip(shown, same, strict=True) if not it),
        shown_rank=same.index(True) + 1 if any(same) else None,
        calendar=busy_times(proposal.calendar, [proposal.window, picked, *shown]),
    )


def busy_times(events: Iterable[Event], spans: Sequence[Span]) -> tuple[Event, ...]:
    """What a lesson needs of a calendar: whole weeks around the spans, and none of its text."""
    zone = spans[0].start.tzinfo
    first = week_start(min(span.start for span in spans), zone)
    last = week_start(max(span.end for span in spans) + timedelta(weeks=1, seconds=-1), zone)
    return tuple(
        replace(event, title="", people=(), place="", uid="")
        for event in events
        if event.end > first and event.start < last
    )


def teaches_taste(picked: Option, rejected: Option) -> bool:
    """Not if the pick had another advantage: it met the wish better, or gave up something else."""
    return (
        picked.preferred <= rejected.preferred
        and clashes_of(picked) >= clashes_of(rejected)
        and given_up_by(picked) >= given_up_by(rejected)
    )


def _option_at(scheduler: Scheduler, proposal: Proposal, span: Span) -> Option:
    instants = span.instants
    for option in (*proposal.candidates, *proposal.ranking):
        if option.instants == instants:
            return option
    problem = scheduler.understand(proposal.request)
    return scheduler.place(
        problem, span, calendar=proposal.calendar, availability={}, now=proposal.made_at
    )


def _identity(option: Option) -> tuple[object, ...]:
    return option.instants, option.people, option.place


def _bare(option: Option) -> Option:
    return replace(option, explanation="", justification=None)
