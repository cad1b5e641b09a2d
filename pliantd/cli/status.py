from contextlib import closing
from dataclasses import asdict

import click

from pliantd.cli.terminal import json_option, print_json, say
from pliantd.daemon.home import Home
from pliantd.daemon.locks import is_running
from pliantd.daemon.report import Report
from pliantd.store.database import storage_errors
from pliantd.store.state import Store


@click.command()
@json_option
@click.pass_obj
def command(home: Home, as_json: bool) -> None:
    """Show open requests, the last sync and anything wrong. It asks no server.

    \b
    Example:
      pliantd status --json
    """
    with storage_errors(home.state_dir), closing(Store(home.state_dir)) as store:
        report, learned = Report.load(store), store.count_choices()
        running = is_running(home.state_dir)
    if as_json:
        print_json(
            {
                "running": running,
                "last_sync": report.synced_at and report.synced_at.isoformat(timespec="seconds"),
                "open_requests": len(report.requests),
                "choices_learned": learned,
                "requests": [asdict(request) for request in report.requests],
                "errors": report.errors,
                "warnings": report.warnings,
            }
        )
        return
    synced = "never"
    if report.synced_at:
        synced = f"{report.synced_at.astimezone(home.settings.timezone):%a %d %b %Y, %H:%M}"
        synced += " (no change seen since)" if running and not report.errors else ""
    say(f"Daemon:          {'running' if running else 'not running'}")
    say(f"Last sync:       {synced}")
    say(f"Choices learned: {learned}")
    say(f"Open requests:   {len(report.requests)}")
    for request in report.requests:
        count = f"{request.candidates} candidate{'' if request.candidates == 1 else 's'}"
        state = " ".join(request.notice.split()) or count
        say(f"  {request.title}: {state}")
    for problem in (*report.errors, *report.warnings):
        say(f"Problem: {problem}")
