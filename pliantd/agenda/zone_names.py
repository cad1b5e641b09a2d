"""What a TZID means when the calendar does not define it.

icalendar knows the exact Windows names, and its table is used here, but not display names.
"""

import re
import unicodedata
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from functools import cache, lru_cache
from zoneinfo import ZoneInfo, available_timezones

_OFFSET = re.compile(r"\(?(?:utc|gmt)? ?([+-])(\d\d?)(?:[:.]?([0-5]\d))?\)?")
# Outlook numbers the copies of a zone: "Romance Standard Time 1". "Russia Time Zone 3" is no copy.
_SEASON = re.compile(r"(?: (?:standard|daylight|summer))?(?: time(?: \d+)?)?$")
# Producers write these whatever the season. Those with two meanings (CST, IST, BST) are left out.
_COMMON_NAMES = {
    "z": "UTC",
    "coordinated universal": "UTC",
    "pst": "America/Los_Angeles",
    "pdt": "America/Los_Angeles",
    "mdt": "America/Denver",
    "cdt": "America/Chicago",
    "edt": "America/New_York",
    "cest": "Europe/Berlin",
    "jst": "Asia/Tokyo",
    "aest": "Australia/Sydney",
    "aedt": "Australia/Sydney",
    "australian eastern": "Australia/Sydney",
    "british": "Europe/London",
    "eastern european": "Europe/Athens",
    "eest": "Europe/Athens",
}
_LONGEST_NAME = 200


def plain(text: str) -> str:
    """Without letter case and accents."""
    if text.isascii():
        return text.lower()
    letters = unicodedata.normalize("NFKD", text.casefold())
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


@lru_cache(maxsize=256)
def iana_zone(tzid: str) -> ZoneInfo | None:
    try:
        return ZoneInfo(tzid) if len(tzid) < _LONGEST_NAME and tzid.count("/") < 3 else None
    except (KeyError, ValueError, OSError, ImportError, TypeError):
        return None


@lru_cache(maxsize=256)
def guess_zone(tzid: str) -> tuple[tzinfo | None, bool]:
    """The zone that a vendor's, Windows or display name stands for, and whether that is sure."""
    if zone := iana_zone(tzid):
        return zone, True
    name = plain(tzid[:_LONGEST_NAME]).strip()
    steps = name.split("/")
    # "/mozilla.org/20070129_1/America/New_York", "US-Eastern"
    for ending in (*("/".join(steps[at:]) for at in range(len(steps))), name.replace("-", "/")):
        if key := _keys().get(ending.replace(" ", "_")):
            return ZoneInfo(key), True
    stated = _OFFSET.match(name)
    offset = _offset(stated) if stated else None
    places = name[stated.end() :] if stated else name
    # "W. Europe Standard Time", "(UTC+10:00) Canberra, Melbourne, Sydney"
    for place in (places, *re.split(r"[,;/:()]| - ", places)):
        key = _places().get(_SEASON.sub("", place.strip(), count=1))
        if key and (offset is None or offset in _offsets_of(ZoneInfo(key))):
            return ZoneInfo(key), True
    # With a place that is not known, neither is its summer time.
    return (None, False) if offset is None else (timezone(offset), not places.strip())


def _offset(stated: re.Match[str]) -> timedelta | None:
    offset = timedelta(hours=int(stated[2]), minutes=int(stated[3] or 0))
    return None if offset.days else -offset if stated[1] == "-" else offset


def standard_offset(zone: ZoneInfo) -> timedelta:
    """Its offset in winter, as display names give it."""
    return min(datetime(2025, month, 1, tzinfo=zone).utcoffset() or timedelta() for month in (1, 7))


def _offsets_of(zone: ZoneInfo) -> set[timedelta | None]:
    """Those it has had since display names came into use."""
    moments = (datetime(year, month, 1, tzinfo=UTC) for year in (2005, 2025) for month in (1, 7))
    return {moment.astimezone(zone).utcoffset() for moment in moments}


@cache
def _keys() -> dict[str, str]:
    return {key.lower(): key for key in sorted(available_timezones())}


@cache
def _places() -> dict[str, str]:
    from icalendar.timezone.windows_to_olson import WINDOWS_TO_OLSON

    cities = {name.rpartition("/")[2].replace("_", " "): key for name, key in _keys().items()}
    windows = {
        _SEASON.sub("", name.lower(), count=1): key
        for name, key in WINDOWS_TO_OLSON.items()
        if key.lower() in _keys()
    }
    return cities | windows | _COMMON_NAMES
