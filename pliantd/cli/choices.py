from zoneinfo import ZoneInfo

import click

from pliantd.cli.learned import choice_line, open_store, short_id
from pliantd.cli.terminal import json_option, print_json, say
from pliantd.daemon.home import Home
from pliantd.model import Choice, Span


@click.command()
@click.option("--last", type=click.IntRange(min=1), metavar="N", help="Only the newest N.")
@json_option
@click.pass_obj
def command(home: Home, last: int | None, as_json: bool) -> None:
    """List the picks that were learned from, oldest first.

    \b
    Example, to check "you picked a morning in 9 of your last 12 choices":
      pliantd choices --last 12
    """
    with open_store(home) as store:
        choices = store.choices()[-(last or 0) :]
    zone = home.settings.timezone
    if as_json:
        print_json([_as_json(choice, zone) for choice in choices])
    elif not choices:
        say("No choices yet. Each candidate that you keep is one.")
    else:
        say(f"{'ID':<8}  {'Picked on':<10}  {'Time':<23}  {'Was':<13}  Meeting")
        say("\n".join(choice_line(choice, zone) for choice in choices))


def _as_json(choice: Choice, zone: ZoneInfo) -> dict[str, object]:
    def times(span: Span) -> dict[str, str]:
        start, end = span.start.astimezone(zone), span.end.astimezone(zone)
        return {"start": start.isoformat(), "end": end.isoformat()}

    return {
        "id": short_id(choice),
        "key": choice.key,
        "title": choice.request.title,
        "made_at": choice.made_at.astimezone(zone).isoformat(),
        **times(choice.picked),
        "shown_rank": choice.shown_rank,
        "rejected": [times(option) for option in choice.rejected],
        "busy": [times(event) for event in choice.calendar],
    }
