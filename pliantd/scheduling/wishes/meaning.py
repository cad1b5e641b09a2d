"""A wish's syntax tree to what it means."""

from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import lru_cache
from zoneinfo import ZoneInfo

from lark import Token, Tree

from pliantd.config import find_zone
from pliantd.errors import ConfigError, WishError
from pliantd.scheduling import constraints as c
from pliantd.scheduling.wall import Wall
from pliantd.scheduling.wishes import clock
from pliantd.scheduling.wishes.dates import DateReader, weekdays_in
from pliantd.scheduling.wishes.grammar import parse
from pliantd.scheduling.wishes.grouping import arrange
from pliantd.scheduling.wishes.lengths import read_length
from pliantd.scheduling.wishes.lexer import BOUNDS, NEGATIONS, TIMES, Lexeme, Neighbours, is_series
from pliantd.scheduling.wishes.repeats import Repeat, check_one_time, read_repeat
from pliantd.scheduling.wishes.terms import Kind, Style, Term
from pliantd.scheduling.wishes.words import fault

_NAMED_DAYS = {"weekday ": range(5), "weekend ": (5, 6), "mid week ": (1, 2, 3)}
_find_zone = lru_cache(maxsize=16)(find_zone)  # a name in another letter case is slow to find
_POSTFIX_BOUNDS = {"ONWARDS": "FROM", "LATEST": "BY"}


@dataclass(frozen=True, slots=True)
class Wish:
    tree: c.Node
    preferred: tuple[c.Node, ...] = ()
    asap: bool = False
    zone: ZoneInfo | None = None
    repeat: Repeat | None = None


def lexemes_of(tree: Tree[Token]) -> list[Lexeme]:
    return [token.value for token in tree.scan_values(lambda _: True)]


def _bound_and_edge(lexemes: list[Lexeme]) -> tuple[str, Lexeme]:
    if lexemes[-1].type in _POSTFIX_BOUNDS:
        return _POSTFIX_BOUNDS[lexemes[-1].type], lexemes[-2]
    return lexemes[0].type, lexemes[1]


def _overall_period(lexemes: list[Lexeme]) -> Lexeme | None:
    """The period in which "before friday" or "the 15th" is meant, as in "next month, the 15th"."""
    periods = [index for index, lexeme in enumerate(lexemes) if lexeme.type == "PERIOD"]
    if len(periods) != 1:
        return None
    near = Neighbours(lexemes, periods[0])
    is_apart = near[-1] in {"OR", "TO", *BOUNDS, *NEGATIONS} or near[1] in ("OR", "TO", "ONWARDS")
    return None if is_apart else lexemes[periods[0]]


class _Reader:
    """Has a method for each kind of term in the grammar."""

    def __init__(self, lexemes: list[Lexeme], today: date | None) -> None:
        self.preferred: list[c.Node] = []
        self._dates = DateReader(today)
        self._is_series = is_series(lexemes)
        self._today = today
        if today and (period := _overall_period(lexemes)):
            self._dates.within = self._dates.span(period)

    def row(self, items: list[Tree[Token]]) -> c.Node:
        terms, joint = list[Term](), set[str]()
        for item in items:
            lexemes = lexemes_of(item)
            if item.data == "modifier":
                if lexemes[0].type not in ("ANY", "ZONE"):  # "asap" or a series is a pause
                    joint = joint - {"AND", "BUT"} | {"COMMA"}
            elif item.data == "joint":
                joint |= {"OR", "BUT"} if lexemes[0].type == "OTHERWISE" else {lexemes[0].type}
                if joint == {"ONLY"} and terms:
                    terms[-1] = replace(terms[-1], is_affirmed=True)
            else:
                terms.append(replace(self._term(item, lexemes), joint=frozenset(joint)))
                joint = set()
        if dangling := joint & {"OR", "AND", "BUT"}:
            raise fault(dangling.pop().lower(), "has nothing after it; finish the wish, or drop it")
        tree, preferred = arrange(terms)
        self.preferred += preferred
        return tree

    def _term(self, item: Tree[Token], lexemes: list[Lexeme]) -> Term:
        typed = " ".join(lexeme.typed for lexeme in lexemes).replace(" - ", "-")
        if item.data == "operator":
            return Term(Kind.OPERATOR, typed, operator=lexemes[0].type)
        if item.data == "group":
            inner = [child for child in item.children if isinstance(child, Tree)]
            return Term(Kind.GROUP, typed, self.row(inner))
        term: Term = getattr(self, f"_{item.data}")(lexemes, typed)
        return term

    def _length(self, lexemes: list[Lexeme], typed: str) -> Term:
        [length] = [lexeme for lexeme in lexemes if lexeme.type.startswith("LENGTH")]
        limit = "".join(lexeme.type for lexeme in lexemes if lexeme is not length)
        return Term(Kind.LENGTH, typed, read_length(length, limit))

    def _time(self, lexemes: list[Lexeme], typed: str) -> Term:
        if lexemes[-1].type in ("ANYTIME", "ALLDAY"):
            return Term(Kind.TIME, typed, c.Between(), Style.BOUND)
        if lexemes[-1].type == "PART":
            return Term(Kind.TIME, typed, clock.read_part(lexemes[-1]))
        return Term(Kind.TIME, typed, clock.read_starts(lexemes[-1]), Style.FIGURES)

    def _time_range(self, lexemes: list[Lexeme], typed: str) -> Term:
        node = clock.read_range(lexemes[-3], lexemes[-1], typed)
        return Term(Kind.TIME, typed, node, Style.FIGURES)

    def _time_bound(self, lexemes: list[Lexeme], typed: str) -> Term:
        return Term(Kind.TIME, typed, clock.read_bound(*_bound_and_edge(lexemes)), Style.BOUND)

    def _day(self, lexemes: list[Lexeme], typed: str) -> Term:
        day = lexemes[-1]
        if day.type in ("WEEKDAY", "WEEKDAYS"):
            days = _NAMED_DAYS.get(day.plain) or weekdays_in(day.plain)
            return Term(Kind.WEEKDAY, typed, c.Weekdays(frozenset(days)))
        style = Style.FIGURES if day.form in ("written", "range", "list", "month") else Style.WORDS
        return Term(Kind.DATE, typed, self._dates.read(day), style)

    def _day_range(self, lexemes: list[Lexeme], typed: str) -> Term:
        first, last = lexemes[-3], lexemes[-1]
        if first.type == last.type == "WEEKDAY":
            days = weekdays_in(f"{first.plain}to {last.plain}")
            return Term(Kind.WEEKDAY, typed, c.Weekdays(frozenset(days)))
        return Term(Kind.DATE, typed, self._dates.between(first, last, typed), Style.FIGURES)

    def _day_bound(self, lexemes: list[Lexeme], typed: str) -> Term:
        bound, edge = _bound_and_edge(lexemes)
        since = self._today if self._is_series and bound in ("BY", "BEFORE") else None
        if edge.type == "WEEKDAY" and self._dates.within:  # "next week, before friday"
            since = self._dates.within.first
        elif edge.type == "WEEKDAY" and bound == "BEFORE" and lexemes[-1].type != "DEADLINE":
            since = self._dates.today(typed) + timedelta(1)
        dates, day = self._dates.span(edge, since), timedelta(1)
        before, after = c.Dates(last=dates.first - day), c.Dates(first=dates.last + day)
        node: c.Node = {
            "BEFORE": before,
            "BY": c.Dates(last=dates.last),
            "AFTER": after,
            "FROM": c.Dates(first=dates.first),
        }[bound]
        if lexemes[-1].type == "DEADLINE":
            that_day = c.all_of([dates, clock.read_bound(bound, lexemes[-1])])
            node = c.any_of([after if bound == "AFTER" else before, that_day])
        return Term(Kind.DATE, typed, node, Style.BOUND)


