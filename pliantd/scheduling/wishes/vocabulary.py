"""The words that a wish may use, each with the plain form that the lexer knows."""

WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")

# plain form: the other ways to type it. An empty plain form drops the word.
_TIME_WORDS = {
    "mon": "monday, mondays, mons, mo",
    "tue": "tuesday, tuesdays, tues, tu",
    "wed": "wednesday, wednesdays, weds",
    "thu": "thursday, thursdays, thur, thurs, th",
    "fri": "friday, fridays, fris, fr",
    "sat": "saturday, saturdays, sats, sa",
    "sun": "sunday, sundays, su",
    "weekday": "weekdays, workday, workdays, week day, week days, working day, working days, "
    "business day, business days, work day, work days",
    "weekend": "weekends, week end",
    "jan": "january",
    "feb": "february",
    "mar": "march",
    "apr": "april",
    "may": "",
    "jun": "june",
    "jul": "july",
    "aug": "august",
    "sep": "september, sept",
    "oct": "october",
    "nov": "november",
    "dec": "december",
    "today": "tdy, later today",
    "tomorrow": "tmrw, tmr, tmw, tomorow, tommorow, tommorrow, tomoz, 2moro",
    "yesterday": "",
    "today morning": "this morning",
    "today afternoon": "this afternoon",
    "today evening": "this evening, tonight, tonite",
    "morning": "mornings, morn, forenoon",
    "afternoon": "afternoons, arvo",
    "evening": "evenings, eve, eves",
    "lunch": "over lunch, lunchtime, lunch time, lunch break, lunch hour",
    "noon": "midday, mid day",
    "midnight": "",
    "week": "weeks, wk, wks, cw, kw, calendar week",
    "month": "months",
    "2 week": "fortnight, a fortnight",
    "coming 1 week": "in the next week, within the next week, over the next week, "
    "during the next week, in the coming week",
    "coming 1 month": "in the next month, within the next month, over the next month",
    "next week or week after next": "next week or the week after",
    "week of": "w / c, wc, w / b, week commencing, week beginning",
    "every week": "weekly, repeat weekly, repeating weekly, recurring weekly, once a week, "
    "once per week, 1 time per week, one time per week",
    "every 2 week": "biweekly, bi weekly, fortnightly, once a fortnight",
    "every day": "daily, everyday, once a day",
    "every month": "monthly, once a month",
    "end week": "eow",
    "end month": "eom, month end",
    "eod": "end of day, end of the day, cob, close of business",
    "early morning": "first thing",
    "mon - fri": "m - f",
    "mon , wed , fri": "mwf, m / w / f",
    "asap": "as soon as possible, as early as possible, soonest, soon, urgent, earliest possible, "
    "first available, next available, right away, the sooner the better, a s a p, "
    "at the earliest opportunity, at the first opportunity, at your earliest convenience, "
    "earliest available, as soon as we can, as soon as you can, as fast as possible, "
    "as quickly as possible, urgently",
}
_OTHER_WORDS = {
    "min": "m, mins, minute, minutes, mn",
    "h": "",
    "hour": "hours, hr, hrs",
    "day": "days",
    "2": "couple, couple of, a couple, a couple of",
    "half": "",
    "quarter": "quarters",
    "past": "",
    "am": "",
    "pm": "",
    "oclock": "o clock",
    "a": "an",
    "we": "",  # these three depend on their neighbours: see respelling.py
    "during": "",
    "night": "",
    "now": "",
    "this": "this coming, current, all this, all of this",
    "coming": "upcoming",
    "next": "nxt, over the next, all next, all of next",
    "last": "",
    "early": "beginning of, start of",
    "mid": "middle of",
    "mid week": "midweek",
    "late": "",
    "later": "",
    "end": "end of",
    "rest": "rest of, remainder of",
    "before": "<, b 4, earlier than, sooner than, prior to, ahead of, ending before, end before, "
    "finish before, finished before, done before",
    "by": "< =, ≤, nlt, no later than, not later than, on or before, done by, finish by, "
    "finished by, end by, ending by, ends by, deadline, due",
    "after": ">, aft, later than, starting after, start after",
    "from": "> =, ≥, starting, starting from, starting on, starting in, beginning, as of, "
    "on or after, no earlier than, not earlier than, no sooner than, start no earlier than, "
    "starting no earlier than, start from",
    "between": "btw, btwn",
    "to": "",
    "-": "",
    "until": "till, til, up to and including, through, thru, up until",
    "upto": "up to",
    "onwards": "onward, or later, and later, at the earliest, or after that",
    "latest": "at the latest, at the very latest, at latest, or earlier, or sooner",
    "at": "@, starting at, start at, starts at",
    "in": "",
    "within": "w / in",
    "of": "",
    "for": "",
    "about": "around, approx, approximately, roughly, ~",
    "least": "at least, minimum, no less than, no shorter than",
    "most": "at most, max, maximum, no more than, no longer than, not more than, not longer than, "
    "less than, under",
    "and": "&, +, plus",
    "or": "and / or",
    "otherwise": "else, or else, failing that",
    "/": "|",
    ",": ";, :, •, ·",
    "(": "[",
    ")": "]",
    "but": "",
    "on": "",
    "only": "just, works, work for me, fine, ok, good, would work, would be fine, would be good, "
    "suits, suits me, available, is possible, are possible",
    "not": "no, cant, cannot, cant do, cannot do, cant make, dont do, never, not free on, "
    "not available on, nor, neither, nothing, avoid, avoiding, skip",
    "except": "excluding, excl, exclude, excepting, excepted, except for, other than, apart from, "
    "without, besides, outside, outside of, skipping, bar, barring, minus, w / o",
    "preferably": "ideally, prefer, pref, preferrably, preferable, rather, hopefully, maybe, "
    "would prefer, would rather, better, best, preference for, with a preference for",
    "preferred": "if possible, if poss, is best, would be best, is better, if you can, are best, "
    "are better, would be great, would be ideal, is preferred, are preferred, works best, "
    "work best, if is possible, if its possible, if it is possible, where possible, when possible",
    "every": "each, once every, repeat every, repeating every, recurring every",
    "other": "",
    "every other": "alternate, alternating, every alternate",
    "in 1 day": "in one day",
    "within 1 day": "within one day",
    "times": "x, occurrences, sessions",
    "2 times": "twice",
    "any": "any day, anyday, anything, all days, all the days",
    "anytime": "any time, whenever, flexible",
    "allday": "all day",
    "1 hour": "a full hour, one full hour",
    "hour or 2 hour": "hour or two",
    "workhours": "working hours, business hours, office hours, work hours",
    "": "the, sometime, some time, someday, some day, one day, at some point, please, pls, plz, "
    "either, long, time, sharp, exactly, also, inclusive, duration, length, lasting, anywhere, "
    "somewhere, or so, my time, local time, standard time, daylight time",
    # These say nothing either, but they make a line of notes a sentence rather than a wish.
    "chatter": "i, id, im, i am, it, need, needs, need to, needs to, want, would like, like, "
    "must, has to, can, could, im free, i am free, are free, no rush, have to, should, be, "
    "happen, can we, could we, how about, what about, lets, let, do, meet, schedule, book, find, "
    "for me, is, are, thanks, thx, hi, hello, thank you, cheers, you, he, she, they, aim for, "
    "try for, hold, reserve, kindly, looking for, set up, arrange, shall, short, brief, catch up, "
    "catch - up, appointment, quick, call, chat, meeting, meetings, slot, session, block",
}

