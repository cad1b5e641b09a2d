"""A working week in the terminal."""

from collections.abc import Sequence
from datetime import date, timedelta
from zoneinfo import ZoneInfo

from rich import box
from rich.table import Table
from rich.text import Text

from pliantd.agenda import Entry
from pliantd.demo.sample import span_at
from pliantd.model import Event, Span
from pliantd.scheduling.wording import describe_day

_HALF_HOURS = [hour / 2 for hour in range(18, 34)]
_WIDTH = 12


def draw_week(
    monday: date, events: Sequence[Event], candidates: Sequence[Entry], zone: ZoneInfo
) -> Table:
    # Each has a sign of its own, so that the week reads without colour too.
    blocks = [(entry.span, "▶", entry.title, "bold black on yellow") for entry in candidates]
    blocks += [(e, "✔", e.title, "bold black on green") for e in events if e.booked]
    blocks += [(e, "░", e.title, "white on blue") for e in events]

    def cell(slot: Span) -> Text:
        for span, sign, title, style in blocks:
            if span.overlaps(slot):
                label = title if span.start >= slot.start else ""
                return Text(f"{sign}{label}"[:_WIDTH].ljust(_WIDTH), style)
        return Text()

    days = [monday + timedelta(days=weekday) for weekday in range(5)]
    table = Table("", box=box.SQUARE, padding=0, border_style="dim")
    for day in days:
        table.add_column(describe_day(day), width=_WIDTH, no_wrap=True)
    for hour in _HALF_HOURS:
        label = f"{hour:02.0f}:00" if hour % 1 == 0 else ""
        table.add_row(label, *(cell(span_at(day, hour, 30, zone)) for day in days))
    return table
