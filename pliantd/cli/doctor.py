import sys

import click

from pliantd.cli.opening import open_service
from pliantd.cli.terminal import console, json_option, print_json, printable
from pliantd.daemon.home import Home

_STYLES = {"ok": "green", "warning": "yellow", "failed": "bold red", "skipped": "dim"}


@click.command()
@json_option
@click.pass_obj
def command(home: Home, as_json: bool) -> None:
    """Check config, password, server, clock, sync, write access and service, and name each fix.

    It exits with 0 unless a check fails. The write test adds one event to the suggestions
    calendar and removes it.

    \b
    Example:
      pliantd doctor --json
    """
    from pliantd.setup.checks import examine

    checks, screen = [], console()
    for check in examine(home, open_service):
        checks.append(check)
        if not as_json:
            screen.print(f"{check.verdict:<8}", style=_STYLES[check.verdict], end="")
            screen.print(f"{check.name:<9}{printable(check.message)}", soft_wrap=True)
    exit_code = next((check.exit_code for check in checks if check.exit_code), 0)
    if as_json:
        listed = [{"name": c.name, "status": c.verdict, "message": c.message} for c in checks]
        print_json({"ok": not exit_code, "checks": listed})
    sys.exit(exit_code)
