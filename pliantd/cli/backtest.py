from datetime import timedelta
from statistics import fmean, median_low
from typing import TYPE_CHECKING
from zoneinfo import ZoneInfo

import click

from pliantd.cli.opening import open_service
from pliantd.cli.terminal import console, json_option, print_json, printable, say
from pliantd.cli.zones import zone_option
from pliantd.daemon.home import Home
from pliantd.errors import PliantError
from pliantd.model import Event, Span

if TYPE_CHECKING:
    from pliantd.agenda import Feed

_METHODS = {
    "default": "pliantd's learner",
    "pliant-2005": "The 2005 paper's",
    "earliest": "Earliest first",
    "random": "Random",
}
_TOO_SHORT = (
    "the weeks that hold the first {} one-off meetings are only learned from, and no such meeting "
    "follows them; use a longer calendar"
)
_NONE_FITS = (
    "no one-off meeting in the scored weeks starts on the hour or half hour, mon-fri 07:00-20:00, "
    "at a time that was free; check --timezone, or raise --weeks"
)
_LONGEST = timedelta(weeks=520)  # on either side of a file's middle; series have no end


@click.command()
@click.argument(
    "file", type=click.Path(exists=True, dir_okay=False, allow_dash=True), required=False
)
@zone_option("The zone that FILE's owner lives in.")
@click.option(
    "--weeks",
    type=click.IntRange(1, 520),
    default=104,
    show_default=True,
    help="Score at most this many of the latest weeks.",
)
@json_option
@click.pass_obj
def command(
    home: Home, file: str | None, timezone: ZoneInfo | None, weeks: int, as_json: bool
) -> None:
    """Replay a calendar's past and count how often the time taken was among the first five.

    With no FILE, the calendar is your own. FILE is an .ics, or a CSV with the columns start and
    end, and if known created, recurring and title. Nothing is stored.

    \b
    Example:
      pliantd backtest work.ics --timezone Europe/Berlin
    """
    from rich.progress import track

    from pliantd.config import Settings
    from pliantd.evaluation.backtest import WARM_UP, backtest, weeks_of

    without_config = file and not home.config_path.exists()
    zone = timezone or (Settings() if without_config else home.settings).timezone
    events = _of_file(file, zone) if file else _of_account(home, weeks)
    scored, errors = weeks_of(events, zone)[-weeks:], console(stderr=True)
    by_week = track(
        backtest(scored, zone),
        "Replaying weeks",
        total=len(scored),
        console=errors,
        transient=True,
        disable=not errors.is_terminal,
    )
    hits = [each for week in by_week for each in week]
    if not hits:
        cause = _NONE_FITS if scored else _TOO_SHORT.format(WARM_UP)
        raise PliantError(f"nothing to score among {len(events):,} events: {cause}")
    shares = {method: fmean(each[method] for each in hits) for method in _METHODS}
    if as_json:
        print_json({"meetings": len(hits), "weeks": len(scored), "top_five": shares})
        return
    say(f"The time taken was in the top five, of {len(hits):,} meetings in {len(scored)} weeks:")
    for method, label in _METHODS.items():
        say(f"  {label:<20}{shares[method]:>6.1%}")


def _of_account(home: Home, weeks: int) -> list[Event]:
    from pliantd.assistant import HISTORY_BEFORE

    with open_service(home) as service:
        service.sync(read_only=True)
        now = service.clock()
        _warn([str(error) for error in service.mirror.health.errors])
        return service.mirror.busy(Span(now - timedelta(weeks=weeks) - HISTORY_BEFORE, now))


def _of_file(path: str, zone: ZoneInfo) -> list[Event]:
    from pliantd.agenda import limits, read_feed
    from pliantd.evaluation.diary import read_diary

    try:
        with click.open_file(path, "rb") as file:
            data = file.read(limits.FEED_SIZE + 1)
        limits.check_size(len(data), limits.FEED_SIZE)
        if path.lower().endswith(".ics") or b"BEGIN:VCALENDAR" in data[:1000].upper():
            return _of_feed(read_feed(data, zone), zone)
        return read_diary(data.decode("utf-8-sig", errors="replace"), zone)
    except OSError as error:
        raise PliantError(f"cannot read {path}: {error.strerror}") from None
    except PliantError as error:
        raise PliantError(f"{path}: {error}") from None


def _of_feed(feed: "Feed", zone: ZoneInfo) -> list[Event]:
    """What happened between the first one-off event and the last."""
    from pliantd.agenda import Viewer

    starts = [item.entry.span.start for item in feed.items if not item.entry.recurring]
    if not starts:
        return []
    middle = median_low(starts)
    near = [start for start in starts if abs(start - middle) <= _LONGEST]
    week = timedelta(weeks=1)
    events, refused = feed.busy(Span(min(near) - week, max(near) + week), Viewer(zone))
    _warn([*feed.problems, *refused])
    return events


def _warn(problems: list[str]) -> None:
    if problems:
        more = f" (and {len(problems) - 1:,} more)" if len(problems) > 1 else ""
        click.echo(f"pliantd: warning: {printable(problems[0])}{more}", err=True)
