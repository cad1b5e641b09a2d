"""The wording of reasons: informal, in the first person, and true to where each came from."""

from collections.abc import Mapping, Sequence

from pliantd.explaining.reasons import Reason
from pliantd.explaining.record import Count
from pliantd.explaining.stated import Statement, quote
from pliantd.explaining.topics import Source, Topic
from pliantd.explaining.traits import Trait
from pliantd.model import Option
from pliantd.scheduling.wording import listing

Particulars = Mapping[str, str]

NOTHING_KNOWN = "I have no picks to go by yet"
# What is not plain from a date and a time, and so has to be said of the option itself.
UNSEEN = {Topic.NEIGHBOURS, Topic.FREE_TIME, Topic.LOAD}


def counted(trait: Trait, count: Count) -> str:
    """Such as "you picked a morning in 9 of your last 12 choices"."""
    similar = " with a similar title" if trait.topic == Topic.KIND_OF_MEETING else ""
    share = f"{count.hits} of your last {count.of}"
    if count.source == Source.CALENDAR:
        return f"{share} one-off meetings{similar} {trait.past}"
    among = "your last choice" if count.of == 1 else f"{share} choices"
    return f"you picked {trait.one} in {among}{similar}"


def grounds(reason: Reason) -> str:
    """The reason as a clause that says where it came from."""
    trait = reason.trait
    if reason.statement:
        return f"you told me {reason.statement.words}"
    if trait is None:
        return f"you wished for {quote(reason.wish)}"
    if reason.count:
        shows = "your calendar shows that " if reason.source == Source.CALENDAR else ""
        return shows + counted(trait, reason.count)
    if reason.source == Source.DEFAULT:
        return f"by default I favour {trait.many}"
    kind = " for this kind of meeting" if trait.topic == Topic.KIND_OF_MEETING else ""
    evidence = "picks" if reason.source == Source.PICKS else "calendar"
    return f"going by your {evidence}, I lean towards {trait.many}{kind}"


def merit(reason: Reason, particulars: Particulars) -> str:
    """The reason as something that the option does."""
    if reason.trait:
        return reason.trait.clause.format_map(particulars)
    if reason.statement:
        return standing_with([reason.statement], [])
    return "is close to what you wished for"


def standing_with(followed: Sequence[Statement], missed: Sequence[Statement]) -> str:
    """Such as 'respects your dislike of "friday"'."""

    def named(statement: Statement) -> str:
        feeling = "liking for" if statement.liked else "dislike of"
        return f"your {feeling} {quote(statement.advice.text)}"

    sides = (("respects", followed), ("goes against", missed))
    return " but ".join(f"{verb} {listing([*map(named, side)])}" for verb, side in sides if side)


def recommending(reasons: Sequence[Reason], particulars: Particulars) -> str:
    """The first reason with its grounds, and a second in passing."""
    first, *others = reasons
    merits = [merit(reason, particulars) for reason in others]
    if first.topic == Topic.WISH:
        merits.insert(0, "fits that better than most")
    elif first.statement:
        merits.insert(0, "fits that" if first.statement.liked else "avoids that")
    elif first.topic in UNSEEN:
        return f"{grounds(first)}; this one {listing([merit(first, particulars), *merits])}"
    return f"{grounds(first)}, and this one {listing(merits)}" if merits else grounds(first)


def guessing(
    reasons: Sequence[Reason], particulars: Particulars, *, from_calendar: bool
) -> list[str]:
    merits = listing(sorted(merit(reason, particulars) for reason in reasons))
    guess = "a guess from your calendar" if from_calendar else "a guess"
    return [f"it {merits}", f"{NOTHING_KNOWN}, so this is {guess}"]


def exploring(trait: Trait | None, *, known: bool, again: bool) -> list[str]:
    """What is tried comes first: it tells the candidates apart, even in a clipped preview."""
    because = "it ranks lower, but" if known else f"{NOTHING_KNOWN}, so"
    label = "I am exploring that too" if again else f"{because} I am exploring"
    return [f"would {_tried(trait)} suit you?", label]


def also_exploring(trait: Trait | None) -> str:
    return f"I am also exploring whether {_tried(trait)} suits you"


def _tried(trait: Trait | None) -> str:
    return trait.one if trait else "a different time"


def giving_up(option: Option, *, any_exact: bool) -> str:
    lack = "I ran out of times that fit exactly" if any_exact else "nothing fits exactly"
    return f"{lack}, so {listing([relaxation.detail for relaxation in option.relaxed])}"


def unremarkable(*, alone: bool, known: bool) -> str:
    if alone:
        return "this is the only free time that fits"
    if not known:
        return f"{NOTHING_KNOWN}, and this time is free and fits"
    return "no one thing stands out about this time, but it is free and fits"


def overruling(statement: Statement, source: Source) -> str:
    evidence = "your picks say" if source == Source.PICKS else "your calendar says"
    return f"you told me {statement.words}, but {evidence} otherwise"


def fewest_clashes(option: Option) -> str:
    if option.series and option.series.clashes:
        return "no other time clashes less often over the series"
    return "it is free on every date of the series that I checked"


def sentence(clause: str) -> str:
    return f"{clause[0].upper()}{clause[1:]}{'' if clause.endswith('?') else '.'}"


def at_most_two(clauses: Sequence[str]) -> str:
    """The first clause as one sentence, and any others as a second."""
    return " ".join(sentence("; ".join(part)) for part in (clauses[:1], clauses[1:]) if part)


def in_favour(reason: Reason, particulars: Particulars) -> str:
    if reason.count:
        return f"in its favour, {grounds(reason)}"
    return f"in its favour, it {merit(reason, particulars)}"


def describing(clause: str, particulars: Particulars) -> str:
    return "it " + clause.format_map(particulars)
