from dataclasses import asdict
from zoneinfo import ZoneInfo

import click

from pliantd.cli.opening import open_service
from pliantd.cli.requests import find_request, option_as_json, show_options
from pliantd.cli.terminal import json_option, print_json, say
from pliantd.daemon.home import Home
from pliantd.errors import PliantError
from pliantd.model import Option


@click.command()
@click.argument("words", nargs=-1, metavar="[REQUEST] [RANK [RANK]]")
@click.option("--not", "time", metavar="TIME", help='Why not that time: "tue 14:00".')
@json_option
@click.pass_obj
def command(home: Home, words: tuple[str, ...], time: str | None, as_json: bool) -> None:
    """Say why a time was suggested, or why not. Name the request if several are open.

    \b
    Examples:
      pliantd explain                      every candidate, in a sentence each
      pliantd explain budget 2             all that spoke for and against number 2
      pliantd explain 1 3                  why one is above the other
      pliantd explain --not "tue 14:00"    why that time is not on offer
    """
    from pliantd.cli.why_not import why_not
    from pliantd.explaining.questions import Contender, why, why_above

    name, ranks = _split(words)
    if time is not None and len(ranks) > 1:
        raise click.UsageError("--not compares with one candidate; give at most one rank")
    with open_service(home) as service:
        survey = service.sync(read_only=True)
        case = find_request(survey, name)
        offered = {offer.rank: offer.option for offer in sorted(case.live, key=lambda o: o.rank)}
        if missing := [rank for rank in ranks if rank not in offered]:
            listed = ", ".join(map(str, offered)) or "none"
            raise PliantError(f"there is no candidate {missing[0]}; those on offer: {listed}")
        if time is not None:
            ranks = ranks or [*offered][:1]
            answer = why_not(time, case, ranks, service, survey)
    asked = [(rank, offered[rank]) for rank in ranks or offered]
    if time is None:
        if not offered:
            raise PliantError("that request has no candidates; `pliantd status` says why")
        contenders = [Contender(f"number {rank}", offered[rank]) for rank in ranks]
        answer = why_above(*contenders) if ranks[1:] else why(*contenders) if ranks else []
    assert case.request
    zone = home.settings.timezone
    if as_json:
        candidates = [_as_json(rank, option, zone) for rank, option in asked]
        print_json({"title": case.request.title, "candidates": candidates, "answer": answer})
        return
    say(case.request.title)
    show_options(asked, zone)
    if answer:
        say("\n".join(["", *answer]))


def _split(words: tuple[str, ...]) -> tuple[str, list[int]]:
    """The request's name, and the one or two ranks that follow it."""
    name, ranks = list(words), list[int]()
    while name and len(ranks) < 2 and (last := name[-1].strip("#.,")).isdecimal() and len(last) < 4:
        ranks.insert(0, int(last))
        name.pop()
    return " ".join(name), list(dict.fromkeys(ranks))


def _as_json(rank: int, option: Option, zone: ZoneInfo) -> dict[str, object]:
    justification = asdict(option.justification) if option.justification else None
    return {**option_as_json(rank, option, zone), "justification": justification}
