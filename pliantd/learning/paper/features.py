"""The paper's 297 features for many slots at once.

Times are wall-clock minutes since the start of any one Monday, as (start, end) rows. A slot is
judged with the meetings that start in its own Monday-to-Sunday week. Each week is counted once,
and each slot only corrects the counts that it changes.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pliantd.learning.learner import Feature
from pliantd.learning.paper.table import AMOUNTS, DAYS, GLOBAL, LOCAL, PERIODS, SIZES, TRAITS
from pliantd.learning.timeline import DAY, HOUR, WEEK, Ints, merged

Vectors = NDArray[np.int8]

FEATURES = tuple(Feature(trait.words, trait.concept) for trait in TRAITS)

PERIOD_EDGES = np.array([8, 10, 12, 13, 15, 17]) * HOUR
OPENING, CLOSING = int(PERIOD_EDGES[0]), int(PERIOD_EDGES[-1])

_MEETING_SIZE_EDGES = np.array([60, 120])
_BLOCK_SIZE_EDGES = np.array([120, 180])
_WORKDAYS = len(DAYS)
_WORKING_HOURS = np.arange(_WORKDAYS)[:, None] * DAY + [OPENING, CLOSING]
_AMOUNT_COLUMNS = np.eye(len(AMOUNTS), dtype=np.int8)


class _Counts(NamedTuple):
    """Each indexed by week or slot, then by the seven days, then by period or size."""

    meetings: Ints  # with a period before and one after the paper's five
    meeting_blocks: Ints
    free_blocks: Ints


def boolean_features(slots: ArrayLike, meetings: ArrayLike) -> Vectors:
    """The paper's vector for each slot: of the slot, and of its week with the slot booked."""
    local, booked, _ = _describe(slots, meetings, 0, 0)
    return np.hstack([local, booked])


def feature_changes(
    slots: ArrayLike, meetings: ArrayLike, slot_case: ArrayLike = 0, meeting_case: ArrayLike = 0
) -> Vectors:
    """As `boolean_features`, less what the week had already, so that weeks can be compared.

    A slot sees only the meetings with its own case number. That lets one call cover many states
    of the same week.
    """
    local, booked, before = _describe(slots, meetings, slot_case, meeting_case)
    return np.hstack([local, booked - before])


def _describe(
    slots: ArrayLike, meetings: ArrayLike, slot_case: ArrayLike, meeting_case: ArrayLike
) -> tuple[Vectors, Vectors, Vectors]:
    slots, meetings = (np.asarray(rows, np.int64).reshape(-1, 2) for rows in (slots, meetings))
    if not len(slots):
        nothing = np.zeros((0, len(GLOBAL)), np.int8)
        return _local(slots), nothing, nothing
    weeks, week = np.unique(_week_key(slots, slot_case), return_inverse=True)
    keys = _week_key(meetings, meeting_case)
    meeting_week = np.searchsorted(weeks, keys).clip(max=len(weeks) - 1)
    seen = weeks[meeting_week] == keys
    new, old = _lay_out(slots, week), _lay_out(meetings[seen], meeting_week[seen])

    blocks = merged(old)
    gaps = _gaps(blocks, len(weeks))
    before = _Counts(
        _tally(old, _period(old), len(PERIODS) + 2, len(weeks)),
        _tally(blocks, _size(blocks), len(SIZES), len(weeks)),
        _tally(gaps, _size(gaps), len(SIZES), len(weeks)),
    )
    after = _Counts(*(counts[week] for counts in before))
    rows = np.arange(len(new))
    after.meetings[rows, _day(new), _period(new)] += 1
    _join_blocks(after.meeting_blocks, blocks, new)
    _split_gaps(after.free_blocks, gaps, new)
    return _local(slots), _amounts(after), _amounts(before)[week]


def _week_key(spans: Ints, case: ArrayLike) -> Ints:
    return (np.asarray(case, np.int64) << 32) + spans[:, 0] // WEEK


def _lay_out(spans: Ints, week: Ints) -> Ints:
    """Put the numbered weeks end to end on one line, cut so that none touches the next."""
    within = spans - spans[:, :1] // WEEK * WEEK
    laid_out: Ints = np.minimum(within, WEEK - 1) + week[:, None] * WEEK
    return laid_out


def _day(spans: Ints) -> Ints:
    return spans[:, 0] // DAY % 7


def _period(spans: Ints) -> Ints:
    return np.searchsorted(PERIOD_EDGES, spans[:, 0] % DAY, "right")


