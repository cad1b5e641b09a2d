"""The starts and ends worth trying."""

from collections.abc import Sequence

import numpy as np

from pliantd.errors import WishError
from pliantd.model import Span
from pliantd.scheduling.constraints import At, Between, Times, leaves
from pliantd.scheduling.rules import Rules
from pliantd.scheduling.wall import DAY, Ints, instants_of

MAX_SLOTS = 250_000
MAX_MEETINGS = 3_000_000  # of a series, over all its slots


def _named_starts(times: Times, grid: Ints, length: int) -> set[int]:
    """Starts off the grid that the wish needs: "at 9:10", or a range that is only just enough."""
    starts = set()
    for leaf in leaves(times.tree):
        if isinstance(leaf, At) or (
            isinstance(leaf, Between)
            and not np.any((grid >= leaf.start) & (grid + length <= leaf.end))
        ):
            starts.add(leaf.start)
    return starts


def check_size(rules: Rules, window: Span, lengths: Sequence[int], meetings: int) -> None:
    slots = window.length / rules.schedule.step * len(lengths)
    if slots > MAX_SLOTS:
        raise WishError(f"that is over {MAX_SLOTS:,} slots to try; give fewer days or one length")
    if slots * meetings > MAX_MEETINGS:
        raise WishError(
            f"that is over {MAX_MEETINGS:,} meetings to check; give fewer days or one length"
        )


def slots_in(rules: Rules, times: Times, days: Span, lengths: Sequence[int]) -> tuple[Ints, Ints]:
    """Each length from each start on the step's grid, which begins anew every midnight."""
    grid = np.arange(0, DAY, int(rules.schedule.step.total_seconds()))
    around = np.arange(days.start.toordinal() - 2, days.end.toordinal() + 2)
    named = np.array(sorted(_named_starts(times, grid, min(lengths))), np.int64)
    found = []
    for seconds, zone in ((grid, rules.zone), (named, times.zone or rules.zone)):
        starts, exist = instants_of(
            around.repeat(seconds.size), np.tile(seconds, around.size), zone
        )
        found.append(starts[exist])
    starts = np.union1d(*found) if named.size else found[0]
    first, last = days.instants
    starts = starts[(starts >= first) & (starts < last)]
    return starts.repeat(len(lengths)), np.add.outer(starts, sorted(lengths)).ravel()