def _zone(lexemes: list[Lexeme]) -> ZoneInfo | None:
    places = [index for index, lexeme in enumerate(lexemes) if lexeme.type == "ZONE"]
    if not places:
        return None
    last = lexemes[places[-1]]
    try:
        zones = {_find_zone(lexemes[index].plain.strip().removeprefix("zone=")) for index in places}
    except ConfigError as error:
        raise WishError(str(error), last.typed) from None
    times = [index for index, lexeme in enumerate(lexemes) if lexeme.type in TIMES]
    rest = {lexeme.type for lexeme in lexemes[places[-1] :]}
    is_amid = (
        times
        and times[0] < places[-1]
        and (rest & TIMES or Neighbours(lexemes, places[-1])[1] == "OR")
    )
    if len(zones) > 1 or is_amid:
        raise fault(last.typed, "covers only some of the times; give one zone, at the end")
    return zones.pop()


def read_wish(text: str, today: date | None) -> Wish:
    """What the text means on that day. Without one, dates that move with the day are refused."""
    syntax = parse(text)
    lexemes = lexemes_of(syntax)
    reader = _Reader(lexemes, today)
    tree = reader.row([child for child in syntax.children if isinstance(child, Tree)])
    types = {lexeme.type: lexeme for lexeme in lexemes}
    if today and "ALLDAY" in types and not types.keys() & {"LENGTH", "LENGTHS", "OR", *NEGATIONS}:
        raise fault(types["ALLDAY"].typed, 'could be a length; write "any time" or, say, "8 hours"')
    c.branches(tree)  # refuses too many
    repeat = read_repeat(lexemes)
    if today and repeat:
        check_one_time(lexemes)
    return Wish(tree, tuple(reader.preferred), "ASAP" in types, _zone(lexemes), repeat)


def _has_some_time(tree: c.Node) -> bool:
    """Whether any moment of the week meets it, whatever its dates and lengths."""
    week = Wall.pieces(1, 7, c.cuts(tree))
    ignored = c.Dates | c.Yearly | c.Length
    weekly = (
        c.all_of(n for n in branch if not isinstance(n, ignored)) for branch in c.branches(tree)
    )
    return bool(c.holds(c.any_of(weekly), week).any())


def parse_times(text: str) -> c.Times:
    """A wish as a standing rule or taste. Dates without a year apply every year."""
    wish = read_wish(text, None)
    if wish.asap or wish.preferred or (wish.repeat and not wish.repeat.is_every_time):
        raise fault(
            text, 'is not a standing time; name days and times only, like "fri after 15:00"'
        )
    if wish.tree == c.ALWAYS and not (wish.repeat or "any" in text.lower()):
        raise fault(text, 'names no time; write it like "mon-fri 09:00-17:00"')
    if not _has_some_time(wish.tree):
        raise fault(text, 'has parts that contradict each other; drop one, or join them with "or"')
    return c.Times(wish.tree, wish.zone)
