"""Wall-clock readings of many instants at once. Instants are POSIX seconds; days are ordinals."""

from dataclasses import dataclass, replace
from datetime import date, datetime
from functools import lru_cache
from zoneinfo import ZoneInfo

import numpy as np
from numpy.typing import ArrayLike, NDArray

Ints = NDArray[np.int64]
Mask = NDArray[np.bool_]

MINUTE = 60
HOUR = 3600
DAY = 86400
EPOCH = date(1970, 1, 1).toordinal()
_BLOCK = 128 * DAY  # clock changes are looked up, and remembered, this much at a time


def _offset(instant: int, zone: ZoneInfo) -> int:
    offset = datetime.fromtimestamp(instant, zone).utcoffset()
    return int(offset.total_seconds()) if offset else 0


@lru_cache(maxsize=512)
def _changes(zone: ZoneInfo, block: int) -> tuple[tuple[int, int], ...]:
    """The block's first instant and each clock change in it, with the offset from then on."""
    changes = [(block * _BLOCK, _offset(block * _BLOCK, zone))]
    for before in range(block * _BLOCK, (block + 1) * _BLOCK, DAY):
        after, old = before + DAY, changes[-1][1]
        if _offset(after, zone) != old:
            while after - before > 1:
                middle = (before + after) // 2
                before, after = (
                    (middle, after) if _offset(middle, zone) == old else (before, middle)
                )
            changes.append((after, _offset(after, zone)))
    return tuple(changes)


def _periods(instants: Ints, zone: ZoneInfo) -> tuple[Ints, Ints]:
    """The UTC offset at each instant, and an instant since which it has applied."""
    if not instants.size:
        return instants, instants
    blocks = range(instants.min() // _BLOCK, instants.max() // _BLOCK + 1)
    since, offsets = np.array([change for block in blocks for change in _changes(zone, block)]).T
    period = since.searchsorted(instants, "right") - 1
    return offsets[period], since[period]


def instants_of(days: Ints, seconds: Ints | int, zone: ZoneInfo) -> tuple[Ints, Mask]:
    """When the clock first shows that time on that day, and whether it does so at all."""
    local = (days - EPOCH) * DAY + seconds
    old, new = _periods(local - DAY, zone)[0], _periods(local + DAY, zone)[0]
    if np.array_equal(old, new):
        return local - old, np.ones(local.shape, bool)
    is_old, is_new = _periods(local - old, zone)[0] == old, _periods(local - new, zone)[0] == new
    return local - np.where(is_new & ~is_old, new, old), is_old | is_new


def midnight(day: date, zone: ZoneInfo) -> datetime:
    return datetime(day.year, day.month, day.day, tzinfo=zone)


@dataclass(frozen=True, slots=True)
class Wall:
    """Meetings as the paper's day, start and length. Times count seconds from that day's 00:00."""

    day: Ints
    start: Ints
    length: Ints
    # The least and the most that the clock shows meanwhile: start and end, unless it is put back.
    earliest: Ints
    latest: Ints

    @classmethod
    def read(cls, starts: ArrayLike, ends: ArrayLike, zone: ZoneInfo) -> "Wall":
        first, last = np.asarray(starts, np.int64), np.asarray(ends, np.int64)
        offset, _ = _periods(first, zone)
        final_offset, change = _periods(np.maximum(last - 1, first), zone)
        day, start = np.divmod(first + offset, DAY)
        earliest, latest = start, last + final_offset - day * DAY
        if (put_back := final_offset < offset).any():
            turn = change - day * DAY
            earliest = np.where(put_back, np.minimum(earliest, turn + final_offset), earliest)
            latest = np.where(put_back, np.maximum(latest, turn + offset), latest)
        return cls(day + EPOCH, start, last - first, earliest, latest)

    @classmethod
    def pieces(cls, first_day: int, last_day: int, cuts: set[int]) -> "Wall":
        """Those days, each cut at the same times of day, in order."""
        edges = np.array(sorted({0, DAY, *cuts}))
        days = np.arange(first_day, last_day + 1)
        start, end = np.tile(edges[:-1], days.size), np.tile(edges[1:], days.size)
        return cls(days.repeat(edges.size - 1), start, end - start, start, end)

    @property
    def weekday(self) -> Ints:
        return (self.day - 1) % 7

    def from_day_before(self) -> "Wall":
        """The same meetings as part of the night before: Saturday 01:00 is Friday 25:00."""
        return replace(
            self,
            day=self.day - 1,
            start=self.start + DAY,
            earliest=self.earliest + DAY,
            latest=self.latest + DAY,
        )
