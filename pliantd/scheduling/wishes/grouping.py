"""A row of terms to a constraint tree.

Like terms bind first, so "tue or thu afternoon" is (tue or thu) and afternoon. An "or" between
unlike terms starts a new clause, as does a second day with a time of its own. A term that only
one clause has, such as the length, may then be meant for them all.
"""

from dataclasses import replace
from datetime import date, timedelta
from itertools import groupby

from pliantd.scheduling.constraints import (
    At,
    Between,
    Dates,
    Length,
    Node,
    Not,
    all_of,
    any_of,
    leaves,
)
from pliantd.scheduling.wishes.clock import NOON
from pliantd.scheduling.wishes.scope import scope_end, with_operators_first
from pliantd.scheduling.wishes.terms import (
    Kind,
    Style,
    Term,
    at,
    is_alternative,
    overlap,
)
from pliantd.scheduling.wishes.words import fault

Clause = list[Term]
_ONE_SIDED = 'needs a day or a time on both sides, as in "tue or thu"'


def _of_kind(clause: Clause, kind: Kind) -> Clause:
    return [term for term in clause if term.kind is kind]


def _swaps_order(clause: Clause, term: Term, rest: list[Term]) -> bool:
    """True at the "or" of "mon morning or anytime tue" and "mornings mon or tue afternoon"."""
    after = at(rest, 0)
    if not after.is_attached:
        return False
    if term.kind is Kind.TIME:
        has_day = any(earlier.names_days for earlier in clause)
        return has_day and after.names_days and at(rest, 1).kind is not Kind.TIME
    times = _of_kind(clause, Kind.TIME)
    return after.kind is Kind.TIME and bool(times) and not any(overlap(t, after) for t in times)


def _repeats_day(clause: Clause, term: Term, after: Term) -> bool:
    like, times = _of_kind(clause, term.kind), _of_kind(clause, Kind.TIME)
    has_own_time = after.kind is Kind.TIME and bool(times)
    if term.style is Style.BOUND or any(earlier.style is Style.BOUND for earlier in like):
        return False
    if not like:  # "tomorrow morning, friday afternoon"
        return has_own_time and term.names_days and any(earlier.names_days for earlier in clause)
    if not any(overlap(earlier, term) for earlier in like):
        return bool(times) or term.kind is Kind.WEEKDAY or after.kind is Kind.WEEKDAY
    if (
        has_own_time
        and any(overlap(t, after) for t in times)
        and not _of_kind(clause, Kind.NEGATION)
    ):
        raise fault(term.typed, 'is given two times; name it once, as in "mon-thu 9-17, fri 9-12"')
    return has_own_time or (term.kind is Kind.WEEKDAY and after.kind is Kind.DATE)


def _starts_clause(clause: Clause, term: Term, rest: list[Term]) -> bool:
    if term.kind is clause[-1].kind:
        return "OR" in term.joint and _swaps_order(clause, term, rest)
    if "OR" in term.joint:
        return True
    after = at(rest, 0)
    if term.is_dayish:
        return _repeats_day(clause, term, after)
    if term.kind in (Kind.TIME, Kind.LENGTH) and _of_kind(clause, term.kind):  # "9-12 mon, 2-4 fri"
        return after.names_days and any(earlier.names_days for earlier in clause)
    return False


def _clauses(terms: list[Term]) -> list[Clause]:
    clauses = [terms[:1]]
    for index, term in enumerate(terms[1:], 1):
        if _starts_clause(clauses[-1], term, terms[index + 1 :]):
            clauses.append([])
        clauses[-1].append(term)
    return clauses


def _is_shared(term: Term, home: Clause, clauses: list[Clause]) -> bool:
    """Whether a term of the clause `home` is meant for every clause."""
    others = [other for clause in clauses if clause is not home for other in clause]
    days = [index for index, other in enumerate(home) if other.is_dayish]
    leads = home is clauses[0] and home.index(term) <= min(days, default=0)
    trails = home is clauses[-1] and home.index(term) >= max(days, default=0)
    if all(other.kind in (term.kind, Kind.LENGTH) for other in home):
        return term.kind is Kind.LENGTH and not _of_kind(others, Kind.LENGTH)
    if term.kind is Kind.NEGATION:
        # In "mon morning or tue not before 11", it is Tuesday's own time.
        is_about_time = all(isinstance(leaf, Between | At) for leaf in leaves(term.node))
        is_own_time = is_about_time and not _of_kind(home, Kind.TIME) and not term.joint
        precedes_days = not any(other.names_days for other in home[: home.index(term)])
        return (home is clauses[0] and precedes_days) or (trails and not is_own_time)
    if _of_kind(others, term.kind):
        return False
    if term.kind is Kind.TIME:
        return (leads or trails) and any(other.is_dayish for other in others)
    if term.is_period:
        return bool(_of_kind(home, Kind.WEEKDAY)) or not any(other.is_dayish for other in others)
    return term.kind is Kind.LENGTH


