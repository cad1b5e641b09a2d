"""The calendar of someone who has so far held most meetings in the morning."""

import random
from collections.abc import Iterator
from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from pliantd.agenda import Fields, compose
from pliantd.model import Span

_WEEKS_BACK, _WEEKS_AHEAD = 8, 5
# Title, rule, weekday of the first one, start hour, minutes.
_SERIES = (
    ("Stand-up", "FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR", 0, 9, 15),
    ("Planning", "FREQ=WEEKLY", 0, 13, 90),
    ("Team lunch", "FREQ=WEEKLY", 2, 12, 60),
    ("Retro", "FREQ=WEEKLY;INTERVAL=2", 4, 14, 60),
)
_TITLES = ("Design review", "Interview", "Customer call", "1:1", "Roadmap", "Vendor call", "Demo")
_START_HOURS = {9.5: 4, 10: 8, 10.5: 4, 11: 6, 13: 1, 14: 2, 15: 1}  # with their weights


def sample_events(this_monday: date, zone: ZoneInfo) -> Iterator[str]:
    rng = random.Random(7)
    first_monday = this_monday - timedelta(weeks=_WEEKS_BACK)
    for number, (title, rule, weekday, hour, minutes) in enumerate(_SERIES):
        span = span_at(first_monday + timedelta(days=weekday), hour, minutes, zone)
        fields = Fields(uid=f"series-{number}", title=title, span=span, rrule=rule)
        yield compose(fields, zone=zone, now=span.start)
    for week in range(-_WEEKS_BACK, _WEEKS_AHEAD):
        monday = this_monday + timedelta(weeks=week)
        taken = [
            span_at(monday + timedelta(days=weekday), hour, minutes, zone)
            for _, _, weekday, hour, minutes in _SERIES
        ]
        for number in range(10 if week <= 1 else 4):  # later weeks have yet to fill up
            (start,) = rng.choices([*_START_HOURS], [*_START_HOURS.values()])
            day = monday + timedelta(days=rng.randrange(5))
            span = span_at(day, start, rng.choice((30, 60, 60)), zone)
            if not any(span.overlaps(other) for other in taken):
                taken.append(span)
                fields = Fields(uid=f"event{week}-{number}", title=rng.choice(_TITLES), span=span)
                created = min(day, this_monday) - timedelta(days=rng.randrange(2, 12))
                yield compose(fields, zone=zone, now=datetime.combine(created, time(10), zone))


def span_at(day: date, hour: float, minutes: int, zone: ZoneInfo) -> Span:
    start = datetime.combine(day, time(), zone) + timedelta(hours=hour)
    return Span(start, start + timedelta(minutes=minutes))