def _size(spans: Ints, edges: Ints = _BLOCK_SIZE_EDGES) -> Ints:
    return np.searchsorted(edges, spans[:, 1] - spans[:, 0], "right")


def _local(slots: Ints) -> Vectors:
    columns = np.zeros((len(slots), len(LOCAL)), np.int8)
    columns[:, :5] = _day(slots)[:, None] == np.arange(_WORKDAYS)
    columns[:, 5:10] = _period(slots)[:, None] == 1 + np.arange(len(PERIODS))
    columns[:, 10:] = _size(slots, _MEETING_SIZE_EDGES)[:, None] == np.arange(len(SIZES))
    return columns


def _gaps(blocks: Ints, weeks: int) -> Ints:
    """The free stretches of the working days."""
    hours = (np.arange(weeks)[:, None, None] * WEEK + _WORKING_HOURS).ravel()
    closed = np.concatenate([[0], hours, [weeks * WEEK]]).reshape(-1, 2)
    # A meeting of no length divides nothing.
    taken = merged(np.vstack([closed, blocks[blocks[:, 1] > blocks[:, 0]]]))
    return taken.ravel()[1:-1].reshape(-1, 2)


def _tally(spans: Ints, kind: Ints, kinds: int, weeks: int) -> Ints:
    cells = spans[:, 0] // DAY * kinds + kind
    return np.bincount(cells, minlength=weeks * 7 * kinds).reshape(weeks, 7, kinds)


def _count(counts: Ints, rows: Ints, blocks: Ints, change: int) -> None:
    np.add.at(counts, (rows, _day(blocks), _size(blocks)), change)


def _remove(counts: Ints, blocks: Ints, first: Ints, stop: Ints) -> Ints:
    """Uncount blocks[first:stop] in each row. Returns the rows that lost any."""
    lost = (stop - first).clip(min=0)
    rows = np.repeat(np.arange(len(lost)), lost)
    _count(counts, rows, blocks[np.arange(len(rows)) + (stop - lost.cumsum())[rows]], -1)
    return np.flatnonzero(lost)


def _join_blocks(counts: Ints, blocks: Ints, new: Ints) -> None:
    first = np.searchsorted(blocks[:, 1], new[:, 0], "left")
    stop = np.searchsorted(blocks[:, 0], new[:, 1], "right")
    rows = _remove(counts, blocks, first, stop)
    joined = new.copy()
    joined[rows, 0] = np.minimum(new[rows, 0], blocks[first[rows], 0])
    joined[rows, 1] = np.maximum(new[rows, 1], blocks[stop[rows] - 1, 1])
    _count(counts, np.arange(len(new)), joined, +1)


def _split_gaps(counts: Ints, gaps: Ints, new: Ints) -> None:
    first = np.searchsorted(gaps[:, 1], new[:, 0], "right")
    stop = np.searchsorted(gaps[:, 0], new[:, 1], "left")
    rows = _remove(counts, gaps, first, stop)
    earlier = np.column_stack([gaps[first[rows], 0], new[rows, 0]])
    later = np.column_stack([new[rows, 1], gaps[stop[rows] - 1, 1]])
    rests = np.vstack([earlier, later])
    left = rests[:, 1] > rests[:, 0]
    _count(counts, np.tile(rows, 2)[left], rests[left], +1)


def _amounts(counts: _Counts) -> Vectors:
    """Each share of Table 1, in its order, as one of 0, (0, 25], (25, 75] or (75, 100] percent."""
    meetings, busy, free = counts
    in_period = meetings[:, :, 1:-1]
    all_meetings, all_busy, all_free = (each.sum((1, 2))[:, None] for each in counts)
    shares = (
        (busy.sum(1), all_busy),
        (free.sum(1), all_free),
        (in_period.sum(1), all_meetings),
        (meetings[:, :_WORKDAYS].sum(2), all_meetings),
        (in_period[:, :_WORKDAYS], all_meetings),
        (busy[:, :_WORKDAYS], all_busy),
        (free[:, :_WORKDAYS], all_free),
    )
    parts = np.hstack([part.reshape(len(part), -1) for part, _ in shares])
    wholes = np.repeat(
        np.hstack([whole for _, whole in shares]), [part[0].size for part, _ in shares], axis=1
    )
    amount: Vectors = (parts > 0).astype(np.int8) + (4 * parts > wholes) + (4 * parts > 3 * wholes)
    return _AMOUNT_COLUMNS.take(amount, axis=0).reshape(len(parts), -1)