def _only_tells_half(term: Term, run: list[Term]) -> bool:
    """True of the evening in "at 9 in the evening", which must not end the meeting at 21:00."""
    if term.style is not Style.WORDS or not isinstance(term.node, Between) or len(run) != 2:
        return False
    [other] = [other for other in run if other is not term]
    starts = [leaf.start for leaf in leaves(other.node) if isinstance(leaf, At | Between)]
    half = (term.node.start - 3600, 2 * NOON) if term.node.start >= NOON else (0, NOON)
    return other.style is Style.FIGURES and all(half[0] <= start < half[1] for start in starts)


def _run(run: list[Term]) -> Node:
    """Like terms side by side."""
    if run[0].kind is Kind.NEGATION:  # "not mon or not tue" means neither
        return all_of(term.node for term in run)
    alternatives = [[run[0]]]
    for index, term in enumerate(run[1:], 1):
        if is_alternative(run, index):
            alternatives.append([])
        alternatives[-1].append(term)
    return any_of(
        all_of(term.node for term in terms if not _only_tells_half(term, terms))
        for terms in alternatives
    )


def _clause(terms: list[Term]) -> Node:
    return all_of(_run(list(run)) for _, run in groupby(terms, lambda term: term.kind))


def _tree(terms: list[Term]) -> Node:
    clauses = _clauses(terms)
    if len(clauses) == 1:
        return _clause(terms)
    shared = [term for clause in clauses for term in clause if _is_shared(term, clause, clauses)]
    own = [[term for term in clause if term not in shared] for clause in clauses]
    if not all(own):
        raise fault("or", _ONE_SIDED)
    return all_of([_clause(shared), any_of(map(_clause, own))])


def _negation(operator: Term, scope: list[Term]) -> Term:
    node = _tree(scope)
    if scope[0].kind is Kind.NEGATION:
        raise fault(operator.typed, "makes a double negative; say what you do want")
    if any(isinstance(leaf, Length) for leaf in leaves(node)):
        raise fault(operator.typed, 'cannot rule out a length; give the one you want, like "45m"')
    if isinstance(node, Dates) and not node.is_closed:  # "not before friday" is "from friday"
        day = timedelta(1)
        rest = (
            Dates(first=node.last + day) if node.first == date.min else Dates(last=node.first - day)
        )
        return Term(Kind.DATE, scope[0].typed, rest, Style.BOUND, joint=operator.joint)
    return Term(Kind.NEGATION, operator.typed, Not(node), joint=operator.joint)


def _with_whole_days(terms: list[Term]) -> list[Term]:
    """In "mondays or friday afternoons", the plural shows that all of Monday is meant."""
    result = []
    for index, term in enumerate(terms):
        result.append(term)
        day, time = at(terms, index + 1), at(terms, index + 2)
        has_own_time = day.kind is Kind.WEEKDAY and time.kind is Kind.TIME and time.is_attached
        if term.is_plural and day.joint & {"OR", "AND"} and has_own_time and not day.is_plural:
            result.append(Term(Kind.TIME, term.typed, Between(), Style.BOUND))
    return result


def arrange(terms: list[Term]) -> tuple[Node, list[Node]]:
    """The tree of what must hold, and one for each thing that is only preferred."""
    terms, preferred = with_operators_first(_with_whole_days(terms)), list[Node]()
    for start in reversed(range(len(terms))):
        if (operator := terms[start]).kind is not Kind.OPERATOR:
            continue
        end = scope_end(terms, start)
        scope = [replace(terms[start + 1], joint=operator.joint), *terms[start + 2 : end]]
        if operator.operator != "PREFERABLY":
            terms[start:end] = [_negation(operator, scope)]
            continue
        preferred.insert(0, _tree(scope))
        is_one_of_several = "OR" in operator.joint | at(terms, end).joint  # "mon or ideally tue"
        is_only_length = _of_kind(terms, Kind.LENGTH) == terms[start + 1 : end]  # "ideally 1h"
        terms[start:end] = scope if is_one_of_several or is_only_length else []
    if terms and "OR" in terms[0].joint:
        raise fault("or", _ONE_SIDED)
    return _tree(terms), preferred
