"""Reading a calendar's past from a CSV file."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from datetime import datetime, time, timedelta
from zoneinfo import ZoneInfo

from dateutil import parser

from pliantd.errors import PliantError
from pliantd.model import Event

# Headings, without case, spaces or punctuation. Outlook and Google put date and time apart.
_COLUMNS = {
    "start": ("start", "starts", "begin", "from", "dtstart", "startdate", "startdatetime"),
    "start time": ("starttime",),
    "end": ("end", "ends", "to", "dtend", "enddate", "enddatetime"),
    "end time": ("endtime",),
    "date": ("date", "day"),
    "created": ("created", "createdat", "creationtime"),
    "title": ("title", "subject", "summary"),
    "recurring": ("recurring",),
    "all day": ("allday", "alldayevent"),
}
_FIELD_OF = {heading: field for field, headings in _COLUMNS.items() for heading in headings}
_BLANK = frozenset(["", "na", "n/a", "#n/a", "nan", "nat", "null", "none", "-", "–", "—"])
_YES = re.compile(r"(?i)true|t|yes|y|x|1([.,]0*)?(e\+0+)?")
_NO = re.compile(r"(?i)false|f|no|n|0([.,]0*)?(e\+0+)?")
_DAY_AND_MONTH = re.compile(r"(?<![\d:./-])(\d\d?)([./-])(\d\d?)\2\d\d")
_EXAMPLE = "write it like 2027-01-12 14:00"

_Row = dict[str, str]


def read_diary(text: str, zone: ZoneInfo) -> list[Event]:
    """Events from columns `start` and `end`, and `created`, `recurring` and `title` if present."""
    rows = dict(_rows(text))
    day_first = _is_day_first(
        row.get(field, "") for row in rows.values() for field in ("date", "start", "end", "created")
    )
    events = []
    for line, row in rows.items():
        try:
            events.append(_event(row, zone, day_first))
        except ValueError as error:
            raise PliantError(f"line {line}: {error}") from None
    return events


def _rows(text: str) -> Iterator[tuple[int, _Row]]:
    """Below the first line that, with some delimiter, names a start and an end."""
    lines = io.StringIO(text, newline=None).readlines()
    try:
        top, delimiter, fields = _header(lines)
        reader = csv.reader(lines[top:], delimiter=delimiter, skipinitialspace=True)
        for cells in reader:
            cells = [" ".join(cell.split()) for cell in cells]
            row = {
                f: c for f, c in zip(fields, cells, strict=False) if f and c.lower() not in _BLANK
            }
            if row and not cells[0].startswith("#") and _fields(cells) != fields:
                yield top + reader.line_num, row
    except csv.Error as error:
        raise PliantError(f"not a CSV file that can be read: {error}") from None


def _header(lines: list[str]) -> tuple[int, str, list[str]]:
    for number, line in enumerate(lines[:50]):
        for delimiter in ",;\t|":
            fields = _fields(next(csv.reader([line], delimiter=delimiter), []))
            if {"start", "end"} <= {field.removesuffix(" time") for field in fields}:
                return number, delimiter, fields
    raise PliantError("no columns named start and end; add that heading and save as CSV in UTF-8")


def _fields(headings: list[str]) -> list[str]:
    return [_FIELD_OF.get(re.sub(r"[\W_]", "", heading).lower(), "") for heading in headings]


def _is_day_first(cells: Iterable[str]) -> bool:
    """Whether 03/04/2027 is in April. One date past the 12th settles it for the whole file."""
    dates = [match for cell in cells if (match := _DAY_AND_MONTH.search(cell))]
    day_first = any(int(date[1]) > 12 or date[2] == "." for date in dates)
    month_first = any(int(date[3]) > 12 for date in dates)
    if dates and day_first == month_first:
        raise PliantError(f"cannot tell day from month in {dates[0].string!r}; {_EXAMPLE}")
    return day_first


def _event(row: _Row, zone: ZoneInfo, day_first: bool) -> Event:
    def moment(*fields: str) -> datetime:
        return _moment(" ".join(row[f] for f in fields if f in row), fields[0], zone, day_first)

    start, end = moment("start", "date", "start time"), moment("end", "date", "end time")
    all_day = _flag(row, "all day") or start.time() == end.time() == time.min
    if all_day and start == end:
        end += timedelta(days=1)
    if end < start:
        raise ValueError(f"it ends at {end:%Y-%m-%d %H:%M}, before it starts; correct or remove it")
    return Event(
        start,
        end,
        title=row.get("title", ""),
        created=moment("created") if "created" in row else None,
        recurring=_flag(row, "recurring"),
        all_day=all_day,
    )


def _flag(row: _Row, field: str) -> bool:
    text = row.get(field, "no")
    if not (_YES.fullmatch(text) or _NO.fullmatch(text)):
        raise ValueError(f"{field} is {text!r}; write yes or no")
    return bool(_YES.fullmatch(text))


def _moment(text: str, field: str, zone: ZoneInfo, day_first: bool) -> datetime:
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        moment = _spelled(text, field, day_first and bool(_DAY_AND_MONTH.search(text)))
    if not 1900 < moment.year < 2200:
        raise ValueError(f"the {field} {text!r} is in the year {moment.year}; {_EXAMPLE}")
    return moment.astimezone(zone) if moment.tzinfo else moment.replace(tzinfo=zone)


def _spelled(text: str, field: str, day_first: bool) -> datetime:
    # dateutil fills what is missing from a default, so two defaults show whether anything was.
    defaults = (datetime(2000, 1, 1), datetime(2004, 3, 3))  # noqa: DTZ001
    try:
        one, other = (parser.parse(text, default=each, dayfirst=day_first) for each in defaults)
        if one == other:
            return one
    except (ValueError, OverflowError):
        pass
    raise ValueError(f"the {field} {text!r} is not a date and time; {_EXAMPLE}")
