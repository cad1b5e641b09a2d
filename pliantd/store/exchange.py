"""The export file: the learned choices as JSON. docs/explanations.md describes the format."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import MINYEAR, datetime, timedelta

from pydantic import TypeAdapter, ValidationError

from pliantd.errors import PliantError
from pliantd.model import Choice, Event

FORMAT, VERSION = "pliantd-choices", 1
MOST_BYTES = 200_000_000
_YEARS = range(1971, 3000)
_LONGEST_OPTION = timedelta(days=366)


class ExchangeError(PliantError):
    exit_code = 65  # EX_DATAERR


@dataclass(frozen=True, slots=True)
class Export:
    format: str
    version: int
    choices: tuple[Choice, ...]
    # UIDs of events that answered a request. They were learned as choices, so never as history.
    bookings: tuple[str, ...] = ()


def write_export(choices: list[Choice], bookings: set[str]) -> bytes:
    export = Export(FORMAT, VERSION, tuple(choices), tuple(sorted(bookings)))
    return TypeAdapter(Export).dump_json(export, indent=1, exclude_defaults=True) + b"\n"


def read_export(data: bytes) -> Export:
    """All of it or an error, so that half a file is never imported."""
    if len(data) > MOST_BYTES:
        raise ExchangeError(f"the file is over {MOST_BYTES // 10**6} MB, which no export is")
    try:
        document = json.loads(data)
    except (ValueError, RecursionError) as error:
        raise ExchangeError(f"the file is not complete JSON ({error}); export it again") from None
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise ExchangeError("the file is not a pliantd export; make one with `pliantd export FILE`")
    version = document.get("version")
    if isinstance(version, int) and version > VERSION:
        raise ExchangeError(
            f"the file has version {version}, from a newer pliantd; upgrade pliantd"
        )
    if version != VERSION:
        raise ExchangeError("the file's version is missing or unknown; export it again")
    try:
        export = TypeAdapter(Export).validate_json(json.dumps(document))
    except ValidationError as error:
        first = error.errors()[0]
        where, what = ".".join(map(str, first["loc"])), first["msg"].removeprefix("Value error, ")
        raise ExchangeError(f"{where}: {what}; mend it or export it again") from None
    for number, choice in enumerate(export.choices):
        if fault := next(_faults(choice), None):
            raise ExchangeError(f"choices.{number}: {fault}; mend it or export it again")
    return export


def _faults(choice: Choice) -> Iterator[str]:
    """What has the right types, but would break or poison every later fit."""
    options = (choice.picked, *choice.rejected)
    moments: list[datetime] = [choice.made_at, choice.proposed_at, choice.request.asked_at]
    moments += [moment for option in options for moment in (option.start, option.end)]
    if not choice.key:
        yield "its key is empty"
    if any(moment.tzinfo is None for moment in moments):
        yield "a time has no UTC offset"
    if any(moment.year not in _YEARS for moment in moments):
        yield f"a time lies outside the years {_YEARS[0]} to {_YEARS[-1]}"
    if not all(map(_is_plausible, choice.calendar)):
        yield "a busy time is impossible"
    if any(not timedelta(0) < option.length <= _LONGEST_OPTION for option in options):
        yield "an option does not end after it starts, or lasts over a year"
    utilities = [given.utility for option in options for given in option.relaxed]
    if any(
        not 0 <= share <= 1 for share in (*utilities, *(option.preferred for option in options))
    ):
        yield "a utility lies outside 0 to 1"
    if choice.shown_rank is not None and not 1 <= choice.shown_rank <= len(options):
        yield "shown_rank is not the rank of any option"


def _is_plausible(busy: Event) -> bool:
    in_range = busy.start.year > MINYEAR + 1 and busy.length >= timedelta(0)
    return in_range and timedelta(0) <= busy.travel <= _LONGEST_OPTION
