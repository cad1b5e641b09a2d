import uuid
from dataclasses import replace
from datetime import datetime, time, timedelta
from typing import TYPE_CHECKING

import click

from pliantd.cli.opening import open_service
from pliantd.cli.requests import (
    directive_lines,
    option_as_json,
    people_and_places,
    show_options,
    show_preface,
)
from pliantd.cli.terminal import json_option, print_json, say
from pliantd.daemon.home import Home
from pliantd.errors import WishError
from pliantd.model import Request, Span

if TYPE_CHECKING:
    from pliantd.workflow.world import World


@click.command()
@click.argument("title")
@click.argument("wish", nargs=-1)
@people_and_places
@click.option("--invite", metavar="PEOPLE", help="Who gets an invitation once you pick.")
@click.option("--hold", is_flag=True, help="Keep the options free, to mail them to someone.")
@click.option("--notes", default="", help="Text that is carried to the booking.")
@json_option
@click.pass_obj
def command(
    home: Home,
    title: str,
    wish: tuple[str, ...],
    people: str | None,
    where: str | None,
    invite: str | None,
    hold: bool,
    notes: str,
    as_json: bool,
) -> None:
    """Add a meeting request to the inbox, and show its candidates.

    \b
    Example:
      pliantd request "Budget review" "45m next week, not friday" --with bob
    """
    from pliantd.daemon.cycle import Cycle
    from pliantd.workflow.actions import Create
    from pliantd.workflow.drafts import blind_spots
    from pliantd.workflow.marks import token_of

    if not title.strip():
        raise click.BadParameter("it is empty; name the meeting", param_hint="TITLE")
    directives = directive_lines(
        when=" ".join(wish), with_=people, invite=invite, where=where, hold="yes" if hold else ""
    )
    uid = str(uuid.uuid4())
    with open_service(home) as service:
        cycle = Cycle(service)
        world = cycle.sync().world()
        data = _compose(uid, title, f"{directives}\n{notes}".strip(), world)
        cycle.apply([Create(world.places.inbox, uid, data)], token_of(uid))
        notice = cycle.run().notice_for(token_of(uid))
        case = cycle.survey.case(token_of(uid))
        warnings = blind_spots(cycle.survey.sight, world.zone)
    understood = world.scheduler.understand(case.request).understood if case.request else ""
    ranked = [(offer.rank, offer.option) for offer in case.live]
    if as_json:
        candidates = [option_as_json(rank, option, world.zone) for rank, option in ranked]
        found = {"understood": understood, "candidates": candidates, "warnings": warnings}
        print_json({"token": case.token, "uid": uid, **found, "notice": notice})
        return
    show_preface(understood, warnings)
    show_options(ranked, world.zone)
    say(notice or "Keep one in your calendar app, or with `pliantd pick RANK`.")


def _compose(uid: str, title: str, notes: str, world: "World") -> str:
    """An all-day event in the request's window. A wish that is not understood adds nothing."""
    from pliantd.agenda import Fields, compose, read_item
    from pliantd.scheduling import read_directives
    from pliantd.workflow.brief import read_brief
    from pliantd.workflow.case import Case

    request = Request(title, world.now, read_directives(title, notes).wish)
    window = world.scheduler.understand(request).window
    first = window.start.astimezone(world.zone).date()
    # One day is enough where the wish has dates of its own.
    if world.scheduler.understand(replace(request, days=(first, first))).window == window:
        midnight = datetime.combine(first, time(), world.zone)
        window = Span(midnight, midnight + timedelta(days=1))
    fields = Fields(uid=uid, title=title, notes=notes, span=window, all_day=True, transparent=True)
    data = compose(fields, zone=world.zone, now=world.now)
    if trouble := read_brief(read_item(data, world.zone).entry, Case(""), world).trouble:
        raise WishError(trouble)
    return data
