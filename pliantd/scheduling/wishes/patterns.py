"""The lexer's patterns over plain words, each word followed by one space. The first match wins.

Numbers are what makes a wish hard to read: 12 is an hour in "9-12", a day in "12 march" and a
length in "12 min". The patterns settle that by looking ahead, which keeps the grammar LALR(1).
"""

from pliantd.scheduling.wishes.vocabulary import MONTHS, WEEKDAYS

_START = r"(?<!\S)"


def behind(*words: str) -> str:
    return f"(?:{'|'.join(rf'(?<={_START}{word} )' for word in words)})"


def not_behind(*words: str) -> str:
    return f"(?!{behind(*words)})"


WEEKDAY = f"(?:{'|'.join(WEEKDAYS)}) "
MONTH = f"(?:{'|'.join(MONTHS)}) "
TO = "(?:to|-|until) "
_LIST = "(?:, )?(?:or|and|,) "
_COUNT = r"(?:\d{1,3}|a) "

UNIT = "(?:min|h|hour) "
_AMOUNT = r"(?:\d{0,4}\.\d{1,2}|\d{1,4}|(?:\d )?(?:1/2|1/4|3/4)) "
MEASURED = f"(?:am |pm |oclock |times |{UNIT})"
_TIMED = rf"(?:{TO}|or )(?:\d+ {MEASURED}|\d+[:.h]\d|noon |midnight )"
# After a number: nothing makes it part of a time of day or of a length.
_BARE = f"(?!{MEASURED}|{_TIMED})"
_ALONE = rf"{_BARE}(?!{TO}\d|th |of |{MONTH})"
_HOURS = (
    rf"(?:{_COUNT}and a half (?:h|hour) |(?:{_COUNT})?hour and a (?:half|quarter) "
    rf"|(?:a |1 (?=\w+ h)|3 (?=quarter))?(?:half|quarter) (?:of )?(?:a )?(?:h|hour) "
    r"|\d\d?h\d\d |\d:[0-5]\d (?:h|hour) "
    rf"|(?:{_AMOUNT}|a )(?:of a |a )?(?:h|hour) (?:(?:and )?\d\d? min |[1-5][05] {_ALONE})?)"
)
DURATION = f"(?:{_HOURS}|{_AMOUNT}min )"

_HOUR = r"(?:[01]?\d|2[0-4])"
_MERIDIEM = "(?:oclock )?(?:am |pm )"
CLOCK = (
    rf"(?:(?:half past |(?:a )?quarter (?:past|to) ){_HOUR} (?:oclock )?(?:am |pm )?"
    rf"|{behind('at')}{_HOUR} (?:15|30|45) (?!{UNIT}|{TO}|times |th |of |{MONTH})(?:am |pm )?"
    rf"|{_HOUR}(?:[:.]?[0-5]\d)? {_MERIDIEM}|(?:12 )?noon |(?:12 )?midnight |{_HOUR} oclock "
    rf"|{_HOUR}(?::[0-5]\d(?::00)?|\.(?:00|15|30|45)) |[01]\d[0-5][05] )"
)
ANY_CLOCK = f"(?:{CLOCK}|{_HOUR} )"
_PART = "(?:(?:early|mid|late) (?:in )?)?(?:morning|afternoon) |(?:early )?evening |lunch "

