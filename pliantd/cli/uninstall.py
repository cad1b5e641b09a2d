from typing import TYPE_CHECKING

import click

from pliantd.cli.opening import open_service
from pliantd.cli.terminal import printable, say
from pliantd.daemon.home import Home
from pliantd.errors import ConfigError, PliantError

if TYPE_CHECKING:
    from pliantd.dav.calendars import Calendar
    from pliantd.setup.dialogue import Dialogue


@click.command()
@click.option(
    "--delete-calendars/--keep-calendars",
    default=None,
    help="Delete inbox and suggestions if they are empty. With --yes they are kept by default.",
)
@click.option("--purge", is_flag=True, help="Also delete config, password and learned choices.")
@click.option("--offline", is_flag=True, help="Leave the server as it is, as when it is gone.")
@click.option("--yes", "-y", is_flag=True, help="Ask nothing.")
@click.pass_obj
def command(
    home: Home, delete_calendars: bool | None, purge: bool, offline: bool, yes: bool
) -> None:
    """Stop and remove the service, and take pliantd's suggestions out of your calendar.

    Requests, bookings and any candidate that you edited or picked stay where they are.

    \b
    Example:
      pliantd uninstall --purge
    """
    from pliantd.daemon.locks import only_instance
    from pliantd.setup import removal, unit
    from pliantd.setup.dialogue import Dialogue
    from pliantd.store.database import storage_errors

    if offline and delete_calendars:
        raise click.UsageError("--delete-calendars needs the server; leave out --offline")
    dialogue = Dialogue({"delete": delete_calendars}, printable, interactive=not yes)
    installed, configured = unit.is_installed_for(home), home.config_path.is_file()
    steps = ["stop and remove the service"] if installed else []
    if configured and not offline:
        steps.append("remove the candidates and notices that you have not touched")
    if configured and purge:
        steps.append(f"delete {home.config_path} and the stored password")
        steps.append(f"delete ALL learned choices in {home.state_dir}")
    if not steps:
        say(f"Nothing to remove for {home.config_path}.")
        return
    if not yes:
        say("\n  - ".join(["This will:", *steps]))
        if not dialogue.confirm("yes", "Go on?", default=False):
            raise PliantError("nothing was changed")
    if installed:
        unit.remove()
        say("Removed the service.")
    if not configured:
        return
    # A pliantd that is still running would put everything back.
    with storage_errors(home.state_dir), only_instance(home.state_dir):
        if not offline:
            _offer_to_delete(dialogue, home, _clean_calendars(home))
        if purge:
            removal.purge(home)
    if purge:
        say("Deleted the config, the stored password and the learned choices.")
    else:
        say("The config, the password and the learned choices are kept; --purge deletes them.")


def _clean_calendars(home: Home) -> list["Calendar"]:
    """Returns inbox and suggestions."""
    from pliantd.dav.errors import DavError
    from pliantd.setup.removal import withdraw_all

    try:
        with open_service(home) as service:
            service.sync(read_only=True)  # which does not create a calendar that is gone
            try:
                layout = service.mirror.layout
            except ConfigError as error:
                say(f"Left the calendars as they are ({str(error).partition(';')[0]}).")
                return []
            say(f"Removed candidates and notices: {withdraw_all(service)}.")
            return [layout.inbox, layout.suggestions]
    except DavError as error:
        error.args = (f"{error}; then run this again, or add --offline to leave the server be",)
        raise


def _offer_to_delete(dialogue: "Dialogue", home: Home, calendars: list["Calendar"]) -> None:
    from pliantd.setup.removal import delete_if_empty, is_empty

    empty = []
    for calendar in calendars:
        if not is_empty(home.settings, calendar):
            say(f'Kept "{calendar.name}", which holds events of yours.')
        elif calendar.own and not calendar.is_default:
            empty.append(calendar)
    names = " and ".join(f'"{calendar.name}"' for calendar in empty)
    if empty and dialogue.confirm("delete", f"Delete the empty {names}?", default=False):
        for calendar in empty:
            deleted = delete_if_empty(home.settings, calendar)
            say(f'Deleted "{calendar.name}".' if deleted else f'Kept "{calendar.name}": not empty.')