# Abbreviations such as CST, IST and BST stand for several zones, so they are left out.
ZONES = {
    "utc": "UTC",
    "gmt": "UTC",
    **dict.fromkeys(("et", "est", "edt", "eastern"), "America/New_York"),
    **dict.fromkeys(("pt", "pst", "pdt", "pacific"), "America/Los_Angeles"),
    **dict.fromkeys(("cet", "cest"), "Europe/Berlin"),
    "jst": "Asia/Tokyo",
    "uk": "Europe/London",
}

_CARDINALS = (
    "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen "
    "sixteen seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_ORDINALS = (
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth "
    "fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth"
)


def _numbers() -> dict[str, str]:
    units = {word: str(n) for n, word in enumerate(_CARDINALS.split(), 1)}
    units |= {word: f"{n} th" for n, word in enumerate(_ORDINALS.split(), 1)}
    numbers = units | {"thirtieth": "30 th"}
    for n, tens in enumerate(_TENS.split(), 2):
        numbers[tens] = f"{n}0"
        numbers |= {
            f"{tens} {word}": f"{n}{plain}"
            for word, plain in units.items()
            if not plain[1:2].strip()
        }
    return numbers


def _plain_forms(words: dict[str, str]) -> dict[str, str]:
    forms = {typed: plain for plain, others in words.items() for typed in others.split(", ")}
    return {typed: plain for typed, plain in (forms | {p: p for p in words}).items() if typed}


TIME_WORDS = _plain_forms(_TIME_WORDS)
PLAIN_FORMS = TIME_WORDS | _plain_forms(_OTHER_WORDS) | _numbers()