_DAY = r"\d\d? (?:th )?"
_YEAR = r"(?:(?:, )?(?:19|20)\d\d )?"
_ISO = r"\d{4}[-/.]\d\d?[-/.]\d\d? "
_DAY_THEN_MONTH = rf"{_DAY}(?:of )?{MONTH}(?!\d\d? (?:th |{_BARE}(?!{TO}\d)))"
_MONTH_THEN_DAY = rf"{MONTH}\d\d? (?:th |(?!{MEASURED}))"
_DATE = rf"(?:{_ISO}|(?:{_DAY_THEN_MONTH}|{_MONTH_THEN_DAY}){_YEAR}|\d\d? th )"
_MORE_DAYS = f"{_DAY}{_BARE}(?!th |of |{MONTH}|day |week )"
_WEEK = "(?:(?:this|next) week |week after next )"
_UNBOUND = not_behind("before", "after", "-", "to", "by", "until")
_NO_MORE = f"(?!{TO}|{MEASURED}|th |{MONTH})"
_ENDS_NO_RANGE = f"(?<!{WEEKDAY}to )(?<!{WEEKDAY}- )(?<!{WEEKDAY}until )"
_AFTER_BY = behind("by", "before")
_ONE_DATE = rf"(?!th |of |{MONTH}|\d{{4}} |{TO}(?:\d|{MONTH}))"
_NTH = "(?:[1-4] th |last )"
_A_MONTH = rf"(?:{MONTH}(?:20\d\d )?|(?:this|next) month )"

# Texts that read in two ways, or as something that a wish cannot say: pattern, advice.
REFUSED = (
    ("(?:before|after|not|except) (?:in )?workhours ", 'is vague; give a time, such as "evening"'),
    (
        f"{_NTH}{WEEKDAY}(?:of |in )?(?:every |month )",
        'needs a month to start in; write it like "first monday of march, monthly"',
    ),
    (
        "(?:before|after|by|from|until|about) (?:a )?chatter ",
        "speaks of another event; give its day or time",
    ),
    (
        "every 2 th (?!week )",
        'could be weekly or monthly; write "every other tue" or "monthly on tue"',
    ),
    (
        rf"(?:in|within|next) (?:next )?{DURATION}",
        'is a time from now; write "today" or "asap", and give the length on its own',
    ),
    (
        rf"(?:{behind('before', 'after')}|\d\d? {TO})\d\d? {MONTH}\d\d? {TO}\d\d? {_BARE}"
        rf"|{MONTH}\d\d? {_TIMED}(?:\d+ )?",
        "could be dates or times of day; put a comma between the two",
    ),
    (
        rf"(?!{DURATION}|{_ISO})\d+/[\d/]+ |\d\d?\.\d\d?\.\d+ ",
        'could be day/month or month/day; name the month, as in "3 April" or "March 4"',
    ),
    (
        f"{not_behind('by', 'before', 'until')}end (?:{_A_MONTH}|month )"
        f"|(?:early|mid|late) (?:in )?(?:{_A_MONTH}|month )",
        'is vague; give its dates, as in "feb 1-10"',
    ),
    (
        f"about {CLOCK}|about {_HOUR} {_BARE}",
        'is vague; write "at 3pm", or a range such as "2-4pm"',
    ),
)

