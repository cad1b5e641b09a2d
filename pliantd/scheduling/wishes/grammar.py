"""The syntax of a wish. How far "or" and "not" reach depends on meaning: see grouping.py."""

from functools import cache, lru_cache

from lark import Lark, Token, Tree, UnexpectedToken

from pliantd.errors import WishError
from pliantd.scheduling.wishes.lexer import Lexeme, misplaced, read_lexemes
from pliantd.scheduling.wishes.words import EXAMPLE, fault

MAX_NESTING = 8

GRAMMAR = """
start: _item*
_item: _term | joint | operator | modifier
joint: AND | OR | OTHERWISE | COMMA | BUT | ON | ONLY
operator: NOT | EXCEPT | PREFERABLY | PREFERRED
modifier: EVERY | TIMES | LASTING | ZONE | ASAP | ANY

_term: length | time | day | group
group: OPEN _item+ CLOSE

length: (LEAST | MOST)? LENGTH | LENGTH (LEAST | MOST) | FROM? LENGTHS

time: AT? (PART | CLOCK | CLOCKS) | AT HOUR | ANYTIME | ALLDAY
    | (FROM | AT | AFTER)? _moment TO _moment                      -> time_range
    | (BEFORE | BY | AFTER | FROM) _moment                         -> time_bound
    | (FROM | AT)? _moment ONWARDS                                 -> time_bound
    | (BY | AT)? _moment LATEST                                    -> time_bound
_moment: CLOCK | HOUR | PART

day: AT? _day | AT? WEEKDAYS | FROM? DATES
   | FROM? _day TO _day                                            -> day_range
   | (BEFORE | BY | AFTER | FROM) _day DEADLINE?                   -> day_bound
   | FROM? _day ONWARDS                                            -> day_bound
   | BY? _day LATEST                                               -> day_bound
_day: DATE | PERIOD | WEEKDAY

%declare AND OR OTHERWISE COMMA BUT ON ONLY NOT EXCEPT PREFERABLY PREFERRED OPEN CLOSE
%declare EVERY TIMES LASTING ZONE ASAP ANY LEAST MOST LENGTH LENGTHS
%declare AT PART CLOCK CLOCKS HOUR DEADLINE ANYTIME ALLDAY DATE DATES PERIOD WEEKDAY WEEKDAYS
%declare BEFORE BY AFTER FROM TO ONWARDS LATEST
"""


@cache
def _parser() -> Lark:
    return Lark(GRAMMAR, parser="lalr", lexer="basic", maybe_placeholders=False)


def _check_brackets(lexemes: list[Lexeme]) -> None:
    depth = 0
    for lexeme in lexemes:
        depth += (lexeme.type == "OPEN") - (lexeme.type == "CLOSE")
        if depth > MAX_NESTING:
            raise WishError(f"the wish nests brackets over {MAX_NESTING} deep; simplify it", "(")
    if depth:
        raise fault("(" if depth > 0 else ")", "has no partner; add it, or take this one out")


@lru_cache(maxsize=64)
def parse(text: str) -> Tree[Token]:
    """The syntax tree. Each token's value is its Lexeme."""
    lexemes = read_lexemes(text)
    _check_brackets(lexemes)
    if text.strip() and all(lexeme.type in ("ON", "ONLY", "COMMA") for lexeme in lexemes):
        raise fault(text.strip(), f"says nothing about time; {EXAMPLE}")
    parser = _parser().parse_interactive("")
    for index, lexeme in enumerate([*lexemes, Lexeme("$END", "", "")]):
        try:
            tree: Tree[Token] = parser.feed_token(Token(lexeme.type, lexeme))
        except UnexpectedToken:
            # What went before was left unfinished, unless this token can start nothing at all.
            is_stray = index == 0 or (lexeme.type == "TO" and lexemes[index - 1].type != "HOUR")
            culprit = lexeme if is_stray else lexemes[index - 1]
            raise fault(culprit.typed, misplaced(culprit.plain)) from None
    return tree
