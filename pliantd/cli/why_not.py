"""`explain --not TIME`: what rules a time out, or else what ranks it lower, as things stand now."""

from collections.abc import Sequence
from datetime import timedelta
from zoneinfo import ZoneInfo

from pliantd.assistant import CALENDAR_AROUND, Assistant
from pliantd.cli.requests import read_time
from pliantd.daemon.service import Service
from pliantd.daemon.survey import Survey
from pliantd.errors import PliantError
from pliantd.explaining.questions import Contender, why_above
from pliantd.learning.learner import Situation
from pliantd.model import Option, Span
from pliantd.scheduling import describe_span
from pliantd.scheduling.wording import listing
from pliantd.workflow.case import Case, State
from pliantd.workflow.drafts import blind_spots
from pliantd.workflow.offering import too_blind


def why_not(
    text: str, case: Case, ranks: Sequence[int], service: Service, survey: Survey
) -> list[str]:
    """Lines about that time, set against the candidate in `ranks` if there is one."""
    assert case.request
    scheduler, zone, now = service.scheduler, service.settings.timezone, survey.now
    problem = scheduler.understand(case.request)
    rival = next((offer for offer in case.live if offer.rank in ranks), None)
    exact_rival = rival and not rival.option.relaxed
    length = rival.option.length if rival and exact_rival else timedelta(seconds=problem.lengths[0])
    span = read_time(text, problem.window, now, zone, length)
    when = describe_span(span, zone)
    if same := [offer for offer in case.live if offer.option.instants == span.instants]:
        return [f"{when} is on offer, as number {same[0].rank}.", same[0].option.explanation]

    busy, reach = survey.world(case.token).busy, problem.reach
    calendar = busy(
        Span(min(reach.start, now - CALENDAR_AROUND), max(reach.end, now + CALENDAR_AROUND))
    )
    if span.start < reach.start or span.end > reach.end:
        calendar = busy(Span(span.start - timedelta(days=1), span.end + timedelta(days=1)))
    availability = survey.availability(problem)
    if objections := scheduler.objections(
        problem, span, calendar=calendar, availability=availability, now=now
    ):
        return [f"Not {when}, because {listing(objections)}."]

    if notice := too_blind(survey.sight, now):
        raise PliantError(notice.detail)
    lines = [f"{when} is free and fits.", *blind_spots(survey.sight, zone)]
    if rival:
        options = scheduler.exact(problem, calendar=calendar, availability=availability, now=now)
        asked = scheduler.place(
            problem, span, calendar=calendar, availability=availability, now=now
        )
        on_grid = any(option.instants == span.instants for option in options)
        lines.append(_passed_over(span, case, survey, on_grid=on_grid))
        situation = Situation(case.request, calendar, now)
        first, second = _ranked_now(service.assistant, [asked, rival.option], options, situation)
        lines += why_above(Contender("that time", first), Contender(f"number {rival.rank}", second))
        lines.append(
            f'To take it: pliantd pick {case.token} {rival.rank} --at "{_typed(span, zone)}"'
        )
    return lines


def _passed_over(span: Span, case: Case, survey: Survey, *, on_grid: bool) -> str:
    if any(o.state == State.DELETED and o.option.overlaps(span) for o in case.offers):
        return "You deleted a suggestion at that time, so I do not offer it again."
    if overlapped := [str(offer.rank) for offer in case.live if offer.option.overlaps(span)]:
        return f"It overlaps number {listing(overlapped)}, and candidates never overlap."
    if not on_grid:
        return "It lies between the start times that I try; schedule.step sets those."
    if any(not r.entry.all_day and r.entry.span.overlaps(span) for r in survey.suggestions):
        return "Another request has a candidate then, and I keep requests apart while I can."
    return "It did not make the few that I showed. As I rank them now:"


def _ranked_now(
    assistant: Assistant, pair: list[Option], options: list[Option], situation: Situation
) -> tuple[Option, ...]:
    """The two with fresh justifications, from one ranking with all the other options."""
    taken = {option.instants for option in pair}
    ranking = assistant.rank([*pair, *(o for o in options if o.instants not in taken)], situation)
    rows = [ranking.options.index(option) for option in pair]
    return assistant.explainer.explain(ranking, dict.fromkeys(rows, "next best"), assistant.past)


def _typed(span: Span, zone: ZoneInfo) -> str:
    return f"{span.start.astimezone(zone):%Y-%m-%d %H:%M}-{span.end.astimezone(zone):%H:%M}"