# The token's type, how dates.py reads it if it is a date, and its pattern.
TOKENS = (
    ("ZONE", "", r"zone=\S+ "),
    (
        "EVERY",
        "",
        rf"every (?:other |\d{{1,2}} |2 th (?=week ))?(?:(?:day|week|month) |(?={WEEKDAY}))",
    ),
    ("EVERY", "", "every (?=weekday |morning |afternoon |evening )"),
    ("TIMES", "", r"\d{1,4} times |times \d{1,4} "),
    ("LASTING", "", f"for (?:next )?{_COUNT}(?:day|week|month) "),
    ("LENGTHS", "", f"(?:{DURATION}|{_AMOUNT})(?:to|-|or) {DURATION}"),
    ("LENGTH", "", DURATION),
    ("HOUR", "", rf"{behind('at')}{_HOUR} (?={MONTH}\d\d? )"),
    ("DATES", "range", f"{MONTH}{_DAY}{TO}{_MORE_DAYS}{_YEAR}"),
    ("DATES", "range", f"{_DAY}{TO}{_DAY_THEN_MONTH}{_YEAR}"),
    ("DATES", "list", rf"{MONTH}{_DAY}(?:{_LIST}{_MORE_DAYS}(?!{TO}\d))+{_YEAR}"),
    (
        "DATES",
        "list",
        f"{_UNBOUND}{not_behind('at')}(?:{_DAY}{_LIST})+{_DAY_THEN_MONTH}{_YEAR}",
    ),
    ("PERIOD", "nth_week", f"{_NTH}week (?:of |in ){_A_MONTH}"),
    ("DATE", "nth_weekday", f"{_NTH}{WEEKDAY}(?:of |in ){_A_MONTH}"),
    ("PERIOD", "week_of", f"week (?:of|from) (?:{WEEKDAY})?{_DATE}"),
    (
        "DATE",
        "written",
        f"{_ENDS_NO_RANGE}{WEEKDAY}(?:, )?{_DATE}{_ONE_DATE}",
    ),
    ("DATE", "written", _DATE),
    ("DATE", "relative_day", "day after tomorrow |today |tomorrow |yesterday "),
    (
        "DATE",
        "days_ahead",
        f"in {_COUNT}day |{_COUNT}(?:day|week) from (?:today |tomorrow |{WEEKDAY})"
        f"|a week on {WEEKDAY}",
    ),
    (
        "PERIOD",
        "ahead",
        f"in {_COUNT}(?:week|month) (?:from now )?|{_COUNT}(?:week|month) from now ",
    ),
    ("PERIOD", "coming", f"(?:within (?:next )?|next |coming ){_COUNT}(?:day|weekday|week|month) "),
    (
        "DATES",
        "weekdays_of",
        f"(?:this|next|coming) {WEEKDAY}(?:(?:{_LIST}|{TO}){WEEKDAY}(?!{_DATE}))+",
    ),
    ("DATE", "weekday_of", f"(?:this|next|coming) {WEEKDAY}"),
    ("DATE", "weekday_of", f"{behind('by', 'before', 'from')}{WEEKDAY}(?:of )?{_WEEK}"),
    (
        "DATES",
        "two_weeks",
        "this (?:week )?(?:or|and) next (?:week |(?!month|weekend|\\d|" + WEEKDAY + "))",
    ),
    (
        "PERIOD",
        "part_of_week",
        f"(?:early|mid|late|later|end) (?:in )?{_WEEK}|(?:early in|late in|end) week ",
    ),
    ("PERIOD", "week", f"(?:rest )?{_WEEK}|last week |rest week |{behind('end')}week "),
    ("PERIOD", "numbered_week", r"week \d\d? (?=$|[,)]|on |not |but )"),
    (
        "PERIOD",
        "weekend",
        f"(?:this|next|coming) weekend |{behind('by', 'before', 'after')}weekend ",
    ),
    (
        "PERIOD",
        "month",
        f"(?:rest )?{_A_MONTH}|later this month |last month |rest month |{behind('end')}month ",
    ),
    ("WEEKDAY", "", WEEKDAY),
    ("WEEKDAYS", "", "weekday |weekend |mid week "),
    ("PART", "", _PART),
    (
        "CLOCKS",
        "",
        f"{_UNBOUND}(?:{ANY_CLOCK}(?:or|,) ){{0,9}}{ANY_CLOCK}or {ANY_CLOCK}{_NO_MORE}",
    ),
    ("CLOCK", "", CLOCK),
    ("HOUR", "", f"{_HOUR} (?!day |week (?!of|after)|month )"),
    ("PART", "", "am |pm "),
    ("BY", "", rf"(?:by|before) (?:end |eod (?:on )?(?={WEEKDAY}|{_DATE}|tod|tom|next )|(?=eod ))"),
    ("DATE", "relative_day", f"{_AFTER_BY}eod "),
    ("UNTIL", "", "until (?:end )?|upto "),
    ("FROM", "", "between "),
    ("ANY", "", "workhours "),
    ("DASH", "", "- "),
    ("COMMA", "", ", "),
    ("OPEN", "", r"\( "),
    ("CLOSE", "", r"\) "),
    ("", "", "(?:in|of|for|a|about|within|chatter) "),
)
# Each of these words is a token of its own name.
KEYWORDS = (
    "and|or|otherwise|but|on|only|not|except|preferably|preferred|before|by|after|from|to|onwards"
    "|latest|at|least|most|asap|now|any|anytime|allday"
)
