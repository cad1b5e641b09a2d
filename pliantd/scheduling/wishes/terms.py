"""The terms of a wish, and how two that stand side by side relate."""

from dataclasses import dataclass
from enum import Enum, auto

from pliantd.scheduling.constraints import ALWAYS, At, Between, Dates, Node, Weekdays, leaves


class Kind(Enum):
    LENGTH = auto()
    TIME = auto()
    WEEKDAY = auto()
    DATE = auto()
    GROUP = auto()  # in brackets
    NEGATION = auto()  # an operator with all that it rules out
    OPERATOR = auto()


class Style(Enum):
    """How a term was put. Terms of one style make a list: "9-12, 14-17"."""

    FIGURES = auto()  # "9-12", "3pm", "jan 12"
    WORDS = auto()  # "morning", "tomorrow"
    BOUND = auto()  # "after 2pm", "by friday"


@dataclass(frozen=True, slots=True)
class Term:
    kind: Kind
    typed: str
    node: Node = ALWAYS
    style: Style = Style.WORDS
    operator: str = ""
    joint: frozenset[str] = frozenset()  # what stands before it: OR, AND, COMMA, BUT, ON, ONLY
    is_affirmed: bool = False  # followed by "only" or "is fine"

    @property
    def is_dayish(self) -> bool:
        return self.kind in (Kind.WEEKDAY, Kind.DATE)

    @property
    def names_days(self) -> bool:
        """True of "friday" and "jan 12", but not of a period or a bound."""
        is_single = all(
            isinstance(leaf, Dates) and leaf.first == leaf.last for leaf in leaves(self.node)
        )
        return self.kind is Kind.WEEKDAY or (self.kind is Kind.DATE and is_single)

    @property
    def is_period(self) -> bool:
        return self.kind is Kind.DATE and not self.names_days

    @property
    def is_plural(self) -> bool:
        return self.kind is Kind.WEEKDAY and self.typed.lower().endswith(("days", "ends"))

    @property
    def is_attached(self) -> bool:
        """Nothing but "on" parts it from the term before."""
        return self.joint <= {"ON"}


NOTHING = Term(Kind.OPERATOR, "")  # stands beyond either end


def at(terms: list[Term], index: int) -> Term:
    return terms[index] if 0 <= index < len(terms) else NOTHING


def _meet(one: Node, other: Node) -> bool:
    match one, other:
        case Weekdays(days), Weekdays(others):
            return bool(days & others)
        case Dates(first, last), Dates(other_first, other_last):
            return first <= other_last and other_first <= last
        case Between(start, end), Between(other_start, other_end):
            return start < other_end and other_start < end
        case (Between(start, end), At(moment)) | (At(moment), Between(start, end)):
            return start <= moment < end
    return one == other


def overlap(one: Term, other: Term) -> bool:
    return any(_meet(a, b) for a in leaves(one.node) for b in leaves(other.node))


def list_is_closed(terms: list[Term], index: int) -> bool:
    """Whether an "or" or "and" comes before the like terms from here on end: "a, b or c"."""
    first = terms[index]
    for term in terms[index:]:
        if term.kind is not first.kind and not (term.is_dayish and first.is_dayish):
            break
        if term.joint & {"OR", "AND"}:
            return True
    return False


def is_alternative(terms: list[Term], index: int) -> bool:
    """Whether a term adds to the like term before it ("mon, wed") rather than narrows it."""
    before, term = terms[index - 1], terms[index]
    if "OR" in term.joint:
        return True
    if term.kind not in (Kind.TIME, Kind.WEEKDAY, Kind.DATE) or Style.BOUND in (
        before.style,
        term.style,
    ):
        return False
    if term.kind is Kind.WEEKDAY:
        return "AND" in term.joint or not overlap(before, term)
    if overlap(before, term):
        return False
    if term.kind is Kind.TIME and before.style is not term.style:
        return False
    return before.style is term.style is Style.FIGURES or list_is_closed(terms, index)
