"""The 2005 paper's constraint tree: and, or and not over a meeting's day, start and length."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import date
from itertools import product
from math import prod
from zoneinfo import ZoneInfo

import numpy as np
from numpy.typing import ArrayLike

from pliantd.errors import WishError
from pliantd.model import Span
from pliantd.scheduling.wall import DAY, EPOCH, MINUTE, Mask, Wall

MAX_BRANCHES = 100


@dataclass(frozen=True, slots=True)
class Weekdays:
    days: frozenset[int]  # Monday is 0

    def test(self, wall: Wall) -> Mask:
        return np.array([day in self.days for day in range(7)])[wall.weekday]


@dataclass(frozen=True, slots=True)
class Dates:
    """Both ends are included."""

    first: date = date.min
    last: date = date.max

    @property
    def is_closed(self) -> bool:
        return self.first != date.min and self.last != date.max

    def test(self, wall: Wall) -> Mask:
        return (wall.day >= self.first.toordinal()) & (wall.day <= self.last.toordinal())


@dataclass(frozen=True, slots=True)
class Yearly:
    """The same dates in every year, as (month, day). They may wrap around New Year."""

    first: tuple[int, int]
    last: tuple[int, int]

    def test(self, wall: Wall) -> Mask:
        days = (wall.day - EPOCH).astype("datetime64[D]")
        months = days.astype("datetime64[M]")
        key = (months.astype(int) % 12 + 1) * 100 + (days - months).astype(int) + 1
        first, last = (month * 100 + day for month, day in (self.first, self.last))
        join = np.logical_and if first <= last else np.logical_or
        mask: Mask = join(key >= first, key <= last)
        return mask


@dataclass(frozen=True, slots=True)
class Between:
    """The whole meeting lies between two times of day. An end past 24:00 is the next morning."""

    start: int = 0
    end: int = DAY
    # "morning" and "after 2pm" leave an end open; nobody means 03:00 by the first.
    is_closed: bool = field(default=False, compare=False)

    def test(self, wall: Wall) -> Mask:
        return (wall.earliest >= self.start) & (wall.latest <= self.end)


@dataclass(frozen=True, slots=True)
class At:
    start: int

    def test(self, wall: Wall) -> Mask:
        return np.equal(wall.start, self.start)


@dataclass(frozen=True, slots=True)
class Length:
    """In seconds. `None` leaves that end to the request's own length."""

    shortest: int | None
    longest: int | None

    def test(self, wall: Wall) -> Mask:
        return (wall.length >= (self.shortest or 0)) & (wall.length <= (self.longest or DAY))


@dataclass(frozen=True, slots=True)
class And:
    parts: tuple["Node", ...]

    def test(self, wall: Wall) -> Mask:
        mask = np.ones(wall.day.shape, bool)
        for part in self.parts:
            mask &= part.test(wall)
        return mask


@dataclass(frozen=True, slots=True)
class Or:
    parts: tuple["Node", ...]

    def test(self, wall: Wall) -> Mask:
        mask = np.zeros(wall.day.shape, bool)
        for part in self.parts:
            mask |= part.test(wall)
        return mask


@dataclass(frozen=True, slots=True)
class Not:
    """No part of the meeting lies in the time that `part` describes."""

    part: "Node"

    def test(self, wall: Wall) -> Mask:
        if not wall.day.size:
            return np.zeros(0, bool)
        # Cut the days wherever the answer can change: each piece is then wholly in or out.
        begins, ends = wall.day * DAY + wall.earliest, wall.day * DAY + wall.latest
        pieces = Wall.pieces(begins.min() // DAY, ends.max() // DAY, cuts(self.part))
        inside_so_far = np.append(0, holds(self.part, pieces).cumsum())
        edges = pieces.day * DAY + pieces.start
        first, last = edges.searchsorted(begins, "right") - 1, edges.searchsorted(ends)
        mask: Mask = inside_so_far[last] == inside_so_far[first]
        return mask


Node = Weekdays | Dates | Yearly | Between | At | Length | And | Or | Not
Branch = tuple[Node, ...]  # one alternative: leaves and negations that must all hold
ALWAYS = And(())
NEVER = Or(())


def _joined(kind: type[And] | type[Or], nodes: Iterable[Node]) -> Node:
    nested = (node.parts if isinstance(node, kind) else (node,) for node in nodes)
    parts = tuple(dict.fromkeys(part for group in nested for part in group))
    return parts[0] if len(parts) == 1 else kind(parts)


def all_of(nodes: Iterable[Node]) -> Node:
    return _joined(And, nodes)


def any_of(nodes: Iterable[Node]) -> Node:
    return _joined(Or, nodes)


def leaves(node: Node) -> Iterator[Node]:
    if isinstance(node, And | Or):
        for part in node.parts:
            yield from leaves(part)
    elif isinstance(node, Not):
        yield from leaves(node.part)
    else:
        yield node


def cuts(node: Node) -> set[int]:
    """The times of day that the tree mentions."""
    found = set()
    for leaf in leaves(node):
        if isinstance(leaf, Between):
            found |= {leaf.start, leaf.end % DAY}
        elif isinstance(leaf, At):
            found |= {leaf.start, leaf.start + MINUTE}
    return found


def branches(node: Node) -> list[Branch]:
    """The tree as alternatives."""
    if not isinstance(node, And | Or):
        return [(node,)]
    parts = [branches(part) for part in node.parts]
    if (sum if isinstance(node, Or) else prod)(map(len, parts)) > MAX_BRANCHES:
        raise WishError(f"the wish has over {MAX_BRANCHES} alternatives; use ranges instead")
    if isinstance(node, Or):
        return [branch for part in parts for branch in part]
    return [sum(combination, ()) for combination in product(*parts)]


def is_overnight(nodes: Iterable[Node]) -> bool:
    return any(isinstance(node, Between) and node.end > DAY for node in nodes)


def holds(node: Node, wall: Wall) -> Mask:
    mask = node.test(wall)
    if is_overnight(leaves(node)):  # "fri 22:00-06:00" reaches into Saturday
        nights = any_of(map(all_of, filter(is_overnight, branches(node))))
        mask = mask | nights.test(wall.from_day_before())
    return mask


@dataclass(frozen=True, slots=True)
class Times:
    """A tree, and the zone in which to read it if it names its own."""

    tree: Node
    zone: ZoneInfo | None = None

    def mask(self, starts: ArrayLike, ends: ArrayLike, zone: ZoneInfo) -> Mask:
        """Which meetings, given in POSIX seconds, lie wholly in these times."""
        return holds(self.tree, Wall.read(starts, ends, self.zone or zone))

    def touches(self, starts: ArrayLike, ends: ArrayLike, zone: ZoneInfo) -> Mask:
        """Which meetings have any part in these times."""
        if any(isinstance(leaf, Length) for leaf in leaves(self.tree)):
            return self.mask(starts, ends, zone)  # a part of a meeting has no length of its own
        return ~Not(self.tree).test(Wall.read(starts, ends, self.zone or zone))

    def holds(self, span: Span, zone: ZoneInfo) -> bool:
        start, end = span.instants
        return bool(self.mask([start], [end], zone)[0])
