from collections.abc import Iterator, Sequence
from datetime import UTC, date, datetime, time, timedelta
from itertools import groupby
from zoneinfo import ZoneInfo

import click

from pliantd.agenda import (
    UnreadableError,
    Viewer,
    limits,
    merge_spans,
    plain_address,
    read_feed,
)
from pliantd.cli.opening import open_service
from pliantd.cli.terminal import json_option, print_json, printable, say
from pliantd.cli.zones import zone_option
from pliantd.daemon.home import Home
from pliantd.errors import PliantError
from pliantd.model import Span

_DAY = click.DateTime(["%Y-%m-%d", "%Y%m%d", "%Y/%m/%d"])
_FILE = click.Path(exists=True, dir_okay=False, allow_dash=True)
_DEFAULT_DAYS = 7
_WARNINGS_SHOWN = 10
_FAILURES_SHOWN = 3


@click.command()
@click.option("--ics", type=_FILE, metavar="FILE", help="Read this file; - is stdin.")
@click.option("--from", "first", type=_DAY, metavar="DATE", help="The first day. Default: today.")
@click.option(
    "--to", "stop", type=_DAY, metavar="DATE", help="The day after the last. Default: a week on."
)
@zone_option("The zone of days and floating times.")
@click.option(
    "--me", multiple=True, metavar="ADDRESS", help="With --ics: leave out what it has declined."
)
@json_option
@click.pass_obj
def command(
    home: Home,
    ics: str | None,
    first: datetime | None,
    stop: datetime | None,
    timezone: ZoneInfo | None,
    me: tuple[str, ...],
    as_json: bool,
) -> None:
    """Print the busy time of your calendars or, with no config needed, of an .ics file.

    \b
    Example:
      pliantd busy --ics work.ics --from 2027-03-01 --to 2027-03-08 --timezone Europe/Berlin
    """
    if me and not ics:
        raise click.UsageError("--me goes with --ics; an account's addresses are in the config")
    zone = timezone or (_system_zone() if ics else home.settings.timezone)
    window = _window(first, stop, zone)
    if ics:
        viewer = Viewer(zone, frozenset(map(plain_address, me)))
        spans, failures = _of_file(ics, window, viewer)
    else:
        spans, failures = _of_account(home, window)
    busy = merge_spans(spans, window)
    if as_json:
        print_json([[_stamp(span.start), _stamp(span.end)] for span in busy])
    else:
        say("\n".join(_by_day(busy, window, zone)))
    if failures:
        raise PliantError(f"busy time may be missing: {_some_of(failures)}")


def _some_of(failures: list[str]) -> str:
    more = len(failures) - _FAILURES_SHOWN
    return "; ".join(failures[:_FAILURES_SHOWN]) + (f"; and {more:,} more" if more > 0 else "")


def _system_zone() -> ZoneInfo:
    from tzlocal import get_localzone

    return get_localzone()


def _window(first: datetime | None, stop: datetime | None, zone: ZoneInfo) -> Span:
    if not all(1000 <= day.year < 9000 for day in (first, stop) if day):
        raise click.UsageError("--from and --to must lie in the years 1000 to 8999")
    opening = (first or datetime.now(zone)).date()
    closing = stop.date() if stop else opening + timedelta(days=_DEFAULT_DAYS)
    if closing <= opening:
        raise click.UsageError(f"--to is the day after the last one, so it must be after {opening}")
    return Span(datetime.combine(opening, time(), zone), datetime.combine(closing, time(), zone))


def _of_file(path: str, window: Span, viewer: Viewer) -> tuple[Sequence[Span], list[str]]:
    try:
        with click.open_file(path, "rb") as file:
            feed = read_feed(file.read(limits.FEED_SIZE + 1), viewer.zone)
        _warn([f"{path}: {problem}" for problem in feed.problems])
        return feed.busy(window, viewer)
    except OSError as error:
        raise PliantError(f"cannot read {path}: {error.strerror}") from None
    except UnreadableError as error:
        raise UnreadableError(f"{path}: {error}") from None


def _of_account(home: Home, window: Span) -> tuple[Sequence[Span], list[str]]:
    with open_service(home) as service:
        service.sync(read_only=True)
        events = service.mirror.busy(window)
        health = service.mirror.health
    _warn([f"{name}: unreadable events: {count}" for name, count in health.unreadable.items()])
    spans = [Span(event.start.astimezone(UTC) - event.travel, event.end) for event in events]
    return spans, [str(error) for error in health.errors]


def _warn(warnings: Sequence[str]) -> None:
    for warning in warnings[:_WARNINGS_SHOWN]:
        click.echo(f"pliantd: warning: {printable(warning)}", err=True)
    if len(warnings) > _WARNINGS_SHOWN:
        click.echo(f"pliantd: and {len(warnings) - _WARNINGS_SHOWN} more warnings", err=True)


def _stamp(moment: datetime) -> str:
    return moment.isoformat(timespec="seconds").replace("+00:00", "Z")


def _by_day(busy: list[Span], window: Span, zone: ZoneInfo) -> Iterator[str]:
    last = window.end.date() - timedelta(days=1)
    yield f"{'Busy' if busy else 'Nothing busy'} from {window.start.date()} through {last} ({zone})"
    for day, spans in groupby(busy, lambda span: span.start.astimezone(zone).date()):
        yield f"{day:%a} {day}  {', '.join(_hours(span, day, zone) for span in spans)}"


def _hours(span: Span, day: date, zone: ZoneInfo) -> str:
    start, end = span.start.astimezone(zone), span.end.astimezone(zone)
    last = (end - timedelta(seconds=1)).date()
    closing = "24:00" if end.date() > last else f"{end:%H:%M}"
    return (
        f"{start:%H:%M}-{closing}"
        if last == day
        else f"{start:%H:%M} to {last:%a} {last} {closing}"
    )
