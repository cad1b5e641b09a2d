import sys
from pathlib import Path
from typing import Any

import click

from pliantd.cli.opening import open_service
from pliantd.cli.terminal import printable
from pliantd.daemon.home import Home

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.command()
@click.option("--server", metavar="ADDRESS", help="The server's address, or your mail address.")
@click.option(
    "--provider",
    type=click.Choice(["nextcloud", "icloud", "fastmail", "radicale"], case_sensitive=False),
    help="A preset. Nextcloud also needs --server.",
)
@click.option("--account", metavar="NAME", help="The account to change, or to add.")
@click.option("--username", metavar="NAME", help="The login name.")
@click.option("--password-stdin", is_flag=True, help="Read the password from stdin. Implies --yes.")
@click.option("--password-file", type=_FILE, help="Always read the password from this file.")
@click.option("--password-command", metavar="COMMAND", help="Always get it from this command.")
@click.option(
    "--keyring/--no-keyring",
    default=None,
    help="Keep it in the keyring, or in a private file. Default: the keyring if it works.",
)
@click.option("--ca-file", type=_FILE, help="A certificate authority to trust, as PEM.")
@click.option("--target", metavar="CALENDAR", help="Where bookings go.")
@click.option("--inbox", metavar="CALENDAR", help="Where you put requests.")
@click.option("--suggestions", metavar="CALENDAR", help="Where candidates appear.")
@click.option("--timezone", metavar="ZONE", help="Such as Europe/Berlin.")
@click.option("--hours", metavar="WISH", help='Working hours, such as "mon-fri 9-17".')
@click.option("--like", metavar="LIST", help='Such as "mornings, back to back", or "none".')
@click.option("--dislike", metavar="LIST", help='Such as "friday afternoon", or "none".')
@click.option(
    "--overlap/--no-overlap", default=None, help="With no room, offer times that overlap a meeting."
)
@click.option(
    "--importance",
    metavar="LIST",
    help="Most important first: overlap, participants, window, length, others, location.",
)
@click.option("--service/--no-service", default=None, help="Install and start the user service.")
@click.option("--linger/--no-linger", default=None, help="Keep it running while logged out.")
@click.option(
    "--yes", "-y", "--non-interactive", is_flag=True, help="Ask nothing: take each default."
)
@click.pass_obj
def command(home: Home, /, yes: bool, password_stdin: bool, **flags: Any) -> None:
    """Set up an account, the two calendars, your first preferences and the service.

    Run it again to change an answer or add an account: your edits to the config are kept.

    \b
    Examples:
      pliantd init
      pliantd init --yes --provider nextcloud --server cloud.example.org \\
        --username alice --password-command "pass show caldav"
    """
    from pliantd.setup.dialogue import Dialogue
    from pliantd.setup.wizard import set_up

    if sum(map(bool, (password_stdin, flags["password_file"], flags["password_command"]))) > 1:
        raise click.UsageError("give one of --password-stdin, --password-file, --password-command")
    if password_stdin:
        flags["password"] = sys.stdin.readline().removeprefix("\ufeff").rstrip("\r\n")
    for name in ("password_file", "ca_file"):
        flags[name] = flags[name] and str(flags[name].absolute())
    set_up(Dialogue(flags, printable, interactive=not (yes or password_stdin)), home, open_service)
