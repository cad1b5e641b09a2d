"""What the commands that deal in requests share: options, finding one, showing its candidates."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from typing import TYPE_CHECKING
from zoneinfo import ZoneInfo

import click
from click.decorators import FC

from pliantd.cli.terminal import say
from pliantd.errors import PliantError, WishError
from pliantd.model import Option, Span

if TYPE_CHECKING:
    from pliantd.daemon.survey import Survey
    from pliantd.workflow.case import Case


def people_and_places(command: FC) -> FC:
    people = click.option(
        "--with", "people", metavar="PEOPLE", help='Who must be free: "bob, kim (optional)".'
    )
    places = click.option("--where", metavar="PLACES", help='For example "Room A or online".')
    return people(places(command))


def directive_lines(**directives: str | None) -> str:
    """Options of a command, as they would be typed into a request's notes."""
    given = {key.rstrip("_"): " ".join((text or "").split()) for key, text in directives.items()}
    return "\n".join(f"{key}: {text}" for key, text in given.items() if text)


def find_request(survey: "Survey", name: str | None) -> "Case":
    """The open request with that title, part of a title, or token. With no name, the only one."""
    from pliantd.workflow.marks import title_key

    cases = [survey.case(token) for token in survey.requests]
    titled = [(case, case.request.title) for case in cases if case.request and not case.booking]
    wanted = title_key(name or "")
    exact = [pair for pair in titled if wanted in (title_key(pair[1]), pair[0].token)]
    matches = exact or [pair for pair in titled if wanted in title_key(pair[1])]
    if len(matches) == 1:
        return matches[0][0]
    if not titled:
        raise PliantError("no request has candidates; see `pliantd status`")
    cause = "several requests match" if matches else f'no open request matches "{name}"'
    listed = ", ".join(f'"{title}" ({case.token})' for case, title in matches or titled)
    raise PliantError(f"{cause}; name one of {listed}")


def read_time(text: str, window: Span, now: datetime, zone: ZoneInfo, length: timedelta) -> Span:
    """Said of a request for next week, "tue 14:00" is next week's Tuesday."""
    from pliantd.scheduling import parse_moment

    span = parse_moment(text, now, zone, length)
    if not span.overlaps(window):
        first = max(window.start, now).astimezone(zone).date()
        with suppress(WishError):  # the text has a date of its own
            return parse_moment(f"{text} {first}..{first + timedelta(days=6)}", now, zone, length)
    return span


def option_as_json(rank: int, option: Option, zone: ZoneInfo) -> dict[str, object]:
    return {
        "rank": rank,
        "start": option.start.astimezone(zone).isoformat(),
        "end": option.end.astimezone(zone).isoformat(),
        "explanation": option.explanation,
        "relaxed": [relaxation.detail for relaxation in option.relaxed],
        "place": option.place,
        "unknown": list(option.unknown),
    }


def show_preface(understood: str, warnings: Sequence[str]) -> None:
    say("\n".join([f"Understood as: {understood}", *warnings, ""]))


def show_options(ranked: Sequence[tuple[int, Option]], zone: ZoneInfo) -> None:
    from pliantd.scheduling import describe_span
    from pliantd.workflow.drafts import candidate_title, caveats

    for rank, option in ranked:
        place = f", {option.place}" if option.place else ""
        say(candidate_title(rank, describe_span(option, zone) + place, option))
        for line in (option.explanation, *caveats(option, zone)):
            say(f"   {line}")
