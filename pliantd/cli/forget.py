import sys
from datetime import datetime

import click

from pliantd.cli.learned import choice_line, count_choices, open_store, short_id
from pliantd.cli.terminal import say
from pliantd.daemon.home import Home
from pliantd.errors import PliantError
from pliantd.model import Choice

_LISTED = 10


@click.command()
@click.argument("ids", nargs=-1, metavar="[ID]...")
@click.option("--last", is_flag=True, help="The newest choice.")
@click.option(
    "--since",
    type=click.DateTime(["%Y-%m-%d", "%Y-%m-%d %H:%M"]),
    metavar="DATE",
    help="All made on or after that day, as 2027-01-12.",
)
@click.option("--all", "everything", is_flag=True, help="Every choice.")
@click.option("--yes", "-y", is_flag=True, help="Do not ask before forgetting several.")
@click.pass_obj
def command(
    home: Home,
    ids: tuple[str, ...],
    last: bool,
    since: datetime | None,
    everything: bool,
    yes: bool,
) -> None:
    """Unlearn choices, by the IDs that `pliantd choices` shows. No event is changed.

    \b
    Examples:
      pliantd forget 3fa81c07
      pliantd forget --since 2027-01-12
    """
    if sum(map(bool, (ids, last, since, everything))) != 1:
        raise click.UsageError(
            "give IDs from `pliantd choices`, or one of --last, --since and --all"
        )
    with open_store(home) as store:
        choices = store.choices()
    zone = home.settings.timezone
    if ids:
        choices = list(dict.fromkeys(_named(name, choices) for name in ids))
    elif since:
        choices = [choice for choice in choices if choice.made_at >= since.replace(tzinfo=zone)]
    elif last:
        choices = choices[-1:]
    for choice in choices[-_LISTED:]:
        say(choice_line(choice, zone))
    if len(choices) > _LISTED:
        say(f"... and {len(choices) - _LISTED} earlier")
    # The store is closed meanwhile, so that the daemon does not wait for the answer.
    if len(choices) > 1 and not yes:
        _confirm(len(choices))
    with open_store(home) as store:
        store.forget_choices(choice.key for choice in choices)
    say(f"Forgot {count_choices(len(choices))}.")
    if everything and home.settings.learning.history:
        say("I still learn from your calendar. To stop that, set history = false under [learning].")


def _named(name: str, choices: list[Choice]) -> Choice:
    matches = [c for c in choices if name == c.key or name.strip().lower() == short_id(c)]
    if not matches:
        raise PliantError(f'no choice has the ID "{name}"; see `pliantd choices`')
    if len(matches) > 1:
        raise PliantError(
            f"two choices have the ID {name}; use a key from `pliantd choices --json`"
        )
    return matches[0]


def _confirm(count: int) -> None:
    try:
        agreed = click.confirm(f"Forget these {count} choices for good?")
    except click.Abort:
        if sys.stdin.isatty():
            raise
        agreed = False
    if not agreed:
        raise PliantError("nothing was forgotten; answer y, or add --yes in a script")
