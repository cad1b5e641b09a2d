from functools import partial
from zoneinfo import ZoneInfo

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
from pliantd.cli.zones import zone_option
from pliantd.daemon.home import Home
from pliantd.errors import PliantError
from pliantd.model import Request


@click.command()
@click.argument("wish", nargs=-1)
@click.option("--title", default="", help="The kind of meeting can change the ranking.")
@people_and_places
@zone_option("The zone of the text for a mail.")
@json_option
@click.pass_obj
def command(
    home: Home,
    wish: tuple[str, ...],
    title: str,
    people: str | None,
    where: str | None,
    timezone: ZoneInfo | None,
    as_json: bool,
) -> None:
    """Print good times, also as text for a mail. No event is written and nothing is learned.

    \b
    Example:
      pliantd suggest "1h next week, afternoon" --timezone America/New_York
    """
    from pliantd.scheduling import mail_text, read_directives
    from pliantd.workflow.drafts import blind_spots
    from pliantd.workflow.offering import too_blind

    zone = home.settings.timezone
    said = read_directives("", directive_lines(with_=people, where=where))
    with open_service(home) as service:
        request = Request(
            title, service.clock(), " ".join(wish), people=said.people, places=said.places
        )
        problem = service.scheduler.understand(request)
        survey = service.sync(read_only=True)
        if notice := too_blind(survey.sight, survey.now):
            raise PliantError(notice.detail)
        count = home.settings.schedule.candidates
        proposal = survey.propose("", problem, partial(survey.busy, ""), (), count)
    if not proposal.candidates:
        raise PliantError(proposal.obstacle)
    ranked = list(enumerate(proposal.candidates, start=1))
    mail = mail_text(proposal.candidates, timezone or zone)
    if as_json:
        print_json(
            {
                "understood": proposal.understood,
                "candidates": [option_as_json(rank, option, zone) for rank, option in ranked],
                "mail": mail,
                "warnings": blind_spots(survey.sight, zone),
            }
        )
        return
    show_preface(proposal.understood, blind_spots(survey.sight, zone))
    show_options(ranked, zone)
    say(f"\nFor a mail:\n{mail}")
