"""How far "not" and "preferably" reach."""

from dataclasses import replace

from pliantd.scheduling.wishes.terms import (
    Kind,
    Style,
    Term,
    at,
    is_alternative,
    list_is_closed,
    overlap,
)
from pliantd.scheduling.wishes.words import fault

_TWO_READINGS = 'may or may not belong to the "{}" before it; put what you want first'
_EITHER_OR_BOTH = 'may or may not belong to the "{}" before it; if it does, write "or" for "and"'


def _continues_after_or(terms: list[Term], start: int, index: int) -> bool:
    """ "not mornings or fridays" rules out both; "mon not morning or tue" offers Tuesday."""
    term, first = terms[index], terms[start + 1]
    if term.kind is Kind.LENGTH:
        return False
    if term.is_dayish and first.kind is Kind.TIME:
        return not any(earlier.names_days for earlier in terms[:start])
    return True


def _continues_list(terms: list[Term], start: int, index: int) -> bool:
    before, term, operator = terms[index - 1], terms[index], terms[start]
    if term.kind is Kind.TIME:
        are_bounds = before.style is term.style is Style.BOUND
        if are_bounds and "AND" in term.joint and not overlap(before, term):
            raise fault(term.typed, _EITHER_OR_BOTH.format(operator.typed))
        narrows = term.is_attached and overlap(before, term) and term.style is Style.BOUND
        return is_alternative(terms, index) or (narrows and terms[start + 1].is_dayish)
    if (
        before.kind is not term.kind
        and "AND" in term.joint
        and (term.names_days or term.style is Style.FIGURES)
    ):
        raise fault(term.typed, _EITHER_OR_BOTH.format(operator.typed))  # "not fri and jan 12"
    if term.is_period or before.is_period:
        both_listed = before.is_period and term.is_period and is_alternative(terms, index)
        return both_listed or (term.style is Style.FIGURES and "AND" in term.joint)
    if before.kind is term.kind and list_is_closed(terms, index):
        return True
    after = at(terms, index + 1)
    has_own_time = term.joint and after.kind is Kind.TIME and after.is_attached
    corrects = term.kind is Kind.DATE and term.style is Style.WORDS and operator.operator == "NOT"
    if has_own_time or corrects or before.kind is not term.kind:  # "not today, tomorrow"
        raise fault(term.typed, _TWO_READINGS.format(operator.typed))
    return True


def _day_after_time(terms: list[Term], start: int, index: int) -> bool:
    term, first = terms[index], terms[start + 1]
    if first.is_dayish:  # "not mon morning and fri afternoon"
        after = at(terms, index + 1)
        return term.names_days and after.kind is Kind.TIME and after.is_attached
    if term.joint != {"ON"} or not term.names_days:
        return False
    # On its own, "not before 10 on monday" asks for Monday.
    is_whole_wish = not any(earlier.is_dayish for earlier in terms[:start])
    return not (terms[start].operator == "NOT" and first.style is Style.BOUND and is_whole_wish)


def _continues(terms: list[Term], start: int, index: int) -> bool:
    before, term = terms[index - 1], terms[index]
    if term.joint & {"BUT", "ONLY"} or Kind.NEGATION in (before.kind, term.kind):
        return False
    is_negation = terms[start].operator != "PREFERABLY"
    if is_negation and term.is_affirmed and term.kind is Kind.TIME and before.is_dayish:
        return False  # "no fridays mornings only"
    if "OR" in term.joint:
        return _continues_after_or(terms, start, index)
    if (term.is_dayish and before.is_dayish) or term.kind is before.kind is Kind.TIME:
        return _continues_list(terms, start, index)
    if term.kind is Kind.TIME:
        return before.is_dayish and term.is_attached
    return term.is_dayish and before.kind is Kind.TIME and _day_after_time(terms, start, index)


def scope_end(terms: list[Term], start: int) -> int:
    """Where the reach of the operator at `start` ends. Later operators are already applied."""
    operator, first = terms[start], at(terms, start + 1)
    # After "not", a comma or "good" shows that it was about what came before: "friday is no good".
    allowed = {"ON"} if operator.operator == "NOT" else {"ON", "ONLY", "COMMA"}
    if first.kind is Kind.OPERATOR or first.joint - allowed:
        raise fault(operator.typed, f'needs something after it, as in "{operator.typed} friday"')
    index = start + 2
    while index < len(terms) and _continues(terms, start, index):
        index += 1
    last = terms[index - 1]
    if last is not first and last.is_affirmed and operator.operator == "NOT":
        raise fault(last.typed, _TWO_READINGS.format(operator.typed))  # "not mon, tue is fine"
    return index


def _reaches_back(terms: list[Term], index: int) -> bool:
    before, term = terms[index - 1], terms[index]
    if before.kind is Kind.OPERATOR:
        return before.operator in ("NOT", "EXCEPT")
    if before.kind is term.kind:
        return is_alternative(terms, index)
    return before.names_days and term.kind is Kind.TIME and term.is_attached


def with_operators_first(terms: list[Term]) -> list[Term]:
    """Rewrite "friday morning if possible" as "preferably friday morning"."""
    result: list[Term] = []
    for index, term in enumerate(terms):
        if at(terms, index - 1).operator == "PREFERRED":  # it reaches no further forward
            term = replace(term, joint=term.joint | {"BUT"})
        if term.operator != "PREFERRED":
            result.append(term)
            continue
        if not result:
            raise fault(term.typed, 'needs something before it, as in "mornings if possible"')
        start = len(result) - 1
        while start and _reaches_back(result, start):
            start -= 1
        first = result[start]
        operator = replace(term, operator="PREFERABLY", joint=first.joint)
        result[start : start + 1] = [operator, replace(first, joint=frozenset())]
    return result
