"""A short VTIMEZONE for a zone of the system's database.

icalendar's own lists dates up to a fixed year, which would leave an endless series without summer
time after it. This one gives yearly rules wherever the zone follows any.
"""

from bisect import bisect_left
from calendar import monthrange
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from zoneinfo import ZoneInfo

from pliantd.agenda.content import escape
from pliantd.agenda.rules import WEEKDAYS
from pliantd.agenda.times import DAY, local_text, utc

# Long enough for each date to fall on every weekday, so that only the true rule fits.
_YEARS = 13
_PROBE = 6 * DAY


def tzid_of(zone: ZoneInfo) -> str:
    return zone.key or "Local"


def local_tail(moment: datetime, is_date: bool, zone: ZoneInfo) -> str:
    """A property's tail that gives this reading of the clock in `zone`."""
    text = local_text(moment.astimezone(zone))
    if is_date:
        return f";VALUE=DATE:{text[:8]}"
    return f":{text}Z" if zone.key == "UTC" else f";TZID={tzid_of(zone)}:{text}"


@lru_cache(maxsize=16)
def describe_zone(zone: ZoneInfo, year: int) -> str:
    """The body of a VTIMEZONE that holds from the start of `year` on."""
    opening = datetime(min(year, 9980) - 1, 1, 1, tzinfo=UTC)
    first, last = opening.timestamp(), opening.replace(year=opening.year + _YEARS).timestamp()
    kinds: dict[tuple[int, int], list[datetime]] = {}
    for instant in _changes(zone, int(first), int(last)):
        before, after = _offset(zone, instant - 1), _offset(zone, instant)
        kinds.setdefault((before, after), []).append(utc(instant + before))
    rules = {kind: _yearly_rule(onsets) for kind, onsets in kinds.items()}
    if kinds and all(rules.values()):
        parts = [_observance(*kind, kinds[kind][0], rule) for kind, rule in rules.items()]
    else:
        offset = _offset(zone, first)
        parts = [_observance(offset, offset, opening)]
        parts += [_observance(*kind, onset) for kind, onsets in kinds.items() for onset in onsets]
    return f"\nTZID:{escape(tzid_of(zone))}{''.join(parts)}"


def _offset(zone: ZoneInfo, instant: float) -> int:
    return int((datetime.fromtimestamp(instant, zone).utcoffset() or timedelta()).total_seconds())


def _changes(zone: ZoneInfo, first: int, last: int) -> Iterator[int]:
    """Found by search, as zoneinfo does not list them."""
    for low in range(first, last, _PROBE):
        high, before = min(low + _PROBE, last), _offset(zone, low)
        if _offset(zone, high) != before:
            seconds = range(low, high)
            yield low + bisect_left(seconds, True, key=lambda at: _offset(zone, at) != before)


def _yearly_rule(onsets: list[datetime]) -> str:
    """The rule that gives exactly these onsets, or ""."""
    days = [onset.day for onset in onsets]
    patterns = {(onset.month, onset.weekday(), onset.time()) for onset in onsets}
    if len(onsets) != _YEARS or len(patterns) > 1 or max(days) - min(days) != 6:
        return ""
    month, weekday = onsets[0].month, WEEKDAYS[onsets[0].weekday()]
    if max(days) == monthrange(onsets[0].year, month)[1]:
        which = f"BYDAY=-1{weekday}"
    elif max(days) % 7 == 0:
        which = f"BYDAY={max(days) // 7}{weekday}"
    else:
        which = f"BYDAY={weekday};BYMONTHDAY={','.join(map(str, sorted(set(days))))}"
    return f"\nRRULE:FREQ=YEARLY;BYMONTH={month};{which}"


def _observance(before: int, after: int, onset: datetime, rule: str = "") -> str:
    kind = "DAYLIGHT" if after > before else "STANDARD"
    return (
        f"\nBEGIN:{kind}\nDTSTART:{local_text(onset)}{rule}"
        f"\nTZOFFSETFROM:{_offset_text(before)}\nTZOFFSETTO:{_offset_text(after)}\nEND:{kind}"
    )


def _offset_text(seconds: int) -> str:
    hours, minutes = divmod(abs(seconds) // 60, 60)
    return f"{'-' if seconds < 0 else '+'}{hours:02}{minutes:02}"
