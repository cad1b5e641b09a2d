from dataclasses import asdict
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING

import click

from pliantd.cli.learned import open_store
from pliantd.cli.opening import open_service
from pliantd.cli.terminal import json_option, print_json, printable
from pliantd.daemon.home import Home
from pliantd.store.files import write_output

if TYPE_CHECKING:
    from pliantd.assistant import Assistant
    from pliantd.explaining.report import Report


@click.command()
@click.option(
    "--html",
    "page",
    is_flag=False,
    flag_value="pliantd-profile.html",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="[FILE]",
    help="Write a page to open in a browser. Default: pliantd-profile.html.",
)
@json_option
@click.pass_obj
def command(home: Home, page: Path | None, as_json: bool) -> None:
    """Show what was learned: when you like to meet, and how well the suggestions do.

    \b
    Examples:
      pliantd profile
      pliantd profile --html profile.html
    """
    from threadpoolctl import threadpool_limits

    from pliantd.explaining.report import make_report

    assistant, now = _taught(home), datetime.now(UTC)
    with threadpool_limits(1):  # on matrices so small, threads spin for longer than they work
        learned = assistant.profile(now), assistant.tradeoffs(now)
        report = make_report(assistant.explainer, *learned, assistant.past, now)
    if page:
        from pliantd.cli.profile_page import render

        write_output(page, render(report))
        click.echo(printable(f"Wrote {page}."), err=as_json)
    if as_json:
        print_json(_as_json(report))
    elif not page:
        from pliantd.cli.profile_text import show

        show(report)


def _taught(home: Home) -> "Assistant":
    """With the calendar as fresh as can be had: just synced, from the cache, or not at all."""
    from pliantd.assistant import Assistant
    from pliantd.daemon.locks import is_running
    from pliantd.dav.errors import DavError

    if not home.settings.accounts:
        assistant = Assistant(home.settings)
        with open_store(home) as store:
            assistant.learn(store.choices())
        return assistant
    with open_service(home) as service:
        if home.settings.learning.history and not is_running(home.state_dir):
            try:
                service.sync(read_only=True)
                errors = service.mirror.health.errors
            except DavError as error:
                errors = (error,)
            for cause in errors:
                click.echo(printable(f"Using your calendar as last synced: {cause}"), err=True)
        return service.assistant


def _as_json(report: "Report") -> dict[str, object]:
    from pliantd.explaining.outcomes import any_kept, first_kept
    from pliantd.explaining.traits import DAYS, clock

    return {
        "basis": report.basis,
        "choices": len(report.choices),
        "first_kept": first_kept(report.choices),
        "any_kept": any_kept(report.choices),
        "likes": [asdict(taste) for taste in report.likes],
        "dislikes": [asdict(taste) for taste in report.dislikes],
        "stated": [asdict(verdict) for verdict in report.stated],
        "gives_up": report.gives_up,
        "heat": [
            {"day": DAYS[day], "start": clock(minute), "value": value}
            for (day, minute), value in report.heat.items()
        ],
    }
