"""When a wish overrides `hours`: it names a time that lies wholly outside them."""

from collections.abc import Iterator
from datetime import timedelta
from zoneinfo import ZoneInfo

from pliantd.model import Span
from pliantd.scheduling import constraints as c
from pliantd.scheduling.rules import Rules
from pliantd.scheduling.wall import HOUR, Ints, Wall, instants_of
from pliantd.scheduling.window import dates_of

_AWAKE = c.Between(7 * HOUR, 22 * HOUR)


def _stretches(tree: c.Node, window: Span, zone: ZoneInfo) -> tuple[Ints, Ints]:
    """Starts and ends of the time in the window that the tree describes."""
    pieces = Wall.pieces(window.start.toordinal(), window.end.toordinal() - 1, c.cuts(tree))
    inside = c.holds(tree, pieces)
    starts, _ = instants_of(pieces.day[inside], pieces.start[inside], zone)
    return starts, starts + pieces.length[inside]


def _usual_times(rules: Rules) -> c.Node:
    """The times of day at which the user works on any weekday."""
    trees = (branch for times in rules.hours.times for branch in c.branches(times.tree))
    return c.any_of(c.all_of(n for n in branch if isinstance(n, c.Between)) for branch in trees)


def _sensible(named: c.Node, branch: c.Branch, rules: Rules, window: Span, length: int) -> c.Node:
    """Nobody means 03:00 by "saturday" or "before 8am": keep an open end to likely hours."""
    if any(isinstance(n, c.At) or (isinstance(n, c.Between) and n.is_closed) for n in branch):
        return named
    for limit in (_usual_times(rules), _AWAKE):
        starts, ends = _stretches(narrowed := c.all_of([named, limit]), window, rules.zone)
        if starts.size and (ends - starts).max() >= length:
            return narrowed
    return named


def overtime(branches: list[c.Branch], rules: Rules, window: Span, length: int) -> Iterator[c.Node]:
    """Takes dates as they were written: "this week" names no weekend, even on a Saturday."""
    for branch in branches:
        named = c.all_of(node for node in branch if not isinstance(node, c.Not | c.Length))
        if named == c.ALWAYS:
            continue
        days = Span(window.start - timedelta(7), window.end) if dates_of(branch) else window
        starts, ends = _stretches(named, days, rules.zone)
        if starts.size and not rules.hours.touch(starts, ends):
            yield _sensible(named, branch, rules, window, length)
