from datetime import timedelta
from typing import TYPE_CHECKING

import click

from pliantd.cli.opening import open_service
from pliantd.cli.requests import find_request, read_time
from pliantd.cli.terminal import json_option, print_json, say
from pliantd.daemon.home import Home
from pliantd.errors import PliantError
from pliantd.model import Option, Span

if TYPE_CHECKING:
    from pliantd.workflow.turn import Turn


@click.command()
@click.argument("words", nargs=-1, required=True, metavar="[REQUEST] RANK")
@click.option("--at", metavar="TIME", help='Drag it to a time of your own first: "tue 14:00".')
@json_option
@click.pass_obj
def command(home: Home, words: tuple[str, ...], at: str | None, as_json: bool) -> None:
    """Keep a candidate and book it. Name the request, or part of it, if several are open.

    \b
    Examples:
      pliantd pick 2
      pliantd pick budget 1 --at "thu 15:00"
    """
    from pliantd.agenda import Fields, revise
    from pliantd.daemon.cycle import Cycle
    from pliantd.scheduling import describe_span
    from pliantd.workflow.actions import Replace
    from pliantd.workflow.decide import look

    rank = words[-1].strip("#.")
    if not rank.isdecimal():
        raise click.UsageError("end with the candidate's number, as in `pliantd pick budget 2`")
    with open_service(home) as service:
        cycle = Cycle(service)
        cycle.sync()
        token = find_request(cycle.survey, " ".join(words[:-1])).token
        turn = look(cycle.survey.case(token), cycle.survey.world(token))
        zone, now = turn.world.zone, turn.world.now
        standing = {turn.case.offer(seen.serial).rank: seen for seen in turn.scene.candidates}
        if not (seen := standing.get(int(rank))):
            ranks = ", ".join(map(str, sorted(standing))) or "none"
            raise PliantError(f"there is no candidate {rank}; those on offer: {ranks}")
        span = _own_time(at, turn, seen.entry.span.length) if at else None
        data = revise(seen.resource.data, Fields(status="CONFIRMED", span=span), zone=zone, now=now)
        cycle.apply([Replace(seen.resource, data)], token)
        notice = cycle.run().notice_for(token)
        booking = cycle.survey.case(token).booking
    if booking is None:
        raise PliantError(notice or "it was not booked; see `pliantd status`")
    if as_json:
        start, end = (
            t.astimezone(zone).isoformat() for t in (booking.span.start, booking.span.end)
        )
        print_json({"title": booking.title, "uid": booking.uid, "start": start, "end": end})
    else:
        say(f"Booked {booking.title}: {describe_span(booking.span, zone)}")


def _own_time(text: str, turn: "Turn", length: timedelta) -> Span:
    assert turn.case.request
    world = turn.world
    window = world.scheduler.understand(turn.case.request).window
    span = read_time(text, window, world.now, world.zone, length)
    if span.start < world.now:
        raise PliantError("that time has passed; give a later one")
    if turn.clashes(Option(span.start, span.end)):
        raise PliantError("that time clashes with your calendar; `pliantd busy` shows where")
    return span
